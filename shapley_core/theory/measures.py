"""How good predictions are, in the measures that people know. Each takes the rows' weights."""

import numpy as np

from shapley_core.support.arrays import Floats

USEFUL_AUC = 0.6


def varies(truth: Floats) -> bool:
    """Whether a target varies by more than rounding. If not, it can have no score."""
    return len(truth) > 1 and bool(np.ptp(truth, axis=0).max() > 8 * np.spacing(abs(truth).max()))


def r_squared(truth: Floats, predicted: Floats, weights: Floats, guess: Floats) -> float:
    """R² against always guessing `guess`. For (rows, classes), it is the Brier skill."""
    errors, spread = ((weights @ np.square(truth - g)).sum() for g in (predicted, guess))
    return float(1 - errors / spread) if varies(truth) else np.nan


def auc(truth: Floats, chances: Floats, weights: Floats) -> float:
    """How often a row of the class gets a higher chance than a row outside it. Ties count half."""
    from sklearn.metrics import roc_auc_score  # slow to import

    has_both = weights @ truth > 0 and weights @ (1 - truth) > 0
    return float(roc_auc_score(truth, chances, sample_weight=weights)) if has_both else np.nan


def ranks_better_than_chance(truth: Floats, chances: Floats, weights: Floats) -> bool:
    """Whether the AUC is useful, and three standard errors above that of random chances."""
    fewest = min(truth.sum(), (1 - truth).sum())
    return bool(fewest) and auc(truth, chances, weights) > max(
        USEFUL_AUC, 0.5 + (0.75 / fewest) ** 0.5
    )


def gains(truth: Floats, chances: Floats, weights: Floats, fractions: Floats) -> Floats:
    """Cumulative gains: how much of the class lies in each top part of the rows. Ties are even."""
    from sklearn.metrics import roc_curve

    inside, outside = weights @ truth, weights @ (1 - truth)
    if not (inside and outside):
        return fractions if inside else np.full(len(fractions), np.nan)
    false, true, _ = roc_curve(truth, chances, sample_weight=weights)
    return np.interp(fractions, (true * inside + false * outside) / (inside + outside), true)


def calibration(truth: Floats, chances: Floats, weights: Floats, n_bins: int) -> Floats:
    """The mean chance, the class's fraction and the weight, in bins of about equally many rows."""
    bins = np.searchsorted(np.quantile(chances, np.linspace(0, 1, n_bins + 1)[1:-1]), chances)
    said, found, sizes = (np.bincount(bins, weights * each) for each in (chances, truth, 1))
    used = sizes > 0
    return np.array([said[used] / sizes[used], found[used] / sizes[used], sizes[used]])
