"""The forest of the full coalition, kept as trees, for views of one fixed model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from shapley_core.refit.models import compiled
from shapley_core.refit.models.fixed import FixedModel, quick_tree_rows, tree_shap
from shapley_core.refit.models.forest import kernel, layout
from shapley_core.refit.models.forest.grower import Bins, Grower
from shapley_core.support.arrays import Floats, Ints


@dataclass(frozen=True)
class FittedTree:
    forks: layout.Array  # (nodes,) of FORK; a leaf has left == 0
    values: Floats  # (nodes, outputs)

    def leaves(self, bins: Bins) -> Ints:
        """The leaf of each row of (columns, rows)."""
        leaves = np.empty(bins.shape[1], np.int64)
        _descend(self.forks, np.ascontiguousarray(bins), leaves)
        return leaves

    def sizes(self, bins: Bins, weights: Floats | None) -> Floats:
        """How much of these rows passes each node."""
        sizes = np.bincount(self.leaves(bins), weights, len(self.forks)).astype(float)
        lefts = self.forks["left"]
        for node in np.flatnonzero(lefts)[::-1]:  # children come after their parent
            sizes[node] = sizes[lefts[node]] + sizes[lefts[node] + 1]
        return sizes

    def for_shap(self, sizes: Floats) -> dict[str, Any]:
        left, is_fork = self.forks["left"], self.forks["left"] > 0
        return {
            "children_left": np.where(is_fork, left, -1),
            "children_right": np.where(is_fork, left + 1, -1),
            "children_default": np.where(is_fork, left + 1 - self.forks["blank_left"], -1),
            "features": np.where(is_fork, self.forks["column"], -2),
            "thresholds": self.forks["threshold"] + 0.5,
            "values": self.values.copy(),
            "node_sample_weight": sizes,
        }


@compiled.kernel
def _descend(forks: layout.Array, bins: Bins, leaves: Ints) -> None:
    for row in range(len(leaves)):
        at = 0
        while forks[at].left:
            fork = forks[at]
            seen = bins[fork.column, row]
            goes_left = fork.blank_left != 0 if seen == layout.BLANK else seen <= fork.threshold
            at = fork.left + 1 - goes_left
        leaves[row] = at


class FittedForest(FixedModel):
    def __init__(self, grower: Grower) -> None:
        super().__init__(grower.problem)
        self.grower = grower
        n_rows = len(grower.problem.target)
        work = grower.workspace(np.ones((1, grower.problem.n_players), bool), n_forks=2 * n_rows)
        unused = grower.zero_sums(1, n_rows)
        self.trees = []
        for tree in grower.trees():
            # The kernel skips branches that no query row reaches; the bag reaches them all.
            whole = tree._replace(query_columns=tree.train_columns, query=tree.bag)
            n_nodes = kernel.grow(whole, work, unused)
            values = grower.in_target_units(work.fork_values[:n_nodes].copy())
            self.trees.append(FittedTree(work.forks[:n_nodes].copy(), values))
            work.forks[:n_nodes] = 0

    def __call__(self, table: Floats) -> Floats:
        bins = self.grower.binned(table.T)
        total, unseen = np.zeros((len(table), self.problem.shape[1])), self.grower.any_unseen(bins)
        for number, tree in enumerate(self.trees):
            total += tree.values[tree.leaves(self.grower.as_seen_by(number, bins, unseen))]
        return total / len(self.trees)

    @property
    def quick_rows(self) -> int:
        sizes = np.array([len(tree.forks) for tree in self.trees])
        return quick_tree_rows(sizes @ np.log2(sizes + 1) ** 2)

    @cached_property
    def sizes(self) -> list[Floats]:
        """The weight at each tree's nodes. All rows count, so SHAP starts from their mean."""
        problem = self.problem
        bins = self.grower.binned(problem.training_table(np.arange(len(problem.target))).T)
        return [
            tree.sizes(self.grower.as_seen_by(number, bins), problem.weights)
            for number, tree in enumerate(self.trees)
        ]

    def shap_values(self, table: Floats) -> Floats:
        """Run TreeSHAP tree by tree, since each has its own order of categories."""
        bins, total = self.grower.binned(table.T), np.zeros((*table.shape, 1))
        for number, tree in enumerate(self.trees):
            seen = self.grower.as_seen_by(number, bins, self.grower.any_unseen(bins)).T
            with_blanks = np.where(seen == layout.BLANK, np.nan, seen)
            total = total + tree_shap({"trees": [tree.for_shap(self.sizes[number])]}, with_blanks)
        return self.by_feature(total / len(self.trees), self.problem.features[self.grower.order])
