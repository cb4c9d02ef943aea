"""A column's histogram at a node, and its best cut.

Sums are integers, so a histogram found by subtraction is exact and no result depends on the order
of rows.
"""

import numpy as np

from shapley_core.refit.models.compiled import add_pair, prefetch, step
from shapley_core.refit.models.forest.layout import (
    AHEAD,
    BLANK,
    BLOCK,
    CACHED_BYTES,
    COUNT_SHIFT,
    PADDING,
    UNSPLITTABLE,
    WEIGHT_MASK,
    Array,
    Record,
    Tree,
    Workspace,
)


@step
def count_rows(tree: Tree, work: Workspace, rows: Array, columns: Array, n_fields: int) -> None:
    """Add the rows to one histogram of the counter for each of up to BLOCK columns."""
    is_large = tree.train_bins.size > CACHED_BYTES
    for position in range(len(rows)):
        if is_large:
            soon = rows[min(position + AHEAD, len(rows) - 1)]
            prefetch(tree.train_bins[soon], columns[-1])
            prefetch(tree.terms[soon], 0)
        row = rows[position]
        bins, tally, amount = tree.train_bins[row], tree.terms[row, 0], tree.terms[row, 1]
        field = tree.terms[row, 2]
        for place in range(len(columns)):
            slot = (place * (BLANK + 1 + PADDING) + np.int64(bins[columns[place]])) * n_fields
            if n_fields == 2:
                add_pair(work.counter, slot, tally, amount)
            else:
                work.counter[np.uint64(slot)] += tally
                work.counter[np.uint64(slot + field)] += amount


@step
def start_of(position: int, n_fields: int) -> int:
    """Where the counter holds the histogram of the column at this position."""
    return position % BLOCK * (BLANK + 1 + PADDING) * n_fields


@step
def divide_histogram(
    work: Workspace, top: int, small: int, large: int, parent: Record, position: int, n_fields: int
) -> None:
    """The smaller child gets what was just counted; the larger gets the rest of the parent."""
    counter, bins, sums = (
        work.counter[start_of(position, n_fields) :],
        work.bins[top],
        work.sums[top],
    )
    small_bins, small_sums = work.bins[small], work.sums[small]
    large_bins, large_sums = work.bins[large], work.sums[large]
    small_start = in_small = work.candidates[small, position - 1].stop if position else 0
    large_start = in_large = work.candidates[large, position - 1].stop if position else 0
    for entry in range(parent.start, parent.stop):
        bin_ = bins[np.uint64(entry)]
        small_bins[np.uint64(in_small)] = large_bins[np.uint64(in_large)] = bin_
        small_tally, tally = counter[np.uint64(bin_ * n_fields)], sums[np.uint64(entry * n_fields)]
        for field in range(n_fields):
            counted = counter[np.uint64(bin_ * n_fields + field)]
            rest = sums[np.uint64(entry * n_fields + field)] - counted
            counter[np.uint64(bin_ * n_fields + field)] = 0
            small_sums[np.uint64(in_small * n_fields + field)] = counted
            large_sums[np.uint64(in_large * n_fields + field)] = rest
        in_small += small_tally > 0  # an empty entry is overwritten by the next
        in_large += tally > small_tally
    for child, start, stop in ((small, small_start, in_small), (large, large_start, in_large)):
        candidate = work.candidates[child, position]
        candidate.column, candidate.player = parent.column, parent.player
        candidate.start, candidate.stop = start, stop


@step
def add_up(sums: Array, start: int, stop: int, total: Array) -> None:
    for field in range(len(total)):
        running = 0
        for entry in range(start, stop):
            running += sums[np.uint64(entry * len(total) + field)]
        total[field] = running


@step
def find_split(work: Workspace, at: int, candidate: Record, min_leaf: int, n_fields: int) -> None:
    """Try every cut of the column, with blanks on the right and then, if any, on the left."""
    candidate.gain, candidate.tried = UNSPLITTABLE, 0
    has_blanks = work.bins[at, candidate.stop - 1] == BLANK
    for blank_left in range(1 + has_blanks):
        gain, last_left = best_cut(work, at, candidate, blank_left, min_leaf, n_fields)
        if gain > candidate.gain:
            candidate.gain, candidate.last_left, candidate.blank_left = gain, last_left, blank_left


@step
def best_cut(
    work: Workspace, at: int, candidate: Record, blank_left: int, min_leaf: int, n_fields: int
) -> tuple[float, int]:
    """The largest fall in squared error (times the node's weight), and the entry before the cut."""
    sums, total, running = work.sums[at], work.totals[at], work.running
    blanks = (candidate.stop - 1) * n_fields
    tally, first = sums[blanks] * blank_left, sums[blanks + 1] * blank_left
    for field in range(2, n_fields):
        running[field] = sums[blanks + field] * blank_left
    count, weight = total[0] >> COUNT_SHIFT, float(total[0] & WEIGHT_MASK)
    best, last_left = UNSPLITTABLE, 0
    for entry in range(candidate.start, candidate.stop - 1 - blank_left):
        tally += sums[np.uint64(entry * n_fields)]
        first += sums[np.uint64(entry * n_fields + 1)]
        left_count, left_weight = tally >> COUNT_SHIFT, float(tally & WEIGHT_MASK)
        spread = (first * weight - total[1] * left_weight) ** 2
        for field in range(2, n_fields):
            running[field] += sums[np.uint64(entry * n_fields + field)]
            spread += (running[field] * weight - total[field] * left_weight) ** 2
        gain = spread / (left_weight * (weight - left_weight))
        gain = gain if min(left_count, count - left_count) >= min_leaf else UNSPLITTABLE
        last_left = entry if gain > best else last_left
        best = max(best, gain)
    return best, last_left
