"""Sources and remarks below the data. When unsure, a row is kept, with a doubt."""

import re

import numpy as np

from shapley_core.reading.grid import Grid
from shapley_core.reading.layout.survey import EDGE_ROWS, Kind, Survey
from shapley_core.reading.notes import Notes, shown

REMARK = re.compile(
    r"(sources?|notes?|quelle|fuente|footnotes?)\s*:|last updated\b"
    r"|(generated|exported|printed)(:| \d| (on|at|by|from|with)\b)"
    r"|[*#†]+\s|©|copyright\b|end of \w+|\(?\d+ (rows?|records?|row\(s\))\b",
    re.IGNORECASE,
)


def is_rule(grid: Grid, row: int) -> bool:
    """Whether a row is a line drawn with characters, as database shells and Markdown do."""
    cells = grid.row(row)
    drawn = all(re.fullmatch(r"[-=_+:` ]*", cell) for cell in cells)
    return drawn and any(re.search(r"[-=_`]{3}", cell) for cell in cells)


def _is_footnote(grid: Grid, survey: Survey, row: int) -> bool:
    """Whether a row is just a number and a sentence, in a table of more columns."""
    cells = "\t".join(filter(None, grid.row(row)))
    numbered = re.fullmatch(r"\(?\d\d?[.)]?\t[^\t ]+ [^\t]+", cells)
    return bool(numbered and survey.usual_cells > 2)


def without_footer(grid: Grid, survey: Survey, rows: np.ndarray, notes: Notes) -> np.ndarray:
    """Drop sources and remarks from the end."""
    tail = rows[1:][-EDGE_ROWS:].tolist()
    loose: list[int] = []
    for row in reversed(tail):
        fit = survey.fit(row)
        remark = REMARK.match(grid.row(row)[grid.indents[row]])
        narrow = grid.filled[row] <= max(1, survey.usual_cells // 2)
        starts_with_text = fit.kinds[grid.indents[row]] == Kind.TEXT
        worded = starts_with_text and (narrow or remark) and not fit.values
        if not (worded or is_rule(grid, row) or _is_footnote(grid, survey, row)):
            break
        loose.insert(0, row)
    gaps_are_rare = np.mean(grid.after_gap[rows[: len(rows) - len(loose)]]) < 0.5
    for index, row in enumerate(loose):
        first = grid.row(row)[grid.indents[row]]
        out_of_place = survey.typed[grid.indents[row]] and " " in first
        certain = REMARK.match(first) or out_of_place or is_rule(grid, row)
        first_footnote = _is_footnote(grid, survey, row) and first.strip("().") == "1"
        if certain or first_footnote or (grid.after_gap[row] and gaps_are_rare):
            footer, loose = np.array(loose[index:]), loose[:index]
            rows = grid.without(rows, footer, "below the table", notes, doubt=not certain)
            break
    if lone := [row for row in loose if grid.filled[row] == 1 < survey.usual_cells]:
        notes.doubt(
            f"Kept {grid.place(lone)} as data, with nothing but "
            f"{shown(grid.first_cells(np.array(lone)).to_pylist(), 3)}; delete any remark there."
        )
    return rows
