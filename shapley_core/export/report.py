"""One HTML file that needs nothing installed and no network."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from shapley_core import plots
from shapley_core.explanation import Choice, Explanation, Position
from shapley_core.export.browser_figures import at_both_widths
from shapley_core.export.row_browser import (
    ROWS_SCRIPT,
    ROWS_STYLE,
    ZOOM_SCRIPT,
    listed_rows,
    view_of,
)
from shapley_core.export.summary import TEMPLATES, drivers_html, priorities_html, quality_html
from shapley_core.plots import theme
from shapley_core.plots.decomposition import figures_of
from shapley_core.plots.narrow import FULL_WIDTH, spec_of
from shapley_core.plots.quality import quality_charts
from shapley_core.plots.waterfall import MOST_BARS
from shapley_core.presentation import findings, run
from shapley_core.presentation.priorities import Priorities
from shapley_core.presentation.rows_table import rows_table, sorted_rows
from shapley_core.presentation.two_sides import Comparison
from shapley_core.presentation.units import target_name
from shapley_core.support.arrays import Ints, some_rows

MOST_WATERFALLS = 2_000
MOST_ROWS = 1_000
MOST_CLASSES = 8
MOST_COLUMNS = 30


def report(
    result: Explanation, output: Choice = None, comparisons: Sequence[Comparison] = ()
) -> str:
    """The report's HTML. It opens on the class `output`, and offers the commonest others."""
    first = result.output_index(output)
    commonest = dict.fromkeys([first, *np.argsort(-result.base_values, kind="stable").tolist()])
    outputs = sorted(map(Position, list(commonest)[:MOST_CLASSES]))
    summaries = [_summary(result, output) for output in outputs]
    rows = some_rows(len(result.data), min(MOST_ROWS, MOST_WATERFALLS // len(outputs)))
    return TEMPLATES.get_template("report.html").render(
        result=result,
        target=target_name(result),
        about=run.about(result),
        held_out=run.how_held_out(result),
        summaries=summaries,
        comparisons=[(c, list(map(_for_browser, figures_of(c).values()))) for c in comparisons],
        settings=run.settings_of(result),
        not_causal=run.NOT_CAUSAL,
        n_rows=len(rows),
        classes=[result.output_names[output] for output in outputs],
        first=outputs.index(first),
        views=[_view(result, rows, output) for output in outputs],
        quiet=theme.QUIET,
        config=theme.CONFIG,
        zoom_config=theme.ZOOM_CONFIG,
        full_width=FULL_WIDTH,
        rows_script=ROWS_SCRIPT,
        rows_style=ROWS_STYLE,
        zoom_script=ZOOM_SCRIPT,
        plotly_js=get_plotlyjs(),
    )


def _summary(result: Explanation, output: Position) -> dict[str, str]:
    drivers, found = drivers_html(result, output), Priorities.of(result, output)
    return {
        "drivers": drivers,
        "priorities": priorities_html(found) if found else "",
        "quality": quality_html(result, output),
    }


def _view(result: Explanation, rows: Ints, output: Position) -> dict[str, Any]:
    table = rows_table(result, output)
    table = replace(table, frame=table.frame.iloc[rows, :MOST_COLUMNS])
    figures = {"bar": plots.bar(result, output), "beeswarm": plots.beeswarm(result, output)}
    figures |= quality_charts(result, output)
    if Priorities.of(result, output):
        figures["priorities"] = plots.priorities(result, output)
    return view_of(result, output, table) | {
        "rows": listed_rows(result, output, rows, table, MOST_BARS),
        "ranks": [_ranks(column) for _, column in table.frame.items()],
        "importance": findings.of_importance(result, output),
        **{name: _for_browser(figure) for name, figure in figures.items()},
    }


def _ranks(column: pd.Series) -> list[int | None]:
    """Each cell's rank, for sorting. Equal cells have equal ranks, and blanks none."""
    order = sorted_rows(column)
    ranks = pd.factorize(column.iloc[order])[0][np.argsort(order)]
    return [None if rank < 0 else rank for rank in ranks.tolist()]


def _for_browser(figure: go.Figure) -> theme.Spec:
    """The figure as JSON holds it, with its arrays packed."""
    return at_both_widths(spec_of(figure)) | json.loads(figure.to_json())
