"""Finds the pairs of columns that work together, as products of a few factors of each.

In each fold, a robust score test compares every product with the full model's residual, and the
clear ones join the regression. That is repeated for as long as it helps the held-out rows. A round
takes all that pass, so that a column and its copy get the same pairs.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import block_diag
from scipy.special import chdtri

from shapley_core.refit.models.smooth.chances import chances_of, logistic_curves
from shapley_core.refit.models.smooth.training import Ridge, TrainingRows, chunks
from shapley_core.support.arrays import Floats, Ints, Mask, some_rows

MOST_ROWS, MOST_CELLS = 6_000, 6_000_000  # that are searched
LARGEST_FACTOR = 4.0  # standard deviations; a product of two wild cells would be wilder still
FALSE_ALARMS = 1.0  # products that may pass by chance in one search
IN_A_PAIR = 0.02  # the p-value at which a pair that is in gets a further product
ROUNDS, PER_ROUND = 5, 12
LEAST_GAIN = 0.004  # of the held-out squared error, for a round to count
SAME_FACTOR = 0.98  # a correlation
SHRINK = 2.0
CANDIDATES, PROMISING = 48, 0.15


@dataclass(frozen=True, eq=False)
class Products:
    """The terms that pairs add. Each multiplies two factors, which are linear in the main terms."""

    columns: Ints  # (2, products)
    loadings: Floats  # (folds, 2, main terms, products); zero in a fold that did not choose it

    def __len__(self) -> int:
        return self.columns.shape[1]

    def terms(self, fold: int, centred: Floats) -> Floats:
        """Turn a fold's centred main terms into (rows, products)."""
        first, second = _clipped(centred @ self.loadings[fold])
        return first * second


def with_pairs(rows: TrainingRows, ridges: list[Ridge]) -> tuple[Products, list[Ridge]]:
    """The products that help, and the regressions with them as their last terms."""
    searches = _searches(rows, ridges) if len(ridges) > 1 and len(rows.basis.parts) > 1 else []
    chosen = sorted({pair for search in searches for pair in search.penalties})
    if not chosen:
        return no_products(rows, ridges), ridges
    factors = np.array(chosen).T
    loadings = [
        search.loadings[:, factors].swapaxes(0, 1) * [pair in search.penalties for pair in chosen]
        for search in searches
    ]
    products = Products(searches[0].columns[factors], np.array(loadings))
    weights = [rows.weights_in(ridge) for ridge in ridges]
    sums = np.zeros(
        (len(ridges), len(chosen), rows.basis.size + len(chosen) + 1 + len(rows.target.T))
    )
    for part in chunks(np.arange(len(rows.rows)), rows.basis.size):
        main, rest = rows.terms(part), np.column_stack([rows.target[part], np.ones(len(part))])
        for fold, ridge in enumerate(ridges):
            new = products.terms(fold, main - ridge.means)
            weighted = new.T * weights[fold][part]
            sums[fold] += np.hstack([weighted @ main, weighted @ new, weighted @ rest])
    return products, [
        ridge.extended(own, weight.sum(), np.array([search.penalties.get(p, 1) for p in chosen]))
        for ridge, own, weight, search in zip(ridges, sums, weights, searches, strict=True)
    ]


def no_products(rows: TrainingRows, ridges: list[Ridge]) -> Products:
    return Products(np.zeros((2, 0), np.int64), np.zeros((len(ridges), 2, rows.basis.size, 0)))


def _searches(rows: TrainingRows, ridges: list[Ridge]) -> list["Search"]:
    """Each regression's search, after the last round that helped; none if the first did not."""
    most = min(MOST_ROWS, MOST_CELLS // rows.basis.size // len(rows.target.T))
    if len(rows.rows) > most:
        rows = TrainingRows(rows.problem, rows.basis, some_rows(len(rows.rows), most))
        if len(sampled := rows.ridges()) < len(ridges):  # a fold of a few rows was missed
            return []
        ridges = sampled
    terms = rows.terms(slice(None))
    searches, n_rounds = [Search.start(rows, terms, ridge) for ridge in ridges[:-1]], 0
    while n_rounds < ROUNDS:
        further = [search.further() for search in searches]
        before, after = (sum(search.loss for search in each) for each in (searches, further))
        if after >= (1 - LEAST_GAIN) * before:
            break
        searches, n_rounds = further, n_rounds + 1
    if not n_rounds:
        return []
    whole = Search.start(rows, terms, ridges[-1])
    for _ in range(n_rounds):
        whole = whole.further()
    return [*searches, whole]


@dataclass(frozen=True, eq=False)
class Search:
    """One fold's search. Arrays have all the rows, of which those left out weigh nothing."""

    rows: TrainingRows
    main: Floats  # (rows, main terms)
    added: Floats  # (rows, products)
    ridge: Ridge
    columns: Ints  # (factors,)
    loadings: Floats  # (main terms, factors)
    factors: Floats  # (rows, factors)
    penalties: dict[tuple[int, int], float]  # of the products so far, by their factors
    residuals: Floats  # (rows, outputs)

    @classmethod
    def start(cls, rows: TrainingRows, main: Floats, ridge: Ridge) -> "Search":
        coefficients, weights = ridge.coefficients, rows.weights_in(ridge)
        covariances = (ridge.gram - ridge.penalty) / weights.sum()
        own, factors = [], []
        for part, place in zip(rows.basis.parts, rows.basis.places, strict=True):
            own.append(_factors(part.factors(), coefficients[place], covariances[place, place]))
            factors.append(main[:, place] @ own[-1] - ridge.means[place] @ own[-1])
        columns = np.repeat(np.arange(len(own)), [each.shape[1] for each in own])
        none, clipped = main[:, :0], _clipped(np.hstack(factors))
        residuals = _residuals(rows, main, none, ridge, coefficients)
        return cls(rows, main, none, ridge, columns, block_diag(*own), clipped, {}, residuals)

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
        first, second, prices = self._candidates(pulls[weights > 0], spreads[weights > 0])
        new = self.factors[:, first] * self.factors[:, second]
        unexplained = self._unexplained(new, weights)
        variances = np.maximum(np.square(spreads) @ np.square(unexplained), 1e-300)
        statistics = np.square(unexplained.T @ pulls).sum(axis=1) / variances
        if not (best := _largest(statistics - prices, PER_ROUND) & (statistics > prices)).any():
            return self
        # The prior's variance is the square of the coefficient that the product would get alone.
        penalties = SHRINK * (weights @ np.square(unexplained[:, best])) / statistics[best]
        penalties *= pulls.shape[1]
        others = self.main, self.added, new[:, best], self.rows.target, np.ones((len(new), 1))
        sums = np.hstack([(new.T[best] * weights) @ each for each in others])
        ridge, added = self.ridge.extended(sums, weights.sum(), penalties), np.hstack(others[1:3])
        pairs = zip(first[best].tolist(), second[best].tolist(), strict=True)
        return replace(
            self,
            added=added,
            ridge=ridge,
            penalties=self.penalties | dict(zip(pairs, penalties, strict=True)),
            residuals=_residuals(self.rows, self.main, added, ridge, ridge.coefficients),
        )

    def _candidates(self, pulls: Floats, spreads: Floats) -> tuple[Ints, Ints, Floats]:
        """The two factors of each product that is worth a closer test, and what it must reach."""
        factors, columns = self.factors[self.rows.folds != self.ridge.fold], self.columns
        squared_scores = sum(np.square((factors.T * pull) @ factors) for pull in pulls.T)
        squares = np.square(factors) * spreads[:, None]
        statistics = squared_scores / np.maximum(squares.T @ squares, 1e-300)
        is_open, is_known = columns[:, None] < columns, np.zeros((columns[-1] + 1,) * 2, bool)
        price = chdtri(len(pulls.T), min(FALSE_ALARMS / is_open.sum(), IN_A_PAIR))
        for a, b in self.penalties:
            is_open[a, b], is_known[columns[a], columns[b]] = False, True
        prices = np.where(is_known[columns][:, columns], chdtri(len(pulls.T), IN_A_PAIR), price)
        promise = np.where(is_open, statistics / prices, 0)
        first, second = np.nonzero(_largest(promise, CANDIDATES) & (promise > PROMISING))
        return first, second, prices[first, second]

    def _unexplained(self, new: Floats, weights: Floats) -> Floats:
        """What is left of new terms, once they are regressed on those that the model has."""
        new = new - weights @ new / weights.sum()
        weighted = new * weights[:, None]
        slopes = np.linalg.solve(
            self.ridge.gram, np.vstack([self.main.T @ weighted, self.added.T @ weighted])
        )
        return new - _fitted(self.main, self.added, self.ridge, slopes)


def _largest(amounts: Floats, count: int) -> Mask:
    """Mark the `count` largest, and any that tie with the last of them."""
    cut = np.sort(amounts, axis=None)[-count:].min(initial=np.inf)
    return amounts >= cut - 1e-9 * abs(cut) if amounts.size else amounts > 0


def _fitted(main: Floats, added: Floats, ridge: Ridge, coefficients: Floats) -> Floats:
    of_main, of_added = np.split(coefficients, [main.shape[1]])
    return main @ of_main + added @ of_added - ridge.means @ coefficients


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


def _residuals(
    rows: TrainingRows, main: Floats, added: Floats, ridge: Ridge, coefficients: Floats
) -> Floats:
    fits = _fitted(main, added, ridge, coefficients)
    if not rows.problem.has_classes:
        return rows.target - ridge.intercept - fits
    weights, penalties = (
        rows.weights_in(ridge),
        np.vecdot(coefficients.T @ ridge.penalty, coefficients.T),
    )
    curves = [
        logistic_curves(fit[None], inside, weights, penalty)[:, 0]
        for fit, inside, penalty in zip(fits.T, rows.target.T, penalties, strict=True)
    ]
    return rows.target - chances_of(fits[None], np.transpose(curves)[None])[0]


def _clipped(factors: Floats) -> Floats:
    return np.clip(factors, -LARGEST_FACTOR, LARGEST_FACTOR, out=factors)
