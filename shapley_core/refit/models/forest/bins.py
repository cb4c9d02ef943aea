"""Columns as small integers, which is all that the tree kernel sees."""

import numpy as np
from numpy.typing import NDArray

from shapley_core.refit.models.forest.layout import BLANK
from shapley_core.refit.problem import Column
from shapley_core.support.arrays import Floats, Ints

Bins = NDArray[np.uint8]


def bin_edges(column: Column) -> Floats:
    """Cuts between neighbouring values: all of them if few, else at quantiles."""
    if column.levels:
        return np.arange(0.5, column.levels - 1, dtype=np.float64)
    ordered = np.sort(column.train[~np.isnan(column.train)])
    distinct = np.unique(ordered)
    cuts = distinct[:-1] / 2 + distinct[1:] / 2
    n_bins = most_bins(len(column.train))
    if len(distinct) <= n_bins:
        return cuts
    # Finer towards both ends, where a skewed column has most of its range.
    even = np.linspace(0, 1, n_bins + 1)[1:-1]
    quantiles = (even + (1 - np.cos(np.pi * even)) / 2) / 2
    below = np.searchsorted(distinct, ordered[(quantiles * len(ordered)).astype(int)])
    return cuts[np.unique(np.minimum(below, len(cuts) - 1))]


def most_bins(n_rows: int) -> int:
    """Long tables can afford finer bins, and their smaller leaves can use them."""
    return int(np.clip(n_rows // 100, 64, BLANK))


def to_bins(values: Floats, edges: Floats) -> Bins:
    return np.where(np.isnan(values), BLANK, np.searchsorted(edges, values)).astype(np.uint8)


def rank_categories(codes: Bins, levels: int, weights: Ints, target: Floats) -> Bins:
    """A lookup from category to rank by in-bag mean, so that a tree can cut it like a number.

    Several outputs are ranked along the direction in which the categories differ most.
    """
    size = np.bincount(codes, weights, levels)[:levels, None]
    sums = np.column_stack([np.bincount(codes, weights * y, levels)[:levels] for y in target.T])
    offsets = (sums - size * sums.sum(axis=0) / max(size.sum(), 1)) / np.maximum(size, 1)
    if target.shape[1] > 1:
        offsets = offsets @ np.linalg.eigh((offsets * size).T @ offsets).eigenvectors[:, -1:]
    lookup = np.full(BLANK + 1, BLANK, dtype=np.uint8)
    lookup[np.argsort(offsets[:, 0], kind="stable")] = np.arange(levels)
    return lookup
