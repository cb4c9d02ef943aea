"""A run in the making: a file, what was chosen about it, and all that follows from the two."""

import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from io import BytesIO
from threading import Lock
from typing import Any, Self, TypeVar

import pandas as pd

from shapley_core.data.association import overlapping
from shapley_core.data.calendar import calendar_columns, date_of
from shapley_core.data.checks import names_in
from shapley_core.data.defaults import ROLES, as_setting
from shapley_core.data.inspection import Inspection, is_derived
from shapley_core.data.likely_target import likely_target
from shapley_core.data.missing_codes import blanked
from shapley_core.data.personal import with_pseudonyms_of
from shapley_core.data.times import STRETCH
from shapley_core.errors import ShapleyError
from shapley_core.limits import MAX_PLAYERS
from shapley_core.reading.table import sheet_names
from shapley_core.refit.job import Job
from shapley_core.request import AUTO, Notice, Remedy, Request, Settings
from shapley_core.runs.choices import Choices
from shapley_core.runs.queue import RunQueue
from shapley_core.runs.run import Run
from shapley_core.runs.upload import read_typed, reads_alike

Answer = TypeVar("Answer")


@dataclass(eq=False)
class Draft:
    """Call `read` first: all that follows is about the table as it was last read."""

    name: str
    content: bytes | None  # None for a table that a run kept
    choices: Choices = field(default_factory=Choices)
    runs: dict[str, Choices] = field(default_factory=dict)  # by token, those made from this file
    read_with: dict[str, Any] | None = None  # the options that gave the next four
    table: pd.DataFrame = field(default_factory=pd.DataFrame)
    error: str = ""  # why the table is empty
    refused_types: list[str] = field(default_factory=list)  # why each was not applied
    idle_markers: list[str | float] = field(default_factory=list)  # those that matched nothing
    id: str = field(init=False, default_factory=lambda: secrets.token_hex(4))  # no secret
    created: float = field(init=False, default_factory=time.time)
    _answers: dict[str, tuple[pd.DataFrame, object, Any]] = field(init=False, default_factory=dict)
    _started: tuple[Job, str] | None = field(init=False, default=None)  # the last job and token
    _lock: Lock = field(init=False, default_factory=Lock)  # two runs of a page can overlap

    @classmethod
    def of(cls, request: Request) -> "Draft":
        """A run's own columns and choices, when its file is no longer at hand."""
        dates = {name: date_of(name) for name in request.settings.calendar}
        # A date stands where its weekday stood, so that the features keep their order.
        table = request.table[[*dict.fromkeys(dates.get(name, name) for name in request.table)]]
        if request.settings.series:  # its stretches are worked out again
            table = table.drop(columns=STRETCH + request.settings.series)
        table.attrs = asdict(request.source)
        return cls(request.source.name, None, read_with={}, table=table).set_up_as(request)

    def set_up_as(self, request: Request) -> "Draft":
        """Another draft of the same table, with the choices that give this request."""
        names = *self.table, *calendar_columns(self.table)
        choices = Choices.of(request, [name for name in names if name != request.settings.target])
        return self.with_choices(replace(choices, reading=self.read_with or {}))

    def as_read_for(self, request: Request) -> "Draft | None":
        """Another draft of the file, set up as a run, if the file has all of that run's table."""
        readings = [self]
        if self.name == request.source.name and request.source.options:
            readings.append(self.with_choices(Choices(reading=request.source.options)))
        for draft in map(Draft.read, readings):
            table, kept = blanked(draft.table, request.settings.blanks), request.table
            table = with_pseudonyms_of(kept, table, request.settings.hold_out_by)
            own = [name for name in kept if name in table or not is_derived(name, table)]
            if all(name in table and table[name].equals(kept[name]) for name in own):
                return draft.set_up_as(request)
        return None

    def with_choices(self, choices: Choices) -> "Draft":
        """Another draft of the same file, so that this one stays as it is."""
        return replace(self, choices=choices)

    def size(self) -> int:
        """Bytes held, with room for the encoded copy that planning a run makes."""
        held = self._cached("size", None, lambda table: int(table.memory_usage(index=False).sum()))
        return len(self.content or b"") + 3 * held

    def file(self) -> BytesIO:
        file = BytesIO(self.content or b"")
        file.name = self.name
        return file

    @cached_property
    def sheets(self) -> list[str]:
        with suppress(ShapleyError):  # reading the table says why
            return sheet_names(self.file())
        return []

    def read(self) -> Self:
        """Read the file, unless it was last read with the options that are chosen now."""
        with self._lock:
            if self.content is not None and (options := self.choices.reading) != self.read_with:
                self._read(options, self.read_with or {})
            if self.choices.target is None and not self.error:
                proposed = self.target  # it stands from now on, so that no new reading moves it
                self.choices = self.choices.with_target(self.choices.target or proposed)
        return self

    def _read(self, options: dict[str, Any], earlier: dict[str, Any]) -> None:
        try:
            table, types, refused = read_typed(self.file(), options, earlier.get("types", {}))
        except ShapleyError as error:
            self.table, self.error, self.read_with = pd.DataFrame(), str(error), options
            return
        if refused:
            options = options | {"types": types}
            self.choices = self.choices.with_reading(types=types)
        markers, idle = options.get("missing", []), set(self.idle_markers)
        if earlier | {"missing": markers} != options:  # under other options, any may match
            idle = set()
        elif reads_alike(table, self.table):
            idle |= set(markers) - set(earlier.get("missing", []))
        self.idle_markers = [marker for marker in markers if marker in idle]
        self.table, self.error, self.refused_types, self.read_with = table, "", refused, options

    @property
    def target(self) -> str:
        """The chosen target or, on a sheet that lacks it, the likeliest."""
        if (chosen := self.choices.target) is not None and chosen in self.table:
            return chosen
        return self._cached("target", None, likely_target)

    @property
    def inspection(self) -> Inspection:
        target, blanks = self.target, self.choices.setting("blanks")
        if isinstance(blanks, dict):  # another sheet has other columns
            blanks = {name: codes for name, codes in blanks.items() if name in self.table}
        return self._cached("inspection", (target, blanks), lambda t: Inspection(t, target, blanks))

    @property
    def settings(self) -> Settings:
        return self._decided()[0]

    @property
    def notes(self) -> list[Notice]:
        return self._decided()[1]

    def _decided(self) -> tuple[Settings, list[Notice]]:
        """The settings and their notes. If choices clash, the usual settings; `job` says why."""
        found, choices = self.inspection, self.choices

        def decide(_: pd.DataFrame) -> tuple[Settings, list[Notice]]:
            with suppress(ShapleyError):
                return choices.decided(found)
            usual = replace(choices, settings={"controls": choices.controls})
            return usual.decided(found)[0], []

        return self._cached("decided", (found, choices), decide)

    def titled(self, column: str) -> str:
        return self.inspection.source.titled(column)

    def setting(self, name: str) -> Any:
        """A setting as it was chosen or, for a role that was left to the table, as decided."""
        stated = self.choices.stated(self.inspection)[name]
        if name not in ROLES:
            return stated
        if stated == AUTO:
            return getattr(self.settings, name)
        return as_setting(name, names_in(stated))

    def job(self, *, on_cluster: bool = False) -> Job:
        """The job for these choices. Raises ShapleyError if they cannot run."""
        found, choices = self.inspection, self.choices
        return self._cached(
            "job", (found, choices), lambda _: Job(choices.request(found), on_cluster=on_cluster)
        )

    def start(self, job: Job, queue: RunQueue) -> Run:
        """Start the run. A double click gives the same one, unless that was cut short."""
        with self._lock:
            run = None
            if self._started and self._started[0] is job:
                with suppress(ShapleyError):
                    run = queue.find(self._started[1])
            if not run or run.stopping or not (run.is_active or run.result):
                run = queue.submit(job.request)
                self._started = job, run.token
                self.runs[run.token] = self.choices
            return run

    def overlaps(self) -> dict[str, list[str]]:
        """Groups to propose among the features that are in none yet."""
        free = [name for name in self.settings.players if name not in self.choices.groups]
        lone = [name for name in free if name in self.table][:MAX_PLAYERS]
        return self._cached("overlaps", lone, lambda table: overlapping(table, lone))

    def mended(self, run: Run, remedy: Remedy, queue: RunQueue) -> Run:
        """Takes the remedy for a warning about this draft's run, and starts the new run."""
        self.choices = self.choices.with_remedy(remedy)
        if self.read().error:
            raise ShapleyError(self.error)
        job = self.job(on_cluster=bool(queue.scheduler))
        # What was noticed in columns that the run did not keep still holds.
        job.request.notices.extend(n for n in run.request.notices if not self.can_take(n))
        return self.start(job, queue)

    def can_take(self, notice: Notice) -> bool:
        """Whether the columns that a notice's remedy needs are at hand."""
        kept = (name in self.table or date_of(name) for name in notice.columns)
        return self.content is not None or all(kept)

    def _cached(self, name: str, inputs: object, make: Callable[[pd.DataFrame], Answer]) -> Answer:
        """An answer is kept with its table and inputs, as they can change while it is made."""
        table, known = self.table, self._answers.get(name)
        if not known or known[0] is not table or known[1] != inputs:
            known = self._answers[name] = table, inputs, make(table)
        return known[2]
