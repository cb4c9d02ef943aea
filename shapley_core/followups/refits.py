"""A delete-a-group jackknife of an additive regression.

Arrays of refits start with the fit on all rows, and go on with that without each block.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from shapley_core.followups.additive import Additive, in_blocks
from shapley_core.support.arrays import Floats, Ints

SMALL, SMALL_BLOCKS = 6_000_000, 192  # rows x terms², below which more blocks steady the ranges


@dataclass(frozen=True, eq=False)
class Refits:
    model: Additive
    blocks: Ints  # by row
    coefficients: Floats  # (refits, terms)

    @classmethod
    def of(cls, model: Additive, clusters: Ints, truth: Floats, weights: Floats) -> "Refits":
        """Regress `truth` on the model's terms, among the rows that have a weight."""
        is_small = len(truth) * model.basis.size**2 < SMALL
        blocks = in_blocks(clusters, SMALL_BLOCKS if is_small else model.n_blocks)
        return cls.by_block(model, blocks, truth, weights, model.penalty)

    @classmethod
    def by_block(
        cls, model: Additive, blocks: Ints, truth: Floats, weights: Floats, penalty: Floats
    ) -> "Refits":
        whole, found = model.products(weights, truth[:, None]), []
        for block in range(-1, blocks.max() + 1):
            rest = whole - model.products(weights * (blocks == block), truth[:, None])
            is_empty = rest[-1, -1] < 1e-9 * whole[-1, -1]  # one block, and so no range
            found.append(model.coefficients(model.moments(whole if is_empty else rest), penalty))
        return cls(model, blocks, np.array(found)[:, :, 0])

    def term_means(self, weights: Floats) -> Floats:
        """The weighted mean of each term, as (refits, terms)."""
        n_blocks = len(self.coefficients) - 1
        sums = np.zeros((n_blocks, self.model.basis.size + 1))
        for rows, terms in self.model.chunks(weights > 0):
            by_block = _summing(self.blocks[rows], weights[rows], n_blocks)
            sums += by_block @ np.column_stack([terms, np.ones(len(rows))])
        sums = without_each(sums)
        return ratio(sums[:, :-1], sums[:, -1:])

    def residual_sums(self, truth: Floats, weights: Floats, groupings: list[Ints]) -> list[Floats]:
        """For each grouping of the rows, the sums of residuals and weights: (2, refits, groups)."""
        left_out = np.arange(-1, len(self.coefficients) - 1)
        found = [np.zeros((groups.max() + 1, 2 * len(left_out))) for groups in groupings]
        for rows, terms in self.model.chunks(weights > 0):
            is_kept = self.blocks[rows, None] != left_out
            residuals = truth[rows, None] - terms @ self.coefficients.T
            both = np.hstack([residuals * is_kept, is_kept])
            for sums, groups in zip(found, groupings, strict=True):
                sums += _summing(groups[rows], weights[rows], len(sums)) @ both
        return [sums.T.reshape(2, len(left_out), -1) for sums in found]


def without_each(by_block: np.ndarray) -> Floats:
    """Turn sums by block, along the first axis, into those of the refits."""
    return by_block.sum(axis=0) - np.insert(by_block, 0, 0, axis=0)


def ratio(sums: Floats, sizes: Floats) -> Floats:
    """Means, which are zero where there are no rows."""
    return sums / np.where(sizes > 0, sizes, np.inf)


def _summing(groups: Ints, weights: Floats, n_groups: int) -> csr_array:
    """The matrix that adds rows up by group."""
    places = np.arange(len(groups) + 1)
    return csr_array((weights, groups, places), (len(groups), n_groups)).T
