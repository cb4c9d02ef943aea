"""How closely columns of any kind go together."""

import numpy as np
import pandas as pd
from scipy.stats import contingency

from shapley_core.data.columns import kind_of, to_numbers
from shapley_core.support.arrays import Floats, Ints


def coarse(column: pd.Series, most: int) -> Ints:
    """Codes from 0 for about `most` quantiles or common categories; blanks have their own."""
    if kind_of(column) != "category" and column.nunique() > most:
        column = pd.Series(np.ceil(pd.Series(to_numbers(column)).rank(pct=True) * most))
    codes = pd.factorize(column, use_na_sentinel=False)[0]
    by_frequency = np.argsort(np.argsort(-np.bincount(codes), kind="stable"))
    return np.minimum(by_frequency[codes], most)


def association(first: pd.Series, second: pd.Series) -> float:
    """From 0 to 1: the size of the rank correlation, or Cramér's V if either is a category."""
    if min(first.nunique(), second.nunique()) < 2:
        return 0.0
    if "category" in (kind_of(first), kind_of(second)):
        return _cramers_v(contingency.crosstab(coarse(first, 6), coarse(second, 6))[1])
    ranks = pd.DataFrame({"a": to_numbers(first), "b": to_numbers(second)}).corr("spearman")
    return float(np.nan_to_num(abs(ranks.iloc[0, 1])))


def _cramers_v(counts: Ints) -> float:
    """Less what chance alone gives, which in a small table is a lot."""
    test = contingency.chi2_contingency(counts, correction=False)
    most = counts.sum() * max(min(counts.shape) - 1, 1)
    return float(np.sqrt(max(test.statistic - test.dof, 0) / most))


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
