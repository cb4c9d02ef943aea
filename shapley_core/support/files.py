"""Where the cache and the runs are kept, and writing a file whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import platformdirs

from shapley_core.errors import ShapleyError

APP_NAME = "shapley-dashboard"
KEEP_DAYS = 7


@contextmanager
def atomically(path: Path) -> Iterator[BinaryIO]:
    partial = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with partial.open("xb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_for_user(path: Path, content: bytes) -> None:
    try:
        with atomically(path.expanduser()) as file:
            file.write(content)
    except OSError as error:
        raise ShapleyError(f"Cannot write {path}: {error.strerror}.") from None


def cache_folder() -> Path:
    home = os.environ.get("SHAPLEY_HOME")
    return Path(home, "cache") if home else platformdirs.user_cache_path(APP_NAME) / "cache"


def runs_folder() -> Path:
    return Path(os.environ.get("SHAPLEY_HOME") or platformdirs.user_data_path(APP_NAME), "runs")
