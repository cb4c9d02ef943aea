"""One tree's Shapley values over all coalitions, from a sample of its branches.

A split adds a step to the predictions of exactly the coalitions that hold A and avoid B, and that
small game's Shapley values are known. The walk sums them over the splits that `choose` draws, each
divided by the probability of its draw. No coalition is ever listed.

Credits are complex numbers only to carry two sums at once. The real part is the estimate. The
imaginary part weighs each term by sqrt(1 - probability), so that its spread from tree to tree is
the estimate's sampling error, and zero where every split is drawn.
"""

import numpy as np

from shapley_core.refit.models.compiled import integer, kernel, step
from shapley_core.refit.models.forest.damping import share_kept, step_down
from shapley_core.refit.models.forest.layout import BLANK, Array, Tree, Workspace, record
from shapley_core.refit.models.forest.nodes import (
    divide_bag,
    divide_node,
    divide_totals,
    may_split,
    open_root,
    pass_columns_down,
)
from shapley_core.refit.models.forest.odds import Walk, allow, choose, mix

# How a choice sends a row to a side, and whose credit it is.
CUT = record("column shift threshold player")
UNVISITED = -1
VISITS_PER_CALL = 2_000


@kernel
def walk_on(tree: Tree, work: Workspace, walk: Walk, credits: Array, top: int) -> int:
    """Add to credits (outputs, query rows, players + 1) for a while, so that a run can stop.

    `top` is 0 at first, then what the last call returned, until that is -1.
    A node's choices are visited from the last to the first, as each one's player is debited with
    all that the later ones add.
    """
    if walk.branches[0].n_choices == UNVISITED:
        open_root(tree, work)
    for _ in range(VISITS_PER_CALL):
        if top < 0:
            break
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
            credit_choices(tree, work, walk, top, credits)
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
    return top


@step
def credit_choices(tree: Tree, work: Workspace, walk: Walk, top: int, credits: Array) -> None:
    """Credit the choices visited since last time. Only the last can have had children."""
    node, branch = work.nodes[top], walk.branches[top]
    count = branch.credited_from - branch.n_choices
    for turn in range(count):
        prepare_step(tree, work, walk, top, branch.credited_from - 1 - turn, turn)
    branch.credited_from = branch.n_choices
    rows = tree.query[node.query_from : node.query_to]
    for output in range(len(credits)):
        here, children = walk.below[output, node.depth], walk.below[output, node.depth + 1]
        steps = walk.steps[output]
        for position in range(len(rows)):
            row = rows[position]
            bins, of_row = walk.rows[row], credits[output, row]
            to_held, to_avoided = here[row, 0], here[row, 1]
            gain, debit = children[row, 0], children[row, 1]
            children[row, 0] = children[row, 1] = 0
            for turn in range(count):
                cut = walk.cuts[turn]
                side = np.uint64((bins[np.uint64(cut.column)] + cut.shift) & BLANK > cut.threshold)
                gain += steps[turn, side, 0]
                of_row[np.uint64(cut.player)] += gain - to_avoided
                to_held += gain
                to_avoided += debit + steps[turn, side, 1]
                gain = debit = 0j
            here[row, 0], here[row, 1] = to_held, to_avoided


@step
def prepare_step(tree: Tree, work: Workspace, walk: Walk, top: int, rank: int, turn: int) -> None:
    branch, choice, cut = walk.branches[top], walk.choices[top, rank], walk.cuts[turn]
    # A player that was already held gets its credit further up; here it goes to a spare place.
    cut.player = choice.player if choice.is_new else len(walk.held) - 1
    weight = 0j
    if choice.step_probability > 0:
        split = work.candidates[top, choice.position]
        threshold, blank_left = divide_totals(work, top, split)
        cut.column, cut.shift, cut.threshold = split.column, blank_left, threshold + blank_left
        kept = share_kept(tree, work, top, split)
        for child in range(top + 1, top + 3):
            step_down(tree, work, top, child, kept)
        weight = complex(1, np.sqrt(1 - choice.step_probability)) * (1 / choice.step_probability)
    held, avoided = branch.held + choice.is_new, branch.avoided + rank
    for output in range(len(walk.steps)):
        for side in range(2):
            size = weight * (work.values[top + 1 + side, output] - work.values[top, output])
            walk.steps[output, turn, side, 0] = size * walk.odds.credit[held, avoided]
            walk.steps[output, turn, side, 1] = size * walk.odds.credit[avoided, held]
