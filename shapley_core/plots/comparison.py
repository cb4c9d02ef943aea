"""Refit values beside the SHAP values of one fixed model."""

import numpy as np
import plotly.graph_objects as go

from shapley_core.errors import ShapleyError
from shapley_core.explanation import Choice, Explanation
from shapley_core.plots import theme
from shapley_core.plots.ranked_bars import top_note
from shapley_core.presentation import findings
from shapley_core.presentation.run import basis_of
from shapley_core.presentation.units import Units


def comparison(
    result: Explanation, fixed: Explanation, output: Choice = None, *, max_display: int = 12
) -> go.Figure:
    """Refit values beside SHAP's: signed for one row, and mean absolute for many.

    Parameters
    ----------
    result : a finished run.
    fixed : `followups.fixed_model_values` of that result.
    output : a class, by name or position; by default the event.
    max_display : the most features to show.

    Examples
    --------
    >>> plots.comparison(result, followups.fixed_model_values(result, 3)).layout.title.text
    'Row 4'
    """
    if fixed.request is not result.request or fixed.rows is None:
        raise ShapleyError("The SHAP values must come from fixed_model_values of this result.")
    result = fixed.rerun() if fixed.rerun else result
    output, refit = result.output_index(output), result.matching(fixed)
    units, single = Units.of(result, output), len(fixed.rows) == 1
    both = np.array([(e.values[0] if single else e.importances)[:, output] for e in (refit, fixed)])
    top = np.argsort(-np.abs(both).max(axis=0), kind="stable")[: max(max_display, 1)]
    labels = [
        theme.wrapped(findings.feature_label(fixed, 0, f) if single else fixed.shown_names[f])
        for f in top
    ]
    rows = "" if single or len(refit.data) == len(result.data) else "a sample of "
    figure = theme.new_figure(
        findings.row_name(fixed, 0) if single else f"Over {rows}{len(refit.data):,} rows",
        f"retraining: {basis_of(result)}" + top_note(len(top), both.shape[1]),
        165 + len(top) * max(theme.row_height(labels), 38),
        xaxis=theme.units_axis(
            units,
            f"{'' if single else 'mean absolute '}effect on",
            np.append(both[:, top], 0),
            (0.25 if both.min() < 0 else 0, 0.22),
        ),
        yaxis=theme.label_axis(labels),
        showlegend=True,
        bargap=0.22,
    )
    series = ("retrained models", theme.ACCENT), ("SHAP, one fixed model", theme.SECOND)
    for lengths, (name, colour) in zip(both[:, top], series, strict=True):
        texts = [(units.effect if single else units.size)(length, short=True) for length in lengths]
        figure.add_trace(
            theme.bars(lengths, texts, colour, name=name, textfont_size=11, hoverinfo="name+text")
        )
    theme.guide(figure, x=0)
    return figure
