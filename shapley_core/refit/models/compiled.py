"""How the Numba kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from inspect import getfile
from pathlib import Path
from typing import Any
from zlib import crc32

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

njit: Any = numba.njit  # its type stubs leave out the options below

# Numba compiles a step once more for each literal that it is called with; integer(0) is not one.
integer: Any = np.int64

# Kernels allocate nothing, so reference counting (_nrt) can go: it costs more than a small node.
step = njit(
    error_model="numpy",
    _nrt=False,
    forceinline=True,
    no_cpython_wrapper=True,
    no_cfunc_wrapper=True,
)


def kernel(function: Callable[..., Any]) -> Any:
    """Runs on plain threads without the GIL; Numba's parallel mode aborts under two visitors."""
    # Numba's disk cache watches only the kernel's own file, but steps lie in the files beside it.
    # It names its files after the function, so a name that holds their checksum is never stale.
    sources = [Path(__file__), *sorted(Path(getfile(function)).parent.glob("*.py"))]
    function.__qualname__ += f"_{crc32(b''.join(map(Path.read_bytes, sources))):08x}"
    compiled = njit(nogil=True, error_model="numpy", _nrt=False, no_cfunc_wrapper=True)(function)
    with suppress(RuntimeError):  # no folder can be written to, so each process compiles anew
        compiled.enable_caching()
    return compiled


def awaits_caching(compiled: Any) -> bool:
    """Whether a kernel has a folder to be cached in, and is not there yet."""
    folder = compiled.stats.cache_path
    return bool(folder) and not any(Path(folder).glob(f"*.{compiled.py_func.__qualname__}-*.nbc"))


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start fetching array[index] from memory, for a loop that will soon need it."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        to_read, keep_close, is_data = map(ir.IntType(32), (0, 3, 1))
        given = [address, to_read, keep_close, is_data]
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in given])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind), given)

    return numba.void(array, index), emit


def _add_pair(_: Any, array: Any, index: Any, first: Any, second: Any) -> Any:
    """Add to array[index] and the integer after it at once, which LLVM misses by itself."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        pair = ir.VectorType(ir.IntType(64), 2)(ir.Undefined)
        for place, number in enumerate(arguments[2:]):
            pair = builder.insert_element(pair, number, ir.IntType(32)(place))
        address = builder.bitcast(builder.gep(data, [arguments[1]]), pair.type.as_pointer())
        builder.store(builder.add(builder.load(address, align=8), pair), address, align=8)

    return numba.void(array, index, first, second), emit


prefetch: Any = intrinsic(_prefetch)
add_pair: Any = intrinsic(_add_pair)
