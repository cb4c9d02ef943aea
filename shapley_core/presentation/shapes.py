"""A feature's average effect along its own values, and that shape in a sentence."""

from dataclasses import dataclass
from itertools import pairwise
from math import ceil, log10

import numpy as np
import pandas as pd

from shapley_core.data.columns import DAY, EPOCH, in_order, kind_of, to_numbers
from shapley_core.explanation import Explanation
from shapley_core.presentation import numbers
from shapley_core.presentation.clock import written
from shapley_core.presentation.units import Units
from shapley_core.support.arrays import Floats, Ints
from shapley_core.support.words import left_to_right

MOST_BANDS, MOST_CUTS = 5, 100
END_BAND, INNER_BAND = 0.025, 0.1  # the least fraction of the rows
WORTH_A_BAND = 0.015  # of the values' variance that all bands explain
MOST_VALUES = 7  # up to which each value of a number is a band of its own
FEW_ROWS, FEW_FRACTION = 5, 0.005  # a band with less is too thin to quote
AGAINST = 0.2  # of the whole rise or fall, that may go the other way
PLAIN_GAP = 0.1  # of that between the extremes, for one band to look higher than another
NEGLIGIBLE = 1e-6  # of the largest mean effect
TELLING = 0.12  # of the values' variance, that the bands must explain to tell their story


@dataclass(frozen=True, eq=False)
class Shape:
    """A feature's mean effect by band of values, or by level. Any blanks come last."""

    column: str
    labels: list[str]
    effects: Floats  # the mean Shapley value
    counts: Ints
    is_ordered: bool  # of numbers or dates
    has_blanks: bool
    bands: Ints  # of each row; -1 for a row that counts for nothing

    @property
    def quotable(self) -> Ints:
        enough = np.flatnonzero(self.counts >= max(FEW_ROWS, FEW_FRACTION * self.counts.sum()))
        return enough if len(enough) > 1 else np.arange(len(self.counts))

    @property
    def along(self) -> Ints:
        """The quotable bands that have a place in the order."""
        return self.quotable[self.quotable < len(self.labels) - self.has_blanks]

    @property
    def pictured(self) -> Ints:
        """The bands to draw: all of a number, and of many levels the highest and lowest."""
        bands = self.quotable
        if self.is_ordered or len(bands) <= MOST_VALUES:
            return bands
        return bands[np.argsort(-self.effects[bands])][[0, 1, 2, -3, -2, -1]]

    @property
    def extremes(self) -> tuple[int, int]:
        """The quotable bands with the highest and the lowest effect."""
        bands = self.quotable if self.direction == "by level" else self.along
        return bands[self.effects[bands].argmax()], bands[self.effects[bands].argmin()]

    @property
    def contrasts(self) -> list[tuple[int, int]]:
        """The (higher, lower) bands to check: the extremes, then each with one in between."""
        high, low = self.extremes
        if self.direction in ("rises", "falls"):  # that is a claim about the ends
            return [(high, low)]
        bands = self.pictured if self.direction == "by level" else self.along
        pairs = [pair for band in bands for pair in ((high, band), (band, low))]
        gaps = {
            pair: self.effects[pair[0]] - self.effects[pair[1]] for pair in [(high, low), *pairs]
        }
        plain = [pair for pair, gap in gaps.items() if gap >= PLAIN_GAP * gaps[high, low]]
        return sorted(plain, key=lambda pair: -gaps[pair])

    def named(self, band: int) -> str:
        """A band with its column, such as "age up to 6", or "colour = red"."""
        is_range = self.is_ordered and self.labels[band].startswith(
            ("up to", "from", "over", "after")
        )
        return f"{self.column}{' ' if is_range else ' = '}{self.labels[band]}"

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
    has_pattern: bool  # whether the sentence quotes the shape's bands
    reversal: str = ""  # in words, if the direction flips with the other columns held equal
    put_first: str = ""  # the feature behind a reversal, which an earlier stage would mend

    @property
    def full_sentence(self) -> str:
        return f"{self.sentence} {self.reversal}".strip()


def drivers_of(result: Explanation, output: int, most: int | None = None) -> list[Driver]:
    """The features from the strongest down, without noise or controls."""
    players, noise = result.request.settings.players, result.is_noise
    found = [f for f in result.ranking(output) if result.feature_names[f] in players]
    sizes = result.importances[:, output]
    features = [f for f in found if not noise[f] and sizes[f] > NEGLIGIBLE * sizes.max()]
    return [driver_of(result, feature, output) for feature in features[:most]]


def driver_of(result: Explanation, feature: int, output: int) -> Driver:
    effects, units = result.values[:, feature, output], Units.of(result, output)
    name, size = result.feature_names[feature], float(result.importances[feature, output])
    weights = np.ones(len(effects)) if result.weights is None else result.weights
    clocks = {name: result.request.clock_of(name) for name in result.columns_of(feature)}
    shapes = [_shape(result.data[c], effects, weights, clock) for c, clock in clocks.items()]
    mean = float(result.average(effects))

    def explained(shape: Shape) -> float:
        return float(result.average(np.square(shape.effects[shape.bands] - mean)))

    shape = max(shapes, key=explained)
    scatter = result.average(np.square(effects - mean))
    has_pattern = len(shape.counts) > 1 and bool(explained(shape) > TELLING * scatter)
    if has_pattern:
        sentence = _sentence(shape, units)
        if name != shape.column:
            sentence = f"Through {name} as a whole, {sentence}"
    elif abs(mean) >= size / 2:
        sentence = f"In these rows, {name} goes with {units.effect(mean)} in {units}, on average."
    else:
        sentence = (
            f"{name} moves the prediction by {units.size(size)} on average, but in no simple "
            "pattern of its own. Which way may depend on other columns."
        )
    direction = shape.direction if has_pattern else "mixed"
    return Driver(name, size, direction, left_to_right(sentence), shape, has_pattern)


def of_reversal(
    shape: Shape, bands: tuple[int, int], units: Units, held_equal: float, behind: str
) -> str:
    """Word a reversal. `held_equal` is how the higher band then compares with the lower."""
    high, low = bands
    return left_to_right(
        f"Here {shape.column} stands in for other columns, above all {behind}. With the other "
        f"columns held equal it is the reverse: {shape.named(high)} goes with about "
        f"{units.effect(held_equal)} against {shape.labels[low]}."
    )


def _sentence(shape: Shape, units: Units) -> str:
    """The highest band and the lowest; for a hump, both of its ends."""
    effects, bands, quoted = shape.effects, shape.along, list(shape.extremes)
    if shape.direction == "mixed":
        turn = max(quoted, key=lambda band: (band in bands[1:-1], abs(effects[band])))
        quoted = [turn, *sorted([*quoted, bands[0], bands[-1]])]
    blank = len(effects) - 1
    notable = abs(effects[blank]) >= np.abs(effects[quoted]).max() / 3
    if shape.has_blanks and blank in shape.quotable and notable:
        quoted.append(blank)
    first, *others = dict.fromkeys(quoted)
    start = f"{shape.named(first)} goes with {units.effect(effects[first])} in {units}"
    rest = [f"{shape.labels[band]} with {units.effect(effects[band])}" for band in others]
    return "; ".join([start, *rest]) + "."


def _shape(column: pd.Series, effects: Floats, weights: Floats, clock: str) -> Shape:
    is_ordered = kind_of(column) != "category"
    if is_ordered:
        codes, labels = _bands(column, effects, weights, clock)
    else:
        levels = in_order(column).cat
        codes, labels = levels.codes.to_numpy(np.int64), list(levels.categories)
    codes, labels = np.where(codes < 0, len(labels), codes), [*labels, numbers.MISSING]
    sizes, sums = (np.bincount(codes, weights * each, len(labels)) for each in (1, effects))
    used, counts = np.flatnonzero(sizes), np.bincount(codes, minlength=len(labels))
    return Shape(
        str(column.name),
        [labels[band] for band in used],
        sums[used] / sizes[used],
        counts[used],
        is_ordered,
        bool(sizes[-1]),
        np.where(sizes[codes] > 0, np.searchsorted(used, codes), -1),
    )


def _bands(
    column: pd.Series, effects: Floats, weights: Floats, clock: str
) -> tuple[Ints, list[str]]:
    """Cut a number into bands at round values where its effect changes. A blank is -1."""
    values, is_date = to_numbers(column), kind_of(column) == "date"
    known = ~np.isnan(values)
    tops = distinct = np.unique(values[known])
    if len(distinct) > MOST_VALUES:
        cuts = _round_cuts(np.sort(values[known]), distinct, is_date or bool(clock))
        slices = np.searchsorted(cuts, values[known])
        tops = np.append(cuts[_best_cuts(slices, effects[known], weights[known])], distinct[-1])

    def said(value: float) -> str:
        if clock:
            return written(value, clock)
        return numbers.cell((EPOCH + value * DAY).round("s") if is_date else value)

    labels, counting = [], not (is_date or clock) and _are_counts(distinct)
    for below, top in zip(np.append(-np.inf, tops), tops, strict=False):
        held = distinct[(distinct > below) & (distinct <= top)]
        if len(held) == 1:
            labels.append(said(held[0]))
        elif below == -np.inf:
            labels.append(f"up to {said(top)}")
        elif top == tops[-1]:
            labels.append(
                f"{'after' if is_date or clock == 'time of day' else 'over'} {said(below)}"
            )
        else:
            labels.append(f"from {said(below + counting)} to {said(top)}")
    return np.where(known, np.searchsorted(tops, values), -1), labels


def _round_cuts(ordered: Floats, distinct: Floats, is_time: bool) -> Floats:
    """The roundest number between each two neighbouring values, or percentiles if they are many."""
    edges = distinct
    if len(distinct) > MOST_CUTS:
        edges = np.unique(ordered[np.arange(MOST_CUTS + 1) * (len(ordered) - 1) // MOST_CUTS])
    if is_time:
        return edges[:-1]
    cuts = []
    for low, high in pairwise(edges.tolist()):
        coarsest = -ceil(log10(max(abs(low), abs(high))))
        tried = (round(end, d) for d in range(coarsest, coarsest + 17) for end in (low, high))
        cuts.append(next((cut + 0.0 for cut in tried if low <= cut < high), low))
    return np.array(cuts)


def _best_cuts(slices: Ints, effects: Floats, weights: Floats) -> Ints:
    """The slices that end a band, by Fisher's exact grouping: the least variance within bands.

    A further band must explain more than chance would, and enough to be worth reading.
    """
    effects = effects - weights @ effects / (weights.sum() or 1)
    totals = [
        np.append(0, np.bincount(slices, x).cumsum()) for x in (None, weights, weights * effects)
    ]
    rows, sizes, sums = (total - total[:, None] for total in totals)  # (first slice, end)
    least = np.full(rows.shape, INNER_BAND)
    least[0] = least[:, -1] = END_BAND
    is_band = (rows >= np.maximum(FEW_ROWS, least * len(slices))) & (sizes > 0)
    gains = np.where(is_band, np.square(sums) / np.where(is_band, sizes, 1), -np.inf)
    best, starts = [gains[0]], []
    for _ in range(MOST_BANDS - 1):
        starts.append((best[-1][:, None] + gains).argmax(axis=0))
        best.append((best[-1][:, None] + gains).max(axis=0))
    explained = np.array(best)[:, -1]
    most = max(explained.max(), 0)
    by_chance = 2 * np.log(len(slices)) * (weights @ np.square(effects) - most) / len(slices)
    n_cuts = np.argmax(explained - max(by_chance, WORTH_A_BAND * most) * np.arange(MOST_BANDS))
    ends = [len(gains) - 1]
    for start in reversed(starts[:n_cuts]):
        ends.append(start[ends[-1]])
    return np.array(ends[:0:-1], np.int64) - 1


def _are_counts(distinct: Floats) -> bool:
    """Small whole numbers and years, which need no rounding."""
    return bool((distinct % 1 == 0).all() and np.abs(distinct).max(initial=0) < 3_000)
