"""A game's numbers as people type them: 1,000, 1/3 or $50. Its tables keep what was typed."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa

from shapley_core.errors import ShapleyError
from shapley_core.reading.cells.numbers import PLAIN, Numbers
from shapley_core.support.arrays import Floats
from shapley_core.support.words import in_full

MOST_NOTED = 4


def as_texts(amounts: Iterable[float]) -> pd.Series:
    return pd.Series([f"{amount:.12g}" for amount in amounts], dtype="str")


def amounts_in(cells: pd.Series) -> Floats:
    """The cells' numbers, or NaN if blank. A comma is decimal only if some cell proves it."""
    texts = _stripped(cells)
    parts = [text.partition("/") for text in texts]
    above = [top.strip() for top, _, _ in parts]
    below = [bottom.strip() if slash else "1" for _, slash, bottom in parts]
    numbers = Numbers(pa.array(above + below, pa.large_string()))
    values = numbers.values("," if numbers.proven_marks() == {","} else ".").reshape(2, -1)
    with np.errstate(all="ignore"):
        amounts = values[0] / values[1]
    for text, amount in zip(texts, amounts, strict=True):
        if text and not np.isfinite(amount):
            raise ShapleyError(f'"{text}" is not a number. Write one such as 12.5, 1/3 or $1,000.')
    return amounts


def note_on(cells: pd.Series) -> str:
    """How the cells that are not plain numbers were read; empty if all are plain."""
    read = zip(_stripped(cells), amounts_in(cells), strict=True)
    notes = {
        f"{text} as {in_full(amount).replace(',', '')}": None
        for text, amount in sorted(read, key=lambda pair: "," not in pair[0])  # the doubtful first
        if text and not re.match(PLAIN, text)
    }
    more = ", and so on" if len(notes) > MOST_NOTED else ""
    return f"Read {'; '.join(list(notes)[:MOST_NOTED])}{more}." if notes else ""


def _stripped(cells: pd.Series) -> list[str]:
    return ["" if pd.isna(cell) else str(cell).strip() for cell in cells]
