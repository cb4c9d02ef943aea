"""What each coalition predicts for one row."""

from dataclasses import replace
from math import inf

import numpy as np

from shapley_core.errors import ShapleyError
from shapley_core.explanation import Choice, Explanation
from shapley_core.followups import replay
from shapley_core.refit.game import Resources
from shapley_core.refit.models.base import Model
from shapley_core.request import CONTROLS
from shapley_core.support.arrays import Floats, Mask
from shapley_core.theory.contributions import Contributions, sample_others
from shapley_core.theory.game import all_coalitions
from shapley_core.theory.table_game import TableGame

MOST_LISTED_FEATURES = 14
SAMPLED_CONTRIBUTIONS = 200


def can_list_all(result: Explanation, feature: Choice = None) -> bool:
    """The coalitions of the feature's stage."""
    stage = _stage(result, feature)
    plan = result.plan.stages[stage] if result.plan.stages else result.plan
    return plan.exact and len(result.lineup.stages[stage]) <= MOST_LISTED_FEATURES


def row_game(
    result: Explanation,
    row: int,
    output: Choice = None,
    *,
    feature: Choice = None,
    resources: Resources | None = None,
) -> TableGame:
    """One row as a game, in which a coalition is worth its model's prediction.

    Parameters
    ----------
    result : an exact run of up to 14 features.
    row : a position from 0.
    output : a class, by name or position; by default the event.
    feature : with stages, the game is that of this one's stage; by default the most important's.

    Returns
    -------
    A TableGame. Any controls and earlier stages are in every coalition, so they are no player.

    Examples
    --------
    >>> followups.row_game(result, 3).players
    ['area', 'district', 'garden', 'built']
    """
    replay.check_retrained(result)
    result = replay.up_to_date(result, resources=resources)
    if not can_list_all(result, feature):
        raise ShapleyError(
            f"Listing every coalition needs an exact run of up to {MOST_LISTED_FEATURES} features."
        )
    stage = _stage(result, feature)
    worth = _every_prediction(result, result.row_index(row), stage, resources=resources)
    return TableGame(result.request.settings.stages[stage], worth[:, result.output_index(output)])


def contributions(
    result: Explanation,
    row: int,
    feature: Choice = None,
    output: Choice = None,
    *,
    resources: Resources | None = None,
) -> Contributions:
    """What a feature adds to a row's prediction in each coalition, or in a sample if too many.

    Parameters
    ----------
    result : a finished run.
    row : a position from 0.
    feature : a name or a position; by default the most important.
    output : a class, by name or position; by default the event.

    Returns
    -------
    The input of `plots.by_size`.

    Examples
    --------
    >>> len(followups.contributions(result, 3, "area").differences)
    8
    """
    replay.check_retrained(result)
    result = replay.up_to_date(result, resources=resources)
    row, output = result.row_index(row), result.output_index(output)
    name = result.feature_names[result.feature_index(feature)]
    stage = _stage(result, name)
    if name not in (players := result.request.settings.stages[stage]):  # the controls come first
        ends = result.base_values[output] + np.array([0, result.values[row, 0, output]])
        return Contributions.of(TableGame([CONTROLS], ends), name)
    if can_list_all(result, name):
        game = row_game(result, row, output, feature=name, resources=resources)
        return Contributions.of(game, name)
    others, both = _some_predictions(result, row, stage, players.index(name), resources=resources)
    before, after = both[:, output].reshape(2, -1)
    return Contributions(players, players.index(name), others, before, after)


def drift_of(result: Explanation, row: int, output: int) -> float:
    """The step from the base value to the mean of earlier rows; zero with controls."""
    problem = replay.job_of(result).problem
    if not result.request.settings.time or problem.has_controls:
        return 0.0
    period = problem.evaluation.query_periods[replay.query_rows(result, np.array([row]))]
    return float((problem.mean_of(problem.evaluation.periods < period) - problem.base)[output])


def _stage(result: Explanation, feature: Choice) -> int:
    return max(result.lineup.stage_of(result.feature_index(feature)), 0)


def resources_for_one_row(
    result: Explanation, model: Model, resources: Resources | None
) -> Resources:
    if model.quick_for_one_row:  # quicker than the disk, and than its estimate for all rows
        return replace(replay.resources_for(result, resources), cache=None, max_seconds=inf)
    return replay.resources_for(result, resources)


@replay.remembered
def _every_prediction(
    result: Explanation, row: int, stage: int, resources: Resources | None
) -> Floats:
    coalitions = all_coalitions(len(result.lineup.stages[stage]))
    return _predictions(result, row, stage, coalitions, resources)


@replay.remembered
def _some_predictions(
    result: Explanation, row: int, stage: int, position: int, resources: Resources | None
) -> tuple[Mask, Floats]:
    n = len(result.lineup.stages[stage])
    wanted = SAMPLED_CONTRIBUTIONS // (1 if replay.job_of(result).model.quick_for_one_row else 8)
    others = sample_others(n, position, max(wanted // n, 1), result.request.settings.seed)
    joined = others | (np.arange(n) == position)
    return others, _predictions(result, row, stage, np.vstack([others, joined]), resources)


def _predictions(
    result: Explanation, row: int, stage: int, coalitions: Mask, resources: Resources | None
) -> Floats:
    """One row's predictions as (coalitions, outputs), trained for it alone or from the cache."""
    model, rows = replay.tuned_model(result), np.array([row])
    query, table = replay.query_rows(result, rows), replay.encoded(result, rows)
    as_it_ran = np.array_equal(table, model.problem.query_table(query), equal_nan=True)
    if model.quick_for_one_row or not as_it_ran:
        model = model.for_problem(model.problem.with_query(table, query))
        query = np.array([0])
    model = model.of_stage(stage)
    resources = resources_for_one_row(result, model, resources)
    return replay.predicted(model, coalitions, resources, lambda block: block[:, query][:, 0])
