"""All the training of one server: runs and follow-up questions take turns here."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from threading import Lock, RLock, Thread
from weakref import WeakValueDictionary

from cachetools import LRUCache

from shapley_core.errors import ShapleyError
from shapley_core.limits import MEGABYTE
from shapley_core.refit.cache import forget, forget_unused
from shapley_core.refit.first_look import first_look
from shapley_core.refit.game import Resources
from shapley_core.refit.job import Job
from shapley_core.refit.keys import target_key
from shapley_core.refit.pace import wait_for
from shapley_core.refit.study import make_study
from shapley_core.request import Request
from shapley_core.result import Result
from shapley_core.runs.run import Interrupted, Run, State, Summary
from shapley_core.runs.slots import Slots
from shapley_core.runs.store import Store, new_token

SLOTS = 2  # so that one long run does not hold up every short one
QUICK_SLOTS = 4  # for follow-ups of a few seconds, which never wait behind a run
MOST_QUEUED = 32
MEMORY_BYTES, MOST_IN_MEMORY = 1024 * MEGABYTE, 32
SWEEP_SECONDS = 3_600

log = logging.getLogger(__name__)


class RunQueue:
    def __init__(
        self,
        runs: Path,
        cache: Path,
        scheduler: str | None = None,
        is_ready: Callable[[Job], bool] = lambda _: True,
    ) -> None:
        self.store, self.cache, self.scheduler = Store(runs), cache, scheduler
        self._is_ready = is_ready
        self._slots, self._quick_slots = Slots(SLOTS), Slots(QUICK_SLOTS)
        self._lock = Lock()  # of the three collections below; nothing slow happens under it
        self._run_locks: WeakValueDictionary[str, RLock] = WeakValueDictionary()
        self._active: dict[str, Run] = {}
        self._finished: LRUCache[str, Run] = LRUCache(MEMORY_BYTES, getsizeof=_room_for)
        self._sweeping = Lock()
        Thread(target=self._keep_sweeping, name="shapley-sweep", daemon=True).start()

    def submit(self, request: Request, first: str | None = None) -> Run:
        """`first` is the token of the run whose models this one applies to other rows."""
        return self._start(Run(new_token(), request, first))

    def resume(self, run: Run) -> None:
        """Start a cancelled or failed run again, at the same address."""
        with self._only_one_at(run.token):
            if (now := self.find(run.token)) and now.state in (State.CANCELLED, State.FAILED):
                self._start(Run(run.token, run.request, run.first))

    def adopt(self, result: Result) -> Run:
        """Give a result from a run file an address."""
        run = Run(new_token(), result.request)
        self._finish(run, State.DONE, result)
        return run

    def find(self, token: str) -> Run | None:
        """Takes up a run that a restart interrupted. Raises ShapleyError if it is damaged."""
        if run := self._active.get(token):
            return run
        with self._only_one_at(token):
            self._forget_if_expired(token)
            with self._lock:
                run = self._active.get(token) or self._finished.get(token)
            if not run and (run := self.store.read(token)):
                (self._start if run.is_active else self._hold)(run)
            return run

    def summary(self, token: str) -> Summary | None:
        """Without reading the run itself from disk."""
        if run := self._active.get(token):
            return run.summary()
        return None if self.store.is_expired(token) else self.store.read_summary(token)

    def runs_ahead(self, run: Run) -> int:
        return self._slots.ahead_of(run)

    @contextmanager
    def turn(self, waiting: Callable[[int], object], *, quick: bool) -> Iterator[None]:
        """Lets a follow-up train on the caller's own thread. A slow one lines up with the runs.

        Until its turn, `waiting` hears how many are ahead; what it raises gives up the place.
        """
        slots, ticket = self._quick_slots if quick else self._slots, object()
        slots.join(ticket)
        try:
            slots.wait(ticket, lambda: waiting(slots.ahead_of(ticket)))
            yield
        finally:
            slots.leave(ticket)

    def stop(self, run: Run, *, keep: bool = False) -> None:
        run.keep_preview, run.stopping = keep, True

    def delete(self, run: Run) -> None:
        """With its table, its results and the cached predictions for its target."""
        with self._only_one_at(run.token):
            if active := self._drop(run.token):
                active.deleted = active.stopping = True
        self._forget_predictions(run)

    def sweep(self) -> None:
        with self._sweeping:  # to a second sweep, a half-emptied folder would look freshly used
            for token in self.store.tokens():
                with self._only_one_at(token):
                    self._forget_if_expired(token)
            forget_unused(self.cache)

    def _only_one_at(self, token: str) -> RLock:
        """Opening, saving and deleting one run take turns, and hold up no other run."""
        with self._lock:
            return self._run_locks.setdefault(token, RLock())

    def _start(self, run: Run) -> Run:
        if len(self._slots) >= SLOTS + MOST_QUEUED:
            raise ShapleyError("Too many runs are waiting on this server. Try again in a while.")
        with suppress(OSError):  # saving the result says so if the disk is still unusable
            self.store.save(run)
        with self._lock:
            self._finished.pop(run.token, None)
            self._active[run.token] = run
        self._slots.join(run)
        Thread(target=self._carry_out, args=(run,), name="shapley-run", daemon=True).start()
        return run

    def _carry_out(self, run: Run) -> None:
        try:
            self._slots.wait(run, run.check)
            run.state = State.RUNNING
            self._finish(run, State.DONE, self._explain(run))
        except Interrupted:
            self._finish(run, State.CANCELLED)
        except Exception as error:
            run.error = str(error)
            if not isinstance(error, ShapleyError):
                log.exception("A run failed")
                run.error = f"The run failed ({type(error).__name__}). The server's log says why."
            self._finish(run, State.FAILED)
        finally:
            self._slots.leave(run)

    def _explain(self, run: Run) -> Result:
        job = Job(run.request, on_cluster=bool(self.scheduler))
        while not self._is_ready(job):
            run.check()
            time.sleep(0.1)
        run.planned_seconds = wait_for(job)
        run.advance(0, job.plan.n_coalitions)
        run.first_look = first_look(job, Resources(progress=run.check))
        resources = Resources(cache=self.cache, scheduler=self.scheduler, progress=run.advance)
        try:
            for stage in job.stages(resources):
                run.preview = stage
            return stage
        except Interrupted:
            if run.keep_preview and run.preview:
                return run.preview
            raise

    def _finish(self, run: Run, state: State, result: Result | None = None) -> None:
        """A run counts as ended only once it is stored."""
        with self._only_one_at(run.token):
            run.first_look = None
            if run.deleted:
                self._forget_predictions(run)  # it went on caching until it had stopped
                run.preview, run.state = None, State.CANCELLED
                return
            try:
                self.store.save(replace(run, state=state, result=result))
            except OSError as error:
                lost = f"The server could not store this run ({error.strerror}). Export it soon."
                result = result and replace(result, warnings=[*result.warnings, lost])
            run.result, run.preview, run.state = result, None, state
            self._hold(run)

    def _hold(self, run: Run) -> None:
        with self._lock:
            self._active.pop(run.token, None)
            self._finished[run.token] = run

    def _drop(self, token: str) -> Run | None:
        """From memory and disk. Returns the run if it is still active."""
        self.store.delete(token)
        with self._lock:
            self._finished.pop(token, None)
            return self._active.pop(token, None)

    def _forget_if_expired(self, token: str) -> None:
        if token not in self._active and self.store.is_expired(token):
            self._drop(token)

    def _forget_predictions(self, run: Run) -> None:
        with suppress(ShapleyError):  # a table that cannot be encoded has nothing cached
            forget(self.cache, target_key(make_study(run.request).problem))

    def _keep_sweeping(self) -> None:
        while True:
            self.sweep()
            time.sleep(SWEEP_SECONDS)


def _room_for(run: Run) -> int:
    """Even the largest run must fit, and the smallest still carries its follow-ups."""
    return min(max(run.size(), MEMORY_BYTES // MOST_IN_MEMORY), MEMORY_BYTES)
