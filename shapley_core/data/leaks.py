"""Columns that give the target away, alone or as the terms of a sum."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from shapley_core.data.columns import Encoder, kind_of
from shapley_core.support.arrays import Floats, correlation, ranks

SAMPLE_ROWS = 3_000
# The fraction of the target's variance that one column explains. An honest predictor of a quantity
# can reach the first, so that is only warned of.
SUSPECT, CERTAIN = 0.975, 0.995
MOST_TERMS = 300
FEWEST_ROWS = 3  # that differ from the rest, or any rare flag could match them


@dataclass(frozen=True)
class Leak:
    columns: list[str]
    factors: tuple[float, ...] = ()  # by which they add up to it; none if each alone gives it away

    @property
    def is_formula(self) -> bool:
        """Whether it is a weighted sum, as in a made-up table, rather than a plain total."""
        return not _are_signs(self.factors)


def leak_in(features: pd.DataFrame, target: Floats, least: float = SUSPECT) -> Leak | None:
    """The leak among the features, if any. `target` is (rows, outputs), and never blank."""
    # Shuffled, or else a table that is sorted by its target would make tied rows look alike.
    rows = np.random.default_rng(0).permutation(len(target))[:SAMPLE_ROWS]
    columns, names = [column for _, column in features.iloc[rows].items()], features.columns
    target = target[rows]
    if not columns or (target != np.median(target, axis=0)).any(axis=1).sum() < FEWEST_ROWS:
        return None
    table = np.column_stack([Encoder.of(column)(column) for column in columns])
    if alone := list(names[[_variance_explained(column, target) > least for column in table.T]]):
        return Leak(alone)
    numeric = np.array([kind_of(column) != "category" for column in columns])
    if target.shape[1] > 1 or len(terms := _terms(table[:, numeric], target[:, 0])) < 2:
        return None
    added_first = sorted(terms, key=lambda at: terms[at] < 0)
    return Leak(list(names[numeric][added_first]), tuple(terms[at] for at in added_first))


def _are_signs(factors: ArrayLike) -> bool:
    return np.allclose(np.abs(factors), 1, atol=0.01)


def _variance_explained(column: Floats, target: Floats) -> float:
    """The fraction of variance that any function of the column explains.

    Rows that are neighbours by the column differ in the target only by what it cannot explain.
    """
    steps = np.diff(target[np.argsort(column, kind="stable")], axis=0)
    by_neighbours = 1 - np.square(steps).mean(axis=0).sum() / (2 * target.var(axis=0).sum())
    # A steady rise shows sooner than that in few rows, or in a long tail.
    if target.shape[1] > 2 or np.isnan(column).mean() > 0.1 or not np.nanstd(column):
        return float(by_neighbours)
    pair = np.array([column, target[:, 0]])[:, ~np.isnan(column)]
    by_rank, by_line = correlation(*map(ranks, pair)) ** 2, correlation(*pair) ** 2
    # One giant row puts any two columns in line.
    return float(max(by_neighbours, by_rank, by_line * (by_rank > 0.9)))


def _terms(table: Floats, target: Floats) -> dict[int, float]:
    """The factors by which columns add up to the target, exactly or else rounded."""
    usable = np.flatnonzero(np.isnan(table).mean(axis=0) < 0.1)[:MOST_TERMS]
    complete = ~np.isnan(table[:, usable]).any(axis=1)
    table, target = table[complete][:, usable], target[complete]
    if len(target) < len(usable) + 10 or not len(usable) or not target.std():
        return {}
    spread = np.where(table.std(axis=0) > 0, table.std(axis=0), 1)
    standard, goal = (table - table.mean(axis=0)) / spread, (target - target.mean()) / target.std()
    effects = np.linalg.lstsq(standard, goal)[0]
    left = np.square(goal - standard @ effects).mean()
    used = np.abs(effects) > 0.01
    factors = (effects / spread * target.std())[used]
    exact = left < (1e-4 if _are_signs(factors) else 1e-10)
    return dict(zip(usable[used].tolist(), factors, strict=True)) if exact else {}
