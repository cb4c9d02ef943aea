"""How the Numba kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from inspect import getfile
from pathlib import Path
from typing import Any
from zlib import crc32

import numba
import numpy as np

njit: Any = numba.njit  # its type stubs leave out the options below

# Numba compiles a step once more for each literal that it is called with; integer(0) is not one.
integer: Any = np.int64

# Kernels allocate nothing, so reference counting (_nrt) can go: it costs more than a small node.
# The option is private, and a Numba without it is only slower.
_options = getattr(numba.core.cpu, "CPUTargetOptions", None)
UNCOUNTED = {"_nrt": False} if hasattr(_options, "_nrt") else {}
step = njit(
    error_model="numpy",
    forceinline=True,
    no_cpython_wrapper=True,
    no_cfunc_wrapper=True,
    **UNCOUNTED,
)


def kernel(function: Callable[..., Any]) -> Any:
    """Runs on plain threads without the GIL; Numba's parallel mode aborts under two visitors."""
    # Numba's disk cache watches only the kernel's own file, but steps lie in the files beside it.
    # It names its files after the function, so a name that holds their checksum is never stale.
    sources = [Path(__file__), *sorted(Path(getfile(function)).parent.glob("*.py"))]
    function.__qualname__ += f"_{crc32(b''.join(map(Path.read_bytes, sources))):08x}"
    compiled = njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **UNCOUNTED)(function)
    with suppress(RuntimeError):  # no folder can be written to, so each process compiles anew
        compiled.enable_caching()
    return compiled


def awaits_caching(compiled: Any) -> bool:
    """Whether a kernel has a folder to be cached in, and is not there yet."""
    folder = compiled.stats.cache_path
    return bool(folder) and not any(Path(folder).glob(f"*.{compiled.py_func.__qualname__}-*.nbc"))
