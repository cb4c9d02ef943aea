"""A run in the making: a file, what was chosen about it, and all that follows from the two."""

import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from io import BytesIO
from threading import Lock
from typing import Any, TypeVar

import pandas as pd

from shapley_core.data.association import overlapping
from shapley_core.data.calendar import calendar_columns, date_of
from shapley_core.data.defaults import Decisions
from shapley_core.data.inspection import Inspection, is_derived
from shapley_core.data.intake import ONE_COLUMN, ROLES, inspect, source_of
from shapley_core.data.likely_target import likely_target
from shapley_core.data.likely_units import likely_exposure, suggests_log
from shapley_core.data.missing_codes import blanked
from shapley_core.data.personal import with_pseudonyms_of
from shapley_core.data.times import STRETCH
from shapley_core.errors import ShapleyError
from shapley_core.limits import MAX_PLAYERS
from shapley_core.reading.table import sheet_names
from shapley_core.refit.job import Job
from shapley_core.request import Notice, Remedy, Request
from shapley_core.runs.choices import QUESTIONS, Choices
from shapley_core.runs.queue import RunQueue
from shapley_core.runs.run import Run
from shapley_core.runs.upload import Reading, read_upload

Answer = TypeVar("Answer")

ROLE_NOTES = {
    "time": "puts the rows in order of time",
    "weights": "says how much each row counts",
    "per": "the target is a rate per this",
    "hold_out_by": "its rows are held out together",
}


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
        if request.settings.series:  # its stretches are worked out again
            table = table.drop(columns=STRETCH + request.settings.series)
        table.attrs = asdict(request.source)
        return cls(request.source.name, None, reading=Reading({}, table)).set_up_as(request)

    @property
    def last_table(self) -> pd.DataFrame:
        """The table as it was last read; empty if that failed, or has not happened yet."""
        table = self.reading.table if self.reading else None
        return pd.DataFrame() if table is None else table

    def set_up_as(self, request: Request) -> "Draft":
        """Another draft of the same table, with the choices that give this request."""
        assert self.reading
        names = *self.last_table, *calendar_columns(self.last_table)
        choices = Choices.of(request, [name for name in names if name != request.settings.target])
        return self.with_choices(replace(choices, reading=self.reading.options))

    def as_read_for(self, request: Request) -> "Draft | None":
        """Another draft of the file, set up as a run, if the file has all of that run's table."""
        readings = [self]
        if self.name == request.source.name and request.source.options:
            readings.append(self.with_choices(Choices(reading=request.source.options)))
        for draft in readings:
            if (table := draft.read().table) is None:
                continue
            table, kept = blanked(table, request.settings.blanks), request.table
            table = with_pseudonyms_of(kept, table, request.settings.hold_out_by)
            own = [name for name in kept if name in table or not is_derived(name, table)]
            if all(name in table and table[name].equals(kept[name]) for name in own):
                return draft.set_up_as(request)
        return None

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
        """Again only if the options have changed."""
        before, options = self.reading, self.choices.reading
        if before and (before.options == options or self.content is None):
            return before
        reading = self.reading = read_upload(self.file, options, before)
        if reading.refused_types:
            self.choices = self.choices.with_reading(types=reading.options["types"])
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
        names = [*self.inspection(table).calendar, *chosen, *self.choices.setting("controls")]
        parts = [name for name in dict.fromkeys(names) if name not in table]
        return [
            name
            for column in table.columns.drop(self.target(table))
            for name in (column, *(part for part in parts if date_of(part) == column))
        ]

    def inspection(self, table: pd.DataFrame) -> Inspection:
        target, blanks = self.target(table), self.choices.setting("blanks")
        if isinstance(blanks, dict):  # another sheet has other columns
            blanks = {name: codes for name, codes in blanks.items() if name in table}
        inputs = target, blanks
        return self._cached("inspection", table, inputs, lambda: inspect(table, *inputs))

    def decisions(self, table: pd.DataFrame) -> Decisions:
        """The defaults for these choices or, if they cannot run, for none. `job` says why not."""
        found, choices = self.inspection(table), self.choices

        def decided() -> Decisions:
            with suppress(ShapleyError):
                return choices.decisions(found)
            return replace(choices, settings={}).decisions(found)

        return self._cached("decisions", table, (found, choices), decided)

    def setting(self, table: pd.DataFrame, name: str) -> Any:
        """A setting as it was chosen or, if it was left to the table, as that was decided."""
        chosen = self.choices.with_target(self.target(table)).setting(name)
        if name not in ROLES:
            return chosen
        names = self.decisions(table).settings[name]
        if chosen in (self.target(table), [self.target(table)]) and name in QUESTIONS:
            return chosen  # so that it can be taken out
        return next(iter(names), None) if name in ONE_COLUMN else names

    def features(self, table: pd.DataFrame) -> list[str]:
        return self.choices.features_in(self.offered(table), self.decisions(table).proposed)

    def reasons(self, table: pd.DataFrame) -> dict[str, str]:
        """Why a column is not proposed as a feature."""
        decided = self.decisions(table)
        roles = {tuple(decided.settings[role]): note for role, note in ROLE_NOTES.items()}
        return decided.left_out | {
            names[0]: note for names, note in roles.items() if len(names) == 1
        }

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
        """The job for these choices. Raises ShapleyError if they cannot run."""
        found, features, choices = self.inspection(table), self.features(table), self.choices

        def job() -> Job:
            request = choices.request(found, choices.decisions(found), features, source_of(table))
            return Job(request, on_cluster=on_cluster)

        return self._cached("job", table, (found, features, choices), job)

    def start(self, job: Job, queue: RunQueue) -> Run:
        """Start the run. A double click gives the same one, unless that was cut short."""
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

    def overlaps(self, table: pd.DataFrame) -> dict[str, list[str]]:
        """Groups to propose among the features that are in none yet."""
        free = [name for name in self.features(table) if name not in self.choices.groups]
        lone = [name for name in free if name in table][:MAX_PLAYERS]
        return self._cached("overlaps", table, lone, lambda: overlapping(table, lone))

    def mended(self, run: Run, remedy: Remedy, queue: RunQueue) -> Run:
        """Takes the remedy for a warning about this draft's run, and starts the new run."""
        self.choices = self.choices.with_remedy(remedy)
        if (table := (reading := self.read()).table) is None:
            raise ShapleyError(reading.error)
        job = self.job(table, on_cluster=bool(queue.scheduler))
        # What was noticed in columns that the run did not keep still holds.
        job.request.notices.extend(n for n in run.request.notices if not self.can_take(n))
        return self.start(job, queue)

    def can_take(self, notice: Notice) -> bool:
        """Whether the columns that a notice's remedy needs are at hand."""
        kept = (name in self.last_table or date_of(name) for name in notice.columns)
        return self.content is not None or all(kept)

    def _cached(
        self, name: str, table: pd.DataFrame, inputs: object, make: Callable[[], Answer]
    ) -> Answer:
        """An answer is kept with its own inputs, as the choices can change while it is made."""
        known = self._answers.get(name)
        if not known or known[0] is not table or known[1] != inputs:
            known = self._answers[name] = table, inputs, make()
        return known[2]
