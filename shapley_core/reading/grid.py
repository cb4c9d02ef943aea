"""The cells of a text file or a sheet, as text, before anything is known about them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shapley_core.errors import ShapleyError
from shapley_core.reading.notes import Notes, shown
from shapley_core.reading.sizes import SPARE_ROWS, check_shape

BATCH_CELLS = 50_000
SMALL_GRID_CELLS = 2_000_000
MOST_PADDING = 20  # short rows are filled up with blanks, which can make a small file huge
MOST_NAMED = 10

Record = tuple[int, list[str]]  # a line or row number, and its cells


@dataclass
class Grid:
    """Rows that are not empty, laid end to end, so that ragged rows cost nothing."""

    cells: pa.Array
    starts: np.ndarray
    lengths: np.ndarray  # cells written in each row
    filled: np.ndarray  # of which not blank
    indents: np.ndarray  # position of the first of those
    extents: np.ndarray  # position after the last
    lines: np.ndarray
    after_gap: np.ndarray  # whether an empty line comes just before
    empty_lines: np.ndarray
    unit: str  # "line" or "row"
    stored_numbers: np.ndarray | None = None  # cells that a workbook holds as numbers
    separator: str | None = None
    measures: dict[int, str] = field(default_factory=dict)  # the units of columns, by position

    def __len__(self) -> int:
        return len(self.starts)

    def row(self, row: int) -> list[str]:
        return self.cells.slice(self.starts[row], self.extents[row]).to_pylist()

    def column(self, position: int, rows: np.ndarray) -> pa.Array:
        absent = self.lengths[rows] <= position
        return self.cells.take(pa.array(self.starts[rows] + position, mask=absent)).fill_null("")

    def first_cells(self, rows: np.ndarray) -> pa.Array:
        return self.cells.take(self.starts[rows] + self.indents[rows])

    def stored(self, position: int, rows: np.ndarray) -> np.ndarray | bool:
        return self.stored_numbers is not None and self.stored_numbers[self.starts[rows] + position]

    def without(
        self, rows: np.ndarray, some: np.ndarray, why: str, notes: Notes, doubt: bool = False
    ) -> np.ndarray:
        if len(some):
            cells = shown(self.first_cells(some).unique(), 3)
            notes.add(f"Skipped {self.place(some)}, {why}: {cells}.", doubt=doubt)
        return rows[~np.isin(rows, some)]

    def place(self, rows: Sequence[int] | np.ndarray) -> str:
        return named_runs(self.unit, self.lines[np.sort(rows)])


def named_runs(unit: str, lines: np.ndarray) -> str:
    """Line numbers in words, such as "lines 1–3, 7"."""
    runs = np.split(lines, np.flatnonzero(np.diff(lines) != 1)[:MOST_NAMED] + 1)
    named = (f"{run[0]}–{run[-1]}" if len(run) > 1 else f"{run[0]}" for run in runs[:MOST_NAMED])
    rest = f" and {len(runs[-1]):,} more" if len(runs) > MOST_NAMED else ""
    return f"{unit}{'s' if len(lines) > 1 else ''} {', '.join(named)}{rest}"


def build_grid(records: Iterable[Record], unit: str) -> Grid:
    pieces, measures = [pa.array([], pa.large_string())], [np.empty((5, 0), np.int32)]
    height = width = 0
    for lines, rows in _batches(records):
        cells = pa.array(rows, pa.list_(pa.large_string())).flatten()
        cells = pc.utf8_trim_whitespace(pc.ascii_rtrim(cells, "\0"))
        lengths = np.array([len(row) for row in rows])
        starts = np.cumsum(lengths) - lengths
        has_text = pc.binary_length(cells).to_numpy() > 0
        positions = np.arange(len(cells)) - np.repeat(starts, lengths)
        filled = np.add.reduceat(has_text, starts)
        indents = np.minimum.reduceat(np.where(has_text, positions, len(cells)), starts)
        extents = np.maximum.reduceat(np.where(has_text, positions + 1, 0), starts)
        height, width = height + int(np.count_nonzero(filled)), max(width, int(extents.max()))
        check_shape(height, width, spare_rows=SPARE_ROWS)
        pieces.append(cells)
        measures.append(np.array([lengths, filled, indents, extents, lines], np.int32))
    lengths, filled, indents, extents, numbers = np.hstack(measures)
    used = filled > 0
    if height * width > max(SMALL_GRID_CELLS, MOST_PADDING * lengths.sum()):
        raise ShapleyError(
            f"Most rows have far fewer cells than the {width:,} on {unit} "
            f"{numbers[extents.argmax()]}. Mend that {unit}, or set the separator."
        )
    return Grid(
        cells=pa.concat_arrays(pieces),
        starts=(np.cumsum(lengths) - lengths)[used],
        lengths=lengths[used],
        filled=filled[used],
        indents=indents[used],
        extents=extents[used],
        lines=numbers[used],
        after_gap=np.r_[False, ~used][:-1][used],
        empty_lines=numbers[~used],
        unit=unit,
    )


def _batches(records: Iterable[Record]) -> Iterator[tuple[list[int], list[list[str]]]]:
    """The records in batches, since Python's strings are several times larger than Arrow's."""
    lines, rows, size = [], [], 0
    for line, row in records:
        lines.append(line)
        rows.append(row or [""])
        size += len(row) + 1
        if size >= BATCH_CELLS:
            yield lines, rows
            lines, rows, size = [], [], 0
    if rows:
        yield lines, rows
