"""A run's numbers in words: a quantity in its own units, and a class in percent and points."""

import re
from dataclasses import dataclass
from math import floor, log10
from typing import ClassVar

import numpy as np

from shapley_core.presentation import numbers
from shapley_core.result import Position, Result
from shapley_core.support.arrays import Floats
from shapley_core.support.words import shortened

YES = re.compile(r"(?i)1|y|yes|t|true|positive|pos|present|ja|oui|s[ií]|sim")
NO = re.compile(r"(?i)0|-1|n|no|f|false|negative|neg|absent|none|nein|non|não")
NOT = re.compile(r"(?i)(not|non|no|did ?n.?t|un)[\W_]*(?P<rest>.+)")
EVENT = re.compile(
    r"(?i)(left|churn|attrit|exit|quit|cancel|fraud|default|bad|died|dead|death|fail|spam|malignant"
    r"|sick)(e?d|ed customer|ure|ulent)?"
)
BALANCED = 0.4  # the smaller class's share, from which its being rarer says nothing


@dataclass(frozen=True)
class Units:
    """A quantity, in its own units. Subclasses word other kinds of prediction."""

    name: str  # "price", or "churn = yes"

    scale: ClassVar[int] = 1  # from the stored numbers to those in a table
    unit: ClassVar[str] = ""  # of a difference
    short_unit: ClassVar[str] = ""
    before_prediction: ClassVar[str] = "predicted"  # on an axis

    @staticmethod
    def of(result: Result, output: int) -> "Units":
        if result.has_classes:
            return Chance(f"{shortened(result.target)} = {shortened(result.output_names[output])}")
        return Units(shortened(result.target))

    def stored(self) -> list[str]:
        """As plain data, for `restored`."""
        return [type(self).__name__, self.name]

    @staticmethod
    def restored(kind: str, name: str) -> "Units":
        return {each.__name__: each for each in Units.__subclasses__()}.get(kind, Units)(name)

    def __str__(self) -> str:
        """What is predicted."""
        return self.name

    def level(self, value: float, beside: float = 0) -> str:
        """A prediction. `beside` is a difference that must stay visible."""
        return numbers.figure(value, beside=beside)

    def predicts(self, level: str) -> str:
        return f"The predicted {self} is {level}"

    def size(self, value: float, *, short: bool = False) -> str:
        """A difference, without a plus sign. A short one fits beside a bar."""
        return numbers.figure(value)

    def effect(self, value: float, largest: float = 0, *, short: bool = False) -> str:
        """A difference with its sign. Beside the `largest`, a small one needs fewer digits."""
        return numbers.effect(value, largest)

    def precise_effect(self, value: float) -> str:
        return f"{numbers.signed(self.scale * value, 4)} {self.unit}".strip()

    def visible_step(self, largest: float) -> float:
        """The difference that both ends of a waterfall must show, for its bars to add up."""
        return largest

    def decimals(self, largest: float) -> int:
        """Of the stored numbers, for figures that must visibly add up."""
        return int(np.clip(2 - floor(log10(largest)), 0, 12)) if largest > 0 else 2

    def fixed_level(self, value: float, decimals: int) -> str:
        return f"{value:z,.{decimals}f}".replace("-", numbers.MINUS)

    def fixed_effect(
        self, value: float, decimals: int, margin: float = 0, *, short: bool = False
    ) -> str:
        """Such as "+35.9 ± 1.8". A margin that is not known is left off."""
        return _plus_minus(value, margin, decimals)

    def ticks(self, low: float, high: float, *, effects: bool) -> dict[float, str]:
        """An axis's labels by position, where the stored numbers would not do."""
        return {}


class Chance(Units):
    """A class's probability: predictions in percent, and differences in points."""

    scale, unit, short_unit, before_prediction = 100, "points", "pts", ""

    def __str__(self) -> str:
        return f"the chance of {self.name}"

    def level(self, value: float, beside: float = 0) -> str:
        return chance(value, precise=0 < abs(beside) < 0.1)

    def predicts(self, level: str) -> str:
        return f"This row has {with_article(level)} chance of {self.name}"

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
        return f"{super().fixed_level(100 * value, decimals - 2)}%"

    def fixed_effect(
        self, value: float, decimals: int, margin: float = 0, *, short: bool = False
    ) -> str:
        text = _plus_minus(100 * value, 100 * margin, decimals - 2)
        return f"{text} {self.short_unit if short else self.unit}"

    def ticks(self, low: float, high: float, *, effects: bool) -> dict[float, str]:
        ticks = round_ticks(low, high)
        if effects:
            return {tick: numbers.plain(100 * tick) for tick in ticks}
        return {tick: f"{numbers.plain(100 * tick)}%" for tick in ticks if 0 <= tick <= 1}


def _plus_minus(value: float, margin: float, decimals: int) -> str:
    text = f"{value:+z,.{decimals}f}".replace("-", numbers.MINUS)
    if not round(value, decimals):
        text = text.removeprefix("+")
    return f"{text} ± {max(margin, 10.0**-decimals):,.{decimals}f}" if margin > 0 else text


def round_ticks(low: float, high: float) -> list[float]:
    rough = (high - low) / 6 or 0.01
    step = next(s for m in (1, 2, 5, 10) if (s := m * 10 ** np.floor(np.log10(rough))) >= rough)
    ticks = np.arange(np.floor(low / step), np.ceil(high / step) + 1) * step
    return ticks.round(2 - floor(log10(step))).tolist()


def chance(probability: float, *, precise: bool = False) -> str:
    """Never rounded to certainty."""
    if not 0.001 <= probability <= 0.999:
        return "less than 0.1%" if probability < 0.5 else "more than 99.9%"
    return f"{probability:.{int(precise or not 0.0995 <= probability < 0.99)}%}"


def in_percent(probabilities: Floats) -> Floats:
    """For a table with one decimal, in which none is shown as certain."""
    return 100 * np.clip(probabilities, 0.00051, 0.99949)


def percent(share: float) -> str:
    """Of rows that were counted, so it can be all or none."""
    return f"{share:.0%}" if share in (0, 1) else chance(share)


def with_article(amount: str) -> str:
    return f"{'an' if re.match(r'8|1[18](?![0-9])', amount) else 'a'} {amount}"


def usual_class(result: Result) -> Position:
    """Of two, the event: the one named as "yes", or else the rarer. Of more, the first row's."""
    names = result.output_names
    if len(names) != 2:
        return Position(result.predictions[0].argmax())
    for at, (name, other) in enumerate([names, names[::-1]]):
        denied = NOT.fullmatch(other)
        if (YES.fullmatch(name) and NO.fullmatch(other)) or (
            denied and denied["rest"].casefold() in name.casefold()
        ):
            return Position(at)
    events = [at for at, name in enumerate(names) if EVENT.fullmatch(name)]
    if len(events) == 1 and result.base_values.min() >= BALANCED:
        return Position(events[0])
    return Position(result.base_values[1] <= result.base_values[0])
