"""A textbook game: one number for every coalition."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import compress
from math import isfinite, lcm
from typing import Any

import numpy as np
import pandas as pd

from shapley_core.errors import ShapleyError, quoted, unknown
from shapley_core.limits import MAX_EXACT_PLAYERS, MAX_MAGNITUDE
from shapley_core.support.arrays import Floats, Mask
from shapley_core.theory.exact import exact_shapley, weight

Value = Callable[[frozenset[Any]], Any] | Mapping[Any, Any] | Floats

LARGEST_DENOMINATOR = 10_000
MOST_DISTINCT_FRACTIONS = 4_096


class TableGame:
    """A cooperative game.

    Parameters
    ----------
    players : up to 24 names.
    value : a function of a frozenset of players, or a mapping that lists every coalition. The empty
        one is worth zero unless it is listed.

    Examples
    --------
    >>> TableGame("AB", {"A": 1, "B": 2, ("A", "B"): 5})
    <TableGame of "A", "B">
    """

    shape = (1, 1)

    def __init__(self, players: Iterable[Hashable], value: Value) -> None:
        self.players = checked_players(players)
        self.n_players = len(self.players)
        if isinstance(value, np.ndarray) and value.shape == (2**self.n_players,):
            self.worth = value.astype(float)  # by coalition number: bit i stands for player i
        elif isinstance(value, Mapping):
            self.worth = listed_worth(self.players, value.items())
        elif callable(value):
            amounts = (_amount(value(group), group) for group in _subsets(self.players))
            self.worth = np.fromiter(amounts, float, 2**self.n_players)
        else:
            raise ShapleyError("A game needs a function, or a mapping from coalitions to numbers.")

    def __repr__(self) -> str:
        return f"<TableGame of {quoted(self.players)}>"

    def __call__(self, coalitions: Mask) -> Floats:
        return self.worth[coalitions @ (1 << np.arange(self.n_players)), None, None]

    def position(self, player: Hashable) -> int:
        if player not in self.players:
            raise unknown("player", player, self.players)
        return self.players.index(player)

    def sides(self, position: int) -> tuple[Floats, Floats]:
        """The worth of each coalition that lacks a player, and of the same with the player."""
        table = self.worth.reshape(-1, 2, 1 << position)
        return table[:, 0].ravel(), table[:, 1].ravel()


def shapley_values(game: TableGame) -> pd.Series:
    """Each player's Shapley value. They add up to v(everyone) - v(no one).

    Parameters
    ----------
    game : a TableGame.

    Returns
    -------
    A Series by player.

    Examples
    --------
    >>> shapley_values(TableGame("AB", {"A": 1, "B": 2, ("A", "B"): 5})).tolist()
    [2.0, 3.0]
    """
    if (fractions := shapley_fractions(game)) is not None:  # spares 0 from showing as 1e-17
        return pd.Series(fractions, game.players, dtype=float, name="Shapley value")
    return pd.Series(exact_shapley(game).ravel(), game.players, name="Shapley value")


def shapley_fractions(game: TableGame) -> list[Fraction] | None:
    """The values without rounding, if every coalition is worth a simple fraction."""
    distinct, n = np.unique(game.worth).tolist(), game.n_players
    if len(distinct) > MOST_DISTINCT_FRACTIONS:
        return None
    simple = [Fraction(amount).limit_denominator(LARGEST_DENOMINATOR) for amount in distinct]
    unit = lcm(*(fraction.denominator for fraction in simple))
    largest_sum = max(map(abs, simple)) * unit * 2**n
    if list(map(float, simple)) != distinct or largest_sum > 2**50:
        return None
    sizes = np.bitwise_count(np.arange(2 ** (n - 1)))
    totals = (
        np.bincount(sizes, np.rint((after - before) * unit))
        for before, after in map(game.sides, range(n))
    )
    return [
        Fraction(sum(int(total) * weight(size, n) for size, total in enumerate(by_size)), unit)
        for by_size in totals
    ]


def coalition_name(players: Iterable[object]) -> str:
    return "{" + ", ".join(map(str, players)) + "}"


def checked_players(players: Iterable[Hashable]) -> list[Any]:
    names = list(players)
    if not names:
        raise ShapleyError("A game needs at least one player.")
    if len(names) > MAX_EXACT_PLAYERS:
        raise ShapleyError(f"{len(names):,} players are past the limit of {MAX_EXACT_PLAYERS}.")
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ShapleyError(f"Several players are named {quoted(repeated)}. Tell them apart.")
    return names


def listed_worth(players: Sequence[Any], entries: Iterable[tuple[Any, Any]]) -> Floats:
    """Tabulate (coalition, amount) pairs, in which a coalition is some players, or just one."""
    bits = {player: 1 << position for position, player in enumerate(players)}
    worth = np.full(2 ** len(players), np.nan)
    for key, amount in entries:
        group = list(key) if isinstance(key, Iterable) and not isinstance(key, str) else [key]
        for player in group:
            if player not in bits:
                raise unknown("player", player, players)
        if len(set(group)) < len(group):
            raise ShapleyError(f"The coalition {coalition_name(group)} names a player twice.")
        number = sum(bits[player] for player in group)
        if not np.isnan(worth[number]):
            raise ShapleyError(f"The coalition {coalition_name(group)} is listed twice. Keep one.")
        worth[number] = _amount(amount, group)
    worth[0] = np.nan_to_num(worth[0])
    if len(missing := np.flatnonzero(np.isnan(worth))):
        first = coalition_name(compress(players, (missing[0] & bit for bit in bits.values())))
        others = f", and so are {len(missing) - 1:,} more" if len(missing) > 1 else ""
        raise ShapleyError(f"The coalition {first} is missing{others}. Give each one a value.")
    return worth


def _amount(value: Any, group: Iterable[object]) -> float:
    try:
        amount = float(value)
    except (TypeError, ValueError, OverflowError):
        amount = np.nan
    if isfinite(amount) and abs(amount) <= MAX_MAGNITUDE:
        return amount
    blank = value is None or value is pd.NA or value != value or value == ""
    found = "has no value" if blank else f'has the value "{value}"'
    raise ShapleyError(f"The coalition {coalition_name(group)} {found}. Give it a number.")


def _subsets(players: Sequence[Any]) -> Iterator[frozenset[Any]]:
    """All subsets, in the order of coalition numbers."""
    if not players:
        yield frozenset()
        return
    for rest in _subsets(players[1:]):
        yield rest
        yield rest | {players[0]}
