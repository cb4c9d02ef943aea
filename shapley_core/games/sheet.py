"""A game as a table of coalitions and values, typed or uploaded."""

import re
from collections import Counter
from itertools import combinations
from typing import IO

import pandas as pd

from shapley_core.errors import ShapleyError
from shapley_core.reading import read_table
from shapley_core.theory.table_game import TableGame, checked_players, listed_worth

EMPTY = "(no one)"
BETWEEN_NAMES = re.compile(r"[+,;]")
MOST_TYPED_PLAYERS = 10


def names_in(text: object) -> list[str]:
    """The players that a coalition's cell, or a typed list, names."""
    if pd.isna(text) or str(text).strip().casefold() in (EMPTY, "empty", "∅"):
        return []
    parts = (part.strip() for part in BETWEEN_NAMES.split(str(text).strip().strip("{}")))
    return [re.sub(r"^'(?=[=@-])", "", part) for part in parts if part]  # our own guard in a CSV


def sheet_for(players: list[str], known: pd.DataFrame | None = None) -> pd.DataFrame:
    """Every coalition, with its value in `known` or else blank. Renamed players keep theirs."""
    if len(checked_players(players)) > MOST_TYPED_PLAYERS:
        raise ShapleyError(
            f"More than {MOST_TYPED_PLAYERS} players have too many coalitions to type. Use a rule."
        )
    values: dict[frozenset[str], float] = {}
    if known is not None:
        old = players_of(known)
        gone, new = [p for p in old if p not in players], [p for p in players if p not in old]
        renamed = dict(zip(gone, new, strict=True)) if len(gone) == len(new) else {}
        for cell, value in known.itertuples(index=False):
            values[frozenset(renamed.get(name, name) for name in names_in(cell))] = value
    sizes = range(0 if values.get(frozenset()) else 1, len(players) + 1)
    groups = [group for size in sizes for group in combinations(players, size)]
    amounts = pd.Series([values.get(frozenset(group)) for group in groups], dtype=float)
    return pd.DataFrame({"coalition": [" + ".join(g) or EMPTY for g in groups], "value": amounts})


def sheet_of(game: TableGame) -> pd.DataFrame:
    names = [BETWEEN_NAMES.sub(" ", str(player)).strip().strip("{}") for player in game.players]
    if len(set(names) - {""}) < len(names):
        names = [f"{name} ({number})" for number, name in enumerate(names, 1)]
    sizes = range(0 if game.worth[0] else 1, len(names) + 1)
    groups = [group for size in sizes for group in combinations(range(len(names)), size)]
    return pd.DataFrame(
        {
            "coalition": [" + ".join(names[p] for p in group) or EMPTY for group in groups],
            "value": game.worth[[sum(1 << p for p in group) for group in groups]],
        }
    )


def game_of(players: list[str], sheet: pd.DataFrame) -> TableGame:
    lines = sheet.dropna(how="all")
    entries = zip(map(names_in, lines["coalition"]), lines["value"], strict=True)
    return TableGame(players, listed_worth(checked_players(players), entries))


def players_of(sheet: pd.DataFrame) -> list[str]:
    """Those named more than once; anything else is a slip, unless the table is barely begun."""
    groups = [names_in(cell) for cell in sheet["coalition"]]
    mentions = Counter(name for group in groups for name in group)
    alone = [group[0] for group in groups if len(group) == 1]
    repeated = [name for name in mentions if mentions[name] > 1]
    named = dict.fromkeys([*alone, *repeated])
    return [name for name in named if name in repeated or len(repeated) < 2]


def read_sheet(file: IO[bytes]) -> pd.DataFrame:
    columns = list(read_table(file))
    if len(columns) != 2:
        raise ShapleyError(
            f"A game's file needs two columns, the coalition and its value, not {len(columns)}. "
            "Join a coalition's players with +."
        )
    sheet = read_table(file, types=dict(zip(columns, ["category", "number"], strict=True)))
    sheet = sheet.set_axis(["coalition", "value"], axis=1).astype(
        {"coalition": "str", "value": float}
    )
    if len(sheet) > 2**MOST_TYPED_PLAYERS:
        raise ShapleyError(
            f"A game's file may hold up to {MOST_TYPED_PLAYERS} players. Use a rule."
        )
    return sheet
