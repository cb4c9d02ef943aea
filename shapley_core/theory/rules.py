"""Games that follow from one number per player, so that nobody has to type 2^n values."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from shapley_core.errors import ShapleyError
from shapley_core.limits import MAX_MAGNITUDE
from shapley_core.support.arrays import Floats
from shapley_core.support.words import in_full
from shapley_core.theory.table_game import TableGame, checked_players

ROUNDING = 1e-12  # so that votes of 0.1 and 0.7 reach a quota of 0.8


def weighted_voting(players: Sequence[Any], votes: Sequence[float], quota: float) -> TableGame:
    """The game in which a coalition is worth 1 if its votes reach the quota."""
    totals, needed = _fold(np.add, players, votes), quota * (1 - ROUNDING)
    if not 0 < needed <= totals[-1]:
        most = in_full(totals[-1])
        raise ShapleyError(f"The quota must be above 0 and at most all {most} votes.")
    return TableGame(players, (totals >= needed).astype(float))


def shared_cost(players: Sequence[Any], needs: Sequence[float]) -> TableGame:
    """A coalition pays for its largest need."""
    return TableGame(players, _fold(np.maximum, players, needs))


def gloves(players: Sequence[Any], left: Sequence[float], right: Sequence[float]) -> TableGame:
    """The game in which a coalition is worth the number of pairs that it can make."""
    lefts, rights = _fold(np.add, players, left), _fold(np.add, players, right)
    return TableGame(players, np.minimum(lefts, rights))


def team_bonus(players: Sequence[Any], team: Collection[Any], bonus: float) -> TableGame:
    """A coalition earns the bonus if it holds the whole team."""
    if not team:
        raise ShapleyError("The team that earns the bonus needs at least one player.")
    held = _fold(np.add, players, [player in team for player in players])
    return TableGame(players, (held == len(team)) * float(bonus))


def _fold(combine: np.ufunc, players: Sequence[Any], numbers: Sequence[float]) -> Floats:
    """The members' numbers combined, for every coalition."""
    totals = np.zeros(1)
    for player, number in zip(checked_players(players), np.array(numbers, float), strict=True):
        if not 0 <= number <= MAX_MAGNITUDE:
            raise ShapleyError(f'"{player}" needs a number, zero or more, in every column.')
        totals = np.concatenate([totals, combine(totals, number)])
    return totals
