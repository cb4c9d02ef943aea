"""The drafts that a server holds in memory, and whose they are."""

import time
from collections.abc import Callable
from threading import Lock, Thread
from weakref import WeakValueDictionary

from cachetools import TTLCache

from shapley_core.limits import MEGABYTE
from shapley_core.runs.draft import Draft
from shapley_core.runs.run import Run

DRAFT_HOURS = 24
MEMORY_BYTES, SWEEP_SECONDS = 1024 * MEGABYTE, 600


class Drafts:
    """The server's drafts. Each opens only for its owner, the secret of the browser that made it.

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
        with self._lock:
            self._all[owner, draft.id] = draft

    def renew(self, owner: str, draft: Draft) -> None:
        """Makes it the latest of its file. One that would push out most others is not held."""
        with self._lock:
            self._recent.pop(key := (owner, draft.id), None)
            if self._all.pop(key, None):
                self._all[key] = draft
                if draft.size() <= MEMORY_BYTES * 0.75:
                    self._recent[key] = draft

    def find(self, owner: str, id: str) -> Draft | None:
        with self._lock:
            self._recent.expire()
            return self._all.get((owner, id))

    def uploads(self, owner: str) -> list[Draft]:
        """The latest draft of each file, the newest first."""
        latest = {d.content: d for d in self._own(owner) if d.content is not None}
        return sorted(latest.values(), key=lambda draft: -draft.created)

    def reopen(self, owner: str, run: Run) -> Draft:
        """A draft with a run's choices, and its file if at hand, or else its own columns."""
        known = [draft for draft in self._own(owner) if run.token in draft.runs]
        if all(draft.content is None for draft in known):
            for upload in self.uploads(owner):  # sent again, or the run followed from another
                if draft := upload.as_read_for(run.request):
                    return draft
        if known:
            choices = known[-1].runs[run.token]
            unchanged = [draft for draft in known if draft.choices == choices]
            return unchanged[-1] if unchanged else known[-1].with_choices(choices)
        draft = Draft.of(run.request)
        draft.runs[run.token] = draft.choices
        return draft

    def remove(self, owner: str, draft: Draft) -> None:
        """Remove a draft, and the owner's other drafts of the same file."""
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
