"""Which values go together in a table's rows, and which never do."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from shapley_core.data.association import coarse
from shapley_core.data.calendar import date_of
from shapley_core.data.columns import Encoder, kind_of
from shapley_core.support.arrays import Floats, Ints, Mask, some_rows

BANDS, MOST_LEVELS = 10, 40  # the most values of a number, and of a category, that are offered
NEAR = 0.1  # of the rows, to either side of a number
SURPRISING = 6  # rows that would have two values, if their columns were unrelated
OF_A_VALUE, OF_A_TENTH = 0.02, 0.05  # the least share among similar rows
TREES, LEAF_ROWS, TREE_ROWS = 6, (10, 50), 20_000
MOST_RELATED, PARTS = 12, 5  # columns that are tried in pairs, and the bands of a continuous one
ALL_BUT_ABSENT = 0.05  # of the rows that unrelated columns would give
BLANK = np.inf  # a value of its own, after all others


@dataclass(frozen=True)
class Clash:
    """Two columns whose values no row has together, and the span of each that was looked for."""

    names: tuple[str, str]
    spans: tuple[tuple[int, int], ...]  # the positions of rows with the least and the greatest


class Combinations:
    """Some columns of a table. Rows are given as it encodes them, as (rows, columns)."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.table, self.names = table, list(table)
        self.encoders = [Encoder.of(column) for _, column in table.items()]
        self.values = self.encoded(table)
        self.orders = np.argsort(self.values.T, axis=1, kind="stable")
        self.sorted = np.take_along_axis(self.values.T, self.orders, axis=1)
        self.is_continuous = [  # unlike a category, a rating or a small count
            kind_of(column) != "category" and column.nunique() > BANDS
            for _, column in table.items()
        ]

    def encoded(self, rows: pd.DataFrame) -> Floats:
        pairs = zip(self.names, self.encoders, strict=True)
        values = np.column_stack([e.allowing_unseen(rows[n]) for n, e in pairs])
        return np.where(np.isnan(values), BLANK, values)

    def others(self, column: int) -> list[int]:
        """The other columns, less those from the same date, which move with this one."""
        dates = [date_of(name) or name for name in self.names]
        return [at for at, date in enumerate(dates) if date != dates[column]]

    def clashes(self, column: int, value: float, rows: Floats) -> Mask:
        """Which of the rows' cells the table never has beside this value, as (rows, columns)."""
        (start,), (end,) = self._near(column, np.array([value]))
        holders, found = self.orders[column, start:end], np.zeros(rows.shape, bool)
        for other in self.others(column):
            starts, ends = self._near(other, rows[:, other])
            beside = np.sort(self.sorted[other].searchsorted(self.values[holders, other]))
            is_absent = beside.searchsorted(starts) == beside.searchsorted(ends)
            expected = len(holders) * (ends - starts) / len(self.values)
            found[:, other] = is_absent & (expected >= SURPRISING)
        return found

    def clashes_in(self, row: pd.DataFrame, changed: Iterable[str]) -> list[Clash]:
        """The pairs of one row's cells that no row has, each with a changed column first."""
        (cells,), found = self.encoded(row), []
        columns = [self.names.index(name) for name in changed if name in self.names]
        for done, column in enumerate(columns):
            for other in np.flatnonzero(self.clashes(column, cells[column], cells[None])).tolist():
                if other not in columns[:done]:
                    spans = tuple(self._span(at, cells[at]) for at in (column, other))
                    found.append(Clash((self.names[column], self.names[other]), spans))
        return found

    def on_offer(self, column: int, rows: Floats) -> tuple[Ints, Mask]:
        """A column's usual values, and whether the rows like each of `rows` have them.

        The values are positions in the table, and the answers are (rows, values). A continuous
        column's value stands for a tenth of the table.
        """
        sample = some_rows(len(self.values), TREE_ROWS)
        own, cells = self.values[sample, column], self.table.iloc[sample, column]
        bands = coarse(cells, MOST_LEVELS if kind_of(cells) == "category" else BANDS)
        offered = [b for b in np.unique(bands[own != BLANK]) if b < MOST_LEVELS]  # that is the rest
        order = np.argsort(own, kind="stable")
        members = [order[bands[order] == band] for band in offered]
        # An outer tenth has a long tail, so its inner end stands for it.
        inner = {bands[order[0]]: -1, bands[order[np.count_nonzero(own != BLANK) - 1]]: 0}
        middles = [at[inner.get(bands[at[0]], len(at) // 2)] for at in members]
        is_usual = np.ones((len(rows), bands.max() + 1), bool)
        if self.others(column):
            is_usual, related = self._usual_in_leaves(column, sample, bands, rows)
            for pair in combinations(related[:MOST_RELATED], 2):
                is_usual &= self._usual_beside(pair, sample, bands, rows)
        return sample[middles], is_usual[:, offered]

    def _usual_in_leaves(
        self, column: int, sample: Ints, bands: Ints, rows: Floats
    ) -> tuple[Mask, list[int]]:
        """Which bands each row's leaf has, in most trees that predict them from the other columns.

        With it come those columns, from the most related down.
        """
        from sklearn.tree import DecisionTreeClassifier  # slow to import

        others, own = self.others(column), self.values[sample, column]
        guide = bands if self.encoders[column].levels else self.sorted[column].searchsorted(own)
        places = [self._places(other, sample, guide, rows[:, other]) for other in others]
        known, asked = (np.array(each, np.float32).T for each in zip(*places, strict=True))
        leaf, random = int(np.clip(len(sample) // 10, *LEAF_ROWS)), np.random.default_rng(0)
        least = OF_A_TENTH if self.is_continuous[column] else OF_A_VALUE
        votes, uses = np.zeros((len(rows), bands.max() + 1), np.uint8), np.zeros(len(others))
        for _ in range(TREES):  # each grows on half the rows, and all rows are then counted
            half = random.permutation(len(sample))[: len(sample) // 2]
            tree = DecisionTreeClassifier(min_samples_leaf=leaf // 2, random_state=0)
            uses += tree.fit(known[half], bands[half]).feature_importances_
            counts = np.zeros((tree.tree_.node_count, bands.max() + 1))
            np.add.at(counts, (tree.apply(known), bands), 1)
            votes += (counts >= least * counts.sum(axis=1, keepdims=True))[tree.apply(asked)]
        return votes > TREES / 2, [others[at] for at in np.argsort(-uses, kind="stable")]

    def _usual_beside(self, pair: tuple[int, ...], sample: Ints, bands: Ints, rows: Floats) -> Mask:
        """Which bands are not all but absent among the rows that agree with each in two columns.

        A leaf can be blind to one of them, and the largest gains lie just where rows are lacking.
        """
        cells = np.zeros(len(sample) + len(rows), int)
        for at in pair:
            known, values = self.sorted[at], np.append(self.values[sample, at], rows[:, at])
            places = known.searchsorted(values)
            if self.is_continuous[at]:
                places = places * PARTS // known.searchsorted(BLANK)
            cells = cells * (len(known) + 1) + places
        cells, width = pd.factorize(cells)[0], bands.max() + 1
        counts = np.bincount(cells[: len(sample)] * width + bands, None, (cells.max() + 1) * width)
        counts = counts.reshape(-1, width)
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / len(sample)
        return ((expected < SURPRISING) | (counts > ALL_BUT_ABSENT * expected))[
            cells[len(sample) :]
        ]

    def _places(self, column: int, sample: Ints, guide: Ints, cells: Floats) -> list[Floats]:
        """The sample's values and `cells` for a tree: ranks, or for levels their mean `guide`."""
        own = self.values[sample, column]
        if not self.encoders[column].levels:
            return [self.sorted[column].searchsorted(each) for each in (own, cells)]
        means = pd.Series(guide).groupby(own).mean()
        ranks = means.rank(method="first")
        return [ranks.reindex(each, fill_value=ranks.median()).to_numpy() for each in (own, cells)]

    def _near(self, column: int, values: Floats) -> tuple[Ints, Ints]:
        """Where the rows with these values lie in the column's order, or those near them."""
        known = self.sorted[column]
        starts, ends = known.searchsorted(values), known.searchsorted(values, "right")
        if not self.is_continuous[column]:
            return starts, ends
        count = int(known.searchsorted(BLANK))
        middles, reach = (starts + ends) // 2, int(NEAR * count)
        low, high = (known[np.clip(middles + side, 0, count - 1)] for side in (-reach, reach))
        is_inside = (known[0] <= values) & (values <= known[count - 1])
        return (
            np.where(is_inside, known.searchsorted(low), starts),
            np.where(is_inside, known.searchsorted(high, "right"), ends),
        )

    def _span(self, column: int, value: float) -> tuple[int, int]:
        (start,), (end,) = self._near(column, np.array([value]))
        return int(self.orders[column, start]), int(self.orders[column, end - 1])
