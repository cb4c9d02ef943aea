"""Find the table in a grid: its names, its rows and its columns."""

from dataclasses import dataclass

import numpy as np

from shapley_core.errors import ShapleyError
from shapley_core.reading.cells.dates import DATE
from shapley_core.reading.cells.numbers import ANY_NUMBER
from shapley_core.reading.cells.spellings import among, matches
from shapley_core.reading.grid import Grid
from shapley_core.reading.layout.footer import is_rule, without_footer
from shapley_core.reading.layout.header import find_top, is_units_row
from shapley_core.reading.layout.stacked import stacked_header
from shapley_core.reading.layout.survey import Kind, Survey
from shapley_core.reading.layout.totals import without_totals
from shapley_core.reading.notes import Notes, shown
from shapley_core.support.words import counted

MOST_EXTRA_HEADERS = 10


@dataclass
class Layout:
    names: dict[int, str]  # by position in the grid; blank where the header has none
    rows: np.ndarray


def find_layout(
    grid: Grid, header_row: int | None, missing: tuple[str, ...], notes: Notes
) -> Layout:
    if not len(grid):
        raise ShapleyError("The file is empty. Choose a file with a header and rows of data.")
    top = _row_at(grid, header_row) if header_row else 0
    survey = Survey(grid, missing, top)
    has_header, guess = bool(header_row), Notes()
    if header_row is None:
        top, has_header = find_top(grid, survey, guess)
        if top:
            survey = Survey(grid, missing, top)
    heading, header = range(top, top), list[str]()
    if has_header:
        heading, header = stacked_header(grid, survey, top, bool(header_row), notes)
    if len(heading) < 2:
        notes.doubts += guess.doubts
    if heading.start:
        above = np.arange(heading.start)
        like_data = header_row is None and (grid.filled[above] >= survey.usual_cells).any()
        notes.add(
            f"Skipped {grid.place(above)}, above the table: "
            f"{shown(grid.first_cells(above).to_pylist(), 3)}"
            f"{'; set the header row if the table starts there' if like_data else ''}.",
            doubt=bool(like_data),
        )
    if len(grid.empty_lines):
        notes.add(f"Skipped empty {grid.name_lines(grid.empty_lines)}.")
    rows = np.arange(heading.stop, len(grid))
    if has_header:
        rows = _without_more_headers(grid, survey, heading, rows, notes)
    if not len(rows):
        raise ShapleyError("The file has a header but no rows. Add rows of data below the header.")
    rows = without_footer(grid, survey, rows, notes)
    rows = _without_comments(grid, rows, notes)
    rows = without_totals(grid, survey, rows, notes)
    if has_header:
        header = _aligned(grid, survey, heading, header, rows, notes)
    return Layout(_used_columns(grid, header, rows, notes), rows)


def _row_at(grid: Grid, line: int) -> int:
    if line not in grid.lines:
        raise ShapleyError(
            f"The header cannot be {grid.unit} {line}, where no row of cells starts. Set the "
            f"header row to a {grid.unit} from {grid.lines[0]} to {grid.lines[-1]}, or 0 for none."
        )
    return int(np.searchsorted(grid.lines, line))


def _without_more_headers(
    grid: Grid, survey: Survey, heading: range, rows: np.ndarray, notes: Notes
) -> np.ndarray:
    """Rules and units under the header, and all of them again above each further block."""
    headers = list(heading) if len(heading) > 1 or survey.fit(heading.start).labels else []
    for row in range(heading.stop, heading.stop + MOST_EXTRA_HEADERS):
        if len(rows) < 2 or rows[0] != row:
            break
        if is_rule(grid, row):
            notes.add(f"Skipped {grid.place([row])}, which only underlines the header.")
        elif is_units_row(grid, survey, row):
            notes.add(
                f"Skipped {grid.place([row])}, taken as units or a second header: "
                f"{shown(filter(None, grid.row(row)))}.",
                doubt=bool(grid.filled[row] >= survey.usual_cells),
            )
        else:
            break
        rows = rows[1:]
        headers.append(row)
    for top in headers:
        repeats = rows
        for position, name in enumerate(grid.row(top)):
            if len(repeats):
                cells = grid.column(position, repeats)
                repeats = repeats[among(cells, (name, "\ufeff" + name))]
        if len(repeats):
            notes.add(f"Skipped {grid.place(repeats)}, where the header is repeated.")
            rows = _without_titles(grid, survey, np.setdiff1d(rows, repeats), repeats, notes)
    return rows


def _without_titles(
    grid: Grid, survey: Survey, rows: np.ndarray, headers: np.ndarray, notes: Notes
) -> np.ndarray:
    """Lone words just above a repeated header."""
    lone = rows[grid.filled[rows] == 1] if survey.usual_cells > 1 else rows[:0]
    lone = lone[~matches(grid.first_cells(lone), f"{ANY_NUMBER}|{DATE}")]
    titles = above = np.intersect1d(lone, headers - 1)
    while len(above := np.intersect1d(lone, above - 1)):
        titles = np.union1d(titles, above)
    if len(titles):
        notes.add(
            f"Skipped {grid.place(titles)}, with the title of a further block: "
            f"{shown(grid.first_cells(titles).to_pylist(), 3)}; to tell the blocks apart, "
            "give their titles a column."
        )
    return np.setdiff1d(rows, titles)


def _without_comments(grid: Grid, rows: np.ndarray, notes: Notes) -> np.ndarray:
    comments = (grid.lengths[rows] == 1) & matches(grid.first_cells(rows), r"^(#|//)\s")
    if comments.all() or not comments.any():
        return rows
    notes.add(f"Skipped the comment on {grid.place(rows[comments])}.")
    return rows[~comments]


def _aligned(
    grid: Grid, survey: Survey, heading: range, header: list[str], rows: np.ndarray, notes: Notes
) -> list[str]:
    """The header's names. A row with more cells than it has would be read in the wrong columns."""
    length = grid.lengths[heading].max()
    too_long = rows[grid.extents[rows] > length]
    if not len(too_long):
        return header
    first_column = grid.column(0, rows)
    row_names = survey.column_kinds[0] != Kind.DATE and len(first_column.unique()) == len(rows)
    one_short = length > 1 and (grid.lengths[rows] == length + 1).all()
    if one_short and row_names:
        notes.doubt(
            "The header has one name fewer than the rows have cells, so the first column was "
            "taken as row names, as R writes them; add the missing name if it is another."
        )
        return ["", *header]
    if one_short and len(rows) > 1:
        notes.doubt(
            "The header has one name fewer than the rows have cells, and the last column was "
            "taken as the one without a name; add the missing name if it is another, or put "
            "quotation marks around cells that hold the separator."
        )
        return header
    raise ShapleyError(
        f"The header ({grid.place(heading)}) has {counted(length, 'cell')}, but there are more on "
        f"{grid.place(too_long)}. Put quotation marks around cells that hold the separator, "
        "or set the separator or the header row."
    )


def _used_columns(grid: Grid, header: list[str], rows: np.ndarray, notes: Notes) -> dict[int, str]:
    width = max(len(header), int(grid.extents[rows].max()))
    names = {
        position: name
        for position, name in enumerate(header + [""] * (width - len(header)))
        if name or not among(grid.column(position, rows), ("",)).all()
    }
    if empty := max(width, int(grid.lengths[rows].min())) - len(names):
        notes.add(f"Left out {counted(empty, 'empty column')} with no name.")
    if len(short := rows[grid.lengths[rows] < width]):
        notes.doubt(
            f"There are too few cells on {grid.place(short)}, so the last columns were read as "
            "missing there; check that the file is whole and no cell is left out earlier."
        )
    return names
