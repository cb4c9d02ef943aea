"""Works out a result's verdicts and ranges, each when it is first asked for."""

from dataclasses import replace

import numpy as np
import pandas as pd

from shapley_core.explanation import Assessment, Explanation
from shapley_core.followups import replay
from shapley_core.followups.verdicts import real_features
from shapley_core.refit.game import Resources
from shapley_core.refit.models.catalogue import MODELS
from shapley_core.refit.solvers import solve
from shapley_core.request import Plan
from shapley_core.support.arrays import Floats, Mask
from shapley_core.support.threads import one_thread
from shapley_core.theory.pairs import smallest_budget

MOST_NESTED = 30
BLOCK_COALITIONS = 256


def intervals(result: Explanation, *, resources: Resources | None = None) -> pd.DataFrame:
    """Each feature's share of the score, and what another sample of rows like these could give.

    Parameters
    ----------
    result : a finished run.

    Returns
    -------
    A frame by feature. `share` has the 95% interval `low` to `high`, and its rank from 1 could be
    anything from `best_rank` to `worst_rank`. `real` says whether it goes with the target better
    than in shuffled rows.

    Examples
    --------
    >>> followups.intervals(result)["best_rank"].idxmin()
    'area'
    """
    result.check_has_models()
    if result.scores.by_block is None:
        result = replay.up_to_date(result, resources=resources)
    assessment = assess(result, resources=resources)
    return assessment.scores.interval_table(result.feature_names).assign(real=assessment.real)


def verdicts(result: Explanation) -> Mask:
    """Whether each feature is real. From then on, the result's figures grey the others."""
    if result.assessment.real is None:
        with one_thread("blas"):  # the matrices are small and many
            result.assessment.real = real_features(result)
    return result.assessment.real


def assess(result: Explanation, *, resources: Resources | None = None) -> Assessment:
    """The verdicts, the shares' ranges and, for a sample of coalitions, the likeliest best sets."""
    verdicts(result)
    assessment, resources = result.assessment, replay.resources_for(result, resources)
    can_train = result.has_score and result.request.settings.model in MODELS
    if can_train and not assessment.is_complete and not replay.is_outdated(result):
        if not result.plan.exact:
            assessment.scores = assessment.scores.with_tried(*_strongest_sets(result, resources))
        if assessment.scores.by_block is None:
            assessment.scores = replace(assessment.scores, by_block=_by_block(result, resources))
    assessment.is_complete = True
    return assessment


def _by_block(result: Explanation, resources: Resources) -> Floats | None:
    """Scores by block from a sample, for a closed form or a run from format 1, which have none."""
    job, plans = replay.job_of(result), []
    for n in map(len, result.lineup.stages):
        count = max(BLOCK_COALITIONS, 2 * smallest_budget(n))
        plans.append(Plan("exact", 2**n, 0) if 2**n <= count else Plan("sampled", count, 0))
    job = job.scores_only(Plan.of_stages(plans))
    return next(solve(job, resources)).scores.by_block


def _strongest_sets(result: Explanation, resources: Resources) -> tuple[Mask, Floats]:
    """The strongest 1, 2, 3... features together, which a sample rarely holds; their scores."""
    job, n = replay.job_of(result), len(result.request.settings.players)
    shares = result.scores.shares[result.lineup.player_slice]
    ranks = np.argsort(np.lexsort((-shares, np.array(result.lineup.order or [0] * n))))
    nested = ranks < np.arange(1, min(n, MOST_NESTED) + 1)[:, None]
    scores = replay.predicted(job.model, nested, resources, job.scorer.scores)
    return result.lineup.held_by(nested), scores
