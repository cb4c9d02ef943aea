"""Runs in the making: a file, what was chosen about it, and all that follows from the two."""

import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from io import BytesIO
from threading import Lock, Thread
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import pandas as pd
from cachetools import TTLCache

from shapley_core.data.calendar import calendar_columns, date_of
from shapley_core.data.likely_target import likely_target
from shapley_core.data.likely_units import likely_exposure, suggests_log
from shapley_core.data.overlaps import overlapping
from shapley_core.data.suggest import propose_features
from shapley_core.errors import ShapleyError
from shapley_core.limits import MAX_PLAYERS, MEGABYTE
from shapley_core.reading import read_table, sheet_names
from shapley_core.refit.job import Job
from shapley_core.request import Notice, Request
from shapley_core.runs.choices import Choices
from shapley_core.runs.queue import RunQueue
from shapley_core.runs.run import Run

Answer = TypeVar("Answer")

DRAFT_HOURS = 24
MEMORY_BYTES, SWEEP_SECONDS = 1024 * MEGABYTE, 600
ROLE_NOTES = {
    "time": "puts the rows in order of time",
    "weights": "says how much each row counts",
    "per": "the target is a rate per this",
}


@dataclass(frozen=True, eq=False)
class Reading:
    """The outcome of reading a file in one way."""

    options: dict[str, Any]
    table: pd.DataFrame | None
    error: str = ""  # why there is no table
    refused_types: list[str] = field(default_factory=list)  # why each was not applied
    idle_markers: list[str | float] = field(default_factory=list)  # those that matched nothing

    @cached_property
    def size(self) -> int:
        """Bytes held, with room for the encoded copy that planning a run makes."""
        return 0 if self.table is None else 3 * int(self.table.memory_usage().sum())


@dataclass(eq=False)
class Draft:
    name: str
    content: bytes | None  # None for a table that a run kept
    choices: Choices = field(default_factory=Choices)
    reading: Reading | None = None
    runs: dict[str, Choices] = field(default_factory=dict)  # by token, those made from this file
    id: str = field(default_factory=lambda: secrets.token_hex(4))  # no secret: see Drafts
    created: float = field(default_factory=time.time)
    _answers: dict[str, tuple[pd.DataFrame, object, Any]] = field(default_factory=dict)
    _started: tuple[Job, str] | None = None  # the last run's job and token
    _starting: Lock = field(default_factory=Lock)

    @classmethod
    def of(cls, request: Request) -> "Draft":
        """A run's own columns and choices, when its file is no longer at hand."""
        dates = {name: date_of(name) for name in request.settings.calendar}
        # A date stands where its weekday stood, so that the features keep their order.
        table = request.table[[*dict.fromkeys(dates.get(name, name) for name in request.table)]]
        table.attrs = asdict(request.source)
        return cls(request.source.name, None, reading=Reading({}, table)).set_up_as(request)

    @property
    def last_table(self) -> pd.DataFrame:
        """As it was last read; empty if that failed, or has not happened yet."""
        table = self.reading.table if self.reading else None
        return pd.DataFrame() if table is None else table

    def set_up_as(self, request: Request) -> "Draft":
        """Another draft of the same table, with the choices that give this request."""
        assert self.reading
        names = *self.last_table, *self._calendar(self.last_table)
        choices = Choices.of(request, [name for name in names if name != request.settings.target])
        return self.with_choices(replace(choices, reading=self.reading.options))

    def holds(self, request: Request) -> bool:
        """Whether the file has all of a run's table."""
        table, kept = self.last_table, request.table.drop(columns=request.settings.calendar)
        return all(name in table and table[name].equals(kept[name]) for name in kept)

    def with_choices(self, choices: Choices) -> "Draft":
        """Another draft of the same file, so that this one stays as it is."""
        return Draft(self.name, self.content, choices, self.reading, self.runs)

    def size(self) -> int:
        return len(self.content or b"") + (self.reading.size if self.reading else 0)

    def file(self) -> BytesIO:
        file = BytesIO(self.content or b"")
        file.name = self.name
        return file

    @cached_property
    def sheets(self) -> list[str]:
        with suppress(ShapleyError):  # reading the table says why
            return sheet_names(self.file())
        return []

    def read(self) -> Reading:
        """Again only if the options have changed. A type that a column cannot have is undone."""
        before, options = self.reading, self.choices.reading
        if before and (before.options == options or self.content is None):
            return before
        try:
            table, types, refused = self._typed(options, before.options if before else {})
        except ShapleyError as error:
            reading = Reading(options, None, str(error))
        else:
            if refused:
                self.choices = self.choices.with_reading(types=types)
                options = options | {"types": types}
            reading = Reading(options, table, "", refused, _idle_markers(before, options, table))
        self.reading = reading
        return reading

    def target(self, table: pd.DataFrame) -> str:
        """A proposal stands from then on, so that reading the file anew does not move it."""
        if (chosen := self.choices.target) is not None and chosen in table:
            return chosen
        proposed = self._cached("target", table, None, lambda: likely_target(table))
        if chosen is None:
            self.choices = self.choices.with_target(proposed)
        return proposed

    def offered(self, table: pd.DataFrame) -> list[str]:
        """All that could be features: the columns, and after each date its weekday and so on."""
        chosen = [name for name, used in self.choices.picked.items() if used]
        names = [*self._calendar(table), *chosen, *self.choices.setting("controls")]
        parts = [name for name in dict.fromkeys(names) if name not in table]
        return [
            name
            for column in table.columns.drop(self.target(table))
            for name in (column, *(part for part in parts if date_of(part) == column))
        ]

    def features(self, table: pd.DataFrame) -> list[str]:
        proposed = [*self._proposal(table)[0], *self._calendar(table)]
        return self.choices.features_in(self.offered(table), proposed)

    def notes(self, table: pd.DataFrame) -> dict[str, str]:
        """Why a column is not proposed as a feature."""
        setting = self.choices.setting
        roles = {setting(role): note for role, note in ROLE_NOTES.items() if setting(role)}
        if len(ids := setting("hold_out_by")) == 1:
            roles[ids[0]] = "its rows are held out together"
        return self._proposal(table)[1] | roles

    def likely_units(self, table: pd.DataFrame) -> tuple[bool, str | None]:
        """Whether the target calls for percentages, and the column that it may be a rate per."""
        target = self.target(table)
        return self._cached(
            "units",
            table,
            target,
            lambda: (suggests_log(table[target]), likely_exposure(table, target)),
        )

    def job(self, table: pd.DataFrame, *, on_cluster: bool) -> Job:
        """Raises ShapleyError if the choices cannot run."""
        target, features, choices = self.target(table), self.features(table), self.choices
        return self._cached(
            "job",
            table,
            (target, features, choices),
            lambda: Job(choices.request(table, target, features), on_cluster=on_cluster),
        )

    def start(self, job: Job, queue: RunQueue) -> Run:
        """Asking twice, as a double click does, gives the same run, unless that was cut short."""
        with self._starting:
            run = None
            if self._started and self._started[0] is job:
                with suppress(ShapleyError):
                    run = queue.find(self._started[1])
            if not run or run.stopping or not (run.is_active or run.result):
                run = queue.submit(job.request)
                self._started = job, run.token
                self.runs[run.token] = self.choices
            return run

    def notices(self, table: pd.DataFrame, *, on_cluster: bool) -> list[Notice]:
        with suppress(ShapleyError):  # asking for the job says why
            return self.job(table, on_cluster=on_cluster).request.notices
        return []

    def overlaps(self, table: pd.DataFrame) -> dict[str, list[str]]:
        """Groups to propose among the features that are in none yet."""
        free = [name for name in self.features(table) if name not in self.choices.groups]
        lone = [name for name in free if name in table][:MAX_PLAYERS]
        return self._cached("overlaps", table, lone, lambda: overlapping(table, lone))

    def mended(self, run: Run, notice: Notice, queue: RunQueue) -> Run:
        """Takes the remedy for a warning about this draft's run, and starts the new run."""
        self.choices = self.choices.with_remedy(notice)
        if (table := (reading := self.read()).table) is None:
            raise ShapleyError(reading.error)
        job = self.job(table, on_cluster=bool(queue.scheduler))
        # What was noticed in columns that the run did not keep still holds.
        job.request.notices.extend(n for n in run.request.notices if not self.can_take(n))
        return self.start(job, queue)

    def can_take(self, notice: Notice) -> bool:
        """A remedy can need a column that a run did not keep."""
        kept = (name in self.last_table or date_of(name) for name in notice.columns)
        return self.content is not None or all(kept)

    def _proposal(self, table: pd.DataFrame) -> tuple[list[str], dict[str, str]]:
        target = self.target(table)
        return self._cached("features", table, target, lambda: propose_features(table, target))

    def _calendar(self, table: pd.DataFrame) -> list[str]:
        return self._cached("calendar", table, None, lambda: calendar_columns(table))

    def _cached(
        self, name: str, table: pd.DataFrame, inputs: object, make: Callable[[], Answer]
    ) -> Answer:
        """An answer is kept with its own inputs, as the choices can change while it is made."""
        known = self._answers.get(name)
        if not known or known[0] is not table or known[1] != inputs:
            known = self._answers[name] = table, inputs, make()
        return known[2]

    def _typed(
        self, options: dict[str, Any], earlier: dict[str, Any]
    ) -> tuple[pd.DataFrame, dict[str, str], list[str]]:
        """The table, the types to keep, and why any other was refused."""
        others = {name: value for name, value in options.items() if name != "types"}

        def read(types: dict[str, str]) -> pd.DataFrame:
            return read_table(self.file(), **others, types=types)

        if wanted := dict(options.get("types", {})):
            with suppress(ShapleyError):
                return read(wanted), wanted, []
        table, refused = read({}), []
        applied: dict[str, str] = {}
        for name in [name for name in wanted if name in table]:  # another sheet has other columns
            for kind in dict.fromkeys([wanted.pop(name), earlier.get("types", {}).get(name)]):
                try:
                    if kind:
                        table, applied[name] = read(applied | {name: kind}), kind
                    break
                except ShapleyError as error:
                    refused.append(str(error))
        return table, wanted | applied, refused


class Drafts:
    """A server's drafts. Each opens only for its owner, the secret of the browser that made it.

    A whole file may hold far more than its owner meant to share, so none is written to disk. A
    draft lasts while a page holds it, and for DRAFT_HOURS after its last use if there is room.
    """

    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        self._lock = Lock()
        self._all: WeakValueDictionary[tuple[str, str], Draft] = WeakValueDictionary()
        self._recent: TTLCache[tuple[str, str], Draft] = TTLCache(
            MEMORY_BYTES, DRAFT_HOURS * 3_600, clock, lambda draft: max(draft.size(), MEGABYTE)
        )
        Thread(target=self._keep_sweeping, name="shapley-drafts", daemon=True).start()

    def add(self, owner: str, draft: Draft) -> None:
        """Or open it again, which makes it the latest of its file."""
        with self._lock:
            self._all.pop((owner, draft.id), None)
            self._all[owner, draft.id] = draft

    def renew(self, owner: str, draft: Draft) -> None:
        """Notes its use, and its size now. One that would push out most others is not held."""
        with self._lock:
            self._recent.pop((owner, draft.id), None)
            if (owner, draft.id) in self._all and draft.size() <= MEMORY_BYTES * 0.75:
                self._recent[owner, draft.id] = draft

    def find(self, owner: str, id: str) -> Draft | None:
        with self._lock:
            self._recent.expire()
            return self._all.get((owner, id))

    def uploads(self, owner: str) -> list[Draft]:
        """The latest draft of each file, the newest first."""
        latest = {d.content: d for d in self._own(owner) if d.content is not None}
        return sorted(latest.values(), key=lambda draft: -draft.created)

    def reopen(self, owner: str, run: Run) -> Draft:
        """With the run's choices, and its file if that is at hand, or else its own columns."""
        known = [draft for draft in self._own(owner) if run.token in draft.runs]
        if all(draft.content is None for draft in known):
            for upload in self.uploads(owner):  # sent again, or the run followed from another
                if upload.holds(run.request):
                    return upload.set_up_as(run.request)
        if known:
            choices = known[-1].runs[run.token]
            unchanged = [draft for draft in known if draft.choices == choices]
            return unchanged[-1] if unchanged else known[-1].with_choices(choices)
        draft = Draft.of(run.request)
        draft.runs[run.token] = draft.choices
        return draft

    def remove(self, owner: str, draft: Draft) -> None:
        """With the owner's other drafts of the same file."""
        self._drop(lambda key, d: key[0] == owner and d.content == draft.content)

    def forget_run(self, token: str) -> None:
        """Removes the copies of a deleted run's table, and its file if that has no other run."""
        self._drop(lambda _, d: token in d.runs and (d.content is None or len(d.runs) == 1))
        with self._lock:
            for draft in self._all.values():
                draft.runs.pop(token, None)

    def _own(self, owner: str) -> list[Draft]:
        """The latest last."""
        with self._lock:
            self._recent.expire()
            return [draft for key, draft in self._all.items() if key[0] == owner]

    def _drop(self, is_unwanted: Callable[[tuple[str, str], Draft], bool]) -> None:
        with self._lock:
            for key, draft in list(self._all.items()):
                if is_unwanted(key, draft):
                    del self._all[key]
                    self._recent.pop(key, None)

    def _keep_sweeping(self) -> None:
        while True:
            time.sleep(SWEEP_SECONDS)
            with self._lock:
                self._recent.expire()


def _idle_markers(
    before: Reading | None, options: dict[str, Any], table: pd.DataFrame
) -> list[str | float]:
    """A marker is idle if adding it changed neither the blank cells nor the reader's notes."""
    if not before or before.table is None:
        return []
    if before.options | {"missing": []} != options | {"missing": []}:
        return []
    markers, known = options.get("missing", []), before.options.get("missing", [])
    same_notes = table.attrs["notes"] == before.table.attrs["notes"]
    unchanged = same_notes and table.count().equals(before.table.count())
    return [m for m in markers if m in before.idle_markers or (unchanged and m not in known)]
