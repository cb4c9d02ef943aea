"""Decide what each column holds, and say so wherever that was a choice."""

import re

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from shapley_core.reading.cells.categories import (
    as_categories,
    labelled_column,
    respelled,
    text_column,
)
from shapley_core.reading.cells.dates import DateReader
from shapley_core.reading.cells.durations import read_durations
from shapley_core.reading.cells.number_columns import NumberReader
from shapley_core.reading.cells.periods import in_full
from shapley_core.reading.cells.spellings import (
    MISSING_AMONG_VALUES,
    MISSING_ANYWHERE,
    Spellings,
    among,
    matches,
)
from shapley_core.reading.cells.strays import Insist, note_missing
from shapley_core.reading.notes import Notes, shown
from shapley_core.reading.options import ReadingOptions
from shapley_core.reading.precedent import Precedent

ROW_NAMES = re.compile(r"|Unnamed: 0|\.\.\.1|row\.?names")


class ColumnReader:
    """Types the columns of one table. `samples` holds a part of each, to settle ambiguities."""

    def __init__(
        self,
        options: ReadingOptions,
        notes: Notes,
        samples: list[Spellings],
        separator: str | None,
        earlier: Precedent,
    ) -> None:
        self.options, self.notes, self.earlier = options, notes, earlier
        self.numbers = NumberReader(options, notes, samples, separator, earlier)
        self.dates = DateReader(options, notes, samples, earlier)

    def read(self, column: Spellings) -> pd.Series:
        told, before = self.options.types.get(column.name), self.earlier.types.get(column.name)
        wanted = told or before
        insist = Insist.AS_TOLD if told else Insist.AS_BEFORE if before else Insist.NO
        missing = among(column.texts, MISSING_ANYWHERE + self.options.markers)
        missing |= self.numbers.marked(column)
        if (labels := column.labels) and wanted != "number":
            marked = tuple(code for code in labels if labels[code] in self.options.markers)
            missing = missing & ~among(column.texts, tuple(set(labels) - {""}))
            missing |= among(column.texts, marked + self.options.markers)
            missing |= self.numbers.marked(column)
            typed = labelled_column(column, missing, bool(wanted), self.notes)
            if typed is not None:
                note_missing(column, missing, self.notes)
                return typed
        if wanted in (None, "date"):
            column = in_full(column, missing, bool(insist), self.notes)
        typed = None
        if wanted in (None, "number"):
            as_before = bool(self.earlier.choice("duration", column.name))
            typed = read_durations(column, missing, insist, as_before, self.notes)
        if typed is None and wanted in (None, "number"):
            typed = self.numbers.read(column, missing, insist)
        if typed is None and wanted in (None, "date"):
            typed = self.dates.read(column, missing, insist)
        if typed is None and wanted is None:
            typed = self._booleans(column, missing)
        if typed is None and before in ("text", "category"):
            typed = self._text_as_before(column, missing)
        if typed is None:
            typed = self._text(column, missing)
        return as_categories(typed) if wanted == "category" else typed

    def row_names(self, name: str, written: str, column: pd.Series) -> pd.Series:
        """The row numbers that R and pandas write. With gaps, they would pass for a quantity."""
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

    def _text_as_before(self, column: Spellings, missing: np.ndarray) -> pd.Series:
        """ "NA" and "-" are categories if they were so before, and otherwise missing."""
        known = self.earlier.categories[column.name]
        missing = missing | matches(column.texts, MISSING_AMONG_VALUES)
        missing &= ~among(column.texts, tuple(set(known) - set(self.options.markers)))
        note_missing(column, missing, self.notes)
        return respelled(column, missing, known, self.notes)

    def _text(self, column: Spellings, missing: np.ndarray) -> pd.Series:
        code = among(column.texts, ("NA",))
        others = column.listed(~missing) if code.any() and "NA" not in self.options.markers else []
        if len(others) > 1 and all(re.fullmatch("[A-Z]{2,4}", text) for text in others):
            two_letters = all(len(text) == 2 for text in others)
            if two_letters or {"EU", "EMEA", "APAC"} & set(others):
                missing = missing & ~code
                self.notes.doubt(
                    f'"{column.name}": "NA" can be a code like {shown(others[:2])} or a missing '
                    'value, and was kept as a code; add "NA" to the missing markers otherwise.'
                )
        note_missing(column, missing, self.notes)
        return text_column(column, missing, self.notes)
