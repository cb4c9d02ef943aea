"""What kind of values a column holds, and how they become numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types

from shapley_core.data.scales import natural_order, scale_steps
from shapley_core.errors import ShapleyError, quoted
from shapley_core.limits import MAX_LEVELS, MAX_MAGNITUDE
from shapley_core.support.arrays import Floats, Ints
from shapley_core.support.words import counted
from shapley_core.support.zones import on_the_clock

EPOCH, DAY = pd.Timestamp(0).as_unit("s"), pd.Timedelta(days=1)
UNSEEN = -1.0  # the code of a level that the training table lacks, which has no effect
MOST_LEVELS_ARRANGED = 50_000  # beyond this, alphabetical order saves a wait


def kind_of(column: pd.Series) -> str:
    """The kind of a column: "number", "date" or "category"."""
    if types.is_datetime64_any_dtype(column):
        return "date"
    return "number" if column.dtype.kind in "iuf" else "category"


def is_tidy(dtype: Any) -> bool:
    """Whether `tidied` has nothing to do, which spares a wide table a look at every column."""
    return isinstance(dtype, np.dtype) and dtype in (np.float64, np.int64, np.bool_)


def tidied(column: pd.Series) -> pd.Series:
    """A column from any frame in a type that can be encoded, shown and saved."""
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    if isinstance(column.dtype, pd.ArrowDtype):
        column = _from_arrow(column)
    if column.dtype == object:
        column = _from_objects(column)
    if isinstance(column.dtype, pd.IntervalDtype):
        column = column.astype("category")
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        return column.dt.tz_localize(None)
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    if isinstance(column.dtype, pd.CategoricalDtype):
        names = pd.Index([level_name(level) for level in column.cat.categories])
        return column.cat.rename_categories(names) if names.is_unique else column.astype("str")
    if isinstance(column.dtype, np.dtype):
        column = column.astype(column.dtype.newbyteorder("="))
    if column.dtype in (np.float16, np.longdouble):
        return column.astype(float)
    if column.dtype.kind == "m":
        return column / DAY
    return column if column.dtype.kind in "iufbM" else column.astype("str")


def _from_arrow(column: pd.Series) -> pd.Series:
    values = pa.chunked_array(pa.array(column))
    if pa.types.is_dictionary(values.type) and not values.type.ordered:
        values = values.cast(values.type.value_type)  # only a way of storing repeated values
    return values.to_pandas().set_axis(column.index).rename(column.name)


def _from_objects(column: pd.Series) -> pd.Series:
    held = types.infer_dtype(column)
    if held in ("integer", "floating", "mixed-integer-float", "decimal"):
        numbers = pd.to_numeric(column)
        return numbers.astype(float) if numbers.dtype == object else numbers
    if held in ("date", "datetime", "datetime64"):
        return pd.to_datetime(column.map(on_the_clock, na_action="ignore"))
    if held in ("timedelta", "period"):
        return column.infer_objects()
    return column.astype("boolean" if held == "boolean" else "str")


def level_name(value: object) -> str:
    """A category or class as text, with 1.0 and 1 alike."""
    whole = isinstance(value, float | np.floating) and float(value).is_integer()
    return str(int(value)) if whole else str(value)  # type: ignore[call-overload]


def level_names(column: pd.Series) -> pd.Series:
    """Each row's `level_name`. Blanks stay blank."""
    codes, levels = pd.factorize(column)
    names = pd.array([level_name(level) for level in levels], dtype="str")
    return pd.Series(names.take(codes, allow_fill=True), column.index, name=column.name)


def places_in(column: pd.Series, levels: Sequence[str]) -> Ints:
    """Each row's position among these levels, or -1."""
    codes, present = pd.factorize(column)
    places = {level: place for place, level in enumerate(levels)}
    return np.array([*(places.get(level_name(level), -1) for level in present), -1])[codes]


def coded_levels(column: pd.Series) -> list[str]:
    """The levels in the order of their codes in training."""
    return [level_name(level) for level in pd.factorize(column, sort=True)[1].tolist()]


def levels_of(column: pd.Series) -> list[str]:
    """The levels in the order in which people expect to see them."""
    levels = coded_levels(column)
    if kind_of(column) != "category" or _is_ordered(column) or len(levels) > MOST_LEVELS_ARRANGED:
        return levels
    arranged_by_hand = isinstance(column.dtype, pd.CategoricalDtype) and levels != sorted(levels)
    return levels if arranged_by_hand and not steps_of(column) else natural_order(levels)


def steps_of(column: pd.Series) -> list[str]:
    """The levels of a scale, from least to most, without answers such as "Don't know"."""
    levels = coded_levels(column)
    return list(scale_steps(tuple(levels))) or (levels if _is_ordered(column) else [])


def in_order(column: pd.Series) -> pd.Series:
    """A column to sort by: categories become ordered, and numbers and dates stay as they are."""
    if kind_of(column) != "category":
        return column
    levels = pd.Index(levels_of(column), dtype="str").unique()
    ordered = pd.Categorical.from_codes(places_in(column, list(levels)), levels, ordered=True)
    return pd.Series(ordered, column.index, name=column.name)


def _is_ordered(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype) and bool(column.dtype.ordered)


def to_numbers(column: pd.Series) -> Floats:
    """Numbers as they are and dates as days; blanks are NaN."""
    numbers = (column - EPOCH) / DAY if kind_of(column) == "date" else column
    return np.ascontiguousarray(numbers.to_numpy(dtype=float, na_value=np.nan))


def checked_numbers(column: pd.Series) -> Floats:
    numbers = to_numbers(column)
    if (huge := np.abs(numbers) > MAX_MAGNITUDE).any():
        what = "infinite" if np.isinf(numbers[huge]).all() else "infinite or absurdly large"
        raise ShapleyError(
            f'"{column.name}" has {counted(int(huge.sum()), f"{what} value")}, the first in row '
            f"{huge.argmax() + 1}. Correct them, or list {numbers[huge][0]} as a missing marker."
        )
    return numbers


@dataclass(frozen=True)
class Encoder:
    """Turns cells into numbers. It is learnt from one column, and applied alike to other rows."""

    kind: str
    codes: dict[str, int]

    @classmethod
    def of(cls, column: pd.Series) -> "Encoder":
        if (kind := kind_of(column)) != "category":
            return cls(kind, {})
        levels = coded_levels(column)
        if len(levels) > MAX_LEVELS:  # the rarest share the last code
            levels = [level_name(level) for level in column.value_counts().index]
        return cls(kind, {level: min(code, MAX_LEVELS - 1) for code, level in enumerate(levels)})

    @property
    def levels(self) -> int:
        return min(len(self.codes), MAX_LEVELS)

    def level(self, code: int) -> str:
        pooled = len(self.codes) > MAX_LEVELS and code == MAX_LEVELS - 1
        return "(a rare category)" if pooled else list(self.codes)[code]

    def __call__(self, column: pd.Series) -> Floats:
        if column.isna().all():
            return np.full(len(column), np.nan)
        if self.kind == "category":
            return self._category_codes(column)
        if kind_of(column) != self.kind:
            raise ShapleyError(
                f'"{column.name}" holds {self.kind}s in the training table, but the new rows have '
                f"{quoted(column.dropna().unique(), 3)}. Give it the same type in both."
            )
        return checked_numbers(column)

    def allowing_unseen(self, column: pd.Series) -> Floats:
        """Encode other rows, in which a level that training lacks is UNSEEN."""
        if self.kind != "category":
            return self(column)
        positions, present = pd.factorize(column)
        codes = [self.codes.get(level_name(level), UNSEEN) for level in present.tolist()]
        return np.array([*codes, np.nan])[positions]

    def _category_codes(self, column: pd.Series) -> Floats:
        positions, present = pd.factorize(column)
        loosely = {level.strip().casefold(): code for level, code in self.codes.items()}
        names = [level_name(level) for level in present]
        codes = [self.codes.get(name, loosely.get(name.strip().casefold())) for name in names]
        if unseen := [name for name, code in zip(names, codes, strict=True) if code is None]:
            raise ShapleyError(
                f'"{column.name}" has {quoted(unseen, 3)} in the new rows, which the models never '
                f"saw. Use one of {quoted(self.codes)}, or leave the cell blank."
            )
        return np.array([*codes, np.nan], dtype=float)[positions]
