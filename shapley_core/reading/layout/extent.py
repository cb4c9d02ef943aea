"""Find the table in a grid: its names, its rows and its columns."""

import numpy as np

from shapley_core.errors import ShapleyError
from shapley_core.reading.cells.dates import DATE
from shapley_core.reading.cells.numbers import ANY_NUMBER
from shapley_core.reading.cells.spellings import among, matches
from shapley_core.reading.grid import Grid, named_runs
from shapley_core.reading.layout.footer import is_rule, without_footer
from shapley_core.reading.layout.header import describes_columns, find_top
from shapley_core.reading.layout.stacked import stacked_header
from shapley_core.reading.layout.survey import Kind, Survey
from shapley_core.reading.layout.totals import AVERAGE, TOTAL
from shapley_core.reading.measures import units_in_row
from shapley_core.reading.notes import Notes
from shapley_core.support.words import counted

MOST_EXTRA_HEADERS = 20


def find_layout(
    grid: Grid, header_row: int | None, missing: tuple[str, ...], notes: Notes
) -> tuple[dict[int, str], np.ndarray]:
    """The names by position, blank where the header has none, and the rows."""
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
    rows, above = np.arange(heading.stop, len(grid)), np.arange(heading.start)
    like_data = header_row is None and bool((grid.filled[above] >= survey.usual_cells).any())
    why = "above the table" + " (set the header row if it starts there)" * like_data
    grid.without(rows, above, why, notes, doubt=like_data)
    if len(grid.empty_lines):
        notes.add(f"Skipped empty {named_runs(grid.unit, grid.empty_lines)}.")
    if has_header:
        rows = _without_more_headers(grid, survey, heading, rows, notes)
        if len(rows) and rows[0] > heading.stop + 1 and grid.extents[rows[0] - 1] == 1:
            lone = grid.row(rows[0] - 1)[0]  # "Month", alone under rows of metadata
            header[0] = header[0] if " " in lone else lone
    if not len(rows):
        raise ShapleyError("The file has a header but no rows. Add rows of data below the header.")
    rows = without_footer(grid, survey, rows, notes)
    first = grid.first_cells(rows)
    comments = (grid.lengths[rows] == 1) & matches(first, r"^(#|//)\s")
    # A "Total" in a column of dates or numbers is not data, whatever stands beside it.
    among_values = np.isin(grid.indents[rows], np.flatnonzero(survey.typed))
    totals = among_values & matches(first, f"{TOTAL}|{AVERAGE}")
    if not (comments | totals).all():
        rows = grid.without(rows, rows[comments | totals], "with a comment or a total", notes)
    if has_header:
        header = _aligned(grid, survey, heading, header, rows, notes)
    return _used_columns(grid, header, rows, notes), rows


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
    """The rows without rules, units and metadata under the header, or repeats of them."""
    count, most = 0, min(MOST_EXTRA_HEADERS, len(rows) - 1)
    while count < most and describes_columns(grid, survey, rows[count], after_such=count > 0):
        count += 1
    extra = rows[:count]
    for row in extra[grid.lengths[extra] == grid.lengths[rows[count:][:1]].max(initial=0)]:
        over_numbers = enumerate(zip(grid.row(row), survey.column_kinds, strict=False))
        cells = {at: cell for at, (cell, kind) in over_numbers if kind == Kind.NUMBER}
        grid.measures |= units_in_row(cells)
    full = any(grid.filled[row] >= survey.usual_cells and not is_rule(grid, row) for row in extra)
    why = "taken to describe the columns"
    rows = grid.without(rows, extra, why, notes, doubt=full and not survey.typed[0])
    headers = list(heading) if len(heading) > 1 or survey.fit(heading.start).labels else []
    again = rows[:0]
    for top in [*headers, *extra]:
        repeats = rows
        for position, name in enumerate(grid.row(top)):
            repeats = repeats[among(grid.column(position, repeats), (name, "\ufeff" + name))]
        again = np.union1d(again, repeats)
    lone = rows[grid.filled[rows] == 1] if survey.usual_cells > 1 else rows[:0]
    lone = lone[~matches(grid.first_cells(lone), f"{ANY_NUMBER}|{DATE}")]
    titles, above = rows[:0], again
    while len(above := np.intersect1d(lone, above - 1)):
        titles = np.union1d(titles, above)
    rows = grid.without(rows, again, "where the header is repeated", notes)
    return grid.without(rows, titles, "with a block's title (give it a column to keep it)", notes)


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
    if one_short and (row_names or len(rows) > 1):
        unnamed = "first, with row names as R writes them" if row_names else "last"
        notes.doubt(
            "The header has one name fewer than the rows have cells, and the column without one "
            f"was taken to be the {unnamed}; add the missing name if it is another, or put "
            "quotation marks around cells that hold the separator."
        )
        return ["", *header] if row_names else header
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
