"""Decide what each column holds, and say so wherever that was a choice."""

import re

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from shapley_core.reading.cells.categories import as_categories, labelled_column, text_column
from shapley_core.reading.cells.dates import DateReader
from shapley_core.reading.cells.durations import read_durations
from shapley_core.reading.cells.number_columns import NumberReader
from shapley_core.reading.cells.periods import SHORT_DATE, in_full
from shapley_core.reading.cells.spellings import (
    MISSING_AMONG_VALUES,
    MISSING_ANYWHERE,
    Spellings,
    among,
    matches,
)
from shapley_core.reading.cells.strays import Insist, note_missing
from shapley_core.reading.notes import shown
from shapley_core.reading.options import CLOCK_TYPES
from shapley_core.reading.stored import StoredColumn, spelled

ROW_NAMES = re.compile(r"|Unnamed: 0|\.\.\.1|row\.?names")


class ColumnReader(NumberReader, DateReader):
    def typed(self, name: str, stored: StoredColumn) -> pd.Series:
        told, before = self.options.types.get(name), self.earlier.types.get(name)
        changed = told or self.options.missing or stored.labels or before in ("text", "category")
        least = spelled(pc.min(stored.values).as_py())
        if not (stored.is_text or changed or SHORT_DATE.match(least)):
            return stored.values.to_pandas().copy()  # Arrow's own memory is read-only
        column = Spellings.of(name, stored)
        wanted = told or before
        insist = Insist.AS_TOLD if told else Insist.AS_BEFORE if before else Insist.NO
        listed = among(column.texts, self.options.markers) | self.marked(column)
        missing = listed | among(column.texts, MISSING_ANYWHERE)
        if (labels := stored.labels) and wanted != "number":
            marked = tuple(code for code in labels if labels[code] in self.options.markers)
            missing = missing & ~among(column.texts, tuple(set(labels) - {""}))
            missing |= listed | among(column.texts, marked)
            typed = labelled_column(column, stored, missing, bool(wanted), self.notes)
            if typed is not None:
                note_missing(column, missing, self.notes)
                return typed
        if wanted in (None, "date"):
            column = in_full(column, missing, bool(insist), self.notes)
        typed = None
        if wanted in (None, "number", *CLOCK_TYPES):
            form = told or self.earlier.choice("duration", column.name)
            typed = read_durations(column, missing, insist, form, self.notes)
        if typed is None and wanted in (None, "number"):
            typed = self.numbers(column, missing, insist)
        if typed is None and wanted in (None, "date"):
            typed = self.dates(column, missing, insist)
        if typed is None and wanted is None:
            typed = self._booleans(column, missing)
        typed = self._text(column, missing) if typed is None else typed
        return as_categories(typed) if wanted == "category" else typed

    def row_names(self, name: str, written: str, column: pd.Series) -> pd.Series:
        """The column as text if it is R's or pandas' row numbers, which pass for a quantity."""
        if not ROW_NAMES.fullmatch(written) or name in self.options.types | self.earlier.types:
            return column
        if column.dtype.kind != "i" or not column.is_unique or column.between(1800, 2100).all():
            return column
        if column.min() < 0 or (column.min() <= 1 and np.ptp(column) == len(column) - 1):
            return column
        self.notes.add(
            f'"{name}" is kept as text, since it seems to number the rows; '
            "set its type to number if it is a quantity."
        )
        return column.astype("str")

    def _booleans(self, column: Spellings, missing: np.ndarray) -> pd.Series | None:
        lowered = pc.utf8_lower(column.texts)
        if not (among(lowered, ("true", "false")) | missing).all():
            return None
        note_missing(column, missing, self.notes)
        truths = pd.Series(among(lowered, ("true",))[column.codes])
        return truths.astype("boolean").mask(missing[column.codes]) if missing.any() else truths

    def _text(self, column: Spellings, missing: np.ndarray) -> pd.Series:
        if known := self.earlier.categories.get(column.name, []):
            # "NA" and "-" are categories if they were so before, and otherwise missing.
            missing = missing | matches(column.texts, MISSING_AMONG_VALUES)
            missing &= ~among(column.texts, tuple(set(known) - set(self.options.markers)))
        code, others = among(column.texts, ("NA",)), column.listed(~missing)
        if code.any() and not known and "NA" not in self.options.markers and _are_codes(others):
            missing = missing & ~code
            self.notes.doubt(
                f'"{column.name}": "NA" can be a code like {shown(others[:2])} or a missing '
                'value, and was kept as a code; add "NA" to the missing markers otherwise.'
            )
        return text_column(column, missing, known, self.notes)


def _are_codes(texts: list[str]) -> bool:
    """Whether they are codes of countries, or of sales regions."""
    letters = "{2,4}" if {"EU", "EMEA", "APAC"} & set(texts) else "{2}"
    return len(texts) > 1 and all(re.fullmatch(f"[A-Z]{letters}", text) for text in texts)
