"""Lengths of time and times of day, as days: 27:30:00, 1:22.417, 2h 50m, 6:15 PM."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from shapley_core.reading.cells.spellings import Spellings, matches
from shapley_core.reading.cells.strays import FEW_VALUES, Insist, holds
from shapley_core.reading.notes import Notes, shown
from shapley_core.reading.options import CLOCK_TYPES
from shapley_core.support.words import words_in

CLOCK = r"^(-?\d+ days?,? \+?|-)?\d+:[0-5]\d(:[0-5]\d(\.\d+)?)?( ?[ap]\.?m\.?)?$"
PAIR = r"^[-+]?\d+:\d\d$"
MINUTES = r"""^\+?(-?\d+)[:']([0-5]\d(?:\.\d+)?)(?:"|'')?(?: ?min)?(?: ?/ ?(?:km|mi|\d+m))?$"""
LETTERS = r"^-?p?(t?\d+(\.\d+)? ?(d|day|h|hour|hr|m|min|minute|s|sec|second)s?,? ?)+$"
AS_PANDAS_WRITES = {  # .ods files write PT27H30M00S
    r"(\d) ?([dhms])[a-su-z]*(?:tes?)?,?t?": r"\1\2 ",
    r"^(-?)pt?": r"\1",
    r"(\d)d": r"\1 days",
    r"^12(:.*[ap])": r"0\1",
    r" ?[ap]\.?m\.?$": "",
    r"(^|[-+ ])(\d+:\d\d)$": r"\1\2:00",
}
SURE_CELLS = {  # 5m alone may be metres, 2:10 a score, and 5'10" a height
    r"^\d+:[\d:]+ ?[ap]\.?m": "time of day",
    r"^[-+]?\d+(:\d\d(\.\d| ?min| ?/)| ?m[a-z]*,? ?[\d.]+ ?s)": "min:sec",
    r"^-?(\d+ days?,? |pt\d|\d+ ?[dhm][a-z]*,? ?\d+ ?[hms])": "hours:min",
}
SURE_NAMES = {
    r"start|end|depart\w*|arriv\w*|sun(rise|set)|bedtime|wake|clock|of day|at$": "time of day",
    r"h+ m+|hours|hrs|h$": "hours:min",
    r"m+ s+|min$|minutes|secs?|seconds|pace|splits?|lap(time)?|(5|10) ?k|song|track": "min:sec",
}
LONG_NAME = re.compile(r"sleep|flight|shift|work|trip|journey")
LENGTH_NAME = re.compile(r"duration|length|elapsed|dauer|durée|run|wait|race|finish|chip|best|avg")
MEANINGS = {"min:sec": "minutes and seconds", "hours:min": "hours and minutes"}


def read_durations(
    column: Spellings, missing: np.ndarray, insist: Insist, form: str | None, notes: Notes
) -> pd.Series | None:
    """The column as days, or None if it holds no times. A few times of day stay categories."""
    told = form in CLOCK_TYPES and insist == Insist.AS_TOLD
    if not (told or matches(column.texts, r"(?i)^[-+]?\d+([:']\d\d| ?[dhm])|^-?PT\d").any()):
        return None
    texts = pc.replace_substring_regex(pc.utf8_lower(column.texts), r"(:\d\d),(\d+)$", r"\1.\2")
    form, sure = (form, True) if form in CLOCK_TYPES else _form(column.name, texts)
    paired, lettered = matches(texts, PAIR), np.full(len(texts), sure)
    if form == "min:sec":
        lettered |= paired
        if matches(texts, r":\d\d\.\d").any():  # 58.91 beside 1:02.33
            texts = pc.replace_substring_regex(texts, r"^\d\d?\.\d+$", r"\0s")
        texts = pc.replace_substring_regex(texts, MINUTES, r"\1m\2s")
    days = _days(texts, (matches(texts, CLOCK) | (lettered & matches(texts, LETTERS))) & ~missing)
    readable = ~np.isnan(days)
    enough = insist or readable.sum() > FEW_VALUES or (sure and form != "time of day")
    if not (told or (enough and column.rows(readable) * 2 > column.rows(~missing))):
        return None
    if not holds(column, "time" if told else "number", readable, missing, insist, notes):
        return None
    notes.chose("duration", column.name, form)
    other = "hours:min" if form == "min:sec" else "min:sec"
    mend = f"; set its type to {other} for {MEANINGS[other]}" if paired.any() and not told else ""
    all_day = (
        form == "time of day" and np.nanmin(days, initial=1) < 0.5
    )  # 15:40 alone may be a race
    notes.add(
        f'"{column.name}": read {shown(column.listed(readable, 1))} as '
        f"{MEANINGS.get(form, 'a time of day') if paired.any() else 'a time'}{mend}.",
        doubt=bool(mend) and not (sure or all_day),
    )
    return pd.Series(days[column.codes])


def _form(name: str, texts: pa.Array) -> tuple[str, bool]:
    """How the cells are meant, and whether they or the name show it. No name makes 400m a time."""
    words = " ".join(words_in(name)) if matches(texts, r"\d[:']\d\d").any() else ""
    pairs, triples = matches(texts, PAIR), matches(texts, r"^\d+:\d\d:\d\d")
    past_midnight = matches(texts, r"^(-\d+|2[5-9]|[3-9]\d|\d{3,}):\d\d").any()
    shown_by = [form for cells, form in SURE_CELLS.items() if matches(texts, cells).any()]
    shown_by += [form for named, form in SURE_NAMES.items() if re.search(rf"\b({named})\b", words)]
    if shown_by := [form for form in shown_by if not (past_midnight and form == "time of day")]:
        return shown_by[0], True
    is_length = bool(past_midnight or LENGTH_NAME.search(words))
    if not is_length and matches(texts, r"^(1[3-9]|2\d):").any():
        return "time of day", False
    if triples.any():  # 59:30 beside 1:02:15
        return "min:sec" if pairs.any() else "hours:min", is_length
    is_long = LONG_NAME.search(words) or matches(texts.filter(pairs), "[05]$").all()
    return "hours:min" if is_long else "min:sec", False


def _days(texts: pa.Array, chosen: np.ndarray) -> np.ndarray:
    afternoon = matches(texts, r"p\.?m\.?$")
    for written, standard in AS_PANDAS_WRITES.items():
        texts = pc.replace_substring_regex(texts, written, standard)
    lengths = pd.to_timedelta(pc.if_else(chosen, texts, None).to_pandas(), errors="coerce")
    return (lengths + afternoon * np.timedelta64(12, "h")).to_numpy() / np.timedelta64(1, "D")
