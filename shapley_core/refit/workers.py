"""Where the training runs on this machine. Each run has its own pool, so it can stop alone."""

import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from threading import Event, Thread
from typing import Any

import psutil
from joblib import cpu_count, effective_n_jobs
from joblib.externals.loky import ProcessPoolExecutor

from shapley_core.errors import ShapleyError
from shapley_core.refit.models.base import Model

ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")

Work = Callable[..., Any]


class Workers(ABC):
    count: int

    @abstractmethod
    def submit(self, work: Work, argument: Any) -> Future[Any]:
        """Start work(model, argument). On a thread, it also gets the event that says stop."""

    def result(self, future: Future[Any]) -> Any:
        return future.result()

    def check(self) -> None:  # noqa: B027
        """Raise if waiting any longer is pointless."""

    @abstractmethod
    def close(self) -> None:
        """Stop all work at once."""


def count_workers(n_jobs: int) -> int:
    if not isinstance(n_jobs, int) or n_jobs == 0:
        raise ShapleyError("n_jobs must be a number of cores, or -1 for all of them.")
    return int(min(effective_n_jobs(n_jobs), 4 * cpu_count()))


class Threads(Workers):
    def __init__(self, model: Model, count: int) -> None:
        model.prepare()
        self.model, self.count, self.stop = model, count, Event()
        self.pool = ThreadPoolExecutor(count, thread_name_prefix="shapley-fit")

    def submit(self, work: Work, argument: Any) -> Future[Any]:
        return self.pool.submit(work, self.model, argument, self.stop)

    def close(self) -> None:
        self.stop.set()
        self.pool.shutdown(wait=False, cancel_futures=True)


class Processes(Workers):
    """Workers in loky's process pool, as joblib.Parallel would share one between all callers."""

    def __init__(self, model: Model, count: int) -> None:
        self.count = count
        self.pool = ProcessPoolExecutor(
            count, initializer=_adopt, initargs=(model, os.getpid()), env=ONE_THREAD
        )

    def submit(self, work: Work, argument: Any) -> Future[Any]:
        return self.pool.submit(_call, work, argument)

    def close(self) -> None:
        self.pool.shutdown(kill_workers=True)


_adopted: list[Model] = []  # in a worker process, the model that it was started for


def end_with_parent(parent: int) -> None:
    """Make a worker process exit when its parent does, as a killed run cannot stop it."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    Thread(target=watch, daemon=True).start()


def _adopt(model: Model, parent: int) -> None:
    end_with_parent(parent)
    _adopted.append(model)


def _call(work: Work, argument: Any) -> Any:
    return work(_adopted[0], argument)
