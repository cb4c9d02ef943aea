"""Each feature's share of the model's score."""

import numpy as np
import plotly.graph_objects as go

from shapley_core.explanation import Explanation
from shapley_core.plots import theme
from shapley_core.plots.ranked_bars import ranked_bars
from shapley_core.presentation import findings, numbers, stages
from shapley_core.presentation.run import basis_of_plan, score_name
from shapley_core.support.arrays import fold_tail

TITLE = "How much each feature improves predictions"


def performance(result: Explanation, *, max_display: int = 20) -> go.Figure:
    """Each feature's share of the score, with its range in another sample of rows.

    Parameters
    ----------
    result : a finished run.
    max_display : the most bars. The smallest shares are folded into the last.

    Examples
    --------
    >>> abs(sum(plots.performance(result).data[0].x) - result.score) < 1e-9
    True
    """
    result.check_has_models()
    if not result.has_score:
        return theme.without_score(TITLE)
    shares = result.scores.shares
    kept, tail = fold_tail(shares, max_display)
    kept = kept[np.argsort(-shares[kept], kind="stable")]
    names = [stages.marked(result, feature, result.shown_names[feature]) for feature in kept]
    colours = [theme.FAINT if is_weak else theme.SECOND for is_weak in result.is_noise[kept]]
    folded = []  # the tail's bar, if there is one
    if len(tail):
        folded = [shares[tail].sum()]
        names.append(f"{len(tail)} other features")
        colours.append(theme.SECOND)
    lengths = np.append(shares[kept], folded)
    texts = [numbers.rounded(share, 3) for share in lengths]
    spans = errors = None
    if result.scores.by_block is not None:  # these include the estimate's own error
        table = result.scores.interval_table(result.feature_names).iloc[kept]
        spans = np.append(table["low"], folded), np.append(table["high"], folded)
        for at, (best, worst) in enumerate(table[["best_rank", "worst_rank"]].to_numpy()):
            ranks = f"rank {best}" + (f"–{worst}" if worst > best else "")
            texts[at] += f' <span style="font-size:12px">· {ranks}</span>'
    elif not result.plan.exact:
        errors = np.pad(result.scores.share_errors[kept], (0, len(folded)))
    figure = ranked_bars(
        TITLE,
        basis_of_plan(result.plan),
        f"share of {score_name(result)}",
        names=names,
        lengths=lengths,
        texts=texts,
        colours=colours,
        errors=errors,
        spans=spans,
    )
    if abs(result.drift) >= findings.VISIBLE_DRIFT:
        theme.guide(figure, "dash", x=result.drift)
    return figure
