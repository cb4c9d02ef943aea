"""The four axioms, checked for one way of splitting one game."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from shapley_core.errors import ShapleyError, quoted, unknown
from shapley_core.support.arrays import Floats
from shapley_core.support.words import in_full
from shapley_core.theory.rules import team_bonus
from shapley_core.theory.table_game import TableGame, coalition_name, shapley_values

Split: TypeAlias = str | Mapping[Any, float] | pd.Series
Verdict = tuple[bool | None, str]  # None: this game has no case to check

ROUNDING = 1e-9  # of the largest worth


def _surplus(game: TableGame) -> float:
    return float(game.worth[-1] - game.worth[0])


def _proportional(game: TableGame) -> Floats:
    alone = game.worth[1 << np.arange(game.n_players)] - game.worth[0]
    if abs(alone.sum()) <= _margin(game):
        raise ShapleyError(
            "What the players earn alone adds up to zero, so there is nothing to be in "
            "proportion to. Choose another split."
        )
    return _surplus(game) * alone / alone.sum()


SPLITS: dict[str, Callable[[TableGame], Floats]] = {
    "shapley": lambda game: shapley_values(game).to_numpy(),
    "equal": lambda game: np.full(game.n_players, _surplus(game) / game.n_players),
    "proportional": _proportional,
}


def check_axioms(
    game: TableGame, split: Split = "shapley", *, other: TableGame | None = None
) -> pd.DataFrame:
    """Which of the four axioms a way of splitting a game keeps.

    Parameters
    ----------
    game : a TableGame.
    split : "shapley", "equal", "proportional" (to what each earns alone), or amounts by player.
    other : the game to add for additivity; by default a bonus that the first player earns.

    Returns
    -------
    A frame by axiom: whether it `holds` (None where this game has no case of it), and the
    `evidence`.

    Examples
    --------
    >>> idle = TableGame("AB", lambda players: "A" in players)
    >>> bool(check_axioms(idle, "equal").loc["null player", "holds"])
    False
    """
    payoffs = payoffs_of(game, split)
    second = other or team_bonus(game.players, game.players[:1], abs(_surplus(game)) or 1)
    verdicts = {
        "efficiency": _efficiency(game, payoffs),
        "symmetry": _symmetry(game, payoffs),
        "null player": _null_player(game, payoffs),
        "additivity": _additivity(game, second, split),
    }
    return pd.DataFrame(list(verdicts.values()), list(verdicts), ["holds", "evidence"], object)


def payoffs_of(game: TableGame, split: Split) -> Floats:
    if isinstance(split, str):
        if split not in SPLITS:
            raise unknown("split", split, SPLITS)
        return SPLITS[split](game)
    amounts = dict(split)
    for player in amounts:
        game.position(player)
    payoffs = pd.to_numeric(pd.Series(map(amounts.get, game.players)), errors="coerce").astype(
        float
    )
    if missing := [p for p, ok in zip(game.players, np.isfinite(payoffs), strict=True) if not ok]:
        raise ShapleyError(f"The split gives no amount to {quoted(missing)}. Enter one, even 0.")
    return payoffs.to_numpy()


def additivity_table(game: TableGame, other: TableGame, split: str) -> pd.DataFrame:
    """By player: the payoffs of each game, their sum, and the payoff of both games as one."""
    if other.players != game.players:
        raise ShapleyError("The second game must have the same players, in the same order.")
    both = TableGame(game.players, game.worth + other.worth)
    first, second, joint = (payoffs_of(each, split) for each in (game, other, both))
    columns = {"this game": first, "second game": second, "added": first + second}
    return pd.DataFrame({**columns, "both as one game": joint}, game.players)


def _margin(game: TableGame) -> float:
    return ROUNDING * float(np.abs(game.worth).max())


def _efficiency(game: TableGame, payoffs: Floats) -> Verdict:
    holds = bool(abs(payoffs.sum() - _surplus(game)) <= _margin(game))
    total = _surplus(game) if holds else payoffs.sum()
    return holds, (
        f"The shares add up to {in_full(total)}, {'and' if holds else 'but'} "
        f"all the players together add {in_full(_surplus(game))}."
    )


def _symmetry(game: TableGame, payoffs: Floats) -> Verdict:
    groups = [group for group in _interchangeable(game) if len(group) > 1]
    if not groups:
        return None, "No two players are interchangeable in this game."
    even = [np.ptp(payoffs[group]) <= _margin(game) for group in groups]
    sentences = []
    for group, alike in zip(groups, even, strict=True):
        names, amounts = [game.players[p] for p in group], [in_full(s) for s in payoffs[group]]
        outcome = f"and each gets {amounts[0]}" if alike else f"but get {'; '.join(amounts)}"
        sentences.append(f"{coalition_name(names)} are interchangeable, {outcome}.")
    return all(even), " ".join(sentences)


def _interchangeable(game: TableGame) -> list[list[int]]:
    """Groups of players who can swap places in any coalition without changing its worth."""
    groups: list[list[int]] = []
    margin = _margin(game)
    for player in range(game.n_players):
        for group in groups:
            table = game.worth.reshape(-1, 2, 1 << (player - group[0] - 1), 2, 1 << group[0])
            if np.abs(table[:, 0, :, 1] - table[:, 1, :, 0]).max() <= margin:
                group.append(player)
                break
        else:
            groups.append([player])
    return groups


def _null_player(game: TableGame, payoffs: Floats) -> Verdict:
    margin = _margin(game)
    most_added = [np.abs(np.subtract(*game.sides(p))).max() for p in range(game.n_players)]
    unpaid = {p: abs(payoffs[p]) <= margin for p, most in enumerate(most_added) if most <= margin}
    if not unpaid:
        return None, "Every player changes the worth of some coalition in this game."
    return all(unpaid.values()), " ".join(
        f"{game.players[player]} adds nothing to any coalition, "
        + ("and gets 0." if nothing else f"but gets {in_full(payoffs[player])}.")
        for player, nothing in unpaid.items()
    )


def _additivity(game: TableGame, other: TableGame, split: Split) -> Verdict:
    if not isinstance(split, str):
        return None, "Fixed amounts say nothing of how a second game would be split."
    try:
        table = additivity_table(game, other, split)
    except ShapleyError:
        if other.players != game.players:
            raise
        return None, "This rule cannot split the second game, or the two as one."
    gaps = (table["added"] - table["both as one game"]).abs()
    if gaps.max() <= _margin(game) + _margin(other):
        return True, "Splitting two games one by one gives each player what splitting both does."
    worst = table.iloc[gaps.argmax()]
    return False, (
        f"{worst.name} gets {in_full(worst['added'])} from two games split one by one, "
        f"but {in_full(worst['both as one game'])} when they are split as one."
    )
