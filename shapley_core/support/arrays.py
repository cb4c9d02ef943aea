"""The array types that pass between layers, and the one way in which rows are sampled."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]

CHUNK_CELLS = 2_000_000  # that are laid out at one time


def some_rows(n_rows: int, most: int) -> Ints:
    """All positions, or a random `most` of them in order; the same ones every time."""
    if n_rows <= most:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, most, replace=False))


def chunks(rows: Ints, width: int, cells: int = CHUNK_CELLS) -> Iterator[Ints]:
    """Split rows of `width` cells each into runs of at most `cells`, and at least one row."""
    step = max(cells // width, 1)
    return (rows[start : start + step] for start in range(0, len(rows), step))


def fold_tail(amounts: Floats, most: int) -> tuple[Ints, Ints]:
    """Split positions, from the largest amount down, into those to show and the tail.

    The tail is shown as one more line, so that there are at most `most`. It never has just one.
    """
    order, most = np.argsort(-np.abs(amounts), kind="stable"), max(most, 2)
    shown = most - 1 if len(order) > most else most
    return order[:shown], order[shown:]


def effective_rows(weights: Floats) -> float:
    """Kish's effective sample size: how many equal rows would give as precise a mean."""
    return float(weights.sum() * (weights.sum() / (weights @ weights)))


def ranks(values: Floats) -> Floats:
    """Ranks from 1, of which ties get their mean. scipy.stats would take a second to import."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts - 1) / 2)[places]


def correlation(a: Floats, b: Floats) -> float:
    """Pearson's, or zero if either does not vary."""
    return float(np.corrcoef(a, b)[0, 1]) if a.std() and b.std() else 0.0
