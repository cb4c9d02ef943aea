"""How good predictions are, in the measures that people know. Each takes the rows' weights."""

import numpy as np

from shapley_core.support.arrays import Floats

USEFUL_AUC = 0.6


def varies(truth: Floats) -> bool:
    """By more than rounding. If not, there is nothing to account for, and so no score."""
    return len(truth) > 1 and bool(np.ptp(truth, axis=0).max() > 8 * np.spacing(abs(truth).max()))


def r_squared(truth: Floats, predicted: Floats, weights: Floats, guess: Floats) -> float:
    """Against always guessing `guess`. For (rows, classes), it is the Brier skill."""
    errors, spread = ((weights @ np.square(truth - g)).sum() for g in (predicted, guess))
    return float(1 - errors / spread) if varies(truth) else np.nan


def auc(truth: Floats, chances: Floats, weights: Floats) -> float:
    """How often a row of the class gets a higher chance than a row outside it. Ties count half."""
    inside, outside = _by_chance(truth, chances, weights)
    pairs = inside.sum() * outside.sum()
    return float(outside @ (inside.cumsum() - inside / 2) / pairs) if pairs else np.nan


def ranks_better_than_chance(truth: Floats, chances: Floats, weights: Floats) -> bool:
    """By a useful amount, and by three standard errors of the AUC of random chances."""
    fewest = min(truth.sum(), (1 - truth).sum())
    return bool(fewest) and auc(truth, chances, weights) > max(
        USEFUL_AUC, 0.5 + (0.75 / fewest) ** 0.5
    )


def gains(truth: Floats, chances: Floats, weights: Floats, fractions: Floats) -> Floats:
    """Cumulative gains: how much of the class lies in each top part of the rows. Ties are even."""
    inside, outside = (np.append(0, part.cumsum()) for part in _by_chance(truth, chances, weights))
    if not inside[-1]:
        return np.full(len(fractions), np.nan)
    return np.interp(fractions, (inside + outside) / (inside + outside)[-1], inside / inside[-1])


def calibration(truth: Floats, chances: Floats, weights: Floats, n_bins: int) -> Floats:
    """In bins of about equally many rows: the mean chance, the class's fraction, and the weight."""
    bins = np.searchsorted(np.quantile(chances, np.linspace(0, 1, n_bins + 1)[1:-1]), chances)
    said, found, sizes = (np.bincount(bins, weights * each) for each in (chances, truth, 1))
    used = sizes > 0
    return np.array([said[used] / sizes[used], found[used] / sizes[used], sizes[used]])


def _by_chance(truth: Floats, chances: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The weight inside and outside the class at each distinct chance, from the highest down."""
    places = np.unique(-chances, return_inverse=True)[1]
    inside, outside = (np.bincount(places, weights * part) for part in (truth, 1 - truth))
    return inside.astype(float), outside.astype(float)
