"""How long planned work takes on this machine. It shapes what people are told, never a result."""

from functools import cache
from time import thread_time
from timeit import repeat

import numpy as np
from joblib import cpu_count
from sklearn.tree import DecisionTreeRegressor

REFERENCE_PROBE_SECONDS = 0.015  # on a core for which `Model.seconds` is right


def wall_seconds(core_seconds: float) -> float:
    """Part of every run stays on one core."""
    return slowness() * (0.3 + core_seconds * (0.15 + 0.9 / cpu_count()))


@cache
def slowness() -> float:
    """One small tree, timed by the thread's own clock so that other runs do not count."""
    table = np.random.default_rng(0).normal(size=(4_000, 8))
    tree, target = DecisionTreeRegressor(max_depth=10), table.sum(axis=1)
    times = repeat(lambda: tree.fit(table, target), timer=thread_time, number=1, repeat=5)
    return min(times) / REFERENCE_PROBE_SECONDS
