"""All that the views of importance need beyond the run itself."""

from dataclasses import replace

import numpy as np
import pandas as pd

from shapley_core.followups import replay
from shapley_core.followups.verdicts import real_features
from shapley_core.refit.game import Resources
from shapley_core.refit.models.catalogue import MODELS
from shapley_core.refit.solvers import solve
from shapley_core.request import Plan
from shapley_core.result import Result
from shapley_core.theory.pairs import smallest_budget

MOST_NESTED = 30
BLOCK_COALITIONS = 256


def intervals(result: Result, *, resources: Resources | None = None) -> pd.DataFrame:
    """Each feature's share of the score, and what another sample of rows like these could give.

    Parameters
    ----------
    result : a finished run.

    Returns
    -------
    A frame by feature. `share` has the 95% interval `low` to `high`, and its rank from 1 could be
    anything from `best_rank` to `worst_rank`. `real` says whether the feature predicts better than
    shuffled copies of itself.

    Examples
    --------
    >>> followups.intervals(result)["best_rank"].idxmin()
    'area'
    """
    if result.scores.by_block is None:
        result = replay.up_to_date(result, resources=resources)
    result = with_intervals(with_verdicts(result, resources=resources), resources=resources)
    return result.scores.interval_table(result.feature_names).assign(real=result.real)


def with_verdicts(result: Result, *, resources: Resources | None = None) -> Result:
    """The result with `real`, by which its figures grey the features not shown to matter."""
    if result.real is not None:
        return result
    return replace(result, real=_verdicts(result, resources=resources))


def with_intervals(result: Result, *, resources: Resources | None = None) -> Result:
    """A closed form, or a run from format 1, has no scores by block. A sample supplies them."""
    if result.scores.by_block is not None or not result.has_score or replay.is_outdated(result):
        return result
    return _with_blocks(result, resources=resources)


def with_references(result: Result, *, resources: Resources | None = None) -> Result:
    """With verdicts, intervals and, if sampled, the coalitions most likely to be best tried too."""
    done = result.real is not None and result.scores.by_block is not None
    return result if done else _completed(result, resources=resources)


_verdicts = replay.remembered(real_features)


@replay.remembered
def _completed(result: Result, resources: Resources | None) -> Result:
    is_sampled = result.has_score and not result.plan.exact
    if is_sampled and result.request.settings.model in MODELS and not replay.is_outdated(result):
        result = _with_strongest_sets(result, replay.or_default(result, resources))
    return with_verdicts(with_intervals(result, resources=resources), resources=resources)


@replay.remembered
def _with_blocks(result: Result, resources: Resources | None) -> Result:
    job, plans = replay.job_of(result), []
    for n in map(len, result.lineup.stages):
        count = max(BLOCK_COALITIONS, 2 * smallest_budget(n))
        plans.append(Plan("exact", 2**n, 0) if 2**n <= count else Plan("sampled", count, 0))
    job = job.changed(plan=Plan.of_stages(plans), tolerance=0, explained=slice(0, 1))
    by_block = next(solve(job, replay.or_default(result, resources))).scores.by_block
    return replace(result, scores=replace(result.scores, by_block=by_block))


def _with_strongest_sets(result: Result, resources: Resources) -> Result:
    """A random sample rarely holds the strongest few features together."""
    job, n = replay.job_of(result), len(result.request.settings.players)
    shares = result.scores.shares[result.lineup.playing]
    ranks = np.argsort(np.lexsort((-shares, np.array(result.lineup.order or [0] * n))))
    nested = ranks < np.arange(1, min(n, MOST_NESTED) + 1)[:, None]
    scores = replay.predicted(job.model, nested, resources, job.scorer.scores)
    return replace(result, scores=result.scores.with_tried(result.lineup.held_by(nested), scores))
