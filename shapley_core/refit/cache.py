"""Predictions on disk: one checksummed file of plain numbers per coalition.

Entries of one target, model and set of rows share a folder. Whole files are renamed into place,
so processes need no lock. A general cache library would unpickle what it reads.
"""

import os
import re
import shutil
import time
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from zlib import crc32

import numpy as np

from shapley_core.errors import ShapleyError
from shapley_core.limits import MEGABYTE
from shapley_core.refit.models.base import Model
from shapley_core.refit.problem import Problem
from shapley_core.support.arrays import Floats, Mask
from shapley_core.support.files import KEEP_DAYS, atomically
from shapley_core.support.version import VERSION

FOLDER_NAME = re.compile(r"[0-9a-f]{32}-[0-9a-f]{32}")  # nothing else in the folder is ever deleted
DEFAULT_MEGABYTES = 2048
DISK_BLOCK = 4096
LIBRARIES = {name: version(name) for name in ("numpy", "scipy", "scikit-learn", "numba")}
LIBRARIES["shapley-dashboard"] = VERSION


def digest(*parts: object) -> str:
    hashed = sha256()
    for part in parts:
        data = (
            np.ascontiguousarray(part).data if isinstance(part, np.ndarray) else repr(part).encode()
        )
        hashed.update(sha256(data).digest())
    return hashed.hexdigest()[:32]


def target_key(problem: Problem) -> str:
    """Starts the name of every folder of this target, so that they can be deleted together."""
    return digest(problem.target)


class Keys:
    """The cache keys of a model's coalitions, made of content and never of names or positions."""

    def __init__(self, model: Model) -> None:
        problem = model.problem
        context = (problem.shape, problem.weights, *problem.evaluation.fingerprint)
        code = (model.fingerprint, LIBRARIES, _code())
        self.folder = f"{target_key(problem)}-{digest(*context, *code)}"
        self._columns = np.array([digest(c.levels, c.train, c.query) for c in problem.columns])
        self._lineup, self._features = problem.lineup, problem.features
        self._ordered = model.order_matters

    def of(self, coalition: Mask) -> str:
        columns = self._columns[self._lineup.held_by(coalition)[self._features]].tolist()
        return digest(columns if self._ordered else sorted(columns))

    def of_whole_game(self) -> str:
        return digest(self._columns, self._lineup.players_of(self._features))


class CacheFolder:
    def __init__(self, root: Path, name: str) -> None:
        self.folder = root / name
        self.warning: str | None = None
        self._limit = _size_limit()
        self._free: int | None = None
        self._in_use: set[str] = set()
        with suppress(OSError):
            os.utime(self.folder)

    def get(self, key: str, size: int) -> Floats | None:
        """The entry's numbers, unless it is absent or damaged."""
        try:
            stored = memoryview((self.folder / key).read_bytes())
        except OSError:
            return None
        if len(stored) != 8 * size + 4 or stored[-4:] != _checksum(key, stored[:-4]):
            return None
        self._in_use.add(key)
        return np.frombuffer(stored[:-4])

    def put(self, key: str, numbers: Floats) -> None:
        if self.warning:
            return
        data = np.ascontiguousarray(numbers).data.cast("B")
        try:
            self._reserve(_on_disk(len(data) + 4))
            self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            _write(self.folder / key, [data, _checksum(key, data)])
            self._in_use.add(key)
        except OSError as error:
            self.warning = (
                f"The cache could not keep all of this run ({error.strerror or error}). "
                "The values are right, but a repeat will train those models again."
            )

    def _reserve(self, size: int) -> None:
        """Make room: first the least recently used folders, then this folder's unused entries."""
        if self._free is None or self._free < size:
            folders = _folders(self.folder.parent)
            self._free = self._limit - sum(map(_size_of, folders))
            for folder in folders:
                if self._free < size and folder != self.folder:
                    self._free += _size_of(folder)
                    shutil.rmtree(folder, ignore_errors=True)
        if self._free < size:
            for entry in self.folder.glob("*"):
                if entry.name not in self._in_use:
                    entry.unlink(missing_ok=True)
                    self._free += size
        if self._free < size:
            raise OSError("it reached its size limit, SHAPLEY_CACHE_MB")
        self._free -= size


def folder_for_whole(root: Path, model: Model, *context: object) -> CacheFolder:
    """The folder for an answer about all coalitions at once, which depends on `context` too."""
    keys = Keys(model)
    whole = digest(keys.folder, keys.of_whole_game(), *context)
    return CacheFolder(root, f"{target_key(model.problem)}-{whole}")


def forget(root: Path, prefix: str) -> None:
    for folder in _folders(root):
        if folder.name.startswith(prefix):
            shutil.rmtree(folder, ignore_errors=True)


def forget_unused(root: Path) -> None:
    for folder in _folders(root):
        if _last_used(folder) < time.time() - KEEP_DAYS * 86_400:
            shutil.rmtree(folder, ignore_errors=True)


@cache
def _code() -> str:
    """A digest of the code that trains and solves, which can change within a version."""
    package = Path(__file__).parents[1]
    files = sorted([*package.glob("refit/**/*.py"), *package.glob("theory/*.py")])
    return digest(*(file.read_bytes() for file in files))


def _size_limit() -> int:
    setting = os.environ.get("SHAPLEY_CACHE_MB", str(DEFAULT_MEGABYTES))
    if not setting.isdecimal():
        raise ShapleyError(f'SHAPLEY_CACHE_MB must be a whole number, not "{setting}".')
    return int(setting) * MEGABYTE


def _write(path: Path, parts: list[bytes | memoryview]) -> None:
    """A new entry skips the slow renaming, since its checksum exposes it while it is half there."""
    if path.exists():
        with atomically(path) as file:
            file.writelines(parts)
        return
    try:
        with path.open("wb") as file:
            file.writelines(parts)
    except BaseException:
        path.unlink(missing_ok=True)
        raise


def _checksum(key: str, data: memoryview) -> bytes:
    return crc32(data, crc32(key.encode())).to_bytes(4)


def _folders(root: Path) -> list[Path]:
    return sorted((s for s in root.glob("*") if FOLDER_NAME.fullmatch(s.name)), key=_last_used)


def _last_used(folder: Path) -> float:
    with suppress(OSError):  # another process may have just evicted it
        return folder.stat().st_mtime
    return 0


def _size_of(folder: Path) -> int:
    """A folder's entries are alike in size, so a few stand for all."""
    with suppress(OSError, ValueError):
        names = os.listdir(folder)  # noqa: PTH208 (much quicker on 100,000 entries)
        return len(names) * _on_disk(max((folder / name).stat().st_size for name in names[:4]))
    return 0


def _on_disk(size: int) -> int:
    return -(-size // DISK_BLOCK) * DISK_BLOCK
