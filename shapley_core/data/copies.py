"""Rows that repeat other rows: exactly, with a little noise, or as a mixture of two."""

import numpy as np
import pandas as pd
import scipy

from shapley_core.data.columns import kind_of, to_numbers
from shapley_core.support.arrays import Floats, Ints, Mask, some_rows

COPY_OF, ORIGINAL = "copy of row", "original row"  # the columns that are worked out from these
COPIED_ROWS, BY_CHANCE = 0.08, 0.002  # the least fraction of copies, and the most in shuffled rows
NEAR_ROWS, GAP = 0.15, 5  # that many rows' nearest others must be this much nearer than the rest
MOST_NEAR_COPIES = 30  # of one row
MIXED_ROWS, MIXED_NEIGHBOURS = 0.2, 128  # the least fraction of a class
FEWEST_MEASURES, MOST_MEASURES, FEWEST_VALUES = 3, 30, 20
PROBES, PROBED_CELLS = 120, 4_000_000
MOST_SHUFFLED_CELLS = 2_000_000


def first_copies(features: pd.DataFrame, target: Floats) -> Ints:
    """The position of the first row that each is a copy or a near copy of, or else its own."""
    if (firsts := _near_copies(features, target)) is not None:
        return firsts
    positions = np.arange(len(features))
    if any(features[name].nunique() > (1 - COPIED_ROWS) * len(features) for name in features):
        return positions
    hashes = pd.util.hash_pandas_object(features, index=False).to_numpy()
    _, firsts, groups = np.unique(hashes, return_index=True, return_inverse=True)
    copied = firsts[groups] != positions
    is_deliberate = (copied & (target == target[firsts[groups]])).sum() >= max(
        COPIED_ROWS * len(copied), 10
    )
    return (
        firsts[groups] if is_deliberate and _chance_copy_rate(features) <= BY_CHANCE else positions
    )


def mixtures(features: pd.DataFrame, classes: Ints) -> Mask:
    """The rows that lie on a line between two others of their class, as SMOTE makes them."""
    found = np.zeros(len(features), bool)
    points, rounding = _measures(features)
    if points.shape[1] < FEWEST_MEASURES:
        return found
    for rows in (np.flatnonzero(classes == each) for each in np.unique(classes)):
        own = points[rows]
        if len(own) >= FEWEST_VALUES and _has_mixtures(own, rounding):
            tree = scipy.spatial.KDTree(own)
            for part in np.array_split(np.arange(len(own)), 1 + len(own) // 500):
                nearest = tree.query(own[part], min(MIXED_NEIGHBOURS + 1, len(own)))[1]
                found[rows[part]] = _between(own[part], own[nearest], rounding)
    return found


def repeats(rows: pd.DataFrame, table: pd.DataFrame) -> Mask:
    """Which of `rows` equal a row of `table` in all its columns, where that is rare by chance."""
    known, others = (
        pd.util.hash_pandas_object(_comparable(frame[table.columns]), index=False)
        for frame in (table, rows)
    )
    found = others.isin(known).to_numpy()
    return found & (found.any() and _chance_copy_rate(table) <= BY_CHANCE)


def _comparable(table: pd.DataFrame) -> pd.DataFrame:
    """The table in types that hash alike, which 1 and 1.0, or dates of two precisions, do not."""
    return pd.DataFrame(
        {
            name: column.astype("str") if kind_of(column) == "category" else to_numbers(column) + 0
            for name, column in table.reset_index(drop=True).items()
        }
    )


def _chance_copy_rate(table: pd.DataFrame) -> float:
    """The fraction of rows that are copies once each column is shuffled."""
    rows = table.iloc[: MOST_SHUFFLED_CELLS // table.shape[1]]
    codes = np.array([pd.factorize(rows[name])[0] for name in rows])
    shuffled = pd.DataFrame(np.random.default_rng(0).permuted(codes, axis=1).T)
    return float(pd.util.hash_pandas_object(shuffled, index=False).duplicated().mean())


def _measures(features: pd.DataFrame) -> tuple[Floats, float]:
    """The finely measured columns in standard deviations, and how far rounding can move a row."""
    sample, steps = features.iloc[some_rows(len(features), 1_000)], []
    columns: list[Floats] = []
    for name in features:
        if kind_of(sample[name]) == "number" and sample[name].nunique() >= FEWEST_VALUES:
            values, seen = to_numbers(features[name]), to_numbers(sample[name].dropna())
            if not (np.abs(values) > 1e100).any() and len(columns) < MOST_MEASURES:
                columns.append(np.nan_to_num(values - seen.mean()) / seen.std())
                decimals = next((d for d in range(7) if (seen == seen.round(d)).all()), 7)
                steps.append(max(10.0**-decimals / seen.std(), 1e-6))
    return np.array(columns).T.reshape(len(features), -1), float(np.linalg.norm(steps))


def _sampled_neighbours(points: Floats, count: int) -> tuple[Ints, Ints]:
    """A few rows, and the `count` nearest rows to each besides itself, as (probes, neighbours)."""
    probes = some_rows(len(points), int(np.clip(PROBED_CELLS // len(points), 40, PROBES)))
    squares = np.square(points).sum(axis=1) - 2 * points[probes] @ points.T
    squares[np.arange(len(probes)), probes] = np.inf
    count = min(count, len(points) - 1)
    return probes, np.argpartition(squares, count - 1, axis=1)[:, :count]


def _has_mixtures(points: Floats, rounding: float) -> bool:
    """Whether far more rows line up than do by chance, once moved a little or shuffled."""
    random = np.random.default_rng(0)

    def rate(table: Floats, moved: float = 0) -> float:
        probes, nearest = _sampled_neighbours(table, MIXED_NEIGHBOURS)
        shifts = moved * (table[random.choice(len(table), len(probes))] - table.mean(axis=0))
        return float(_between(table[probes] + shifts, table[nearest], rounding).mean())

    if (found := rate(points)) < MIXED_ROWS:
        return False
    return found > 20 * max(rate(points, 10 * rounding), rate(random.permuted(points, axis=0)))


def _between(points: Floats, neighbours: Floats, rounding: float) -> Mask:
    """Whether each point lies within `rounding` of a line that joins two of its neighbours."""
    offsets = neighbours - points[:, None]
    squares = np.square(offsets).sum(axis=2)
    # Rows that differ in one column alone are always in line.
    far = (squares > (20 * rounding) ** 2) & ((offsets != 0).sum(axis=2) >= FEWEST_MEASURES)
    # With offsets a and b and a margin r, that is when r² - a·b > sqrt((a² - r²) (b² - r²)).
    scales = np.where(far, squares - rounding**2, np.inf)[:, :, None] ** -0.5
    first, second = (np.dstack([sign * offsets * scales, rounding * scales]) for sign in (1, -1))
    return (first @ second.mT).max(axis=(1, 2)) > 1


def _near_copies(features: pd.DataFrame, target: Floats) -> Ints | None:
    points, n_rows = _measures(features)[0], len(features)
    if points.shape[1] < FEWEST_MEASURES or n_rows < 2 * FEWEST_VALUES:
        return None
    coarse = [name for name in features if features[name].iloc[:1_000].nunique() < FEWEST_VALUES]
    levels = np.array([pd.factorize(features[name])[0] for name in coarse]).reshape(-1, n_rows).T
    probes, nearest = _sampled_neighbours(points, min(MOST_NEAR_COPIES + 1, n_rows // 10))
    distances = np.linalg.norm(points[nearest] - points[probes, None], axis=2)
    twins = nearest[np.arange(len(probes)), distances.argmin(axis=1)]
    distances.sort(axis=1)
    gaps = (distances[:, 1:] > GAP * distances[:, :-1]) & (distances[:, :1] > 0)
    copied = np.flatnonzero(gaps.any(axis=1) & (levels[probes] == levels[twins]).all(axis=1))
    if len(copied) < max(NEAR_ROWS * len(probes), 8):
        return None
    differences = pd.Series(target[probes] - target[twins]).iloc[copied]
    if not np.square(differences).mean() < np.nanvar(target):  # half of what any two rows give
        return None
    last = gaps[copied].argmax(axis=1)
    radius = np.sqrt(np.median(distances[copied, last]) * np.median(distances[copied, last + 1]))
    points = np.hstack([points, 2 * radius * levels])  # another level is out of reach
    reach, others = scipy.spatial.KDTree(points).query(points, 8, distance_upper_bound=radius)
    pairs = np.nonzero(np.isfinite(reach))[0], others[np.isfinite(reach)]
    graph = scipy.sparse.coo_array((np.ones(len(pairs[0])), pairs), (n_rows, n_rows))
    groups = scipy.sparse.csgraph.connected_components(graph, directed=False)[1]
    if np.bincount(groups).max() > max(MOST_NEAR_COPIES, n_rows / 10):  # a dense heap, not copies
        return None
    return np.unique(groups, return_index=True)[1][groups]
