"""The array types that pass between layers, and the one way in which rows are sampled."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]


def some_rows(n_rows: int, most: int) -> Ints:
    """All positions, or a random `most` of them in order; the same ones every time."""
    if n_rows <= most:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, most, replace=False))
