"""A table as the models see it: numbers only, with every row's part decided."""

from dataclasses import dataclass, replace
from functools import cached_property
from zlib import crc32

import numpy as np

from shapley_core.support.arrays import Floats, Ints, some_rows

NO_TWIN = -1


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers, or category codes 0..levels-1. A blank is NaN."""

    player: int
    levels: int  # 0 for numbers
    train: Floats
    query: Floats

    @cached_property
    def rank(self) -> int:
        """Breaks ties between columns by content, so that their order cannot matter."""
        return crc32(self.train.data)


@dataclass(frozen=True, eq=False)
class Problem:
    """Models learn from the training rows and predict the query rows, which may be the same rows.

    A query row with a twin is predicted only by models that did not see that training row.
    """

    players: tuple[str, ...]
    columns: tuple[Column, ...]
    target: Floats  # (training rows, outputs); one-hot for classes
    folds: Ints  # (training rows,)
    twins: Ints  # (query rows,)
    seed: int

    @property
    def n_players(self) -> int:
        return len(self.players)

    @property
    def has_classes(self) -> bool:
        return self.target.shape[1] > 1

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.twins), self.target.shape[1]

    @cached_property
    def base(self) -> Floats:
        """What the empty coalition predicts."""
        return self.target.mean(axis=0)

    @cached_property
    def splits(self) -> list[tuple[Ints, Ints]]:
        """(training rows, query rows) of each fit that a model without out-of-bag rows needs."""
        left_out = np.where(self.twins == NO_TWIN, NO_TWIN, self.folds[self.twins])
        return [
            (np.flatnonzero(self.folds != fold), np.flatnonzero(left_out == fold))
            for fold in np.unique(left_out)
        ]

    def asking(self, table: Floats, twin: int = NO_TWIN) -> "Problem":
        """The same models, asked about other rows, given as (rows, columns)."""
        columns = tuple(
            replace(column, query=np.ascontiguousarray(query))
            for column, query in zip(self.columns, table.T, strict=True)
        )
        return replace(self, columns=columns, twins=np.full(len(table), twin))

    def query_table(self, rows: Ints) -> Floats:
        return np.column_stack([column.query[rows] for column in self.columns])

    def training_sample(self, count: int) -> Floats:
        rows = some_rows(len(self.target), count)
        return np.column_stack([column.train[rows] for column in self.columns])
