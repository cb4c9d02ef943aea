"""Rows that sum up other rows. The numbers decide: a firm named Total stays, a nation goes."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa

from shapley_core.reading.cells.spellings import matches
from shapley_core.reading.notes import Notes, shown
from shapley_core.support.arrays import Mask

TOTAL_WORD = r"((grand |sub-? ?)?totals?|sum|summe|gesamt|insgesamt|totaal|totale|итого|合计)"
AVERAGE = r"(?i)^(average|mean|avg):?$"
TOTAL = rf"(?i)^{TOTAL_WORD}($|[ :(])| {TOTAL_WORD}$"
BARE_TOTAL = rf"(?i)^{TOTAL_WORD}:?$"
MOST_COLUMNS, KEY_COLUMNS, FEW_LEVELS = 40, 3, 60
ROUNDING, UNLISTED = 0.005, 0.05  # a total can include parts that the table does not list
LIKELY, CERTAIN = 4, 8  # digits that agree with the sums, in a level that is not called a total

Place = Callable[[np.ndarray], str]  # names rows as the file counts them


def without_totals(table: pd.DataFrame, place: Place, notes: Notes) -> pd.DataFrame:
    texts = list(table.select_dtypes(["str", "category"]))[:MOST_COLUMNS]
    first = table.iloc[:, :KEY_COLUMNS].select_dtypes("integer")
    codes = first.columns[first.nunique() * 2 <= len(table)]
    for name in dict.fromkeys([*texts, table.columns[0], *codes]):
        labels, rows = table[name].astype("str").fillna(""), table.index.to_numpy()
        others = table.drop(columns=name).iloc[:, :MOST_COLUMNS]
        called = matches(pa.array(labels), TOTAL if [name] == texts[:1] else BARE_TOTAL)
        averages = matches(pa.array(labels), AVERAGE)
        called |= averages & (averages.sum() == averages[-3:].sum() == 1)  # or it is an answer
        least = CERTAIN if table[name].dtype == "category" else LIKELY
        with np.errstate(all="ignore"):
            totals = _called_totals(labels, others, called)
            totals[~totals], digits = _total_level(labels[~totals], others[~totals], notes, least)
        if (kept := called & ~totals).any():
            # "Total Recall" among other rows is most likely just a name.
            likely = bool(kept[-1] or matches(pa.array(labels[kept]), BARE_TOTAL).any())
            notes.add(
                f"Kept {place(rows[kept])} as data ({shown(labels[kept].unique(), 3)}): named like "
                f"a total, but not the sum of other rows{'; delete any total there' * likely}.",
                doubt=likely,
            )
        if totals.any():
            alike = table.loc[totals, texts].loc[:, lambda cells: cells.nunique() == 1].iloc[0]
            mend = f'; set the type of "{name}" to category if they are not' * int(digits < CERTAIN)
            notes.add(
                f"Skipped {place(rows[totals])}, with totals of other rows: "
                f"{shown(dict.fromkeys([*labels[totals], *alike.dropna()]), 3)}{mend}.",
                doubt=digits < CERTAIN,
            )
            table = table[~totals]
    return table


def _called_totals(labels: pd.Series, table: pd.DataFrame, called: np.ndarray) -> np.ndarray:
    """The rows named as totals that sum up the table, their block or the rows with their keys."""
    totals = called & False
    if called.all() or not called.any():
        return totals
    averages = matches(pa.array(labels[called]), AVERAGE)
    for groups in (called * 0, np.cumsum(called) - called, _keys(table, called)):
        stated, sums, counts, _ = _compared(table, called, groups)
        is_sum, present = np.isclose(stated, sums, ROUNDING, 0), np.isfinite(stated).sum(axis=1)
        agreeing = (is_sum | np.isclose(stated, sums / counts, 4 * ROUNDING, 0)).sum(axis=1)
        most_agree = is_sum.any(axis=1) & (agreeing * 2 >= present)
        totals[called] |= np.where(averages, (agreeing == present) & (present > 1), most_agree)
    return pd.Series(totals).groupby(labels.array).transform("mean").to_numpy() > 0.5


def _total_level(
    labels: pd.Series, table: pd.DataFrame, notes: Notes, least: int
) -> tuple[Mask, float]:
    """The rows of a level that sums up the rest, and the count of digits that show it."""
    codes, candidates = labels.factorize()[0], set[tuple[int, int]]()
    amounts = table.select_dtypes("number").to_numpy(float, na_value=0)
    # Among many levels, gains and losses give some the right share by chance.
    for column in (*np.abs(amounts.T), *(amounts.T if codes.max() < FEW_LEVELS else [])):
        shares = np.bincount(codes, column) / column.sum()
        for times, within in ((1, 0.1), (2, 0.01)):  # twice, with a tier of subtotals
            near = np.abs(shares - 1 / (times + 1)) < within
            candidates.update((times, code) for code in np.flatnonzero(near).tolist())
    for times, code in sorted(candidates):
        level = codes == code
        if level.mean() > 0.4 or len(set((groups := _keys(table, level))[level])) < level.sum():
            continue
        stated, sums, counts, largest = _compared(table, level, groups)
        sums = sums / times
        agrees = np.isclose(stated, sums, ROUNDING, 0)
        agrees &= agrees.sum(axis=0) * 2 > np.isfinite(stated + sums).sum(axis=0)
        # Numbers that are round, recur or only equal the largest part add up easily by chance.
        agrees &= ~pd.DataFrame(stated).apply(pd.Series.duplicated).to_numpy()
        steps = np.gcd.reduce(np.round(amounts * 1e3).astype(int)).clip(1) / 1e3
        exactness = (np.abs(stated) - largest) / (2 * np.abs(stated - sums) + steps)
        found = np.log10(exactness[agrees].clip(1)).sum()
        # A total is likelier among many rows, at an end, and without a label.
        unlabelled = not labels[level].iloc[0]
        found += np.log10(np.nanmax(counts, initial=1)) + level[[0, -1]].any() + unlabelled
        if (exactness[agrees] > 1).any() and found >= least + times - 1:
            if times > 1:
                notes.doubt(
                    f'The rows that were kept add up to twice the total, so "{labels.name}" seems '
                    "to hold subtotals too, such as regions among districts; delete those rows."
                )
            return level, found
        close = np.isclose(stated, sums, UNLISTED, 0) & (np.abs(stated) > 1.5 * largest)
        if least == LIKELY and times == 1 and len(close) > 2 and close.all(axis=0).any():
            notes.doubt(
                f'{shown(labels[level][:1])} in "{labels.name}" is always close to the sum of the '
                "other rows, and was kept; delete its rows if it is their total."
            )
    return codes < 0, CERTAIN


def _keys(table: pd.DataFrame, totals: np.ndarray) -> np.ndarray:
    """The rows' groups by the first columns, such as the year, that give each total its own."""
    groups = np.zeros(len(table), int)
    for _, column in table.items():
        if len(set(groups[totals])) == totals.sum():
            break
        codes = column.factorize(use_na_sentinel=False)[0]
        if all(np.isin(codes[side], codes[~side]).mean() > 0.75 for side in (totals, ~totals)):
            groups = pd.factorize(groups * len(table) + codes)[0]
    return groups


def _compared(table: pd.DataFrame, totals: np.ndarray, groups: np.ndarray) -> list[np.ndarray]:
    """Each total's numbers other than 0, and the sum, count and largest of its group's rows."""
    amounts = table.select_dtypes("number").astype(float)
    parts, sizes = (each[~totals].groupby(groups[~totals]) for each in (amounts, amounts.abs()))
    found = [parts.sum(min_count=2), parts.count(), sizes.max()]
    found = [amounts[totals].replace(0, np.nan), *(each.reindex(groups[totals]) for each in found)]
    return [each.to_numpy(float) for each in found]
