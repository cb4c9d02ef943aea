"""A first look at a grid: which columns hold values, and how well a row fits them."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pyarrow as pa

from shapley_core.reading.cells.dates import DATE
from shapley_core.reading.cells.numbers import ANY_NUMBER
from shapley_core.reading.cells.periods import SHORT_DATE
from shapley_core.reading.cells.spellings import MISSING_AMONG_VALUES, among, matches
from shapley_core.reading.cells.suffixes import FLAGGED
from shapley_core.reading.grid import Grid

EDGE_ROWS = 100


class Kind(IntEnum):
    BLANK = 0
    TEXT = 1
    NUMBER = 2
    DATE = 3
    TRUTH = 4


@dataclass
class Fit:
    kinds: np.ndarray
    values: int  # cells of the kind that their column holds
    labels: int  # other cells in columns of numbers, dates or truths


class Survey:
    """The kinds of cells in the first and last rows, where headers and footers are."""

    def __init__(self, grid: Grid, missing: tuple[str, ...], first: int = 0) -> None:
        everything = np.arange(first, len(grid))
        rows = np.union1d(everything[:EDGE_ROWS], everything[-EDGE_ROWS:])
        self.width = int(grid.extents[rows].max())
        self.usual_cells = int(np.quantile(grid.filled[rows], 0.75, method="higher"))
        cells = pa.concat_arrays([grid.column(position, rows) for position in range(self.width)])
        kinds = np.select(
            [
                matches(cells, MISSING_AMONG_VALUES) | among(cells, missing),
                matches(cells, FLAGGED),  # a value, or a name such as "2020 p"
                matches(cells, ANY_NUMBER),
                matches(cells, f"{DATE}|{SHORT_DATE.pattern}"),
                matches(cells, "(?i)^(true|false)$"),
            ],
            [Kind.BLANK, Kind.BLANK, Kind.NUMBER, Kind.DATE, Kind.TRUTH],
            Kind.TEXT,
        ).reshape(self.width, len(rows))
        self._kinds = dict(zip(rows.tolist(), kinds.T, strict=True))
        body = kinds[:, 1:][:, grid.filled[rows[1:]] * 2 > self.usual_cells]
        # Text wins no tie, so that one row of data under a header shows the column's kind.
        contenders = np.array([Kind.BLANK, Kind.NUMBER, Kind.DATE, Kind.TRUTH, Kind.TEXT])
        votes = np.array([(body == kind).sum(axis=1) * (kind != Kind.BLANK) for kind in contenders])
        self.column_kinds = contenders[votes.argmax(axis=0)]
        self.typed = self.column_kinds > Kind.TEXT

    def fit(self, row: int) -> Fit:
        kinds = self._kinds[row]
        agrees = kinds == self.column_kinds
        return Fit(
            kinds,
            values=int(np.sum(self.typed & agrees)),
            labels=int(np.sum(self.typed & ~agrees & (kinds != Kind.BLANK))),
        )
