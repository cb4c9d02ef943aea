"""How well the predictions match what is known."""

import numpy as np
import plotly.graph_objects as go

from shapley_core.explanation import Choice, Explanation
from shapley_core.plots import theme
from shapley_core.presentation import findings
from shapley_core.presentation.model_quality import TOP_FRACTION, CheckedRows, has_quality
from shapley_core.presentation.numbers import chance, percent
from shapley_core.presentation.units import Units
from shapley_core.support.arrays import Floats, some_rows
from shapley_core.support.words import counted
from shapley_core.theory import measures

HEIGHT = 360
MOST_DOTS = 1_500


def quality(result: Explanation, output: Choice = None) -> go.Figure:
    """Predicted against actual: row by row for a quantity, and in bins of chances for a class.

    Parameters
    ----------
    result : a finished run.
    output : a class, by name or position; by default the event.

    Examples
    --------
    >>> plots.quality(result).layout.title.text
    'Predicted against actual'
    """
    output, known = result.output_index(output), CheckedRows.of(result)
    units, rows = Units.of(result, output), counted(len(known.rows), "row")
    if result.has_classes:
        said, seen, _ = known.calibration(output)
        hover = [f"said {chance(a)}, found {percent(b)}" for a, b in zip(said, seen, strict=True)]
        figure = _square(
            "Do the chances come true?", f"{rows}, in groups of like chances", [0, *said, *seen]
        )
        figure.update_xaxes(
            title_text=theme.wrapped(f"predicted chance of {units.name}"), tickformat="~%"
        )
        figure.update_yaxes(title_text="share that came true", tickformat="~%")
        look = {"mode": "lines+markers", "line": {"color": theme.ACCENT, "width": 2.5}}
        return figure.add_scatter(x=said, y=seen, hovertext=hover, hoverinfo="text", **look)
    some = some_rows(len(known.rows), MOST_DOTS)
    actual, predicted = known.truth[some, 0], known.predicted[some, 0]
    rows = rows if len(some) == len(known.rows) else f"a sample of {len(some):,} of {rows}"
    both = np.append(actual, predicted)
    figure = _square("Predicted against actual", rows, both)
    figure.update_xaxes(theme.units_axis(units, "predicted", both, (0.03, 0.03), effects=False))
    figure.update_yaxes(theme.units_axis(units, "actual", both, (0.03, 0.03), effects=False))
    return figure.add_scatter(
        x=predicted,
        y=actual,
        mode="markers",
        marker={"color": theme.ACCENT, "size": 5, "opacity": 0.5},
        hovertext=[theme.literal(findings.row_name(result, row)) for row in known.rows[some]],
        hoverinfo="text",
    )


def lift(result: Explanation, output: Choice = None) -> go.Figure:
    """How much of a class is found by going down the rows from the highest chance."""
    output, fractions = result.output_index(output), np.linspace(0, 1, 101)
    found = np.nan_to_num(measures.gains(*CheckedRows.of(result).of_output(output), fractions))
    top = float(np.interp(TOP_FRACTION, fractions, found))
    about = f"the top tenth holds {percent(top)}; dotted: a list in random order"
    figure = _square("How far down the list?", about, [0, 1])
    figure.update_xaxes(title_text="share of the rows, highest chances first", tickformat="~%")
    found_title = theme.wrapped(f"share of {Units.of(result, output).name} found")
    figure.update_yaxes(title_text=found_title, tickformat="~%")
    hover = "the top %{x:.0%} holds %{y:.0%}<extra></extra>"
    figure.add_scatter(
        x=fractions, y=found, line={"color": theme.SECOND, "width": 2.5}, hovertemplate=hover
    )
    return figure.add_scatter(
        x=[TOP_FRACTION], y=[top], mode="markers", marker=theme.SELECTED_MARKER, hoverinfo="skip"
    )


def quality_charts(result: Explanation, output: Choice) -> dict[str, go.Figure]:
    """The figures of quality that apply to the result, by name."""
    if not has_quality(result):
        return {}
    more = {"lift": lift(result, output)} if result.has_classes else {}
    return {"quality": quality(result, output), **more}


def _square(title: str, subtitle: str, values: Floats | list[float]) -> go.Figure:
    """A figure with both axes alike, and the diagonal drawn."""
    low, high = float(np.min(values)), float(np.max(values))
    axis = theme.number_axis("", np.array([low, high]), (0.03, 0.03))
    figure = theme.new_figure(title, subtitle, HEIGHT, xaxis=axis, yaxis=axis)
    line = {"color": theme.MUTED, "width": 1, "dash": "dot"}
    return figure.add_shape(type="line", x0=low, y0=low, x1=high, y1=high, line=line, layer="below")
