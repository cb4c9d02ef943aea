"""How an earlier table was read, so that a second file is read the same way."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

OTHER_COLUMNS = ""  # no column has this name
FILE_WIDE = ("decimal", "date_order")


def as_decisions(choices: dict[str, dict[str, str]]) -> dict[str, Any]:
    """Each setting's value by column. Kept short, since pandas copies attrs at every step."""
    decisions = {"unit": {}, **choices}
    for setting in set(FILE_WIDE) & set(choices):
        usual = Counter(choices[setting].values()).most_common(1)[0][0]
        unusual = {name: value for name, value in choices[setting].items() if value != usual}
        decisions[setting] = {OTHER_COLUMNS: usual, **unusual}
    return decisions


@dataclass
class Precedent:
    types: dict[str, str | None] = field(default_factory=dict)
    categories: dict[str, list[str]] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)
    decisions: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Precedent":
        """The precedent of a table: its own types and categories, and the rest from its attrs."""
        columns = {str(name): column.dropna() for name, column in pd.DataFrame(frame).items()}
        types = {name: _type_of(column) for name, column in columns.items()}
        categories = {
            name: [str(category) for category in columns[name].unique()]
            for name, kind in types.items()
            if kind in ("text", "category")
        }
        options, decisions = (frame.attrs.get(key, {}) for key in ("options", "decisions"))
        return cls(types, categories, options, decisions)

    def choice(self, setting: str, name: str) -> str | None:
        by_column = self.decisions.get(setting, {})
        return by_column.get(name, by_column.get(OTHER_COLUMNS, self.options.get(setting)))


def _type_of(present: pd.Series) -> str | None:
    if present.empty:
        return None
    if isinstance(present.dtype, pd.CategoricalDtype):
        return "category"
    kinds = {"i": "number", "u": "number", "f": "number", "M": "date"}
    return "text" if pd.api.types.is_string_dtype(present) else kinds.get(present.dtype.kind)
