"""The steps that grow a tree depth first: a node's two children lie above it on a stack."""

from typing import Any

import numpy as np

from shapley_core.refit.models.compiled import integer, step
from shapley_core.refit.models.forest import simd
from shapley_core.refit.models.forest.damping import fraction_kept, mean_of, step_down
from shapley_core.refit.models.forest.histograms import (
    collect_histogram,
    count_rows,
    divide_histogram,
    find_splits,
)
from shapley_core.refit.models.forest.layout import (
    BITS_OF_BYTE,
    BLANK,
    BLOCK,
    COUNT_SHIFT,
    UNSPLITTABLE,
    Array,
    Record,
    Tree,
    Workspace,
)
from shapley_core.refit.models.forest.simd import keep_rolled, load, store

SET_BITS_FIRST = np.argsort(1 - BITS_OF_BYTE, kind="stable").astype(np.uint32)


@step
def open_root(tree: Tree, work: Workspace) -> None:
    keep_rolled()
    root, candidates, bins, sums = work.nodes[0], work.candidates[0], work.bins, work.sums
    root.n_bag, root.n_query, root.n_candidates = len(tree.bag), len(tree.query), len(candidates)
    for position in range(len(tree.bag)):
        work.bags[0, position] = tree.bag[position]
    for position in range(len(tree.query)):
        work.queries[0, position] = tree.query[position]
    for column in range(len(candidates)):
        work.kept[column] = column
    entry = integer(0)
    for column in range(len(candidates)):
        if column % BLOCK == 0:
            block = work.kept[column : column + BLOCK]
            root.squares = count_rows(tree.train_bins, tree.terms, work.counter, tree.bag, block)
        candidate = candidates[column]
        candidate.column, candidate.player, candidate.start = column, tree.players[column], entry
        candidate.stop = entry = collect_histogram(work.counter, column % BLOCK, bins, sums, entry)
    for pair in range(len(sums)):
        store(work.totals, 2 * pair, load(sums[pair], 2 * entry - 2, 2))
    for output in range(work.values.shape[1]):
        work.values[0, output] = mean_of(work.totals[0], output)
    find_splits(candidates, bins, sums, work.totals[0], tree.min_leaf)


@step
def take_best(candidates: Array) -> int:
    """The untried column that gains most, the earliest among equals; -1 if none gains."""
    keep_rolled()
    best, most = -1, 0.0
    for position in range(len(candidates)):
        gain = candidates[position].gain * (1 - candidates[position].tried)
        if gain > most:
            best, most = position, gain
    if best >= 0:
        candidates[best].tried = 1
    return best


@step
def divide_node(tree: Tree, work: Workspace, top: int, split: Record) -> tuple[int, bool]:
    """Put a split's two sides above `top` on the stack, with their predictions and query rows."""
    keep_rolled()
    node, left, right = work.nodes[top], work.nodes[top + 1], work.nodes[top + 2]
    threshold, blank_left = divide_values(tree, work, top, split)
    bins = tree.query_columns[split.column]
    left.n_query = divide_rows(work.queries, top, node.n_query, bins, threshold, blank_left)
    right.n_query = node.n_query - left.n_query
    for at in range(top + 1, top + 3):
        child = work.nodes[at]
        child.depth, child.n_candidates = node.depth + 1, 0
        count = work.totals[at, 0] >> COUNT_SHIFT
        is_roomy = (count >= 2 * tree.min_leaf) & (child.depth < tree.max_depth)
        child.may_split = is_roomy & (child.n_query > 0)
    return threshold, blank_left


@step
def divide_values(tree: Tree, work: Workspace, top: int, split: Record) -> tuple[Any, bool]:
    """Total and value both children; return the last bin that goes left, and whether blanks do."""
    keep_rolled()
    whole, left, right = work.totals[top], work.totals[top + 1], work.totals[top + 2]
    bins, sums, last = work.bins, work.sums, split.stop - 1
    for pair in range(len(sums)):
        of_all, on_left = load(sums[pair], 2 * last, 2), load(sums[pair], 2 * split.last_left, 2)
        if split.blank_left:
            on_left = on_left + of_all - load(sums[pair], 2 * last - 2, 2)
        store(left, 2 * pair, on_left)
        store(right, 2 * pair, of_all - on_left)
    chance = tree.chance_gains[split.column, last - split.start]
    kept = fraction_kept(whole, work.nodes[top].squares * tree.square_unit, split.gain, chance)
    for child in range(top + 1, top + 3):
        step_down(work.totals, work.values, top, child, kept, tree.lowest, tree.highest)
    below, above = np.int64(bins[split.last_left]), np.int64(bins[split.last_left + 1])
    threshold = BLANK - 1 if above == BLANK else (below + above) >> 1
    if bins[last] == BLANK:
        return threshold, split.blank_left == 1
    # With no blank to learn from, a query row's blank joins the larger side.
    return threshold, left[0] >> COUNT_SHIFT > right[0] >> COUNT_SHIFT


@step
def divide_rows(
    stack: Array, top: int, n_rows: int, bins: Array, threshold: int, blank_left: bool
) -> int:
    """Hand a node's rows to its children, eight at a time. Return how many go left.

    Each child is written all eight with its own first, and the next eight overwrite the others.
    Past a node's end lie rows of earlier nodes, which do no harm to look up.
    """
    keep_rolled()
    here, shift = top * stack.shape[1], np.uint8(blank_left)  # wraps BLANK round to the first bin
    start = left = here + stack.shape[1]
    right = left + stack.shape[1]
    seen = simd.take(bins, load(stack, here, 8))
    for position in range(0, n_rows, 8):
        rows, exist = load(stack, here + position, 8), (1 << min(n_rows - position, 8)) - 1
        go_left = ~simd.nonzero_lanes(seen + shift > threshold + shift) & exist
        seen = simd.take(bins, load(stack, here + position + 8, 8))
        store(stack, left, simd.take(rows, load(SET_BITS_FIRST, 8 * go_left, 8)))
        store(stack, right, simd.take(rows, load(SET_BITS_FIRST, 8 * (255 - go_left), 8)))
        left += simd.count_bits(go_left)
        right += 8 - simd.count_bits(go_left)
    return left - start


@step
def pass_columns_down(
    tree: Tree, work: Workspace, top: int, column: int, threshold: int, blank_left: bool
) -> None:
    """Give both children their rows, and a histogram and best split for each column of use."""
    keep_rolled()
    node, bins, sums, counter = work.nodes[top], work.bins, work.sums, work.counter
    seen = tree.train_columns[column]
    n_left = divide_rows(work.bags, top, node.n_bag, seen, threshold, blank_left)
    work.nodes[top + 1].n_bag, work.nodes[top + 2].n_bag = n_left, node.n_bag - n_left
    right_is_smaller = 2 * n_left > node.n_bag
    small, large = top + 1 + right_is_smaller, top + 2 - right_is_smaller
    smaller, larger = work.nodes[small], work.nodes[large]
    rows = work.bags[small, : smaller.n_bag]

    parents, n_kept = work.candidates[top], np.uint64(0)
    for position in range(node.n_candidates):
        parent = parents[position]
        work.kept[n_kept], work.kept_from[n_kept] = parent.column, position
        n_kept += np.uint64((parent.gain != UNSPLITTABLE) & work.allowed[np.uint64(parent.player)])

    kept, of_small, of_large = work.kept[:n_kept], work.candidates[small], work.candidates[large]
    at_small, at_large = small * work.entries, large * work.entries
    for position in range(len(kept)):
        place = position % BLOCK
        if place == 0:
            block = kept[position : position + BLOCK]
            smaller.squares = count_rows(tree.train_bins, tree.terms, counter, rows, block)
        parent = parents[work.kept_from[position]]
        one, other = of_small[position], of_large[position]
        one.column, one.player, one.start = parent.column, parent.player, at_small
        other.column, other.player, other.start = parent.column, parent.player, at_large
        stops = divide_histogram(counter, place, bins, sums, parent, at_small, at_large)
        one.stop, other.stop = at_small, at_large = stops
    larger.squares = node.squares - smaller.squares

    for child in range(top + 1, top + 3):
        if work.nodes[child].may_split:
            work.nodes[child].n_candidates = n_kept
            candidates = work.candidates[child, :n_kept]
            find_splits(candidates, bins, sums, work.totals[child], tree.min_leaf)
