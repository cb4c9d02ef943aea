"""Signs that a target is better read in percentages, or as a rate. They are only suggestions."""

import re

import numpy as np
import pandas as pd

from shapley_core.data.columns import kind_of, to_numbers
from shapley_core.data.ratings import is_rating, ratings_in
from shapley_core.support.arrays import Floats, some_rows

SKEWED = 1.0
FEWEST_VALUES = 10
SAMPLE_ROWS = 20_000
EXPOSURE_NAME = re.compile(r"(?i)exposure|expo|(person|policy|p)[\W_]?(years|days|time)|at.?risk")
BANDS = 5
SPREAD = 4  # how many times larger the top band's exposure must be than the bottom one's
ELASTICITY_WITHIN = 0.25  # of 1, which is proportional
CLOSE = 0.7  # the least correlation of a count with an exposure that is not named as one


def suggests_log(target: pd.Series) -> bool:
    """Whether it is positive and strongly skewed to the right, and its logarithm much less so."""
    if kind_of(target) != "number":
        return False
    values = pd.Series(to_numbers(target)).dropna()
    if values.nunique() < FEWEST_VALUES or not 0 < values.min() < values.max() < 1e100:
        return False
    skew = values.skew()
    return bool(skew > SKEWED and abs(np.log(values).skew()) < skew / 2)


def likely_exposure(table: pd.DataFrame, target: str) -> str | None:
    """The column to which a count is nearly proportional, if there is one."""
    rows = table.iloc[some_rows(len(table), SAMPLE_ROWS)]
    if kind_of(rows[target]) != "number":
        return None
    counts = to_numbers(rows[target])
    known = np.isfinite(counts)
    if (counts[known] < 0).any() or (counts[known] % 1).any() or len(set(counts[known])) < 3:
        return None
    closeness, ratings = {}, ratings_in(rows)
    on_one_scale = ratings.columns if ratings else []
    for name in rows:
        if name in on_one_scale or (is_rating(rows[target]) and is_rating(rows[name])):
            continue  # ratings rise together, but none is an amount of exposure
        if name == target or kind_of(rows[name]) != "number" or not rows[name].min() >= 0:
            continue
        amounts = to_numbers(rows[name])
        both = known & (amounts > 0) & (amounts < 1e100)
        if both.sum() < max(0.8 * known.sum(), 4 * BANDS):
            continue
        count, amount = counts[both], amounts[both]
        if not (np.ptp(count) and np.ptp(amount)):
            continue
        correlation = np.corrcoef(count, amount)[0, 1]
        if EXPOSURE_NAME.fullmatch(name) and correlation > 0:
            return name
        if correlation > CLOSE and _proportional(count, amount):
            closeness[name] = correlation
    return max(closeness, key=closeness.__getitem__, default=None)


def _proportional(counts: Floats, amounts: Floats) -> bool:
    """Whether log mean count rises with a slope near 1 on log mean amount, over its bands."""
    if (counts >= amounts).all() and counts.sum() < 2 * amounts.sum():  # a part of a total
        return False
    bands = np.array_split(np.argsort(amounts, kind="stable"), BANDS)
    count, amount = np.array([[counts[band].mean(), amounts[band].mean()] for band in bands]).T
    if amount[-1] < SPREAD * amount[0] or (seen := count > 0).sum() < 3:
        return False
    slope = np.polyfit(np.log(amount[seen]), np.log(count[seen]), 1, w=np.sqrt(count[seen]))[0]
    return bool(abs(slope - 1) < ELASTICITY_WITHIN)
