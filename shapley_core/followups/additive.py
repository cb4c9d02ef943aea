"""An additive regression on the run's columns, with the others held equal.

It is kept as inner products, which add over rows, so that a delete-a-group jackknife can refit it
without each block at next to no cost.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from shapley_core.data.columns import Encoder
from shapley_core.refit.models.design import Style, Terms
from shapley_core.refit.models.smooth.basis import Basis, terms_each
from shapley_core.refit.problem import Column
from shapley_core.support.arrays import Floats, Ints, Mask

BLOCKS, WIDE_BLOCKS, WIDE_FROM_TERMS = 64, 32, 201
TERMS_IN_ALL = 800
# Of the smooth model's penalty. What suits single predictions would bias a difference of averages.
OF_CURVES, OF_LEVELS = 0.2, 0.01
JITTER = 1e-9  # per row, so that a term which the others explain entirely adds nothing
CHUNK_ROWS, KEPT_CELLS = 5_000, 10_000_000


class Additive:
    """Smooth curves, or with `straight` least squares, for the rows of `data`.

    `features` lists each feature's columns, which are encoded as in `table`. The terms suit all the
    rows, and the penalty those that it `learns_from`.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        data: pd.DataFrame,
        truth: Floats,
        weights: Floats,
        features: list[list[str]],
        *,
        straight: bool = False,
        learns_from: Mask | None = None,
    ) -> None:
        self.table, self.weights = table, weights / np.average(weights, weights=learns_from)
        self.truth = truth - truth.mean()
        self.encoders = {name: Encoder.of(self.table[name]) for own in features for name in own}
        self.values = self.encode(data)
        self.owners = [feature for feature, own in enumerate(features) for _ in own]
        columns = [
            Column(owner, encoder.levels, values, values)
            for owner, encoder, values in zip(
                self.owners, self.encoders.values(), self.values, strict=True
            )
        ]
        self.basis: Lines | Basis
        if straight or not columns:
            self.basis = Lines(columns)
        else:
            self.basis = Basis.of(columns, terms_each(columns, TERMS_IN_ALL), for_classes=False)
        self.columns = np.repeat(np.arange(len(columns)), [part.size for part in self.basis.parts])
        self.features = np.array(self.owners, int)[self.columns]  # both by term
        self.membership = np.eye(len(features))[self.features]  # (terms, features)
        own = self.weights if learns_from is None else self.weights * learns_from
        self.learnt = self.products(own, self.truth[:, None])
        self.gram = self.moments(self.learnt)[:-1, :-1]
        of_levels = np.array([bool(column.levels) for column in columns], bool)[self.columns]
        self.penalty = self.penalty_for(self.learnt, np.where(of_levels, OF_LEVELS, OF_CURVES))

    def encode(self, rows: pd.DataFrame) -> Floats:
        """Turn rows into numbers, as (columns, rows)."""
        values = np.empty((len(self.encoders), len(rows)))
        for at, (name, encoder) in enumerate(self.encoders.items()):
            values[at] = encoder.allowing_unseen(rows[name])
        return values

    @property
    def n_blocks(self) -> int:
        """The number of blocks for a jackknife, which is smaller if each refit is slow."""
        return BLOCKS if self.basis.size < WIDE_FROM_TERMS else WIDE_BLOCKS

    def terms(self, rows: Ints) -> Floats:
        """These rows as (rows, terms)."""
        if len(self.weights) * self.basis.size <= KEPT_CELLS:
            return self._kept_terms[rows]
        return self.basis.terms(self.values[:, rows])

    @cached_property
    def _kept_terms(self) -> Floats:
        return np.ascontiguousarray(self.basis.terms(self.values))

    def chunks(self, inside: Mask | None = None) -> Iterator[tuple[Ints, Floats]]:
        """Yield some rows at a time, with their terms."""
        rows = np.arange(len(self.weights)) if inside is None else np.flatnonzero(inside)
        for start in range(0, len(rows), CHUNK_ROWS):
            yield (some := rows[start : start + CHUNK_ROWS]), self.terms(some)

    def products(self, weights: Floats, truth: Floats) -> Floats:
        """Weighted inner products of the terms, a target as (rows, 1), and a constant."""
        products = np.zeros((self.basis.size + 2,) * 2)
        for rows, terms in self.chunks(weights > 0):
            table = np.column_stack([terms, truth[rows], np.ones(len(rows))])
            table *= np.sqrt(weights[rows, None])
            products += table.T @ table
        return products

    def penalty_for(self, products: Floats, factors: Floats | float = 1) -> Floats:
        """The smooth model's penalty for the target in these products, times `factors` by term."""
        penalty = JITTER * len(self.weights) * np.eye(self.basis.size)
        if not isinstance(self.basis, Basis):
            return penalty
        sums, size = products[-1, :-1], max(round(products[-1, -1]), 2)
        return penalty + factors * self.basis.penalty(sums, self.moments(products), size)

    def fitted(self, coefficients: Floats) -> Floats:
        """Each row's terms times the coefficients, without an intercept."""
        return np.concatenate([terms @ coefficients for _, terms in self.chunks()])

    def effects_of(self, feature: int, coefficients: Floats) -> Floats:
        """Each row's fitted effect of a feature that has one column."""
        column = self.owners.index(feature)
        _, firsts, places = np.unique(self.values[column], return_index=True, return_inverse=True)
        terms = self.basis.parts[column].terms(self.values[column, firsts])
        return (terms @ coefficients[self.columns == column])[places]

    @staticmethod
    def moments(products: Floats) -> Floats:
        """The centred inner products of the terms and, last, the target."""
        sums, size = products[-1, :-1], products[-1, -1]
        return products[:-1, :-1] - np.outer(sums, sums / size)

    @staticmethod
    def coefficients(moments: Floats, penalty: Floats) -> Floats:
        """The ridge solution, as (terms, 1)."""
        return np.asarray(np.linalg.solve(moments[:-1, :-1] + penalty, moments[:-1, -1:]), float)


class Lines:
    """The terms of least squares, in place of a `Basis`."""

    def __init__(self, columns: list[Column]) -> None:
        self.parts = [Terms(c, c.train, None, Style(standardise=True)) for c in columns]
        self.size = sum(part.size for part in self.parts)

    def terms(self, columns: Floats) -> Floats:
        """Expand (columns, rows) into (rows, terms)."""
        parts = (part.terms(values) for part, values in zip(self.parts, columns, strict=True))
        return np.hstack([np.zeros((columns.shape[1], 0)), *parts])


def in_blocks(clusters: Ints, most: int = BLOCKS) -> Ints:
    """Whole clusters, dealt out at random, as numbers from 0 without a gap."""
    codes = np.unique(clusters, return_inverse=True)[1]
    return np.random.default_rng(0).permutation(codes.max() + 1)[codes] % most
