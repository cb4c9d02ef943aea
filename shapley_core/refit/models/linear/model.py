"""Least squares, one coalition at a time or all of them in closed form."""

from collections.abc import Callable, Mapping
from functools import cached_property
from threading import Event
from typing import Any

import numpy as np

from shapley_core.errors import ShapleyError
from shapley_core.refit.models.base import Model, Stopped
from shapley_core.refit.models.design import check_size, width
from shapley_core.refit.models.linear.fit import GramFit
from shapley_core.refit.problem import Problem
from shapley_core.refit.scoring import Scorer
from shapley_core.support.arrays import Floats, Ints, Mask


def linear_model(problem: Problem, options: Mapping[str, Any]) -> Model:
    if problem.has_classes:
        from shapley_core.refit.models.built_in import Logistic  # scikit-learn is slow to import

        return Logistic(problem, options)
    return LeastSquares(problem, options)


class LeastSquares(Model):
    fingerprint = "least squares of least norm"

    def __init__(self, problem: Problem, options: Mapping[str, Any]) -> None:
        super().__init__(problem)
        if options:
            raise ShapleyError("Least squares has no options. Pass an estimator such as Ridge().")
        check_size(problem)
        self.splits = problem.evaluation.splits
        self.players = problem.lineup.players_of(problem.features)
        self.widths = np.bincount(self.players, [width(column) for column in problem.columns])

    def _fit(self, train: Ints) -> GramFit:
        """Fit some rows, with wide players first to shorten the walk. Content breaks ties."""
        players, ranks = self.players, np.array([column.rank for column in self.problem.columns])
        lead = np.array([ranks[players == player].min() for player in players])
        plays = players < self.problem.n_players
        order = np.lexsort((ranks, players, lead, -self.widths[players], plays))
        return GramFit(self.problem, train, order)

    @cached_property
    def fits(self) -> list[GramFit]:
        return [self._fit(train) for train, _ in self.splits]

    def prepare(self) -> None:
        self.fits  # noqa: B018

    def seconds(self, n_coalitions: int) -> float:
        terms, n_fits = self.widths.sum(), len(self.splits)
        solving = n_fits * (3e-5 + 4e-11 * terms**3)
        predicting = self.problem.shape[0] * (2e-8 + 5e-11 * terms)
        return float(self._setup_seconds() + n_coalitions * (1e-4 + solving + predicting))

    def closed_form_seconds(self) -> float:
        widths = np.sort(self.widths[: self.problem.n_players])[::-1]
        later = widths[::-1].cumsum()[::-1]
        steps = 2.0 ** np.arange(len(widths)) * widths * later * (later + self.widths.sum() + 20)
        return float(self._setup_seconds() + len(self.splits) * 7e-10 * steps.sum())

    def _setup_seconds(self) -> float:
        terms = self.widths.sum()
        cells = len(self.splits) * len(self.problem.target) * terms
        return float(cells * (2e-8 + 3e-11 * terms))

    def fit_predict(self, coalitions: Mask, stop: Event) -> Floats:
        predictions = np.empty((len(coalitions), *self.problem.shape))
        for fit, (_, rows) in zip(self.fits, self.splits, strict=True):
            terms = fit.centred(fit.design.of_query(rows))
            for prediction, coalition in zip(predictions, coalitions, strict=True):
                if stop.is_set():
                    raise Stopped
                prediction[rows, 0] = fit.intercept + fit.coefficients(coalition) @ terms
        return predictions

    def closed_form(
        self, scorer: Scorer, advance: Callable[[float], None]
    ) -> tuple[Floats, Floats]:
        """Take the Shapley sum over coefficients, as a prediction is linear in them."""
        problem, n = self.problem, self.problem.n_players
        parts, errors = np.empty((problem.shape[0], 1 + n)), np.zeros(2**n)
        truth, weights = np.full((2, len(parts)), np.nan)
        truth[scorer.rows], weights[scorer.rows] = scorer.truth[:, 0], scorer.weights
        for number, (fit, (_, rows)) in enumerate(zip(self.fits, self.splits, strict=True)):
            advance(number / len(self.fits))
            terms, known = fit.centred(fit.design.of_query(rows)), ~np.isnan(truth[rows])
            scored = terms if known.all() else terms[:, known]
            weighted = None if problem.weights is None else weights[rows][known]
            by_player, of_fit = fit.all_subsets(
                fit.inner_products(scored, truth[rows][known], weighted)
            )
            errors += of_fit
            # Without controls, any first player moves from the base value to this fit's own mean.
            empty = fit.intercept if problem.has_controls else problem.base[0]
            parts[rows] = terms.T @ by_player.T + [empty, *[(fit.intercept - empty) / n] * n]
        scores = scorer.score_of(errors)
        if not problem.has_controls:
            scores[0] = 0
        return parts, scores

    def full_model(self) -> GramFit:
        return self._fit(np.arange(len(self.problem.target)))
