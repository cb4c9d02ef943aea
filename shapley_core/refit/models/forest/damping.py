"""Damping: a split that gains no more than chance would moves the prediction only a little.

This is hierarchical shrinkage: a child predicts its parent's prediction plus a fraction of the
step between their means. The fraction is g² / (g² + c²), where g is the fall in squared error over
the variance that is left, and c is about what a column of noise with as many cuts would gain.
"""

import numpy as np

from shapley_core.refit.models.compiled import step
from shapley_core.refit.models.forest.layout import BLANK, COUNT_SHIFT, WEIGHT_MASK, Array
from shapley_core.refit.models.forest.simd import keep_rolled
from shapley_core.support.arrays import Floats, Mask


def chance_gains(is_category: Mask, damping: float) -> Floats:
    """The gain c of noise, as (columns, cuts). A category, sorted by the target, gains more."""
    cuts = np.maximum(np.arange(BLANK + 1), 1)
    return damping * np.where(is_category[:, None], cuts, 1 + np.log(cuts))


@step
def fraction_kept(total: Array, squares: float, gain: float, chance: float) -> float:
    """The fraction of a step that is kept. g counts effective rows, and not their weight."""
    keep_rolled()
    if chance == 0:
        return 1.0
    error = squares
    for output in range(len(total) - 1):
        error -= total[1 + output] * mean_of(total, output)
    fall = gain / (total[0] & WEIGHT_MASK)
    g = (total[0] >> COUNT_SHIFT) * fall / max(error - fall, 1e-9 * fall)
    return g * g / (g * g + chance * chance)


@step
def step_down(
    totals: Array, values: Array, parent: int, child: int, kept: float, low: float, high: float
) -> None:
    """A full step after a damped one can overshoot, so it stops at the target's range."""
    keep_rolled()
    own, total, clipped = values[child], 0.0, False
    for output in range(len(own)):
        mean, before = mean_of(totals[child], output), mean_of(totals[parent], output)
        # In this form, an undamped tree predicts its means to the last bit.
        value = mean + (values[parent, output] - before) - (1 - kept) * (mean - before)
        own[output] = value if value == mean else min(max(value, low), high)
        total += own[output]
        clipped |= own[output] != value
    if clipped and len(own) > 1:  # probabilities must still add up to one
        for output in range(len(own)):
            own[output] *= high / total


@step
def mean_of(total: Array, output: int) -> float:
    return total[1 + output] / (total[0] & WEIGHT_MASK)
