"""A game as a table of coalitions and values, typed or uploaded."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations

import pandas as pd

from shapley_core.errors import ShapleyError
from shapley_core.games.amounts import amounts_in, as_texts
from shapley_core.theory.table_game import TableGame, checked_players, listed_worth

Values = dict[frozenset[str], str]  # by coalition, as typed

EMPTY = "(no one)"
NO_ONE = (EMPTY, "empty", "∅")
BETWEEN_NAMES = re.compile(r"[+,;]")
MOST_TYPED_PLAYERS = 10


def names_in(text: object) -> list[str]:
    """The players that a coalition's cell, or a typed list, names."""
    if pd.isna(text) or str(text).strip().casefold() in NO_ONE:
        return []
    parts = (part.strip() for part in BETWEEN_NAMES.split(str(text).strip().strip("{}")))
    return [part for part in parts if part]


def coalitions_in(cells: Iterable[object]) -> list[list[str]]:
    """Each cell's players, also where they are written like AB, or Ann & Bob.

    Such a name is a coalition only if most of the players are in one: the last of North, East and
    North East may be, but not if South and West are listed too.
    """
    groups = [names_in(cell) for cell in cells]
    in_company = dict.fromkeys(name for group in groups if len(group) > 1 for name in group)
    lone = dict.fromkeys(g[0] for g in groups if len(g) == 1 and g[0] not in in_company)
    players = list(in_company)
    spelt_out: dict[tuple[str, ...], list[str]] = {}
    for name in sorted(lone, key=len):
        if len(players) > MOST_TYPED_PLAYERS:
            return groups
        if members := _members(name, players):
            spelt_out[(name,)] = members
        else:
            players.append(name)
    if 2 * len(set(in_company).union(*spelt_out.values())) <= len(players):
        return groups
    return [spelt_out.get(tuple(group), group) for group in groups]


def _members(name: str, players: list[str]) -> list[str]:
    """The two or more players that a name consists of, if any."""
    longest_first = map(re.escape, sorted(players, key=len, reverse=True))
    pieces = re.findall("|".join([" and ", *longest_first, "[ &/∪-]"]), name)
    members = [piece for piece in pieces if piece in players]
    return members if "".join(pieces) == name and 1 < len(members) == len(set(members)) else []


def note_on_coalitions(cells: pd.Series) -> str:
    """How the first coalition without plus signs was read; empty if there is none."""
    for cell, group in zip(cells, coalitions_in(cells), strict=True):
        if group != names_in(cell):
            return f"{cell} is read as the coalition {' + '.join(group)}."
    return ""


def renames(before: Sequence[str], after: Sequence[str]) -> dict[str, str]:
    """New names by old. If as many players came as went, they are taken to be the same people."""
    gone, new = [p for p in before if p not in after], [p for p in after if p not in before]
    return dict(zip(gone, new, strict=True)) if len(gone) == len(new) else {}


def relabelled(
    values: dict[str, str], names: dict[str, str], players: Sequence[str]
) -> dict[str, str]:
    """Values by coalition, under the labels that `players` give them after the renames."""
    labelled = {}
    for label, value in values.items():
        members = {names.get(name, name) for name in names_in(label)}
        is_of_a_namesake = any(name in names.values() for name in names_in(label))
        if members and members <= set(players) and not is_of_a_namesake:
            labelled[" + ".join(p for p in players if p in members)] = value
    return labelled


def filled_lines(table: pd.DataFrame) -> pd.DataFrame:
    return table[(table.fillna("") != "").any(axis=1)]


def values_in(sheet: pd.DataFrame) -> Values:
    lines = filled_lines(sheet).fillna("")
    return dict(zip(map(frozenset, coalitions_in(lines["coalition"])), lines["value"], strict=True))


def sheet_for(players: list[str], values: Values | None = None) -> pd.DataFrame:
    """Every coalition, with its value in `values` or else blank."""
    if len(checked_players(players)) > MOST_TYPED_PLAYERS:
        raise ShapleyError(
            f"More than {MOST_TYPED_PLAYERS} players have too many coalitions to type. Use a rule."
        )
    if taken := [name for name in players if name.casefold() in NO_ONE]:
        raise ShapleyError(f'"{taken[0]}" stands for the empty coalition. Choose another name.')
    values = values or {}
    sizes = range(0 if values.get(frozenset()) else 1, len(players) + 1)
    groups = [group for size in sizes for group in combinations(players, size)]
    lines = [(" + ".join(g) or EMPTY, values.get(frozenset(g), "")) for g in groups]
    return pd.DataFrame(lines, columns=["coalition", "value"], dtype="str")


def sheet_of(game: TableGame) -> pd.DataFrame:
    names = [BETWEEN_NAMES.sub(" ", str(player)).strip().strip("{}") for player in game.players]
    if len({name for name in names if names_in(name)}) < len(names):
        names = [f"{name} ({number})" for number, name in enumerate(names, 1)]
    groups = [
        frozenset(n for p, n in enumerate(names) if s >> p & 1) for s in range(len(game.worth))
    ]
    values = dict(zip(groups, as_texts(game.worth), strict=True))
    return sheet_for(names, values if game.worth[0] else values | {frozenset(): ""})


def game_of(players: list[str], sheet: pd.DataFrame) -> TableGame:
    lines = filled_lines(sheet)
    entries = zip(coalitions_in(lines["coalition"]), amounts_in(lines["value"]), strict=True)
    return TableGame(players, listed_worth(checked_players(players), entries))


def players_of(sheet: pd.DataFrame) -> list[str]:
    """The players named more than once. Any other is a slip, unless the table is barely begun."""
    groups = coalitions_in(sheet["coalition"])
    mentions = Counter(name for group in groups for name in group)
    alone = [group[0] for group in groups if len(group) == 1]
    repeated = [name for name in mentions if mentions[name] > 1]
    named = dict.fromkeys([*alone, *repeated])
    return [name for name in named if name in repeated or len(repeated) < 2]
