"""The steps that grow a tree depth first: a node's two children lie above it on a stack."""

from typing import Any

import numpy as np

from shapley_core.refit.models.compiled import integer, step
from shapley_core.refit.models.forest.damping import fraction_kept, mean_of, step_down, sum_squares
from shapley_core.refit.models.forest.histograms import (
    add_up,
    count_rows,
    divide_histogram,
    find_split,
    start_of,
)
from shapley_core.refit.models.forest.layout import (
    BLANK,
    BLOCK,
    COUNT_SHIFT,
    UNSPLITTABLE,
    Array,
    Record,
    Tree,
    Workspace,
)


@step
def open_root(tree: Tree, work: Workspace) -> None:
    top = integer(0)
    root, n_fields = work.nodes[top], len(work.running)
    root.bag_from, root.bag_to = 0, len(tree.bag)
    for position in range(len(tree.bag)):
        work.bags[0, position] = tree.bag[position]
    root.query_from, root.query_to = 0, len(tree.query)
    root.depth, root.serial, root.n_candidates = 0, 0, len(tree.players)
    root.squares = sum_squares(tree, tree.bag)
    for column in range(len(tree.players)):
        work.kept[column] = column
    entry = integer(0)
    for column in range(len(tree.players)):
        candidate = work.candidates[0, column]
        candidate.column, candidate.player = column, tree.players[column]
        candidate.start = entry
        if column % BLOCK == 0:
            count_rows(tree, work, tree.bag, work.kept[column : column + BLOCK], n_fields)
        counter = work.counter[start_of(column, n_fields) :]
        for bin_ in range(BLANK + 1):
            if counter[bin_ * n_fields] > 0:
                work.bins[0, entry] = bin_
                for field in range(n_fields):
                    work.sums[0, entry * n_fields + field] = counter[bin_ * n_fields + field]
                    counter[bin_ * n_fields + field] = 0
                entry += 1
        candidate.stop = entry
        if column == 0:
            add_up(work.sums[0], top, entry, work.totals[0])
        find_split(work, top, candidate, tree.min_leaf, n_fields)
    for output in range(n_fields - 1):
        work.values[0, output] = mean_of(work, top, output)


@step
def take_best(candidates: Array) -> int:
    """The untried column that gains most, the earliest among equals; -1 if none gains."""
    best, most = -1, 0.0
    for position in range(len(candidates)):
        gain = candidates[position].gain * (1 - candidates[position].tried)
        if gain > most:
            best, most = position, gain
    if best >= 0:
        candidates[best].tried = 1
    return best


@step
def has_player(words: Array, player: int) -> int:
    return (words[np.uint64(player >> 6)] >> (player & 63)) & 1


@step
def divide_node(tree: Tree, work: Workspace, top: int, split: Record) -> tuple[int, bool]:
    """Put a split's two sides above `top` on the stack, with their predictions and query rows."""
    node, left, right = work.nodes[top], work.nodes[top + 1], work.nodes[top + 2]
    threshold, blank_left = divide_totals(work, top, split)
    kept = fraction_kept(tree, work, top, split)
    for child in range(top + 1, top + 3):
        work.nodes[child].depth, work.nodes[child].n_candidates = node.depth + 1, 0
        step_down(tree, work, top, child, kept)
    rows, bins = tree.query[node.query_from : node.query_to], tree.query_columns[split.column]
    middle = node.query_from + partition(rows, bins, threshold, blank_left)
    left.query_from, left.query_to = node.query_from, middle
    right.query_from, right.query_to = middle, node.query_to
    return threshold, blank_left


@step
def divide_bag(
    tree: Tree, work: Workspace, top: int, column: int, threshold: int, blank_left: bool
) -> tuple[int, int]:
    """Give both children their training rows; return the smaller child, then the larger."""
    node, left, right = work.nodes[top], work.nodes[top + 1], work.nodes[top + 2]
    rows, bins = work.bags[node.depth, node.bag_from : node.bag_to], tree.train_columns[column]
    shift = 1 if blank_left else 0
    middle = node.bag_from + (work.totals[top + 1, 0] >> COUNT_SHIFT)
    below, on_left, on_right = work.bags[node.depth + 1], node.bag_from, middle
    for position in range(len(rows)):
        goes_left = (bins[rows[position]] + shift) & BLANK <= threshold + shift
        below[np.uint64(on_right + goes_left * (on_left - on_right))] = rows[position]
        on_left += goes_left
        on_right += 1 - goes_left
    left.bag_from, left.bag_to = node.bag_from, middle
    right.bag_from, right.bag_to = middle, node.bag_to
    left_is_smaller = work.totals[top + 1, 0] <= work.totals[top + 2, 0]
    small, large = (top + 1, top + 2) if left_is_smaller else (top + 2, top + 1)
    squares = sum_squares(tree, below[work.nodes[small].bag_from : work.nodes[small].bag_to])
    work.nodes[small].squares, work.nodes[large].squares = squares, node.squares - squares
    return small, large


@step
def divide_totals(work: Workspace, top: int, split: Record) -> tuple[Any, bool]:
    """Total both children; return the last bin that goes left, and whether blanks do."""
    whole, left, right = work.totals[top], work.totals[top + 1], work.totals[top + 2]
    bins, n_fields = work.bins[top], len(whole)
    add_up(work.sums[top], split.start, split.last_left + 1, left)
    for field in range(n_fields):
        if split.blank_left:
            left[field] += work.sums[top, (split.stop - 1) * n_fields + field]
        right[field] = whole[field] - left[field]
    below, above = np.int64(bins[split.last_left]), np.int64(bins[split.last_left + 1])
    threshold = BLANK - 1 if above == BLANK else (below + above) // 2
    if bins[split.stop - 1] == BLANK:
        return threshold, split.blank_left == 1
    # With no blank to learn from, a query row's blank joins the larger side.
    return threshold, left[0] >> COUNT_SHIFT > right[0] >> COUNT_SHIFT


@step
def partition(rows: Array, bins: Array, threshold: int, blank_left: bool) -> int:
    """Move the rows that go left to the front and count them, without a branch to mispredict."""
    shift = 1 if blank_left else 0  # wraps BLANK round to the first bin
    n_left = 0
    for position in range(len(rows)):
        row = rows[position]
        rows[position], rows[np.uint64(n_left)] = rows[np.uint64(n_left)], row
        n_left += (bins[row] + shift) & BLANK <= threshold + shift
    return n_left


@step
def may_split(tree: Tree, work: Workspace, at: int) -> bool:
    node = work.nodes[at]
    roomy = work.totals[at, 0] >> COUNT_SHIFT >= 2 * tree.min_leaf
    return roomy and node.depth < tree.max_depth and node.query_from < node.query_to


@step
def pass_columns_down(
    tree: Tree, work: Workspace, top: int, small: int, large: int, n_fields: int
) -> None:
    """Give both children a histogram and a best split for each column that is still of use."""
    smaller = work.nodes[small]
    rows = work.bags[smaller.depth, smaller.bag_from : smaller.bag_to]
    n_kept = integer(0)
    for position in range(work.nodes[top].n_candidates):
        parent = work.candidates[top, position]
        if parent.gain != UNSPLITTABLE and has_player(work.owned, parent.player):
            work.kept[n_kept], work.kept_from[n_kept] = parent.column, position
            n_kept += 1
    for position in range(n_kept):
        if position % BLOCK == 0:
            block = work.kept[position : min(position + BLOCK, n_kept)]
            count_rows(tree, work, rows, block, n_fields)
        parent = work.candidates[top, work.kept_from[position]]
        divide_histogram(work, top, small, large, parent, position, n_fields)
    for child in range(top + 1, top + 3):
        if may_split(tree, work, child):
            work.nodes[child].n_candidates = n_kept
            for position in range(n_kept):
                find_split(work, child, work.candidates[child, position], tree.min_leaf, n_fields)
