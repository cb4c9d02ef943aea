"""Solves one set of normal equations for many coalitions. Every array has all folds at once."""

from dataclasses import dataclass

import numpy as np

from shapley_core.support.arrays import Floats, Ints, Mask

MOST_CELLS = 4_000_000  # of the equations that are open at one time


@dataclass(frozen=True, eq=False)
class NormalEquations:
    """A ridge regression's equations. Coefficients are (..., folds, terms, outputs)."""

    gram: Floats  # (folds, terms, terms): of the centred terms, plus the penalty
    cross: Floats  # (folds, terms, outputs)
    owners: Ints  # (2, terms): the features that a coalition must hold to have a term

    def held_terms(self, coalitions: Mask) -> Mask:
        return coalitions[..., self.owners[0]] & coalitions[..., self.owners[1]]

    def solve(self, coalitions: Mask) -> Floats:
        varying = (coalitions != coalitions[0]).sum(axis=0) > 0
        if len(coalitions) > 1 and 2 ** int(varying.sum()) <= 16 * len(coalitions):
            return self._eliminate(coalitions, varying)
        coefficients = np.zeros((len(coalitions), *self.cross.shape))
        for found, coalition in zip(coefficients, coalitions, strict=True):
            used = np.flatnonzero(self.held_terms(coalition))
            found[:, used] = np.linalg.solve(self._among(used), self.cross[:, used])
        return coefficients

    def _eliminate(self, coalitions: Mask, varying: Mask) -> Floats:
        """Gauss-Jordan elimination by feature, done once for coalitions that agree so far.

        A pair's terms go with the later of its two features.
        """
        order = np.lexsort((-np.bincount(self.owners[0], minlength=len(varying)), varying))
        held = self.held_terms(coalitions)
        turns = np.argsort(order)[self.owners].max(axis=0)
        terms = np.argsort(turns, kind="stable")
        terms = terms[held[:, terms].any(axis=0)]
        widths, (n_folds, _, n_outputs) = (
            np.bincount(turns[terms], None, len(order)),
            self.cross.shape,
        )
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
        for feature, width in zip(order[widths > 0], widths[widths > 0], strict=True):
            own, n_nodes = slice(start, start := start + width), len(equations)
            reached, examples, node = np.unique(
                coalitions[:, feature] * n_nodes + node, return_index=True, return_inverse=True
            )
            lacking = int(np.searchsorted(reached, n_nodes))
            # A pair whose other feature is lacking gets a column that solves to zero.
            is_held = held[examples[lacking:, None], terms[own]][:, None, None]
            pivots = equations[reached[lacking:] - n_nodes, :, :, :width] * is_held
            equations = equations[reached % n_nodes, :, :, width:]
            blocks = np.where(is_held.mT & is_held, pivots[:, :, own], np.eye(width))
            solved = np.linalg.solve(blocks, equations[lacking:, :, own] * is_held.mT)
            equations[lacking:] -= pivots @ solved
            equations[lacking:, :, own], equations[:lacking, :, own] = solved, 0
        coefficients[:, :, terms] = equations[node]
        return coefficients

    def marginals(self, coalition: Mask) -> tuple[Floats, Floats]:
        """A coalition's coefficients, and for each feature those with it less those without it.

        One inverse gives them all, by the partitioned inverse for members and by the Schur
        complement for the others.
        """
        used = self.held_terms(coalition)
        members, place = np.flatnonzero(used), used.cumsum() - 1
        with_members = self.gram.take(members, axis=1)  # (folds, members, terms)
        inverse = np.linalg.inv(with_members.take(members, axis=2))
        # Row j says how the members' coefficients move with term j.
        moves = -(with_members.mT @ inverse)
        moves[:, members] = inverse
        coefficients = np.zeros_like(self.cross)
        coefficients[:, members] = own = inverse @ self.cross[:, members]
        left_over = np.where(used[:, None], coefficients, self.cross - with_members.mT @ own)
        changes, each = (
            np.zeros((len(coalition), *self.cross.shape)),
            np.eye(len(coalition), dtype=bool),
        )
        toggled = self.held_terms(coalition | each) & ~self.held_terms(coalition & ~each)
        widths = toggled.sum(axis=1)
        for width, is_held in set(zip(widths, coalition, strict=True)):  # alike ones at once
            features = np.flatnonzero((widths == width) & (coalition == is_held))
            terms = np.nonzero(toggled[features])[1].reshape(len(features), width)
            moved = moves[:, terms]  # (folds, features, width, members)
            if is_held:
                blocks = inverse[:, place[terms][:, :, None], place[terms][:, None]]
            else:
                blocks = self.gram[:, terms[:, :, None], terms[:, None]]
                blocks += moved @ with_members.mT[:, terms].mT
            steps = np.linalg.solve(blocks, left_over[:, terms])
            changes[features[:, None], :, terms] = steps.transpose(1, 2, 0, 3)
            changes[features[:, None], :, members] = (moved.mT @ steps).transpose(1, 2, 0, 3)
        return coefficients, changes

    def _among(self, terms: Ints) -> Floats:
        return self.gram.take(terms, axis=1).take(terms, axis=2)
