"""Mean absolute values."""

import numpy as np
import plotly.graph_objects as go

from shapley_core.plots import theme
from shapley_core.plots.ranked_bars import ranked_bars, shown_of
from shapley_core.presentation import findings, numbers
from shapley_core.result import Choice, Result


def bar(result: Result, output: Choice = None, *, max_display: int = 20) -> go.Figure:
    """With a noise floor in the result, features that do not clear it are grey.

    A sampled run shows the typical interval of one row's value, which bounds the bar's own error.
    """
    output = result.output_index(output)
    top = result.ranking(output)[: max(max_display, 1)]
    sizes = result.importances[top, output]
    floor = -np.inf if result.noise_floor is None else result.noise_floor[output]
    figure = ranked_bars(
        "How far each feature moves predictions",
        result.basis + shown_of(len(top), len(result.feature_names)),
        f"mean absolute effect on {findings.unit(result, output)}",
        names=[result.feature_names[feature] for feature in top],
        lengths=sizes,
        texts=[numbers.figure(size) for size in sizes],
        colours=[theme.FAINT if size <= floor else theme.ACCENT for size in sizes],
        errors=None if result.exact else result.standard_errors[:, top, output].mean(axis=0),
    )
    if result.noise_floor is not None:
        theme.guide(figure, "dash", x=floor)
        figure.add_annotation(
            x=floor,
            y=1,
            yref="paper",
            yanchor="bottom",
            xanchor="right" if floor > sizes[0] / 2 else "left",
            text=f"random numbers reach {numbers.figure(floor, 2)}",
            font={"size": 12, "color": theme.MUTED},
            showarrow=False,
        )
        reach = max(figure.layout.xaxis.range[1], 1.6 * floor)
        figure.update_layout(xaxis_range=[0, reach], margin_t=76)
    return figure
