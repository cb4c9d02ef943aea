"""One period's training rows, reduced to a ridge regression's equations for each fold."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg import block_diag, cho_solve

from shapley_core.refit.evaluation import NO_UNIT
from shapley_core.refit.models.smooth.basis import Basis
from shapley_core.refit.problem import Problem
from shapley_core.support.arrays import Floats, Ints, chunks, effective_rows

Map = Callable[..., Iterator[Any]]  # `map`, or a thread pool's


@dataclass(frozen=True, eq=False)
class Ridge:
    """A ridge regression on the rows outside one fold. Inner products are centred."""

    fold: int  # the one that is left out; NO_UNIT for none
    weight_unit: float  # times the rows' weights, which then add up to their effective number
    means: Floats  # (terms,)
    intercept: Floats  # (outputs,)
    gram: Floats  # (terms, terms), with the penalty
    cross: Floats  # (terms, outputs)
    penalty: Floats  # (terms, terms)

    @property
    def coefficients(self) -> Floats:
        return self.solve(self.cross)

    def solve(self, inner_products: Floats) -> Floats:
        """The coefficients for any columns in the target's place, from (terms, columns)."""
        return cho_solve((self._cholesky.T, False), inner_products, check_finite=False)

    @cached_property
    def _cholesky(self) -> np.ndarray:
        return np.linalg.cholesky(self.gram)

    def of_terms(self, terms: Ints) -> "Ridge":
        """The regression on only these terms."""
        both = np.ix_(terms, terms)
        own = {"gram": self.gram[both], "penalty": self.penalty[both]}
        return replace(self, means=self.means[terms], cross=self.cross[terms], **own)  # type: ignore[arg-type]

    def extended(self, sums: Floats, size: float, penalties: Floats) -> "Ridge":
        """The regression with more terms, on rows whose weights add up to `size`.

        `sums` are their inner products with the old terms, themselves, the target and a constant.
        """
        old, new, means = len(self.means), len(sums), sums[:, -1] / size
        centred = sums[:, :-1] - np.outer(sums[:, -1], [*self.means, *means, *self.intercept])
        with_old, own, cross = np.hsplit(centred, [old, old + new])
        return replace(
            self,
            means=np.append(self.means, means),
            gram=np.block([[self.gram, with_old.T], [with_old, own + np.diag(penalties)]]),
            cross=np.vstack([self.cross, cross]),
            penalty=block_diag(self.penalty, np.diag(penalties)),
        )


class TrainingRows:
    """Some of a problem's training rows, with their folds and terms."""

    def __init__(self, problem: Problem, basis: Basis, rows: Ints) -> None:
        self.problem, self.basis, self.rows = problem, basis, rows
        self.folds = problem.evaluation.training_folds[rows]
        self.target = problem.outputs.modelled(problem.target)[rows]
        self.weights = problem.weights_or_ones[rows]

    def terms(self, places: Ints | slice) -> Floats:
        rows = self.rows[places]
        return self.basis.terms([column.train[rows] for column in self.problem.columns])

    def weights_in(self, ridge: Ridge) -> Floats:
        """Each row's weight in a regression; zero for those that it leaves out."""
        return self.weights * ridge.weight_unit * (self.folds != ridge.fold)

    def ridges(self, each: Map = map) -> list[Ridge]:
        """The additive regression without each fold in turn, and last that on all rows."""
        centre, size = self.target.mean(axis=0), self.basis.size
        folds = np.unique(self.folds).tolist()
        by_fold = dict(zip(folds, each(self._inner_products, folds), strict=True))
        whole = sum(by_fold.values())

        def without(fold: int) -> Ridge:
            weights = self.weights[self.folds != fold]
            unit = (total := effective_rows(weights)) / weights.sum()
            products = (whole - by_fold.get(fold, 0)) * unit
            sums, means = products[-1, :-1], products[-1, :-1] / total
            centred = products[:-1, :-1] - np.outer(sums, means)
            penalty = self.basis.penalty(sums, centred, total)
            gram, cross = centred[:size, :size] + penalty, centred[:size, size:]
            return Ridge(fold, unit, means[:size], means[size:] + centre, gram, cross, penalty)

        return list(each(without, [*(folds if len(folds) > 1 else ()), NO_UNIT]))

    def _inner_products(self, fold: int) -> Floats:
        """One fold's weighted inner products of the terms, the centred target and a constant."""
        centre = self.target.mean(axis=0)
        products = np.zeros((self.basis.size + len(centre) + 1,) * 2)
        for rows in chunks(np.flatnonzero(self.folds == fold), self.basis.size):
            table = np.vstack([self.terms(rows).T, (self.target[rows] - centre).T, rows * 0 + 1])
            table *= np.sqrt(self.weights[rows])
            products += table @ table.T
        return products
