"""Gets the kernels ready while a visitor is still choosing a file.

Compiling happens in another process, which fills Numba's disk cache without slowing the pages down.
Only the forest starts at once. The rest wait until a run needs them or the first is over.
"""

import gc
import os
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from importlib import import_module
from pkgutil import resolve_name
from threading import Lock, Thread
from typing import Any

import numpy as np
import pandas as pd
from joblib.externals.loky import ProcessPoolExecutor

from shapley_core.api import explain
from shapley_core.refit.job import Job
from shapley_core.refit.workers import end_with_parent

FIRST_RUN_SECONDS = 10  # left free for a newcomer's first run, once the forest is ready
MODELS = "shapley_core.refit.models"
# Under the name of the model or method that needs it: the kernel, and settings that exercise it.
KERNELS: dict[str, tuple[str, dict[str, Any]]] = {
    "forest": ("forest.kernel:grow", {"features": ["1"]}),
    "branches": ("forest.walk:continue_walk", {"features": ["1"], "method": "branches"}),
    "linear": ("linear.kernel:solve", {"features": ["1"], "model": "linear"}),
    "closed-form": ("linear.kernel:walk", {"model": "linear"}),
}


class WarmUp:
    def __init__(self) -> None:
        self._lock = Lock()
        self._compiling: dict[str, Future[None] | None] = {}
        Thread(target=self._load_until_exit, name="shapley-warm-up", daemon=True).start()

    def is_ready(self, job: Job) -> bool:
        """If compiling failed over there, the run simply compiles for itself."""
        model = job.request.settings.model
        for name in ("forest" if model == "blend" else model, job.plan.method):
            if name in KERNELS and (compiling := self._start(name)) and not compiling.done():
                return False
        return True

    def _start(self, name: str) -> Future[None] | None:
        with self._lock:
            if name not in self._compiling:
                self._compiling[name] = _compile_elsewhere(name)
            return self._compiling[name]

    def _load_until_exit(self) -> None:
        try:
            self._load()
        except RuntimeError:
            if not is_exiting():
                raise

    def _load(self) -> None:
        for name in KERNELS:
            if compiling := self._start(name):
                import_module("sklearn.model_selection")  # for the blend's folds, meanwhile
                wait([compiling])
            _exercise(name)
            if name == "forest":
                explain(_table(), "0", ["1"], model="blend", n_jobs=1, cache=False)
                time.sleep(FIRST_RUN_SECONDS)
        import_module("shap")


@cache
def warming_up() -> WarmUp:
    """One for the whole process."""
    return WarmUp()


def is_exiting() -> bool:
    """Python's pools refuse work once the process has begun to exit, and nothing else says so."""
    try:
        with ThreadPoolExecutor(1) as pool:
            pool.submit(int)
    except RuntimeError:
        return True
    return False


def load_kernels() -> None:
    """From Numba's disk cache, or else by compiling them into it."""
    for name in KERNELS:
        _exercise(name)


def _compile_elsewhere(name: str) -> Future[None] | None:
    # Numba is slow to import, so that is left to this thread rather than to the first page.
    awaits_caching = resolve_name(f"{MODELS}.compiled:awaits_caching")
    if not awaits_caching(resolve_name(f"{MODELS}.{KERNELS[name][0]}")):
        return None
    pool = ProcessPoolExecutor(1, initializer=end_with_parent, initargs=(os.getpid(),))
    pool.submit(gc.disable)  # collecting takes a fifth of the time, and the process is short-lived
    compiling: Future[None] = pool.submit(_exercise, name)
    Thread(target=pool.shutdown, daemon=True).start()
    return compiling


def _exercise(name: str) -> None:
    settings: dict[str, Any] = {"model": "forest"} | KERNELS[name][1]
    explain(_table(), "0", n_jobs=1, cache=False, **settings)


def _table() -> pd.DataFrame:
    return pd.DataFrame(np.random.default_rng(0).normal(size=(12, 10)))
