"""Decide what each column holds, and say so wherever that was a choice."""

import re

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from shapley_core.reading.categories import as_categories, text_column
from shapley_core.reading.date_columns import DateReader
from shapley_core.reading.notes import Notes, shown
from shapley_core.reading.number_columns import NumberReader
from shapley_core.reading.options import ReadingOptions
from shapley_core.reading.spellings import MISSING_ANYWHERE, Spellings, among
from shapley_core.reading.strays import note_missing


class ColumnReader:
    """Types the columns of one table. `samples` holds a part of each, to settle ambiguities."""

    def __init__(
        self, options: ReadingOptions, notes: Notes, samples: list[Spellings], separator: str | None
    ) -> None:
        self.options, self.notes = options, notes
        self.numbers = NumberReader(options, notes, samples, separator)
        self.dates = DateReader(options, notes, samples)

    def read(self, column: Spellings) -> pd.Series:
        wanted = self.options.types.get(column.name)
        missing = among(column.texts, MISSING_ANYWHERE + self.options.markers)
        missing |= self.numbers.marked(column)
        typed = None
        if wanted in (None, "number"):
            typed = self.numbers.read(column, missing, insist=bool(wanted))
        if typed is None and wanted in (None, "date"):
            typed = self.dates.read(column, missing, insist=bool(wanted))
        if typed is None and wanted is None:
            typed = self._booleans(column, missing)
        if typed is None:
            typed = self._text(column, missing)
        return as_categories(typed) if wanted == "category" else typed

    def _booleans(self, column: Spellings, missing: np.ndarray) -> pd.Series | None:
        lowered = pc.utf8_lower(column.texts)
        if not (among(lowered, ("true", "false")) | missing).all():
            return None
        note_missing(column, missing, self.notes)
        truths = pd.Series(among(lowered, ("true",))[column.codes])
        return truths.astype("boolean").mask(missing[column.codes]) if missing.any() else truths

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
