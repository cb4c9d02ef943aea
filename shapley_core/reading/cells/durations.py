"""Lengths of time and times of day, as days: 27:30:00, 2h 50m, 6:15 PM."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from shapley_core.reading.cells.spellings import Spellings, matches
from shapley_core.reading.cells.strays import FEW_VALUES, Insist, holds
from shapley_core.reading.notes import Notes, shown

CLOCK = (
    r"(?i)^(?:(?P<days>-?\d+) days?,? \+?|(?P<minus>-))?(?P<hours>\d+):(?P<minutes>[0-5]\d)"
    r"(?::(?P<seconds>[0-5]\d(?:\.\d+)?))?(?: ?(?P<half>[ap])\.?m\.?)?$"
)
LETTERS = (  # .ods files write PT27H30M00S
    r"(?i)^(?P<minus>-)?P?(?:(?P<days>\d+) ?d(?:ays?)?,? ?)?T?"
    r"(?:(?P<hours>\d+(?:\.\d+)?) ?h(?:ours?|rs?)?,? ?)?"
    r"(?:(?P<minutes>\d+) ?m(?:in(?:ute)?s?)?,? ?)?"
    r"(?:(?P<seconds>\d+(?:\.\d+)?) ?s(?:ec(?:ond)?s?)?)?$"
)
# 5m alone may be metres, and 2:10 a score.
SURELY_DURATION = (
    r"(?i)^-?(\d+ days?,? |PT\d|(2[5-9]|[3-9]\d|\d{3,}):\d\d:\d\d|\d+ ?[dhm][a-z]*,? ?\d+ ?[hms])"
)
SECONDS = {"days": 86_400, "hours": 3_600, "minutes": 60, "seconds": 1}


def read_durations(
    column: Spellings, missing: np.ndarray, insist: Insist, as_before: bool, notes: Notes
) -> pd.Series | None:
    """None if the column holds something else. A few times of day stay categories."""
    sure = as_before or matches(column.texts, SURELY_DURATION).any()
    clock = matches(column.texts, CLOCK) & ~missing
    if not (sure or insist or np.count_nonzero(clock) > FEW_VALUES):
        return None
    letters = np.zeros_like(clock)
    if sure:
        letters = matches(column.texts, LETTERS) & matches(column.texts, r"\d") & ~missing
    readable = clock | letters
    if column.rows(readable) * 2 <= column.rows(~missing):
        return None
    if not holds(column, "number", readable, missing, insist, notes):
        return None
    days = np.full(len(readable), np.nan)
    for pattern, chosen in ((CLOCK, clock), (LETTERS, letters)):
        days[chosen] = _days(pc.extract_regex(column.texts.filter(chosen), pattern))
    of_day = not sure and 0 <= np.nanmin(days) <= np.nanmax(days) <= 1
    if sure:
        notes.chose("duration", column.name, "days")
    notes.add(
        f'"{column.name}": {"times of day" if of_day else "durations"} were read as days, so '
        f"{shown(column.listed(readable, 1))} is {days[readable][0]:.3g}"
        f"{'' if sure else '; set its type to category to keep them as written'}.",
        doubt=not (sure or of_day or insist),  # 45:30 may be minutes and seconds
    )
    return pd.Series(days[column.codes])


def _days(parts: pa.StructArray) -> np.ndarray:
    amounts = {
        unit: pc.utf8_lpad(parts.field(unit), 1, "0").cast(pa.float64()).to_numpy()
        for unit in SECONDS
    }
    if "half" in parts.type.names:
        half, hours = parts.field("half"), amounts["hours"]
        amounts["hours"] = np.where(
            matches(half, "."), hours % 12 + 12 * matches(half, "[pP]"), hours
        )
    sign = np.where(matches(parts.field("minus"), "-"), -1, 1)
    return sign * sum(amounts[unit] * SECONDS[unit] for unit in SECONDS) / SECONDS["days"]
