"""The refit game, in which a coalition is worth the predictions of its own model."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import islice
from math import inf
from pathlib import Path
from typing import Any, Self

import numpy as np

from shapley_core.errors import ShapleyError
from shapley_core.refit.cache import CacheFolder, Keys
from shapley_core.refit.cluster import Cluster
from shapley_core.refit.models.base import Model, weighted_sum
from shapley_core.refit.workers import Processes, Threads, Work, Workers, count_workers
from shapley_core.request import Plan
from shapley_core.support.arrays import Floats, Ints, Mask
from shapley_core.support.threads import one_thread

HEARTBEAT_SECONDS = 0.2
PREVIEW_FROM_SECONDS = 16  # of one core
RESTARTS = 2

Progress = Callable[[int, int], object]


class TakesLong(Exception):
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


@dataclass(frozen=True)
class Resources:
    """What a run may use. None of it changes the values."""

    n_jobs: int = -1
    cache: Path | None = None
    scheduler: str | None = None
    progress: Progress | None = None  # gets (done, total); what it raises stops the run
    max_seconds: float = inf  # core-seconds of training beyond which to raise TakesLong instead
    watched: bool = False  # whether anyone would look at an early estimate

    def wants_previews(self, plan: Plan) -> bool:
        return self.watched and plan.seconds > PREVIEW_FROM_SECONDS

    def check_time(self, seconds: float) -> None:
        if seconds > self.max_seconds:
            raise TakesLong(seconds)

    def report(self, done: int, total: int) -> None:
        if self.progress:
            self.progress(min(done, total), total)


class RefitGame:
    """The game of retraining, used in a `with` block. It `expected` this many coalitions in all."""

    def __init__(self, model: Model, resources: Resources, expected: int) -> None:
        self.n_players, self.shape = model.problem.n_players, model.problem.shape
        tune(model, resources, expected)
        self.parts = model.parts()
        first, *others = (part.model for part in self.parts)
        self.trainers = [Trainer(first, resources, expected)]
        # The first part does most of the work, so it alone counts as progress.
        quietly = replace(resources, progress=lambda *_: self.heartbeat())
        self.trainers += [Trainer(model, quietly, expected, keeps=False) for model in others]
        self._open = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as opening:
            for trainer in self.trainers:
                opening.enter_context(trainer)
            self._open = opening.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    @property
    def n_fitted(self) -> int:
        return self.trainers[0].n_fitted

    @property
    def warnings(self) -> list[str]:
        return self.trainers[0].warnings

    def __call__(self, coalitions: Mask) -> Floats:
        return weighted_sum(self.parts, [trainer(coalitions) for trainer in self.trainers])

    def heartbeat(self) -> None:
        self.trainers[0].heartbeat()


def tune(model: Model, resources: Resources, expected: int = 1) -> None:
    """Let a model make the choices that serve all coalitions, through the cache."""
    n_cores = count_workers(resources.n_jobs)
    model.tune(lambda part: full_predictions(part, resources, expected), n_cores)


def full_predictions(model: Model, resources: Resources, expected: int = 1) -> Floats:
    """Train the full coalition locally. Progress stands still, but its listener can stop it."""
    waiting = replace(resources, scheduler=None, progress=lambda *_: resources.report(0, expected))
    with RefitGame(model, waiting, 1) as game:
        return game(np.ones((1, game.n_players), bool))[0]


class Trainer:
    """Gives one part's predictions: from the cache, or else trained by workers and cached."""

    def __init__(
        self, model: Model, resources: Resources, expected: int, *, keeps: bool = True
    ) -> None:
        """Set up a part. With `keeps` false it is not cached, as training is quicker."""
        self.model, self.resources, self.expected = model, resources, expected
        self.n_players, self.shape = model.problem.n_players, model.problem.shape
        self.n_done = self.n_fitted = 0
        self.cache: tuple[Keys, CacheFolder] | None = None
        if keeps and resources.cache and model.fingerprint:
            keys = Keys(model)
            self.cache = keys, CacheFolder(resources.cache, keys.folder)
        self._n_local = count_workers(resources.n_jobs)
        self._workers: Workers | None = None
        self._restarts = 0

    def __enter__(self) -> Self:
        if self.resources.scheduler:  # a wrong address should show even when all is cached
            self._workers = Cluster(self.model, self.resources.scheduler)
        return self

    def __exit__(self, *_: object) -> None:
        if self._workers:
            self._workers.close()

    @property
    def warnings(self) -> list[str]:
        return [self.cache[1].warning] if self.cache and self.cache[1].warning else []

    def __call__(self, coalitions: Mask) -> Floats:
        values = np.empty((len(coalitions), *self.shape))
        recalled = list(map(self._recall, coalitions, values))
        missing = np.flatnonzero(np.logical_not(recalled))
        self._advance(len(coalitions) - len(missing))
        if len(missing):
            to_come = max(self.expected * len(missing) // len(coalitions), 1)
            self.resources.check_time(self.model.seconds(to_come))
            with one_thread("blas"):  # the coalitions already fill the cores
                for task, predictions in self._train(coalitions[missing]):
                    values[missing[task]] = predictions
                    self._keep(coalitions[missing[task]], predictions)
        return values

    def heartbeat(self) -> None:
        """Reports progress, which is also the listener's chance to stop the run."""
        self.resources.report(self.n_done, self.expected)

    def each(self, work: Work, arguments: Iterable[Any], at_once: int) -> Iterator[Any]:
        """Run work(model, argument) on the workers, and yield the answers in order."""
        workers = self._workers = self._workers or self._start()
        futures = (workers.submit(work, argument) for argument in arguments)
        running = deque(islice(futures, min(workers.count + 2, at_once)))
        with one_thread("blas"):  # the tasks already fill the cores
            while running:
                if wait([running[0]], HEARTBEAT_SECONDS).done:
                    yield workers.result(running.popleft())
                    running.extend(islice(futures, 1))
                else:
                    workers.check()
                self.heartbeat()

    def _keep(self, coalitions: Mask, predictions: Floats) -> None:
        if self.cache:
            keys, folder = self.cache
            for coalition, prediction in zip(coalitions, predictions, strict=True):
                folder.put(keys.of(coalition), prediction)
        self.n_fitted += len(coalitions)
        self._advance(len(coalitions))

    def _recall(self, coalition: Mask, out: Floats) -> bool:
        stored = self.cache[1].get(self.cache[0].of(coalition), out.size) if self.cache else None
        if stored is not None:
            out[:] = stored.reshape(out.shape)
        return stored is not None

    def _advance(self, count: int) -> None:
        self.n_done += count
        self.heartbeat()

    def _train(self, coalitions: Mask) -> Iterator[tuple[Ints, Floats]]:
        """Train coalitions, and yield each task's positions and predictions as it finishes."""
        workers = self._workers = self._workers or self._start()
        waiting = deque(self.model.tasks(coalitions, workers.count))
        running: dict[Future[Floats], Ints] = {}
        while waiting or running:
            try:
                while waiting and len(running) < 2 * workers.count:
                    future = workers.submit(Model.predict, coalitions[waiting[0]])
                    running[future] = waiting.popleft()
                for future in wait(running, HEARTBEAT_SECONDS, FIRST_COMPLETED).done:
                    yield running[future], workers.result(future)
                    del running[future]
            except BrokenExecutor as error:
                waiting.extend(running.values())
                running.clear()
                workers = self._workers = self._restart(workers, error)
            workers.check()
            self.heartbeat()

    def _start(self) -> Workers:
        if self.model.releases_gil:
            return Threads(self.model, self._n_local)
        if self._n_local == 1 or self.model.is_brief(self.expected):
            return Threads(self.model, 1)
        return Processes(self.model, self._n_local)

    def _restart(self, broken: Workers, error: BrokenExecutor) -> Workers:
        self._restarts += 1
        if self._restarts > RESTARTS:
            raise ShapleyError(
                "Worker processes keep dying, most likely for lack of memory or by a crash in the "
                "model. Try fewer jobs or another model."
            ) from error
        broken.close()
        return self._start()
