"""All the runs of one server: a queue, a few workers, and a bounded memory of finished ones."""

import logging
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from threading import Condition, Lock, Thread

from cachetools import LRUCache

from shapley_core.errors import ShapleyError
from shapley_core.followups.references import with_quick_references
from shapley_core.limits import MEGABYTE
from shapley_core.refit.cache import forget, forget_unused
from shapley_core.refit.game import Resources
from shapley_core.refit.job import Job
from shapley_core.refit.keys import target_key
from shapley_core.refit.pace import wall_seconds
from shapley_core.refit.study import make_study
from shapley_core.request import Request
from shapley_core.result import Result
from shapley_core.runs.run import Interrupted, Run, State
from shapley_core.runs.store import Store, new_token

SLOTS = 2  # so that one long run does not hold up every short one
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
        is_ready: Callable[[Request], bool] = lambda _: True,
    ) -> None:
        self.store, self.cache, self.scheduler = Store(runs), cache, scheduler
        self._is_ready = is_ready
        self._changed, self._sweeping = Condition(), Lock()
        self._queue: deque[Run] = deque()
        self._active: dict[str, Run] = {}
        # Even the largest run must fit, and the smallest still carries its follow-ups.
        self._finished: LRUCache[str, Run] = LRUCache(
            MEMORY_BYTES,
            getsizeof=lambda run: min(
                max(run.size(), MEMORY_BYTES // MOST_IN_MEMORY), MEMORY_BYTES
            ),
        )
        for _ in range(SLOTS):
            Thread(target=self._work, name="shapley-run", daemon=True).start()

    def submit(self, request: Request, token: str | None = None) -> Run:
        if len(self._queue) >= MOST_QUEUED:
            raise ShapleyError("Too many runs are waiting on this server. Try again in a while.")
        run = Run(token or new_token(), request)
        with suppress(OSError):  # saving the result says so if the disk is still unusable
            self.store.save_request(run.token, request)
        with self._changed:
            if run.token in self._active:
                return self._active[run.token]
            self._finished.pop(run.token, None)
            self._active[run.token] = run
            self._queue.append(run)
            self._changed.notify()
        return run

    def adopt(self, result: Result) -> Run:
        """Give a result from a run file an address."""
        run = Run(new_token(), result.request)
        self._finish(run, State.DONE, self._saved(run, result))
        return run

    def find(self, token: str) -> Run | None:
        """A run that a restart interrupted is taken up again."""
        with self._changed:
            if run := self._active.get(token) or self._finished.get(token):
                return run
        stored = self.store.read(token)
        if isinstance(stored, Result):
            self._finish(run := Run(token, stored.request), State.DONE, stored)
        elif stored and self.store.was_stopped(token):
            self._finish(run := Run(token, stored), State.CANCELLED)
        elif stored:
            run = self.submit(stored, token)
        return run

    def runs_ahead(self, run: Run) -> int:
        with self._changed:
            waiting = self._queue.index(run) if run in self._queue else 0
            return waiting + len(self._active) - len(self._queue)

    def stop(self, run: Run, *, keep: bool = False) -> None:
        with self._changed:
            run.keep_preview, run.stopping = keep, True
            if run in self._queue:
                self._queue.remove(run)
                self._finish(run, State.CANCELLED)

    def delete(self, run: Run) -> None:
        """With its table, its results and the cached predictions for its target."""
        run.deleted = True
        self.stop(run)
        with self._changed:
            if run.state is not State.RUNNING:  # else its worker does this when it has stopped
                self._erase(run)
            self._active.pop(run.token, None)
            self.store.delete(run.token)

    def sweep(self) -> None:
        with self._sweeping:  # to a second sweep, a half-emptied folder would look freshly used
            for token in self.store.expired():
                with self._changed:
                    if token not in self._active:
                        self._finished.pop(token, None)
                        self.store.delete(token)
            forget_unused(self.cache)

    def _work(self) -> None:
        while True:
            self.sweep()
            self._take_one()

    def _take_one(self) -> None:
        with self._changed:
            if not self._changed.wait_for(lambda: self._queue, SWEEP_SECONDS):
                return
            run = self._queue.popleft()
            run.state = State.RUNNING
        try:
            self._finish(run, State.DONE, self._saved(run, self._explain(run)))
        except Interrupted:
            self._finish(run, State.CANCELLED)
        except Exception as error:
            run.error = str(error)
            if not isinstance(error, ShapleyError):
                log.exception("A run failed")
                run.error = f"The run failed ({type(error).__name__}). The server's log says why."
            self._finish(run, State.FAILED)

    def _explain(self, run: Run) -> Result:
        while not self._is_ready(run.request):
            run.check()
            time.sleep(0.1)
        job = Job(run.request, on_cluster=bool(self.scheduler))
        run.started, run.planned_seconds = time.monotonic(), wall_seconds(job.plan.seconds)
        run.total = job.plan.n_coalitions
        resources = Resources(cache=self.cache, scheduler=self.scheduler, progress=run.advance)
        try:
            for stage in job.stages(resources):
                run.preview = stage
            return with_quick_references(stage, replace(resources, progress=run.check))
        except Interrupted:
            if run.keep_preview and run.preview:
                return run.preview
            raise

    def _saved(self, run: Run, result: Result) -> Result:
        try:
            self.store.save_result(run.token, result)
        except OSError as error:
            warning = f"The server could not store this run ({error.strerror}). Export it soon."
            return replace(result, warnings=[*result.warnings, warning])
        return result

    def _finish(self, run: Run, state: State, result: Result | None = None) -> None:
        with self._changed:
            run.result, run.preview, run.state = result, None, state
            self._active.pop(run.token, None)
            self._finished[run.token] = run
            if run.deleted:
                self._erase(run)
            elif state is State.CANCELLED:
                self.store.mark_stopped(run.token)

    def _erase(self, run: Run) -> None:
        self._finished.pop(run.token, None)
        self.store.delete(run.token)
        with suppress(ShapleyError):  # a table that cannot be encoded has nothing cached
            forget(self.cache, target_key(make_study(run.request).problem))
