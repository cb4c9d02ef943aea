"""From a class's least-squares fit to its chance, by Platt scaling: a logistic curve of the fit.

Each coalition gets its own intercept and slope, from its own training fits. The slope carries the
ridge's penalty, or else it would undo the ridge's shrinkage.
"""

import numpy as np
from scipy.special import expit

from shapley_core.support.arrays import Floats, Ints, some_rows

MOST_ROWS, FEWEST_OF_A_CLASS = 3_000, 100
NODES = 32  # fits are binned linearly onto these, so that Newton's steps cost next to nothing
STEPS = 50
SLOPE_PENALTY = 0.5  # at 1, a weak fit's curve is just the ridge's own line
LEAST_MOVED = 0.1  # rows' worth, for a class that is absent
LARGEST_LOGIT = 12.0  # no chance is ever 0 or 1


def case_control_sample(classes: Ints, weights: Floats) -> tuple[Ints, Floats]:
    """Sample rows, keeping a rare class whole, with weights that make up for those left out."""
    if len(classes) <= MOST_ROWS:
        return np.arange(len(classes)), weights
    of_classes = [np.flatnonzero(classes == each) for each in np.unique(classes)]
    most = max(MOST_ROWS // len(of_classes), FEWEST_OF_A_CLASS)
    rows = np.concatenate([own[some_rows(len(own), most)] for own in of_classes])
    whole, kept = np.bincount(classes, weights), np.bincount(classes[rows], weights[rows])
    return rows, weights[rows] * whole[classes[rows]] / kept[classes[rows]]


def logistic_curves(fits: Floats, inside: Floats, weights: Floats, penalties: Floats) -> Floats:
    """Fit one class's intercepts and slopes, as (2, coalitions).

    `fits` are centred, as (coalitions, rows), and `inside` is 1 for the class's rows.
    """
    n_inside, total = inside @ weights, weights.sum()
    low = fits.min(axis=1, keepdims=True)
    spacing = np.maximum(fits.max(axis=1, keepdims=True) - low, 1e-12) / (NODES - 1)
    place = (fits - low) / spacing
    cells = place.astype(np.int64)
    place -= cells
    place *= weights
    cells += (2 * np.arange(len(fits))[:, None] + inside.astype(np.int64)) * (NODES + 1)
    whole, upper = (
        np.bincount(cells.ravel(), each.ravel(), 2 * len(fits) * (NODES + 1))
        for each in (np.broadcast_to(weights, fits.shape), place)
    )
    mass = (whole - upper + np.roll(upper, 1)).reshape(len(fits), 2, NODES + 1)
    nodes = low + spacing * np.arange(NODES + 1)

    # Like Platt's, the targets lie a little inside 0 and 1, so that a curve is finite. Both sides
    # give up the same weight, or else a rare class would gain.
    n_outside = max(total - n_inside, 0)
    moved = max(n_inside / (n_inside + 2) * n_outside / (n_outside + 2), LEAST_MOVED)
    hits = mass[:, 0] * moved / max(n_outside, 2 * moved) + mass[:, 1] * (
        1 - moved / max(n_inside, 2 * moved)
    )
    mass = mass.sum(axis=1)
    usual = hits.sum(axis=1) / total
    penalties = SLOPE_PENALTY * penalties * usual * (1 - usual) + 1e-9
    # Newton's method starts from the linear discriminant, which is close unless classes are apart.
    cross, squares = np.vecdot(hits, nodes), np.vecdot(mass * nodes, nodes)
    within = np.maximum(usual * (1 - usual) * squares - cross**2 / total, squares / 50)
    intercept, slope = np.log(usual / (1 - usual)), cross / (within + penalties)
    for _ in range(STEPS):
        chances = expit(intercept[:, None] + slope[:, None] * nodes)
        missed, curvature = hits - mass * chances, mass * chances * (1 - chances)
        a, b = curvature.sum(axis=1), np.vecdot(curvature, nodes)
        c = np.vecdot(curvature * nodes, nodes) + penalties
        g, h = missed.sum(axis=1), np.vecdot(missed, nodes) - penalties * slope
        up, steeper = (c * g - b * h) / (a * c - b * b), (a * h - b * g) / (a * c - b * b)
        # From far away a whole step can overshoot, most of all for a rare class.
        shift = np.sqrt(np.vecdot(hits, np.square(up[:, None] + steeper[:, None] * nodes)))
        shift /= np.sqrt(hits.sum(axis=1))
        intercept += up / np.maximum(shift / 2, 1)
        slope += steeper / np.maximum(shift / 2, 1)
        if shift.max() < 1e-5:  # the next step would be its square
            break
    return np.array([intercept, slope])


def chances_of(fits: Floats, curves: Floats) -> Floats:
    """Pass centred (coalitions, rows, outputs) through curves, as (coalitions, 2, outputs)."""
    chances = expit((fits * curves[:, 1:] + curves[:, :1]).clip(-LARGEST_LOGIT, LARGEST_LOGIT))
    return chances if chances.shape[2] == 1 else chances / chances.sum(axis=2, keepdims=True)
