"""A feature's average effect along its own values, and that shape in a sentence."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from shapley_core.data.columns import DAY, EPOCH, in_order, kind_of, to_numbers
from shapley_core.presentation import numbers
from shapley_core.presentation.units import Units
from shapley_core.result import Result
from shapley_core.support.arrays import Floats, Ints
from shapley_core.support.words import left_to_right

BANDS = 5
MOST_VALUES = 7  # up to which each value of a number is a band of its own
FEW_ROWS, FEW_SHARE = 5, 0.005  # a band with less is too thin to quote
AGAINST = 0.2  # of the whole rise or fall, that may go the other way
NEGLIGIBLE = 1e-6  # of the largest mean effect
TELLING = 0.12  # of the values' variance, that the bands must explain to tell their story


@dataclass(frozen=True, eq=False)
class Shape:
    """One entry per band of values, or per level. Blanks, if there are any, come last."""

    column: str
    labels: list[str]
    effects: Floats  # the mean Shapley value
    counts: Ints
    is_ordered: bool  # of numbers or dates
    has_blanks: bool

    @property
    def quotable(self) -> Ints:
        enough = np.flatnonzero(self.counts >= max(FEW_ROWS, FEW_SHARE * self.counts.sum()))
        return enough if len(enough) > 1 else np.arange(len(self.counts))

    @property
    def along(self) -> Ints:
        """The quotable bands that have a place in the order."""
        return self.quotable[self.quotable < len(self.labels) - self.has_blanks]

    @property
    def pictured(self) -> Ints:
        """All bands of a number. Of many levels, those with the highest and lowest effects."""
        bands = self.quotable
        if self.is_ordered or len(bands) <= MOST_VALUES:
            return bands
        return bands[np.argsort(-self.effects[bands])][[0, 1, 2, -3, -2, -1]]

    @property
    def direction(self) -> str:
        steps = np.diff(self.effects[self.along])
        if not self.is_ordered or not len(steps):
            return "by level"
        up, down = steps[steps > 0].sum(), -steps[steps < 0].sum()
        if min(up, down) >= AGAINST * max(up, down):
            return "mixed"
        return "rises" if up > down else "falls"


@dataclass(frozen=True, eq=False)
class Driver:
    feature: str
    size: float  # the mean absolute value
    direction: str
    sentence: str
    shape: Shape


def drivers_of(result: Result, output: int, most: int | None = None) -> list[Driver]:
    """The features from the strongest down, without noise or controls."""
    players, noise = result.request.settings.players, result.is_noise(output)
    found = [f for f in result.ranking(output) if result.feature_names[f] in players]
    sizes = result.importances[:, output]
    features = [f for f in found if not noise[f] and sizes[f] > NEGLIGIBLE * sizes.max()]
    return [_driver(result, feature, output) for feature in features[:most]]


def _driver(result: Result, feature: int, output: int) -> Driver:
    effects, units = result.values[:, feature, output], Units.of(result, output)
    name, size = result.feature_names[feature], float(result.importances[feature, output])
    shapes = [_shape(result.data[c], effects, result.weights) for c in result.columns_of(feature)]
    shape = max(shapes, key=lambda each: each.counts @ np.square(each.effects))
    mean = float(result.average(effects))
    between = np.average(np.square(shape.effects - mean), weights=shape.counts)
    if len(shape.counts) == 1 or between <= TELLING * result.average(np.square(effects - mean)):
        direction, sentence = "mixed", f"{name} {_moves(mean, units)} in these rows, on average."
        if abs(mean) < size / 2:
            sentence = (
                f"{name} moves {units} by {units.size(size)} on average, "
                "but which way depends on other columns."
            )
    else:
        direction, sentence = shape.direction, _sentence(shape, units)
        if name != shape.column:
            sentence = f"Through {name} as a whole, {sentence}"
    return Driver(name, size, direction, left_to_right(sentence), shape)


def _sentence(shape: Shape, units: Units) -> str:
    """The band that adds most and the one that takes off most; for a hump, both of its ends."""
    effects = shape.effects
    bands = shape.along if shape.direction != "by level" else shape.quotable
    quoted = [bands[effects[bands].argmax()], bands[effects[bands].argmin()]]
    if shape.direction == "mixed":
        turn = max(quoted, key=lambda band: (band in bands[1:-1], abs(effects[band])))
        quoted = [turn, *quoted, bands[0], bands[-1]]
    blank = len(effects) - 1
    notable = abs(effects[blank]) >= np.abs(effects[quoted]).max() / 3
    if shape.has_blanks and blank in shape.quotable and notable:
        quoted.append(blank)
    first, *others = dict.fromkeys(quoted)
    label, amount = shape.labels[first], units.size(abs(effects[first]))
    joint = (
        " " if shape.is_ordered and label.startswith(("up to", "from", "over", "after")) else " = "
    )
    moves = f"adds {amount} to" if effects[first] > 0 else f"takes {amount} off"
    rest = [f"{shape.labels[band]} {_moves(effects[band], units)}" for band in others]
    return "; ".join([f"{shape.column}{joint}{label} {moves} {units}", *rest]) + "."


def _moves(effect: float, units: Units) -> str:
    return f"{'adds' if effect > 0 else 'takes off'} {units.size(abs(effect))}"


def _shape(column: pd.Series, effects: Floats, weights: Floats | None) -> Shape:
    is_ordered = kind_of(column) != "category"
    if is_ordered:
        codes, labels = _bands(column)
    else:
        levels = in_order(column).cat
        codes, labels = levels.codes.to_numpy(np.int64), list(levels.categories)
    codes, labels = np.where(codes < 0, len(labels), codes), [*labels, numbers.MISSING]
    weights = np.ones(len(codes)) if weights is None else weights
    sizes, sums = (np.bincount(codes, weights * each, len(labels)) for each in (1, effects))
    used, counts = np.flatnonzero(sizes), np.bincount(codes, minlength=len(labels))
    return Shape(
        str(column.name),
        [labels[band] for band in used],
        sums[used] / sizes[used],
        counts[used],
        is_ordered,
        bool(sizes[-1]),
    )


def _bands(column: pd.Series) -> tuple[Ints, list[str]]:
    """About fifths of the rows, each up to and with a round number. A blank is -1."""
    values, is_date = to_numbers(column), kind_of(column) == "date"
    known = np.sort(values[~np.isnan(values)])
    tops = distinct = np.unique(known)
    if len(distinct) > MOST_VALUES:
        cuts = _round_cuts(known, distinct, is_date)
        tops = np.append(cuts[(cuts >= known[0]) & (cuts < known[-1])], known[-1])

    def said(value: float) -> str:
        return numbers.cell((EPOCH + value * DAY).round("s") if is_date else value)

    labels, counting = [], not is_date and _are_counts(distinct)
    for below, top in zip(np.append(-np.inf, tops), tops, strict=False):
        held = distinct[(distinct > below) & (distinct <= top)]
        if len(held) == 1:
            labels.append(said(held[0]))
        elif below == -np.inf:
            labels.append(f"up to {said(top)}")
        elif top == tops[-1]:
            labels.append(f"{'after' if is_date else 'over'} {said(below)}")
        else:
            labels.append(f"from {said(below + counting)} to {said(top)}")
    return np.where(np.isnan(values), -1, np.searchsorted(tops, values)), labels


def _round_cuts(known: Floats, distinct: Floats, is_date: bool) -> Floats:
    fifths = known[np.arange(BANDS + 1) * (len(known) - 1) // BANDS]
    # A value that fills a band, as zero often does, is kept apart from those around it.
    crowded = fifths[1:][np.diff(fifths) == 0]
    before = distinct[np.maximum(np.searchsorted(distinct, crowded) - 1, 0)]
    closest = np.diff(np.unique(fifths)).min()
    decimals = -int(np.floor(np.log10(closest / 2)))
    if closest >= 1 if is_date else _are_counts(distinct):
        decimals = 0
    loose = np.setdiff1d(fifths[1:-1], crowded).round(decimals)
    return np.unique(np.concatenate([loose, crowded, before]))


def _are_counts(distinct: Floats) -> bool:
    """Small whole numbers and years, which need no rounding."""
    return bool((distinct % 1 == 0).all() and np.abs(distinct).max(initial=0) < 3_000)
