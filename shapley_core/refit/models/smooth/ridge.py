"""Solves one set of normal equations for many coalitions. Every array has all folds at once."""

from dataclasses import dataclass

import numpy as np

from shapley_core.support.arrays import Floats, Ints, Mask

MOST_CELLS = 400_000  # of the equations that one step works on
MANY_TERMS = 100  # of a feature, for which coalitions with it and without it are solved apart


@dataclass(frozen=True, eq=False)
class NormalEquations:
    """A ridge regression's equations. Coefficients are (..., folds, terms, outputs)."""

    gram: Floats  # (folds, terms, terms): of the centred terms, plus the penalty
    cross: Floats  # (folds, terms, outputs)
    owners: Ints  # (2, terms): the features that a coalition must hold to have a term

    def held_terms(self, coalitions: Mask) -> Mask:
        return coalitions[..., self.owners[0]] & coalitions[..., self.owners[1]]

    def solve(self, coalitions: Mask) -> Floats:
        varying = (coalitions != coalitions[0]).any(axis=0)
        terms = np.flatnonzero(self.held_terms(coalitions).any(axis=0))
        widths = np.bincount(self.owners[:, terms].ravel(), minlength=len(varying)) / 2
        coefficients = np.zeros((len(coalitions), *self.cross.shape))
        if not varying.any():
            coefficients[:, :, terms] = np.linalg.solve(self._among(terms), self.cross[:, terms])
        elif 2 ** int(varying.sum()) > 16 * len(coalitions):  # they have too little in common
            coefficients[:] = [self.solve(coalition[None])[0] for coalition in coalitions]
        elif (widths * varying).max() > MANY_TERMS:
            holds = coalitions[:, (widths * varying).argmax()]
            for half in (holds, ~holds):
                coefficients[half] = self.solve(coalitions[half])
        else:
            # Features that all hold go first, and a pair's terms with the later of its two.
            places = np.argsort(np.lexsort((-widths, varying))) * varying + varying
            turns = places[self.owners[:, terms]].max(axis=0)
            terms, turns = terms[np.argsort(turns, kind="stable")], np.sort(turns)
            equations = np.concatenate([self._among(terms), self.cross[:, terms]], axis=2)[None]
            held, node = self.held_terms(coalitions)[:, terms], np.zeros(len(coalitions), np.int64)
            coefficients[:, :, terms] = _eliminate(equations, node, held, turns)
        return coefficients

    def marginals(self, coalition: Mask) -> tuple[Floats, Floats]:
        """A coalition's coefficients, and for each feature those with it less those without it.

        One inverse gives them all, by the partitioned inverse for members and by the Schur
        complement for the others.
        """
        used = self.held_terms(coalition)
        members, place = np.flatnonzero(used), used.cumsum() - 1
        with_members = self.gram.take(members, axis=1)  # (folds, members, terms)
        root = _triangular_inverse(np.linalg.cholesky(with_members.take(members, axis=2)))
        inverse = root.mT @ root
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


def _eliminate(equations: Floats, node: Ints, held: Mask, turns: Ints) -> Floats:
    """Gauss-Jordan elimination, a turn's terms at a time, once for coalitions that agree so far.

    `equations` are (nodes, folds, terms, terms still to go + outputs), and each coalition is at one
    `node` of them. `held` is (coalitions, terms), and `turns` are those of the terms still to go.
    """
    if not len(turns):
        return equations[node]
    width, start = int((turns == turns[0]).sum()), held.shape[1] - len(turns)
    own = slice(start, start + width)
    # A node has a child without the turn's feature and one with it, and the former come first.
    keys = held[:, own].any(axis=1) * len(equations) + node
    _, examples, children = np.unique(keys, return_index=True, return_inverse=True)
    if len(equations) > 1 and len(examples) * equations[0].size > MOST_CELLS:
        middle = len(equations) // 2
        found = np.empty((len(node), *equations.shape[1:3], equations.shape[3] - len(turns)))
        for first, half in ((0, node < middle), (middle, node >= middle)):
            nodes = equations[first:] if first else equations[:middle]
            found[half] = _eliminate(nodes, node[half] - first, held[half], turns)
        return found
    lacking, parents = int((keys[examples] < len(equations)).sum()), node[examples]
    # A pair whose other feature is lacking gets a column that solves to zero.
    is_held = held[examples[lacking:], own][:, None, None]
    pivots = equations[parents[lacking:], :, :, :width] * is_held
    equations = equations[parents, :, :, width:]
    blocks = np.where(is_held.mT & is_held, pivots[:, :, own], np.eye(width))
    solved = np.linalg.solve(blocks, equations[lacking:, :, own] * is_held.mT)
    equations[lacking:] -= pivots @ solved
    equations[lacking:, :, own], equations[:lacking, :, own] = solved, 0
    return _eliminate(equations, children, held, turns[width:])


def _triangular_inverse(lower: np.ndarray) -> Floats:
    """The inverses of lower triangles, by halves. That takes a third of the time of `inv`."""
    if (size := lower.shape[1]) <= 48:
        return np.asarray(np.linalg.inv(lower), float)
    inverse, first, last = np.zeros_like(lower), slice(size // 2), slice(size // 2, None)
    for half in (first, last):
        inverse[:, half, half] = _triangular_inverse(lower[:, half, half])
    inverse[:, last, first] = (
        -inverse[:, last, last] @ lower[:, last, first] @ inverse[:, first, first]
    )
    return inverse
