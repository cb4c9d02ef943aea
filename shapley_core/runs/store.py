"""Runs on disk, so that an address still works after a restart."""

import re
import secrets
import shutil
import time
from contextlib import suppress
from pathlib import Path

from shapley_core.export.run_file import read_request, read_run, write_request, write_run
from shapley_core.request import Request
from shapley_core.result import Result
from shapley_core.support.files import atomically
from shapley_core.support.folders import KEEP_DAYS

TOKEN = re.compile(r"[0-9a-f]{32}")
REQUEST, RESULT, STOPPED = "request.zip", "run.zip", "stopped"


def new_token() -> str:
    return secrets.token_hex(16)


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root

    def save_request(self, token: str, request: Request) -> None:
        with atomically(self._prepared(token) / REQUEST) as file:
            write_request(request, file)
        (self._folder(token) / STOPPED).unlink(missing_ok=True)

    def save_result(self, token: str, result: Result) -> None:
        with atomically(self._prepared(token) / RESULT) as file:
            write_run(result, file)
        (self._folder(token) / REQUEST).unlink(missing_ok=True)

    def mark_stopped(self, token: str) -> None:
        with suppress(OSError):
            (self._folder(token) / STOPPED).touch()

    def was_stopped(self, token: str) -> bool:
        return (self._folder(token) / STOPPED).exists()

    def read(self, token: str) -> Result | Request | None:
        """The result, or else the request of a run that never finished."""
        if not TOKEN.fullmatch(token):
            return None
        result, request = self._folder(token) / RESULT, self._folder(token) / REQUEST
        if result.exists():
            return read_run(result)
        return read_request(request) if request.exists() else None

    def delete(self, token: str) -> None:
        shutil.rmtree(self._folder(token), ignore_errors=True)

    def expired(self) -> list[str]:
        oldest, tokens = time.time() - KEEP_DAYS * 86_400, []
        for folder in self.root.glob("*"):
            with suppress(OSError):
                if TOKEN.fullmatch(folder.name) and folder.stat().st_mtime < oldest:
                    tokens.append(folder.name)
        return tokens

    def _prepared(self, token: str) -> Path:
        self.root.mkdir(parents=True, exist_ok=True, mode=0o700)  # its listing holds every secret
        self._folder(token).mkdir(exist_ok=True)
        return self._folder(token)

    def _folder(self, token: str) -> Path:
        """The only place where a token becomes a path."""
        if not TOKEN.fullmatch(token):
            raise ValueError("not a token")
        return self.root / token
