"""Questions about one row: what each coalition predicts for it, and what if it were different."""

from collections.abc import Mapping
from dataclasses import replace
from math import inf
from typing import Any

import numpy as np
import pandas as pd

from shapley_core.data.columns import tidied
from shapley_core.errors import ShapleyError, unknown
from shapley_core.followups import replay
from shapley_core.refit.game import Resources
from shapley_core.refit.models.base import Model
from shapley_core.refit.problem import Problem
from shapley_core.refit.solve import solve
from shapley_core.request import Plan
from shapley_core.result import Choice, Result
from shapley_core.support.arrays import Floats, Mask
from shapley_core.theory.contributions import Contributions, sample_others
from shapley_core.theory.game import all_coalitions
from shapley_core.theory.table_game import TableGame

MOST_LISTED_FEATURES = 14
SAMPLED_CONTRIBUTIONS = 200


def can_list_all(result: Result) -> bool:
    return result.exact and len(result.feature_names) <= MOST_LISTED_FEATURES


def row_game(
    result: Result, row: int, output: Choice = None, *, resources: Resources | None = None
) -> TableGame:
    """One row as a game, in which a coalition is worth its model's prediction."""
    if not can_list_all(result):
        raise ShapleyError(
            f"Listing every coalition needs an exact run of up to {MOST_LISTED_FEATURES} features."
        )
    worth = _every_prediction(result, result.row_index(row), resources=resources)
    return TableGame(result.feature_names, worth[:, result.output_index(output)])


def contributions(
    result: Result,
    row: int,
    feature: Choice = None,
    output: Choice = None,
    *,
    resources: Resources | None = None,
) -> Contributions:
    """What a feature adds to a row's prediction in each coalition, or in a sample if too many."""
    position, names = result.feature_index(feature), result.feature_names
    if can_list_all(result):
        return Contributions.of(row_game(result, row, output, resources=resources), names[position])
    others, both = _some_predictions(result, result.row_index(row), position, resources=resources)
    before, after = both[:, result.output_index(output)].reshape(2, -1)
    return Contributions(names, position, others, before, after)


def what_if(
    result: Result, row: int, changes: Mapping[str, Any], *, resources: Resources | None = None
) -> Result:
    """One row with some columns changed, explained by the very models that explained it."""
    return _what_if(result, result.row_index(row), tuple(changes.items()), resources=resources)


@replay.remembered
def _what_if(
    result: Result, row: int, changes: tuple[tuple[str, Any], ...], resources: Resources | None
) -> Result:
    job, before = replay.job_of(result), result.of_rows(np.array([row]))
    edited = before.data.drop(columns=result.target, errors="ignore")
    for name, value in changes:
        if name not in job.study.encoders:
            raise unknown("feature column", name, job.study.encoders)
        edited[name] = tidied(pd.Series([value], edited.index))
    both = np.vstack([job.study.encode(before.data), job.study.encode(edited)])
    problem = _asking(result, row, both)
    model = replay.model_for(result, problem)
    study = replace(
        job.study,
        problem=problem,
        scored=np.zeros(0, int),
        truth=np.zeros((0, problem.shape[1])),
        explained=slice(0, None),
        shown=pd.DataFrame(both),
    )
    plan = Plan(result.exact, result.n_coalitions, 0, result.exact and job.plan.closed_form)
    found = next(solve(study, model, plan, 0, _for_one_row(model, resources), previews=False))
    # As a change from the known values, so that sampling error does not pose as an effect.
    return replace(
        before,
        values=before.values + (found.values[1:] - found.values[:1]),
        standard_errors=before.standard_errors if found.errors is None else found.errors[1:],
        predictions=before.predictions + (found.full[1:] - found.full[:1]),
        data=edited,
    )


@replay.remembered
def _every_prediction(result: Result, row: int, resources: Resources | None) -> Floats:
    return _predictions(result, row, all_coalitions(len(result.feature_names)), resources)


@replay.remembered
def _some_predictions(
    result: Result, row: int, position: int, resources: Resources | None
) -> tuple[Mask, Floats]:
    n = len(result.feature_names)
    wanted = SAMPLED_CONTRIBUTIONS // (1 if replay.job_of(result).model.quick_for_one_row else 8)
    others = sample_others(n, position, max(wanted // n, 1), result.request.settings.seed)
    joined = others | (np.arange(n) == position)
    return others, _predictions(result, row, np.vstack([others, joined]), resources)


def _predictions(result: Result, row: int, coalitions: Mask, resources: Resources | None) -> Floats:
    """(coalitions, outputs), by asking about this row alone or else from the run's cache."""
    model, query = replay.job_of(result).model, replay.query_rows(result, np.array([row]))
    if model.quick_for_one_row:
        model = replay.model_for(result, _asking(result, row, model.problem.query_table(query)))
        query = np.array([0])
    resources = _for_one_row(model, resources)
    return replay.predicted(model, coalitions, resources, lambda block: block[:, query][:, 0])


def _asking(result: Result, row: int, table: Floats) -> Problem:
    """Asks the models that held this row out."""
    problem = replay.job_of(result).study.problem
    return problem.asking(table, problem.twins[replay.query_rows(result, np.array([row]))[0]])


def _for_one_row(model: Model, resources: Resources | None) -> Resources:
    if model.quick_for_one_row:  # quicker than the disk, and than its estimate for all rows
        return replace(replay.usual(resources), cache=None, patience=inf)
    return replay.usual(resources)
