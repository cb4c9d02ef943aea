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
    """Types and categories show in the earlier table itself. The rest is in its attrs."""

    table: pd.DataFrame = field(default_factory=pd.DataFrame)
    options: dict[str, Any] = field(default_factory=dict)
    decisions: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Precedent":
        table = pd.DataFrame(frame).rename(columns=str)
        table = table.loc[:, ~table.columns.duplicated()]
        return cls(table, frame.attrs.get("options", {}), frame.attrs.get("decisions", {}))

    def type_of(self, name: str) -> str | None:
        if name not in self.table or self.table[name].isna().all():
            return None
        if isinstance(self.table[name].dtype, pd.CategoricalDtype):
            return "category"
        if pd.api.types.is_string_dtype(self.table[name].dropna()):
            return "text"
        kinds = {"i": "number", "u": "number", "f": "number", "M": "date"}
        return kinds.get(self.table[name].dtype.kind)

    def categories(self, name: str) -> list[str]:
        return [str(category) for category in self.table[name].dropna().unique()]

    def choice(self, setting: str, name: str) -> str | None:
        by_column = self.decisions.get(setting, {})
        return by_column.get(name, by_column.get(OTHER_COLUMNS, self.options.get(setting)))

    def followed(self, setting: str, name: str, proven: dict[str, set[str]]) -> str | None:
        """The earlier choice, unless some column proves that this file is written another way."""
        for other, values in proven.items():
            if values and other in self.table and self.choice(setting, other) not in values:
                return None
        return self.choice(setting, name)
