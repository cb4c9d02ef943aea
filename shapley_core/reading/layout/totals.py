"""Rows that sum up other rows. One is dropped only if it adds up: a firm named Total does not."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from shapley_core.reading.cells.numbers import Numbers
from shapley_core.reading.cells.spellings import matches
from shapley_core.reading.grid import Grid
from shapley_core.reading.layout.survey import Kind, Survey
from shapley_core.reading.notes import Notes, shown

TOTAL_WORD = r"((grand |sub-? ?)?totals?|sum|summe|gesamt|insgesamt|totaal|totale|итого|合计)"
TOTAL = rf"(?i)^{TOTAL_WORD}($|[ :(])| {TOTAL_WORD}$"
BARE_TOTAL = rf"(?i)^{TOTAL_WORD}:?$"
AVERAGE = r"(?i)^(average|mean|avg):?$"
MOST_TOTALS = 500
ROUNDING = 0.002


def without_totals(grid: Grid, survey: Survey, rows: np.ndarray, notes: Notes) -> np.ndarray:
    labels = _labels(grid, survey, rows)
    called = matches(labels, TOTAL)
    averages = matches(labels, AVERAGE)
    if averages.sum() == 1 and averages[-3:].any():
        called |= averages
    suspected = called.copy()
    suspected[-1] |= _ends_oddly(grid, survey, rows)
    if not suspected.any() or suspected.all():
        return rows
    totals = np.zeros(len(rows), bool)
    if len(suspects := np.flatnonzero(suspected)) <= MOST_TOTALS:
        verdicts = _add_up(grid, survey, rows, suspects)
        verdicts |= called[suspects] & _labelled_among_values(grid, survey, rows[suspects])
        # A label that is data in one row is data in all.
        by_label = pd.Series(verdicts).groupby(labels.take(suspects).to_pandas())
        totals[suspects] = by_label.transform("all")
    if totals.any():
        notes.add(
            f"Skipped {grid.place(rows[totals])}, with totals of other rows.",
            doubt=bool((totals & ~called).any()),
        )
    if (kept := called & ~totals).any():
        # "Total Recall" among other rows is most likely just a name.
        likely = bool(kept[-1] or matches(labels.filter(kept), BARE_TOTAL).any())
        notes.add(
            f"Kept {grid.place(rows[kept])} as data "
            f"({shown(labels.filter(kept).unique().to_pylist(), 3)}): named like a total, but not "
            f"found to be the sum of other rows{'; delete any total there' if likely else ''}.",
            doubt=likely,
        )
    return rows[~totals]


def _labels(grid: Grid, survey: Survey, rows: np.ndarray) -> pa.Array:
    """Each row's first cell, unless a later one just says "Total"."""
    labels = grid.first_cells(rows)
    for position in np.flatnonzero(survey.column_kinds == Kind.TEXT).tolist():
        cells = grid.column(position, rows)
        if (bare := matches(cells, BARE_TOTAL)).any():
            labels = pc.if_else(bare, cells, labels)
    return labels


def _ends_oddly(grid: Grid, survey: Survey, rows: np.ndarray) -> bool:
    """Whether the last row could be a total with no label, or with one in another language."""
    if len(rows) <= 3:
        return False
    unlabelled = grid.indents[rows[-1]] > grid.indents[rows[:-1]].max()
    return bool(unlabelled or survey.fit(rows[-1]).labels)


def _labelled_among_values(grid: Grid, survey: Survey, rows: np.ndarray) -> np.ndarray:
    """A "Total" in a column of dates or numbers is not data, whatever stands beside it."""
    called = matches(grid.first_cells(rows), f"{TOTAL}|{AVERAGE}")
    return called & np.isin(grid.indents[rows], np.flatnonzero(survey.typed))


def _add_up(grid: Grid, survey: Survey, rows: np.ndarray, suspects: np.ndarray) -> np.ndarray:
    """For each suspect, whether its numbers sum up the table or the rows since the last one."""
    agreeing, summing, present = np.zeros((3, len(suspects)), int)
    since = np.r_[0, suspects[:-1]]
    for position in np.flatnonzero(survey.column_kinds == Kind.NUMBER).tolist():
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
    all_agree = (agreeing == present) & (present > 1)
    most_agree = (summing > 0) & (agreeing * 2 >= present)
    return np.where(is_average, all_agree, most_agree)
