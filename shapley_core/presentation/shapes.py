"""A feature's levels or bands of values: what happened in each, and the feature's mean effect."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import nextafter

import numpy as np
import pandas as pd

from shapley_core.data.columns import in_order, kind_of, steps_of
from shapley_core.presentation import numbers
from shapley_core.presentation.bands import Ranges
from shapley_core.presentation.observed import Observed
from shapley_core.support.arrays import Floats, Ints
from shapley_core.support.words import in_sentence

MOST_BANDS, MOST_CUTS = 5, 100
END_BAND, INNER_BAND = 0.025, 0.1  # the least fraction of the rows
WORTH_A_BAND = 0.015  # of the values' variance that all bands explain
MOST_VALUES = 7  # up to which each value of a number is a band of its own
FEW_ROWS, FEW_FRACTION = 5, 0.005  # a band with less is too thin to quote
AGAINST = 0.2  # of the whole rise or fall, that may go the other way
PLAIN_GAP = 0.1  # of that between the extremes, for one band to look higher than another
ROUNDING = 1e-14  # of a mean
THIN, CAUTION = 25, 2  # a band of fewer rows is quoted only if it is this many errors further out


@dataclass(frozen=True, eq=False)
class Shape:
    """A column's bands of values, or its levels. Any blanks come last."""

    column: str  # as it is shown
    labels: list[str]
    means: Floats  # of what was observed
    errors: Floats  # of those means
    effects: Floats  # the mean Shapley value
    counts: Ints
    is_ordered: bool  # of numbers or dates
    is_scale: bool  # of levels that have an order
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
        """The bands to draw: all of a number, and of many levels the highest and the lowest."""
        if self.is_ordered:
            return self.quotable
        bands = self.quotable[np.argsort(-self.means[self.quotable], kind="stable")]
        if len(bands) > MOST_VALUES:
            wanted = [*self.quoted, *np.column_stack([bands, bands[::-1]]).ravel()]
            bands = bands[np.isin(bands, list(dict.fromkeys(wanted))[: MOST_VALUES - 1])]
        return np.sort(bands) if self.is_scale else bands

    @cached_property
    def quoted(self) -> list[int]:
        """The bands of a sentence: the higher and the lower of the clearest gap, then any more."""
        bands = self.quotable if self.direction == "by level" else self.along
        means, is_thin = self.means[bands], self.counts[bands] < THIN
        doubts = CAUTION * self.errors[bands] * is_thin
        high = np.delete(np.arange(len(bands)), means.argmin())
        top = high[(means - doubts)[high].argmax()]
        low = np.flatnonzero((means <= means[top]) & (bands != bands[top]))
        quoted = [int(bands[top]), int(bands[low[(means + doubts)[low].argmin()]])]
        if self.direction == "mixed" and not {bands[0], bands[-1]}.isdisjoint(quoted):
            quoted += [int(bands[0]), int(bands[-1])]  # a hump has two ends
        if self.has_blanks and (blank := len(self.labels) - 1) in self.quotable:
            middle, gap = self.means[quoted[:2]].mean(), np.ptp(self.means[quoted[:2]])
            if abs(self.means[blank] - middle) - CAUTION * self.errors[blank] > gap / 2:
                quoted.append(blank)
        return list(dict.fromkeys(quoted))

    @property
    def gap(self) -> float:
        """The difference between the means of the first two quoted bands."""
        high, low = self.means[self.quoted[:2]]
        return float(high - low) if high - low > ROUNDING * abs(high) else 0.0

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
        return f"{in_sentence(self.column)}{' ' if is_range else ' = '}{self.labels[band]}"

    @property
    def direction(self) -> str:
        steps = np.diff(self.effects[self.along])
        if not self.is_ordered or not len(steps):
            return "by level"
        up, down = steps[steps > 0].sum(), -steps[steps < 0].sum()
        if min(up, down) >= AGAINST * max(up, down):
            return "mixed"
        return "rises" if up > down else "falls"


def shape_of(column: pd.Series, effects: Floats, observed: Observed) -> Shape:
    request = observed.result.request
    weights, is_ordered = observed.weights, kind_of(column) != "category"
    if is_ordered:
        codes, labels = _bands(Ranges(request, column, weights > 0), effects, weights)
    else:
        levels = in_order(column).cat
        codes, labels = levels.codes.to_numpy(np.int64), list(levels.categories)
    codes, labels = np.where(codes < 0, len(labels), codes), [*labels, numbers.MISSING]
    amounts = 1, weights, observed.values, effects
    sizes, squares, totals, sums = (np.bincount(codes, weights * x, len(labels)) for x in amounts)
    used, counts = np.flatnonzero(sizes), np.bincount(codes[weights > 0], minlength=len(labels))
    return Shape(
        request.shown(column.name),
        [labels[band] for band in used],
        means=totals[used] / sizes[used],
        errors=observed.spread * np.sqrt(squares[used]) / sizes[used],
        effects=sums[used] / sizes[used],
        counts=counts[used],
        is_ordered=is_ordered,
        is_scale=not is_ordered and bool(steps_of(column)),
        has_blanks=bool(sizes[-1]),
        bands=np.where(weights > 0, np.searchsorted(used, codes), -1),
    )


def _bands(ranges: Ranges, effects: Floats, weights: Floats) -> tuple[Ints, list[str]]:
    """Cut a number into bands at round values where its effect changes."""
    cuts, known = ranges.distinct[:-1], ranges.known
    if len(ranges.distinct) > MOST_VALUES:
        cuts = _round_cuts(ranges)
        cuts = cuts[_best_cuts(ranges.codes(cuts)[known], effects[known], weights[known])]
    return ranges.codes(cuts), ranges.labels(cuts)


def _round_cuts(ranges: Ranges) -> Floats:
    """The roundest number between each two neighbouring values, or percentiles if they are many."""
    edges = ranges.distinct
    if len(edges) > MOST_CUTS:
        ordered = np.sort(ranges.values[ranges.known])
        edges = np.unique(ordered[np.arange(MOST_CUTS + 1) * (len(ordered) - 1) // MOST_CUTS])
    gaps = pairwise(edges.tolist())
    return np.array([ranges.roundest(a, nextafter(b, a), near=(a, b)) for a, b in gaps])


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
