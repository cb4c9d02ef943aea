"""Solves one set of normal equations for many coalitions. Every array has all folds at once."""

from dataclasses import dataclass

import numpy as np

from shapley_core.support.arrays import Floats, Ints, Mask

MOST_CELLS = 4_000_000  # of the equations that are open at one time


@dataclass(frozen=True, eq=False)
class NormalEquations:
    """Coalitions are masks of features here, and coefficients are (..., folds, terms, outputs)."""

    gram: Floats  # (folds, terms, terms): of the centred terms, plus the penalty
    cross: Floats  # (folds, terms, outputs)
    features: Ints  # (terms,), in order

    @property
    def widths(self) -> Ints:
        return np.bincount(self.features)

    def solve(self, coalitions: Mask) -> Floats:
        varying = (coalitions != coalitions[0]).sum(axis=0) > 0
        if len(coalitions) > 1 and 2 ** int(varying.sum()) <= 16 * len(coalitions):
            return self._eliminate(coalitions, varying)
        coefficients = np.zeros((len(coalitions), *self.cross.shape))
        for found, used in zip(coefficients, coalitions[:, self.features], strict=True):
            found[:, used] = np.linalg.solve(self._among(used), self.cross[:, used])
        return coefficients

    def _eliminate(self, coalitions: Mask, varying: Mask) -> Floats:
        """Gauss-Jordan elimination by feature, done once for coalitions that agree so far."""
        order = np.lexsort((-self.widths, varying))
        order = order[coalitions.any(axis=0)[order]]
        terms = np.concatenate([np.flatnonzero(self.features == f) for f in order] or [order])
        widths, (n_folds, _, n_outputs) = self.widths[order], self.cross.shape
        n_open = np.minimum(2 ** varying[order].cumsum(), len(coalitions))
        cells = n_open * n_folds * len(terms) * (len(terms) - widths.cumsum() + n_outputs)
        coefficients = np.zeros((len(coalitions), *self.cross.shape))
        if varying.any() and cells.max() > MOST_CELLS:
            holds = coalitions[:, order[varying[order]][0]]
            for half in (holds, ~holds):
                coefficients[half] = self.solve(coalitions[half])
            return coefficients

        equations = np.concatenate([self._among(terms), self.cross[:, terms]], axis=2)[None]
        node, start = np.zeros(len(coalitions), np.int64), 0
        for feature, width in zip(order, widths, strict=True):
            own, n_nodes = slice(start, start := start + width), len(equations)
            reached, node = np.unique(coalitions[:, feature] * n_nodes + node, return_inverse=True)
            lacking = int(np.searchsorted(reached, n_nodes))
            pivots = equations[reached[lacking:] - n_nodes, :, :, :width]
            equations = equations[reached % n_nodes, :, :, width:]
            solved = np.linalg.solve(pivots[:, :, own], equations[lacking:, :, own])
            equations[lacking:] -= pivots @ solved
            equations[lacking:, :, own], equations[:lacking, :, own] = solved, 0
        coefficients[:, :, terms] = equations[node]
        return coefficients

    def marginals(self, coalition: Mask) -> tuple[Floats, Floats]:
        """A coalition's coefficients, and for each feature those with it less those without it.

        One inverse gives them all, by the partitioned inverse for members and by the Schur
        complement for the others.
        """
        used = coalition[self.features]
        rows, inverse = self.gram[:, used], np.linalg.inv(self._among(used))
        own = inverse @ self.cross[:, used]
        # Row j says how the members' coefficients move with term j.
        moves = np.empty_like(rows.mT, order="C")
        moves[:, used], moves[:, ~used] = inverse, -(rows[:, :, ~used].mT @ inverse)
        coefficients = np.zeros_like(self.cross)
        coefficients[:, used] = own
        left_over = np.where(used[:, None], coefficients, self.cross - rows.mT @ own)
        changes = np.zeros((len(coalition), *self.cross.shape))
        of_members = np.empty((len(coalition), *own.shape))
        start = member = 0
        for feature, width in enumerate(self.widths):
            terms = slice(start, start := start + width)
            if coalition[feature]:
                block = moves[:, terms, member : (member := member + width)]
            else:
                block = self.gram[:, terms, terms] + moves[:, terms] @ rows[:, :, terms]
            step = np.linalg.solve(block, left_over[:, terms])
            of_members[feature], changes[feature, :, terms] = moves[:, terms].mT @ step, step
        changes[:, :, used] = of_members
        return coefficients, changes

    def _among(self, terms: Ints | Mask) -> Floats:
        return self.gram[:, terms][:, :, terms]
