"""A request made ready to run: its rows given their parts and encoded, its model and its plan."""

from collections.abc import Callable
from copy import copy
from functools import cached_property

import numpy as np
import pandas as pd

from shapley_core.data import roles
from shapley_core.data.columns import Encoder
from shapley_core.data.other_rows import repeated_rows
from shapley_core.data.outcome import learnt_target, target_in, weights_in
from shapley_core.errors import ShapleyError
from shapley_core.limits import MAX_VALUES
from shapley_core.presentation.cautions import (
    dominance_warnings,
    novelty_warnings,
    training_warnings,
)
from shapley_core.refit import holdout
from shapley_core.refit.models.base import Model
from shapley_core.refit.models.catalogue import make_model
from shapley_core.refit.plan import make_plan
from shapley_core.refit.problem import Column, Problem
from shapley_core.refit.scoring import Scorer, blocks_of
from shapley_core.request import Notice, Plan, Request, as_notices
from shapley_core.support.arrays import Floats, Ints


class Job:
    """A request made ready to run. Making it raises every mistake that shows without training.

    `trained` and `queried` are positions among the table's rows and then any other rows.
    `own` makes a caller's own model, in place of a built-in one.
    """

    def __init__(
        self,
        request: Request,
        own: Callable[["Job"], Model] | None = None,
        on_cluster: bool = False,
    ) -> None:
        self.request, settings, n = request, request.settings, len(request.table)
        self.rows, output_names = _rows_of(request)
        rows, known = self.rows, self.rows.known
        self.trained = train = holdout.training_rows(rows, np.flatnonzero(known[:n]), settings)

        wanted = np.ones(len(known), bool)
        wanted[train] = settings.evaluation != "split"
        if request.rows is not None:  # the table's own rows are then predicted only for the score
            wanted[:n] &= known[:n] & (not request.rows_scored)
        query, first_shown = np.flatnonzero(wanted), 0 if request.rows is None else n
        evaluation = holdout.evaluation_of(rows, train, query, settings)
        if rows.times is not None:
            possible = holdout.has_earlier_rows(evaluation)
            query, evaluation = query[possible], evaluation.like(possible)
        self.queried = query
        self.shown = _shown(request, query[query >= first_shown] - first_shown, len(output_names))
        self.explained = slice(len(query) - len(self.shown), None)  # of the query rows
        self.n_left_out = int(wanted[first_shown:].sum()) - len(self.shown)

        self.encoders = {name: Encoder.of(request.table[name]) for name in settings.columns}
        features = enumerate(settings.features.values())
        self.problem = Problem(
            lineup=settings.lineup,
            columns=tuple(self._column(at, name) for at, names in features for name in names),
            output_names=tuple(output_names),
            target=rows.target[train],
            weights=None if (rows.weights[train] == 1).all() else rows.weights[train],
            evaluation=evaluation,
        )
        scored = known & ((np.arange(len(known)) >= n) == request.rows_scored)
        if request.has_repeats:
            scored[n:] &= ~repeated_rows(request.rows, request)
        self.scorer = self._scorer(np.flatnonzero(scored[query]))
        self.model = (
            own(self) if own else make_model(self.problem, settings.model, settings.model_options)
        )
        self.request = request.changed(model_options=self.model.options)
        self.plan = make_plan(self.model, settings, on_cluster=on_cluster)
        self.tolerance = settings.tolerance

    def with_plan(self, plan: Plan, model: Model | None = None) -> "Job":
        """The same job by another plan, and perhaps with a model of other players or rows."""
        other = copy(self)
        other.plan, other.model = plan, model or self.model
        other.problem = other.model.problem
        return other

    def scores_only(self, plan: Plan) -> "Job":
        """The job of finding the shares of the score, which explains just one row."""
        other = self.with_plan(plan)
        other.tolerance, other.explained = 0, slice(0, 1)
        return other

    def values_only(self, plan: Plan, model: Model) -> "Job":
        """The job of explaining all query rows of another model, with no score."""
        other = self.with_plan(plan, model)
        other.tolerance, other.explained = 0, slice(None)
        other.scorer = Scorer.of_no_rows(model.problem.base)
        return other

    @cached_property
    def cautions(self) -> list[Notice]:
        request, problem, scored = self.request, self.problem, self.queried[self.scorer.rows]
        groups = None if self.rows.groups is None else self.rows.groups[scored]
        weights = self.rows.weights[self.trained], self.scorer.weights
        sources = filter(None, (request.source, request.rows_source))
        return [
            *request.notices,
            *as_notices("other rows", novelty_warnings(request, has_classes=problem.has_classes)),
            *training_warnings(request, self.trained, problem.target, problem.output_names),
            *as_notices("few rows", dominance_warnings(request, groups, *weights)),
            *as_notices("model", self.model.warnings),
            *as_notices("reading", [doubt for source in sources for doubt in source.doubts]),
        ]

    def encoded(self, column: pd.Series) -> Floats:
        """Turn a column of any rows into the numbers that the models see."""
        return self.encoders[column.name].allowing_unseen(column)

    def _column(self, feature: int, name: str) -> Column:
        encoder = self.encoders[name]
        values = encoder(self.request.table[name])
        if self.request.rows is not None:
            values = np.append(values, self.encoded(self.request.rows[name]))
        train, query = _take(values, self.trained), _take(values, self.queried)
        n_distinct = len(np.unique(train[:: 1 + len(train) // 2_000]))
        return Column(feature, encoder.levels, train, query, name, n_distinct)

    def _scorer(self, scored: Ints) -> Scorer:
        """The scorer of these query rows."""
        rows, at, time = self.rows, self.queried[scored], self.request.settings.time
        if not len(scored):
            raise ShapleyError(f'No row with a target has enough others before it in "{time}".')
        truth, weights, guess = rows.target[at], rows.weights[at], self.problem.base
        if self.request.scored_against_own_mean:
            guess = np.average(truth, axis=0, weights=weights)
        groups = None if rows.groups is None else rows.groups[at]
        times = rows.times[at] if rows.times is not None and np.ptp(rows.times[at]) else None
        return Scorer(scored, truth, weights, guess, blocks_of(len(at), groups, times))


def _rows_of(request: Request) -> tuple[holdout.Rows, list[str]]:
    """Gather the rows' roles. Other rows without one are new groups, later, and of equal weight."""
    table, settings, others = request.table, request.settings, request.rows

    def columns(name: str, absent: float) -> list[pd.Series]:
        if others is None:
            return [table[name]]
        return [table[name], others.get(name, pd.Series(absent, others.index))]

    target, names = learnt_target(table, settings)
    if others is not None:
        target = np.vstack([target, target_in(others, settings, names)])
    groups, times = None, None
    if settings.hold_out_by:
        groups = roles.group_codes([columns(name, np.nan) for name in settings.hold_out_by])
    if settings.time:
        future = np.nanmax(roles.times_of(table[settings.time]), initial=0) * 2 + 1
        times = np.concatenate([roles.times_of(c) for c in columns(settings.time, future)])
    if settings.weights:
        known = np.split(~np.isnan(target[:, 0]), [len(table)])
        for column, needed in zip(columns(settings.weights, 1), known, strict=False):
            roles.check_weights(column, needed)
    weights = np.concatenate([weights_in(t, settings) for t in (table, others) if t is not None])
    return holdout.Rows(target, groups, times, weights), names


def _shown(request: Request, positions: Ints, n_outputs: int) -> pd.DataFrame:
    source = request.table if request.rows is None else request.rows
    if not len(positions):
        raise ShapleyError(
            f'No row to explain has enough training rows before it in "{request.settings.time}". '
            "Choose later rows, or no time."
        )
    if (cells := len(positions) * len(request.settings.features) * n_outputs) > MAX_VALUES:
        raise ShapleyError(
            f"Rows × features × classes come to {cells:,} values, past the limit of "
            f"{MAX_VALUES:,}. Explain fewer rows with a train/test split, or use fewer features."
        )
    return source.iloc[positions] if len(positions) < len(source) else source


def _take(values: Floats, rows: Ints) -> Floats:
    return values if len(rows) == len(values) else values[rows]
