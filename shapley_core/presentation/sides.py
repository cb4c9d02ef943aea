"""Two sides of a table in words, with figures that visibly add up."""

import numpy as np

from shapley_core.presentation.numbers import apportioned
from shapley_core.presentation.units import Units
from shapley_core.result import Result
from shapley_core.support.arrays import Floats


class Rounding:
    """Two levels and the steps between them, all rounded to one place."""

    def __init__(self, units: Units, start: float, steps: Floats) -> None:
        largest = max(np.abs(steps).max(), abs(steps.sum()))
        self.units = units
        self.decimals = units.decimals(largest if largest > 1e-12 * abs(start) else abs(start))
        self.start, self.end = self.rounded(np.array([start, start + steps.sum()]))

    def rounded(self, levels: Floats) -> Floats:
        return levels.round(self.decimals)

    def parts(self, steps: Floats, total: float | None = None) -> Floats:
        """Rounded to add up to `total`, or to the whole way."""
        return apportioned(steps, self.end - self.start if total is None else total, self.decimals)

    def level(self, value: float) -> str:
        return self.units.fixed_level(value, self.decimals)

    def effect(self, value: float, margin: float = 0, *, short: bool = False) -> str:
        return self.units.fixed_effect(value, self.decimals, margin, short=short)

    def between(self, levels: Floats, names: tuple[str, str], margin: float = 0) -> str:
        first, second = self.rounded(levels)
        return (
            f"{self.level(second)} for {names[1]} and {self.level(first)} for {names[0]}, "
            f"a gap of {self.effect(second - first, margin)}."
        )


def rounding_of_gap(result: Result, output: int) -> Rounding:
    return Rounding(
        Units.of(result, output), result.base_values[output], result.values[0, :, output]
    )


def of_gap(result: Result, output: int) -> dict[str, str]:
    """The predicted gap, the actual one and the model's error, by their headings."""
    assert result.gap
    gap, rounding = result.gap, rounding_of_gap(result, output)
    lines = {"Predicted": rounding.between(np.array([rounding.start, rounding.end]), gap.names)}
    if np.isnan(gap.actual[:, output]).any():
        return lines
    lines["Actual"] = rounding.between(gap.actual[:, output], gap.names, gap.actual_margin[output])
    actual, predicted = (
        rounding.rounded(means[:, output]) for means in (gap.actual, gap.predicted)
    )
    if (predicted != [rounding.start, rounding.end]).any():
        lines["Actual"] += (
            " That is of the rows with a target, for which the predicted gap is "
            f"{rounding.effect(predicted[1] - predicted[0])}."
        )
    error, margin = np.diff(actual - predicted)[0], gap.error_margin[output]
    verdict = ""
    if np.isfinite(margin):
        missed = abs(error) > max(margin, 1.5 * 10.0**-rounding.decimals)
        verdict = " The model misjudges this gap." if missed else " That may be chance."
    return lines | {"The model's error": f"{rounding.effect(error, margin)}.{verdict}"}
