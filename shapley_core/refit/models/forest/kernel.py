"""Grows one tree for many coalitions at once.

A node holds rows and the coalitions that reach it. Each column's best split is found once. The
coalitions that own the best column take that split together, the rest try the next best, and those
left over make a leaf. So every coalition gets exactly the tree that it would have grown alone.
"""

from typing import Any

import numpy as np

from shapley_core.refit.models.compiled import integer, kernel, step
from shapley_core.refit.models.forest import simd
from shapley_core.refit.models.forest.layout import (
    BITS_OF_BYTE,
    GROUP,
    GROUPS,
    QUEUE,
    Array,
    Tree,
    Workspace,
)
from shapley_core.refit.models.forest.nodes import (
    divide_node,
    open_root,
    pass_columns_down,
    take_best,
)
from shapley_core.refit.models.forest.simd import keep_rolled, load, nonzero_lanes, store


@kernel
def grow(tree: Tree, work: Workspace, predictions: Array) -> int:
    """Add the tree's leaves to predictions from `Grower.zero_sums`, and count its nodes."""
    keep_rolled()
    open_root(tree, work)
    members, holders, queue = work.members, work.holders, (work.queued_at, work.queued)
    store(members, 0, load(holders[-1], 0, GROUPS))  # every coalition holds the controls
    top, n_nodes, turn = integer(0), integer(1), integer(0)
    while top >= 0:
        node, here = work.nodes[top], load(members, top * GROUPS, GROUPS)
        waiting = nonzero_lanes(here) != 0 and node.n_query > 0
        candidates = work.candidates[top, : node.n_candidates]
        best = take_best(candidates) if waiting else -1
        if best < 0:
            if waiting:
                rows = work.queries[top, : node.n_query]
                turn = credit_leaf(rows, members[top], work.values[top], predictions, queue, turn)
            if len(work.forks):
                for output in range(len(predictions)):
                    work.fork_values[node.serial, output] = work.values[top, output]
            top -= 1
            continue
        split = candidates[best]
        owners = here & load(holders, split.player * GROUPS, GROUPS)
        if nonzero_lanes(owners) == 0:
            continue
        store(members, top * GROUPS, here - owners)
        threshold, blank_left = divide_node(tree, work, top, split)
        for side in range(2):
            store(members, (top + 1 + side) * GROUPS, owners)
            work.nodes[top + 1 + side].serial = n_nodes + side
        if len(work.forks):
            fork = work.forks[node.serial]
            fork.column, fork.threshold, fork.blank_left = split.column, threshold, blank_left
            fork.left = n_nodes
        if work.nodes[top + 1].may_split | work.nodes[top + 2].may_split:
            for position in range(len(candidates)):
                player = np.uint64(candidates[position].player)
                work.allowed[player] = nonzero_lanes(owners & load(holders[player], 0, GROUPS)) != 0
            pass_columns_down(tree, work, top, split.column, threshold, blank_left)
        top += 2
        n_nodes += 2
    for turn in range(QUEUE):  # zeros push out what is still queued
        add_later(predictions, integer(0), load(BITS_OF_BYTE, 0, GROUP), queue, turn)
    return n_nodes


@step
def credit_leaf(
    rows: Array, members: Array, values: Array, predictions: Array, queue: Any, turn: int
) -> int:
    """Give a leaf's values to the coalitions that are left there. Return the queue's next turn."""
    keep_rolled()
    n_outputs, n_groups, n_rows, width = predictions.shape
    for output in range(n_outputs):
        value = values[output]
        # Many classes are absent from many leaves.
        groups = nonzero_lanes(load(members, 0, GROUPS)) if value != 0 else 0
        while groups:
            group = simd.lowest_bit(groups)
            groups ^= 1 << group
            added = load(BITS_OF_BYTE, members[np.uint64(group)] * GROUP, GROUP) * value
            start = (output * n_groups + group) * n_rows
            for position in range(len(rows)):
                add_later(predictions, (start + rows[position]) * width, added, queue, turn)
                turn = (turn + 1) % QUEUE
    return turn


@step
def add_later(predictions: Array, at: int, added: Any, queue: Any, turn: int) -> None:
    """Queue an addition, so that memory is fetched while the oldest in the queue is made."""
    queued_at, queued = queue
    simd.prefetch(predictions, at)
    simd.add_at(predictions, queued_at[np.uint64(turn)], load(queued, turn * GROUP, GROUP))
    queued_at[np.uint64(turn)] = at
    store(queued, turn * GROUP, added)
