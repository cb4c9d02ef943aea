"""The column that names a unit with several rows: a patient, a firm, a country."""

import re

import numpy as np
import pandas as pd

from shapley_core.data.association import coarse
from shapley_core.data.columns import kind_of, to_numbers
from shapley_core.data.times import is_time
from shapley_core.support.arrays import Floats, Ints
from shapley_core.support.words import words_in

WHO = (
    "customer|client|patient|subject|participant|respondent|person|individual|user|member|student|"
    "pupil|employee|household|family|account|firm|company|animal|mouse|device|driver|player"
)
ID_NAME = re.compile(
    rf"(?i:(^|[\W_])(id|key|uuid)|({WHO})[\W_]?(id|no|nr|number|code))\W*$|[a-z]I[Dd]$"
)
WHO_NAME = re.compile(rf"(?i)({WHO})([\W_]?name)?")
OCCASION_WORD = re.compile(r"age|visit|trial|session|occasion|round|season|term|minutes?|cycles?")
MOST_ROWS, MOST_CELLS = 200_000, 5_000_000
FEWEST_UNITS, LARGEST_UNIT = 8, 0.2
REPEATING_ROWS = 0.2  # the fraction of rows that must repeat an ID
LEAST_CORRELATION = 0.05  # the target's intraclass correlation
REPEATED_KEYS, FILLED_GRID = 0.02, 0.3  # of a panel's units by its periods
SAMPLE_UNITS, SAMPLE_ROWS = 40, 8


def named_like_id(column: pd.Series) -> bool:
    """Whether the column is named like an ID, and its values repeat."""
    is_id = bool(ID_NAME.search(str(column.name)))
    if not ((is_id or WHO_NAME.fullmatch(str(column.name))) and _is_discrete(column)):
        return False
    sizes = column.value_counts()
    is_size = not is_id and sizes.max() > LARGEST_UNIT * sizes.sum()  # as of a "family"
    return FEWEST_UNITS <= (sizes > 0).sum() <= (1 - REPEATING_ROWS) * sizes.sum() and not is_size


def unit_columns(table: pd.DataFrame, target: Floats) -> list[str]:
    """The unit's column, and then any that only name it again. `table` lacks the target."""
    most = min(MOST_ROWS, MOST_CELLS // max(table.shape[1], 1))
    table, ranks = table.iloc[:most], pd.Series(target[:most]).rank().to_numpy()
    times = [name for name in table if is_time(table[name])]
    periods = [name for name in table if name in times or _names_occasions(name)]
    if not (candidates := [n for n in table if n not in periods and _is_discrete(table[n])]):
        return []
    codes = {name: pd.factorize(table[name])[0] for name in table}

    def is_unit(name: str) -> bool:
        own = codes[name]
        if not FEWEST_UNITS <= own.max() + 1 <= (own >= 0).sum() / 2:
            return False
        keys = [period for period in periods if _is_key(own, codes[period], table[period])]
        # Growth over time would hide how alike a unit's rows are.
        detrended = (_detrended(ranks, table[period]) for period in keys)
        if any(_intraclass_correlation(own, values) > LEAST_CORRELATION for values in detrended):
            return True
        return _intraclass_correlation(own, ranks) > LEAST_CORRELATION and (
            bool(keys) or _has_traits(table, codes, name)
        )

    named = [name for name in candidates if named_like_id(table[name])]
    found = [name for name in candidates if name in named or is_unit(name)]
    if not found:
        return []
    # Of patients within clinics, the patients: theirs are the rows that are most alike.
    unit = max(found, key=lambda n: (codes[n].max(), n in named, kind_of(table[n]) == "category"))
    same = (name for name in candidates if np.array_equal(codes[name], codes[unit]))
    return [unit, *(n for n in same if n != unit and kind_of(table[n]) == "category")]


def _names_occasions(name: str) -> bool:
    return any(map(OCCASION_WORD.fullmatch, words_in(name)[-1:]))


def _is_discrete(column: pd.Series) -> bool:
    kind = kind_of(column)
    return kind == "category" or (kind == "number" and not (column.iloc[:2_000] % 1 > 0).any())


def _intraclass_correlation(units: Ints, values: Floats) -> float:
    """How alike the values of one unit are, by the one-way analysis of variance."""
    known = (units >= 0) & ~np.isnan(values)
    units, values = np.unique(units[known], return_inverse=True)[1], values[known]
    sizes = np.bincount(units)
    if not 1 < len(sizes) < len(values) or not np.ptp(values):
        return 0.0
    means = np.bincount(units, values) / sizes
    within = np.square(values - means[units]).sum() / (len(values) - len(sizes))
    between = sizes @ np.square(means - values.mean()) / (len(sizes) - 1)
    return float((between - within) / (between + (sizes.mean() - 1) * within))


def _detrended(ranks: Floats, period: pd.Series) -> Floats:
    """The ranks, less the mean of the rows at about the same time."""
    return ranks - pd.Series(ranks).groupby(coarse(period, 20)).transform("mean").to_numpy()


def _is_key(units: Ints, periods: Ints, times: pd.Series) -> bool:
    """Whether each unit has one row for each period, or a run of rows at times of its own."""
    n_units, n_periods = units.max() + 1, periods.max() + 1
    if n_periods > 1 and len(units) >= FILLED_GRID * n_units * n_periods:
        pairs = pd.Series((units + 1) * (n_periods + 1) + periods)
        return bool(pairs.duplicated().mean() < REPEATED_KEYS)
    same = np.diff(units) == 0
    if kind_of(times) == "category" or (~same).sum() >= n_units or len(units) < 3 * n_units:
        return False
    rises = np.diff(to_numbers(times)) > 0
    return bool(rises[same].mean() > 1 - REPEATED_KEYS and rises[~same].mean() < 0.5)


def _has_traits(table: pd.DataFrame, codes: dict[str, Ints], name: str) -> bool:
    """Whether it fixes two varied columns, or one of decimals, as a customer fixes age and town.

    Its own label does not count, nor a band or another unit of it.
    """
    own = codes[name]
    sizes = np.bincount(own + 1)[1:]
    commonest = np.argsort(-sizes, kind="stable")[: min((sizes > 1).sum(), SAMPLE_UNITS)]
    if len(commonest) < FEWEST_UNITS:
        return False
    members = [np.flatnonzero(own == unit) for unit in commonest]
    members = [rows[:: 1 + len(rows) // SAMPLE_ROWS] for rows in members]
    rows, firsts = np.concatenate(members), np.array([each[0] for each in members])
    beside, count = firsts.repeat(list(map(len, members))), 0
    if is_number := kind_of(table[name]) == "number":
        firsts = firsts[np.argsort(to_numbers(table[name].iloc[firsts]))]
    for other, held in codes.items():
        if other == name or (held[rows] != held[beside]).any():
            continue
        values, seen = table[other].iloc[firsts], held[firsts]
        n_values = len(np.unique(seen))
        if kind_of(values) == "category":  # a label has one value for each, and a band one run
            follows = n_values == len(seen) or (is_number and (np.diff(seen) != 0).sum() < n_values)
        else:
            follows = is_number and (np.diff(np.diff(to_numbers(values)) >= 0).sum() < 2)
        if not follows and np.bincount(seen + 1).max() < 0.8 * len(seen):
            count += 1 if _is_discrete(values) else 2
    return count >= 2
