"""Each feature's share of the model's score."""

import numpy as np
import plotly.graph_objects as go

from shapley_core.plots import theme
from shapley_core.plots.ranked_bars import ranked_bars
from shapley_core.presentation import numbers
from shapley_core.result import Result


def performance(result: Result, *, max_display: int = 20) -> go.Figure:
    """The bars add up to the score; past `max_display`, the smallest shares are folded into one."""
    shares, most = result.scores.shares, max(max_display, 2)
    kept, tail = np.split(np.argsort(-np.abs(shares)), [most - 1 if len(shares) > most else most])
    kept = kept[np.argsort(-shares[kept], kind="stable")]
    names = [result.feature_names[feature] for feature in kept]
    lengths, errors = shares[kept], result.scores.share_errors[kept]
    if len(tail):
        names.append(f"{len(tail)} other features")
        lengths, errors = np.append(lengths, shares[tail].sum()), np.append(errors, 0)
    figure = ranked_bars(
        "How much each feature improves predictions",
        result.basis,
        f"share of {result.score_name}",
        names=names,
        lengths=lengths,
        texts=[numbers.rounded(share, 3) for share in lengths],
        colours=[theme.SECOND if share >= 0 else theme.MUTED for share in lengths],
        errors=None if result.exact else errors,
    )
    return figure.update_layout(margin_t=76)
