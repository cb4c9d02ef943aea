"""Columns of numbers: their decimal mark, their units, and codes that only look like them."""

from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from shapley_core.reading.cells.categories import text_column
from shapley_core.reading.cells.numbers import NIL_AMOUNT, OTHER_MARK, Numbers
from shapley_core.reading.cells.spellings import MISSING_AMONG_VALUES, Spellings, matches
from shapley_core.reading.cells.strays import Insist, holds, note_missing
from shapley_core.reading.cells.suffixes import SuffixReader
from shapley_core.reading.notes import shown

LARGEST_EXACT_INTEGER = 2**53


class NumberReader(SuffixReader):
    @cached_property
    def _markers(self) -> np.ndarray:
        """The values of the extra missing markers that are numbers. "inf" covers both signs."""
        texts = pa.array(self.options.markers, pa.large_string())
        stored = np.array([not isinstance(each, str) for each in self.options.missing], bool)
        values = Numbers(texts, stored).values(self.options.decimal or ".")
        return np.r_[values[~np.isnan(values)], -values[np.isinf(values)]]

    def marked(self, column: Spellings) -> np.ndarray:
        """Which texts have the value of a missing marker, however they spell it."""
        if not len(self._markers):
            return np.zeros(len(column.texts), bool)
        numbers = Numbers(column.texts, column.stored)
        # What 9.999 is worth is not known until the column's decimal mark is.
        return np.isin(numbers.values("."), self._markers) & ~numbers.ambiguous

    def numbers(self, column: Spellings, missing: np.ndarray, insist: Insist) -> pd.Series | None:
        """The column as numbers or as codes, or None if it holds something else."""
        column, powers = self.without_sizes(column, missing, bool(insist))
        column = self.without_flags(column, missing, bool(insist))
        column = self.without_unit(column, missing, bool(insist))
        numbers = Numbers(pc.if_else(missing, "", column.texts), column.stored)
        given = self.options.decimal
        readable = (numbers.valid[given] | column.stored if given else numbers.readable) & ~missing
        if not insist and (padded := _padded_codes(column, readable, missing)).any():
            missing = missing | matches(column.texts, MISSING_AMONG_VALUES)
            return self._codes(column, padded, missing, "leading zeros")
        if not holds(column, "number", readable, missing, insist, self.notes):
            return None
        if mark := given or self._mark(column, numbers):
            self.notes.chose("decimal", column.name, mark)
        standard = pc.if_else(readable, numbers.standard(mark or "."), None)
        if powers:  # as text, since 1.1 times 1000 is not quite 1100
            standard = pc.binary_join_element_wise(standard.cast("string"), powers, "")
        values = standard.cast(pa.float64()).to_numpy(zero_copy_only=False)
        if (marked := np.isin(values, self._markers)).any():
            note_missing(column, marked, self.notes)
            readable, values = readable & ~marked, np.where(marked, np.nan, values)
        large = np.abs(values) >= LARGEST_EXACT_INTEGER
        if large.any() and matches(standard.filter(readable), r"^-?\d+$").all():
            if readable.all() and np.abs(values).max() < 2**63:
                return pd.Series(standard.cast(pa.int64()).to_numpy()[column.codes])
            if not insist:
                return self._codes(column, large, ~readable, "more digits than a number keeps")
            self.notes.doubt(f'"{column.name}": numbers of over 15 digits were rounded.')
        self._note_signs(column, numbers, readable)
        self._compare_units(column.name, readable)
        integers = (values == np.floor(values)).all() and not large.any()
        return pd.Series((values.astype(np.int64) if integers else values)[column.codes])

    def _codes(
        self, column: Spellings, telling: np.ndarray, missing: np.ndarray, reason: str
    ) -> pd.Series:
        self.notes.add(
            f'"{column.name}" is kept as text, since {shown(column.listed(telling, 1))} has '
            f"{reason}; set its type to number if it is a quantity."
        )
        return text_column(column, missing, [], self.notes)

    def _mark(self, column: Spellings, numbers: Numbers) -> str | None:
        """The decimal mark, from the column itself, then the other columns, then the separator."""
        own = numbers.proven_marks()
        if len(own) == 2:
            self.notes.doubt(
                f'"{column.name}" mixes decimal points and decimal commas, and both were read as '
                "decimal marks; set the decimal mark to accept only one."
            )
        if len(own) == 1 or not numbers.ambiguous.any():
            return min(own, default=None)
        example = column.listed(numbers.ambiguous, 1)[0]
        readings = Numbers(pa.array([example]))
        if mark := self.followed("decimal", column.name, self._proven_marks):
            return mark
        proven = own or set().union(*self._proven_marks.values())
        usual = "," if self.separator == ";" else "."
        mark = min(proven) if len(proven) == 1 else usual
        if self.separator == "," and mark == "." and "." in example and "," not in proven:
            return mark  # 1.234 between commas is what every program writes
        settled = len(proven) == 1 and (self.separator, mark) != (",", ",")
        taken, other = (f"{readings.values(each)[0]:g}" for each in (mark, OTHER_MARK[mark]))
        self.notes.add(
            f'"{column.name}": "{example}" can be {taken} or {other}, and was read as {taken}'
            f"{', to agree with the other columns' if settled else ''}; "
            f'set the decimal mark to "{OTHER_MARK[mark]}" for {other}.',
            doubt=not settled,
        )
        return mark

    @cached_property
    def _proven_marks(self) -> dict[str, set[str]]:
        marks = {}
        for sample in self.samples:
            numbers = Numbers(sample.texts, sample.stored)
            if (numbers.readable | matches(sample.texts, MISSING_AMONG_VALUES)).all():
                marks[sample.name] = numbers.proven_marks()
        return marks

    def _note_signs(self, column: Spellings, numbers: Numbers, readable: np.ndarray) -> None:
        if not (decorated := readable & ~numbers.plain).any():
            return
        if units := numbers.units():
            mixed = len(units) > 1 or (units == ["%"] and (readable & numbers.plain).any())
            self.notes.chose_unit(column.name, units, bool(mixed))
        if (decorated & matches(column.texts, r"\(")).any():
            self.notes.add(f'"{column.name}": read numbers in brackets as negative.')
        if (nil := decorated & matches(column.texts, NIL_AMOUNT)).any():
            self.notes.add(f'"{column.name}": read {shown(column.listed(nil))} as 0.')

    def _compare_units(self, name: str, readable: np.ndarray) -> None:
        """Doubt a unit unlike the first table's. Bare numbers pass, but 0.12 may mean 12%."""
        was, now = self.earlier.choice("unit", name), self.notes.choices.get("unit", {}).get(name)
        differs = was != now and ((was and now) or "%" in (was, now))
        if differs and readable.any() and "unit" in self.earlier.decisions:
            here, there = (f'in "{unit}"' if unit else "bare numbers" for unit in (now, was))
            self.notes.doubt(
                f'The values of "{name}" are {here} here but {there} in the first table, and '
                "were not converted; check that both are on one scale."
            )


def _padded_codes(column: Spellings, readable: np.ndarray, missing: np.ndarray) -> np.ndarray:
    """The texts such as 02134, in a column whose numbers are all bare digits."""
    bare = matches(column.texts.filter(readable), r"^\d+$").all()
    mostly = column.rows(readable) * 2 > column.rows(~missing)
    return matches(column.texts, r"^0\d+$") & readable & bare & mostly
