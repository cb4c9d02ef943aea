"""What a table shows about its rows and columns, whatever the settings. Each is found once."""

import re
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd

from shapley_core.data import checks, copies, likely_units, times
from shapley_core.data.calendar import calendar_columns, date_of, with_calendar
from shapley_core.data.columns import checked_numbers, kind_of
from shapley_core.data.leaks import CERTAIN, SUSPECT, Leak, leak_in
from shapley_core.data.missing_codes import blanked, unmistakable_codes
from shapley_core.data.repeated_units import unit_columns
from shapley_core.data.source import source_of
from shapley_core.data.suggest import Reason, by_closeness, reasons_to_leave_out
from shapley_core.data.target import encode_target, known_steps
from shapley_core.errors import ShapleyError
from shapley_core.request import AUTO
from shapley_core.support.arrays import Floats, Ints, Mask

# A plain "weight" is more often that of a car or a patient.
SURVEY_WEIGHT = re.compile(
    r"(?i)(sampl(e|ing)|survey|design|household|hh|pop(ulation)?|post.?strat\w*|freq(uency)?|case"
    r"|respondent|raked?|fnl|asec|psp)[\W_]?(weights?|wt|wgh?t)|[adfp]n?weight|perwt|"
    r"wt(ssall|ss|finl|(int|mec)\dyr)"
)


def is_derived(name: str, table: pd.DataFrame) -> bool:
    """Whether a column of this name can be worked out from the table."""
    is_stretch = name.startswith(times.STRETCH)
    time = name.removeprefix(times.STRETCH) if is_stretch else date_of(name)
    fixed = (copies.COPY_OF, copies.ORIGINAL, times.STRETCH + times.ROW_ORDER)
    return time in table or name in fixed


def ways_to_hold_out(table: pd.DataFrame) -> list[str]:
    """The columns, and then the groups that can be worked out."""
    clocks = [
        name for name in table if kind_of(table[name]) != "category" and times.is_time(table[name])
    ]
    return [*table, *(times.STRETCH + time for time in (*clocks, times.ROW_ORDER)), copies.COPY_OF]


class Inspection:
    """A checked table and what it shows. `blanks` are missing codes, as `explain` takes them."""

    def __init__(self, frame: pd.DataFrame, target: object, blanks: checks.Blanks = AUTO) -> None:
        self.raw = raw = checks.checked_table(frame, "The table")
        self.target, self.source = checks.checked_target(target, raw), source_of(frame)
        is_open = checks.is_auto(blanks)
        self.blanks = unmistakable_codes(raw) if is_open else checks.checked_blanks(blanks, raw)
        self.table = blanked(raw, self.blanks)

    @cached_property
    def steps(self) -> list[str]:
        return known_steps(self.table[self.target])

    @cached_property
    def outputs(self) -> Floats:
        """The target as (rows, outputs). If it is no fit target, making the job says why."""
        try:
            return encode_target(self.table[self.target], "auto", self.steps)[0]
        except ShapleyError:
            return np.zeros((len(self.table), 1))

    @cached_property
    def outcome(self) -> Floats:
        """The target as one number; of classes, whether it is the commonest."""
        return self.outputs[:, np.nansum(self.outputs, axis=0).argmax()]

    @cached_property
    def unusable(self) -> dict[str, Reason]:
        return reasons_to_leave_out(self.table.drop(columns=self.target))

    @cached_property
    def features(self) -> pd.DataFrame:
        return self.table.drop(columns=[self.target, *self.unusable])

    @cached_property
    def closest_first(self) -> list[str]:
        return by_closeness(self.features, self.outcome)

    @cached_property
    def calendar(self) -> list[str]:
        return [name for name in calendar_columns(self.table) if date_of(name) != self.target]

    @cached_property
    def unit(self) -> list[str]:
        return unit_columns(self.table.drop(columns=self.target), self.outcome)

    @cached_property
    def series(self) -> str | None:
        names = [name for name in self.table if name != self.target]
        return times.series_in(self.table, self.outcome, names)

    @cached_property
    def first_copies(self) -> Ints:
        if self.features.empty:
            return np.arange(len(self.table))
        return copies.first_copies(self.features, self.outcome)

    @property
    def n_copies(self) -> int:
        return int((self.first_copies < np.arange(len(self.table))).sum())

    @cached_property
    def mixtures(self) -> Mask:
        classes = np.nan_to_num(self.outputs).argmax(axis=1)
        return copies.mixtures(self.features, classes)

    @cached_property
    def survey_weights(self) -> list[str]:
        named = [name for name in self.features if SURVEY_WEIGHT.fullmatch(name)]
        numbers = [self.table[name] for name in named if kind_of(self.table[name]) == "number"]
        return [str(column.name) for column in numbers if 0 <= column.min() < column.max()]

    @cached_property
    def leaks(self) -> list[Leak]:
        """The columns that give the target away alone, and then any sum among the rest."""
        known = ~np.isnan(self.outcome)
        features = self.features.drop(columns=self.unit, errors="ignore")[known]
        least = CERTAIN if self.outputs.shape[1] == 1 else SUSPECT
        found: list[Leak] = []
        try:
            while len(found) < 3 and (leak := leak_in(features, self.outputs[known], least)):
                features = features.drop(columns=leak.columns)
                found += [] if leak.is_formula else self._in_differences(leak)
        except ShapleyError:  # an infinite cell, of which the job tells if its column is used
            pass
        return found

    @cached_property
    def suggests_log(self) -> bool:
        return likely_units.suggests_log(self.table[self.target])

    @cached_property
    def exposure(self) -> str | None:
        """The column that the target may be a rate per."""
        return likely_units.likely_exposure(self.table, self.target)

    def offered(self, also: Iterable[str] = ()) -> list[str]:
        """All that could be features: the columns, and after each date its weekday and so on."""
        parts = [name for name in dict.fromkeys([*self.calendar, *also]) if name not in self.table]
        return [
            name
            for column in self.table.columns.drop(self.target)
            for name in (column, *(part for part in parts if date_of(part) == column))
        ]

    def with_derived(self, names: list[str]) -> pd.DataFrame:
        """The table, with those of these columns that it lacks and that can be worked out."""
        table = with_calendar(self.table, names)
        for name in (name for name in names if name not in table):
            if name == copies.COPY_OF:
                table[name] = self.first_copies + 1
            elif name == copies.ORIGINAL:
                table[name] = 1 - self.mixtures
            elif time := self.stretched_by(name):
                table[name] = times.stretches(table, time)
        return table

    def stretched_by(self, name: str) -> str | None:
        """The time that a name such as "stretch of month" refers to."""
        is_stretch = name.startswith(times.STRETCH) and name not in self.table and self.has(name)
        return name.removeprefix(times.STRETCH) if is_stretch else None

    def has(self, name: str) -> bool:
        """Whether it is a column, or can be worked out."""
        return name in self.table or is_derived(name, self.table)

    def _in_differences(self, leak: Leak) -> list[Leak]:
        """The leak, if it holds for changes too. Any two rising series nearly fix each other."""
        numbers = all(kind_of(self.table[name]) != "category" for name in leak.columns)
        if not (self.series and numbers and self.outputs.shape[1] == 1):
            return [leak]
        order = np.argsort(times.clock(self.table, self.series), kind="stable")
        order = order[~np.isnan(self.outcome[order])]
        changes = {name: np.diff(checked_numbers(self.table[name])[order]) for name in leak.columns}
        again = leak_in(pd.DataFrame(changes), np.diff(self.outputs[order], axis=0))
        return [again] if again and not again.is_formula else []
