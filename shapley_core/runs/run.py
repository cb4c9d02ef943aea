"""One run, as its visitor and its worker thread both see it."""

import time
from dataclasses import dataclass
from enum import Enum, auto

from shapley_core.request import Request
from shapley_core.result import Result

TRUSTED_SHARE = 0.25  # of the work, by which the measured pace has replaced the planned one


class State(Enum):
    QUEUED = auto()
    RUNNING = auto()
    DONE = auto()
    CANCELLED = auto()
    FAILED = auto()


class Interrupted(Exception):
    """Raised inside a run whose visitor asked it to stop."""


@dataclass(eq=False)
class Run:
    token: str
    request: Request
    state: State = State.QUEUED
    result: Result | None = None
    preview: Result | None = None  # an early estimate
    error: str = ""
    done: int = 0
    total: int = 0
    started: float = 0
    planned_seconds: float = 0
    stopping: bool = False
    keep_preview: bool = False
    deleted: bool = False

    @property
    def is_active(self) -> bool:
        return self.state in (State.QUEUED, State.RUNNING)

    def check(self, *_: int) -> None:
        if self.stopping:
            raise Interrupted

    def advance(self, done: int, total: int) -> None:
        self.done, self.total = done, total
        self.check()

    def seconds_left(self) -> float:
        share, elapsed = self.done / max(self.total, 1), time.monotonic() - self.started
        trust = min(share / TRUSTED_SHARE, 1)
        whole = trust * elapsed / (share or 1) + (1 - trust) * max(
            self.planned_seconds, 2 * elapsed
        )
        return max(whole - elapsed, 0)

    def size(self) -> int:
        """Bytes held, with room for the encoded copy that follow-up questions make."""
        tables = [table for table in (self.request.table, self.request.rows) if table is not None]
        values = self.result.values.nbytes * (2 - self.result.exact) if self.result else 0
        return 3 * sum(int(table.memory_usage().sum()) for table in tables) + values
