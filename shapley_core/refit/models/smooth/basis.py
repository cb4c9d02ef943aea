"""Columns as the terms of a penalised spline (P-spline), with the penalty on their coefficients.

No term looks at the target, and no penalty at another column, so one Gram matrix and one penalty
serve every coalition.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shapley_core.data.columns import UNSEEN
from shapley_core.limits import MAX_LEVELS
from shapley_core.refit.problem import Column
from shapley_core.support.arrays import Floats, Ints

KNOTS = 8
MOST_TERMS = MAX_LEVELS + 1  # of one column: every level, and the blank
BY_RANGE = 3.0  # how much more than rows a number's range counts in placing the knots
TAIL = 0.005  # of the rows at each end, and at least one, that may be wild
REACH = 1.0  # how far the line goes on past the rest, as a multiple of their range
LINE_PENALTY = 1.0
BEND_PENALTY = 2.5  # times the cube root of the rows
TREND_PENALTY = 0.1  # times their square root
STIFFNESSES = np.array([0.3, 1, 3, 10, 30])  # multiples of those two, equally likely beforehand
YES_NO_STIFFNESS = 15  # the logistic curve that follows does most of the bending
LEVEL_PENALTY = 2.0
FEW_LEVELS = 5
BLANK = -2


@dataclass(frozen=True, eq=False)
class Moments:
    """The sums of one column's terms over the rows of one fit, by weights that count as rows."""

    sums: Floats  # (terms,)
    gram: Floats  # (terms, terms), centred
    cross: Floats  # (terms, outputs): inner products with the centred target
    spread: float  # the target's sum of squares
    n_rows: float


class Curve:
    """A number: a straight line, hat functions at its knots, and a marker for blanks."""

    def __init__(self, values: Floats, most_terms: int, for_classes: bool) -> None:
        self.for_classes = for_classes
        by_range = 0 if for_classes else BY_RANGE  # a chance is flat in the tails
        known = np.sort(values[~np.isnan(values)])
        distinct, counts = np.unique(known, return_counts=True)
        self.marks_blanks = 0 < len(known) < len(values)
        self.knots, self.limits, self.centre, self.spread = distinct[:0], (0.0, 0.0), 0.0, 1.0
        if len(distinct) > 1:
            wild = max(int(TAIL * len(known)), 1)
            low, high = known[[wild, -1 - wild]]
            if not low < high:  # nearly constant, so its few other values are all that it has
                low, high = known[[0, -1]]
            self.limits = low - REACH * (high - low), high + REACH * (high - low)
            line = np.clip(known, *self.limits)
            self.centre, self.spread = line.mean(), line.std() or 1.0
            inside = (low <= distinct) & (distinct <= high)
            most = min(KNOTS, most_terms - 1)
            self.knots = _knots(distinct[inside], counts[inside], most, by_range)
        self.size = max(len(self.knots), 1) + self.marks_blanks
        self.for_blanks = np.zeros(self.size)
        if len(known):
            self.for_blanks = self.terms(distinct).T @ counts / len(known)
        self.for_blanks[-1] += self.marks_blanks

        self._penalty = np.eye(self.size) * LEVEL_PENALTY
        self._penalty[0, 0] = LINE_PENALTY
        if count := len(self.knots):  # the first hat is left out, as all of them add up to one
            bends, trend = np.diff(np.eye(count), 2, axis=0), np.linspace(-1, 1, count)
            of_hats = BEND_PENALTY * len(values) ** (1 / 3) * bends.T @ bends
            of_hats += TREND_PENALTY * len(values) ** 0.5 * np.outer(trend, trend) / (trend @ trend)
            self._penalty[1:count, 1:count] = of_hats[1:, 1:]

    def terms(self, values: Floats) -> Floats:
        terms, blank = np.zeros((self.size, len(values))), np.isnan(values)
        if len(self.knots):
            place = np.interp(values, self.knots, np.arange(len(self.knots)))
            hats = terms[1 : len(self.knots)]
            np.subtract(place, np.arange(1, len(self.knots))[:, None], out=hats)
            np.maximum(1 - np.abs(hats), 0, out=hats)
        terms[0] = (np.clip(values, *self.limits) - self.centre) / self.spread
        terms[:, blank] = self.for_blanks[:, None]
        return terms.T

    def factors(self) -> Floats:
        """The loadings of the line and of one bend, for products with other columns."""
        loadings = np.eye(self.size, 2) * [1, 0]
        if count := len(self.knots):
            squares = np.square((self.knots - self.centre) / self.spread)
            loadings[1:count, 1] = squares[1:] - squares[0]
        return loadings

    def penalty(self, seen: Moments) -> Floats:
        """The penalty, stiffer where the column alone shows no bend (empirical Bayes)."""
        if not len(self.knots):
            return self._penalty
        hats = slice(1, len(self.knots))
        is_yes_no = self.for_classes and seen.cross.shape[1] == 1
        stiffnesses = STIFFNESSES * (YES_NO_STIFFNESS if is_yes_no else 1)
        tried = np.array([self._penalty] * len(stiffnesses))
        tried[:, hats, hats] *= stiffnesses[:, None, None]
        explained = (np.linalg.solve(seen.gram + tried, seen.cross) * seen.cross).sum(axis=(1, 2))
        deviance = seen.n_rows * np.log(np.maximum(seen.spread - explained, 1e-300))
        deviance += np.linalg.slogdet(seen.gram + tried)[1] - np.linalg.slogdet(tried)[1]
        likelihood, penalty = np.exp((deviance.min() - deviance) / 2), self._penalty.copy()
        penalty[hats, hats] *= np.exp(np.average(np.log(stiffnesses), weights=likelihood))
        return penalty


def _knots(distinct: Floats, counts: Ints, most: int, by_range: float) -> Floats:
    """Place knots along a mix of rows, distinct values and range, so tails and crowds get some."""
    if min(len(distinct), most) < 3:
        return distinct[:0]
    if len(distinct) <= most:
        return distinct
    ranks = (counts.cumsum() - counts / 2) / counts.sum() + np.linspace(0, 1, len(distinct))
    ranks += by_range * (distinct - distinct[0]) / np.ptp(distinct)
    places = np.interp(np.linspace(ranks[0], ranks[-1], most), ranks, np.arange(len(distinct)))
    return distinct[np.unique(np.rint(places).astype(int))]


class Steps:
    """A category: a 0/1 term for each of its commonest levels, of which blank may be one."""

    def __init__(self, values: Floats, most_terms: int) -> None:
        levels, first, counts = np.unique(
            np.nan_to_num(values, nan=BLANK), return_index=True, return_counts=True
        )
        commonest = np.lexsort((first, -counts))[:most_terms]
        self.levels, self.shares = levels[commonest], counts[commonest] / len(values)
        self.size = len(self.levels)

    def terms(self, values: Floats) -> Floats:
        terms = (np.nan_to_num(values, nan=BLANK) == self.levels[:, None]).T
        is_unseen = values[:, None] == UNSEEN  # the average of all levels, and so no effect
        return np.where(is_unseen, self.shares, terms) if is_unseen.any() else terms

    def factors(self) -> Floats:
        """The loadings of the commonest levels, for products with other columns."""
        return np.eye(self.size, min(self.size, FEW_LEVELS))

    def penalty(self, seen: Moments) -> Floats:
        """The penalty of a random effect, which keeps many levels of noise from getting credit.

        Few levels keep a low one: their effect may show only beside other columns.
        """
        most = LEVEL_PENALTY * max(self.size / FEW_LEVELS, 1) ** 3
        return np.eye(self.size) * np.clip(_variance_ratio(seen), LEVEL_PENALTY, most)


def _variance_ratio(seen: Moments) -> float:
    """The variance within levels over the true variance between them, by one-way ANOVA."""
    sizes, cross, n = seen.sums[seen.sums > 0], seen.cross[seen.sums > 0], seen.n_rows
    if not 1 < len(sizes) < n:
        return np.inf
    between = (np.square(cross).sum(axis=1) / sizes).sum()
    within = (seen.spread - between) / (n - len(sizes))
    excess = between - (len(sizes) - 1) * within
    return within * (n - sizes @ sizes / n) / excess if excess > 0 else np.inf


class Basis:
    """The terms of some columns, in their order."""

    def __init__(self, parts: Sequence[Curve | Steps]) -> None:
        self.parts, sizes = parts, [part.size for part in parts]
        self.columns = np.repeat(np.arange(len(parts)), sizes)  # of each term
        ends = np.cumsum(sizes)
        self.places = list(map(slice, ends - sizes, ends))
        self.size = len(self.columns)

    @classmethod
    def of(cls, columns: Sequence[Column], most_terms: int, for_classes: bool) -> "Basis":
        """Learn the knots and levels from the columns' training rows."""
        return cls(
            [
                Steps(c.train, most_terms) if c.levels else Curve(c.train, most_terms, for_classes)
                for c in columns
            ]
        )

    def terms(self, columns: Sequence[Floats] | Floats, spare: int = 0) -> Floats:
        """Expand each column's values into (rows, terms), with room for `spare` more terms."""
        terms = np.empty((self.size + spare, len(columns[0])))
        for part, place, values in zip(self.parts, self.places, columns, strict=True):
            terms[place] = part.terms(values).T
        return terms.T

    def penalty(self, sums: Floats, centred: Floats, n_rows: float) -> Floats:
        """The penalty matrix, from the sums and centred products of the terms and the target."""
        penalty, target = np.zeros((self.size, self.size)), slice(self.size, None)
        spread = centred[target, target].trace()
        for part, own in zip(self.parts, self.places, strict=True):
            seen = Moments(sums[own], centred[own, own], centred[own, target], spread, n_rows)
            penalty[own, own] = part.penalty(seen)
        return penalty


def count_terms(columns: Sequence[Column], most_terms: int) -> int:
    """About how many terms the columns have together, with at most `most_terms` each."""
    return sum(min(column.levels or KNOTS, most_terms) for column in columns)


def terms_each(columns: Sequence[Column], in_all: int) -> int:
    """The most terms that a column may have, for all of them to stay within `in_all`."""
    widths = np.array([column.levels or KNOTS for column in columns])
    totals = np.minimum(widths, np.arange(MOST_TERMS + 1)[:, None]).sum(axis=1)
    return max(int((totals <= in_all).sum()) - 1, 2)
