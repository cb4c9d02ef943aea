"""How long planned work takes on this machine. It shapes what people are told, never a result."""

import time
from bisect import bisect
from functools import cache
from timeit import repeat

import numpy as np
from joblib import cpu_count

REFERENCE_PROBE_SECONDS = 0.0051
TRUSTED_FRACTION = 0.25  # of the time, by which the measured pace has replaced the planned one


class Pace:
    """A run's progress, and the time that is left: as planned at first, and then as measured."""

    def __init__(self, planned_seconds: float) -> None:
        self.planned_seconds, self.done = planned_seconds, 0.0
        self._history = [(time.monotonic(), 0.0)]

    def advance(self, done: int, total: int) -> None:
        self.done = done / total
        self._history.append((time.monotonic(), self.done))

    def seconds_left(self) -> float:
        """The time left, by the pace in the later half so far, since cached models come first."""
        left, now, (started, _) = 1 - self.done, time.monotonic(), self._history[0]
        planned = self.planned_seconds * left
        since, before = self._history[bisect(self._history, ((started + now) / 2, 1)) - 1]
        if before >= self.done:
            return max(planned, (now - started) * left)
        measured = left * (now - since) / (self.done - before)
        trust = min((now - started) / (now - started + planned) / TRUSTED_FRACTION, 1)
        return trust * measured + (1 - trust) * planned


def wall_seconds(core_seconds: float) -> float:
    """The expected wait on this machine. Part of every run stays on one core."""
    return slowness() * (0.06 + core_seconds * (0.15 + 0.9 / cpu_count()))


@cache
def slowness() -> float:
    """This machine's time for a small sort over the reference's, by the thread's own clock."""
    numbers = np.random.default_rng(0).random(50_000).tolist()
    times = repeat(lambda: sorted(numbers), timer=time.thread_time, number=1, repeat=5)
    return min(times) / REFERENCE_PROBE_SECONDS
