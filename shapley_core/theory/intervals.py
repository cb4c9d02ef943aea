"""95% intervals for a sum of independent parts: what another sample of such parts could give."""

import numpy as np
import scipy  # which loads its parts on first use

from shapley_core.support.arrays import Floats, Ints

COVERAGE, NORMAL_95 = 0.95, 1.96
RETRAINING = 1.08  # another sample would train other models too; fitted by benchmarks/honesty.py


def margins(parts: Floats, coverage: float = COVERAGE) -> tuple[Floats, Floats]:
    """How far below and above its sum each interval reaches, from centred (..., blocks, blocks).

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
    shares: Floats, influences: Floats, errors: Floats, unlearnt: Floats
) -> tuple[Ints, Ints]:
    """Each share's best and worst rank from 1, past all the others that it cannot be told from."""
    ahead = np.zeros((len(shares), len(shares)), bool)
    for at, share in enumerate(shares):
        below, _ = margins(influences[at] - influences)
        ahead[at] = share - shares - unlearnt > np.hypot(below, np.hypot(errors[at], errors))
    return 1 + ahead.sum(axis=0), len(shares) - ahead.sum(axis=1)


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
    quantile, error = (
        scipy.special.stdtrit(freedom, (1 + coverage) / 2),
        np.sqrt(squares * n / (n - 1)),
    )
    low, high = (3 / skew * (np.cbrt(1 + skew * (q - skew / 6)) - 1) for q in (quantile, -quantile))
    # Skewness is too roughly known to shorten a side by, or to stretch it without bound.
    below, above = (np.clip(side, quantile, 2 * quantile) for side in (low, -high))
    return below * error, above * error
