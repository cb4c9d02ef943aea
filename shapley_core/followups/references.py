"""All that the importance views need beyond the run itself."""

from dataclasses import replace

import numpy as np

from shapley_core.errors import ShapleyError
from shapley_core.followups import replay
from shapley_core.followups.noise import with_noise_floor
from shapley_core.refit.game import Resources, TakesLong
from shapley_core.result import Result

MOST_NESTED = 30
QUICK_SECONDS, QUICK_SHARE = 2, 0.25


def with_references(result: Result, *, resources: Resources | None = None) -> Result:
    """With a noise floor and, if sampled, with the coalitions most likely to be best tried too."""
    return result if result.noise_floor is not None else _completed(result, resources=resources)


def with_quick_references(result: Result, resources: Resources) -> Result:
    """Only if they add little to the run's own time."""
    try:
        patience = QUICK_SECONDS + QUICK_SHARE * replay.job_of(result).plan.seconds
        return with_references(result, resources=replace(resources, patience=patience))
    except (TakesLong, ShapleyError):
        return result


@replay.remembered
def _completed(result: Result, resources: Resources | None) -> Result:
    floored = with_noise_floor(result, resources=resources)
    if result.exact:
        return floored
    # A random sample rarely holds the strongest few features together.
    job, ranks = replay.job_of(result), np.argsort(np.argsort(-result.scores.shares))
    nested = ranks < np.arange(1, min(len(ranks), MOST_NESTED) + 1)[:, None]
    scores = replay.predicted(job.model, nested, replay.usual(resources), job.study.scorer.scores)
    return replace(floored, scores=result.scores.with_tried(nested, scores))
