"""One tree's Shapley values over all coalitions, from a sample of its branches.

A split adds a step to the predictions of exactly the coalitions that hold A and avoid B, and that
small game's Shapley values are known. The walk sums them over the splits that `choose` draws, each
divided by the probability of its draw. No coalition is ever listed.

Credits are complex numbers only to carry two sums at once. The real part is the estimate. The
imaginary part weighs each term by sqrt(1 - probability), so that its spread from tree to tree is
the estimate's sampling error, and zero where every split is drawn.
"""

import numpy as np

from shapley_core.refit.models.compiled import integer, kernel, prefetch, step
from shapley_core.refit.models.forest.damping import share_kept, step_down
from shapley_core.refit.models.forest.layout import (
    AHEAD,
    BLANK,
    CACHED_BYTES,
    Array,
    Tree,
    Workspace,
    record,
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

# How a choice sends a row to a side, and its turn among the choices that are being credited.
CUT = record("column shift threshold turn")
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
    count, n_cuts = branch.credited_from - branch.n_choices, integer(0)
    for turn in range(count):
        rank = branch.credited_from - 1 - turn
        choice = walk.choices[top, rank]
        # A player that was already held gets its credit further up; here it goes to a spare place.
        walk.players[turn] = choice.player if choice.is_new else len(walk.held) - 1
        if turn == 0 or choice.step_probability > 0:
            prepare_step(tree, work, walk, top, rank, n_cuts)
            walk.cuts[n_cuts].turn = turn
            n_cuts += 1
    walk.cuts[n_cuts].turn = count
    branch.credited_from = branch.n_choices

    rows, players = tree.query[node.query_from : node.query_to], walk.players[:count]
    for output in range(len(credits)):
        steps, below = walk.steps[output], walk.below[output]
        for position in range(len(rows)):
            if credits.nbytes > CACHED_BYTES:
                soon = rows[min(position + AHEAD, len(rows) - 1)]
                prefetch(below[soon, node.depth], integer(2))
                fetch_row(tree.query_bins[soon], credits[output, soon], players)
            row = rows[position]
            bins, of_row = tree.query_bins[row], credits[output, row]
            here, children = below[row, node.depth], below[row, node.depth + 1]
            to_held, to_avoided, gain, debit = here[0], here[1], children[0], children[1]
            children[0] = children[1] = 0
            for at in range(n_cuts):
                cut = walk.cuts[at]
                side = np.uint64((bins[np.uint64(cut.column)] + cut.shift) & BLANK > cut.threshold)
                gain += steps[at, side, 0]
                of_row[players[np.uint64(cut.turn)]] += gain - to_avoided
                to_held += gain
                to_avoided += debit + steps[at, side, 1]
                gain = debit = 0j
                for passed_over in range(cut.turn + 1, walk.cuts[at + 1].turn):
                    of_row[players[np.uint64(passed_over)]] -= to_avoided
            here[0], here[1] = to_held, to_avoided


@step
def fetch_row(bins: Array, credits: Array, players: Array) -> None:
    """A cache line holds 64 bins, or 4 credits."""
    for column in range(0, min(len(bins), 256), 64):
        prefetch(bins, column)
    prefetch(bins, len(bins) - 1)
    if 4 * len(players) > len(credits):
        for player in range(0, len(credits), 4):
            prefetch(credits, player)
    else:
        for turn in range(len(players)):
            prefetch(credits, integer(players[turn]))


@step
def prepare_step(tree: Tree, work: Workspace, walk: Walk, top: int, rank: int, at: int) -> None:
    branch, choice, cut = walk.branches[top], walk.choices[top, rank], walk.cuts[at]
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
            walk.steps[output, at, side, 0] = size * walk.odds.credit[held, avoided]
            walk.steps[output, at, side, 1] = size * walk.odds.credit[avoided, held]
