"""Which of a node's splits the walk follows, and with what probability.

The coalitions that reach a split hold a set A of players and avoid a set B. Taking a node's
candidates from best to worst, each adds its own player to A and the earlier ones to B.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from shapley_core.refit.models.compiled import integer, step
from shapley_core.refit.models.forest.layout import Array, Workspace, record
from shapley_core.refit.models.forest.nodes import has_player, take_best
from shapley_core.support.arrays import Floats

DEPTH_DECAY = 0.85  # deeper splits move a prediction less
STEP_BOOST = 6.0  # a split's own step costs far less than the nodes below it, so more are counted

# A node on the walk: the sizes of A and B, the probability of having come here, and its choices.
BRANCH = record("key held avoided n_choices credited_from", "probability")
# A split of that node. A probability is that of being drawn, or zero if it was not.
CHOICE = record("position player is_new", "step_probability probability")


class Odds(NamedTuple):
    """Tables by (|A|, |B|)."""

    credit: Floats  # what a member of A gets of a step; a member of B gets -credit[|B|, |A|]
    length: Floats  # of the vector of all players' credits
    remaining: Floats  # a bound on the summed lengths of a node's splits from the |B|th on


class Walk(NamedTuple):
    """The walk's own scratch arrays, beside the Workspace."""

    effort: float
    odds: Odds
    branches: Array  # (stack,) of BRANCH
    choices: Array  # (stack, players + 1) of CHOICE
    held: Array  # (players + 1,): 1 for the members of A, and for the controls, which come last


@lru_cache(4)
def odds_for(n_players: int) -> Odds:
    held = np.arange(n_players + 2.0)[:, None]
    # 1 / C(a + b, a) is the product of k / (a + k) for k up to b.
    factors = np.hstack([np.ones_like(held), held.T[:, 1:] / (held + held.T[:, 1:])])
    credit = np.cumprod(factors, axis=1) * (held > 0) / np.maximum(held, 1)
    length = np.sqrt(held * credit**2 + held.T * credit.T**2)
    remaining = length.copy()  # the last split may be on a player that is already held
    remaining[:-1] += np.cumsum(length[1:, ::-1], axis=1)[:, ::-1]
    return Odds(credit, length, remaining)


@step
def choose(work: Workspace, walk: Walk, at: int) -> None:
    """Rank a node's splits as far as the last one drawn, and put their players in B.

    Draws are systematic: probabilities are added to a random start, and each whole number passed
    is a draw. So siblings get close to their expected number of draws between them.
    """
    node, branch = work.nodes[at], walk.branches[at]
    scale = walk.effort * DEPTH_DECAY**node.depth
    steps_due = mix(branch.key, integer(-2)) / 2.0**63
    descents_due = mix(branch.key, integer(-3)) / 2.0**63
    count = branch.n_choices = 0
    while True:
        avoided = branch.avoided + count
        to_come = scale * walk.odds.remaining[branch.held, avoided] / branch.probability
        may_draw = max(steps_due + STEP_BOOST * to_come, descents_due + to_come) >= 1
        if not (may_draw or avoided == 0 or branch.held == 0):
            break
        position = take_best(work.candidates[at, : node.n_candidates])
        if position < 0:
            break
        player = work.candidates[at, position].player
        if not has_player(work.owned, player):  # another column of a group that is now in B
            continue
        choice = walk.choices[at, count]
        choice.position, choice.player, choice.is_new = position, player, 1 - walk.held[player]
        held = branch.held + choice.is_new
        # The full and the empty coalition's own paths are certain. Any other split's credits
        # sum to zero, so the values add up whatever is drawn.
        wanted = scale * walk.odds.length[held, avoided] if held and avoided else 1.0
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
        work.owned[player >> 6] &= ~(1 << (player & 63))
    for undrawn in range(branch.n_choices, count):
        allow(work, walk.choices[at, undrawn].player)
    branch.credited_from = branch.n_choices


@step
def allow(work: Workspace, player: int) -> None:
    work.owned[player >> 6] |= 1 << (player & 63)


@step
def mix(key: int, salt: int) -> np.int64:
    """SplitMix64, cut to 63 bits. Draws follow from a node's path, whichever rows are asked for."""
    bits = np.uint64(key) + np.uint64(salt + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(1))
