"""The overrides of one read."""

import math
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from numbers import Integral, Real
from typing import Any

from shapley_core.errors import ShapleyError, quoted, unknown

DECIMAL_MARKS = (".", ",")
DATE_ORDERS = ("day-first", "month-first")
CLOCK_TYPES = ("min:sec", "hours:min", "time of day")
COLUMN_TYPES = ("number", "category", "date", *CLOCK_TYPES)


@dataclass(frozen=True)
class ReadingOptions:
    """The keywords of `read_table`, as data that JSON can hold."""

    sheet: str | int | None = None
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None
    decimal: str | None = None
    date_order: str | None = None
    last_year: int | None = None
    missing: list[str | float] = field(default_factory=list)
    types: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        _check("decimal mark", [self.decimal], DECIMAL_MARKS)
        _check("date order", [self.date_order], DATE_ORDERS)
        _check("type of a column", self.types.values(), COLUMN_TYPES)
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise ShapleyError(
                f'There is no encoding named "{self.encoding}". Use one such as cp1252 or gbk.'
            ) from None
        if self.last_year not in (None, *range(1100, 10_000)):
            raise ShapleyError(f'The last year cannot be "{self.last_year}". Give four digits.')

    @property
    def markers(self) -> tuple[str, ...]:
        return tuple(str(marker).strip() for marker in self.missing)

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value not in (None, [], {})}


def plain(value: object) -> Any:
    """A value that JSON can hold, which NumPy's numbers and infinities are not."""
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real) and math.isfinite(value):
        return float(value)
    return None if value is None else str(value)


def chosen_sheet(sheet: str | int, names: list[str]) -> str:
    if str(sheet) in names and isinstance(sheet, str):
        return sheet
    if not re.fullmatch(r"-?[0-9]{1,9}", str(sheet)):
        raise unknown("sheet", sheet, names)
    if not 0 <= int(sheet) < len(names):
        raise ShapleyError(
            f"There is no sheet at position {sheet}, counting from 0. Choose from {quoted(names)}."
        )
    return names[int(sheet)]


def _check(setting: str, given: Iterable[str | None], choices: tuple[str, ...]) -> None:
    for value in given:
        if value is not None and value not in choices:
            raise ShapleyError(f'The {setting} cannot be "{value}". Choose from {quoted(choices)}.')
