"""A request as training data: which rows train, are scored and are explained, all encoded."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from shapley_core.data import roles
from shapley_core.data.columns import Encoder
from shapley_core.data.other_rows import without_unknown
from shapley_core.data.target import encode_like, encode_target
from shapley_core.errors import ShapleyError
from shapley_core.limits import MAX_VALUES
from shapley_core.refit import holdout
from shapley_core.refit.problem import CONTROL, Column, Problem
from shapley_core.refit.scoring import Scorer, blocks_of
from shapley_core.request import Request
from shapley_core.support.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Study:
    """A problem, and what to make of the predictions for its query rows."""

    problem: Problem
    scorer: Scorer
    rows: holdout.Rows
    trained: Ints  # the training rows, among the table's rows and then any other rows
    queried: Ints  # the query rows, likewise
    explained: slice  # the query rows that get Shapley values
    shown: pd.DataFrame  # those rows as the user knows them
    n_left_out: int  # rows that no model may predict, as nothing is known to come before them
    encoders: dict[str, Encoder]

    @property
    def output_names(self) -> list[str]:
        return list(self.problem.outputs)


def make_study(request: Request) -> Study:
    table, settings, n = request.table, request.settings, len(request.table)
    rows, weights, output_names = _rows_of(request)
    known = ~np.isnan(rows.target[:, 0]) & (weights > 0)
    if rows.times is not None:
        known &= ~np.isnan(rows.times)
    train = holdout.training_rows(rows, np.flatnonzero(known[:n]), settings)

    wanted = np.ones(len(known), bool)
    wanted[train] = settings.evaluation != "split"
    if request.rows is not None:  # the table's own rows are then predicted only for the score
        wanted[:n] &= known[:n] & (not request.rows_scored)
    query, first_shown = np.flatnonzero(wanted), 0 if request.rows is None else n
    evaluation = holdout.evaluation_of(rows, train, query, settings)
    n_wanted = int((query >= first_shown).sum())
    if rows.times is not None:
        possible = holdout.has_earlier_rows(evaluation)
        query, evaluation = query[possible], evaluation.like(possible)
    shown = _shown(request, query[query >= first_shown] - first_shown, len(output_names))

    encoders = {name: Encoder.of(table[name]) for name in settings.columns}
    players = dict.fromkeys(settings.controls, CONTROL)
    players |= {name: at for at, names in enumerate(settings.players.values()) for name in names}
    columns = []
    for name, encoder in encoders.items():
        values = encoder(table[name])
        if request.rows is not None:
            values = np.append(values, _encoded(request.rows[name], table[name], encoder))
        columns.append(
            Column(players[name], encoder.levels, _take(values, train), _take(values, query))
        )
    problem = Problem(
        players=tuple(settings.players),
        columns=tuple(columns),
        outputs=tuple(output_names),
        target=rows.target[train],
        weights=weights[train] if settings.weights else None,
        evaluation=evaluation,
        revision=settings.revision,
    )
    scored = np.flatnonzero(known[query] & ((query >= n) == request.rows_scored))
    scorer = _scorer(request, problem, rows, weights, scored, query[scored])
    explained, n_left_out = slice(len(query) - len(shown), None), n_wanted - len(shown)
    return Study(problem, scorer, rows, train, query, explained, shown, n_left_out, encoders)


def encode(study: Study, table: pd.DataFrame, rows: pd.DataFrame) -> Floats:
    """Any rows as the models of a study on `table` see them, as (rows, columns)."""
    encoders = study.encoders.items()
    return np.column_stack([_encoded(rows[name], table[name], code) for name, code in encoders])


def _encoded(column: pd.Series, known: pd.Series, encoder: Encoder) -> Floats:
    return encoder(without_unknown(column, known) if encoder.kind == "category" else column)


def _rows_of(request: Request) -> tuple[holdout.Rows, Floats, list[str]]:
    """Other rows that lack a role's column are new groups, in the future, and of equal weight."""
    table, settings, others = request.table, request.settings, request.rows

    def columns(name: str, absent: float) -> list[pd.Series]:
        if others is None:
            return [table[name]]
        return [table[name], others.get(name, pd.Series(absent, others.index))]

    target, names = encode_target(table[settings.target], settings.task)
    if others is not None:
        target = np.vstack([target, encode_like(others.get(settings.target), names, len(others))])
    groups, times, weights = None, None, np.ones(len(target))
    if settings.hold_out_by:
        groups = roles.group_codes([columns(name, np.nan) for name in settings.hold_out_by])
    if settings.time:
        future = np.nanmax(roles.times_of(table[settings.time]), initial=0) * 2 + 1
        times = np.concatenate([roles.times_of(c) for c in columns(settings.time, future)])
    if settings.weights:
        known = np.split(~np.isnan(target[:, 0]), [len(table)])
        weights = np.concatenate(list(map(roles.weights_of, columns(settings.weights, 1), known)))
    return holdout.Rows(target, groups, times), weights, names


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


def _scorer(
    request: Request, problem: Problem, rows: holdout.Rows, weights: Floats, scored: Ints, at: Ints
) -> Scorer:
    """`scored` are query rows, and `at` says where they stand in `rows`."""
    if not len(scored):
        raise ShapleyError(
            f'No row with a target has enough others before it in "{request.settings.time}".'
        )
    truth, guess = rows.target[at], problem.base
    # Later or other rows can lie at another level, and knowing just that level is no skill.
    if request.rows_scored or rows.times is not None:
        guess = np.average(truth, axis=0, weights=weights[at])
    groups = None if rows.groups is None else rows.groups[at]
    times = rows.times[at] if rows.times is not None and np.ptp(rows.times[at]) else None
    return Scorer(scored, truth, weights[at], guess, blocks_of(len(at), groups, times))


def _take(values: Floats, rows: Ints) -> Floats:
    return values if len(rows) == len(values) else values[rows]
