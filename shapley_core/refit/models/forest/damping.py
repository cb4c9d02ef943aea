"""Damping: a split that gains no more than chance would moves the prediction only a little.

This is hierarchical shrinkage: a child predicts its parent's prediction plus a fraction of the
step between their means. The fraction is g² / (g² + c²), where g is the fall in squared error over
the variance that is left, and c is about what a column of noise with as many cuts would gain.
"""

import numpy as np

from shapley_core.refit.models.compiled import step
from shapley_core.refit.models.forest.layout import (
    BLANK,
    COUNT_SHIFT,
    WEIGHT_MASK,
    Array,
    Record,
    Tree,
    Workspace,
)
from shapley_core.support.arrays import Floats, Mask


def chance_gains(is_category: Mask, damping: float) -> Floats:
    """c as (columns, cuts). A category is ordered by the target, so each of its cuts counts."""
    cuts = np.maximum(np.arange(BLANK + 1), 1)
    return damping * np.where(is_category[:, None], cuts, 1 + np.log(cuts))


@step
def fraction_kept(tree: Tree, work: Workspace, at: int, split: Record) -> float:
    """g counts rows, not their weight, so the scale of the weights cannot matter."""
    chance = tree.chance_gains[split.column, split.stop - split.start - 1]
    if chance == 0:
        return 1.0
    fall = split.gain / (work.totals[at, 0] & WEIGHT_MASK)
    left_over = max(squared_error(tree, work, at) - fall, 1e-9 * fall)
    gain = (work.totals[at, 0] >> COUNT_SHIFT) * fall / left_over
    return gain**2 / (gain**2 + chance**2)


@step
def step_down(tree: Tree, work: Workspace, parent: int, child: int, kept: float) -> None:
    """A full step after a damped one can overshoot, so it stops at the target's range."""
    values, total, clipped = work.values[child], 0.0, False
    for output in range(len(values)):
        mean, before = mean_of(work, child, output), mean_of(work, parent, output)
        # In this form, an undamped tree predicts its means to the last bit.
        value = mean + (work.values[parent, output] - before) - (1 - kept) * (mean - before)
        values[output] = value if value == mean else min(max(value, tree.lowest), tree.highest)
        total += values[output]
        clipped |= values[output] != value
    if clipped and len(values) > 1:  # probabilities must still add up to one
        for output in range(len(values)):
            values[output] *= tree.highest / total


@step
def mean_of(work: Workspace, at: int, output: int) -> float:
    return work.totals[at, 1 + output] / (work.totals[at, 0] & WEIGHT_MASK)


@step
def squared_error(tree: Tree, work: Workspace, at: int) -> float:
    error = work.nodes[at].squares * tree.square_unit
    for output in range(work.values.shape[1]):
        error -= work.totals[at, 1 + output] * mean_of(work, at, output)
    return error


@step
def sum_squares(tree: Tree, rows: Array) -> int:
    total = 0
    for position in range(len(rows)):
        total += tree.terms[rows[position], 3]
    return total
