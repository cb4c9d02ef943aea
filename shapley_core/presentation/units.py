"""A run's numbers in words: a quantity in its own units, and a class in percent and points."""

import re
from dataclasses import dataclass
from math import floor, log10

import numpy as np

from shapley_core.presentation import numbers
from shapley_core.result import Position, Result
from shapley_core.support.arrays import Floats

YES = re.compile(r"(?i)1|y|yes|t|true|positive|pos|present|ja|oui|s[ií]|sim")
NO = re.compile(r"(?i)0|-1|n|no|f|false|negative|neg|absent|none|nein|non|não")
NOT = re.compile(r"(?i)(not|non|no|did ?n.?t|un)[\W_]*(?P<rest>.+)")


@dataclass(frozen=True)
class Units:
    name: str  # "price", or "churn = yes"
    is_chance: bool

    @classmethod
    def of(cls, result: Result, output: int) -> "Units":
        if result.has_classes:
            return cls(f"{result.target} = {result.output_names[output]}", True)
        return cls(result.target, False)

    def __str__(self) -> str:
        """What is predicted."""
        return f"the chance of {self.name}" if self.is_chance else self.name

    @property
    def scale(self) -> int:
        return 100 if self.is_chance else 1

    def level(self, value: float, beside: float = 0) -> str:
        """A prediction. `beside` is a difference that must stay visible."""
        if self.is_chance:
            return chance(value, precise=0 < abs(beside) < 0.1)
        return numbers.figure(value, beside=beside)

    def size(self, value: float, *, short: bool = False) -> str:
        """A difference, without a plus sign. A short one fits beside a bar."""
        if not self.is_chance:
            return numbers.figure(value)
        points, unit = 100 * value, "pts" if short else "points"
        if abs(points) < 0.95:
            return f"{numbers.figure(points, 2)} {unit}"
        return f"{numbers.rounded(points, int(short or abs(points) < 9.95))} {unit}"

    def effect(self, value: float, largest: float = 0, *, short: bool = False) -> str:
        """A difference with its sign. Beside the `largest`, a small one needs fewer digits."""
        if not self.is_chance or abs(value) <= largest * 1e-9:
            return numbers.effect(value, largest)
        return "+" * bool(value > 0) + self.size(value, short=short)

    def with_margin(self, value: float, margin: float, *, short: bool = False) -> str:
        """Such as "+35.9 ± 1.8 points". A margin that is not known is left off."""
        if not margin > 0:
            return self.effect(value, short=short)
        decimals = max(int(self.is_chance), -floor(log10(self.scale * margin)))
        if not self.is_chance and not (decimals < 6 and abs(value) < 1e6):
            return f"{numbers.signed(value)} ± {numbers.figure(margin, 2)}"
        text = f"{self.scale * value:+z,.{decimals}f} ± {self.scale * margin:,.{decimals}f}"
        return text.replace("-", numbers.MINUS) + (" pts" if short else " points") * self.is_chance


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
    """Of two, the one named as "yes", or else the rarer. Of more, that of the first row."""
    names = result.output_names
    if len(names) != 2:
        return Position(result.predictions[0].argmax())
    for at, (name, other) in enumerate([names, names[::-1]]):
        denied = NOT.fullmatch(other)
        if (YES.fullmatch(name) and NO.fullmatch(other)) or (
            denied and denied["rest"].casefold() in name.casefold()
        ):
            return Position(at)
    return Position(result.base_values[1] <= result.base_values[0])
