"""One tree's Shapley values over all coalitions, from a sample of its branches.

A split adds a step to the predictions of exactly the coalitions that hold A and avoid B, and that
small game's Shapley values are known. The walk sums them over the splits that `choose` draws, each
divided by the probability of its draw. No coalition is ever listed.
"""

import numpy as np

from shapley_core.refit.models.compiled import integer, kernel, step
from shapley_core.refit.models.forest.damping import share_kept, step_down
from shapley_core.refit.models.forest.layout import Tree, Workspace
from shapley_core.refit.models.forest.ledger import (
    Ledger,
    add_cut,
    add_note,
    add_player,
    has_room,
    play_back,
)
from shapley_core.refit.models.forest.nodes import (
    divide_bag,
    divide_node,
    divide_totals,
    may_split,
    open_root,
    pass_columns_down,
)
from shapley_core.refit.models.forest.odds import Walk, allow, choose, mix

UNVISITED = -1


@kernel
def walk_on(tree: Tree, work: Workspace, walk: Walk, ledger: Ledger, top: int) -> int:
    """Walk until the ledger is full and play it back, so that a run can stop in between.

    `top` is 0 at first, then what the last call returned, until that is -1.
    A node's choices are visited from the last to the first, as each one's player is debited with
    all that the later ones add.
    """
    if walk.branches[0].n_choices == UNVISITED:
        open_root(tree, work)
    while top >= 0 and has_room(ledger):
        branch = walk.branches[top]
        if branch.n_choices == UNVISITED:
            choose(work, walk, top)
        else:  # back from the children of the choice that is due
            choice = walk.choices[top, branch.n_choices]
            walk.held[choice.player] = 1 - choice.is_new
        due = branch.credited_from
        while branch.n_choices > 0:
            choice = walk.choices[top, branch.n_choices - 1]
            if choice.probability > 0 and work.nodes[top].depth + 1 < tree.max_depth:
                break
            allow(work, choice.player)
            branch.n_choices -= 1
        if branch.n_choices < due:
            note_choices(tree, work, walk, ledger, top)
        if branch.n_choices == 0:
            top -= 1
            continue

        branch.n_choices -= 1
        choice = walk.choices[top, branch.n_choices]
        allow(work, choice.player)
        split = work.candidates[top, choice.position]
        threshold, blank_left = divide_node(tree, work, top, split)
        if not (may_split(tree, work, top + 1) or may_split(tree, work, top + 2)):
            continue
        add_cut(ledger, split.column, threshold, blank_left)
        add_note(ledger, top, work.nodes[top].depth, integer(1), ledger.used[0].cuts - 1)
        small, large = divide_bag(tree, work, top, split.column, threshold, blank_left)
        # With a constant field count, the usual case compiles to much tighter loops.
        if len(work.running) == 2:
            pass_columns_down(tree, work, top, small, large, integer(2))
        else:
            pass_columns_down(tree, work, top, small, large, len(work.running))
        walk.held[choice.player] = 1
        for side in range(2):
            child = walk.branches[top + 1 + side]
            child.key = mix(branch.key, 2 * split.column + side)
            child.held, child.avoided = (
                branch.held + choice.is_new,
                branch.avoided + branch.n_choices,
            )
            child.probability, child.n_choices = choice.probability, UNVISITED
        top += 2
    play_back(tree, ledger)
    return top


@step
def note_choices(tree: Tree, work: Workspace, walk: Walk, ledger: Ledger, top: int) -> None:
    """Those visited since last time. The first needs a cut in any case, for its children's sums."""
    branch, cuts_from = walk.branches[top], ledger.used[0].cuts
    for rank in range(branch.credited_from - 1, branch.n_choices - 1, -1):
        choice = walk.choices[top, rank]
        if rank == branch.credited_from - 1 or choice.step_probability > 0:
            note_step(tree, work, walk, ledger, top, rank)
        # A player that was already held gets its credit further up; here it goes to a spare place.
        add_player(ledger, choice.player if choice.is_new else len(walk.held) - 1)
    add_note(ledger, top, work.nodes[top].depth, integer(0), cuts_from)
    branch.credited_from = branch.n_choices


@step
def note_step(tree: Tree, work: Workspace, walk: Walk, ledger: Ledger, top: int, rank: int) -> None:
    branch, choice, at = walk.branches[top], walk.choices[top, rank], ledger.used[0].cuts
    split = work.candidates[top, choice.position]
    weight, threshold, blank_left = 0j, 0, False
    if choice.step_probability > 0:
        threshold, blank_left = divide_totals(work, top, split)
        kept = share_kept(tree, work, top, split)
        for child in range(top + 1, top + 3):
            step_down(tree, work, top, child, kept)
        weight = complex(1, np.sqrt(1 - choice.step_probability)) * (1 / choice.step_probability)
    add_cut(ledger, split.column, threshold, blank_left)
    held, avoided = branch.held + choice.is_new, branch.avoided + rank
    for output in range(len(ledger.steps)):
        for side in range(2):
            size = weight * (work.values[top + 1 + side, output] - work.values[top, output])
            ledger.steps[output, at, side, 0] = size * walk.odds.credit[held, avoided]
            ledger.steps[output, at, side, 1] = size * walk.odds.credit[avoided, held]
