"""A column's rows in bands that are large enough to compare: its levels, or ranges of a number."""

from collections.abc import Callable, Sequence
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


class Bands:
    """Each band has `fewest` rows in each of `sides`, which are (sides, rows).

    A number has about `count` ranges, equally full on the last side. Rare levels share a band, and
    blanks have one. Rows that are too few even for that have the code `len(labels)`.
    """

    def __init__(
        self, request: Request, column: pd.Series, sides: Mask, fewest: int, count: int
    ) -> None:
        self._sides, self._fewest = sides, fewest
        self._ends: list[tuple[float, float]] = []  # of each range: the cut below it, and its top
        if kind_of(column) == "category":
            codes, self.labels = self._levels(column)
        else:
            codes = self._ranges(request, column, count)
            self.labels = [self._span(at, at) for at in range(len(self._ends))]
        if self._has_enough(blank := column.isna().to_numpy()):
            codes[blank] = len(self.labels)
            self.labels.append(MISSING)
        self.codes: Ints = np.where(codes < 0, len(self.labels), codes)

    @property
    def n_ordered(self) -> int:
        """How many of the bands, from the first, are ranges."""
        return len(self._ends)

    def label(self, bands: Sequence[int]) -> str:
        """The name of several bands together. Neighbouring ranges join."""
        ranges = np.array(sorted(band for band in bands if band < self.n_ordered), int)
        runs = np.split(ranges, 1 + np.flatnonzero(np.diff(ranges) > 1)) if len(ranges) else []
        parts = [self._span(run[0], run[-1]) for run in runs]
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

    def _ranges(self, request: Request, column: pd.Series, count: int) -> Ints:
        self._is_date = kind_of(column) == "date"
        self._say: Callable[[float], str] = (
            _day if self._is_date else cells_of(request, column.name)
        )
        values = np.floor(to_numbers(column)) if self._is_date else to_numbers(column)
        known = ~np.isnan(values)
        if not self._has_enough(known):
            return np.full(len(values), -1)
        self._distinct = distinct = np.unique(values[known])
        cuts = distinct[:-1]
        if len(distinct) > count + 1:
            rounds = not (self._is_date or request.clock_of(column.name))
            cuts = _cuts(np.sort(values[known & self._sides[-1]]), distinct, count, rounds)
        counts = self._counts(np.where(known, cuts.searchsorted(values), -1), len(cuts) + 1)
        kept, since, left = [], 0 * counts[0], counts.sum(axis=0)
        for cut, own in zip(cuts, counts, strict=False):  # a thin range joins the next
            since, left = since + own, left - own
            if min(since.min(), left.min()) >= self._fewest:
                kept.append(cut)
                since = 0 * since
        self._ends = list(zip([-np.inf, *kept], [*kept, np.inf], strict=True))
        return np.where(known, np.searchsorted(kept, values), -1)

    def _span(self, first: int, last: int) -> str:
        (below, _), (_, top), distinct = self._ends[first], self._ends[last], self._distinct
        held = distinct[(distinct > below) & (distinct <= top)]
        say = self._say
        if len(held) == 1 or len(held) == len(distinct):
            return say(held[0]) if len(held) == 1 else f"not {MISSING}"
        if below == -np.inf:
            return f"up to {say(top)}"
        if top == np.inf:
            return f"{'after' if self._is_date else 'over'} {say(below)}"
        are_counts = self._is_date or ((distinct % 1 == 0).all() and abs(top) < 3_000)
        return f"from {say(below + are_counts)} to {say(top)}"


def _day(days: float) -> str:
    return str((EPOCH + days * DAY).date())


def _cuts(ordered: Floats, distinct: Floats, count: int, rounds: bool) -> Floats:
    """Cuts near the quantiles. A value that fills a band by itself is cut off on both sides."""
    places = (np.arange(1, count)[:, None] + [-LEEWAY, 0, LEEWAY]) * len(ordered) // count
    cuts = []
    for low, middle, high in ordered[places.astype(int)].tolist():
        if low < high and rounds:
            coarsest = -ceil(log10(max(abs(low), abs(high))))
            tried = (round(middle, digits) + 0.0 for digits in range(coarsest, coarsest + 17))
            middle = next((cut for cut in tried if low <= cut <= high), middle)
        cuts.append(middle)
        if np.count_nonzero(ordered == middle) > len(ordered) / count:
            cuts += distinct[distinct < middle][-1:].tolist()
    return np.unique(cuts)
