"""The noise floor: the mean absolute value that a column of random numbers could reach.

Noise columns join a few coalitions of the real features, one at a time, so the real features'
values do not change. Sizes are taken in doubling bands, as noise counts most in small coalitions.
"""

from dataclasses import replace

import numpy as np
import scipy

from shapley_core.followups import replay
from shapley_core.refit.game import Resources
from shapley_core.refit.problem import Column, Problem
from shapley_core.result import Result
from shapley_core.support.arrays import Floats, Mask, some_rows

NOISE_COLUMNS = 4, 24  # the fewest and the most
FRACTION_OF_RUN = 0.1
ALWAYS_AFFORDABLE = 0.5  # core-seconds
MEASURED_ROWS = 2_000
CONFIDENCE = 0.99
ABSOLUTE_OVER_RMS = np.sqrt(2 / np.pi)  # of normal errors


def with_noise_floor(result: Result, *, resources: Resources | None = None) -> Result:
    """How long a bar a column of normal random numbers could reach.

    Parameters
    ----------
    result : a finished run.

    Returns
    -------
    The same result, whose `plots.bar` draws that floor and greys the features under it.

    Examples
    --------
    >>> floored = followups.with_noise_floor(result)
    >>> bool(floored.noise_floor[0] < result.to_frame()["area"].abs().mean())
    True
    """
    replay.check_retrained(result)
    job, n = replay.job_of(result), len(result.request.settings.players)
    random = np.random.default_rng([job.problem.seed, n])
    others, weights = _coalitions(n, random)
    allowed = max(FRACTION_OF_RUN * job.plan.seconds, ALWAYS_AFFORDABLE)
    fewest, most = NOISE_COLUMNS
    affordable = (m for m in range(most) if job.model.seconds((m + 2) * len(others)) <= allowed)
    count = max(fewest, 1 + max(affordable, default=0))

    joining = np.eye(count + 1, count, -1, dtype=bool)  # first no noise column, then each in turn
    coalitions = np.hstack([np.tile(others, (count + 1, 1)), joining.repeat(len(others), 0)])
    model = replay.model_for(result, _with_noise(result, count, random))
    distinct, places = np.unique(coalitions, axis=0, return_inverse=True)
    predictions = replay.predicted(model, distinct, replay.or_default(resources), np.asarray)
    predictions = predictions[places].reshape(count + 1, 2, len(weights), *model.problem.shape)
    first, second = np.einsum("b,mhbro->hmro", weights, predictions[1:] - predictions[0])

    # Two independent halves share only what is real, which takes their own scatter back out.
    average = (first + second) / 2
    real = np.maximum((first * second).mean(axis=1), 0) / (np.square(average).mean(axis=1) + 1e-300)
    reached = np.abs(average).mean(axis=1) * np.sqrt(real)
    margin = scipy.special.stdtrit(count - 1, CONFIDENCE) * np.sqrt(1 + 1 / count)
    floor = reached.mean(axis=0) + margin * reached.std(axis=0, ddof=1)
    # In a sampled run, a noise column's bar would also hold the sampling error.
    errors = np.median(np.sqrt(np.square(result.standard_errors).mean(axis=0)), axis=0)
    return replace(result, noise_floor=np.hypot(floor, ABSOLUTE_OVER_RMS * errors), real=None)


def _coalitions(n: int, random: np.random.Generator) -> tuple[Mask, Floats]:
    """Two coalitions from each band of sizes, as (2 x bands, players), and each band's weight."""
    edges = np.unique(np.minimum([0, *2 ** np.arange(n.bit_length() + 1)], n))
    sizes = random.integers(edges[:-1], edges[1:], (2, len(edges) - 1)).ravel()
    return np.array([random.permutation(n) < size for size in sizes]), np.diff(edges) / n


def _with_noise(result: Result, count: int, random: np.random.Generator) -> Problem:
    job, some = replay.job_of(result), some_rows(len(result.data), MEASURED_ROWS)
    rows = replay.query_rows(result, some)
    problem, noise = job.problem.with_query(replay.encoded(result, some), rows), []
    in_sample = result.request.settings.evaluation == "in-sample"
    for _ in range(count):
        train, query = random.normal(size=len(problem.target)), random.normal(size=len(rows))
        if in_sample:  # a model is asked about the very numbers that it learnt
            known = np.isin(job.queried[rows], job.trained)
            query[known] = train[np.searchsorted(job.trained, job.queried[rows][known])]
        noise.append([Column(0, 0, train, query)])
    return problem.with_players(problem.columns, noise)
