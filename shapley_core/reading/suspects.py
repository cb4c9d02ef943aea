"""Tables that were read right but may still mislead: codes for "missing", and correlations."""

import re

import numpy as np
import pandas as pd

from shapley_core.reading.notes import Notes, shown
from shapley_core.reading.stored import spelled

# 99, 9998, 999.9, -9, -77, -999.25, the ends of machine integers, and fill values such as 1e20.
CODE = re.compile(
    r"-?(9+[5-9](\.9+|\.25)?|7{2,}|8{2,}|9\.9{2,}|3276[78]|65535|214748364[78]|[\d.]+e\+[23]\d)"
    r"|-([1-9]|6{2,}|1{3,}|[1-9]0{2,})|[89]"
)
MOST_CODES_AT_AN_END = 5
MANY_VALUES = 10


def doubt_markers(columns: dict[str, pd.Series], notes: Notes) -> None:
    """Doubt codes for "missing". One is offered as a marker unless it is real in some column."""
    numbers = {name: c.to_numpy(float) for name, c in columns.items() if c.dtype.kind in "if"}
    found = {name: {*notes.odd_codes.get(name, []), *codes_among(c)} for name, c in numbers.items()}
    for code in sorted(set().union(*found.values())):
        held = [name for name, values in numbers.items() if (values == code).any()]
        odd = [n for n in held if code in found[n] or code == np.nanmin(numbers[n]) < -9]
        real = [name for name in held if name not in odd]
        text = spelled(float(code))
        mend = (
            f"blank it in the file, since as a missing marker it would also blank {shown(real)}"
            if real
            else f"add {text} to the missing markers"
        )
        notes.doubt(
            f"{text} stands apart from the other values of {shown(odd)}, and was kept as a "
            f"number; if it is a code for a missing value, {mend}."
        )
        notes.doubted_codes.append([notes.doubts[-1], float(code), odd])
        if not real:
            notes.suspect_markers.append(float(code) if "." in text or "e" in text else int(code))


def codes_among(values: np.ndarray) -> list[float]:
    """The lowest and highest values, if they look like codes and lie apart from the rest."""
    values = values[np.isfinite(values)]
    if not len(values) or not (_is_code(values.min()) or _is_code(values.max())):
        return []
    distinct, counts = np.unique(values, return_counts=True)
    low = _leading_codes(distinct, counts) if distinct[0] < 0 else 0
    distinct, counts, below = distinct[low:], counts[low:], distinct[:low].tolist()
    high = _leading_codes(distinct[::-1], counts[::-1]) if distinct[-1] > 0 else 0
    return below + distinct[::-1][:high].tolist()


def _leading_codes(distinct: np.ndarray, counts: np.ndarray) -> int:
    """How many of the first values are codes."""
    found = 0
    for size in range(1, min(MOST_CODES_AT_AN_END, len(distinct) - 2) + 1):
        code, rest, cells = distinct[size - 1], distinct[size:], counts[:size].sum()
        if not _is_code(code):
            break
        if code < 0 and _is_code(rest[-1]) and len(rest) > 2:
            rest = rest[:-1]  # a code at the other end would hide this one
        gap, spread = abs(rest[0] - code), abs(rest[-1] - rest[0])
        sole_negative = code < 0 <= rest[0]
        if abs(code) >= 10:
            apart = (sole_negative or gap > spread) and (cells > 1 or "9" in str(code))
        elif sole_negative:  # -1 beside 0, 1 and 2 is a step of the scale
            heaped = len(rest) > MANY_VALUES and cells > 2 * counts[size + 1 : size + 4].max()
            apart = cells > 2 and (gap > 2 or heaped)
        else:
            apart = cells > 2 and gap >= 3 and spread == len(rest) - 1 and rest[-1] == 1
        found = size if apart else found
    return found


def _is_code(value: float) -> bool:
    return bool(CODE.fullmatch(spelled(float(value))))


def doubt_correlations(columns: dict[str, pd.Series], notes: Notes) -> None:
    """Doubt a whole or half correlation matrix, beside or above any labels and means."""
    numbers = [column for column in columns.values() if column.dtype.kind in "if"]
    n_rows = len(next(iter(columns.values())))
    top = [column.to_numpy(float)[: len(numbers)] for column in numbers[-n_rows:]]
    for first in range(min(4, len(top) - 2)):
        size = len(top) - first
        square = np.array([column[:size] for column in top[first:]])
        ones = np.nan_to_num(np.diag(square), nan=1) == 1
        if not ones.all() or np.nanmax(np.abs(square), initial=0) > 1:
            continue
        mirrored = np.isclose(square, square.T, atol=0.011) | np.isnan(square + square.T)
        if mirrored.all() and (square % 1 > 0).sum() >= size - 1 and n_rows <= size + 4:
            notes.doubt(
                "The table looks like a correlation matrix, whose rows are variables and not "
                "cases, so its Shapley values would mean nothing; use the data it was made from."
            )
            return
