"""The overrides that decide how cells are typed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from shapley_core.errors import ShapleyError, quoted

DECIMAL_MARKS = (".", ",")
DATE_ORDERS = ("day-first", "month-first")
COLUMN_TYPES = ("number", "category", "date")


@dataclass(frozen=True)
class Settings:
    decimal: str | None
    date_order: str | None
    missing: tuple[str, ...]
    types: Mapping[str, str]

    def __post_init__(self) -> None:
        _check("decimal mark", [self.decimal], DECIMAL_MARKS)
        _check("date order", [self.date_order], DATE_ORDERS)
        _check("type of a column", self.types.values(), COLUMN_TYPES)


def _check(setting: str, given: Iterable[str | None], choices: tuple[str, ...]) -> None:
    for value in given:
        if value is not None and value not in choices:
            raise ShapleyError(f'The {setting} cannot be "{value}". Choose from {quoted(choices)}.')
