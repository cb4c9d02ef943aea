"""One run, as its visitor and its worker thread both see it."""

import time
from dataclasses import dataclass, field
from enum import StrEnum, auto

from shapley_core.presentation import usual_class
from shapley_core.presentation.model_quality import leading_score
from shapley_core.refit.pace import Pace
from shapley_core.refit.running import Preview
from shapley_core.request import Request
from shapley_core.result import Result


class State(StrEnum):
    QUEUED = auto()
    RUNNING = auto()
    DONE = auto()
    CANCELLED = auto()
    FAILED = auto()


class Interrupted(Exception):
    """Raised inside a run whose visitor asked it to stop."""


@dataclass(frozen=True)
class Summary:
    """What a list of runs shows, and what a restart must not forget."""

    file: str
    other_file: str | None  # of the rows explained, if they are not the table's own
    target: str
    features: list[str]
    model: str
    created: float  # seconds since 1970
    state: str
    error: str
    first: str | None
    score: float | None
    score_name: str


@dataclass(eq=False)
class Run:
    token: str
    request: Request
    first: str | None = None  # for other rows, the token of the run on the training table
    created: float = field(default_factory=time.time)
    state: State = State.QUEUED
    result: Result | None = None
    preview: Preview | None = None
    error: str = ""
    pace: Pace | None = None  # once the training has begun
    stopping: bool = False
    keep_preview: bool = False
    deleted: bool = False

    @property
    def is_active(self) -> bool:
        return self.state in (State.QUEUED, State.RUNNING)

    def check(self) -> None:
        if self.stopping:
            raise Interrupted

    def advance(self, done: int, total: int) -> None:
        assert self.pace
        self.pace.advance(done, total)
        self.check()

    def summary(self) -> Summary:
        request, result = self.request, self.result
        measure, score = leading_score(result, usual_class(result)) if result else ("", None)
        return Summary(
            file=request.source.name,
            other_file=request.rows_source.name if request.rows_source else None,
            target=request.settings.target,
            features=list(request.settings.players),
            model=request.settings.model,
            created=self.created,
            state=self.state,
            error=self.error,
            first=self.first,
            score=score if result and result.has_score else None,
            score_name=measure,
        )

    def size(self) -> int:
        """Bytes held, with room for the encoded copy that follow-up questions make."""
        tables = [table for table in (self.request.table, self.request.rows) if table is not None]
        values = self.result.values.nbytes * (2 - self.result.exact) if self.result else 0
        return 3 * sum(int(table.memory_usage().sum()) for table in tables) + values
