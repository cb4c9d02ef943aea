"""Grows one tree for many coalitions at once.

A node holds rows and the coalitions that reach it. Each column's best split is found once. The
coalitions that own the best column take that split together, the rest try the next best, and those
left over make a leaf. So every coalition gets exactly the tree that it would have grown alone.
"""

import numpy as np

from shapley_core.refit.models.compiled import integer, kernel, step
from shapley_core.refit.models.forest.layout import WEIGHT_MASK, Array, Record, Tree, Workspace
from shapley_core.refit.models.forest.nodes import (
    divide_bag,
    divide_node,
    has_player,
    may_split,
    open_root,
    pass_columns_down,
    take_best,
)


@kernel
def grow(tree: Tree, work: Workspace, predictions: Array) -> int:
    """Add the tree's leaves to predictions (query rows, coalitions, outputs); count its nodes."""
    open_root(tree, work)
    work.nodes[0].members_from, work.nodes[0].members_to = 0, len(work.members)
    top, n_nodes = integer(0), integer(1)
    while top >= 0:
        node = work.nodes[top]
        waiting = node.members_from < node.members_to and node.query_from < node.query_to
        best = take_best(work.candidates[top, : node.n_candidates]) if waiting else -1
        if best < 0:
            if waiting:
                credit_leaf(tree, work, top, predictions)
            if len(work.forks):
                record_node(work, top)
            top -= 1
            continue
        split = work.candidates[top, best]
        n_owners = gather_owners(work, node, split.player)
        if n_owners == 0:
            continue
        threshold, blank_left = divide_node(tree, work, top, split)
        for side in range(2):
            child = work.nodes[top + 1 + side]
            child.members_from, child.members_to = node.members_from, node.members_from + n_owners
            child.serial = n_nodes + side
        if len(work.forks):
            fork = work.forks[node.serial]
            fork.column, fork.threshold, fork.blank_left = split.column, threshold, blank_left
            fork.left = n_nodes
        if may_split(tree, work, top + 1) or may_split(tree, work, top + 2):
            small, large = divide_bag(tree, work, top, split.column, threshold, blank_left)
            # With a constant field count, the usual case compiles to much tighter loops.
            if len(work.running) == 2:
                pass_columns_down(tree, work, top, small, large, integer(2))
            else:
                pass_columns_down(tree, work, top, small, large, len(work.running))
        node.members_from += n_owners
        top += 2
        n_nodes += 2
    return n_nodes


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
def credit_leaf(tree: Tree, work: Workspace, at: int, predictions: Array) -> None:
    """The coalitions that are left at a node predict its value for its query rows."""
    node = work.nodes[at]
    rows = tree.query[node.query_from : node.query_to]
    members = work.members[node.members_from : node.members_to]
    for output in range(predictions.shape[2]):
        value = work.values[at, output]
        if value != 0:  # many classes are absent from many leaves
            for position in range(len(rows)):
                of_row = predictions[rows[position]]
                for member in range(len(members)):
                    of_row[members[member], output] += value


@step
def record_node(work: Workspace, at: int) -> None:
    serial = work.nodes[at].serial
    work.fork_weights[serial] = work.totals[at, 0] & WEIGHT_MASK
    for output in range(work.values.shape[1]):
        work.fork_values[serial, output] = work.values[at, output]
