"""One tree's Shapley values over all coalitions, from a sample of its branches.

A split adds a step to the predictions of exactly the coalitions that hold A and avoid B, and that
small game's Shapley values are known. Taking a node's splits from best to worst, each adds its own
player to A and the earlier ones to B. The walk sums those values over the splits that it draws,
each divided by the probability of its draw (a Horvitz-Thompson estimate). No coalition is listed.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from shapley_core.refit.models.compiled import integer, kernel, step
from shapley_core.refit.models.forest.layout import Array, Tree, Workspace, record
from shapley_core.refit.models.forest.ledger import (
    Ledger,
    add_cut,
    add_note,
    add_player,
    has_room,
    play_back,
)
from shapley_core.refit.models.forest.nodes import (
    divide_node,
    divide_values,
    open_root,
    pass_columns_down,
    take_best,
)
from shapley_core.support.arrays import Floats

UNVISITED = -1
DEPTH_DECAY = 0.85  # deeper splits move a prediction less
STEP_BOOST = 6.0  # a split's own step costs far less than the nodes below it, so more are counted

# A node on the walk: the sizes of A and B, the probability of having come here, and its choices.
BRANCH = record("key held avoided n_choices credited_from", "probability")
# A split of that node. A probability is that of being drawn, or zero if it was not.
CHOICE = record("position player is_new", "step_probability probability")


class StepTables(NamedTuple):
    """A step's Shapley credits, as tables by (|A|, |B|)."""

    credit: Floats  # what a member of A gets of a step; a member of B gets -credit[|B|, |A|]
    length: Floats  # of the vector of all players' credits
    remaining: Floats  # a bound on the summed lengths of a node's splits from the |B|th on


class Walk(NamedTuple):
    """The walk's own scratch arrays, beside the Workspace."""

    effort: float
    tables: StepTables
    branches: Array  # (stack,) of BRANCH
    choices: Array  # (stack, players + 1) of CHOICE
    held: Array  # (players + 1,): 1 for the members of A, and for the controls, which come last


@lru_cache(4)
def step_tables(n_players: int) -> StepTables:
    held = np.arange(n_players + 2.0)[:, None]
    # 1 / C(a + b, a) is the product of k / (a + k) for k up to b.
    factors = np.hstack([np.ones_like(held), held.T[:, 1:] / (held + held.T[:, 1:])])
    credit = np.cumprod(factors, axis=1) * (held > 0) / np.maximum(held, 1)
    length = np.sqrt(held * credit**2 + held.T * credit.T**2)
    remaining = length.copy()  # the last split may be on a player that is already held
    remaining[:-1] += np.cumsum(length[1:, ::-1], axis=1)[:, ::-1]
    return StepTables(credit, length, remaining)


@kernel
def continue_walk(tree: Tree, work: Workspace, walk: Walk, ledger: Ledger, top: int) -> int:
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
            draw_splits(work, walk, top)
        else:  # back from the children of the choice that is due
            choice = walk.choices[top, branch.n_choices]
            walk.held[choice.player] = 1 - choice.is_new
        due = branch.credited_from
        while branch.n_choices > 0:
            choice = walk.choices[top, branch.n_choices - 1]
            if choice.probability > 0 and work.nodes[top].depth + 1 < tree.max_depth:
                break
            work.allowed[choice.player] = True
            branch.n_choices -= 1
        if branch.n_choices < due:
            note_choices(tree, work, walk, ledger, top)
        if branch.n_choices == 0:
            top -= 1
            continue

        branch.n_choices -= 1
        choice = walk.choices[top, branch.n_choices]
        work.allowed[choice.player] = True
        split = work.candidates[top, choice.position]
        threshold, blank_left = divide_node(tree, work, top, split)
        if not (work.nodes[top + 1].may_split or work.nodes[top + 2].may_split):
            continue
        add_cut(ledger, split.column, threshold, blank_left)
        add_note(ledger, top, work.nodes[top].depth, integer(1), ledger.used[0].cuts - 1)
        pass_columns_down(tree, work, top, split.column, threshold, blank_left)
        walk.held[choice.player] = 1
        for side in range(2):
            child = walk.branches[top + 1 + side]
            child.key = split_mix(branch.key, 2 * split.column + side)
            child.held = branch.held + choice.is_new
            child.avoided = branch.avoided + branch.n_choices
            child.probability, child.n_choices = choice.probability, UNVISITED
        top += 2
    play_back(tree, ledger)
    return top


@step
def note_choices(tree: Tree, work: Workspace, walk: Walk, ledger: Ledger, top: int) -> None:
    """Note the choices visited since last time. The first always gets a cut, for its children."""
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
        threshold, blank_left = divide_values(tree, work, top, split)
        weight = complex(1, np.sqrt(1 - choice.step_probability)) * (1 / choice.step_probability)
    add_cut(ledger, split.column, threshold, blank_left)
    held, avoided = branch.held + choice.is_new, branch.avoided + rank
    for output in range(len(ledger.steps)):
        for side in range(2):
            size = weight * (work.values[top + 1 + side, output] - work.values[top, output])
            ledger.steps[output, at, side, 0] = size * walk.tables.credit[held, avoided]
            ledger.steps[output, at, side, 1] = size * walk.tables.credit[avoided, held]


@step
def draw_splits(work: Workspace, walk: Walk, at: int) -> None:
    """Rank a node's splits as far as the last one drawn, and put their players in B.

    Draws are systematic: probabilities are added to a random start, and each whole number passed
    is a draw. So siblings get close to their expected number of draws between them.
    """
    node, branch = work.nodes[at], walk.branches[at]
    scale = walk.effort * DEPTH_DECAY**node.depth
    steps_due = split_mix(branch.key, integer(-2)) / 2.0**63
    descents_due = split_mix(branch.key, integer(-3)) / 2.0**63
    count = branch.n_choices = 0
    while True:
        avoided = branch.avoided + count
        to_come = scale * walk.tables.remaining[branch.held, avoided] / branch.probability
        may_draw = max(steps_due + STEP_BOOST * to_come, descents_due + to_come) >= 1
        if not (may_draw or avoided == 0 or branch.held == 0):
            break
        position = take_best(work.candidates[at, : node.n_candidates])
        if position < 0:
            break
        player = work.candidates[at, position].player
        if not work.allowed[player]:  # another column of a group that is now in B
            continue
        choice = walk.choices[at, count]
        choice.position, choice.player, choice.is_new = position, player, 1 - walk.held[player]
        held = branch.held + choice.is_new
        # The full and the empty coalition's own paths are certain. Any other split's credits
        # sum to zero, so the values add up whatever is drawn.
        wanted = scale * walk.tables.length[held, avoided] if held and avoided else 1.0
        of_step = min(STEP_BOOST * wanted, branch.probability)
        of_descent = min(wanted, branch.probability)
        steps_due += of_step / branch.probability
        descents_due += of_descent / branch.probability
        choice.step_probability = of_step * (steps_due >= 1)
        choice.probability = of_descent * (descents_due >= 1)
        count += 1
        if max(steps_due, descents_due) >= 1:
            branch.n_choices = count
        steps_due -= steps_due >= 1
        descents_due -= descents_due >= 1
        if not choice.is_new:  # every coalition that is left has this player
            break
        work.allowed[player] = False
    for undrawn in range(branch.n_choices, count):
        work.allowed[walk.choices[at, undrawn].player] = True
    branch.credited_from = branch.n_choices


@step
def split_mix(key: int, salt: int) -> np.int64:
    """SplitMix64, cut to 63 bits. Draws follow from a node's path, whichever rows are asked for."""
    bits = np.uint64(key) + np.uint64(salt + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(1))
