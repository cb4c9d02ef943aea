"""An additive regression of the target on the run's columns, with the others held equal.

It is kept as inner products by block of rows, so that a delete-a-group jackknife can refit it
without each block at next to no cost.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from shapley_core.data.columns import Encoder
from shapley_core.data.other_rows import encoded_like
from shapley_core.data.outcome import target_in, weights_in
from shapley_core.followups.segments import clusters_of
from shapley_core.refit.models.design import Style, Terms
from shapley_core.refit.models.smooth.basis import KNOTS, Basis
from shapley_core.refit.problem import Column
from shapley_core.request import Request, Settings
from shapley_core.support.arrays import Floats, Ints, Mask

BLOCKS, WIDE_BLOCKS, WIDE_FROM_TERMS = 64, 32, 201
MOST_TERMS, TERMS_IN_ALL = 100, 600  # of one column, and of all
# Of the smooth model's penalty. What suits single predictions would bias a difference of averages.
OF_CURVES, OF_LEVELS = 0.2, 0.01
JITTER = 1e-9  # per row, so that a term which the others explain entirely adds nothing
CHUNK_ROWS = 5_000


@dataclass(frozen=True, eq=False)
class RowMoments:
    """Means and centred inner products of some rows, whose weights have a mean of one."""

    size: float
    means: Floats  # (terms,)
    target: Floats  # (outputs,): its mean
    gram: Floats  # (terms, terms)
    cross: Floats  # (terms, outputs)


class Additive:
    """Smooth curves, or with `straight` least squares, for the rows of `data`.

    `features` are the columns of each. Every row of `data` must have a target. The terms suit
    them all, and the penalty those that it `learns_from`.
    """

    def __init__(
        self,
        request: Request,
        data: pd.DataFrame,
        outputs: list[str],
        features: list[list[str]],
        *,
        straight: bool = False,
        learns_from: Mask | None = None,
    ) -> None:
        self.data, self.table = data, request.table
        self.weights = weights_in(data, request.settings)
        self.weights = self.weights / np.average(self.weights, weights=learns_from)
        truth = target_in(data, request.settings, outputs)
        self.centre = truth.mean(axis=0)
        self.truth = truth - self.centre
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
            self.basis = Basis.of(columns, _most(columns), for_classes=False)
        self.features = np.repeat(np.array(self.owners, int), [p.size for p in self.basis.parts])
        self.clusters = clusters_of(data, request.settings)
        n_blocks = BLOCKS if self.basis.size < WIDE_FROM_TERMS else WIDE_BLOCKS
        self.clusterings = [_in_blocks(each, n_blocks) for each in self.clusters]
        self.learnt = self.products(
            np.ones(len(data), bool) if learns_from is None else learns_from
        )
        self.penalty = JITTER * len(data) * np.eye(self.basis.size)
        if isinstance(self.basis, Basis):
            sums, size = self.learnt[-1, :-1], self.learnt[-1, -1]
            centred = self.learnt[:-1, :-1] - np.outer(sums, sums / size)
            factors = [OF_LEVELS if column.levels else OF_CURVES for column in columns]
            by_term = np.repeat(factors, [part.size for part in self.basis.parts])
            self.penalty += by_term * self.basis.penalty(sums, centred, max(round(size), 2))

    def encode(self, rows: pd.DataFrame) -> Floats:
        """Turn rows into numbers, as (columns, rows)."""
        values = np.empty((len(self.encoders), len(rows)))
        for at, (name, encoder) in enumerate(self.encoders.items()):
            values[at] = encoded_like(rows[name], self.table[name], encoder)
        return values

    def products(self, inside: Mask) -> Floats:
        """Weighted inner products of the terms, the target and a constant. They add over rows."""
        products = np.zeros((self.basis.size + self.truth.shape[1] + 1,) * 2)
        positions = np.flatnonzero(inside)
        for start in range(0, len(positions), CHUNK_ROWS):
            rows = positions[start : start + CHUNK_ROWS]
            terms = self.basis.terms(self.values[:, rows])
            table = np.column_stack([terms, self.truth[rows], np.ones(len(rows))])
            table *= np.sqrt(self.weights[rows, None])
            products += table.T @ table
        return products

    def effects_of(self, feature: int, coefficients: Floats) -> Floats:
        """Each row's fitted effect of a feature that has one column."""
        column = self.owners.index(feature)
        _, firsts, places = np.unique(self.values[column], return_index=True, return_inverse=True)
        return (self.basis.parts[column].terms(self.values[column, firsts]) @ coefficients)[places]

    def moments(self, products: Floats) -> RowMoments:
        n, size = self.basis.size, products[-1, -1]
        means = products[-1, :-1] / size
        centred = products[:n, :-1] - np.outer(products[-1, :n], means)
        return RowMoments(size, means[:n], self.centre + means[n:], centred[:, :n], centred[:, n:])

    def coefficients(self, moments: RowMoments) -> Floats:
        """The ridge solution, as (terms, outputs)."""
        return np.asarray(np.linalg.solve(moments.gram + self.penalty, moments.cross), float)


class Lines:
    """The terms of least squares, in place of a `Basis`."""

    def __init__(self, columns: list[Column]) -> None:
        self.parts = [Terms(c, c.train, None, Style(standardise=True)) for c in columns]
        self.size = sum(part.size for part in self.parts)

    def terms(self, columns: Floats) -> Floats:
        """Expand (columns, rows) into (rows, terms)."""
        parts = (part.terms(values) for part, values in zip(self.parts, columns, strict=True))
        return np.hstack([np.zeros((columns.shape[1], 0)), *parts])


def with_target(data: pd.DataFrame, settings: Settings, outputs: list[str]) -> Mask:
    truth = target_in(data, settings, outputs)
    return ~np.isnan(truth[:, 0]) & (weights_in(data, settings) > 0)


def _in_blocks(clusters: Ints, most: int) -> Ints:
    """Whole clusters, dealt out at random, as numbers from 0 without a gap."""
    codes = np.unique(clusters, return_inverse=True)[1]
    return np.random.default_rng(0).permutation(codes.max() + 1)[codes] % most


def _most(columns: list[Column]) -> int:
    """The terms that each column may have."""
    widths = np.array([column.levels or KNOTS for column in columns])
    fitting = (m for m in range(2, MOST_TERMS + 1) if np.minimum(widths, m).sum() <= TERMS_IN_ALL)
    return max(fitting, default=2)
