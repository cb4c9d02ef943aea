"""From a class's least-squares fit to its chance, by Platt scaling: a logistic curve of the fit.

Each coalition gets its own intercept and slope, from its own training fits. The slope carries the
ridge's penalty, or else it would undo the ridge's shrinkage.
"""

from typing import NamedTuple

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


class Binned(NamedTuple):
    """The rows that many curves are fitted to, as (..., nodes)."""

    fits: Floats
    mass: Floats  # the weight of all rows
    hits: Floats  # and of the class's
    penalties: Floats  # (...): the ridge's, at its coefficients


def binned(fits: Floats, inside: Floats, weights: Floats, penalties: Floats) -> Binned:
    """Bin centred fits, as (coalitions, outputs, rows). `inside` is 1 for an output's own rows."""
    low = fits.min(axis=2, keepdims=True)
    spacing = np.maximum(fits.max(axis=2, keepdims=True) - low, 1e-12) / (NODES - 1)
    place = (fits - low) / spacing
    cells, size = place.astype(np.int64), 2 * low.size * (NODES + 1)
    place -= cells
    place *= weights
    cells += np.arange(0, size, 2 * (NODES + 1)).reshape(low.shape)
    cells += inside.astype(np.int64) * (NODES + 1)
    whole, upper = (
        np.bincount(cells.ravel(), each.ravel(), size)
        for each in (np.broadcast_to(weights, fits.shape), place)
    )
    mass = (whole - upper + np.roll(upper, 1)).reshape(*fits.shape[:2], 2, NODES + 1)

    # Like Platt's, the targets lie a little inside 0 and 1, so that a curve is finite. Both sides
    # give up the same weight, or else a rare class would gain.
    n_inside = inside @ weights[:, None]
    n_outside = np.maximum(weights.sum() - n_inside, 0)
    moved = np.maximum(n_inside / (n_inside + 2) * n_outside / (n_outside + 2), LEAST_MOVED)
    hits = mass[:, :, 0] * moved / np.maximum(n_outside, 2 * moved)
    hits += mass[:, :, 1] * (1 - moved / np.maximum(n_inside, 2 * moved))
    nodes = low + spacing * np.arange(NODES + 1)
    return Binned(nodes, mass.sum(axis=2), hits, np.broadcast_to(penalties, fits.shape[:2]))


def logistic_curves(seen: Binned) -> Floats:
    """Fit the intercepts and slopes, as (2, ...)."""
    nodes, mass, hits = (each.reshape(-1, NODES + 1) for each in seen[:3])
    total, n_hits = mass.sum(axis=1), hits.sum(axis=1)
    usual = n_hits / total
    penalties = SLOPE_PENALTY * seen.penalties.ravel() * usual * (1 - usual) + 1e-9
    # Newton's method starts from the linear discriminant, which is close unless classes are apart.
    cross, squares = np.vecdot(hits, nodes), np.vecdot(mass * nodes, nodes)
    within = np.maximum(usual * (1 - usual) * squares - cross**2 / total, squares / 50)
    curves = np.array([np.log(usual / (1 - usual)), cross / (within + penalties)])
    moments = np.array([n_hits, cross, np.vecdot(hits * nodes, nodes)])
    moving = np.arange(len(nodes))
    for _ in range(STEPS):
        (intercept, slope), at, penalty = curves[:, moving], nodes[moving], penalties[moving]
        chances = expit(intercept[:, None] + slope[:, None] * at)
        expected, (count, first, second) = mass[moving] * chances, moments[:, moving]
        curvature = expected * (1 - chances)
        a, b = curvature.sum(axis=1), np.vecdot(curvature, at)
        c = np.vecdot(curvature * at, at) + penalty
        g, h = count - expected.sum(axis=1), first - np.vecdot(expected, at) - penalty * slope
        up, steeper = step = np.array([c * g - b * h, a * h - b * g]) / (a * c - b * b)
        # From far away a whole step can overshoot, most of all for a rare class.
        shift = np.sqrt(np.abs(up**2 + (2 * up * steeper * first + steeper**2 * second) / count))
        curves[:, moving] += step / np.maximum(shift / 2, 1)
        if not len(moving := moving[shift > 1e-5]):  # the next step would be its square
            break
    return curves.reshape(2, *seen.penalties.shape)


def chances_of(fits: Floats, curves: Floats) -> Floats:
    """Pass centred (coalitions, rows, outputs) through curves, as (coalitions, 2, outputs)."""
    logits = (fits * curves[:, 1:] + curves[:, :1]).clip(-LARGEST_LOGIT, LARGEST_LOGIT)
    chances = 1 / (1 + np.exp(-logits))  # three times as fast as `expit`
    return chances if chances.shape[2] == 1 else chances / chances.sum(axis=2, keepdims=True)
