"""A game as a file: its coalitions and their values, or its players and their numbers."""

import io
import re
from typing import IO

import numpy as np
import pandas as pd

from shapley_core.errors import ShapleyError
from shapley_core.export.spreadsheet import to_csv_file
from shapley_core.games.amounts import amounts_in
from shapley_core.games.description import COLUMNS, COST, TYPED, VOTING, Description
from shapley_core.games.sheet import MOST_TYPED_PLAYERS, coalitions_in, filled_lines
from shapley_core.limits import MEGABYTE
from shapley_core.reading.layout.footer import REMARK
from shapley_core.reading.table import read_grid, read_table

MOST_BYTES = 2 * MEGABYTE
FORMULA_GUARD = re.compile(r"^'(?=[=+@-])")  # the apostrophe that to_csv_file adds
OF_COALITIONS = re.compile(r"(?i)coalition|value|worth")
VOTES = re.compile(r"(?i)vote|seat|weight|shares|mandat|delegate")
NEEDS = re.compile(r"(?i)need|cost")
TOTAL = re.compile(r"(?i)(grand )?total|sum|all")
RULE_OF = {("player", *names): rule for rule, names in COLUMNS.items()}


def write_game(described: Description) -> bytes:
    table = filled_lines(described.table).fillna("")
    return to_csv_file(table.assign(quota=described.quota) if described.rule == VOTING else table)


def read_game(file: IO[bytes], story: str = "") -> Description:
    """Reads a rule's table, known by its headings, or a list of coalitions, which needs none."""
    lines = _lines(file)
    headings = [cell.casefold() for cell in lines[0]]
    rule = RULE_OF.get(tuple(name for name in headings if name != "quota"), TYPED)
    if rule == TYPED and (listed := _listed_players(lines, story)):
        return listed
    names = ["coalition", "value"] if rule == TYPED else headings
    if (widest := max(map(len, lines))) > len(names):
        raise ShapleyError(
            f"A game's file needs two columns, the coalition and its value, not {widest}. "
            "Join a coalition's players with +. For a rule, download one to see its headings."
        )
    body = lines if _is_amount(lines[0][1]) else lines[1:]
    if len(body) > 2**MOST_TYPED_PLAYERS:
        raise ShapleyError(
            f"A game's file may list up to {MOST_TYPED_PLAYERS} players' coalitions."
        )
    padded = [line + [""] * (len(names) - len(line)) for line in body]
    table = pd.DataFrame(padded, columns=names, dtype="str")
    quotas = set(table.pop("quota")) - {""} if "quota" in table else set()
    if len(quotas) > 1:
        raise ShapleyError("The file gives several quotas. Keep one.")
    return Description(story, rule, table, "".join(quotas))


def _listed_players(lines: list[list[str]], story: str) -> Description | None:
    """Reads a file such as Party,Seats: a number for each player, under its own headings."""
    if len(lines) < 3 or any(len(line) != 2 for line in lines):
        return None
    (first, heading), *body = lines
    if _is_amount(heading) or OF_COALITIONS.search(f"{first} {heading}"):
        return None
    groups = coalitions_in(name for name, _ in body)
    alone = {group[0] for group in groups if len(group) == 1}
    # A name may have a comma or a plus in it; a coalition is of players who are also listed alone.
    joins_players = any(len(group) > 1 and alone & set(group) for group in groups)
    is_of_singles = all(len(group) == 1 for group in groups) and len(alone) == len(groups)
    if joins_players or not (is_of_singles or VOTES.search(heading)):
        return None
    amounts = amounts_in(pd.Series([amount for _, amount in body]))
    if TOTAL.fullmatch(body[-1][0]) and np.isclose(amounts[-1], amounts[:-1].sum()):
        body, amounts = body[:-1], amounts[:-1]
        story += " Its total is left out."
    rule = COST if NEEDS.search(heading) else VOTING
    table = pd.DataFrame(body, columns=["player", *COLUMNS[rule]], dtype="str")
    if rule == COST:
        return Description(f"{story} Each number is read as what a player needs.", rule, table)
    story += " Each number is read as a player's votes. The file has no quota, so"
    if (amounts % 1 == 0).all():
        majority = f"{amounts.sum() // 2 + 1:.0f}"
        return Description(f"{story} a majority is proposed.", rule, table, majority)
    return Description(f"{story} type one.", rule, table)


def _lines(file: IO[bytes]) -> list[list[str]]:
    """The cells as written. `read_table` would misread a player named NA or Total."""
    file.seek(0)
    if len(data := file.read(MOST_BYTES + 1)) > MOST_BYTES:
        raise ShapleyError(f"A game's file may be up to {MOST_BYTES // MEGABYTE} MB.")
    if (grid := read_grid(data)) is None:
        return _lines(io.BytesIO(to_csv_file(read_table(file))))
    margin = grid.indents.min(initial=MOST_BYTES)
    lines = [[FORMULA_GUARD.sub("", c) for c in grid.row(row)[margin:]] for row in range(len(grid))]
    start = next((at for at, line in enumerate(lines) if len(line) > 1), None)  # below any title
    if start is None:
        raise ShapleyError("A game's file needs two columns, the coalition and its value.")
    return [line for line in lines[start:] if len(line) > 1 or not REMARK.match(line[0])]


def _is_amount(cell: str) -> bool:
    try:
        return bool(pd.notna(amounts_in(pd.Series([cell]))[0]))
    except ShapleyError:
        return False
