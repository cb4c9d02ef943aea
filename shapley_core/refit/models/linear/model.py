"""Least squares, one coalition at a time or all of them in closed form."""

from collections.abc import Callable
from functools import cached_property
from threading import Event

import numpy as np

from shapley_core.refit.models.base import Model, Stopped
from shapley_core.refit.models.design import check_size, width
from shapley_core.refit.models.linear.fit import GramFit
from shapley_core.refit.problem import Problem
from shapley_core.refit.study import Study
from shapley_core.support.arrays import Floats, Ints, Mask


class LeastSquares(Model):
    fingerprint = "least squares"

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        check_size(problem)
        players = [column.player for column in problem.columns]
        self.widths = np.bincount(players, [width(column) for column in problem.columns])

    def _fit(self, train: Ints) -> GramFit:
        """Wide players go first, where the walk takes fewest steps; content breaks ties."""
        players = np.array([column.player for column in self.problem.columns])
        ranks = np.array([column.rank for column in self.problem.columns])
        lead = np.array([ranks[players == player].min() for player in players])
        return GramFit(
            self.problem, train, np.lexsort((ranks, players, lead, -self.widths[players]))
        )

    @cached_property
    def fits(self) -> list[GramFit]:
        return [self._fit(train) for train, _ in self.problem.splits]

    def prepare(self) -> None:
        self.fits  # noqa: B018

    def seconds(self, n_coalitions: int) -> float:
        terms, n_fits = self.widths.sum(), len(self.problem.splits)
        solving = n_fits * (3e-5 + 4e-11 * terms**3)
        predicting = len(self.problem.twins) * (2e-8 + 5e-11 * terms)
        return float(self._setup_seconds() + n_coalitions * (1e-4 + solving + predicting))

    def closed_form_seconds(self) -> float:
        widths = np.sort(self.widths)[::-1]
        later = widths[::-1].cumsum()[::-1]
        steps = 2.0 ** np.arange(len(widths)) * widths * later * (later + widths.sum() + 20)
        return float(self._setup_seconds() + len(self.problem.splits) * 7e-10 * steps.sum())

    def _setup_seconds(self) -> float:
        terms = self.widths.sum()
        cells = len(self.problem.splits) * len(self.problem.target) * terms
        return float(cells * (2e-8 + 3e-11 * terms))

    def fit_predict(self, coalitions: Mask, stop: Event) -> Floats:
        predictions = np.empty((len(coalitions), *self.problem.shape))
        for fit, (_, rows) in zip(self.fits, self.problem.splits, strict=True):
            terms = fit.centred(fit.design.of_query(rows))
            for prediction, coalition in zip(predictions, coalitions, strict=True):
                if stop.is_set():
                    raise Stopped
                prediction[rows, 0] = fit.intercept + fit.coefficients(coalition) @ terms
        return predictions

    def closed_form(self, study: Study, advance: Callable[[float], None]) -> tuple[Floats, Floats]:
        """Shapley values as (query rows, players), and every coalition's score.

        A prediction is linear in the row, so the Shapley sum is taken over coefficients and
        multiplied by the rows once. `advance` hears what share of the work is done.
        """
        problem, n = self.problem, self.problem.n_players
        values, errors = np.empty((len(problem.twins), n)), np.zeros(2**n)
        truth = np.full(len(problem.twins), np.nan)
        truth[study.scored] = study.truth[:, 0]
        for number, (fit, (_, rows)) in enumerate(zip(self.fits, problem.splits, strict=True)):
            advance(number / len(self.fits))
            terms, known = fit.centred(fit.design.of_query(rows)), ~np.isnan(truth[rows])
            scored = terms if known.all() else terms[:, known]
            shares, of_fit = fit.all_subsets(fit.inner_products(scored, truth[rows][known]))
            errors += of_fit
            # Any first player moves the prediction from the base value to this fit's own mean.
            values[rows] = terms.T @ shares.T + (fit.intercept - problem.base[0]) / n
        scores = study.score_of(errors)
        scores[0] = 0
        return values, scores

    def full_model(self) -> GramFit:
        return self._fit(np.arange(len(self.problem.target)))
