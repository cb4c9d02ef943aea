"""Keeps numerical libraries to one thread, where our own threads already fill the cores."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from threading import Lock

from threadpoolctl import ThreadpoolController

_choosing = Lock()


@contextmanager
def one_thread(api: str) -> Iterator[None]:
    """Limit "blas" or "openmp" to one thread for the length of a `with` block."""
    # A limit can hold for the whole process. One that is in force already is left to its owner:
    # to put it back after the owner had lifted it would make it permanent.
    libraries = _libraries(len(sys.modules)).select(user_api=api)
    with ExitStack() as limits:
        with _choosing:
            free = [each["filepath"] for each in libraries.info() if each["num_threads"] != 1]
            limits.enter_context(libraries.select(filepath=free).limit(limits=1))
        yield


@lru_cache(1)
def _libraries(n_modules: int) -> ThreadpoolController:
    """The loaded numerical libraries. Finding them is slow, and only an import adds one."""
    return ThreadpoolController()
