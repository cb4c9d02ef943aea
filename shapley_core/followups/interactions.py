"""Each row's Shapley interaction index of two features."""

import numpy as np
import pandas as pd

from shapley_core.errors import ShapleyError
from shapley_core.explanation import Choice, Explanation
from shapley_core.followups import replay
from shapley_core.refit.game import RefitGame, Resources
from shapley_core.support.arrays import Floats, Mask
from shapley_core.theory.exact import weights_by_size
from shapley_core.theory.game import all_coalitions, block_size
from shapley_core.theory.multilinear import draw_coalitions

MOST_LISTED = 14  # other features, whose every coalition an exact run's pair is tried in
REPLICATES, DRAWS = 8, (4, 32)  # the fewest and the most coalitions in each
SAMPLING_SECONDS = 10  # of one core
CORNERS = np.array([[False, False], [True, False], [False, True], [True, True]])
SIGNS = np.array([1, -1, -1, 1])


def interaction(
    result: Explanation,
    a: Choice,
    b: Choice,
    output: Choice = None,
    *,
    resources: Resources | None = None,
) -> pd.Series:
    """How much more one feature adds to each row's prediction when the other is known too.

    That is v(S + a + b) - v(S + a) - v(S + b) + v(S), averaged over the coalitions S of the other
    features with Shapley's weights. Columns that overlap also have such an index.

    Parameters
    ----------
    result : a finished run, or a subset of one.
    a, b : two features of one stage, by name or position.
    output : a class, by name or position; by default the event.

    Returns
    -------
    A Series by row. For an estimated run, or past 16 features, S is sampled, and
    `attrs["standard_error"]` is a typical row's.

    Examples
    --------
    >>> len(followups.interaction(result, "area", "district"))
    150
    """
    replay.check_retrained(result)
    replay.check_rows(result)
    result = replay.up_to_date(result, resources=resources)
    names = [result.feature_names[result.feature_index(feature)] for feature in (a, b)]
    stages = result.request.settings.stages
    stage = next((at for at, own in enumerate(stages) if set(names) <= set(own)), None)
    if stage is None or names[0] == names[1]:
        raise ShapleyError("A pair needs two different features of one stage, and no control.")
    model, rows = replay.tuned_model(result), np.arange(len(result.data))
    query = replay.query_rows(result, rows)
    if result.changed:
        model = model.for_problem(model.problem.with_query(replay.encoded(result, rows), query))
        query = rows
    model, n_others = model.of_stage(stage), len(stages[stage]) - 2
    count = int(np.clip(SAMPLING_SECONDS / model.seconds(512) * 128 // REPLICATES, *DRAWS))
    is_exact = (result.plan.stages[stage] if result.plan.stages else result.plan).exact
    if (is_exact and n_others <= MOST_LISTED) or 2**n_others <= REPLICATES * count:
        others = all_coalitions(n_others)
        replicates = [(others, weights_by_size(n_others + 1)[1][others.sum(axis=1)])]
    else:
        random = np.random.default_rng(model.problem.seed)
        replicates = [draw_coalitions(n_others, count, random) for _ in range(REPLICATES)]
    pair = np.isin(stages[stage], names)
    expected = 4 * sum(len(others) for others, _ in replicates)
    with RefitGame(model, replay.resources_for(result, resources), expected) as game:
        found = np.array([_weighted_differences(game, pair, *each) for each in replicates])
    found = found[:, query, result.output_index(output)]
    index = pd.Series(found.mean(axis=0), result.data.index, name=" × ".join(names))
    index.attrs["standard_error"] = float(np.sqrt(found.var(axis=0).mean() / (REPLICATES - 1)))
    return index


def _weighted_differences(game: RefitGame, pair: Mask, others: Mask, weights: Floats) -> Floats:
    """Sum the pair's second differences in coalitions of the others, as (query rows, outputs)."""
    coalitions = np.empty((4 * len(others), len(pair)), bool)
    coalitions[:, ~pair], coalitions[:, pair] = (
        others.repeat(4, 0),
        np.tile(CORNERS, (len(others), 1)),
    )
    signed, step, total = np.outer(weights, SIGNS).ravel(), block_size(game), np.zeros(game.shape)
    for start in range(0, len(signed), step):
        total += np.tensordot(
            signed[start : start + step], game(coalitions[start : start + step]), 1
        )
    return total
