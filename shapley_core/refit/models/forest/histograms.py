"""A column's histogram at a node, and its best cut.

A histogram lists the occupied bins, each with the running sums up to it. Sums are integers, so a
histogram found by subtraction is exact and no result depends on the order of rows.
"""

from typing import Any

import numpy as np

from shapley_core.refit.models.compiled import integer, step
from shapley_core.refit.models.forest import simd
from shapley_core.refit.models.forest.layout import (
    BLANK,
    COUNT_SHIFT,
    PLACE,
    SPARE,
    UNSPLITTABLE,
    WEIGHT_MASK,
    Array,
    Record,
)
from shapley_core.refit.models.forest.simd import add_at, keep_rolled, lane, load, store

CHUNK_ROWS = 256  # stay in the processor's cache while all columns are counted
UNZIPPED = np.array(simd.UNZIPPED, float)


@step
def count_rows(table: Array, terms: Array, counter: Array, rows: Array, columns: Array) -> int:
    """Add the rows to the counter, for up to BLOCK columns. Return the sum of their squares.

    Columns are taken four at a time from the last. What is missing of the first four is made up
    with copies, which land in the SPARE places.
    """
    keep_rolled()
    squares = 0
    for start in range(0, len(rows), CHUNK_ROWS):
        chunk, of_chunk = rows[start : start + CHUNK_ROWS], 0
        for last in range(len(columns) - 1, -1, -4):
            a, b = columns[max(last - 3, 0)], columns[max(last - 2, 0)]
            four = a, b, columns[max(last - 1, 0)], columns[last]
            places, of_chunk = counter[0, last:], 0
            if len(counter) == 1:
                for position in range(len(chunk)):
                    row = chunk[position]
                    add_to_four(places, integer(0), table[row], four, load(terms, 4 * row, 2))
                    of_chunk += lane(load(terms, 4 * row + 3, 1), 0)
                continue
            for position in range(len(chunk)):
                row = chunk[position]
                field = (terms[row, 2] >> 1) * counter[0].size + (terms[row, 2] & 1)
                add_to_four(places, integer(0), table[row], four, load(terms, 4 * row, 1))
                add_to_four(places, field, table[row], four, load(terms, 4 * row + 1, 1))
                of_chunk += terms[row, 3]
        squares += of_chunk
    return squares


@step
def add_to_four(places: Array, field: int, bins: Array, columns: Any, added: Any) -> None:
    a, b, c, d = bins[columns[0]], bins[columns[1]], bins[columns[2]], bins[columns[3]]
    add_at(places, field + 2 * a, added)
    add_at(places, field + 2 * b + PLACE, added)
    add_at(places, field + 2 * c + 2 * PLACE, added)
    add_at(places, field + 2 * d + 3 * PLACE, added)


@step
def collect_histogram(counter: Array, place: int, bins: Array, sums: Array, start: int) -> int:
    """Move one of the root's histograms out of the counter. Return where it stops."""
    keep_rolled()
    stop = start
    for bin_ in range(BLANK + 1):
        if counter[0, SPARE + place, 2 * bin_] > 0:
            bins[stop] = bin_
            for pair in range(len(sums)):
                counted = counter[pair, SPARE + place]
                added = load(counted, 2 * bin_, 2)
                store(counted, 2 * bin_, added * 0)
                if stop > start:
                    added = added + load(sums[pair], 2 * stop - 2, 2)
                store(sums[pair], 2 * stop, added)
            stop += 1
    return stop


@step
def divide_histogram(
    counter: Array, place: int, bins: Array, sums: Array, parent: Record, small: int, large: int
) -> tuple[int, int]:
    """The smaller child gets what was just counted, and the larger the rest of the parent.

    `small` and `large` are where their histograms start; it returns where they stop. An entry that
    turns out empty is overwritten by the next.
    """
    keep_rolled()
    entries = range(np.uint64(parent.start), np.uint64(parent.stop))
    first_counted, first_sums = counter[0, SPARE + place], sums[0]
    zeros = load(first_counted, 0, 2) * 0
    for pair in range(1, len(sums)):  # before the first pair, whose tallies say what is empty
        counted, own = counter[pair, SPARE + place], sums[pair]
        running, in_small, in_large, before = zeros, small, large, 0
        for entry in entries:
            slot = 2 * bins[entry]
            running = running + load(counted, slot, 2)
            store(counted, slot, zeros)
            store(own, 2 * in_small, running)
            store(own, 2 * in_large, load(own, 2 * entry, 2) - running)
            added, tally = first_counted[slot], lane(load(first_sums, 2 * entry, 1), 0)
            in_small += added != 0
            in_large += added != tally - before
            before = tally
    running, rest_before = zeros, np.uint64(0)
    for entry in entries:
        bin_ = bins[entry]
        found = load(first_counted, 2 * bin_, 2)
        running = running + found
        rest = load(first_sums, 2 * entry, 2) - running
        bins[np.uint64(small)] = bins[np.uint64(large)] = bin_
        store(first_counted, 2 * bin_, zeros)
        store(first_sums, 2 * small, running)
        store(first_sums, 2 * large, rest)
        small += lane(found, 0) != 0
        large += int(rest_before < np.uint64(lane(rest, 0)))
        rest_before = np.uint64(lane(rest, 0))
    return small, large


@step
def find_splits(candidates: Array, bins: Array, sums: Array, total: Array, min_leaf: int) -> None:
    """Try every cut of each column, with blanks on the right and then, if any, on the left."""
    keep_rolled()
    whole = total[0], total[1]
    for position in range(len(candidates)):
        candidate = candidates[position]
        start, last = candidate.start, candidate.stop - 1
        gain, last_left = best_cut(sums, whole, start, last, integer(0), min_leaf)
        candidate.gain, candidate.last_left = gain, last_left
        candidate.blank_left = candidate.tried = 0
        if bins[np.uint64(last)] == BLANK and last > start:
            gain, last_left = best_cut(sums, whole, start, last, integer(1), min_leaf)
            if gain > candidate.gain:
                candidate.gain, candidate.last_left, candidate.blank_left = gain, last_left, 1


@step
def best_cut(
    sums: Array, whole: Any, start: int, last: int, blank_left: int, min_leaf: int
) -> tuple[float, int]:
    """The largest fall in squared error (times the node's weight), and the entry before the cut.

    It tries four cuts at a time. Of equal gains it takes the one with the most entries after it.
    """
    keep_rolled()
    weight = float(whole[0] & WEIGHT_MASK)
    too_few = (min_leaf << COUNT_SHIFT) - 1
    too_many = ((whole[0] >> COUNT_SHIFT) - min_leaf + 1) << COUNT_SHIFT
    lanes = load(UNZIPPED, 0, 4)
    after = lanes * -1.0 + (last - start)
    best = best_after = lanes * 0.0 + UNSPLITTABLE
    for entry in range(start, last, 4):
        tally, left = left_sums(sums[0], entry, last, blank_left)
        left_weight = simd.to_floats(tally & WEIGHT_MASK)
        gap = simd.to_floats(left) * weight - left_weight * whole[1]
        spread = gap * gap
        for pair in range(1, len(sums)):
            both = left_sums(sums[pair], entry, last, blank_left)
            totals = load(sums[pair], 2 * last, 2)
            gap = simd.to_floats(both[0]) * weight - left_weight * lane(totals, 0)
            other = simd.to_floats(both[1]) * weight - left_weight * lane(totals, 1)
            spread = spread + gap * gap + other * other
        gain = spread / (left_weight * (left_weight * -1.0 + weight))
        better = (tally > too_few) & (tally < too_many) & (after > 0.0) & (gain > best)
        best, best_after = simd.where(better, gain, best), simd.where(better, after, best_after)
        after = after - 4
    most = simd.largest(best)
    return most, last - int(simd.largest(simd.where(best < most, lanes * 0.0, best_after)))


@step
def left_sums(sums: Array, entry: int, last: int, blank_left: int) -> tuple[Any, Any]:
    """A pair of fields, left of each of four cuts. Blanks are a histogram's last entry."""
    first, second = simd.unzip(load(sums, 2 * entry, 8))
    if blank_left:
        blanks = load(sums, 2 * last, 2) - load(sums, 2 * last - 2, 2)
        return first + lane(blanks, 0), second + lane(blanks, 1)
    return first, second
