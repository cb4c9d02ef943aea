"""The names of the columns: one each, and no two alike."""

import re
from dataclasses import dataclass
from itertools import chain, count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shapley_core.reading.cells.numbers import ANY_NUMBER
from shapley_core.reading.cells.spellings import matches
from shapley_core.reading.grid import Grid
from shapley_core.reading.notes import Notes, shown
from shapley_core.reading.options import ReadingOptions

PACKED_NAME = re.compile(r"\w[\w .-]*([,;|])\w[\w .-]*(\1\w[\w .-]*)*(\\.*)?")  # unit,geo\time


@dataclass
class Field:
    """A column of the grid, or one of several keys that are packed into it."""

    name: str
    position: int
    mark: str = ""
    part: int = 0

    def cells(self, grid: Grid, rows: np.ndarray) -> pa.Array:
        cells = grid.column(self.position, rows)
        if self.mark:
            cells = pc.list_element(pc.split_pattern(cells, self.mark), self.part)
            return pc.utf8_trim_whitespace(cells)
        return cells


def split_keys(
    grid: Grid, names: dict[int, str], rows: np.ndarray, options: ReadingOptions, notes: Notes
) -> list[Field]:
    """Statistics offices pack a row's keys into one cell, and their names into the header."""

    def fields(position: int, name: str) -> list[Field]:
        kept = name in options.types or (options.separator and "\\" not in name)
        if len(names) > 1 and not kept and (packed := PACKED_NAME.fullmatch(name)):
            mark, cells = packed[1], grid.column(position, rows)
            keys = name.partition("\\")[0].split(mark)
            whole = pc.count_substring(cells, mark).to_numpy() == len(keys) - 1
            if whole.all() and not matches(cells, f"{ANY_NUMBER}|[{mark}] ").any():
                notes.add(f'Split "{name}" into {shown(keys)}; set its type to keep it whole.')
                return [Field(key, position, mark, part) for part, key in enumerate(keys)]
        return [Field(name, position)]

    return [field for position, name in names.items() for field in fields(position, name)]


def unique_names(typed: list[str], notes: Notes) -> list[str]:
    """Names as typed, with a position for each blank one and a count for each repeat."""
    typed = [re.sub(r"\s*[\r\n]\s*", " ", name) for name in typed]
    taken, names = set(typed), list[str]()
    for position, given in enumerate(typed, 1):
        name = given
        if not given or given in names:
            stem = given or f"column {position}"
            choices = chain([stem], (f"{stem} ({number})" for number in count(2)))
            name = next(choice for choice in choices if choice not in taken)
        taken.add(name)
        names.append(name)
    changed = [(given, name) for given, name in zip(typed, names, strict=True) if given != name]
    if any(typed) and (blank := [name for given, name in changed if not given]):
        notes.add(f"Named the columns that have no name: {shown(blank)}.")
    if repeated := [name for given, name in changed if given]:
        notes.add(f"Renamed the columns that repeat a name: {shown(repeated)}.")
    return names
