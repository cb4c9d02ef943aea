"""What happened in the explained rows, or the predictions if the target is unknown or constant."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from shapley_core.explanation import Explanation
from shapley_core.presentation import numbers
from shapley_core.presentation.units import Ratio, Units, target_name
from shapley_core.support.arrays import Floats
from shapley_core.support.words import counted, left_to_right, shortened

ENOUGH_TARGETS = 30  # rows, or else half of them
LONGEST_CLASS = 80
FLAT = 0.2  # of the highest level: a spread that bars from zero would not show


@dataclass(frozen=True, eq=False)
class Observed:
    """One output's value in each row, with the words for its means."""

    result: Explanation
    output: int
    values: Floats  # on the predictions' scale; zero where the weight is
    weights: Floats  # zero for a row without a value
    is_actual: bool

    @classmethod
    def of(cls, result: Explanation, output: int) -> Self:
        actual = result.actual(output)
        weights = result.weights_or_ones
        known = ~np.isnan(actual) & (weights > 0)
        is_rare = known.sum() < min(ENOUGH_TARGETS, np.count_nonzero(weights) / 2)
        if result.changed or is_rare or not np.ptp(actual[known]):  # nothing to compare
            return cls(result, output, result.predictions[:, output], weights, False)
        return cls(result, output, np.where(known, actual, 0), weights * known, True)

    @cached_property
    def units(self) -> Units:
        return Units.of(self.result, self.output)

    def average(self, by_row: Floats) -> float:
        return float(np.average(by_row, weights=self.weights))

    @cached_property
    def mean(self) -> float:
        return self.average(self.values)

    @cached_property
    def spread(self) -> float:
        return self.average(np.square(self.values - self.mean)) ** 0.5

    @property
    def count(self) -> int:
        return int(np.count_nonzero(self.weights))

    @cached_property
    def is_weighted(self) -> bool:
        """Whether rows count unequally, other than by the exposure that a rate names anyway."""
        is_stated = self.result.request.settings.weights in self.result.data
        return is_stated and bool(np.ptp(self.weights[self.weights > 0]))

    @property
    def is_share(self) -> bool:
        return self.is_actual and self.result.has_classes

    @property
    def name(self) -> str:
        """What a mean of it is called, such as "rate of churn = yes" or "average price"."""
        weighted, units = "weighted " * self.is_weighted, self.units
        if self.is_share:
            return f"{weighted}rate of {units.name}"
        kind = "typical " if isinstance(units, Ratio) else "average "
        return weighted + kind + "predicted " * (not self.is_actual) + self._subject

    @property
    def _subject(self) -> str:
        return f"chance of {self.units.name}" if self.result.has_classes else self.units.name

    def level(self, mean: float, gap: float = 0, *, short: bool = False) -> str:
        """A mean of some rows, with the digits that keep a difference of `gap` visible."""
        if self.is_share and round(mean, 12) in (0, 1):
            return numbers.percent(round(mean))
        text = self.units.level(mean, gap * (2 if self.result.has_classes else 10))
        return text.partition(" (")[0] if short and self.units.steps else text

    def of_rows(self, level: str, rows: str) -> str:
        return f"{level} {'of' if self.is_share else 'in'} {rows}"

    @property
    def lead(self) -> str:
        """The words before a level, such as "price averages"."""
        result, target = self.result, target_name(self.result)
        if self.is_share:
            event = shortened(result.output_names[self.output], LONGEST_CLASS)
            return f"{target} is {event} in" + " a weighted" * self.is_weighted
        subject = self._subject if result.has_classes else target
        subject = subject if self.is_actual else f"The predicted {subject}"
        if isinstance(self.units, Ratio):
            return f"{subject} is typically"
        if self.is_weighted:
            return f"{subject} has a weighted average of"
        return f"{subject} {'comes to' if result.request.settings.per else 'averages'}"

    @property
    def overall(self) -> str:
        """A sentence about all the rows, without its full stop."""
        rows = f"{'all' if self.count > 2 else 'the'} {counted(self.count, 'row')}"
        if self.is_actual and np.isnan(self.result.actual(self.output)).any():
            rows = f"the {counted(self.count, 'row')} where it is known"
        return left_to_right(
            f"{self.lead} {self.of_rows(self.level(self.mean, self.spread), rows)}"
        )


@dataclass(frozen=True)
class Scale:
    """An axis for bars of observed means, in the numbers that people see."""

    units: Units
    origin: float  # where bars start, on the predictions' scale
    low: float
    high: float

    @classmethod
    def of(cls, observed: Observed, means: list[float]) -> Self:
        """The axis: from zero or a scale's first step, or the mean if bars would look alike."""
        units = observed.units
        levels = units.levels(np.array([*means, observed.mean]))
        origin = -np.inf if isinstance(units, Ratio) else float(bool(units.steps))
        is_flat = np.ptp(levels) < FLAT * np.abs(levels).max() and not observed.result.has_classes
        if (is_flat and not units.steps) or units.clock == "time of day":
            origin = observed.mean
        ends = np.append(levels, units.levels(np.array(origin)))
        return cls(units, origin, float(ends.min()), float(ends.max()))

    def place(self, mean: float) -> float:
        """A mean's place along the axis, from 0 to 1."""
        return float(self.units.levels(np.array(mean)) - self.low) / (self.high - self.low or 1)
