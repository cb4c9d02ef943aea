"""How the Numba kernels are compiled."""

from typing import Any

import numba

njit: Any = numba.njit  # its type stubs leave out the options below

# Kernels allocate nothing, so reference counting (_nrt) can go: it costs more than a small node.
# They run on plain threads without the GIL; Numba's own parallel mode aborts under two visitors.
kernel = njit(cache=True, nogil=True, error_model="numpy", _nrt=False)
step = njit(
    error_model="numpy",
    _nrt=False,
    forceinline=True,
    no_cpython_wrapper=True,
    no_cfunc_wrapper=True,
)
