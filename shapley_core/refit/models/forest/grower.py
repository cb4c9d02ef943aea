"""Lays a problem out for the tree kernel: bins, bootstraps, an integer target and scratch space."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from shapley_core.refit.models.forest import kernel
from shapley_core.refit.models.forest.bins import Bins, bin_edges, rank_categories, to_bins
from shapley_core.refit.problem import NO_TWIN, Problem
from shapley_core.support.arrays import Floats, Mask


@dataclass(frozen=True)
class TreeSettings:
    n_estimators: int
    max_depth: int
    min_samples_leaf: int


class Grower:
    """All that the trees of one forest share, whichever coalitions they are grown for."""

    def __init__(self, problem: Problem, settings: TreeSettings) -> None:
        self.problem, self.settings = problem, settings
        self.order = np.argsort([column.rank for column in problem.columns], kind="stable")
        self.columns = [problem.columns[position] for position in self.order]
        self.players = np.array([column.player for column in self.columns])
        self.edges = [bin_edges(column) for column in self.columns]
        self.train_bins = self.binned([column.train for column in problem.columns])
        self.query_bins = self.binned([column.query for column in problem.columns])
        self.bootstraps = draw_bootstraps(len(problem.target), settings.n_estimators, problem.seed)

        # Of two classes, one probability says it all.
        target = problem.target[:, 1:] if problem.target.shape[1] == 2 else problem.target
        self.outputs = target.shape[1]
        self.field = 1 + target.argmax(axis=1)
        self.offset = 0.0 if problem.has_classes else float(problem.base[0])
        amount = target.sum(axis=1) - self.offset
        # As fine as it can be while every sum still converts to a float exactly.
        self.unit = 2.0 ** (np.frexp(np.abs(amount).max() * len(amount))[1] - 52)
        self.amount = np.rint(amount / self.unit).astype(np.int64)
        self.ranks = {
            position: [
                rank_categories(self.train_bins[position], column.levels, weights, target)
                for weights in self.bootstraps
            ]
            for position, column in enumerate(self.columns)
            if column.levels > 2
        }

    def binned(self, columns: list[Floats] | Floats) -> Bins:
        """The problem's columns -> (the kernel's columns, rows)"""
        pairs = zip(self.order, self.edges, strict=True)
        return np.array([to_bins(columns[position], edges) for position, edges in pairs])

    def as_seen_by(self, tree: int, bins: Bins) -> Bins:
        """Each tree has its own order of categories."""
        ranked = bins.copy() if self.ranks else bins
        for position, lookups in self.ranks.items():
            lookups[tree].take(bins[position], out=ranked[position], mode="wrap")
        return ranked

    def trees(self) -> Iterator[kernel.Tree]:
        twins = self.problem.twins
        for number, counts in enumerate(self.bootstraps):
            weights = counts.astype(np.int64)
            tally = weights + (1 << kernel.COUNT_SHIFT)
            yield kernel.Tree(
                train_bins=self.as_seen_by(number, self.train_bins),
                query_bins=self.as_seen_by(number, self.query_bins),
                shares=np.column_stack([tally, weights * self.amount, self.field]),
                bag=np.flatnonzero(counts).astype(np.uint32),
                query=np.flatnonzero((twins == NO_TWIN) | (counts[twins] == 0)).astype(np.uint32),
                players=self.players,
                max_depth=self.settings.max_depth,
                min_leaf=self.settings.min_samples_leaf,
            )

    def workspace(self, coalitions: Mask, n_forks: int = 0) -> kernel.Workspace:
        stack, n_fields = 2 * self.settings.max_depth + 1, 1 + self.outputs
        entries = sum(len(edges) + 2 for edges in self.edges) + 1
        padded = np.pad(coalitions, ((0, 0), (0, -coalitions.shape[1] % 64)))
        words = np.ascontiguousarray(np.packbits(padded, axis=1, bitorder="little")).view(np.int64)
        return kernel.Workspace(
            coalitions=words,
            members=np.arange(len(coalitions), dtype=np.uint32),
            owned=np.zeros(words.shape[1], np.int64),
            nodes=np.zeros(stack, kernel.NODE),
            totals=np.zeros((stack, n_fields), np.int64),
            candidates=np.zeros((stack, len(self.columns)), kernel.CANDIDATE),
            bins=np.zeros((stack, entries), np.uint8),
            sums=np.zeros((stack, entries * n_fields), np.int64),
            counter=np.zeros((kernel.BLANK + 1) * n_fields, np.int64),
            running=np.zeros(n_fields, np.int64),
            forks=np.zeros(n_forks, kernel.FORK),
            fork_totals=np.zeros((n_forks, n_fields), np.int64),
        )

    def in_target_units(self, means: Floats) -> Floats:
        """Turn the kernel's (..., outputs) into the problem's, in place where they agree."""
        means *= self.unit
        means += self.offset
        return np.concatenate([1 - means, means], -1) if self.problem.shape[1] == 2 else means


def draw_bootstraps(n_rows: int, n_trees: int, seed: int) -> Bins:
    """How often each tree draws each row, as (trees, rows): the draws of scikit-learn's forest."""
    tree_seeds = np.random.RandomState(seed).randint(np.iinfo(np.int32).max, size=n_trees)
    counts = np.empty((n_trees, n_rows), np.uint8)
    for of_tree, tree_seed in zip(counts, tree_seeds, strict=True):
        drawn = np.random.RandomState(tree_seed).randint(0, n_rows, n_rows)
        of_tree[:] = np.bincount(drawn, minlength=n_rows)
    # In a very small forest some rows are in every bag, and no tree could predict them unseen.
    if n_trees > 1:
        always = np.flatnonzero(counts.all(axis=0))
        counts[np.arange(len(always)) % n_trees, always] = 0
    return counts
