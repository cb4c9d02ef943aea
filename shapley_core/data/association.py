"""How closely columns of any kind go together, and which stand in for each other."""

import numpy as np
import pandas as pd
import scipy

from shapley_core.data.columns import kind_of, to_numbers
from shapley_core.support.arrays import Floats, Ints, some_rows

COARSE_LEVELS = 6
OVERLAP = 0.8  # the least association between any two columns of a group
SAME = 0.85  # a column with one value in this fraction of the rows has little credit to split
SAMPLE_ROWS = 2_000
MOST_GROUPS = 6


def coarse(column: pd.Series, most: int) -> Ints:
    """Codes from 0 for about `most` quantiles or common categories; blanks have their own."""
    if kind_of(column) != "category" and column.nunique() > most:
        column = pd.Series(np.ceil(pd.Series(to_numbers(column)).rank(pct=True) * most))
    codes = pd.factorize(column, use_na_sentinel=False)[0]
    by_frequency = np.argsort(np.argsort(-np.bincount(codes), kind="stable"))
    return np.minimum(by_frequency[codes], most)


def associations(table: pd.DataFrame) -> Floats:
    """The association of each pair, from 0 to 1: a rank correlation's size, or Cramér's V."""
    columns = [column for _, column in table.items()]
    is_number = np.array([kind_of(column) != "category" for column in columns])
    found = np.zeros((len(columns), len(columns)))
    if not is_number.all():
        found = _cramers_v([coarse(column, COARSE_LEVELS) for column in columns])
    ranks = pd.DataFrame({at: to_numbers(columns[at]) for at in np.flatnonzero(is_number)}).rank()
    related = ranks.corr(min_periods=max(len(table) // 2, 3)).abs().fillna(0)
    found[np.ix_(is_number, is_number)] = related.to_numpy()
    return found


def _cramers_v(columns: list[Ints]) -> Floats:
    """Cramér's V of each pair, less what chance alone gives, which in a small table is a lot."""
    n, width = len(columns[0]), COARSE_LEVELS + 1
    marks = np.hstack([np.eye(width)[codes] for codes in columns])
    sizes = marks.sum(axis=0)
    scaled = marks / np.sqrt(np.maximum(sizes, 1))
    squares = np.square(scaled.T @ scaled).reshape(len(columns), width, len(columns), width)
    freedom = (sizes > 0).reshape(-1, width).sum(axis=1) - 1
    beyond_chance = squares.sum(axis=(1, 3)) - 1 - np.outer(freedom, freedom) / n
    return np.sqrt(np.maximum(beyond_chance, 0) / np.maximum(np.minimum.outer(freedom, freedom), 1))


def spread_explained(values: Floats, along: pd.Series, by: pd.Series) -> float:
    """How much of the values' scatter at a given `along` is sorted out by knowing `by` too."""
    bands = coarse(along, 12)
    scatter = values - pd.Series(values).groupby(bands).transform("mean").to_numpy()
    if kind_of(along) != "category":  # take out the slope within each band as well
        x = pd.Series(to_numbers(along)).rank().fillna(0)
        x -= x.groupby(bands).transform("mean")
        slope = (x * scatter).groupby(bands).sum() / (x * x).groupby(bands).sum()
        scatter = scatter - x.to_numpy() * slope.fillna(0).to_numpy()[bands]
    cells = pd.Series(scatter).groupby([bands, coarse(by, 4)]).agg(["mean", "size"])
    by_chance = len(cells) * scatter.var()
    return float((cells["mean"] ** 2 * cells["size"]).sum() - by_chance)


def overlapping(table: pd.DataFrame, columns: list[str]) -> dict[str, list[str]]:
    """Groups of stand-ins by a proposed name, the largest and closest first: complete linkage."""
    rows = table[columns].iloc[some_rows(len(table), SAMPLE_ROWS)]
    columns = [c for c in columns if rows[c].value_counts(dropna=False).max() < SAME * len(rows)]
    if len(columns) < 3:  # or one group could be all that there is
        return {}
    closeness = associations(rows[columns])
    distances = 1 - closeness[np.triu_indices(len(columns), 1)].clip(0, 1)
    tree = scipy.cluster.hierarchy.linkage(distances, "complete")
    clusters = scipy.cluster.hierarchy.fcluster(tree, 1 - OVERLAP, "distance")
    groups = [np.flatnonzero(clusters == cluster) for cluster in np.unique(clusters)]
    groups = [group for group in groups if 1 < len(group) < len(columns)]
    groups.sort(key=lambda group: -closeness[np.ix_(group, group)].sum())
    named = ([columns[at] for at in group] for group in groups[:MOST_GROUPS])
    return {group_name(names): names for names in named}


def group_name(columns: list[str]) -> str:
    joined = " + ".join(columns)
    return joined if len(joined) <= 40 else f"{columns[0]} + {len(columns) - 1} like it"
