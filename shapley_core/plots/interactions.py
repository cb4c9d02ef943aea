"""How much of the score related features have in common, pair by pair."""

import numpy as np
import plotly.graph_objects as go

from shapley_core.errors import ShapleyError
from shapley_core.explanation import Explanation
from shapley_core.plots import theme
from shapley_core.presentation import findings, numbers
from shapley_core.presentation.run import basis_of_plan, score_name

SCALE = [[0, "#f28e2b"], [1, "#eceef3"]]
MOST_LABELLED = 14
TITLE = "Stand-ins"


def interactions(result: Explanation) -> go.Figure:
    """Which features stand in for each other: how much less each adds once the other is known.

    Parameters
    ----------
    result : an exact run.

    Examples
    --------
    >>> len(plots.interactions(result).data[0].z)
    3
    """
    result.check_has_models()
    if not result.has_score:
        return theme.without_score(TITLE)
    index = result.scores.interactions
    if index is None:
        raise ShapleyError(
            "Pairs are compared across every coalition, and this run only sampled them. "
            "Run it again with fewer features, so that it is exact."
        )
    if np.isnan(index).all():
        alone = "in each stage" if result.lineup.order else "only"
        raise ShapleyError(f"A run with one feature {alone} has no pairs to compare.")
    index = findings.overlaps(result)
    order = np.argsort(-result.scores.shares, kind="stable")
    order = order[~np.isnan(index[order]).all(axis=1)]  # controls are in every coalition
    labels = [theme.wrapped(result.shown_names[feature]) for feature in order]
    below_diagonal = np.where(np.tri(len(order), k=-1), index[np.ix_(order, order)], np.nan)
    cells, reach = below_diagonal[1:, :-1], np.nanmax(np.abs(index)) or 1
    figure = theme.new_figure(
        TITLE,
        f"overlap in {score_name(result)}; {basis_of_plan(result.plan)}",
        240 + len(cells) * (theme.row_height(labels) + 2),
        xaxis={**theme.label_axis(labels[:-1], down=False), "tickangle": -35},
        yaxis=theme.label_axis(labels[1:]),
    )
    texts = [[numbers.rounded(v, 2) if abs(v) >= 0.005 else "" for v in row] for row in cells]
    figure.add_heatmap(
        z=cells,
        zmin=-reach,
        zmax=0,
        colorscale=SCALE,
        xgap=2,
        ygap=2,
        text=texts,
        texttemplate="%{text}" if len(order) <= MOST_LABELLED else None,
        textfont={"color": theme.INK, "size": 11},
        hovertext=[[f"{row}<br>{column}" for column in labels[:-1]] for row in labels[1:]],
        hovertemplate="%{hovertext}<br>%{z:.4f}<extra></extra>",
        hoverongaps=False,
        colorbar={
            "tickvals": [-reach, 0],
            "ticktext": ["stand in for<br>each other", "no overlap"],
            "thickness": 8,
            "outlinewidth": 0,
        },
    )
    return figure
