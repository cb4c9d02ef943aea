"""Find the row that names the columns."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from shapley_core.reading.cells.dates import DATE
from shapley_core.reading.cells.numbers import Numbers
from shapley_core.reading.cells.periods import SHORT_DATE
from shapley_core.reading.cells.spellings import matches
from shapley_core.reading.grid import Grid
from shapley_core.reading.layout.footer import is_rule
from shapley_core.reading.layout.survey import EDGE_ROWS, Kind, Survey
from shapley_core.reading.layout.totals import TOTAL
from shapley_core.reading.notes import Notes

YEAR = re.compile(r"(1[89]|20)\d\d")
METADATA = re.compile(
    r"(?i)([\w.]+ ){0,2}(key|id\w*|codes?|units?|update\w*|revis\w+|release\w*|series|source"
    r"|frequency|multiplier|decimals|obs|base|variable|weights?)( \D+| \d{4})?:?"
)
UNITS = re.compile("(?i)units?:?$")  # starts a row below the header, if that has an empty corner
LOOK_UP_ROWS = 5
MOST_SEARCHED = 10_000


def find_top(grid: Grid, survey: Survey, notes: Notes) -> tuple[int, bool]:
    """The table's first row, and whether that is a header."""
    rows = range(min(len(grid), EDGE_ROWS - 1))
    wide = [row for row in rows if _is_wide(grid, survey, row)] or [0]
    top = wide[0]
    for row in wide[1:]:
        if _replaces(grid, survey, row, top):
            top = row
        elif survey.fit(row).values and grid.filled[row] >= survey.usual_cells:
            top = _header_below_block(grid, survey, top, row)
            break
    if _is_header(grid, survey, top, notes):
        return top, True
    while top and not grid.after_gap[top]:
        above = survey.fit(top - 1)
        if above.labels and grid.filled[top - 1] > 1:
            return top - 1, True  # a header that leaves most columns unnamed
        if above.labels or not above.values:
            break
        top -= 1
    notes.doubt(
        f"There seems to be no header, since {grid.place([top])} looks like data, so the columns "
        f'are named "column 1", "column 2" and so on; set the header row to {grid.lines[top]} '
        "if it holds their names."
    )
    return top, False


def _header_below_block(grid: Grid, survey: Survey, top: int, first: int) -> int:
    """The real header, if the data from row `first` are only a small block above the table."""
    for row in range(first + 1, min(first + LOOK_UP_ROWS, len(grid) // 3, EDGE_ROWS)):
        labels = survey.fit(row).labels * (Kind.DATE not in survey.fit(row).kinds)
        like_header = labels == survey.typed.sum() and _is_wide(grid, survey, row)
        if not (grid.after_gap[row] and like_header) or _recurs(grid, row):
            continue
        other_names = grid.row(row) != grid.row(top) and labels > 1
        below = map(grid.row, range(row + 1, min(len(grid), MOST_SEARCHED)))
        if other_names or grid.row(first) in below:
            return row
    return top


def _is_wide(grid: Grid, survey: Survey, row: int) -> bool:
    unnamed_index = grid.indents[row] == 1 and grid.extents[row] == survey.width == 2
    return bool(grid.filled[row] * 2 > survey.usual_cells or unnamed_index)


def _replaces(grid: Grid, survey: Survey, row: int, top: int) -> bool:
    """Whether a later row is the header, which makes the present top row a title."""
    fit, set_apart = survey.fit(row), grid.after_gap[row] and not grid.after_gap[row:][1:3].any()
    all_named = grid.indents[top] == 1 and len(set(grid.row(top))) == survey.width > 2
    full = (grid.row(each) for each in range(top, row + 1) if grid.filled[each] == survey.width)
    if grid.row(row) == grid.row(top) or (all_named and any(UNITS.match(c[0]) for c in full)):
        return False
    commented = grid.row(top)[0].startswith("#") and grid.row(top)[0] != "#"
    if not survey.typed.any():
        shorter = grid.lengths[top] < grid.lengths[row] - 1
        return row == top + 1 and grid.filled[row] > grid.filled[top] and (set_apart or shorter)
    names = _numbers_are_names(grid, survey, row) and not survey.fit(top).values
    if not names and (fit.values or fit.labels * 2 <= survey.typed.sum()):
        return False
    fuller = grid.filled[row] > grid.filled[top]
    return bool(fuller or commented or (set_apart and grid.filled[row] == grid.filled[top]))


def _numbers_are_names(grid: Grid, survey: Survey, row: int) -> bool:
    """Whether a row holds years above values that are none, or pandas' names 0, 1, 2."""

    def numbers(row: int) -> list[str]:
        kinds = survey.fit(row).kinds
        return [
            cell for cell, kind in zip(grid.row(row), kinds, strict=False) if kind == Kind.NUMBER
        ]

    cells = numbers(row)
    if len(cells) > 2 and cells == [str(position) for position in range(len(cells))]:
        return True
    below = [
        cell
        for other in range(row + 1, min(row + 6, len(grid), EDGE_ROWS))
        for cell in numbers(other)
    ]
    years_below = sum(bool(YEAR.fullmatch(cell)) for cell in below)
    distinct_years = all(map(YEAR.fullmatch, cells)) and len(set(cells)) == len(cells) > 0
    return distinct_years and years_below * 2 < len(below)


def _is_header(grid: Grid, survey: Survey, row: int, notes: Notes) -> bool:
    fit = survey.fit(row)
    names = _numbers_are_names(grid, survey, row)
    if fit.values and not fit.labels and not names:
        return False
    if names:
        unsure = not fit.labels and (np.sum(fit.kinds == Kind.NUMBER) == 1 or "0" in grid.row(row))
    else:
        unsure = fit.values >= fit.labels and (fit.values > 0 or _recurs(grid, row))
    if unsure:
        notes.doubt(
            f"Took {grid.place([row])} as the header, though it could be data; "
            "set the header row to 0 if it is."
        )
    return True


def _recurs(grid: Grid, row: int) -> bool:
    below = np.arange(row + 1, min(len(grid), row + EDGE_ROWS))
    cells = enumerate(grid.row(row))
    return any(
        cell and cell in grid.column(position, below).to_pylist() for position, cell in cells
    )


def describes_columns(grid: Grid, survey: Survey, row: int, after_such: bool) -> bool:
    """Whether a row under the header is a rule, or holds units, series keys and the like."""
    fit, cells = survey.fit(row), grid.row(row)
    if is_rule(grid, row) or not survey.typed.any():
        return is_rule(grid, row)
    if (
        all(re.fullmatch(r"[(\[{].*[)\]}]|-?", cell) for cell in cells[after_such:])
        and not fit.values
    ):
        return True
    if fit.kinds[0] <= Kind.TEXT and not (re.search(TOTAL, cells[0]) or YEAR.match(cells[0])):
        body = np.arange(row + 1, len(grid))[-EDGE_ROWS:]
        keys = grid.column(0, body)
        dated = matches(keys, f"{DATE}|{SHORT_DATE.pattern}|^{YEAR.pattern}(\\D|$)").mean() > 0.5
        alien = not any(_is_usual(cells[p], grid.column(p, body)) for p in range(1, len(cells)))
        named = bool(METADATA.fullmatch(cells[0])) and cells[0] not in keys.to_pylist()
        if (dated or named) and sum([dated, named, alien, after_such]) > 1:
            return True
    has_text = (~survey.typed & (fit.kinds != Kind.BLANK)).any()
    few_labels = has_text and (fit.labels < 2 or fit.labels * 2 <= survey.typed.sum())
    return bool(fit.labels and not (fit.values or few_labels or _recurs(grid, row)))


def _is_usual(cell: str, below: pa.Array) -> bool:
    """Whether a cell could be one of those below it: it recurs, or is a number of their size."""
    size, *sizes = np.abs(Numbers(pa.array([cell, *below.to_pylist()])).values("."))
    middle = pd.Series(sizes, dtype=float).quantile([0.1, 0.9])
    return bool(cell and cell in below.to_pylist()) or middle[0.1] / 10 <= size <= middle[0.9] * 10
