"""95% intervals: what another sample of rows, or of whole blocks of them, could give."""

import numpy as np
import scipy  # which loads its parts on first use
from numpy.typing import ArrayLike

from shapley_core.support.arrays import Floats, Ints

COVERAGE, NORMAL_95 = 0.95, 1.96
RETRAINING = 1.08  # another sample would train other models too; fitted by benchmarks/honesty.py


def margins(parts: Floats, coverage: float = COVERAGE) -> tuple[Floats, Floats]:
    """A sum's cluster-robust margins below and above, from centred (..., blocks, blocks).

    Rows that are alike lie along one of the last two axes (a group) or the other (a time), so both
    are tried and the wider interval counts. A single block shows no spread, and gives NaN.
    """
    by_group, by_time = (_skewed_margins(parts.sum(axis), coverage) for axis in (-1, -2))
    below, above = np.fmax(by_group, by_time)
    return below, above


def share_influences(by_block: Floats) -> Floats:
    """How each block moves each share, which is a ratio: its part, less what its size predicts."""
    sizes, parts = by_block[0], by_block[1:]
    return RETRAINING * (parts - parts.sum(axis=(1, 2), keepdims=True) * sizes)


def rank_ranges(
    shares: Floats, influences: Floats, errors: Floats, rare_gains: Floats
) -> tuple[Ints, Ints]:
    """Each share's best and worst rank from 1, past all the others that it cannot be told from."""
    ahead = np.zeros((len(shares), len(shares)), bool)
    for at, share in enumerate(shares):
        below, _ = margins(influences[at] - influences)
        ahead[at] = share - shares - rare_gains > np.hypot(below, np.hypot(errors[at], errors))
    return 1 + ahead.sum(axis=0), len(shares) - ahead.sum(axis=1)


def margin_of_gap(by_row: Floats, weights: Floats, clusters: list[Ints]) -> Floats:
    """The cluster-robust margin of a gap in means. NaN where a side is one row or cluster.

    `weights` are (2, rows), and each side's add up to one.
    """
    first, second = (own[:, None] * (by_row - own @ by_row) for own in weights)
    found = []
    for cluster in clusters:
        n = min(len(np.unique(cluster[own > 0])) for own in weights)
        sums = np.array([np.bincount(cluster, of_output) for of_output in (second - first).T])
        factor = _student(n - 1, COVERAGE) * np.sqrt(n / (n - 1)) if n > 1 else np.nan
        found.append(factor * np.linalg.norm(sums, axis=1))
    return np.max(found, axis=0)


def agresti_caffo(means: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The shift and the added margin of Agresti and Caffo's interval for two proportions.

    It gives each side one more event and one more non-event, since at 0% rows show no spread.
    """
    sizes = 1 / np.square(weights).sum(axis=1, keepdims=True)
    nudged = (means * sizes + 1) / (sizes + 2)
    extra = nudged * (1 - nudged) / (sizes + 2) - means * (1 - means) / sizes
    first, second = nudged - means
    return second - first, NORMAL_95 * np.sqrt(np.maximum(extra, 0).sum(axis=0))


def jackknife_margins(
    refits: Floats, freedom: float, coverage: float, least_variance: float = 0
) -> Floats:
    """The margins of estimates, from refits without each block along the first axis."""
    variances = np.maximum((len(refits) - 1) * refits.var(axis=0), least_variance)
    return _student(freedom, coverage) * np.sqrt(variances)


def _student(freedom: ArrayLike, coverage: float) -> Floats:
    """The standard errors in half of Student's interval."""
    return scipy.special.stdtrit(freedom, (1 + coverage) / 2)


def _skewed_margins(parts: Floats, coverage: float) -> tuple[Floats, Floats]:
    """Student's interval, bent by the parts' skewness with Hall's (1992) cubic transformation.

    Few large parts, as from a rare flag, leave a sum that is more often too low than too high.
    """
    n = parts.shape[-1]
    if n < 2:
        return np.full(parts.shape[:-1], np.nan), np.full(parts.shape[:-1], np.nan)
    squares = np.square(parts).sum(axis=-1)
    spread = np.where(squares > 0, squares, 1)
    skew = (parts**3).sum(axis=-1) / spread**1.5
    skew = np.where(np.abs(skew) < 1e-6, 1e-6, skew)
    # An error that rests on a few large parts is itself uncertain, as if the sample were small.
    freedom = np.clip(2 / np.maximum((parts**4).sum(axis=-1) / spread**2 - 1 / n, 1e-9), 1, n - 1)
    quantile, error = _student(freedom, coverage), np.sqrt(squares * n / (n - 1))
    low, high = (3 / skew * (np.cbrt(1 + skew * (q - skew / 6)) - 1) for q in (quantile, -quantile))
    # Skewness is too roughly known to shorten a side by, or to stretch it without bound.
    below, above = (np.clip(side, quantile, 2 * quantile) for side in (low, -high))
    return below * error, above * error


def p_value_of_zeros(refits: Floats, least_variances: Floats, freedom: ArrayLike) -> float:
    """The chance of estimates this far from zero if all are zero in truth.

    `refits` are (1 + blocks, estimates): from all rows, then without each block. Their squared
    z-scores are added up, and Satterthwaite's rule allows for how they go together.
    """
    moves = refits[1:] - refits[1:].mean(axis=0)
    squares, count = np.square(moves).sum(axis=0), refits.shape[1]
    errors = np.sqrt(np.maximum(squares * (1 - 1 / len(moves)), least_variances) + 1e-300)
    tails = scipy.special.stdtr(freedom, -np.abs(refits[0]) / errors)
    total = np.square(scipy.special.ndtri(np.maximum(tails, 1e-300))).sum()
    moves = moves / np.sqrt(squares + 1e-300)
    correlations = moves.T @ moves
    np.fill_diagonal(correlations, 1)
    independent = count**2 / np.square(correlations).sum()
    return float(scipy.special.chdtrc(independent, total * independent / count))
