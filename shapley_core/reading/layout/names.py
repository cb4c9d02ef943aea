"""The names of the columns: one each, and no two alike."""

import re
from itertools import chain, count

import pyarrow.compute as pc

from shapley_core.reading.cells.numbers import ANY_NUMBER
from shapley_core.reading.cells.spellings import matches
from shapley_core.reading.notes import Notes, shown
from shapley_core.reading.options import ReadingOptions
from shapley_core.reading.stored import StoredColumn, as_text

PACKED_NAME = re.compile(r"\w[\w .-]*([,;|])\w[\w .-]*(\1\w[\w .-]*)*(\\.*)?")  # unit,geo\time


def split_keys(column: StoredColumn, options: ReadingOptions, notes: Notes) -> list[StoredColumn]:
    """One column for each key, where a statistics office has packed several into a cell."""
    name, cells = column.name, column.values
    kept = name in options.types or (options.separator and "\\" not in name)
    if kept or not (packed := PACKED_NAME.fullmatch(name)):
        return [column]
    keys = name.partition("\\")[0].split(mark := packed[1])
    whole = pc.count_substring(cells, mark).to_numpy() == len(keys) - 1
    if not whole.all() or matches(cells, f"{ANY_NUMBER}|[{mark}] ").any():
        return [column]
    notes.add(f'Split "{name}" into {shown(keys)}; set its type to keep it whole.')
    parts = pc.split_pattern(cells, mark)
    return [StoredColumn(key, as_text(pc.list_element(parts, at))) for at, key in enumerate(keys)]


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
