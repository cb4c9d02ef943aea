"""Which training rows may predict which query rows. Every model obeys this one object."""

import warnings
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from shapley_core.support.arrays import Ints, Mask

N_FOLDS = 5
NO_UNIT = -1

Counts = NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A query row is predicted only by models that saw neither its unit nor its period or later.

    A unit is a row, or a group of rows that are held out together. Without a time, all training
    rows are in period 0 and all query rows in period 1. A model that is fitted a few times keeps
    the rule through `splits`; a bagged one, within each of the periods, through `bootstraps`.
    """

    units: Ints  # (training rows,), numbered from 0
    periods: Ints  # (training rows,)
    query_units: Ints  # (query rows,); NO_UNIT where there is none to avoid
    query_periods: Ints  # (query rows,)
    classes: Ints | None  # (training rows,), to give each fold its part of them
    seed: int

    @property
    def fingerprint(self) -> tuple[object, ...]:
        return tuple(getattr(self, field.name) for field in fields(self))

    @cached_property
    def n_units(self) -> int:
        return int(self.units.max()) + 1

    @property
    def holds_units_out(self) -> bool:
        return bool((self.query_units != NO_UNIT).any())

    def like(self, rows: Ints | Mask) -> "Evaluation":
        """The same rule for query rows that stand where these ones stood."""
        return replace(
            self, query_units=self.query_units[rows], query_periods=self.query_periods[rows]
        )

    @cached_property
    def by_period(self) -> list[tuple[Ints, Ints]]:
        """The (training rows, query rows) of each period that has rows to predict."""
        return [
            (np.flatnonzero(self.periods < period), np.flatnonzero(self.query_periods == period))
            for period in np.unique(self.query_periods)
        ]

    def of_period(self, train: Ints, query: Ints) -> "Evaluation":
        """The same rule, among the rows of one period."""
        present, units = np.unique(self.units[train], return_inverse=True)
        renumbered = np.full(self.n_units + 1, NO_UNIT)  # the last entry answers for NO_UNIT
        renumbered[present] = np.arange(len(present))
        periods = np.zeros_like(train), np.ones_like(query)
        query_units = renumbered[self.query_units[query]]
        return Evaluation(units, periods[0], query_units, periods[1], None, self.seed)

    @cached_property
    def splits(self) -> list[tuple[Ints, Ints]]:
        """The (training rows, query rows) of each fit: a period, less one fold of units."""
        if not self.holds_units_out:
            return self.by_period
        folds, avoided = self.training_folds, self.query_folds
        return [
            (train[folds[train] != fold], query[avoided[query] == fold])
            for train, query in self.by_period
            for fold in np.unique(avoided[query])
        ]

    @cached_property
    def training_folds(self) -> Ints:
        return self._fold_of_units[self.units]

    @cached_property
    def query_folds(self) -> Ints:
        """The fold that each query row avoids; NO_UNIT for none."""
        return np.append(self._fold_of_units, NO_UNIT)[self.query_units]

    def bootstraps(self, n_trees: int) -> Counts:
        """How often each tree draws each unit, as (trees, units); as scikit-learn draws rows."""
        n = self.n_units
        random = np.random.RandomState(self.seed)
        tree_seeds = random.randint(np.iinfo(np.int32).max, size=n_trees)
        counts = np.empty((n_trees, n), np.uint8)
        for of_tree, tree_seed in zip(counts, tree_seeds, strict=True):
            random.seed(tree_seed)  # a new generator would draw the same, but is slow to make
            of_tree[:] = np.bincount(random.randint(0, n, n), minlength=n)
        # In a very small forest some units are in every bag, and no tree could predict them unseen.
        if n_trees > 1 and n > 1:
            always = np.flatnonzero(counts.all(axis=0))
            counts[np.arange(len(always)) % n_trees, always] = 0
        return counts

    def out_of_bag(self, bootstrap: Counts) -> Ints:
        """The query rows that a tree with these draws may predict."""
        return np.flatnonzero((self.query_units == NO_UNIT) | (bootstrap[self.query_units] == 0))

    @cached_property
    def _fold_of_units(self) -> Ints:
        from sklearn.model_selection import KFold, StratifiedKFold  # slow, and not for the forest

        by_row, folds = self.n_units == len(self.units), np.zeros(self.n_units, np.int64)
        if self.n_units == 1:
            return folds
        classes = self.classes if by_row else None
        stratified = classes is not None and np.bincount(classes).max() >= N_FOLDS
        splitter = (StratifiedKFold if stratified else KFold)(
            min(N_FOLDS, self.n_units), shuffle=True, random_state=self.seed
        )
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # rare classes
            for fold, (_, held_out) in enumerate(splitter.split(folds, classes)):
                folds[held_out] = fold
        return folds
