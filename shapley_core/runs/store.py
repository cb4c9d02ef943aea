"""Runs on disk, so that an address still works after a restart."""

import json
import re
import secrets
import shutil
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from shapley_core.export.run_file import read_request, read_run, write_request, write_run
from shapley_core.runs.run import Run, State, Summary
from shapley_core.support.files import KEEP_DAYS, atomically

TOKEN = re.compile(r"[0-9a-f]{32}")
REQUEST, RESULT, SUMMARY = "request.zip", "run.zip", "summary.json"
RESTARTS = "restarts"  # one byte for each time that a starting server took the run up
STOPPED = "stopped"  # marks a cancelled run in folders from before there were summaries


def new_token() -> str:
    return secrets.token_hex(16)


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root

    def save(self, run: Run) -> None:
        """Store a run's result, or until then its request."""
        folder = self._made_folder(run.token)
        if run.result:
            with atomically(folder / RESULT) as file:
                write_run(run.result, file)
            (folder / REQUEST).unlink(missing_ok=True)
        elif not (folder / REQUEST).exists():
            with atomically(folder / REQUEST) as file:
                write_request(run.request, file)
        with atomically(folder / SUMMARY) as file:
            file.write(json.dumps(asdict(run.summary())).encode())

    def read(self, token: str) -> Run | None:
        """Read a stored run. One that had not ended comes back as queued."""
        if not TOKEN.fullmatch(token):
            return None
        folder, summary = self._folder(token), self.read_summary(token)
        if (folder / RESULT).exists():
            result = read_run(folder / RESULT)
            run = Run(token, result.request, state=State.DONE, result=result)
        elif (folder / REQUEST).exists():
            run = Run(token, read_request(folder / REQUEST))
            if summary and summary.state in (State.CANCELLED, State.FAILED):
                run.state, run.error = State(summary.state), summary.error
            elif not summary and (folder / STOPPED).exists():
                run.state = State.CANCELLED
        else:
            return None
        if summary:
            run.first, run.created = summary.first, summary.created
        return run

    def read_summary(self, token: str) -> Summary | None:
        with suppress(OSError, ValueError, TypeError):  # absent, or damaged
            return Summary(**json.loads((self._folder(token) / SUMMARY).read_bytes()))
        return None

    def delete(self, token: str) -> None:
        shutil.rmtree(self._folder(token), ignore_errors=True)

    def tokens(self) -> list[str]:
        return [folder.name for folder in self.root.glob("*") if TOKEN.fullmatch(folder.name)]

    def unfinished(self) -> list[str]:
        """The runs that have not ended, the oldest first."""
        created = {}
        for token in self.tokens():
            folder, summary = self._folder(token), self.read_summary(token)
            if summary and summary.is_active:
                created[token] = summary.created
            elif not summary and (folder / REQUEST).exists() and not (folder / STOPPED).exists():
                created[token] = 0
        return sorted(created, key=created.__getitem__)

    def count_restart(self, token: str) -> int:
        with (self._folder(token) / RESTARTS).open("ab") as file:
            file.write(b".")
            return file.tell()

    def is_expired(self, token: str) -> bool:
        with suppress(OSError, ValueError):
            return self._folder(token).stat().st_mtime < time.time() - KEEP_DAYS * 86_400
        return False

    def _made_folder(self, token: str) -> Path:
        self.root.mkdir(parents=True, exist_ok=True, mode=0o700)  # its listing holds every secret
        self._folder(token).mkdir(exist_ok=True)
        return self._folder(token)

    def _folder(self, token: str) -> Path:
        """The only place where a token becomes a path."""
        if not TOKEN.fullmatch(token):
            raise ValueError("not a token")
        return self.root / token
