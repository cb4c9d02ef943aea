"""Writing a file so that it is either whole or not there."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from shapley_core.errors import ShapleyError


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
