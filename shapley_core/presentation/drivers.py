"""A driver in sentences: what happened in its levels, and then the part credited to it."""

from dataclasses import dataclass

import numpy as np

from shapley_core.explanation import Explanation
from shapley_core.presentation.observed import Observed
from shapley_core.presentation.ranking import Ranking, shares_of
from shapley_core.presentation.shapes import Shape, shape_of
from shapley_core.presentation.units import Units
from shapley_core.support.words import counted, in_sentence, left_to_right, shortened

TELLING = 0.12  # of the values' variance, that the bands must explain to tell their story
ABOUT_ALL = 0.05  # of a gap, by which its credit may differ from it
LONGEST_LEVEL = 80


@dataclass(frozen=True, eq=False)
class Driver:
    feature: str
    size: float  # the mean absolute value
    share: float  # of all features' sizes
    direction: str
    happened: str  # the rates or means of its levels; blank if it has only one
    credit: str
    shape: Shape
    has_pattern: bool  # whether its effects go by the shape's bands
    reversal: str = ""  # in words, if the direction flips with the other columns held equal
    put_first: str = ""  # the feature behind a reversal, which an earlier stage would mend

    @property
    def is_pictured(self) -> bool:
        return bool(self.happened)

    @property
    def full_sentence(self) -> str:
        return " ".join(filter(None, [self.happened, self.credit, self.reversal]))

    @property
    def unpictured(self) -> str:
        """A count of the levels that its picture lacks. Blanks get a sentence of their own."""
        shape = self.shape
        n_levels = len(shape.labels) - shape.has_blanks
        rare = n_levels - len(shape.along)
        middling = len(np.setdiff1d(shape.along, shape.pictured))
        parts = [f"{middling:,} in between"] if middling else []
        if rare:
            parts.append(f"{rare:,} with too few rows")
        total = f"{n_levels:,} {'values' if shape.is_ordered else 'levels'}"
        found = f"Of {total}, not shown: {' and '.join(parts)}." if parts else ""
        if shape.has_blanks and n_levels not in shape.pictured:
            blanks = counted(int(shape.counts[-1]), "row")
            found += f" {'Also not' if parts else 'Not'} shown: {blanks} where it is missing."
        return found.strip()


def drivers_of(result: Explanation, output: int, most: int | None = None) -> list[Driver]:
    """The features from the strongest down, without noise or controls."""
    observed, names = Observed.of(result, output), Ranking.of(result, output).drivers[:most]
    return [_driver(observed, result.feature_names.index(name)) for name in names]


def driver_of(result: Explanation, feature: int, output: int) -> Driver:
    return _driver(Observed.of(result, output), feature)


def _driver(observed: Observed, feature: int) -> Driver:
    result, output, units = observed.result, observed.output, observed.units
    effects, size = result.values[:, feature, output], float(result.importances[feature, output])
    columns = (result.data[name] for name in result.columns_of(feature))
    shapes = [shape_of(column, effects, observed) for column in columns]
    mean = observed.average(effects)

    def explained(shape: Shape) -> float:
        return observed.average(np.square(shape.effects[shape.bands] - mean))

    shape, name = max(shapes, key=explained), in_sentence(result.shown_names[feature])
    has_bands = len(shape.counts) > 1
    has_pattern = has_bands and explained(shape) > TELLING * observed.average((effects - mean) ** 2)
    if has_pattern:
        credit = _of_credit(observed, shape, feature)
    elif abs(mean) >= size / 2:
        credit = f"In these rows, {name} is credited with {units.effect(mean)} in {units}."
    else:
        credit = (
            f"{name} moves the prediction by {units.size(size)} on average, but in no simple "
            "pattern of its own. Which way may depend on other columns."
        )
    return Driver(
        result.feature_names[feature],
        size,
        float(shares_of(result, output)[feature]),
        shape.direction if has_pattern else "mixed",
        left_to_right(_of_bands(observed, shape)) if has_bands else "",
        left_to_right(credit),
        shape,
        has_pattern,
    )


def _of_bands(observed: Observed, shape: Shape) -> str:
    def said(band: int, rows: str, subject: str) -> str:
        where = f"the {rows} where {subject} is {shortened(shape.labels[band], LONGEST_LEVEL)}"
        return observed.of_rows(observed.level(shape.means[band], shape.gap), where)

    first, second, *more = shape.quoted
    start = said(first, counted(int(shape.counts[first]), "row"), in_sentence(shape.column))
    against, *rest = (said(band, f"{shape.counts[band]:,}", "it") for band in (second, *more))
    return f"{observed.lead} {start}, against {' and '.join([against, *rest])}."


def headline_of(observed: Observed, driver: Driver) -> str:
    """The driver's finding in one line, as a slide's title."""
    shape, name = driver.shape, in_sentence(observed.result.request.shown(driver.feature))
    if not driver.has_pattern:
        return f"{name} matters, but in no simple pattern of its own"
    (high, first), (low, second) = (
        (observed.level(shape.means[band], shape.gap), shortened(shape.labels[band], LONGEST_LEVEL))
        for band in shape.quoted[:2]
    )
    start = f"{observed.lead} {high}{' of rows' * observed.is_share}"
    return f"{start} where {in_sentence(shape.column)} is {first}, and {low} where it is {second}"


def _of_credit(observed: Observed, shape: Shape, feature: int) -> str:
    """How much of the quoted gap the feature's own values make up."""
    result, (high, low, *more) = observed.result, shape.quoted
    credit = float(shape.effects[high] - shape.effects[low])
    gap, part = (observed.units.effect(amount, shape.gap) for amount in (shape.gap, credit))
    start = f"The first two differ by {gap}" if more else f"That is a gap of {gap}"
    whose = "this column"
    if result.column_of(feature) is None:
        whose = f"the group {in_sentence(result.shown_names[feature])}"
    if credit < 0:
        behind = _behind(observed, shape)
        others = f" it goes to other columns, above all {behind}, and" if behind else ""
        return f"{start}, but{others} {whose} is credited with the opposite: {part}."
    if abs(credit - shape.gap) <= ABOUT_ALL * shape.gap:
        return f"{start}, and {whose} is credited with about all of it: {part}."
    if credit > shape.gap:
        return f"{start}, and {whose} is credited with more: {part}."
    return f"{start}, of which {whose} is credited with {part}."


def _behind(observed: Observed, shape: Shape) -> str:
    """The feature that is credited with most of the quoted gap, if the model sees that gap."""
    high, low = (observed.weights * (shape.bands == band) for band in shape.quoted[:2])
    parts = (high / high.sum() - low / low.sum()) @ observed.result.values[:, :, observed.output]
    is_seen = parts.sum() > shape.gap / 2 > 0
    return in_sentence(observed.result.shown_names[parts.argmax()]) if is_seen else ""


def of_reversal(
    shape: Shape, bands: tuple[int, int], units: Units, held_equal: float, behind: str
) -> str:
    """Word a reversal. `held_equal` is how the higher band then compares with the lower."""
    high, low = bands
    return left_to_right(
        f"Here {in_sentence(shape.column)} stands in for other columns, above all "
        f"{in_sentence(behind)}. With the other columns held equal it is the reverse: "
        f"{shape.named(high)} goes with about {units.effect(held_equal)} against "
        f"{shape.named(low)}."
    )
