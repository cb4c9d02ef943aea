"""Columns that stand in for each other, and so split the credit that one of them would get."""

import numpy as np
import pandas as pd

from shapley_core.data.association import associations
from shapley_core.support.arrays import some_rows

OVERLAP = 0.8  # the least association between any two columns of a group
SAME = 0.85  # a column with one value in this share of the rows has little credit to split
SAMPLE_ROWS = 2_000
MOST_GROUPS = 6


def overlapping(table: pd.DataFrame, columns: list[str]) -> dict[str, list[str]]:
    """Groups by a proposed name, the largest and closest first."""
    rows = table[columns].iloc[some_rows(len(table), SAMPLE_ROWS)]
    columns = [c for c in columns if rows[c].value_counts(dropna=False).max() < SAME * len(rows)]
    if len(columns) < 3:  # or one group could be all that there is
        return {}
    closeness = associations(rows[columns])
    groups = [[at] for at in range(len(columns))]
    pairs = np.argwhere(np.triu(closeness >= OVERLAP, 1))
    for pair in pairs[np.argsort(-closeness[tuple(pairs.T)], kind="stable")].tolist():
        first, second = (next(group for group in groups if at in group) for at in pair)
        if first is not second and (closeness[np.ix_(first, second)] >= OVERLAP).all():
            groups = [g for g in groups if g not in (first, second)] + [sorted(first + second)]
    groups = [group for group in groups if 1 < len(group) < len(columns)]
    groups.sort(key=lambda group: -closeness[np.ix_(group, group)].sum())
    named = ([columns[at] for at in group] for group in groups[:MOST_GROUPS])
    return {_name(names): names for names in named}


def _name(columns: list[str]) -> str:
    joined = " + ".join(columns)
    return joined if len(joined) <= 40 else f"{columns[0]} + {len(columns) - 1} like it"
