"""Rows below and among the data that are not data. When unsure, a row is kept, with a doubt."""

import re
from collections import defaultdict

import numpy as np

from shapley_core.data.reading.grid import Grid
from shapley_core.data.reading.notes import Notes, shown
from shapley_core.data.reading.numbers import Numbers
from shapley_core.data.reading.spellings import matches
from shapley_core.data.reading.survey import EDGE_ROWS, Kind, Survey

REMARK = re.compile(
    r"(sources?|notes?|quelle|fuente|footnotes?)\s*:|(generated|exported|printed|last updated)\b"
    r"|[*#†]+\s|©|copyright\b|end of \w+|\(?\d+ (rows?|records?|row\(s\))\b",
    re.IGNORECASE,
)
TOTAL_WORD = r"((grand |sub-? ?)?totals?|sum|summe|gesamt|insgesamt|totaal|totale|итого|合计)"
TOTAL = rf"(?i)^{TOTAL_WORD}($|[ :(])| {TOTAL_WORD}$"
AVERAGE = r"(?i)^(average|mean|avg):?$"
MOST_TOTALS = 500
ROUNDING = 0.002


def without_footer(grid: Grid, survey: Survey, rows: np.ndarray, notes: Notes) -> np.ndarray:
    """Drop sources and remarks from the end."""
    tail = rows[1:][-EDGE_ROWS:].tolist()
    loose: list[int] = []
    for row in reversed(tail):
        fit = survey.fit(row)
        remark = REMARK.match(grid.row(row)[grid.indents[row]])
        narrow = grid.filled[row] <= max(1, survey.usual_cells // 2)
        starts_with_text = fit.kinds[grid.indents[row]] == Kind.TEXT
        if not (starts_with_text and (narrow or remark) and not fit.values):
            break
        loose.insert(0, row)
    gaps_are_rare = np.mean(grid.after_gap[rows[: len(rows) - len(loose)]]) < 0.5
    for index, row in enumerate(loose):
        first = grid.row(row)[grid.indents[row]]
        out_of_place = survey.typed[grid.indents[row]] and " " in first
        if REMARK.match(first) or out_of_place or (grid.after_gap[row] and gaps_are_rare):
            footer = loose[index:]
            notes.add(
                f"Skipped {grid.place(footer)}, below the table: "
                f"{shown(grid.first_cells(np.array(footer)).to_pylist(), 3)}.",
                doubt=not (REMARK.match(first) or out_of_place),
            )
            rows, loose = rows[: -len(footer)], loose[:index]
            break
    if lone := [row for row in loose if grid.filled[row] == 1 < survey.usual_cells]:
        notes.doubt(
            f"Kept {grid.place(lone)} as data, with nothing but "
            f"{shown(grid.first_cells(np.array(lone)).to_pylist(), 3)}; delete any remark there."
        )
    return rows


def without_totals(grid: Grid, survey: Survey, rows: np.ndarray, notes: Notes) -> np.ndarray:
    """Drop rows that are called totals and do add up. A firm named Total does not."""
    labels = grid.first_cells(rows)
    called = matches(labels, TOTAL)
    averages = matches(labels, AVERAGE)
    if averages.sum() == 1 and averages[-3:].any():
        called |= averages
    # A last row that adds up with no label, or one in another language, is a total as well.
    last = rows[-1]
    unlabelled = grid.indents[last] > grid.indents[rows[:-1]].max(initial=0)
    odd_last = len(rows) > 3 and (unlabelled or survey.fit(last).labels) and not called[-1]
    suspects = np.r_[np.flatnonzero(called), [len(rows) - 1] * bool(odd_last)].astype(int)
    if not len(suspects) or len(suspects) == len(rows):
        return rows
    totals = np.zeros(len(rows), bool)
    if len(suspects) <= MOST_TOTALS:
        by_label = defaultdict(list)
        for index, adds_up in zip(suspects, _add_up(grid, survey, rows, suspects), strict=True):
            position = grid.indents[rows[index]]
            misplaced = called[index] and position < survey.width and survey.typed[position]
            by_label[labels[index].as_py()].append((index, adds_up or misplaced))
        for verdicts in by_label.values():
            totals[[index for index, _ in verdicts]] = all(verdict for _, verdict in verdicts)
    if totals.any():
        notes.add(
            f"Skipped {grid.place(rows[totals])}, with totals of other rows.",
            doubt=bool((totals & ~called).any()),
        )
    if (kept := called & ~totals).any():
        notes.doubt(
            f"Kept {grid.place(rows[kept])} as data, though called "
            f"{shown(labels.filter(kept).unique()[:3].to_pylist())}; delete any total there."
        )
    return rows[~totals]


def _add_up(grid: Grid, survey: Survey, rows: np.ndarray, suspects: np.ndarray) -> np.ndarray:
    """For each suspect, whether its numbers sum up the table or the rows since the last one."""
    agreeing, summing, present = np.zeros((3, len(suspects)), int)
    since = np.r_[0, suspects[:-1]]
    for position in np.flatnonzero(survey.column_kinds == Kind.NUMBER):
        numbers = Numbers(grid.column(position, rows), grid.stored(position, rows))
        is_sum, is_mean = np.zeros((2, len(suspects)), bool)
        for mark in numbers.proven_marks() or {".", ","}:
            values = numbers.values(mark).copy()
            stated = values[suspects]
            values[suspects] = np.nan
            with np.errstate(all="ignore"):
                sums = np.r_[0, np.nancumsum(values)]
                counts = np.r_[0, np.cumsum(~np.isnan(values))]
                for start, stop in ((0, -1), (since, suspects)):
                    total, count = sums[stop] - sums[start], counts[stop] - counts[start]
                    telling = (count > 1) & (stated != 0)
                    is_sum |= telling & np.isclose(stated, total, ROUNDING, 0)
                    is_mean |= telling & np.isclose(stated, total / count, 10 * ROUNDING, 0)
        summing += is_sum
        agreeing += is_sum | is_mean
        present += np.nan_to_num(stated) != 0
    is_average = matches(grid.first_cells(rows[suspects]), AVERAGE)
    return np.where(is_average, (agreeing == present) & (present > 1), summing > 0) & (
        agreeing * 2 >= present
    )
