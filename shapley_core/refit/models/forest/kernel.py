"""Grows one tree for many coalitions at once.

A node holds rows and the coalitions that reach it. Each column's best split is found once. The
coalitions that own the best column take that split together, the rest try the next best, and those
left over make a leaf. So every coalition gets exactly the tree that it would have grown alone.

Sums are integers, so a histogram found by subtraction is exact and no result depends on the order
of rows. All compiled code is in this file because Numba's cache watches only one file.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shapley_core.refit.models.compiled import kernel, step

Array = NDArray[Any]
Record = Any  # one element of a structured array

BLANK = 255  # the bin of a missing value
COUNT_SHIFT = 32  # a tally packs distinct rows above this bit and their bootstrap weight below
WEIGHT_MASK = (1 << COUNT_SHIFT) - 1
UNSPLITTABLE = -1.0


def _record(integers: str, floats: str = "") -> np.dtype[np.void]:
    return np.dtype([(n, "i8") for n in integers.split()] + [(n, "f8") for n in floats.split()])


# Each from/to pair is a range of the workspace array of that name.
NODE = _record(
    "bag_from bag_to query_from query_to members_from members_to depth n_candidates serial"
)
# A column at a node: where its histogram lies, and its best split.
CANDIDATE = _record("column player start stop last_left blank_left", "gain tried")
FORK = _record("column threshold blank_left left")


class Tree(NamedTuple):
    """What one tree learns from and predicts."""

    train_bins: Array  # (columns, training rows)
    query_bins: Array  # (columns, query rows)
    shares: Array  # (training rows, 3): a row's tally, its weighted target, and that target's field
    bag: Array  # the training rows that the bootstrap drew
    query: Array  # the query rows that this tree may predict
    players: Array  # (columns,)
    max_depth: int
    min_leaf: int


class Workspace(NamedTuple):
    """Scratch arrays. Those that start with `stack` hold one entry per open node.

    A histogram lists only occupied bins. An entry's fields are the tally, then one target sum
    per output.
    """

    coalitions: Array  # (coalitions, words): players as bits
    members: Array  # coalition numbers, reordered as nodes divide them
    owned: Array  # (words,): the players of the coalitions that take the current split
    nodes: Array  # (stack,) of NODE
    totals: Array  # (stack, fields)
    candidates: Array  # (stack, columns) of CANDIDATE
    bins: Array  # (stack, entries)
    sums: Array  # (stack, entries x fields)
    counter: Array  # (256 x fields,): a dense histogram, all zero between uses
    running: Array  # (fields,)
    forks: Array  # (nodes,) of FORK: the tree's shape, when it is asked for
    fork_totals: Array  # (nodes, fields)


@kernel
def grow(tree: Tree, work: Workspace, predictions: Array) -> int:
    """Add the tree's leaves to predictions (query rows, coalitions, outputs); count its nodes."""
    open_root(tree, work)
    top, n_nodes = 0, 1
    while top >= 0:
        node = work.nodes[top]
        waiting = node.members_from < node.members_to and node.query_from < node.query_to
        best = take_best(work.candidates[top, : node.n_candidates]) if waiting else -1
        if best < 0:
            if waiting:
                credit_leaf(tree, work, top, predictions)
            top -= 1
            continue
        split = work.candidates[top, best]
        n_owners = gather_owners(work, node, split.player)
        if n_owners > 0:
            open_children(tree, work, top, split, n_owners, n_nodes)
            node.members_from += n_owners
            top += 2
            n_nodes += 2
    return n_nodes


@step
def open_root(tree: Tree, work: Workspace) -> None:
    root, n_fields = work.nodes[0], len(work.running)
    root.bag_from, root.bag_to = 0, len(tree.bag)
    root.query_from, root.query_to = 0, len(tree.query)
    root.members_from, root.members_to = 0, len(work.members)
    root.depth, root.serial, root.n_candidates = 0, 0, len(tree.players)
    entry = 0
    for column in range(len(tree.players)):
        candidate = work.candidates[0, column]
        candidate.column, candidate.player = column, tree.players[column]
        candidate.start = entry
        count_rows(tree, column, tree.bag, work.counter, n_fields)
        for bin_ in range(BLANK + 1):
            if work.counter[bin_ * n_fields] > 0:
                work.bins[0, entry] = bin_
                for field in range(n_fields):
                    work.sums[0, entry * n_fields + field] = work.counter[bin_ * n_fields + field]
                    work.counter[bin_ * n_fields + field] = 0
                entry += 1
        candidate.stop = entry
        if column == 0:
            add_up(work.sums[0], 0, entry, work.totals[0])
        find_split(work, 0, candidate, tree.min_leaf, n_fields)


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
def gather_owners(work: Workspace, node: Record, player: int) -> int:
    """Move the node's coalitions that hold this player to the front, and note all they hold."""
    members, n_owners = work.members[node.members_from : node.members_to], 0
    for position in range(len(members)):
        member = members[position]
        members[position], members[np.uint64(n_owners)] = members[np.uint64(n_owners)], member
        n_owners += has_player(work.coalitions[member], player)
    for word in range(len(work.owned)):
        union = 0
        for position in range(n_owners):
            union |= work.coalitions[members[position], word]
        work.owned[word] = union
    return n_owners


@step
def open_children(
    tree: Tree, work: Workspace, top: int, split: Record, n_owners: int, serial: int
) -> None:
    """Push the two sides of a split, to be visited by the first n_owners coalitions."""
    node, left, right = work.nodes[top], work.nodes[top + 1], work.nodes[top + 2]
    threshold, blank_left = divide_totals(work, top, split)
    for side in range(2):
        child = work.nodes[top + 1 + side]
        child.members_from, child.members_to = node.members_from, node.members_from + n_owners
        child.depth, child.serial, child.n_candidates = node.depth + 1, serial + side, 0
    if len(work.forks):
        record_fork(work, top, split.column, threshold, blank_left)

    rows = tree.query[node.query_from : node.query_to]
    middle = node.query_from + partition(rows, tree.query_bins[split.column], threshold, blank_left)
    left.query_from, left.query_to = node.query_from, middle
    right.query_from, right.query_to = middle, node.query_to
    if not (may_split(tree, work, top + 1) or may_split(tree, work, top + 2)):
        return

    rows = tree.bag[node.bag_from : node.bag_to]
    middle = node.bag_from + partition(rows, tree.train_bins[split.column], threshold, blank_left)
    left.bag_from, left.bag_to = node.bag_from, middle
    right.bag_from, right.bag_to = middle, node.bag_to
    # With a constant in place of the field count, the usual case compiles to much tighter loops.
    if len(work.running) == 2:
        pass_columns_down(tree, work, top, 2)
    else:
        pass_columns_down(tree, work, top, len(work.running))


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
    return threshold, left[0] >> COUNT_SHIFT > right[0] >> COUNT_SHIFT  # unseen: join the crowd


@step
def add_up(sums: Array, start: int, stop: int, total: Array) -> None:
    for field in range(len(total)):
        running = 0
        for entry in range(start, stop):
            running += sums[np.uint64(entry * len(total) + field)]
        total[field] = running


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
def pass_columns_down(tree: Tree, work: Workspace, top: int, n_fields: int) -> None:
    """Give both children a histogram and a best split for each column that is still of use."""
    left_is_smaller = work.totals[top + 1, 0] <= work.totals[top + 2, 0]
    small, large = (top + 1, top + 2) if left_is_smaller else (top + 2, top + 1)
    rows = tree.bag[work.nodes[small].bag_from : work.nodes[small].bag_to]
    n_kept = 0
    for position in range(work.nodes[top].n_candidates):
        parent = work.candidates[top, position]
        if parent.gain != UNSPLITTABLE and has_player(work.owned, parent.player):
            count_rows(tree, parent.column, rows, work.counter, n_fields)
            divide_histogram(work, top, small, large, parent, n_kept, n_fields)
            n_kept += 1
    for child in range(top + 1, top + 3):
        if may_split(tree, work, child):
            work.nodes[child].n_candidates = n_kept
            for position in range(n_kept):
                find_split(work, child, work.candidates[child, position], tree.min_leaf, n_fields)


@step
def count_rows(tree: Tree, column: int, rows: Array, counter: Array, n_fields: int) -> None:
    bins, shares = tree.train_bins[column], tree.shares
    for position in range(len(rows)):
        row = rows[position]
        slot = np.int64(bins[row]) * n_fields
        tally, amount, field = (
            shares[row, 0],
            shares[row, 1],
            1 if n_fields == 2 else shares[row, 2],
        )
        counter[np.uint64(slot)] += tally
        counter[np.uint64(slot + field)] += amount


@step
def divide_histogram(
    work: Workspace, top: int, small: int, large: int, parent: Record, position: int, n_fields: int
) -> None:
    """The smaller child gets what was just counted; the larger gets the rest of the parent."""
    counter, bins, sums = work.counter, work.bins[top], work.sums[top]
    small_bins, small_sums = work.bins[small], work.sums[small]
    large_bins, large_sums = work.bins[large], work.sums[large]
    in_small = in_large = parent.start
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
    for child, stop in ((small, in_small), (large, in_large)):
        candidate = work.candidates[child, position]
        candidate.column, candidate.player = parent.column, parent.player
        candidate.start, candidate.stop = parent.start, stop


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


@step
def credit_leaf(tree: Tree, work: Workspace, at: int, predictions: Array) -> None:
    """The coalitions that are left at a node predict its mean for its query rows."""
    node, total = work.nodes[at], work.totals[at]
    rows = tree.query[node.query_from : node.query_to]
    members = work.members[node.members_from : node.members_to]
    for output in range(predictions.shape[2]):
        mean = total[1 + output] / (total[0] & WEIGHT_MASK)
        if mean != 0:  # most classes are absent from most leaves
            for position in range(len(rows)):
                of_row = predictions[rows[position]]
                for member in range(len(members)):
                    of_row[members[member], output] += mean


@step
def record_fork(work: Workspace, top: int, column: int, threshold: int, blank_left: bool) -> None:
    fork = work.forks[work.nodes[top].serial]
    fork.column, fork.threshold, fork.blank_left = column, threshold, blank_left
    fork.left = work.nodes[top + 1].serial
    for at in range(top, top + 3):
        for field in range(len(work.running)):
            work.fork_totals[work.nodes[at].serial, field] = work.totals[at, field]
