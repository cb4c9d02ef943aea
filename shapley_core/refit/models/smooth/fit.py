"""The smooth model of one period: its equations, and any coalition's predictions from them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shapley_core.refit.evaluation import NO_UNIT
from shapley_core.refit.models.fixed import FixedModel
from shapley_core.refit.models.smooth.basis import Basis
from shapley_core.refit.models.smooth.chances import (
    case_control_sample,
    chances_of,
    logistic_curves,
)
from shapley_core.refit.models.smooth.pairs import Products, no_products, with_pairs
from shapley_core.refit.models.smooth.ridge import NormalEquations
from shapley_core.refit.models.smooth.training import CHUNK_CELLS, Ridge, TrainingRows, chunks
from shapley_core.refit.problem import Problem
from shapley_core.support.arrays import Floats, Ints

KEPT_CELLS = 10_000_000
CACHED_CELLS = 60_000  # coalitions x rows that stay in the processor's cache


@dataclass(frozen=True, eq=False)
class SmoothFit:
    """A ridge regression for each of some folds. The terms of pairs come after the columns' own."""

    problem: Problem
    basis: Basis
    products: Products
    ridges: list[Ridge]

    @classmethod
    def trained(cls, problem: Problem, most_terms: int, *, pairs: bool) -> "SmoothFit":
        """Fit without each fold, and on all rows."""
        basis = Basis.of(problem.columns, most_terms, problem.has_classes)
        rows = TrainingRows(problem, basis, np.arange(len(problem.target)))
        ridges = rows.ridges()
        found = with_pairs(rows, ridges) if pairs else (no_products(rows, ridges), ridges)
        return cls(problem, basis, *found)

    def view(self, problem: Problem, folds: Ints) -> "SmoothFit":
        """These folds' fits, for the same training rows with fewer columns or other query rows."""
        names = [column.name for column in self.problem.columns]
        kept = np.isin(names, [column.name for column in problem.columns])
        is_main, is_product = kept[self.basis.columns], kept[self.products.columns].all(axis=0)
        places = [at for at, ridge in enumerate(self.ridges) if ridge.fold in folds]
        ridges = [self.ridges[at] for at in places]
        if not kept.all():
            terms = np.flatnonzero(np.append(is_main, is_product))
            ridges = [ridge.of_terms(terms) for ridge in ridges]
        products = Products(
            (kept.cumsum() - 1)[self.products.columns[:, is_product]],
            self.products.loadings[places][:, :, is_main][..., is_product],
        )
        parts = [part for part, is_kept in zip(self.basis.parts, kept, strict=True) if is_kept]
        return SmoothFit(problem, Basis(parts), products, ridges)

    @property
    def n_terms(self) -> int:
        return self.basis.size + len(self.products)

    @cached_property
    def equations(self) -> NormalEquations:
        columns = np.hstack([[self.basis.columns] * 2, self.products.columns])
        return NormalEquations(
            np.array([ridge.gram for ridge in self.ridges]),
            np.array([ridge.cross for ridge in self.ridges]),
            self.problem.features[columns],
        )

    def terms(self, fold: int, columns: list[Floats] | Floats) -> Floats:
        """Expand each column's values into (rows, terms), centred as one of `ridges` has them."""
        means, terms = self.ridges[fold].means, self.basis.terms(columns, len(self.products))
        main, size = terms[:, : self.basis.size], self.basis.size
        main -= means[:size]
        terms[:, size:] = self.products.terms(fold, main) - means[size:]
        return terms

    @cached_property
    def ends(self) -> tuple[Floats, Floats, Floats]:
        """The empty and the full coalition's coefficients, and what each player explains alone."""
        lineup, everyone = self.problem.lineup, np.ones(self.problem.n_players, bool)
        none, alone = self.equations.marginals(lineup.held_by(~everyone))
        gains = np.einsum("pfto,fto->p", alone[lineup.player_slice], self.equations.cross)
        return none, self.equations.solve(lineup.held_by(everyone[None]))[0], gains.clip(1e-300)

    def query_terms(self) -> Iterator[tuple[int, Ints, Floats]]:
        """Yield (fold, query rows, their centred terms), kept unless the table is large."""
        if self.problem.shape[0] * self.n_terms <= KEPT_CELLS:
            return iter(self._kept_query_terms)
        return self._query_terms()

    @cached_property
    def _kept_query_terms(self) -> list[tuple[int, Ints, Floats]]:
        return list(self._query_terms())

    def _query_terms(self) -> Iterator[tuple[int, Ints, Floats]]:
        query_folds = self.problem.evaluation.query_folds
        for fold, ridge in enumerate(self.ridges):
            for rows in chunks(np.flatnonzero(query_folds == ridge.fold), self.n_terms):
                yield fold, rows, self.terms(fold, [c.query[rows] for c in self.problem.columns])

    def predict(self, coefficients: Floats, *, floored: bool = True) -> Floats:
        """Predict (coalitions, query rows, outputs) from (coalitions, folds, terms, outputs)."""
        curves = self.curves(coefficients)
        predictions = np.empty((len(coefficients), self.problem.shape[0], coefficients.shape[3]))
        for fold, rows, terms in self.query_terms():
            found = fits(coefficients[:, fold], terms)
            predictions[:, rows] = self.of_fits(found, curves[:, fold], floored=floored)
        return predictions

    def curves(self, coefficients: Floats) -> Floats:
        """The intercepts and slopes on the centred fits, as (coalitions, folds, 2, outputs)."""
        curves = np.ones((*coefficients.shape[:2], 2, coefficients.shape[3]))
        curves[:, :, 0] = [ridge.intercept for ridge in self.ridges]
        for fold, ridge in enumerate(self.ridges if self.problem.has_classes else ()):
            terms, inside, weights = self._for_curves[fold]
            step = max(CACHED_CELLS // len(terms), 1)
            for start, output in np.ndindex(-(-len(curves) // step), coefficients.shape[3]):
                some = slice(start * step, (start + 1) * step)
                own = coefficients[some, fold, :, output]
                curves[some, fold, :, output] = logistic_curves(
                    own @ terms.T, inside[:, output], weights, np.vecdot(own @ ridge.penalty, own)
                ).T
        return curves

    def of_fits(self, centred: Floats, curves: Floats, *, floored: bool = True) -> Floats:
        """Turn centred fits, as (coalitions, rows, outputs), into quantities or chances."""
        if self.problem.has_classes:
            return chances_of(centred, curves)
        centred += curves[:, :1]
        return np.maximum(centred, self.floor, out=centred) if floored else centred

    @cached_property
    def floor(self) -> float:
        """The least prediction: zero for a quantity that is never negative."""
        return 0.0 if self.problem.is_never_negative else -np.inf

    @cached_property
    def _for_curves(self) -> list[tuple[Floats, Floats, Floats]]:
        """Each fold's sample of training rows: their centred terms, target and weights."""
        problem, found = self.problem, []
        rows = TrainingRows(problem, self.basis, np.arange(len(problem.target)))
        for fold, ridge in enumerate(self.ridges):
            train = np.flatnonzero(weights := rows.weights_in(ridge))
            some, weights = case_control_sample(problem.target[train].argmax(1), weights[train])
            terms = self.terms(fold, [column.train[train[some]] for column in problem.columns])
            found.append((terms, rows.target[train[some]], weights))
        return found


def fits(coefficients: Floats, terms: Floats) -> Floats:
    """Multiply (coalitions, terms, outputs) by (rows, terms), into (coalitions, rows, outputs)."""
    count, size, outputs = coefficients.shape
    return (coefficients.mT.reshape(-1, size) @ terms.T).reshape(count, outputs, -1).mT


class FittedSmooth(FixedModel):
    def __init__(self, trained: SmoothFit) -> None:
        super().__init__(trained.problem)
        self.fit = trained.view(trained.problem, np.array([NO_UNIT]))
        self.coefficients = self.fit.ridges[0].coefficients[None]
        self.curves = self.fit.curves(self.coefficients[None])[:, 0]
        self.quick_predictions = int(np.clip(5_000_000 // self.fit.n_terms, 30_000, 100_000))

    def __call__(self, table: Floats) -> Floats:
        centred = fits(self.coefficients, self.fit.terms(0, table.T))
        return self.problem.outputs.predictions(self.fit.of_fits(centred, self.curves)[0])

    @cached_property
    def is_additive(self) -> bool:
        """Whether it is a plain sum of curves: without pairs, chances, or a floor that it meets."""
        is_plain = not (self.problem.has_classes or len(self.fit.products))
        return is_plain and self._fitted.min() > self.fit.floor

    @property
    def quick_rows(self) -> int | None:
        return CHUNK_CELLS // self.fit.n_terms if self.is_additive else super().quick_rows

    def shap_values(self, table: Floats) -> Floats:
        """SHAP values. In a sum of curves, each is its curve's height over the curve's mean."""
        if not self.is_additive or self(table).min() <= self.fit.floor:
            return super().shap_values(table)
        effects = self.fit.terms(0, table.T)[:, :, None] * self.coefficients
        return self.by_feature(effects, self.problem.features[self.fit.basis.columns])
