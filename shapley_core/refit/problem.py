"""A table as the models see it: numbers only, with every row's part decided."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from zlib import crc32

import numpy as np

from shapley_core.refit.evaluation import Evaluation
from shapley_core.request import Lineup
from shapley_core.support.arrays import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class Column:
    """An encoded column: numbers, or category codes 0..levels-1. A blank is NaN."""

    feature: int
    levels: int  # 0 for numbers
    train: Floats
    query: Floats
    name: str = ""
    n_distinct: int = 0  # among some 2,000 rows of the whole table, for the cost of trees

    @cached_property
    def rank(self) -> int:
        """Breaks ties between columns by content, so that their order cannot matter."""
        return crc32(self.train.data)


@dataclass(frozen=True)
class Outputs:
    """Maps between a target's outputs, on the last axis, and those that models must predict.

    Two classes' chances add up to one, so only the second is modelled. Otherwise all are.
    """

    count: int

    @property
    def n_modelled(self) -> int:
        return 1 if self.count == 2 else self.count

    def modelled(self, array: Floats) -> Floats:
        return array[..., -self.n_modelled :]

    def modelled_factors(self, factors: Floats) -> Floats:
        """What the modelled values count for in a weighted sum of all the values."""
        return np.diff(factors) if self.count == 2 else factors

    def predictions(self, modelled: Floats) -> Floats:
        return np.concatenate([1 - modelled, modelled], -1) if self.count == 2 else modelled

    def values(self, modelled: Floats) -> Floats:
        return modelled * [-1, 1] + 0.0 if self.count == 2 else modelled

    def errors(self, modelled: Floats) -> Floats:
        return modelled.repeat(2, axis=-1) if self.count == 2 else modelled


@dataclass(frozen=True, eq=False)
class Problem:
    """Models learn from the training rows and predict the query rows, which may be the same."""

    lineup: Lineup
    columns: tuple[Column, ...]
    output_names: tuple[str, ...]  # the target's name, or the classes'
    target: Floats  # (training rows, outputs); one-hot for classes
    weights: Floats | None  # (training rows,), all above zero
    evaluation: Evaluation

    @property
    def n_players(self) -> int:
        return len(self.lineup.players)

    @property
    def outputs(self) -> Outputs:
        return Outputs(self.target.shape[1])

    @property
    def has_classes(self) -> bool:
        return self.target.shape[1] > 1

    @cached_property
    def is_never_negative(self) -> bool:
        """Whether the target is a quantity that no training row has below zero."""
        return not self.has_classes and bool(self.target.min() >= 0)

    @property
    def has_controls(self) -> bool:
        return self.lineup.has_controls

    @cached_property
    def features(self) -> Ints:
        """Each column's feature."""
        return np.array([column.feature for column in self.columns])

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.evaluation.query_units), self.target.shape[1]

    @property
    def seed(self) -> int:
        return self.evaluation.seed

    @cached_property
    def base(self) -> Floats:
        """What a model without columns predicts: the mean of the rows that it may learn from.

        With a time that differs from period to period, so it is averaged over them.
        """
        periods = self.evaluation.periods
        if not periods.any():
            return self.mean_of(slice(None))
        sizes = np.bincount(periods, self.weights)
        means = [self.mean_of(periods < period) for period in range(1, len(sizes))]
        return np.average(means, axis=0, weights=sizes[1:])

    @property
    def weights_or_ones(self) -> Floats:
        return np.ones(len(self.target)) if self.weights is None else self.weights

    def mean_of(self, train: Ints | Mask | slice) -> Floats:
        return np.average(self.target[train], axis=0, weights=self.weights_of(train))

    def weights_of(self, train: Ints | Mask | slice) -> Floats | None:
        return None if self.weights is None else self.weights[train]

    def class_order(self, train: Ints | slice) -> Ints:
        return class_order(self.target[train])

    def of_periods(self) -> list[tuple[Ints, "Problem"]]:
        """The query rows of each period, and their own problem, which holds no later row."""
        return [(query, self._among(train, query)) for train, query in self.evaluation.by_period]

    def of_earliest(self, n_rows: int) -> "Problem":
        """The training rows of the earliest periods, which number `n_rows`, with no query row."""
        if n_rows == len(self.target) and not self.evaluation.periods.any():
            return self
        train = np.sort(np.argsort(self.evaluation.periods, kind="stable")[:n_rows])
        return self._among(train, train[:0])

    def with_query(self, table: Floats, like: Ints) -> "Problem":
        """The problem of predicting `table`, each row by the models of one row of `like`."""
        columns = tuple(
            replace(column, query=np.ascontiguousarray(query))
            for column, query in zip(self.columns, table.T, strict=True)
        )
        return replace(self, columns=columns, evaluation=self.evaluation.like(like))

    def with_players(self, kept: Sequence[Column], added: Sequence[Sequence[Column]]) -> "Problem":
        """The columns `kept`, which are the first features', then a player for each of `added`."""
        first = 1 + max((column.feature for column in kept), default=-1)
        names = (*self.lineup.features[:first][self.lineup.player_slice], *["added"] * len(added))
        new = [replace(c, feature=first + at) for at, own in enumerate(added) for c in own]
        return replace(self, lineup=Lineup(names, self.has_controls), columns=(*kept, *new))

    def of_stage(self, stage: int) -> "Problem":
        """A stage's own game: all before it are its controls, and all after it are gone."""
        whole, players = self.lineup, self.lineup.stages[stage]
        lineup = Lineup(tuple(whole.players[p] for p in players), self.has_controls or stage > 0)
        places = {whole.feature_of(p): lineup.feature_of(at) for at, p in enumerate(players)}
        columns = [c for c in self.columns if whole.stage_of(c.feature) <= stage]
        renumbered = tuple(replace(c, feature=places.get(c.feature, 0)) for c in columns)
        return replace(self, lineup=lineup, columns=renumbered)

    def query_table(self, rows: Ints) -> Floats:
        return np.column_stack([column.query[rows] for column in self.columns])

    def training_table(self, rows: Ints) -> Floats:
        return np.column_stack([column.train[rows] for column in self.columns])

    def _among(self, train: Ints, query: Ints) -> "Problem":
        if (len(train), len(query)) == (len(self.target), self.shape[0]):
            return self
        return replace(
            self,
            columns=tuple(
                replace(c, train=c.train[train], query=c.query[query]) for c in self.columns
            ),
            target=self.target[train],
            weights=self.weights_of(train),
            evaluation=self.evaluation.of_period(train, query),
        )


def class_order(target: Floats) -> Ints:
    """The commonest class first, then the earliest, so that their names can change no number."""
    if target.shape[1] == 1:
        return np.arange(target.shape[1])
    return np.lexsort((target.argmax(axis=0), -target.sum(axis=0)))
