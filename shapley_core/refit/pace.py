"""How long planned work takes on this machine. It shapes what people are told, never a result.

A plan's nominal seconds pick its method, so they cannot follow the code as it gets faster. These
figures can: `python -m benchmarks pace` fits them anew.
"""

from functools import cache
from time import thread_time
from timeit import repeat

import numpy as np
from joblib import cpu_count

from shapley_core.refit.job import Job
from shapley_core.support.arrays import Floats

REFERENCE_PROBE_SECONDS = 0.0051
# By model and method: real over nominal seconds is exp(these @ size_terms). Others run as planned.
FITS: dict[tuple[str, str], tuple[float, ...]] = {
    ("forest", "exact"): (-0.46, 0.05, -0.72),
    ("forest", "branches"): (-0.32, 0.13, 0.38),
    ("forest", "sampled"): (0.08, -0.12, -0.02),
}


def wait_for(job: Job) -> float:
    fit = FITS.get((job.request.settings.model, job.plan.method))
    return wall_seconds(job.plan.seconds * (float(np.exp(size_terms(job) @ fit)) if fit else 1))


def size_terms(job: Job) -> Floats:
    problem = job.model.problem
    return np.append(1, np.log([len(problem.target) / 5_000, problem.n_players / 20]))


def wall_seconds(core_seconds: float) -> float:
    """Part of every run stays on one core."""
    return slowness() * (0.3 + core_seconds * (0.15 + 0.9 / cpu_count()))


@cache
def slowness() -> float:
    """One small sort, timed by the thread's own clock so that other runs do not count."""
    numbers = np.random.default_rng(0).random(50_000).tolist()
    times = repeat(lambda: sorted(numbers), timer=thread_time, number=1, repeat=5)
    return min(times) / REFERENCE_PROBE_SECONDS
