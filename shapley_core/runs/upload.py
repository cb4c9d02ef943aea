"""An uploaded file, read with the options that a person has chosen."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from io import BytesIO
from typing import Any

import pandas as pd

from shapley_core.errors import ShapleyError
from shapley_core.reading.table import read_table


@dataclass(frozen=True, eq=False)
class Reading:
    """The outcome of reading a file in one way."""

    options: dict[str, Any]
    table: pd.DataFrame | None
    error: str = ""  # why there is no table
    refused_types: list[str] = field(default_factory=list)  # why each was not applied
    idle_markers: list[str | float] = field(default_factory=list)  # those that matched nothing

    @cached_property
    def size(self) -> int:
        """Bytes held, with room for the encoded copy that planning a run makes."""
        return 0 if self.table is None else 3 * int(self.table.memory_usage().sum())


def read_upload(
    file: Callable[[], BytesIO], options: dict[str, Any], before: Reading | None
) -> Reading:
    """Read a file. A type that a column cannot have is undone, also in the outcome's options."""
    try:
        table, types, refused = _typed(file, options, before.options if before else {})
    except ShapleyError as error:
        return Reading(options, None, str(error))
    if refused:
        options = options | {"types": types}
    return Reading(options, table, "", refused, _idle_markers(before, options, table))


def _typed(
    file: Callable[[], BytesIO], options: dict[str, Any], earlier: dict[str, Any]
) -> tuple[pd.DataFrame, dict[str, str], list[str]]:
    """The table, the types to keep, and why any other was refused."""
    others = {name: value for name, value in options.items() if name != "types"}

    def read(types: dict[str, str]) -> pd.DataFrame:
        return read_table(file(), **others, types=types)

    if wanted := dict(options.get("types", {})):
        with suppress(ShapleyError):
            return read(wanted), wanted, []
    table, refused = read({}), []
    applied: dict[str, str] = {}
    for name in [name for name in wanted if name in table]:  # another sheet has other columns
        for kind in dict.fromkeys([wanted.pop(name), earlier.get("types", {}).get(name)]):
            try:
                if kind:
                    table, applied[name] = read(applied | {name: kind}), kind
                break
            except ShapleyError as error:
                refused.append(str(error))
    return table, wanted | applied, refused


def _idle_markers(
    before: Reading | None, options: dict[str, Any], table: pd.DataFrame
) -> list[str | float]:
    """The new missing markers that changed neither the blank cells nor the reader's notes."""
    if not before or before.table is None:
        return []
    if before.options | {"missing": []} != options | {"missing": []}:
        return []
    markers, known = options.get("missing", []), before.options.get("missing", [])
    same_notes = table.attrs["notes"] == before.table.attrs["notes"]
    unchanged = same_notes and table.count().equals(before.table.count())
    return [m for m in markers if m in before.idle_markers or (unchanged and m not in known)]
