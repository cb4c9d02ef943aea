"""One HTML file that needs nothing installed and no network."""

import json
from typing import Any

import numpy as np
from plotly.offline import get_plotlyjs

from shapley_core import plots
from shapley_core.errors import ShapleyError
from shapley_core.export.summary import TEMPLATES, drivers_html, quality_html
from shapley_core.followups.references import with_verdicts
from shapley_core.plots import theme
from shapley_core.plots.quality import quality_charts
from shapley_core.plots.waterfall import MOST_BARS, waterfall_spec
from shapley_core.presentation import findings, numbers, run
from shapley_core.presentation.rows_table import rows_table
from shapley_core.result import Choice, Position, Result
from shapley_core.support.arrays import Ints, some_rows

MOST_WATERFALLS = 2_000
MOST_ROWS = 1_000
MOST_CLASSES = 8
MOST_COLUMNS = 30


def report(result: Result, output: Choice = None) -> str:
    """It opens on the class `output`, and offers the commonest others."""
    if result.gap:
        raise ShapleyError("A gap has no report. Draw it with plots.waterfall.")
    result = with_verdicts(result)
    first = result.output_index(output)
    commonest = dict.fromkeys([first, *np.argsort(-result.base_values, kind="stable").tolist()])
    outputs = sorted(map(Position, list(commonest)[:MOST_CLASSES]))
    rows = some_rows(len(result.data), min(MOST_ROWS, MOST_WATERFALLS // len(outputs)))
    return TEMPLATES.get_template("report.html").render(
        result=result,
        about=run.about(result),
        held_out=run.how_held_out(result),
        summaries=[
            {"drivers": drivers_html(result, output), "quality": quality_html(result, output)}
            for output in outputs
        ],
        settings=run.settings_of(result),
        not_causal=run.NOT_CAUSAL,
        n_rows=len(rows),
        classes=[result.output_names[output] for output in outputs],
        first=outputs.index(first),
        views=[_view(result, rows, output) for output in outputs],
        template=theme.TEMPLATE.to_plotly_json(),
        config=theme.CONFIG,
        plotly_js=get_plotlyjs(),
    )


def _view(result: Result, rows: Ints, output: Position) -> dict[str, Any]:
    table = rows_table(result, output)
    frame = table.frame.iloc[rows, :MOST_COLUMNS]
    texts = [
        [f"{cell:,.{table.decimals}f}" if cell == cell else "" for cell in column]
        if name in table.computed
        else list(map(numbers.cell, column))
        for name, column in frame.items()
    ]
    order = frame.apply(lambda column: column.astype(object).rank(method="min")).fillna(0)
    figures = {"bar": plots.bar(result, output), "beeswarm": plots.beeswarm(result, output)}
    figures |= quality_charts(result, output)
    return {
        "columns": list(frame),
        "cells": list(zip(*texts, strict=True)),
        "order": order.astype(int).to_numpy().tolist(),
        "waterfalls": [waterfall_spec(result, row, output, MOST_BARS) for row in rows],
        "sentences": [findings.of_row(result, row, output) for row in rows],
        "importance": findings.of_importance(result, output),
        **{name: json.loads(figure.to_json()) for name, figure in figures.items()},
    }
