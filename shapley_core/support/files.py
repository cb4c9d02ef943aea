"""Where the cache and the runs are kept, and writing a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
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
            with suppress(FileNotFoundError):  # before any content, which may be private
                shutil.copymode(path, partial)
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_for_user(path: Path, content: bytes) -> None:
    """Write a file. One that is there keeps its permissions, and a symbolic link stays one."""
    try:
        with atomically(Path(os.path.realpath(path.expanduser()))) as file:
            file.write(content)
    except OSError as error:
        raise ShapleyError(f"Cannot write {path}: {error.strerror}.") from None


def check_spares_inputs(outputs: Iterable[Path], *inputs: Path | None) -> None:
    for path in (path.expanduser() for path in outputs):
        if path.exists() and any(each and each.exists() and path.samefile(each) for each in inputs):
            raise ShapleyError(f"That would overwrite the input {path}. Choose another name.")


def cache_folder() -> Path:
    home = os.environ.get("SHAPLEY_HOME")
    return Path(home, "cache") if home else platformdirs.user_cache_path(APP_NAME) / "cache"


def cache_of(wish: bool | str | os.PathLike[str]) -> Path | None:
    """The cache's folder for `explain`'s argument: True for the usual, False for none, or one."""
    return None if not wish else cache_folder() if wish is True else Path(wish)


def runs_folder() -> Path:
    return Path(os.environ.get("SHAPLEY_HOME") or platformdirs.user_data_path(APP_NAME), "runs")
