"""A second table beside the one that models learn from: its spellings, and what is new in it."""

import numpy as np
import pandas as pd

from shapley_core.data.columns import (
    coded_levels,
    kind_of,
    level_names,
    to_numbers,
)
from shapley_core.data.copies import repeats
from shapley_core.request import Request
from shapley_core.support.arrays import Mask

FAR = 0.5  # of the training range's length, beyond either of its ends


def respelt(rows: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """The rows, with categories as the table spells them where only case or spaces differ."""
    rows = rows.copy(deep=False)
    for name, column in rows.items():
        if kind_of(column) == kind_of(table[name]) == "category":
            usual = {_folded(level): level for level in coded_levels(table[name])}
            changes = {
                level: usual[_folded(level)]
                for level in unknown_levels(column, table[name])
                if _folded(level) in usual
            }
            if changes:
                rows[name] = level_names(column).replace(changes)
    return rows


def unknown_levels(column: pd.Series, known: pd.Series) -> list[str]:
    seen = set(coded_levels(known))
    return [level for level in coded_levels(column) if level not in seen]


def without_unknown(column: pd.Series, known: pd.Series) -> pd.Series:
    """The column, with the levels that `known` lacks made blank."""
    unknown = unknown_levels(column, known)
    return column.mask(level_names(column).isin(unknown)) if unknown else column


def repeated_rows(rows: pd.DataFrame, request: Request) -> Mask:
    """Which rows equal a training row in every feature and the target."""
    names = [*request.settings.columns, request.settings.target]
    if request.settings.target not in rows:
        return np.zeros(len(rows), bool)
    return repeats(rows, request.table[names])


def n_far_outside(column: pd.Series, known: pd.Series) -> int:
    """How many numbers or dates lie far outside the range of those `known`."""
    if kind_of(column) != kind_of(known):
        return 0
    ends, values = pd.Series(to_numbers(known)), to_numbers(column)
    low, high = ends.min(), ends.max()
    return int(((values < low - FAR * (high - low)) | (values > high + FAR * (high - low))).sum())


def _folded(level: str) -> str:
    return " ".join(level.casefold().split()).removesuffix(".")
