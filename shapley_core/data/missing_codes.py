"""Numbers that can only stand for a missing value, such as -999 among ages."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from shapley_core.data.columns import kind_of, to_numbers
from shapley_core.reading.suspects import codes_among

FAR = 3  # times the range of the other values


def unmistakable_codes(table: pd.DataFrame) -> dict[str, list[float]]:
    """The missing codes by column. -1, or 99 among ages, could be real, so is only a doubt."""
    numbers = {name: to_numbers(table[name]) for name in table if kind_of(table[name]) == "number"}
    found = {name: _unmistakable(values) for name, values in numbers.items()}
    return {name: codes for name, codes in found.items() if codes}


def blanked(table: pd.DataFrame, blanks: Mapping[str, Sequence[float]]) -> pd.DataFrame:
    table = table.copy(deep=False)
    for name, codes in blanks.items():
        if name in table and kind_of(table[name]) == "number":
            table[name] = table[name].mask(table[name].isin(codes))
    return table


def _unmistakable(values: np.ndarray) -> list[float]:
    if not (codes := codes_among(values)):
        return []
    rest = values[np.isfinite(values) & ~np.isin(values, codes)]
    low, high, found = rest.min(), rest.max(), []
    for code in codes:
        is_far = max(low - code, code - high) > FAR * (high - low)
        is_sole_negative = code < 0 <= low and (code <= -200 or "9" in f"{code:g}")
        if (is_sole_negative or (is_far and abs(code) > 9)) and (values == code).sum() > 1:
            found.append(int(code) if code % 1 == 0 and abs(code) < 1e15 else code)
    return found
