"""All the training of one server: runs and follow-up questions take turns here."""

import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from threading import Condition, Lock, RLock, Thread
from weakref import WeakValueDictionary

from cachetools import LRUCache

from shapley_core.errors import ShapleyError
from shapley_core.explanation import Explanation
from shapley_core.limits import MEGABYTE
from shapley_core.refit.cache import forget, forget_unused, target_key
from shapley_core.refit.game import Resources
from shapley_core.refit.job import Job
from shapley_core.refit.models.catalogue import QUICK_MODEL
from shapley_core.refit.pace import Pace, wall_seconds
from shapley_core.refit.running import carry_out
from shapley_core.request import Notice, Request
from shapley_core.runs.run import Interrupted, Run, State, Summary
from shapley_core.runs.store import Store, new_token
from shapley_core.runs.warm_up import is_exiting, warming_up
from shapley_core.support.files import cache_folder, runs_folder

SLOTS = 2  # so that one long run does not hold up every short one
QUICK_SLOTS = 4  # for follow-ups of a few seconds, which never wait behind a run
MOST_QUEUED = 32
MEMORY_BYTES, MOST_IN_MEMORY = 1024 * MEGABYTE, 32
SWEEP_SECONDS, POLL_SECONDS = 3_600, 0.2
MOST_RESTARTS = 3  # a run that brings the server down must not do so at every start

log = logging.getLogger(__name__)


class _Slots:
    """Places to work in. A ticket is any object, and the first `count` in line may work."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._line: list[object] = []
        self._changed = Condition()

    def __len__(self) -> int:
        return len(self._line)

    def join(self, ticket: object) -> None:
        with self._changed:
            self._line.append(ticket)

    def wait(self, ticket: object, meanwhile: Callable[[], object]) -> None:
        """Wait for a ticket's turn. What `meanwhile` raises ends the wait."""
        while not self._has_turn(ticket):
            meanwhile()

    def leave(self, ticket: object) -> None:
        with self._changed:
            self._line.remove(ticket)
            self._changed.notify_all()

    def ahead_of(self, ticket: object) -> int:
        with self._changed:
            return self._line.index(ticket) if ticket in self._line else 0

    def _has_turn(self, ticket: object) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: self.ahead_of(ticket) < self.count, POLL_SECONDS)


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
        self._slots, self._quick_slots = _Slots(SLOTS), _Slots(QUICK_SLOTS)
        self._lock = Lock()  # of the three collections below; nothing slow happens under it
        self._run_locks: WeakValueDictionary[str, RLock] = WeakValueDictionary()
        self._active: dict[str, Run] = {}
        self._finished: LRUCache[str, Run] = LRUCache(MEMORY_BYTES, getsizeof=_bytes_counted)
        self._sweeping = Lock()
        Thread(target=self._keep_sweeping, name="shapley-sweep", daemon=True).start()

    def submit(self, request: Request, first: str | None = None) -> Run:
        """Queue a run. For other rows, `first` is the token of the run on the training table."""
        return self._start(Run(new_token(), request, first))

    def resume(self, run: Run) -> None:
        """Start a cancelled or failed run again, at the same address."""
        with self._lock_for(run.token):
            if (now := self.find(run.token)) and now.state in (State.CANCELLED, State.FAILED):
                self._start(Run(run.token, run.request, run.first))

    def resume_interrupted(self) -> None:
        """Take up the runs that were under way when the server last stopped, the oldest first."""
        for token in self.store.unfinished():
            with self._lock_for(token), suppress(ShapleyError, OSError):  # opening it says why
                self._forget_if_expired(token)  # first, as counting makes a folder look fresh
                if self.store.count_restart(token) <= MOST_RESTARTS:
                    self.find(token)

    def adopt(self, result: Explanation) -> Run:
        """Give a result from a run file an address."""
        run = Run(new_token(), result.request)
        self._finish(run, State.DONE, result)
        return run

    def find(self, token: str) -> Run | None:
        """Takes up a run that a restart interrupted. Raises ShapleyError if it is damaged."""
        if run := self._active.get(token):
            return run
        with self._lock_for(token):
            self._forget_if_expired(token)
            with self._lock:
                run = self._active.get(token) or self._finished.get(token)
            if not run and (run := self.store.read(token)):
                (self._start if run.is_active else self._keep_in_memory)(run)
            return run

    def active(self, token: str) -> Run | None:
        return self._active.get(token)

    def summary(self, token: str) -> Summary | None:
        """A run's summary, without reading the run itself from disk."""
        if run := self._active.get(token):
            return run.summary()
        return None if self.store.is_expired(token) else self.store.read_summary(token)

    def runs_ahead(self, run: Run) -> int:
        return self._slots.ahead_of(run)

    @contextmanager
    def turn(self, waiting: Callable[[int], object], *, quick: bool) -> Iterator[None]:
        """Lets a follow-up train on the caller's own thread. A slow one lines up with the runs.

        Until its turn, `waiting` is told how many are ahead; what it raises gives up the place.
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
        """Delete a run with its table, its results and the cached predictions for its target."""
        with self._lock_for(run.token):
            if active := self._drop(run.token):
                active.deleted = active.stopping = True
        self._forget_predictions(run)

    def sweep(self) -> None:
        with self._sweeping:  # to a second sweep, a half-emptied folder would look freshly used
            for token in self.store.tokens():
                with self._lock_for(token):
                    self._forget_if_expired(token)
            forget_unused(self.cache)

    def _lock_for(self, token: str) -> RLock:
        """One run's lock, so that opening, saving and deleting it hold up no other run."""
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
            if is_exiting(error):  # not the run's fault: it stays unfinished, for the next start
                return
            run.error = str(error)
            if not isinstance(error, ShapleyError):
                log.exception("A run failed")
                run.error = f"The run failed ({type(error).__name__}). The server's log says why."
            self._finish(run, State.FAILED)
        finally:
            self._slots.leave(run)

    def _explain(self, run: Run) -> Explanation:
        job = Job(run.request, on_cluster=bool(self.scheduler))
        while not self._is_ready(job):
            run.check()
            time.sleep(0.1)
        run.pace = Pace(wall_seconds(job.plan.seconds))
        resources = Resources(cache=self.cache, scheduler=self.scheduler, progress=run.advance)
        try:
            return carry_out(job, resources, lambda preview: setattr(run, "preview", preview))
        except Interrupted:
            if run.keep_preview and run.estimate:
                return run.estimate
            raise

    def _finish(self, run: Run, state: State, result: Explanation | None = None) -> None:
        """Store a run, and only then mark it as ended."""
        with self._lock_for(run.token):
            if run.deleted:
                self._forget_predictions(run)  # it went on caching until it had stopped
                run.preview, run.state = None, State.CANCELLED
                return
            try:
                self.store.save(replace(run, state=state, result=result))
            except OSError as error:
                lost = f"The server could not store this run ({error.strerror}). Export it soon."
                result = result and replace(result, notices=[*result.notices, Notice("disk", lost)])
            run.result, run.preview, run.state = result, None, state
            self._keep_in_memory(run)

    def _keep_in_memory(self, run: Run) -> None:
        with self._lock:
            self._active.pop(run.token, None)
            self._finished[run.token] = run

    def _drop(self, token: str) -> Run | None:
        """Remove a run from memory and disk. Returns it if it is still active."""
        self.store.delete(token)
        with self._lock:
            self._finished.pop(token, None)
            return self._active.pop(token, None)

    def _forget_if_expired(self, token: str) -> None:
        if token not in self._active and self.store.is_expired(token):
            self._drop(token)

    def _forget_predictions(self, run: Run) -> None:
        with suppress(ShapleyError):  # a table that cannot be encoded has nothing cached
            job = Job(run.request.with_model(*QUICK_MODEL))  # any model has the same target
            forget(self.cache, target_key(job.problem))

    def _keep_sweeping(self) -> None:
        while True:
            self.sweep()
            time.sleep(SWEEP_SECONDS)


_queues: dict[Path, RunQueue] = {}
_creating = Lock()


def server_queue() -> RunQueue:
    """This process's queue, begun by whoever asks first: the launcher, or else the first page."""
    with _creating:
        if (runs := runs_folder()) not in _queues:
            scheduler = os.environ.get("SHAPLEY_SCHEDULER") or None
            queue = _queues[runs] = RunQueue(runs, cache_folder(), scheduler, warming_up().is_ready)
            Thread(target=queue.resume_interrupted, name="shapley-resume", daemon=True).start()
        return _queues[runs]


def _bytes_counted(run: Run) -> int:
    """A run's size for the memory cache: the largest must fit, and the smallest has follow-ups."""
    return min(max(run.size(), MEMORY_BYTES // MOST_IN_MEMORY), MEMORY_BYTES)
