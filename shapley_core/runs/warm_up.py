"""Compiles the kernels while a visitor is still choosing a file.

It happens in another process, which fills Numba's disk cache without slowing the pages down.
"""

from importlib import import_module
from threading import Thread

import numpy as np
import pandas as pd
from joblib.externals.loky import ProcessPoolExecutor

from shapley_core.api import explain
from shapley_core.request import Request

COMPILED_MODELS = ("forest", "linear")


class WarmUp:
    def __init__(self) -> None:
        self._pool = ProcessPoolExecutor(1)
        self._compiled = {model: self._pool.submit(_exercise, model) for model in COMPILED_MODELS}
        Thread(target=self._load, name="shapley-warm-up", daemon=True).start()

    def is_ready(self, request: Request) -> bool:
        """If compiling failed over there, the run simply compiles for itself."""
        compiling = self._compiled.get(request.settings.model)
        return compiling is None or compiling.done()

    def _load(self) -> None:
        self._pool.shutdown(wait=True)
        load_kernels()
        import_module("shap")


def load_kernels() -> None:
    """From Numba's disk cache, or else by compiling them into it."""
    for model in COMPILED_MODELS:
        _exercise(model)


def _exercise(model: str) -> None:
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 10)))
    for features in (["1"], None) if model == "linear" else (["1"],):  # refits, and the closed form
        explain(table, "0", features, model=model, n_jobs=1, cache=False)
