"""A column's rows in bands: its levels, or ranges of a number or a date, with their names."""

from collections.abc import Sequence
from itertools import pairwise
from math import ceil, log10

import numpy as np
import pandas as pd

from shapley_core.data.columns import DAY, EPOCH, in_order, kind_of, to_numbers
from shapley_core.presentation.clock import cells_of
from shapley_core.presentation.numbers import MISSING
from shapley_core.request import Request
from shapley_core.support.arrays import Floats, Ints, Mask
from shapley_core.support.words import shortened

MOST_NAMED, LONGEST_LEVEL = 4, 60
LEEWAY = 0.15  # of a band's rows, by which a cut may move to be a round number
OTHERS = "all others"
WHOLE_DAYS = 3  # the span of dates, from which their times of day are ignored


class Ranges:
    """A column of numbers or dates, to cut into ranges. A range includes its top.

    Only the `used` rows count. Any other row, and a blank, has the code -1.
    """

    def __init__(self, request: Request, column: pd.Series, used: Mask | bool = True) -> None:
        values, clock = np.where(used, to_numbers(column), np.nan), request.clock_of(column.name)
        self.known, self._is_date = ~np.isnan(values), kind_of(column) == "date"
        if self._is_date and self.known.any() and np.ptp(values[self.known]) >= WHOLE_DAYS:
            values = np.floor(values)
        self.values, self.distinct = values, np.unique(values[self.known])
        self._is_time, self._unit = self._is_date or bool(clock), request.unit_of(column.name)
        self._beyond = "after" if self._is_date or clock == "time of day" else "over"
        self._are_whole = not clock and bool((self.distinct % 1 == 0).all())
        self._cell = cells_of(request, column.name)

    def roundest(self, low: float, high: float, near: Sequence[float]) -> float:
        """The cut from `low` to `high` with the fewest digits, by rounding one of `near`."""
        if self._is_time or low >= high:
            return near[0]
        coarsest = -ceil(log10(max(abs(low), abs(high))))
        tried = (round(x, digits) for digits in range(coarsest, coarsest + 17) for x in near)
        return next((cut + 0.0 for cut in tried if low <= cut <= high), near[0])

    def codes(self, cuts: Floats) -> Ints:
        return np.where(self.known, np.searchsorted(cuts, self.values), -1)

    def labels(self, cuts: Floats) -> list[str]:
        ends = [-np.inf, *cuts, np.inf] if len(self.distinct) else []
        return [self.label(below, top) for below, top in pairwise(ends)]

    def label(self, below: float, top: float) -> str:
        """The name of a range, such as "up to 5", "from 6 to 15", "over 15", or its one value."""
        held = self.distinct[(self.distinct > below) & (self.distinct <= top)]
        if len(held) == 1:
            return self._written(held[0])
        if len(held) == len(self.distinct):
            return f"not {MISSING}"
        if below == -np.inf:
            return f"up to {self._written(top)}"
        if top == np.inf:
            return f"{self._beyond} {self._written(below)}"
        start = self._written(below + self._are_whole).removesuffix(f" {self._unit}")
        return f"from {start} to {self._written(top)}"

    def _written(self, value: float) -> str:
        return self._cell((EPOCH + value * DAY).round("s") if self._is_date else value)


class Bands:
    """Bands that are large enough to compare: `fewest` rows on each of `sides` (sides, rows).

    A number has about `count` ranges, equally full on the last side. Rare levels share a band, and
    blanks have one. Rows that are too few even for that have the code `len(labels)`.
    """

    def __init__(
        self, request: Request, column: pd.Series, sides: Mask, fewest: int, count: int
    ) -> None:
        self._sides, self._fewest = sides, fewest
        self.n_ordered = 0  # how many of the bands, from the first, are ranges
        if kind_of(column) == "category":
            codes, self.labels = self._levels(column)
        else:
            self._ranges = Ranges(request, column)
            codes, self.labels = self._even_ranges(count)
        if self._has_enough(blank := column.isna().to_numpy()):
            codes[blank] = len(self.labels)
            self.labels.append(MISSING)
        self.codes: Ints = np.where(codes < 0, len(self.labels), codes)

    def label(self, bands: Sequence[int]) -> str:
        """The name of several bands together. Neighbouring ranges join."""
        ranges = np.array(sorted(band for band in bands if band < self.n_ordered), int)
        runs = np.split(ranges, 1 + np.flatnonzero(np.diff(ranges) > 1)) if len(ranges) else []
        parts = [self._ranges.label(self._ends[run[0]], self._ends[run[-1] + 1]) for run in runs]
        parts += [self.labels[band] for band in bands if band >= self.n_ordered]
        if len(parts) > MOST_NAMED:
            parts[MOST_NAMED - 1 :] = [f"{len(parts) - MOST_NAMED + 1} more"]
        return " or ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))

    def _has_enough(self, inside: Mask) -> bool:
        return bool((self._sides & inside).sum(axis=1).min() >= self._fewest)

    def _counts(self, codes: Ints, n_codes: int) -> Ints:
        """The rows with each code, as (codes, sides)."""
        counts = [np.bincount(codes[side & (codes >= 0)], None, n_codes) for side in self._sides]
        return np.column_stack(counts)

    def _levels(self, column: pd.Series) -> tuple[Ints, list[str]]:
        levels = in_order(column).cat
        codes = levels.codes.to_numpy(np.int64)
        is_common = self._counts(codes, len(levels.categories)).min(axis=1) >= self._fewest
        labels = [shortened(level, LONGEST_LEVEL) for level in levels.categories[is_common]]
        found = np.append(np.where(is_common, is_common.cumsum() - 1, -1), -1)[codes]
        if self._has_enough(rare := (found < 0) & (codes >= 0)):
            found[rare] = len(labels)
            labels.append(OTHERS)
        return found, labels

    def _even_ranges(self, count: int) -> tuple[Ints, list[str]]:
        ranges = self._ranges
        if not self._has_enough(ranges.known):
            return np.full(len(ranges.known), -1), []
        cuts = ranges.distinct[:-1]
        if len(cuts) > count:
            cuts = _quantile_cuts(ranges, self._sides[-1], count)
        counts = self._counts(ranges.codes(cuts), len(cuts) + 1)
        kept, since, left = [], 0 * counts[0], counts.sum(axis=0)
        for cut, own in zip(cuts, counts, strict=False):  # a thin range joins the next
            since, left = since + own, left - own
            if min(since.min(), left.min()) >= self._fewest:
                kept.append(cut)
                since = 0 * since
        self._ends, self.n_ordered = np.array([-np.inf, *kept, np.inf]), len(kept) + 1
        return ranges.codes(self._ends[1:-1]), ranges.labels(self._ends[1:-1])


def _quantile_cuts(ranges: Ranges, rows: Mask, count: int) -> Floats:
    """Cuts near the rows' quantiles. A value that fills a band by itself is cut off both ways."""
    ordered = np.sort(ranges.values[ranges.known & rows])
    places = (np.arange(1, count)[:, None] + [-LEEWAY, 0, LEEWAY]) * len(ordered) // count
    cuts = []
    for low, middle, high in ordered[places.astype(int)].tolist():
        cuts.append(cut := ranges.roundest(low, high, [middle]))
        if np.count_nonzero(ordered == cut) > len(ordered) / count:
            cuts += ranges.distinct[ranges.distinct < cut][-1:].tolist()
    return np.unique(cuts)
