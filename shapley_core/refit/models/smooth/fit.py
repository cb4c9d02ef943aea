"""The smooth model of one period: its equations, and any coalition's predictions from them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, hstack

from shapley_core.refit.evaluation import NO_UNIT
from shapley_core.refit.models.fixed import FixedModel
from shapley_core.refit.models.smooth.basis import Basis
from shapley_core.refit.models.smooth.chances import (
    Binned,
    binned,
    case_control_sample,
    chances_of,
    logistic_curves,
)
from shapley_core.refit.models.smooth.grids import Grid
from shapley_core.refit.models.smooth.pairs import Products, with_pairs
from shapley_core.refit.models.smooth.ridge import NormalEquations
from shapley_core.refit.models.smooth.training import Map, Ridge, TrainingRows
from shapley_core.refit.problem import Problem
from shapley_core.support.arrays import CHUNK_CELLS, Floats, Ints, chunks

KEPT_CELLS = 10_000_000
CACHED_CELLS = 60_000  # coalitions x rows that stay in the processor's cache


@dataclass(frozen=True, eq=False)
class SmoothFit:
    """A ridge regression for some folds. Its terms are the columns', the pairs', the grids'."""

    problem: Problem
    basis: Basis
    products: Products
    ridges: list[Ridge]
    grids: tuple[Grid, ...] = ()

    @classmethod
    def trained(
        cls, problem: Problem, most_terms: int, *, pairs: bool, each: Map = map
    ) -> "SmoothFit":
        """Fit without each fold, and on all rows."""
        basis = Basis.of(problem.columns, most_terms, problem.has_classes)
        rows = TrainingRows(problem, basis, np.arange(len(problem.target)))
        ridges = rows.ridges(each)
        if pairs:
            return cls(problem, basis, *with_pairs(rows, ridges, each))
        return cls(problem, basis, Products.none(len(ridges), basis.size), ridges)

    def with_grids(self, grids: list[Grid], each: Map = map) -> "SmoothFit":
        """The same regressions, with the cells of these grids as further terms."""
        problem, gridded = self.problem, replace(self, grids=tuple(grids))
        rows = TrainingRows(problem, self.basis, np.arange(len(problem.target)))
        cells = gridded._cells([column.train for column in problem.columns])
        penalties = np.concatenate([np.full(len(grid), grid.penalty) for grid in grids])

        def extended(fold: int, ridge: Ridge) -> Ridge:
            weights = rows.weights_in(ridge)
            weighted = (cells * weights[:, None]).tocsr()
            with_old = np.outer(sizes := weighted.sum(axis=0), ridge.means)
            for part in chunks(np.flatnonzero(weights), self.n_terms):
                with_old += weighted[part].T @ self.terms(fold, problem.training_table(part).T)
            sums = [with_old, (weighted.T @ cells).toarray(), weighted.T @ rows.target, sizes]
            return ridge.extended(np.column_stack(sums), weights.sum(), penalties)

        return replace(gridded, ridges=list(each(extended, range(len(self.ridges)), self.ridges)))

    def view(self, problem: Problem, folds: Ints) -> "SmoothFit":
        """These folds' fits, for the same training rows with fewer columns or other query rows."""
        names = [column.name for column in self.problem.columns]
        kept = np.isin(names, [column.name for column in problem.columns])
        is_main, is_product = kept[self.basis.columns], kept[self.products.columns].all(axis=0)
        places = [at for at, ridge in enumerate(self.ridges) if ridge.fold in folds]
        ridges = [self.ridges[at] for at in places]
        if not kept.all():
            terms = np.flatnonzero(kept[self._owners].all(axis=0))
            ridges = [ridge.of_terms(terms) for ridge in ridges]
        products = Products(
            (kept.cumsum() - 1)[self.products.columns[:, is_product]],
            self.products.factors[places][..., is_product],
            self.products.loadings[places][..., is_main],
        )
        parts = [part for part, is_kept in zip(self.basis.parts, kept, strict=True) if is_kept]
        grids = tuple(grid for grid in self.grids if kept[self._places(grid)].all())
        return SmoothFit(problem, Basis(parts), products, ridges, grids)

    @property
    def n_terms(self) -> int:
        return self._owners.shape[1]

    @property
    def _n_smooth_terms(self) -> int:
        return self.basis.size + len(self.products)

    @cached_property
    def _owners(self) -> Ints:
        """The two columns that each term needs, which may be the same, as (2, terms)."""
        of_cells = [np.tile(self._places(grid)[[0, -1], None], len(grid)) for grid in self.grids]
        return np.hstack([[self.basis.columns] * 2, self.products.columns, *of_cells])

    def _places(self, grid: Grid) -> Ints:
        names = [column.name for column in self.problem.columns]
        return np.array([names.index(name) for name in grid.names])

    def _cells(self, columns: list[Floats] | Floats) -> csr_array:
        own = [grid.terms([columns[at] for at in self._places(grid)]) for grid in self.grids]
        return hstack(own, format="csr")

    @cached_property
    def equations(self) -> NormalEquations:
        return NormalEquations(
            np.array([ridge.gram for ridge in self.ridges]),
            np.array([ridge.cross for ridge in self.ridges]),
            self.problem.features[self._owners],
        )

    def terms(self, fold: int, columns: list[Floats] | Floats) -> Floats:
        """Expand each column's values into (rows, terms), centred as one of `ridges` has them."""
        terms = self._smooth_terms(fold, columns)
        if not self.grids:
            return terms
        means = self.ridges[fold].means[terms.shape[1] :]
        return np.hstack([terms, self._cells(columns).toarray() - means])

    def _smooth_terms(self, fold: int, columns: list[Floats] | Floats) -> Floats:
        means, terms = self.ridges[fold].means, self.basis.terms(columns, len(self.products))
        main, size = terms[:, : self.basis.size], self.basis.size
        main -= means[:size]
        terms[:, size:] = self.products.terms(fold, main) - means[size : terms.shape[1]]
        return terms

    @cached_property
    def ends(self) -> tuple[Floats, Floats, Floats]:
        """The empty and the full coalition's coefficients, and what each player explains alone."""
        lineup, everyone = self.problem.lineup, np.ones(self.problem.n_players, bool)
        none, alone = self.equations.marginals(lineup.held_by(~everyone))
        gains = np.einsum("pfto,fto->p", alone[lineup.player_slice], self.equations.cross)
        return none, self.equations.solve(lineup.held_by(everyone[None]))[0], gains.clip(1e-300)

    def _query_terms(self) -> Iterator[tuple[int, Ints, Floats, csr_array | None]]:
        """Yield (fold, query rows, their centred smooth terms, their cells)."""
        query_folds = self.problem.evaluation.query_folds
        for fold, ridge in enumerate(self.ridges):
            for rows in chunks(np.flatnonzero(query_folds == ridge.fold), self._n_smooth_terms):
                columns = [column.query[rows] for column in self.problem.columns]
                cells = self._cells(columns) if self.grids else None
                yield fold, rows, self._smooth_terms(fold, columns), cells

    @cached_property
    def _kept_query_terms(self) -> list[tuple[int, Ints, Floats, csr_array | None]]:
        is_small = self.problem.shape[0] * self._n_smooth_terms <= KEPT_CELLS
        return list(self._query_terms()) if is_small else []

    def predict(self, coefficients: Floats, *, floored: bool = True) -> Floats:
        """Predict (coalitions, query rows, outputs) from (coalitions, folds, terms, outputs)."""
        curves, size = self.curves(coefficients), self._n_smooth_terms
        predictions = np.empty((len(coefficients), self.problem.shape[0], coefficients.shape[3]))
        for fold, rows, terms, cells in self._kept_query_terms or self._query_terms():
            of_terms, of_cells = np.split(coefficients[:, fold], [size], axis=1)
            found = fits(of_terms, terms)
            if cells is not None:  # centring them would fill in their zeros
                found += fits(of_cells, cells) - self.ridges[fold].means[None, size:] @ of_cells
            predictions[:, rows] = self.of_fits(found, curves[:, fold], floored=floored)
        return predictions

    def curves(self, coefficients: Floats) -> Floats:
        """The intercepts and slopes on the centred fits, as (coalitions, folds, 2, outputs)."""
        count, n_folds, _, n_outputs = coefficients.shape
        if not self.problem.has_classes:
            lines = [[ridge.intercept, np.ones(n_outputs)] for ridge in self.ridges]
            return np.broadcast_to(lines, (count, n_folds, 2, n_outputs))
        seen = []
        for fold, (terms, inside, weights) in enumerate(self._for_curves):
            step, penalty = max(CACHED_CELLS // inside.size, 1), self.ridges[fold].penalty
            for start in range(0, count, step):
                own = coefficients[start : start + step, fold]
                penalties = (fits(own, penalty) * own).sum(axis=1)
                seen.append(binned(fits(own, terms).mT, inside.T, weights, penalties))
        curves = logistic_curves(Binned(*map(np.concatenate, zip(*seen, strict=True))))
        return curves.reshape(2, n_folds, count, n_outputs).transpose(2, 1, 0, 3)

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


def fits(coefficients: Floats, terms: Floats | csr_array) -> Floats:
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
        is_plain = not (self.problem.has_classes or self.fit.n_terms > self.fit.basis.size)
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
