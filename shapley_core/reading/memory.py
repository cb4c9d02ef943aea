"""Reading in a process of its own, which is stopped if it takes too much memory.

A small file can unpack to any size, and a damaged one can crash its parser. Neither then reaches
the caller. One process is kept for the next file, since starting it takes most of a second.

It is a plain subprocess. One from loky cannot start in a worker of the caller's own
`multiprocessing.Pool`, and keeps a `multiprocessing.Process` from ending.
"""

import atexit
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, TypeVar

import psutil

from shapley_core import limits
from shapley_core.errors import ShapleyError

T = TypeVar("T")

SECONDS_BETWEEN_LOOKS = 0.02
LEAST_ROOM, ROOM_PER_BYTE = 1024 * limits.MEGABYTE, 200
MOST_IDLE_BYTES = 400 * limits.MEGABYTE

_idle: dict[int, "_ReadingProcess"] = {}  # by owner, so that a forked program starts its own


def within_memory_limit(read: Callable[..., T], data: bytes, *arguments: Any) -> T:
    """Call `read(data, *arguments)`. A small file gets less room, and so is refused sooner."""
    room = min(limits.MAX_READING_BYTES, LEAST_ROOM + ROOM_PER_BYTE * len(data))
    process = _idle.pop(os.getpid(), None)
    if process is None or not process.memory():
        process = _ReadingProcess()
    value, error = process.call((read, (data, *arguments)), room)
    if process.memory() > MOST_IDLE_BYTES or _idle.setdefault(os.getpid(), process) is not process:
        process.stop()
    if error:
        raise _too_large(room) if isinstance(error, MemoryError) else error
    return value


class _ReadingProcess:
    def __init__(self) -> None:
        self.popen = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )
        assert self.popen.stdin and self.popen.stdout
        self.requests, self.answers = self.popen.stdin, self.popen.stdout
        try:  # on Windows, the process that was started is only a launcher
            self.worker = psutil.Process(pickle.load(self.answers))
        except EOFError:
            raise ShapleyError(
                "The process that unpacks files could not start. Save the table as CSV."
            ) from None

    def memory(self) -> int:
        """The bytes that the process holds: zero once it has ended."""
        with suppress(psutil.NoSuchProcess):
            return self.worker.memory_info().rss if self.worker.is_running() else 0
        return 0

    def call(self, request: object, room: int) -> tuple[Any, Any]:
        with ThreadPoolExecutor(1) as waiter:
            answer = waiter.submit(self._ask, request)
            try:
                while wait([answer], SECONDS_BETWEEN_LOOKS).not_done:
                    if self.memory() > room:
                        raise _too_large(room)
                return answer.result()
            except BaseException as error:
                self.stop()
                if isinstance(error, EOFError | OSError | pickle.UnpicklingError):
                    raise _too_large(room) from None
                raise

    def _ask(self, request: object) -> Any:
        pickle.dump(request, self.requests, pickle.HIGHEST_PROTOCOL)
        self.requests.flush()
        return pickle.load(self.answers)

    def stop(self) -> None:
        with suppress(psutil.NoSuchProcess):
            self.worker.kill()
        self.popen.wait()
        for pipe in (self.requests, self.answers):
            with suppress(OSError):
                pipe.close()


def _too_large(room: int) -> ShapleyError:
    return ShapleyError(
        "The file is damaged, or reading it takes more memory than is free or than the limit of "
        f"{room // limits.MEGABYTE:,} MB for a file of its size. Delete very long texts and any "
        "cells far from the table, or save it as CSV."
    )


@atexit.register
def _stop_idle() -> None:
    if process := _idle.pop(os.getpid(), None):
        process.stop()


def serve() -> None:
    """Answer calls until the caller's end of the pipe closes, as it does if the caller dies."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a parser prints must not get among the answers
    pickle.dump(os.getpid(), answers)
    while True:
        answers.flush()
        pickle.dump(_outcome(*pickle.load(sys.stdin.buffer)), answers, pickle.HIGHEST_PROTOCOL)


def _outcome(function: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[Any, Any]:
    try:
        return function(*arguments), None
    except Exception as error:
        return None, error
