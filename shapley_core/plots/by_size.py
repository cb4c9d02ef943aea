"""One player's marginal contributions, by the size of the coalition that it joins."""

import numpy as np
import plotly.graph_objects as go

from shapley_core.plots import theme
from shapley_core.plots.dots import swarm_offsets
from shapley_core.presentation import numbers
from shapley_core.support.arrays import some_rows
from shapley_core.theory.contributions import Contributions

DOTS_PER_SIZE = 70


def by_size(working: Contributions) -> go.Figure:
    """What a feature adds to coalitions of each size. Its value is the average of the line.

    Parameters
    ----------
    working : from `followups.contributions`.

    Examples
    --------
    >>> plots.by_size(followups.contributions(result, 3)).layout.title.text
    'Alone, and in company'
    """
    means, added = working.by_size()["mean"], working.differences
    count, total = f"{len(added):,} coalitions of the others", working.total
    figure = theme.new_figure(
        "Alone, and in company",
        f"all {count}" if working.complete else f"a sample of {count}",
        400,
        xaxis={"title": {"text": "how many others are already there"}, "zeroline": False},
        yaxis=theme.number_axis(f"what {working.players[working.position]} adds", added),
        showlegend=True,
    )
    figure.update_xaxes(dtick=max(len(means) // 12, 1), showgrid=False)
    strata = [np.flatnonzero(working.sizes == size) for size in means.index]
    strata = [stratum[some_rows(len(stratum), DOTS_PER_SIZE)] for stratum in strata]
    offsets = np.concatenate([swarm_offsets(added[s], np.ptp(added), 50) for s in strata])
    dots = np.concatenate(strata)
    figure.add_scatter(
        x=working.sizes[dots] + 0.8 * offsets,
        y=added[dots],
        mode="markers",
        marker={"size": 5, "color": theme.MUTED, "opacity": 0.55},
        name="one coalition" if len(dots) == len(added) else "one coalition (a sample)",
        hovertext=[
            f"{theme.wrapped(working.name_of(dot), 50, 6)}<br>{numbers.signed(added[dot])}"
            for dot in dots
        ],
        hoverinfo="text",
    )
    figure.add_scatter(
        x=means.index.tolist(),
        y=means.tolist(),
        mode="lines+markers",
        line={"color": theme.ACCENT, "width": 2.5},
        name="average for the size",
        hovertext=[numbers.signed(mean) for mean in means],
        hoverinfo="text",
    )
    figure.add_scatter(
        x=[-0.4, len(means) - 0.6],
        y=[total, total],
        mode="lines",
        line={"color": theme.by_sign(total), "dash": "dash", "width": 1.5},
        name=f"average of the sizes: {numbers.signed(total)}",
        hoverinfo="skip",
    )
    theme.guide(figure, y=0)
    return figure
