"""Lays a problem out for the tree kernel: bins, bootstraps, an integer target and scratch space."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from shapley_core.data.columns import UNSEEN
from shapley_core.refit.models.forest import layout
from shapley_core.refit.models.forest.damping import chance_gains
from shapley_core.refit.problem import Column, Problem
from shapley_core.support.arrays import Floats, Ints, Mask, effective_rows

TOTAL_WEIGHT_BITS = 27
KEPT_BYTES = 20_000_000
WHOLE_ROW = 1_024  # the count of a row of typical weight, where rows have weights
TIED_WEIGHTS = 1.2  # how much less rows count, by their weights' variation along the target
HEAVIEST = 5  # rows that count as no heavier than the next, in finding the typical weight

Bins = NDArray[np.uint8]


@dataclass(frozen=True)
class TreeSettings:
    n_estimators: int
    max_depth: int
    min_samples_leaf: int
    damping: float


class Grower:
    """All that the trees of one forest have in common, whichever coalitions they are grown for."""

    def __init__(self, problem: Problem, settings: TreeSettings) -> None:
        self.problem, self.settings = problem, settings
        self.order = np.argsort([column.rank for column in problem.columns], kind="stable")
        self.columns = [problem.columns[position] for position in self.order]
        self.players = problem.lineup.players_of(problem.features[self.order])
        self.edges = [bin_edges(column) for column in self.columns]
        self.train_columns = self.binned([column.train for column in problem.columns])
        self.train_bins = self.train_columns.T.copy()
        self.query_columns = self.binned([column.query for column in problem.columns])
        self.bootstraps = problem.evaluation.bootstraps(settings.n_estimators)
        self.row_weights = _whole_weights(problem)
        self.counts = _effective_counts(problem)
        self.whole_row = 1 if problem.weights is None else WHOLE_ROW

        self.class_order = problem.class_order(slice(None))
        target = problem.outputs.modelled(problem.target[:, self.class_order])
        self.outputs = target.shape[1]
        self.field = 1 + target.argmax(axis=1)
        self.offset = 0.0 if problem.has_classes else float(problem.mean_of(slice(None))[0])
        amount = target.sum(axis=1) - self.offset
        # As fine as it can be while every sum still converts to a float exactly.
        self.unit = 2.0 ** (np.frexp(np.abs(amount).max() * self.row_weights.sum())[1] - 52)
        self.amount = np.rint(amount / self.unit).astype(np.int64)
        # These leave room for a bootstrap to draw a row 255 times.
        squares = np.square(self.amount, dtype=float)
        self.square_unit = 2.0 ** (np.frexp(squares @ self.row_weights)[1] - 54)
        self.squares = squares / self.square_unit
        self.is_category = np.array([column.levels > 0 for column in self.columns])
        self.has_unseen = self.any_unseen(self.query_columns)
        self.chance_gains = chance_gains(self.is_category, settings.damping) * self.whole_row
        self.ranks = {
            position: [
                rank_categories(self.train_columns[position], column.levels, weights, target)
                for weights in map(self.weights_in, self.bootstraps)
            ]
            for position, column in enumerate(self.columns)
            if column.levels > 2
        }
        # On a small table, laying a tree out for each task takes a good part of its time.
        n_trees, rows = len(self.bootstraps), len(target) + problem.shape[0]
        is_small = n_trees * rows * (20 + 2 * len(self.columns)) <= KEPT_BYTES
        self.kept_trees = [self._laid_out(number) for number in range(n_trees) if is_small]

    def for_query(self, problem: Problem) -> "Grower":
        """The same trees, for other query rows."""
        other = copy(self)
        other.problem, other.kept_trees = problem, []
        other.query_columns = self.binned([column.query for column in problem.columns])
        other.has_unseen = self.any_unseen(other.query_columns)
        return other

    def binned(self, columns: list[Floats] | Floats) -> Bins:
        """Turn the problem's columns into (the kernel's columns, rows)."""
        bins = np.empty((len(columns), len(columns[0])), np.uint8)
        for own, position, edges in zip(bins, self.order, self.edges, strict=True):
            own[:] = to_bins(columns[position], edges)
            if self.problem.columns[position].levels:
                own[columns[position] == UNSEEN] = layout.UNSEEN
        return bins

    def any_unseen(self, columns: Bins) -> Mask:
        """Which of the kernel's columns hold a level that the training table lacks."""
        return self.is_category & (columns == layout.UNSEEN).any(axis=1)

    def as_seen_by(self, tree: int, columns: Bins, has_unseen: Mask | None = None) -> Bins:
        """Recode categories into one tree's own order.

        Each tree takes an unseen level for another, in proportion, so that it has no effect.
        """
        unseen = [] if has_unseen is None else np.flatnonzero(has_unseen).tolist()
        ranked = columns.copy() if self.ranks or unseen else columns
        for position in unseen:
            reached = np.bincount(self.train_columns[position], self.row_weights).cumsum()
            level = reached.searchsorted((tree + 0.5) / len(self.bootstraps) * reached[-1])
            ranked[position, columns[position] == layout.UNSEEN] = level
        for position, lookups in self.ranks.items():
            ranked[position] = lookups[tree].take(ranked[position])
        return ranked

    def weights_in(self, bootstrap: Bins) -> Ints:
        """What each training row weighs in one tree."""
        return bootstrap[self.problem.evaluation.units] * self.row_weights

    def trees(self) -> Iterator[layout.Tree]:
        return map(self.tree, range(len(self.bootstraps)))

    def query_of(self, number: int) -> Ints:
        """The query rows that a tree may predict."""
        return self.problem.evaluation.out_of_bag(self.bootstraps[number])

    def tree(self, number: int) -> layout.Tree:
        return self.kept_trees[number] if self.kept_trees else self._laid_out(number)

    def _laid_out(self, number: int) -> layout.Tree:
        weights = self.weights_in(self.bootstraps[number])
        tally, bag = weights + (self.counts << layout.COUNT_SHIFT), np.flatnonzero(weights)
        squares, drawn = (weights * self.squares).astype(np.int64), self.amount[bag]
        columns = self.as_seen_by(number, self.train_columns)
        return layout.Tree(
            train_bins=columns.T.copy() if self.ranks else self.train_bins,
            train_columns=columns,
            query_columns=self.as_seen_by(number, self.query_columns, self.has_unseen),
            terms=np.column_stack([tally, weights * self.amount, self.field, squares]),
            bag=bag.astype(np.uint32),
            query=self.query_of(number).astype(np.uint32),
            players=self.players,
            max_depth=self.settings.max_depth,
            min_leaf=min(self.settings.min_samples_leaf, len(weights)) * self.whole_row,
            chance_gains=self.chance_gains,
            square_unit=self.square_unit,
            lowest=0.0 if self.problem.has_classes else float(drawn.min()),
            highest=float(drawn.max()),
        )

    def workspace(self, coalitions: Mask, n_forks: int = 0) -> layout.Workspace:
        """Scratch space for up to GROUP x GROUPS coalitions."""
        stack, n_pairs = 2 * self.settings.max_depth + 1, self.outputs // 2 + 1
        entries = sum(len(edges) + 2 for edges in self.edges) + 1
        held = np.pad(coalitions, ((0, 0), (0, 1)), constant_values=True)
        padded = np.pad(held.T, ((0, 0), (0, layout.GROUP * layout.GROUPS - len(held))))
        n_rows, n_query = len(self.amount), self.problem.shape[0]
        return layout.Workspace(
            holders=np.ascontiguousarray(np.packbits(padded, axis=1, bitorder="little")),
            members=np.zeros((stack, layout.GROUPS), np.uint8),
            allowed=np.ones(len(padded), bool),
            nodes=np.zeros(stack, layout.NODE),
            bags=np.zeros((stack, n_rows + layout.OVERRUN), np.uint32),
            queries=np.zeros((stack, max(n_rows, n_query) + layout.OVERRUN), np.uint32),
            totals=np.zeros((stack, 2 * n_pairs), np.int64),
            values=np.zeros((stack, self.outputs)),
            candidates=np.zeros((stack, len(self.columns)), layout.CANDIDATE),
            entries=entries,
            bins=np.zeros(stack * entries, np.uint8),
            sums=np.zeros((n_pairs, 2 * stack * entries + layout.OVERRUN), np.int64),
            kept=np.zeros(len(self.columns), np.uint32),
            kept_from=np.zeros(len(self.columns), np.uint32),
            counter=np.zeros((n_pairs, layout.SPARE + layout.BLOCK, layout.PLACE), np.int64),
            queued_at=np.zeros(layout.QUEUE, np.int64),
            queued=_aligned_zeros(layout.QUEUE, layout.GROUP),
            forks=np.zeros(n_forks, layout.FORK),
            fork_values=np.zeros((n_forks, self.outputs)),
        )

    def zero_sums(self, n_coalitions: int, n_rows: int) -> Floats:
        """Zeros for the kernel's predictions: (outputs, groups, rows, coalitions of a group)."""
        width = min(n_coalitions, layout.GROUP)
        return _aligned_zeros(self.outputs, -(-n_coalitions // width), n_rows, width)

    def in_target_units(self, means: Floats) -> Floats:
        """Turn the kernel's (..., outputs) into the problem's, in place where they agree."""
        means *= self.unit
        means += self.offset
        if self.problem.is_never_negative:  # rounding could make it so
            np.maximum(means, 0, out=means)
        means = self.problem.outputs.predictions(means)
        in_order = (np.diff(self.class_order) > 0).all()
        return means if in_order else means[..., np.argsort(self.class_order)]

    def in_target_steps(self, steps: layout.Array) -> layout.Array:
        """Turn the kernel's differences into the problem's. Of two classes, only the second's."""
        if self.problem.shape[1] > 2:
            steps = steps[..., np.argsort(self.class_order)]
        steps *= -self.unit if self.outputs == 1 and self.class_order[0] == 1 else self.unit
        return steps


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
    return int(np.clip(n_rows // 100, 64, layout.BLANK))


def to_bins(values: Floats, edges: Floats) -> Bins:
    return np.where(np.isnan(values), layout.BLANK, np.searchsorted(edges, values)).astype(np.uint8)


def rank_categories(codes: Bins, levels: int, weights: Ints, target: Floats) -> Bins:
    """A lookup from category to rank by in-bag mean, so that a tree can cut it like a number.

    Several outputs are ranked along the direction in which the categories differ most.
    """
    size = np.bincount(codes, weights, levels)[:levels, None]
    sums = np.column_stack([np.bincount(codes, weights * y, levels)[:levels] for y in target.T])
    offsets = (sums - size * sums.sum(axis=0) / max(size.sum(), 1)) / np.maximum(size, 1)
    if target.shape[1] > 1:
        offsets = offsets @ np.linalg.eigh((offsets * size).T @ offsets).eigenvectors[:, -1:]
    lookup = np.full(layout.BLANK + 1, layout.BLANK, dtype=np.uint8)
    lookup[np.argsort(offsets[:, 0], kind="stable")] = np.arange(levels)
    return lookup


def _aligned_zeros(*shape: int) -> Floats:
    """An array of zeros that starts on a cache line, and whose end a vector may run past."""
    size, line = int(np.prod(shape)), layout.GROUP
    spacious = np.zeros(size + 2 * line)
    start = -spacious.ctypes.data // spacious.itemsize % line
    return spacious[start : start + size].reshape(shape)


def _effective_counts(problem: Problem) -> Ints:
    """What each row counts for in a leaf's size and in damping.

    A row that is lighter than the typical weight is only part of a row. Otherwise a few light rows
    would make a confident leaf, and predictions would lean towards the light rows' target.
    That bias grows as the weights vary with the target, so all rows then count for less.
    """
    if problem.weights is None:
        return np.ones(len(problem.target), np.int64)
    capped = np.minimum(problem.weights, np.sort(problem.weights)[-HEAVIEST - 1 :][0])
    typical = capped.sum() / effective_rows(capped)
    apart = problem.target - problem.target.mean(axis=0), capped - capped.mean()
    lengths = np.linalg.norm(apart[0], axis=0) * np.linalg.norm(apart[1])
    tie = (np.abs(apart[1] @ apart[0]) / np.maximum(lengths, 1e-300)).max()
    tie *= min(capped.std() / capped.mean(), 1)
    counts = np.minimum(problem.weights / typical, 1) / (1 + TIED_WEIGHTS * tie)
    return np.rint(WHOLE_ROW * counts).astype(np.int64)


def _whole_weights(problem: Problem) -> Ints:
    """The kernel adds up integers. These leave room for a bootstrap's repeats within a tally."""
    if problem.weights is None:
        return np.ones(len(problem.target), np.int64)
    scaled = np.ldexp(problem.weights, TOTAL_WEIGHT_BITS - np.frexp(problem.weights.sum())[1])
    return np.maximum(np.rint(scaled), 1).astype(np.int64)
