"""Finds the rows of a table that have what someone typed."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from shapley_core.data.columns import kind_of, level_name, to_numbers
from shapley_core.presentation.numbers import MISSING
from shapley_core.presentation.rows_table import RowsTable
from shapley_core.support.arrays import Mask

NUMBER = re.compile(r"[-+]?(\d{1,3}(,\d{3})+|\d+|(?=\.\d))(\.(?P<decimals>\d+))?")
DATE = re.compile(r"\d{4}(-\d\d){0,2}")
QUOTED = re.compile(r'["“„]([^"”“]+)["”“]')
BLANK = (MISSING, "blank")


def searched(table: RowsTable, text: str, heading: Callable[[str], str] = str) -> Mask:
    """The rows that have the text in one cell or, if none does, each of its words in some cell.

    A word after a column's heading, as in "row 7" or "age = missing", is looked for only there.
    """
    shown = table.frame.round(table.decimals)
    shown.columns = pd.Index([heading(name).strip().casefold() for name in shown])
    text = text.strip().casefold()
    if (found := _in_a_cell(shown, text)).any():
        return found
    names = "|".join(map(re.escape, sorted(shown, key=len, reverse=True)))
    terms = re.findall(rf"(?:({names})(?:\s*[=:]\s*|\s+))?({QUOTED.pattern}|\S+)", text)
    masks = [
        _in_a_cell(shown[[name]] if name else shown, bare)
        for name, word, _ in terms
        if (bare := word.strip("(),"))
    ]
    return np.logical_and.reduce(masks) if masks else found


def _in_a_cell(cells: pd.DataFrame, text: str) -> Mask:
    """The rows with a cell that is this number, lies in this day, month or year, or has this text.

    Text must start a word, so that "male" leaves "female" out; only if none does may it stand
    anywhere. In quotation marks, it must be the whole cell.
    """
    found = cells.isna().any(axis=1).to_numpy() & (text in BLANK)
    if whole := QUOTED.fullmatch(text):
        text = whole[1].strip()
    words = re.escape(text)
    for pattern in [rf"^{words}\Z"] if whole else [rf"(?<![^\W_]){words}", words]:
        for _, column in cells.items():
            if kind_of(column) == "category":
                found |= _has_text(column, re.compile(pattern))
            else:
                found |= (_in_period if kind_of(column) == "date" else _is_number)(column, text)
        if found.any():
            break
    return found


def _has_text(column: pd.Series, pattern: re.Pattern[str]) -> Mask:
    codes, present = pd.factorize(column)
    matches = [bool(pattern.search(level_name(level).casefold())) for level in present.tolist()]
    return np.array([*matches, False])[codes]


def _is_number(column: pd.Series, text: str) -> Mask:
    """A number with decimals matches what rounds to it, since the table shows rounded numbers."""
    if not (typed := NUMBER.fullmatch(text.replace("−", "-"))):
        return np.zeros(len(column), bool)
    margin = 0.5 * 10.0 ** -len(typed["decimals"]) if typed["decimals"] else 0
    return np.abs(to_numbers(column) - float(typed[0].replace(",", ""))) <= margin


def _in_period(column: pd.Series, text: str) -> Mask:
    found = np.full(len(column), bool(DATE.fullmatch(text)))
    if found.any():
        for part, typed in zip(("year", "month", "day"), text.split("-"), strict=False):
            found &= getattr(column.dt, part).to_numpy() == int(typed)
    return found
