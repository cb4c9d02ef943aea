"""Turns the settings into the rows that train, the rows that are predicted, and their rule."""

from dataclasses import dataclass

import numpy as np

from shapley_core.errors import ShapleyError, quoted
from shapley_core.limits import MIN_ROWS
from shapley_core.refit.evaluation import N_FOLDS, NO_UNIT, Evaluation
from shapley_core.refit.problem import class_order
from shapley_core.request import Settings
from shapley_core.support.arrays import Floats, Ints, Mask
from shapley_core.support.words import counted

FEWEST_GROUPS = 3


@dataclass(frozen=True, eq=False)
class Rows:
    """What decides a row's part, for the table's rows and then any other rows."""

    target: Floats  # (rows, outputs); NaN where it is not known
    groups: Ints | None
    times: Floats | None
    weights: Floats

    @property
    def known(self) -> Mask:
        """Which rows can be learnt from or scored."""
        known = ~np.isnan(self.target[:, 0]) & (self.weights > 0)
        return known if self.times is None else known & ~np.isnan(self.times)


def training_rows(rows: Rows, usable: Ints, settings: Settings) -> Ints:
    """The rows to learn from: all usable ones, or all but the test part of a split."""
    if len(usable) < MIN_ROWS:
        raise ShapleyError(
            f"Only {counted(len(usable), 'row')} can be learnt from, with a target and any time "
            f"and weight. At least {MIN_ROWS} are needed."
        )
    if rows.groups is not None and (count := len(np.unique(rows.groups[usable]))) < FEWEST_GROUPS:
        raise ShapleyError(
            f"{quoted(settings.hold_out_by)} makes {counted(count, 'group')}, too few to hold "
            f"some out. At least {FEWEST_GROUPS} are needed."
        )
    if settings.evaluation != "split":
        return usable
    n_test = round(len(usable) * settings.test_fraction)
    if 2 <= n_test < len(usable):
        n_test = int((tested := _test_part(rows, usable, n_test, settings)).sum())
    if n_test < 2 or len(usable) - n_test < MIN_ROWS:
        raise ShapleyError(
            f"A test fraction of {settings.test_fraction:g} leaves "
            f"{counted(len(usable) - n_test, 'row')} to train on and {n_test:,} to test. "
            "Change it, or use the held-out evaluation."
        )
    return usable[~tested]


def evaluation_of(rows: Rows, train: Ints, query: Ints, settings: Settings) -> Evaluation:
    groups = np.arange(len(rows.target)) if rows.groups is None else rows.groups
    present, units = np.unique(groups[train], return_inverse=True)
    unit_of_group = np.full(groups.max() + 1, NO_UNIT)
    # With a time alone, a row's own period already keeps it from its models.
    if settings.evaluation != "in-sample" and (rows.groups is not None or rows.times is None):
        unit_of_group[present] = np.arange(len(present))
    periods, query_periods = np.zeros_like(train), np.ones_like(query)
    if rows.times is not None:
        starts = _period_starts(rows.times[train], settings)
        placed = np.where(np.isnan(rows.times), 0, np.searchsorted(starts, rows.times, "right"))
        periods, query_periods = placed[train], placed[query]
    stratified = rows.target.shape[1] > 1 and rows.groups is None and rows.times is None
    classes = rows.target[train].argmax(axis=1) if stratified else None
    query_units = unit_of_group[groups[query]]
    return Evaluation(units, periods, query_units, query_periods, classes, int(settings.seed))


def has_earlier_rows(evaluation: Evaluation) -> Mask:
    """Which query rows have enough rows before them, outside their own unit, to learn from."""
    enough = np.zeros(len(evaluation.query_units), bool)
    for train, query in evaluation.splits:
        enough[query] = len(train) >= MIN_ROWS
    return enough


def _period_starts(times: Floats, settings: Settings) -> Floats:
    """Periods of about equal size that never part equal times, then one for the future."""
    ordered, future = np.sort(times), np.nextafter(times.max(), np.inf)
    if settings.evaluation == "split":
        return np.array([future])
    later = ordered[ordered > ordered[MIN_ROWS - 1]]
    if not len(later):
        raise ShapleyError(
            f'No row has {MIN_ROWS} others before it in "{settings.time}", so none can be '
            "predicted from earlier ones. Choose a column with more different times."
        )
    size = max(len(ordered) // (N_FOLDS + 1), 1)
    starts = ordered[len(ordered) - size * np.arange(1, N_FOLDS + 1)]
    return np.append(np.unique(np.maximum(starts, later[0])), future)


def _test_part(rows: Rows, usable: Ints, n_test: int, settings: Settings) -> Mask:
    """The latest rows; else whole groups at random; else random rows of each class in turn."""
    random = np.random.default_rng(settings.seed)
    if rows.times is not None:
        return _top(rows.times[usable], n_test)
    if rows.groups is not None:
        return _top(random.permutation(rows.groups.max() + 1)[rows.groups[usable]], n_test)
    target, shuffled = rows.target[usable], random.permutation(len(usable))
    classes = target[:, class_order(target)].argmax(axis=1)
    by_class = shuffled[np.argsort(classes[shuffled], kind="stable")]
    tested = by_class[((np.arange(n_test) + 0.5) * len(usable) / n_test).astype(int)]
    return np.isin(np.arange(len(usable)), tested)


def _top(keys: np.ndarray, count: int) -> Mask:
    """Mark about `count` of the largest keys, without parting equal ones."""
    distinct, repeats = np.unique(keys, return_counts=True)
    from_here = len(keys) - (repeats.cumsum() - repeats)
    first = 1 + np.abs(from_here[1:] - count).argmin() if len(distinct) > 1 else 0
    return keys >= distinct[first]
