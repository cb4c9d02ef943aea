"""Gets the kernels ready while a visitor is still choosing a file.

Compiling happens in another process, which fills Numba's disk cache without slowing the pages down.
Only the first kernel starts at once. The rest wait until a run needs them or the first is over.
"""

import gc
import os
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from importlib import import_module
from threading import Lock, Thread
from typing import Any

import numpy as np
import pandas as pd
from joblib.externals.loky import ProcessPoolExecutor

from shapley_core.api import explain
from shapley_core.refit.job import Job
from shapley_core.refit.models.catalogue import KERNELS, MODELS, Kernel, imported
from shapley_core.refit.workers import end_with_parent

FIRST_RUN_SECONDS = 10  # left free for a newcomer's first run, once the first kernel is ready


class WarmUp:
    def __init__(self) -> None:
        self._lock = Lock()
        self._compiling: dict[Kernel, Future[None] | None] = {}
        Thread(target=self._load_until_exit, name="shapley-warm-up", daemon=True).start()

    def is_ready(self, job: Job) -> bool:
        """Whether the job's kernels are done. If compiling one failed, the run does it itself."""
        kernels = MODELS[job.request.settings.model].kernels
        needed = (kernel for kernel in kernels if kernel.method in (None, job.plan.method))
        return all(not compiling or compiling.done() for compiling in map(self._start, needed))

    def _start(self, kernel: Kernel) -> Future[None] | None:
        with self._lock:
            if kernel not in self._compiling:
                self._compiling[kernel] = _compile_elsewhere(kernel)
            return self._compiling[kernel]

    def _load_until_exit(self) -> None:
        try:
            self._load()
        except RuntimeError as error:
            if not is_exiting(error):
                raise

    def _load(self) -> None:
        for kernel in KERNELS:
            if compiling := self._start(kernel):
                import_module("sklearn.model_selection")  # for the folds, meanwhile
                wait([compiling])
            _exercise(kernel)
            if kernel is KERNELS[0]:
                explain(_table(), "0", ["1"], n_jobs=1, cache=False)  # loads the default model
                time.sleep(FIRST_RUN_SECONDS)
        import_module("shap")


@cache
def warming_up() -> WarmUp:
    """This process's one warm-up."""
    return WarmUp()


def is_exiting(error: Exception) -> bool:
    """Whether an error came because the process has begun to exit, when pools refuse work.

    The pools of processes refuse first, and those of threads only once all processes have ended.
    """
    if "cannot schedule new futures" in str(error):
        return True
    try:
        with ThreadPoolExecutor(1) as pool:
            pool.submit(int)
    except RuntimeError:
        return True
    return False


def load_kernels() -> None:
    """Load the kernels from Numba's disk cache, or else compile them into it."""
    for kernel in KERNELS:
        _exercise(kernel)


def _compile_elsewhere(kernel: Kernel) -> Future[None] | None:
    # Numba is slow to import, so that is left to this thread rather than to the first page.
    if not imported("compiled:awaits_caching")(imported(kernel.function)):
        return None
    pool = ProcessPoolExecutor(1, initializer=end_with_parent, initargs=(os.getpid(),))
    pool.submit(gc.disable)  # collecting takes a fifth of the time, and the process is short-lived
    compiling: Future[None] = pool.submit(_exercise, kernel)
    Thread(target=pool.shutdown, daemon=True).start()
    return compiling


def _exercise(kernel: Kernel) -> None:
    """Make a tiny run that calls the kernel. Only a wide one is solved in closed form."""
    settings: dict[str, Any] = {"features": ["1"], "method": kernel.method or "auto"}
    if kernel.method == "closed-form":
        settings = {}
    explain(_table(), "0", model=kernel.model, n_jobs=1, cache=False, **settings)


def _table() -> pd.DataFrame:
    return pd.DataFrame(np.random.default_rng(0).normal(size=(12, 10)))
