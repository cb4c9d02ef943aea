"""Reads an upload anew after a change of its options, and tells what the change failed to do."""

from contextlib import suppress
from io import BytesIO
from typing import Any

import pandas as pd

from shapley_core.errors import ShapleyError
from shapley_core.reading.table import read_table


def read_typed(
    file: BytesIO, options: dict[str, Any], earlier_types: dict[str, str]
) -> tuple[pd.DataFrame, dict[str, str], list[str]]:
    """The table, the types to keep, and why any was refused. Such a type is undone."""
    others = {name: value for name, value in options.items() if name != "types"}

    def read(types: dict[str, str]) -> pd.DataFrame:
        return read_table(file, **others, types=types)

    if wanted := dict(options.get("types", {})):
        with suppress(ShapleyError):
            return read(wanted), wanted, []
    table, refused = read({}), []
    applied: dict[str, str] = {}
    for name in [name for name in wanted if name in table]:  # another sheet has other columns
        for kind in dict.fromkeys([wanted.pop(name), earlier_types.get(name)]):
            try:
                if kind:
                    table, applied[name] = read(applied | {name: kind}), kind
                break
            except ShapleyError as error:
                refused.append(str(error))
    return table, wanted | applied, refused


def reads_alike(table: pd.DataFrame, other: pd.DataFrame) -> bool:
    """Whether two readings of a file have the same blank cells and the same notes."""
    return table.attrs["notes"] == other.attrs.get("notes") and table.count().equals(other.count())
