"""Finds the pairs of columns that work together, as products of a few factors of each.

In each fold, a robust score test compares every product with the full model's residual, and the
clear ones join the regression. That is repeated for as long as it helps the held-out rows. A round
takes all that pass, so that a column and its copy get the same pairs.
"""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import or_

import numpy as np
from scipy.linalg import block_diag
from scipy.special import chdtri

from shapley_core.refit.models.smooth.chances import binned, chances_of, logistic_curves
from shapley_core.refit.models.smooth.training import Map, Ridge, TrainingRows
from shapley_core.support.arrays import Floats, Ints, Mask, chunks, some_rows

MOST_ROWS, MOST_CELLS = 6_000, 6_000_000  # that are searched
LARGEST_FACTOR = 4.0  # standard deviations; a product of two wild cells would be wilder still
FALSE_ALARMS = 1.0  # products that may pass by chance in one search
IN_A_PAIR = 0.02  # the p-value at which a pair that is in gets a further product
ROUNDS, PER_ROUND = 5, 12
LEAST_GAIN = 0.004  # of the held-out squared error, for a round to count
SAME_FACTOR = 0.98  # a correlation
SHRINK = 2.0
TIE = 1e-4  # relative; wide enough for single precision
CANDIDATES, PROMISING = 48, 0.15
CACHED_CELLS = 100_000  # rows x products that stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Products:
    """The terms that pairs add. Each multiplies two factors, which are linear in the main terms.

    A term belongs to the same two columns in every fold, but each fold has its own factors.
    """

    columns: Ints  # (2, products)
    factors: Ints  # (folds, 2, products); the first factor is zero, for a term that a fold lacks
    loadings: Floats  # (folds, factors, main terms)

    @classmethod
    def none(cls, n_folds: int, n_terms: int) -> "Products":
        factors = np.zeros((n_folds, 2, 0), np.int64)
        return cls(factors[0], factors, np.zeros((n_folds, 1, n_terms)))

    def __len__(self) -> int:
        return self.columns.shape[1]

    def terms(self, fold: int, centred: Floats) -> Floats:
        """Turn a fold's centred main terms into (rows, products)."""
        factors, (first, second) = _clipped(self.loadings[fold] @ centred.T), self.factors[fold]
        return (factors[first] * factors[second]).T


def with_pairs(rows: TrainingRows, ridges: list[Ridge], each: Map) -> tuple[Products, list[Ridge]]:
    """The products that help, and the regressions with them as their last terms."""
    can_search = len(ridges) > 1 and len(rows.basis.parts) > 1
    searches = _searches(rows, ridges, each) if can_search else []
    if not any(search.penalties for search in searches):
        return Products.none(len(ridges), rows.basis.size), ridges
    products, penalties = _laid_out(searches)
    weights = [rows.weights_in(ridge) for ridge in ridges]

    def inner_products(part: Ints) -> Floats:
        main, rest = rows.terms(part), np.column_stack([rows.target[part], np.ones(len(part))])
        by_fold = []
        for fold, ridge in enumerate(ridges):
            new = products.terms(fold, main - ridge.means)
            weighted = new.T * weights[fold][part]
            by_fold.append(np.hstack([weighted @ main, weighted @ new, weighted @ rest]))
        return np.array(by_fold)

    parts = chunks(np.arange(len(rows.rows)), len(products), CACHED_CELLS)
    sums = reduce(np.add, each(inner_products, parts))
    return products, list(map(Ridge.extended, ridges, sums, map(np.sum, weights), penalties))


def _laid_out(searches: list["Search"]) -> tuple[Products, Floats]:
    """The searches' products, and their penalties as (folds, products).

    Two columns get as many terms as they have in any one fold.
    """
    owners = searches[0].columns
    counts = [Counter((owners[a], owners[b]) for a, b in search.penalties) for search in searches]
    pairs = sorted(reduce(or_, counts).elements())
    used = np.unique([factors for search in searches for factors in search.penalties])
    factors, penalties = np.zeros((len(searches), 2, len(pairs)), np.int64), []
    for search, own in zip(searches, factors, strict=True):
        penalties.append(np.ones(len(pairs)))
        for (a, b), penalty in search.penalties.items():
            first = pairs.index((owners[a], owners[b]))
            free = first + own[0, first:].argmin()
            own[:, free], penalties[-1][free] = 1 + used.searchsorted([a, b]), penalty
    loadings = [np.pad(search.loadings.T[used], ((1, 0), (0, 0))) for search in searches]
    return Products(np.transpose(pairs), factors, np.array(loadings)), np.array(penalties)


def _searches(rows: TrainingRows, ridges: list[Ridge], each: Map) -> list["Search"]:
    """Each regression's search, after the last round that helped; none if the first did not."""
    most = min(MOST_ROWS, MOST_CELLS // rows.basis.size // len(rows.target.T))
    if len(rows.rows) > most:
        rows = TrainingRows(rows.problem, rows.basis, some_rows(len(rows.rows), most))
        if len(sampled := rows.ridges(each)) < len(ridges):  # a fold of a few rows was missed
            return []
        ridges = sampled
    start = partial(Search.start, rows, rows.terms(slice(None)))
    searches, n_rounds = list(each(start, ridges[:-1])), 0
    while n_rounds < ROUNDS:
        further = list(each(Search.further, searches))
        before, after = (sum(search.loss for search in own) for own in (searches, further))
        if after >= (1 - LEAST_GAIN) * before:
            break
        searches, n_rounds = further, n_rounds + 1
    if not n_rounds:
        return []
    whole = start(ridges[-1])
    for _ in range(n_rounds):
        whole = whole.further()
    return [*searches, whole]


@dataclass(frozen=True, eq=False)
class Search:
    """One fold's search. Arrays have all the rows, of which those left out weigh nothing."""

    rows: TrainingRows
    terms: Floats  # (rows, main terms and then products)
    ridge: Ridge
    columns: Ints  # (factors,)
    loadings: Floats  # (main terms, factors)
    factors: Floats  # (factors, rows)
    penalties: dict[tuple[int, int], float]  # of the products so far, by their factors
    residuals: Floats  # (rows, outputs)

    @classmethod
    def start(cls, rows: TrainingRows, main: Floats, ridge: Ridge) -> "Search":
        coefficients, weights = ridge.coefficients, rows.weights_in(ridge)
        covariances = (ridge.gram - ridge.penalty) / weights.sum()
        own, factors = [], []
        for part, place in zip(rows.basis.parts, rows.basis.places, strict=True):
            own.append(_factors(part.factors(), coefficients[place], covariances[place, place]))
            factors.append(own[-1].T @ (main[:, place] - ridge.means[place]).T)
        columns = np.repeat(np.arange(len(own)), [each.shape[1] for each in own])
        clipped, residuals = _clipped(np.vstack(factors)), _residuals(rows, main, ridge)
        return cls(rows, main, ridge, columns, block_diag(*own), clipped, {}, residuals)

    @property
    def loss(self) -> float:
        """The squared error of the rows that are left out."""
        weights = self.rows.weights * (self.rows.folds == self.ridge.fold)
        return float(weights @ np.square(self.residuals).sum(axis=1))

    def further(self) -> "Search":
        """The search after one more round."""
        weights = self.rows.weights_in(self.ridge)
        pulls = weights[:, None] * self.residuals
        spreads = np.sqrt(np.square(pulls).mean(axis=1))
        first, second, prices = self._candidates(pulls, spreads)
        new = (self.factors[first] * self.factors[second]).T
        unexplained = self._unexplained(new, weights)
        variances = np.maximum(np.square(spreads) @ np.square(unexplained), 1e-300)
        statistics = np.square(unexplained.T @ pulls).sum(axis=1) / variances
        if not (best := largest(statistics - prices, PER_ROUND) & (statistics > prices)).any():
            return self
        # The prior's variance is the square of the coefficient that the product would get alone.
        penalties = SHRINK * (weights @ np.square(unexplained[:, best])) / statistics[best]
        penalties *= pulls.shape[1]
        terms, weighted = np.vstack([self.terms.T, new.T[best]]).T, new.T[best] * weights
        sums = np.column_stack([weighted @ terms, weighted @ self.rows.target, weighted.sum(1)])
        ridge = self.ridge.extended(sums, weights.sum(), penalties)
        pairs = zip(first[best].tolist(), second[best].tolist(), strict=True)
        return replace(
            self,
            terms=terms,
            ridge=ridge,
            penalties=self.penalties | dict(zip(pairs, penalties, strict=True)),
            residuals=_residuals(self.rows, terms, ridge),
        )

    def _candidates(self, pulls: Floats, spreads: Floats) -> tuple[Ints, Ints, Floats]:
        """The two factors of each product that is worth a closer test, and what it must reach."""
        # Single precision will do for a first sifting, once the target's unit is taken out.
        factors, columns, unit = self.factors.astype(np.float32), self.columns, spreads.max() or 1
        by_output = (pulls.T / unit).astype(np.float32)
        squared_scores = sum(np.square((factors * pull) @ factors.T) for pull in by_output)
        squares = np.square(factors) * (spreads / unit).astype(np.float32)
        statistics = squared_scores / np.maximum(squares @ squares.T, 1e-30)
        is_open, is_known = columns[:, None] < columns, np.zeros((columns[-1] + 1,) * 2, bool)
        price = chdtri(len(pulls.T), min(FALSE_ALARMS / is_open.sum(), IN_A_PAIR))
        for a, b in self.penalties:
            is_open[a, b], is_known[columns[a], columns[b]] = False, True
        prices = np.where(is_known[columns][:, columns], chdtri(len(pulls.T), IN_A_PAIR), price)
        promise = np.where(is_open, statistics / prices, 0)
        first, second = np.nonzero(largest(promise, CANDIDATES) & (promise > PROMISING))
        return first, second, prices[first, second]

    def _unexplained(self, new: Floats, weights: Floats) -> Floats:
        """What is left of new terms, once they are regressed on those that the model has."""
        left = new - weights @ new / weights.sum()
        slopes = self.ridge.solve(self.terms.T @ (left * weights[:, None]))
        left -= _fitted(self.terms, self.ridge, slopes)
        return left


def largest(amounts: Floats, count: int) -> Mask:
    """Mark the `count` largest, and any that tie with the last of them."""
    cut = np.sort(amounts, axis=None)[-count:].min(initial=np.inf)
    return amounts >= cut - TIE * abs(cut) if amounts.size else amounts > 0


def _fitted(terms: Floats, ridge: Ridge, coefficients: Floats) -> Floats:
    fits = (coefficients.T @ terms.T).T  # laid out by column, as the terms are
    fits -= ridge.means @ coefficients
    return fits


def _factors(usual: Floats, coefficients: Floats, covariances: Floats) -> Floats:
    """A column's `usual` factors and its own fitted effect, as loadings of variance one.

    One that does not vary, or repeats the first, is zero.
    """
    strongest = np.vecdot(coefficients.T @ covariances, coefficients.T).argmax()
    loadings = np.column_stack([usual, coefficients[:, strongest]])
    products = loadings.T @ covariances @ loadings
    spreads = np.sqrt(np.maximum(products.diagonal(), 0))
    is_used = spreads > 1e-6 * np.abs(loadings).max(axis=0)
    is_used[1:] &= np.abs(products[0, 1:]) < SAME_FACTOR * spreads[0] * spreads[1:] + 1e-300
    loadings = np.divide(loadings, spreads, out=np.zeros_like(loadings), where=is_used)
    return loadings if len(loadings) > 2 else loadings[:, :1]


def _residuals(rows: TrainingRows, terms: Floats, ridge: Ridge) -> Floats:
    fits = _fitted(terms, ridge, coefficients := ridge.coefficients)
    if not rows.problem.has_classes:
        return rows.target - ridge.intercept - fits
    penalties = np.vecdot(coefficients.T @ ridge.penalty, coefficients.T)
    seen = binned(fits.T[None], rows.target.T, rows.weights_in(ridge), penalties)
    return rows.target - chances_of(fits[None], logistic_curves(seen).swapaxes(0, 1))[0]


def _clipped(factors: Floats) -> Floats:
    return np.clip(factors, -LARGEST_FACTOR, LARGEST_FACTOR, out=factors)
