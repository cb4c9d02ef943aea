"""Numbers that are labels rather than quantities: postal codes, and keys built from other codes."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from shapley_core.data.columns import kind_of, to_numbers
from shapley_core.support.arrays import some_rows

POSTAL_NAME = re.compile(
    r"(?i)(^|[\W_])((zip|post(al)?|pin)[\W_]?code|zip5?|plz|postleitzahl|fips|c[oó]d\w+.postale?)\W*$"
)
KEY_NAME = re.compile(r"(?i:(^|[\W_])(key|code))\W*$|[a-z](Key|Code)$")
FEW_CODES = 10  # so few may be the steps of a scale, and a tree can tell them apart anyway
SMALLEST_CODE = 100
SAMPLE_ROWS = 200


@dataclass(frozen=True)
class Code:
    is_postal: bool = False
    built_from: str | None = None  # the column whose number it ends in


def find_codes(table: pd.DataFrame) -> dict[str, Code]:
    sample = table.iloc[some_rows(len(table), SAMPLE_ROWS)]
    whole = {}
    for name, column in sample.items():
        if kind_of(column) == "number" and column.nunique() > FEW_CODES:
            numbers = to_numbers(column)
            present = numbers[~np.isnan(numbers)]
            if np.isfinite(present).all() and (present % 1 == 0).all() and present.min() >= 0:
                whole[name] = numbers
    found, parts = {}, np.array(list(whole.values()))
    for name, numbers in whole.items():
        if np.nanmedian(numbers) < SMALLEST_CODE:
            continue
        if POSTAL_NAME.search(name):
            found[name] = Code(is_postal=True)
        elif (ends := _ends_with(numbers, parts)).any():
            found[name] = Code(built_from=list(whole)[ends.argmax()])
        elif KEY_NAME.search(name):
            found[name] = Code()
    return found


def _ends_with(key: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """Whether each part is the last digits of a key whose first digits vary too."""
    past = 10 ** np.ceil(np.log10(np.nanmax(parts, axis=1, keepdims=True) + 1))
    fronts = (key - parts) / past
    fits = (fronts == np.floor(fronts)) & (fronts > 0)
    varies = np.fmax.reduce(fronts, axis=1) > np.fmin.reduce(fronts, axis=1)
    return (fits | np.isnan(fronts)).all(axis=1) & (fits.sum(axis=1) > FEW_CODES) & varies
