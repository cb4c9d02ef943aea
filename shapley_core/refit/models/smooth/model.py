"""The smooth model, as the refit game sees it."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from numbers import Integral
from threading import Event
from typing import Any

import numpy as np

from shapley_core.errors import ShapleyError, unknown
from shapley_core.refit.models.base import Model, Stopped
from shapley_core.refit.models.smooth.basis import MOST_TERMS, count_terms, terms_each
from shapley_core.refit.models.smooth.chances import MOST_ROWS
from shapley_core.refit.models.smooth.fit import FittedSmooth, SmoothFit
from shapley_core.refit.models.smooth.grids import Grid
from shapley_core.refit.models.smooth.training import Map
from shapley_core.refit.models.smooth.walker import SmoothWalker
from shapley_core.refit.problem import Problem
from shapley_core.support.arrays import Floats, Ints, Mask
from shapley_core.support.threads import one_thread

TERMS_IN_ALL = 200, 1_300  # half the rows, within these; past that, every column gets fewer
TASK_COALITIONS = 512
FEW_CELLS = 150_000  # rows x terms, for which threads would only wait for each other
OPTIONS = "max_terms", "pairs"


class Smooth(Model):
    def __init__(self, problem: Problem, options: Mapping[str, Any]) -> None:
        super().__init__(problem)
        for name in set(options) - {*OPTIONS}:
            raise unknown("smooth option", name, OPTIONS)
        in_all = int(np.clip(len(problem.target) // 2, *TERMS_IN_ALL))
        most = options.get("max_terms", terms_each(problem.columns, in_all))
        if not (isinstance(most, Integral) and 2 <= int(most) <= MOST_TERMS):
            raise ShapleyError(f"max_terms must be a whole number from 2 to {MOST_TERMS}.")
        if not isinstance(pairs := options.get("pairs", True), bool):
            raise ShapleyError(f"pairs must be True or False, not {pairs!r}.")
        self.most_terms, self.has_pairs = int(most), pairs
        self.n_terms = count_terms(problem.columns, self.most_terms)
        self.n_cells = 0  # of its grids, which only a blend adds
        self.whole = self  # the model that chooses the pairs, and whose training this one shares
        self._trained: dict[int, SmoothFit] = {}  # by a period's number of training rows

    @property
    def fingerprint(self) -> str:
        """The options, and all the columns among which any pairs or grids were chosen."""
        has_chosen = any(fit.n_terms > fit.basis.size for _, fit in self.fits)
        among = sorted(column.rank for column in self.whole.problem.columns if has_chosen)
        return f"smooth {self.most_terms} {self.has_pairs} {self.whole.n_cells} {among}"

    @property
    def options(self) -> dict[str, Any]:
        return {"max_terms": self.most_terms, "pairs": self.has_pairs}

    def for_problem(self, problem: Problem) -> "Smooth":
        model = Smooth(problem, self.options)
        model.whole = self.whole
        model.n_terms += self.whole.n_cells
        return model

    def with_grids(self, grids: list[Grid], n_cores: int = 1) -> "Smooth":
        """This model with further terms. Its problem must have no time."""
        model, n_rows = Smooth(self.problem, self.options), len(self.problem.target)
        model.n_cells = sum(map(len, grids))
        model.n_terms += model.n_cells
        with model._folds_side_by_side(n_cores) as each:
            model._trained[n_rows] = self.whole.trained(n_rows).with_grids(grids, each)
        return model

    @cached_property
    def fits(self) -> list[tuple[Ints, SmoothFit]]:
        """The query rows of each period, and its fit."""
        return [
            (rows, self.whole.trained(len(own.target)).view(own, own.evaluation.query_folds))
            for rows, own in self.problem.of_periods()
        ]

    def trained(self, n_rows: int, n_cores: int = 1) -> SmoothFit:
        """The fit to the earliest periods, which together have this many training rows."""
        if n_rows not in self._trained:
            problem = self.problem.of_earliest(n_rows)
            with self._folds_side_by_side(n_cores) as each:
                fit = SmoothFit.trained(problem, self.most_terms, pairs=self.has_pairs, each=each)
            self._trained[n_rows] = fit
        return self._trained[n_rows]

    @contextmanager
    def _folds_side_by_side(self, n_cores: int) -> Iterator[Map]:
        """Each has BLAS on one thread, so that no number of cores can tip a pair's test."""
        is_large = len(self.problem.target) * self.n_terms > FEW_CELLS
        with one_thread("blas"), ThreadPoolExecutor(n_cores) as pool:
            yield pool.map if is_large and n_cores > 1 else map

    def tune(self, predict_full: Callable[[Model], Floats], n_cores: int = 1) -> None:
        for train, _ in self.problem.evaluation.by_period:
            self.whole.trained(len(train), n_cores)

    def prepare(self) -> None:
        self.fits  # noqa: B018

    @cached_property
    def n_fits(self) -> int:
        evaluation = self.problem.evaluation
        return len(evaluation.by_period) * (5 if evaluation.holds_units_out else 1)

    @property
    def predicting_seconds(self) -> float:
        """The nominal time to predict for one coalition, once its coefficients are known."""
        problem, rows = self.problem, self.problem.shape[0]
        if problem.has_classes:
            rows += 2 * self.n_fits * min(len(problem.target), MOST_ROWS)
        return rows * problem.outputs.n_modelled * (1e-8 + 8e-11 * self.n_terms)

    @property
    def training_seconds(self) -> float:
        """The nominal time for the equations and the pairs, which all coalitions share."""
        terms, n_periods = self.n_terms, len(self.problem.evaluation.by_period)
        summing = len(self.problem.target) * terms * (2e-8 + 4e-11 * terms)
        return n_periods * (summing + 2e-9 * terms**3)

    def seconds(self, n_coalitions: int) -> float:
        terms, is_dense = self.n_terms, 2**self.problem.n_players <= 16 * n_coalitions
        solving = 1e-7 * terms if is_dense else 2e-5 + 3e-9 * terms**2 + 6e-12 * terms**3
        return self.training_seconds + n_coalitions * (
            5e-5 + self.n_fits * solving + self.predicting_seconds
        )

    def player_order(self) -> Ints:
        """The players, those with most terms last, as their equations take longest to solve."""
        lineup, owners = self.problem.lineup, self.fits[-1][1].equations.owners
        widths = np.bincount(owners.ravel(), minlength=len(lineup.features))
        return np.argsort(widths[lineup.player_slice], kind="stable")

    def tasks(self, coalitions: Mask, n_workers: int) -> list[Ints]:
        """Batch like coalitions together, in a way that the number of workers cannot change."""
        count = max(2, -(-len(coalitions) // TASK_COALITIONS))
        count = max(count, int(len(coalitions) * self.predicting_seconds))
        order = np.lexsort(coalitions[:, self.player_order()].T)
        return np.array_split(order, min(count, len(coalitions)))

    def fit_predict(self, coalitions: Mask, stop: Event) -> Floats:
        problem = self.problem
        predictions = np.empty((len(coalitions), problem.shape[0], problem.outputs.n_modelled))
        for rows, fit in self.fits:
            if stop.is_set():
                raise Stopped
            place = slice(None) if len(rows) == problem.shape[0] else rows
            coefficients = fit.equations.solve(problem.lineup.held_by(coalitions))
            predictions[:, place] = fit.predict(coefficients)
        return problem.outputs.predictions(predictions)

    @cached_property
    def walker(self) -> SmoothWalker:
        return SmoothWalker(
            self.problem, self.n_terms, self.n_fits, self.predicting_seconds, self._fits
        )

    def _fits(self) -> list[tuple[Ints, SmoothFit]]:
        return self.fits

    def full_model(self) -> FittedSmooth:
        return FittedSmooth(self.whole.trained(len(self.problem.target)))
