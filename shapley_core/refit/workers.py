"""Where the training runs on this machine. Each run has its own pool, so it can stop alone."""

from abc import ABC, abstractmethod
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Event

from joblib import cpu_count, effective_n_jobs
from joblib.externals.loky import ProcessPoolExecutor

from shapley_core.errors import ShapleyError
from shapley_core.refit.models.base import Model
from shapley_core.support.arrays import Floats, Mask

ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
IDLE_SECONDS = 60  # so that workers end by themselves if their parent is killed


class Workers(ABC):
    count: int

    @abstractmethod
    def submit(self, coalitions: Mask) -> Future[Floats]: ...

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

    def submit(self, coalitions: Mask) -> Future[Floats]:
        return self.pool.submit(self.model.predict, coalitions, self.stop)

    def close(self) -> None:
        self.stop.set()
        self.pool.shutdown(wait=False, cancel_futures=True)


class Processes(Workers):
    """joblib's process pool, used directly: joblib.Parallel shares one between all callers."""

    def __init__(self, model: Model, count: int) -> None:
        self.count = count
        self.pool = ProcessPoolExecutor(
            count, timeout=IDLE_SECONDS, initializer=_adopt, initargs=(model,), env=ONE_THREAD
        )

    def submit(self, coalitions: Mask) -> Future[Floats]:
        return self.pool.submit(_predict, coalitions)

    def close(self) -> None:
        self.pool.shutdown(kill_workers=True)


_adopted: list[Model] = []  # in a worker process, the model that it was started for


def _adopt(model: Model) -> None:
    _adopted.append(model)


def _predict(coalitions: Mask) -> Floats:
    return _adopted[0].predict(coalitions)
