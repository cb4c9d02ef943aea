"""Solves one set of normal equations for many coalitions. Every array has all folds at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shapley_core.support.arrays import Floats, Ints, Mask

MOST_CELLS = 4_000_000  # of the equations that are open at one time


@dataclass(frozen=True, eq=False)
class NormalEquations:
    """A ridge regression's equations. Coefficients are (..., folds, terms, outputs)."""

    gram: Floats  # (folds, terms, terms): of the centred terms, plus the penalty
    cross: Floats  # (folds, terms, outputs)
    features: Ints  # (terms,)

    @property
    def widths(self) -> Ints:
        return np.bincount(self.features)

    def solve(self, coalitions: Mask) -> Floats:
        varying = (coalitions != coalitions[0]).sum(axis=0) > 0
        if len(coalitions) > 1 and 2 ** int(varying.sum()) <= 16 * len(coalitions):
            return self._eliminate(coalitions, varying)
        coefficients = np.zeros((len(coalitions), *self.cross.shape))
        for found, coalition in zip(coefficients, coalitions, strict=True):
            used = np.flatnonzero(coalition[self.features])
            found[:, used] = np.linalg.solve(self._among(used), self.cross[:, used])
        return coefficients

    def _eliminate(self, coalitions: Mask, varying: Mask) -> Floats:
        """Gauss-Jordan elimination by feature, done once for coalitions that agree so far."""
        order = np.lexsort((-self.widths, varying))
        order = order[coalitions[:, order].any(axis=0)]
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
        members = np.flatnonzero(used)
        with_members = self.gram.take(members, axis=1)  # (folds, members, terms)
        inverse = np.linalg.inv(with_members.take(members, axis=2))
        # Row j says how the members' coefficients move with term j.
        moves = -(with_members.mT @ inverse)
        moves[:, members] = inverse
        coefficients = np.zeros_like(self.cross)
        coefficients[:, members] = own = inverse @ self.cross[:, members]
        left_over = np.where(used[:, None], coefficients, self.cross - with_members.mT @ own)
        steps, place = np.empty_like(left_over), used.cumsum() - 1
        for features, terms, gram in self._by_width:
            held, blocks = coalition[features], np.empty_like(gram)
            inside, outside = place[terms[held]], terms[~held]
            blocks[:, held] = inverse[:, inside[:, :, None], inside[:, None]]
            blocks[:, ~held] = gram[:, ~held] + moves[:, outside] @ with_members.mT[:, outside].mT
            steps[:, terms] = np.linalg.solve(blocks, left_over[:, terms])
        changes = np.zeros((len(coalition), *self.cross.shape))
        changes[self.features, :, np.arange(len(used))] = steps.swapaxes(0, 1)
        for features, terms, _ in self._by_width:
            of_members = moves[:, terms].mT @ steps[:, terms]  # (folds, features, members, outputs)
            changes[features[:, None], :, members] = of_members.transpose(1, 2, 0, 3)
        return coefficients, changes

    @cached_property
    def _by_width(self) -> list[tuple[Ints, Ints, Floats]]:
        """Features with equally many terms, to be solved at once: they, their terms and blocks."""
        found = []
        for width in np.unique(self.widths):
            features = np.flatnonzero(self.widths == width)
            terms = np.array([np.flatnonzero(self.features == feature) for feature in features])
            found.append((features, terms, self.gram[:, terms[:, :, None], terms[:, None]]))
        return found

    def _among(self, terms: Ints) -> Floats:
        return self.gram.take(terms, axis=1).take(terms, axis=2)
