"""Keeps numerical libraries to one thread, where our own threads already fill the cores."""

import sys
from contextlib import AbstractContextManager
from functools import lru_cache

from threadpoolctl import ThreadpoolController


def one_thread(api: str) -> AbstractContextManager[object]:
    """Of "blas" or "openmp"."""
    return _libraries(len(sys.modules)).limit(limits=1, user_api=api)


@lru_cache(1)
def _libraries(n_modules: int) -> ThreadpoolController:
    """Looking for them takes longer than a small run, and only an import can bring a new one."""
    return ThreadpoolController()
