"""Training on a Dask cluster."""

import pickle
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

from shapley_core.errors import ShapleyError
from shapley_core.refit.models.base import Model
from shapley_core.refit.workers import Work, Workers

CONNECT_SECONDS = 5
WORKERLESS_SECONDS = 30


class Cluster(Workers):
    def __init__(self, model: Model, address: str) -> None:
        try:
            from distributed import Client
            from distributed.protocol.pickle import dumps
        except ImportError:
            raise ShapleyError(
                'A scheduler needs Dask. Install this project with its extra: pip install ".[dask]"'
            ) from None
        self.address = address
        try:
            self.client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise self._unreachable() from error
        self.last_worker_seen = time.monotonic()
        self.executor = self.client.get_executor(pure=False)
        # A task's result, unlike scattered data, is made again if the workers that hold it die.
        # Each worker still fetches it only once. It goes as bytes because a task that a worker
        # cannot unpickle ends that worker, and says nothing to us.
        with self._explained(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            self.count = max(sum(self.client.nthreads().values()), 1)
            self.model = self.client.submit(pickle.loads, dumps(model), pure=False)

    def submit(self, work: Work, argument: Any) -> Future[Any]:
        with self._explained():
            return self.executor.submit(work, self.model, argument)

    def result(self, future: Future[Any]) -> Any:
        with self._explained():
            return future.result()

    def check(self) -> None:
        """Dask waits for ever on a cluster without workers."""
        with self._explained():
            if self.client.status != "running":
                raise self._unreachable()
            if self.client.nthreads():
                self.last_worker_seen = time.monotonic()
        if time.monotonic() - self.last_worker_seen > WORKERLESS_SECONDS:
            raise ShapleyError(f"The Dask scheduler at {self.address} has no workers. Start some.")

    def close(self) -> None:
        self.client.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except ShapleyError:
            raise
        except Exception as error:  # lost workers, broken connections, code that will not load
            self.close()
            raise ShapleyError(
                f"The Dask cluster at {self.address} failed ({type(error).__name__}: {error}). "
                "Check that its workers are running, have enough memory, and have this release "
                "installed."
            ) from error

    def _unreachable(self) -> ShapleyError:
        return ShapleyError(
            f"Cannot reach a Dask scheduler at {self.address}. "
            "Check the address, and that the scheduler is running."
        )
