"""A run's numbers as people see them: a quantity, a rate, a class's chance, or percentages."""

from dataclasses import dataclass, replace
from math import exp, floor, log, log10
from typing import ClassVar

import numpy as np

from shapley_core.data.outcome import target_in
from shapley_core.explanation import Explanation
from shapley_core.presentation import clock, numbers
from shapley_core.support.arrays import Floats
from shapley_core.support.words import shortened

LARGEST_LOG = 700  # whose exponential is still a number
LONGEST_STEP = 30


@dataclass(frozen=True)
class Units:
    """A quantity or a rate, in its own units. Subclasses word other kinds of prediction."""

    name: str  # "price", "claims per 100 holders", or "churn = yes"
    scale: int = 1  # 100 for a chance in percent, and for a rate per 100
    steps: tuple[str, ...] = ()  # the answers that 1, 2, 3... stand for
    clock: str = ""  # how a target of durations or times of day is written
    measure: str = ""  # the target's currency sign or unit, as its file gives it

    unit: ClassVar[str] = ""  # of a difference
    short_unit: ClassVar[str] = ""
    before_prediction: ClassVar[str] = "predicted"  # on an axis
    axis_note: ClassVar[str] = ""
    base_name: ClassVar[str] = "base value"
    average: ClassVar[str] = "average"  # what a mean of the stored numbers is to a reader
    before_mean: ClassVar[str] = "on average,"  # on an axis
    of_effects: ClassVar[str] = ""  # what a reader must know to combine them

    @staticmethod
    def of(result: Explanation, output: int) -> "Units":
        if result.has_classes:
            return Chance(f"{target_name(result)} = {shortened(result.output_names[output])}", 100)
        name, scale = target_name(result), result.exposure_unit
        if steps := result.request.settings.steps:
            return Ordinal(name, steps=tuple(shortened(step, LONGEST_STEP) for step in steps))
        form = "" if result.request.settings.per else result.request.clock_of(result.target)
        measure = result.request.unit_of(result.target)
        if result.request.settings.scale == "log":
            return Ratio(name, scale, clock=form, measure=measure)
        if form:
            return Time(name, clock=form)
        return Units(name, scale, measure=measure)

    def stored(self) -> list[str]:
        """These units as plain data, for `restored`."""
        return [
            f"{type(self).__name__} {self.clock}".strip(),
            self.name,
            str(self.scale),
            self.measure,
            *self.steps,
        ]

    @staticmethod
    def restored(kind: str, name: str, scale: str, measure: str, *steps: str) -> "Units":
        kinds = {each.__name__: each for each in Units.__subclasses__()}
        kind, _, form = kind.partition(" ")
        return kinds.get(kind, Units)(name, int(scale), steps, form, measure)

    def levels(self, values: Floats) -> Floats:
        """Convert predictions to the numbers that a table shows."""
        return self.scale * values

    def effects(self, values: Floats) -> Floats:
        """Convert differences to the numbers that a table shows."""
        return self.scale * values

    def addable(self, levels: Floats) -> Floats:
        """Convert predictions to the numbers of a working that must add up."""
        return self.scale * levels

    @property
    def addable_name(self) -> str:
        return str(self)

    @property
    def of_working(self) -> str:
        """What the `addable` numbers are, where that is not plain."""
        return f"Predictions are {self}." if self.scale > 1 else ""

    def __str__(self) -> str:
        """What is predicted."""
        return self.name

    def level(self, value: float, beside: float = 0) -> str:
        """A prediction. `beside` is a difference that must stay visible."""
        text = numbers.figure(self.scale * value, beside=self.scale * beside)
        return numbers.in_unit(text, self.measure, self.scale * value)

    @property
    def step_measure(self) -> str:
        """The unit of a difference between two levels."""
        return "points" if self.measure == "%" else self.measure

    def on_axis(self, *, effects: bool) -> str:
        """The unit that an axis names, as its ticks are bare."""
        return (self.unit or self.step_measure) if effects else self.measure

    def mean_level(self, level: str) -> str:
        """A mean's level, with any word for its kind of mean."""
        return level

    def on_average(self, level: str) -> str:
        return f"{level} on average"

    def predicts(self, level: str) -> str:
        return f"The predicted {self} is {level}"

    def size(self, value: float, *, short: bool = False) -> str:
        """A difference, without a plus sign. A short one fits beside a bar."""
        size = self.scale * value
        return numbers.in_unit(numbers.figure(size), self.step_measure, size)

    def margin(self, value: float, reach: float) -> str:
        """What follows an effect that is uncertain by this much."""
        return f" ± {self.size(reach, short=True)}" if reach else ""

    def effect(self, value: float, largest: float = 0, *, short: bool = False) -> str:
        """A difference with its sign. Beside the `largest`, a small one needs fewer digits."""
        text = numbers.effect(self.scale * value, self.scale * largest)
        return text if text == "0" else numbers.in_unit(text, self.step_measure, self.scale * value)

    def precise_effect(self, value: float) -> str:
        return numbers.in_unit(numbers.signed(self.scale * value, 4), self.on_axis(effects=True))

    def visible_step(self, largest: float) -> float:
        """The difference that both ends of a waterfall must show, for its bars to add up."""
        return largest

    def decimals(self, largest: float) -> int:
        """How many decimals the stored numbers need, in figures that must visibly add up."""
        return max(2 - floor(log10(largest)) if largest > 0 else 2, self._zeros)

    def fixed_level(self, value: float, decimals: int) -> str:
        """A level, with those `decimals` of the stored number."""
        return numbers.in_unit(self._fixed(value, decimals), self.measure)

    def fixed_effect(
        self, value: float, decimals: int, margin: float = 0, *, short: bool = False
    ) -> str:
        """Write an effect as "+35.9 ± 1.8". A margin that is not known is left off."""
        sign = "+" if round(value, decimals) > 0 else ""
        text = numbers.in_unit(sign + self._fixed(value, decimals), self.step_measure)
        reach = self._fixed(max(margin, 10.0**-decimals), decimals)
        return f"{text} ± {numbers.in_unit(reach, self.step_measure)}" if margin > 0 else text

    def ticks(self, low: float, high: float, *, effects: bool) -> dict[float, str]:
        """An axis's labels by position, where the stored numbers would not do."""
        if self.scale == 1:
            return {}
        return {tick: numbers.plain(self.scale * tick) for tick in numbers.round_ticks(low, high)}

    def _fixed(self, value: float, decimals: int) -> str:
        return numbers.rounded(self.scale * value, decimals - self._zeros)

    @property
    def _zeros(self) -> int:
        return round(log10(self.scale))


class Time(Units):
    """A time, stored as days. Levels are shown as on a clock, and differences with a unit."""

    @property
    def of_working(self) -> str:
        return "Predictions and differences are in days."

    def level(self, value: float, beside: float = 0) -> str:
        return clock.written(value, self.clock, min(abs(beside or value) / 20, abs(value) / 200))

    def size(self, value: float, *, short: bool = False) -> str:
        return clock.span(value)

    def effect(self, value: float, largest: float = 0, *, short: bool = False) -> str:
        return "0" if abs(value) <= largest * 1e-9 else "+" * bool(value > 0) + clock.span(value)

    def precise_effect(self, value: float) -> str:
        return f"{numbers.signed(value, 4)} days, which is {self.effect(value)}"

    def decimals(self, largest: float) -> int:
        return super().decimals(largest) + 2  # decimals of a day are no round seconds

    def fixed_level(self, value: float, decimals: int) -> str:
        return clock.written(value, self.clock, 10.0 ** (3 - decimals))

    def fixed_effect(
        self, value: float, decimals: int, margin: float = 0, *, short: bool = False
    ) -> str:
        return self.effect(value) + (f" ± {clock.span(margin, 2)}" if margin > 0 else "")

    def ticks(self, low: float, high: float, *, effects: bool) -> dict[float, str]:
        return clock.ticks(low, high, self.clock, effects=effects)


class Ordinal(Units):
    """A scale's answers, counted from 1. A level is shown with the nearest one."""

    unit = "steps"

    @property
    def of_working(self) -> str:
        return f'Predictions are steps, from 1 for "{self.steps[0]}" to "{self.steps[-1]}".'

    def level(self, value: float, beside: float = 0) -> str:
        return self._named(super().level(value, beside), value)

    def fixed_level(self, value: float, decimals: int) -> str:
        return self._named(super().fixed_level(value, decimals), value)

    def size(self, value: float, *, short: bool = False) -> str:
        return super().size(value) + ("" if short else f" {self.unit}")

    def effect(self, value: float, largest: float = 0, *, short: bool = False) -> str:
        return super().effect(value, largest) + ("" if short else f" {self.unit}")

    def ticks(self, low: float, high: float, *, effects: bool) -> dict[float, str]:
        if effects:
            return {}
        named = {at: f"{at} {step}" for at, step in enumerate(self.steps, 1) if low <= at <= high}
        between = {} if len(named) > 1 else numbers.round_ticks(low, high)
        return {round(tick, 6): numbers.plain(tick) for tick in between} | named

    def _named(self, figure: str, value: float) -> str:
        return f"{figure} ({self.steps[int(np.clip(np.rint(value), 1, len(self.steps))) - 1]})"


class Ratio(Units):
    """A target stored as logarithms. Levels are shown in its units, and differences in percent.

    A mean of logarithms is a geometric mean, so it is called typical and never the average.
    """

    axis_note, base_name, average = " (log axis)", "typical", "typical value"
    before_mean = "typical"
    of_effects = (
        "Typical values are geometric means, and percentages multiply: +25% and −20% cancel out."
    )

    def levels(self, values: Floats) -> Floats:
        return self.scale * np.exp(np.minimum(values, LARGEST_LOG - log(self.scale)))

    def effects(self, values: Floats) -> Floats:
        return 100 * np.expm1(np.minimum(values, LARGEST_LOG))

    def addable(self, levels: Floats) -> Floats:
        return levels + log(self.scale)

    @property
    def addable_name(self) -> str:
        return f"the logarithm of {self}"

    @property
    def of_working(self) -> str:
        return (
            f"The working is in the natural logarithm of {self}, where effects add up. "
            "A step of 0.1 there is +10.5%."
        )

    def level(self, value: float, beside: float = 0) -> str:
        level = self.scale * _factor(value)
        if self.clock:
            return clock.written(level, self.clock, level * min(abs(beside) or 1, 0.1) / 20)
        text = numbers.figure(level, beside=level * min(abs(beside), 1))
        return numbers.in_unit(text, self.measure, level)

    def on_axis(self, *, effects: bool) -> str:
        return "" if effects else self.measure

    def mean_level(self, level: str) -> str:
        return f"a typical {level}"

    def on_average(self, level: str) -> str:
        return self.mean_level(level)

    def size(self, value: float, *, short: bool = False) -> str:
        """A difference as a rise. A large one is a factor, as +100% is undone by only −50%."""
        if short or value < log(1.5):
            return self.effect(value).removeprefix("+")
        return f"a factor of {numbers.figure(_factor(value), 2)}"

    def margin(self, value: float, reach: float) -> str:
        if not reach > 0:
            return ""
        return f" ({self.effect(value - reach)} to {self.effect(value + reach)})"

    def effect(self, value: float, largest: float = 0, *, short: bool = False) -> str:
        if abs(value) <= largest * 1e-9:
            return "0%"
        if abs(value) > log(100):  # where a fall would round to all of it
            return ("×" if value > 0 else "÷") + numbers.figure(_factor(abs(value)))
        return numbers.signed(100 * (_factor(value) - 1), 2) + "%"

    def precise_effect(self, value: float) -> str:
        return f"{numbers.signed(value, 4)}, which is {self.effect(value)}"

    def decimals(self, largest: float) -> int:
        return 10  # percentages do not add up, so nothing is rounded to make them

    def fixed_level(self, value: float, decimals: int) -> str:
        if self.clock:
            return self.level(value)
        level = self.scale * _factor(value)
        return numbers.in_unit(numbers.figure(level, 4), self.measure, level)

    def fixed_effect(
        self, value: float, decimals: int, margin: float = 0, *, short: bool = False
    ) -> str:
        return self.effect(value, 1) + self.margin(value, margin)

    def ticks(self, low: float, high: float, *, effects: bool) -> dict[float, str]:
        scale = 1 if effects else self.scale
        ticks = numbers.log_ticks(scale * _factor(low), scale * _factor(high))
        if effects:
            plus = "+" if low else ""  # an axis from zero is one of sizes
            return {log(tick): _change(tick, plus) for tick in ticks}
        if self.clock:
            return {log(tick): self.level(log(tick)) for tick in ticks}
        return {log(tick / scale): numbers.plain(tick, 5) for tick in ticks}


def _factor(logarithm: float) -> float:
    return exp(min(max(logarithm, -LARGEST_LOG), LARGEST_LOG - 20))


def _change(factor: float, plus: str) -> str:
    if not 0.01 <= factor <= 10:
        return f"×{numbers.plain(factor)}" if factor > 1 else f"÷{numbers.plain(1 / factor, 2)}"
    return f"{plus if factor > 1 else ''}{numbers.plain(100 * (factor - 1))}%"


class Chance(Units):
    """A class's probability: predictions in percent, and differences in points."""

    unit, short_unit, before_prediction = "points", "pts", ""

    @property
    def addable_name(self) -> str:
        return f"{self}, in percent"

    @property
    def of_working(self) -> str:
        return f"Predictions are {self.addable_name}. Differences are in points."

    def __str__(self) -> str:
        return f"the chance of {self.name}"

    def level(self, value: float, beside: float = 0) -> str:
        return numbers.chance(value, precise=0 < abs(beside) < 0.1)

    def predicts(self, level: str) -> str:
        return f"This row has {numbers.with_article(level)} chance of {self.name}"

    def size(self, value: float, *, short: bool = False) -> str:
        points, unit = 100 * value, self.short_unit if short else self.unit
        if abs(points) < 0.95:
            return f"{numbers.figure(points, 2)} {unit}"
        return f"{numbers.rounded(points, int(short or abs(points) < 9.95))} {unit}"

    def effect(self, value: float, largest: float = 0, *, short: bool = False) -> str:
        if abs(value) <= largest * 1e-9:
            return "0"
        return ("+" if value > 0 else "") + self.size(value, short=short)

    def visible_step(self, largest: float) -> float:
        return min(largest, 0.01)

    def decimals(self, largest: float) -> int:
        return max(super().decimals(largest) - 1, 3)

    def fixed_level(self, value: float, decimals: int) -> str:
        return f"{super().fixed_level(value, decimals)}%"

    def fixed_effect(
        self, value: float, decimals: int, margin: float = 0, *, short: bool = False
    ) -> str:
        text = super().fixed_effect(value, decimals, margin)
        return f"{text} {self.short_unit if short else self.unit}"

    def ticks(self, low: float, high: float, *, effects: bool) -> dict[float, str]:
        ticks = super().ticks(low, high, effects=effects)
        return ticks if effects else {at: f"{text}%" for at, text in ticks.items() if 0 <= at <= 1}


def target_name(result: Explanation) -> str:
    """What is predicted, such as "price", or "claims per 100 holders"."""
    request, amount = result.request, result.exposure_unit
    name, per = shortened(request.shown(result.target)), request.settings.per
    name = f'"{name}"' if name.endswith("?") else name  # a question, amid a sentence
    if not per:
        return name
    return f"{name} per {f'{amount:,} ' if amount > 1 else ''}{shortened(request.shown(per))}"


def actual_levels(result: Explanation) -> Floats:
    """A quantity's target for a table. It does not pass through the logarithm, so stays exact."""
    settings = replace(result.request.settings, scale="linear")
    return result.exposure_unit * target_in(result.data, settings, result.output_names)[:, 0]
