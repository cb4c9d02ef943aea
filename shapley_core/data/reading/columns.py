"""Decide what each column holds, and say so wherever that was a choice."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from shapley_core.data.reading.categories import as_categories, text_column
from shapley_core.data.reading.dates import Dates
from shapley_core.data.reading.notes import Notes, counted, shown
from shapley_core.data.reading.numbers import OTHER_MARK, Numbers
from shapley_core.data.reading.settings import Settings
from shapley_core.data.reading.spellings import (
    MISSING_AMONG_VALUES,
    MISSING_ANYWHERE,
    Spellings,
    among,
    matches,
)
from shapley_core.errors import ShapleyError

LARGEST_EXACT_INTEGER = 2**53
STRAY_SHARE = 0.05  # up to this share of text among values is read as missing
MENTIONED_SHARE = 0.2  # up to this share the column stays text, with a doubt
FEW_CELLS = 3
FEW_VALUES = 10  # so few different values lose nothing as categories, such as 1, 2, 3, "4+"


class ColumnReader:
    """Types the columns of one table. `samples` gives a part of each, to settle ambiguities."""

    def __init__(
        self,
        settings: Settings,
        notes: Notes,
        separator: str | None,
        samples: Callable[[], Iterable[Spellings]],
    ) -> None:
        self.settings, self.notes = settings, notes
        self.separator, self.samples = separator, samples
        markers = Numbers(
            pa.array(settings.markers, pa.large_string()),
            stored=np.array([not isinstance(each, str) for each in settings.missing], bool),
        ).values(settings.decimal or ".")
        self.missing_numbers = np.r_[markers, -markers[np.isinf(markers)]]

    def read(self, column: Spellings) -> pd.Series:
        wanted = self.settings.types.get(column.name)
        missing = self._missing(column)
        typed = None
        if wanted in (None, "number"):
            typed = self._numbers(column, missing, insist=bool(wanted))
        if typed is None and wanted in (None, "date"):
            typed = self._dates(column, missing, insist=bool(wanted))
        if typed is None and wanted is None:
            typed = self._booleans(column, missing)
        if typed is None:
            typed = self._text(column, missing)
        return as_categories(typed) if wanted == "category" else typed

    def _missing(self, column: Spellings) -> np.ndarray:
        """A marker that is a number matches its value, however that is spelled."""
        missing = among(column.texts, MISSING_ANYWHERE + self.settings.markers)
        if np.isnan(self.missing_numbers).all():
            return missing
        numbers = Numbers(column.texts, column.stored)
        # What 9.999 is worth is not known until the column's decimal mark is.
        return missing | (np.isin(numbers.values("."), self.missing_numbers) & ~numbers.ambiguous)

    def _numbers(self, column: Spellings, missing: np.ndarray, insist: bool) -> pd.Series | None:
        numbers = Numbers(pc.if_else(missing, "", column.texts), column.stored)
        given = self.settings.decimal
        readable = (numbers.valid[given] | column.stored if given else numbers.readable) & ~missing
        if not self._holds(column, "number", readable, missing, insist):
            return None
        standard = pc.if_else(
            readable, numbers.standard(given or self._mark(column, numbers)), None
        )
        values = standard.cast(pa.float64()).to_numpy(zero_copy_only=False)
        if (marked := np.isin(values, self.missing_numbers)).any():
            self._note_missing(column, marked)
            readable, values = readable & ~marked, np.where(marked, np.nan, values)
        whole = bool((values[readable] == np.floor(values[readable])).all())
        large = readable & (np.abs(values) >= LARGEST_EXACT_INTEGER)
        if whole and not insist and (codes := matches(column.texts, r"^0\d+$") & readable).any():
            return self._codes(column, codes, ~readable, "leading zeros")
        if whole and large.any() and matches(standard.filter(readable), r"^-?\d+$").all():
            if readable.all() and np.abs(values).max() < 2**63:
                return pd.Series(standard.cast(pa.int64()).to_numpy()[column.codes])
            if not insist:
                return self._codes(column, large, ~readable, "more digits than a number keeps")
            self.notes.doubt(f'"{column.name}": numbers of over 15 digits were rounded.')
        self._note_signs(column, numbers, readable)
        integers = whole and readable.all() and not large.any()
        return pd.Series((values.astype(np.int64) if integers else values)[column.codes])

    def _codes(
        self, column: Spellings, telling: np.ndarray, missing: np.ndarray, reason: str
    ) -> pd.Series:
        self.notes.add(
            f'"{column.name}" is kept as text, since {shown(column.listed(telling, 1))} has '
            f"{reason}; set its type to number if it is a quantity."
        )
        return text_column(column, missing, self.notes)

    def _mark(self, column: Spellings, numbers: Numbers) -> str:
        """The decimal mark, from the column itself, then the other columns, then the separator."""
        own = numbers.proven_marks()
        if len(own) == 2:
            self.notes.doubt(
                f'"{column.name}" mixes decimal points and decimal commas, and both were read as '
                "decimal marks; set the decimal mark to accept only one."
            )
        if len(own) == 1 or not numbers.ambiguous.any():
            return min(own, default=".")
        proven = own or self._file_marks
        usual = "," if self.separator == ";" else "."
        mark = min(proven) if len(proven) == 1 else usual
        example = column.listed(numbers.ambiguous, 1)[0]
        if self.separator == "," and mark == "." and "." in example and "," not in proven:
            return mark  # 1.234 between commas is what every program writes
        settled = len(proven) == 1 and (self.separator, mark) != (",", ",")
        readings = Numbers(pa.array([example]))
        taken, other = (f"{readings.values(each)[0]:g}" for each in (mark, OTHER_MARK[mark]))
        self.notes.add(
            f'"{column.name}": "{example}" can be {taken} or {other}, and was read as {taken}'
            f"{', to agree with the other columns' if settled else ''}; "
            f'set the decimal mark to "{OTHER_MARK[mark]}" for {other}.',
            doubt=not settled,
        )
        return mark

    @cached_property
    def _file_marks(self) -> set[str]:
        marks: set[str] = set()
        for sample in self.samples():
            numbers = Numbers(sample.texts, sample.stored)
            if (numbers.readable | matches(sample.texts, MISSING_AMONG_VALUES)).all():
                marks |= numbers.proven_marks()
        return marks

    def _note_signs(self, column: Spellings, numbers: Numbers, readable: np.ndarray) -> None:
        if not (decorated := readable & ~numbers.plain).any():
            return
        if units := numbers.units():
            percent = units == ["%"]
            mixed = len(units) > 1 or (percent and (readable & numbers.plain).any())
            self.notes.add(
                f'"{column.name}": dropped {shown(units)} and kept the numbers as written'
                f"{' (12% is 12)' if percent else ''}"
                f"{'; check that they are all in one unit' if mixed else ''}.",
                doubt=bool(mixed),
            )
        if (decorated & matches(column.texts, r"\(")).any():
            self.notes.add(f'"{column.name}": read numbers in brackets as negative.')

    def _dates(self, column: Spellings, missing: np.ndarray, insist: bool) -> pd.Series | None:
        dates = Dates(column.texts, insist=insist)
        order = self.settings.date_order
        own = dates.proven_orders()
        if len(own) == 2 and order is None:
            order = max(dates.only, key=lambda each: column.rows(dates.only[each]))
            if column.rows(dates.readable) * 2 > column.rows(~missing):
                day, month = (shown(column.listed(only, 1)) for only in dates.only.values())
                self.notes.doubt(
                    f'"{column.name}" mixes day-first dates ({day}) with month-first dates '
                    f"({month}); write them one way, or set the date order."
                )
                if not insist:
                    return None
        elif order is None and own:
            order = min(own)
        readable = (dates.valid[order] if order else dates.readable) & ~missing
        if order and own and order not in own and (dates.readable | missing).all():
            self.notes.doubt(
                f'"{column.name}" was read {min(own)} despite the date order, since '
                f"{shown(column.listed(dates.only[min(own)], 1))} cannot be {order}."
            )
            order, readable = min(own), dates.readable & ~missing
        if not self._holds(column, "date", readable, missing, insist):
            return None
        moments = dates.readings[order or self._order(column, dates)]
        if dates.has_zones:
            self.notes.add(f'"{column.name}": times with a time zone were converted to UTC.')
        if dates.has_short_years:
            self.notes.add(f'"{column.name}": years of two digits were read as 1969 to 2068.')
        return pd.Series(np.where(readable, moments, np.datetime64("NaT", "us"))[column.codes])

    def _order(self, column: Spellings, dates: Dates) -> str:
        if not dates.ambiguous.any():
            return "day-first"
        first = np.argmax(dates.ambiguous)
        order = min(self._file_orders, default="day-first")
        day, month = (
            f"{moment.day} {moment.month_name()} {moment.year}"
            for moment in (pd.Timestamp(reading[first]) for reading in dates.readings.values())
        )
        self.notes.doubt(
            f'"{column.name}": "{column.texts[first]}" can be {day} (day-first) or {month} '
            f"(month-first), and was read {order}; set the date order to confirm or change that."
        )
        return order

    @cached_property
    def _file_orders(self) -> set[str]:
        return {order for each in self.samples() for order in Dates(each.texts).proven_orders()}

    def _holds(
        self, column: Spellings, kind: str, readable: np.ndarray, missing: np.ndarray, insist: bool
    ) -> bool:
        """Whether the column is one of numbers (or dates), given which cells read as such."""
        if not readable.any() and not insist:
            if missing.all():
                self._note_missing(column, missing)
            return bool(missing.all())
        stray = ~readable & ~missing
        stray[stray] = ~matches(column.texts.filter(stray), MISSING_AMONG_VALUES)
        strays, values = column.rows(stray), column.rows(readable)
        cells = f"{counted(strays, 'cell')} of other text ({shown(column.listed(stray))})"
        if strays and not values:
            raise ShapleyError(
                f'"{column.name}" cannot be read as {kind}s: it holds only cells such as '
                f"{shown(column.listed(stray, 3))}. Choose another type for it."
            )
        if strays and not insist:
            share = strays / (strays + values)
            if share > STRAY_SHARE or np.count_nonzero(readable) <= FEW_VALUES:
                if share <= MENTIONED_SHARE or (strays <= FEW_CELLS and strays < values):
                    self.notes.doubt(
                        f'"{column.name}" holds {kind}s and {cells}, so it is kept as text; '
                        f"set its type to {kind} to read those cells as missing."
                    )
                return False
            self.notes.doubt(
                f'"{column.name}" holds {kind}s and {cells}, read as missing; '
                "mend the file, or set the column's type to category to keep them."
            )
        elif strays:
            self.notes.add(f'"{column.name}" is set to {kind}, with {cells} read as missing.')
        self._note_missing(column, ~readable & ~stray)
        return True

    def _booleans(self, column: Spellings, missing: np.ndarray) -> pd.Series | None:
        lowered = pc.utf8_lower(column.texts)
        if not (among(lowered, ("true", "false")) | missing).all():
            return None
        self._note_missing(column, missing)
        truths = pd.Series(among(lowered, ("true",))[column.codes])
        return truths.astype("boolean").mask(missing[column.codes]) if missing.any() else truths

    def _text(self, column: Spellings, missing: np.ndarray) -> pd.Series:
        code = among(column.texts, ("NA",))
        others = column.listed(~missing) if code.any() and "NA" not in self.settings.markers else []
        if len(others) > 1 and all(re.fullmatch("[A-Z]{2,4}", text) for text in others):
            two_letters = all(len(text) == 2 for text in others)
            if two_letters or {"EU", "EMEA", "APAC"} & set(others):
                missing = missing & ~code
                self.notes.doubt(
                    f'"{column.name}": "NA" can be a code like {shown(others[:2])} or a missing '
                    'value, and was kept as a code; add "NA" to the missing markers otherwise.'
                )
        self._note_missing(column, missing)
        return text_column(column, missing, self.notes)

    def _note_missing(self, column: Spellings, missing: np.ndarray) -> None:
        if (marked := missing & ~among(column.texts, ("",))).any():
            self.notes.add(
                f'"{column.name}": read {shown(column.listed(marked))} as missing '
                f"({counted(column.rows(marked), 'cell')})."
            )
