"""The best coalition of each size, and its score."""

import numpy as np
import plotly.graph_objects as go

from shapley_core.explanation import Explanation
from shapley_core.plots import theme
from shapley_core.presentation import findings
from shapley_core.presentation.run import basis_of_plan, score_name

TITLE = "The best set of each size"


def best_subsets(result: Explanation) -> go.Figure:
    """The best set of features of each size, with one standard error around the best score.

    Parameters
    ----------
    result : a finished run.

    Examples
    --------
    >>> plots.best_subsets(result).data[0].x
    (1, 2, 3, 4)
    """
    result.check_has_models()
    if not result.has_score:
        return theme.without_score(TITLE)
    scores, margin = result.scores, result.score_error
    best, enough = scores.best_table(result.shown_names), len(findings.enough_features(result))
    sizes, reached = best["size"], best["score"]
    band = scores.best_scores[scores.best_size] + np.array([-margin, margin])
    figure = theme.new_figure(
        TITLE,
        basis_of_plan(result.plan)
        if result.plan.exact
        else "the best of the coalitions that were tried",
        400,
        xaxis={"title": {"text": "features kept"}, "dtick": max(len(sizes) // 12, 1)},
        yaxis=theme.number_axis(score_name(result), np.append(reached, band), (0.08, 0.08)),
        showlegend=True,
    )
    figure.update_xaxes(showgrid=False, zeroline=False)
    figure.add_hrect(
        *band,
        fillcolor=theme.GRID,
        line_width=0,
        layer="below",
        name="within noise of the best",
        showlegend=True,
    )
    figure.add_scatter(
        x=sizes.tolist(),
        y=reached.tolist(),
        mode="lines+markers",
        line={"color": theme.SECOND, "width": 2.5},
        hovertext=[theme.wrapped(name, 60, 8) for name in best["best set"]],
        hovertemplate="%{y:.3f}<br>%{hovertext}<extra></extra>",
        showlegend=False,
    )
    if not enough:
        return figure
    return figure.add_scatter(
        x=[enough],
        y=[scores.best_scores[enough]],
        mode="markers",
        marker=theme.SELECTED_MARKER,
        name="the smallest that is enough",
        hoverinfo="skip",
    )
