"""The training rows of one period, reduced to what every coalition's fit needs."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy.special import expit

from shapley_core.refit.evaluation import NO_UNIT
from shapley_core.refit.models.fixed import FixedModel
from shapley_core.refit.models.smooth.basis import Basis
from shapley_core.refit.models.smooth.chances import (
    LARGEST_LOGIT,
    case_control_sample,
    logistic_curves,
)
from shapley_core.refit.models.smooth.ridge import NormalEquations
from shapley_core.refit.problem import Problem
from shapley_core.support.arrays import Floats, Ints

CHUNK_CELLS = 2_000_000  # rows x terms that are laid out at one time
KEPT_CELLS = 10_000_000
CACHED_CELLS = 60_000  # coalitions x rows that stay in the processor's cache


class SmoothFit:
    """One fit for each fold that has query rows. `left_out` names them; NO_UNIT is no fold."""

    def __init__(self, problem: Problem, most_terms: int, left_out: Ints | None = None) -> None:
        self.problem, self.basis = problem, Basis(problem.columns, most_terms, problem.has_classes)
        self.folds, query_folds = problem.evaluation.folds
        self.left_out = np.unique(query_folds) if left_out is None else left_out
        self.fold_of_query = np.searchsorted(self.left_out, query_folds)
        self.target = problem.outputs.modelled(problem.target)
        self.weights = np.ones(len(self.target)) if problem.weights is None else problem.weights

        centre, size = self.target.mean(axis=0), self.basis.size
        by_fold = {fold: self._products(self.folds == fold, centre) for fold in set(self.folds)}
        grams, crosses, means, self.penalties = [], [], [], []
        for left in self.left_out:
            products = sum(of_fold for fold, of_fold in by_fold.items() if fold != left)
            assert isinstance(products, np.ndarray)
            total = int((self.folds != left).sum())
            products *= total / products[-1, -1]  # so that the weights' unit cannot matter
            sums = products[-1, :-1]
            centred = products[:-1, :-1] - np.outer(sums, sums / total)
            self.penalties.append(self.basis.penalty(sums, centred, total))
            grams.append(centred[:size, :size] + self.penalties[-1])
            crosses.append(centred[:size, size:])
            means.append(sums / total)
        self.means, self.intercepts = np.array(means)[:, :size], np.array(means)[:, size:] + centre
        self.equations = NormalEquations(np.array(grams), np.array(crosses), self.basis.features)
        if not problem.has_classes:
            self.penalties = []

    def _products(self, inside: np.ndarray, centre: Floats) -> Floats:
        """Weighted inner products of the terms, the target and a constant."""
        products = np.zeros((self.basis.size + len(centre) + 1,) * 2)
        for rows in self._chunks(np.flatnonzero(inside)):
            terms = self.basis.terms([column.train[rows] for column in self.problem.columns])
            table = np.vstack([terms.T, (self.target[rows] - centre).T, np.ones(len(rows))])
            table *= np.sqrt(self.weights[rows])
            products += table @ table.T
        return products

    def _chunks(self, rows: Ints) -> list[Ints]:
        step = max(CHUNK_CELLS // self.basis.size, 1)
        return [rows[start : start + step] for start in range(0, len(rows), step)]

    @cached_property
    def ends(self) -> tuple[Floats, Floats, Floats]:
        """The empty and the full coalition's coefficients, and what each player explains alone."""
        lineup, everyone = self.problem.lineup, np.ones(self.problem.n_players, bool)
        none, alone = self.equations.marginals(lineup.held_by(~everyone))
        gains = np.einsum("pfto,fto->p", alone[lineup.player_slice], self.equations.cross)
        return none, self.equations.solve(lineup.held_by(everyone[None]))[0], gains.clip(1e-300)

    def query_terms(self) -> Iterator[tuple[int, Ints, Floats]]:
        """Yield (fold, query rows, their centred terms), kept unless the table is large."""
        if self.problem.shape[0] * self.basis.size <= KEPT_CELLS:
            return iter(self._kept_query_terms)
        return self._query_terms()

    @cached_property
    def _kept_query_terms(self) -> list[tuple[int, Ints, Floats]]:
        return list(self._query_terms())

    def _query_terms(self) -> Iterator[tuple[int, Ints, Floats]]:
        for fold, means in enumerate(self.means):
            for rows in self._chunks(np.flatnonzero(self.fold_of_query == fold)):
                terms = self.basis.terms([column.query[rows] for column in self.problem.columns])
                terms -= means
                yield fold, rows, terms

    def predict(self, coefficients: Floats) -> Floats:
        """Predict (coalitions, query rows, outputs) from (coalitions, folds, terms, outputs)."""
        curves = self.curves(coefficients)
        predictions = np.empty((len(coefficients), self.problem.shape[0], self.target.shape[1]))
        for fold, rows, terms in self.query_terms():
            predictions[:, rows] = self.of_fits(fits(coefficients[:, fold], terms), curves[:, fold])
        return predictions

    def curves(self, coefficients: Floats) -> Floats:
        """The intercepts and slopes on the centred fits, as (coalitions, folds, 2, outputs)."""
        curves = np.ones((*coefficients.shape[:2], 2, self.target.shape[1]))
        curves[:, :, 0] = self.intercepts
        for fold, penalty in enumerate(self.penalties):
            terms, inside, weights = self._for_curves[fold]
            step = max(CACHED_CELLS // len(terms), 1)
            for start, output in np.ndindex(-(-len(curves) // step), self.target.shape[1]):
                some = slice(start * step, (start + 1) * step)
                own = coefficients[some, fold, :, output]
                curves[some, fold, :, output] = logistic_curves(
                    own @ terms.T, inside[:, output], weights, np.vecdot(own @ penalty, own)
                ).T
        return curves

    def of_fits(self, centred: Floats, curves: Floats) -> Floats:
        """Turn centred fits, as (coalitions, rows, outputs), into quantities or chances."""
        if not self.problem.has_classes:
            return centred + curves[:, :1]
        chances = expit(
            (centred * curves[:, 1:] + curves[:, :1]).clip(-LARGEST_LOGIT, LARGEST_LOGIT)
        )
        return chances if chances.shape[2] == 1 else chances / chances.sum(axis=2, keepdims=True)

    @cached_property
    def _for_curves(self) -> list[tuple[Floats, Floats, Floats]]:
        """Each fold's sample of training rows: their centred terms, target and weights."""
        found = []
        for left, means in zip(self.left_out, self.means, strict=True):
            train = np.flatnonzero(self.folds != left)
            classes, weights = self.problem.target[train].argmax(axis=1), self.weights[train]
            some, weights = case_control_sample(classes, weights / weights.mean())
            terms = self.basis.terms([column.train[train[some]] for column in self.problem.columns])
            found.append((terms - means, self.target[train[some]], weights))
        return found


def fits(coefficients: Floats, terms: Floats) -> Floats:
    """Multiply (coalitions, terms, outputs) by (rows, terms), into (coalitions, rows, outputs)."""
    count, size, outputs = coefficients.shape
    return (coefficients.mT.reshape(-1, size) @ terms.T).reshape(count, outputs, -1).mT


class FittedSmooth(FixedModel):
    def __init__(self, problem: Problem, most_terms: int) -> None:
        super().__init__(problem)
        self.fit = SmoothFit(problem, most_terms, np.array([NO_UNIT]))
        found = self.fit.equations.solve(np.ones((1, len(problem.lineup.features)), bool))
        self.coefficients, self.curves = found[:, 0], self.fit.curves(found)[:, 0]
        self.quick_predictions = int(np.clip(5_000_000 // self.fit.basis.size, 30_000, 100_000))

    def __call__(self, table: Floats) -> Floats:
        centred = fits(self.coefficients, self.fit.basis.terms(table.T) - self.fit.means)
        return self.problem.outputs.predictions(self.fit.of_fits(centred, self.curves)[0])

    @property
    def quick_rows(self) -> int | None:
        return (
            super().quick_rows if self.problem.has_classes else CHUNK_CELLS // self.fit.basis.size
        )

    def shap_values(self, table: Floats) -> Floats:
        """SHAP values. For a quantity, each is its curve's height over the curve's mean."""
        if self.problem.has_classes:
            return super().shap_values(table)
        terms = self.fit.basis.terms(table.T) - self.fit.means
        return self.by_feature(terms[:, :, None] * self.coefficients, self.fit.basis.features)
