"""Training on a Dask cluster."""

import time
import warnings
from concurrent.futures import Future

from shapley_core.errors import ShapleyError
from shapley_core.refit.models.base import Model
from shapley_core.refit.workers import Workers
from shapley_core.support.arrays import Floats, Mask

CONNECT_SECONDS = 5
WORKERLESS_SECONDS = 30


class Cluster(Workers):
    def __init__(self, model: Model, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise ShapleyError(
                'A scheduler needs Dask. Install this project with its extra: pip install ".[dask]"'
            ) from None
        self.address = address
        try:
            self.client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise self._unreachable() from error
        self.count = max(sum(self.client.nthreads().values()), 1)
        self.last_worker_seen = time.monotonic()
        self.executor = self.client.get_executor(pure=False)
        # A task's result, unlike scattered data, is made again if the workers that hold it die.
        # Each worker still fetches it only once.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            self.model = self.client.submit(_unwrap, _Sealed(model), pure=False)

    def submit(self, coalitions: Mask) -> Future[Floats]:
        return self.executor.submit(Model.predict, self.model, coalitions)

    def check(self) -> None:
        """Dask waits for ever on a cluster without workers."""
        if self.client.status != "running":
            raise self._unreachable()
        if self.client.nthreads():
            self.last_worker_seen = time.monotonic()
        elif time.monotonic() - self.last_worker_seen > WORKERLESS_SECONDS:
            raise ShapleyError(f"The Dask scheduler at {self.address} has no workers. Start some.")

    def close(self) -> None:
        self.client.close()

    def _unreachable(self) -> ShapleyError:
        return ShapleyError(
            f"Cannot reach a Dask scheduler at {self.address}. "
            "Check the address, and that the scheduler is running."
        )


class _Sealed:
    """Keeps Dask from searching the model's arrays for tasks."""

    def __init__(self, model: Model) -> None:
        self.model = model


def _unwrap(sealed: _Sealed) -> Model:
    return sealed.model
