"""Verdicts in a series, where any two columns that wander go together by chance.

Such a feature is real only if its changes go with the target's. The target's noise is taken to be
a random walk plus white noise, both are filtered out (generalised least squares), and a robust
score test asks whether the feature adds anything, alone or beside the strongest others.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from shapley_core.data.association import coarse
from shapley_core.data.columns import kind_of, to_numbers
from shapley_core.data.outcome import target_in
from shapley_core.data.times import clock, persistence
from shapley_core.explanation import Explanation
from shapley_core.followups.replay import remembered
from shapley_core.support.arrays import Floats, Mask

WANDERING_TARGET, WANDERING = 0.25, 0.5  # correlations between neighbours in time
MEMORIES = 0, 0.3, 0.5, 0.7, 0.8  # of the filter; with none it takes plain differences
SELDOM = 0.1  # of the steps in time, at which a feature changes
RETURNS = 6  # changes for each of its values, after which even such a feature can be tested
MOST_LEVELS, MOST_TIMES, RUN = 12, 10_000, 500


@dataclass(frozen=True, eq=False)
class Series:
    """A run's table as the changes in its averages at each time."""

    target: Floats  # (memories, steps in time, outputs), filtered
    terms: list[Floats]  # the same for each feature's terms
    wanders: Mask  # by feature
    marks_time: Mask  # by feature: it changes too seldom, or too evenly, to be tested

    @classmethod
    def of(cls, result: Explanation) -> "Series | None":
        """The run's series; None unless it goes by time and its target wanders."""
        table, settings = result.request.table, result.request.settings
        if not (time := settings.time or settings.series):
            return None
        times, target = clock(table, time), target_in(table, settings, result.output_names)
        known = ~np.isnan(times + target[:, 0])
        table, times, target = table[known], times[known], target[known]
        if max(persistence(times, output) for output in target.T) < WANDERING_TARGET:
            return None
        places = np.unique(times, return_inverse=True)[1]
        used = places // RUN % (1 + places.max() // MOST_TIMES) == 0

        _, places, counts = np.unique(places[used], return_inverse=True, return_counts=True)

        def averaged(values: Floats) -> Floats:
            return np.column_stack([np.bincount(places, own) / counts for own in values[used].T])

        by_feature = [[_terms(table[name]) for name in own] for own in settings.features.values()]
        wanders = [any(_wanders(times, terms) for terms in own) for own in by_feature]
        means = [list(map(averaged, own)) for own in by_feature]
        marks = [all(map(_marks_time, own)) for own in means]
        terms = [_filtered(np.hstack(own)) for own in means]
        outputs = _filtered(averaged(target[:, 1:] if result.has_classes else target))
        return cls(outputs, terms, np.array(wanders), np.array(wanders) & marks)

    def p_value(self, feature: int, beside: list[int]) -> float:
        """The chance that an unrelated feature would add as much to those `beside` it."""
        terms = [self.terms[each] for each in (feature, *beside)]
        tables = (np.dstack([output.T, *terms]) for output in self.target.T)
        p_values = [_score_test(table, 1 + terms[0].shape[2]) for table in tables]
        return min(p_values) * len(p_values)


def level_markers(result: Explanation) -> list[str]:
    """Features such as a year or a season, which help only by telling when the level moved."""
    if result.real is None or not (series := _series(result)):
        return []
    helps = np.nan_to_num(result.scores.shares) > max(result.drift, 0) + 0.01
    marks = series.marks_time & result.is_noise & helps
    return [result.feature_names[feature] for feature in result.ranking(0) if marks[feature]]


_series = remembered(Series.of)


def _terms(column: pd.Series) -> Floats:
    """A line and a bend, or a marker for each common level."""
    if kind_of(column) == "category":
        return np.eye(MOST_LEVELS + 1)[coarse(column, MOST_LEVELS)]
    values = to_numbers(column)
    values = np.nan_to_num(values - pd.Series(values).median())
    return np.column_stack([values, np.abs(values)])


def _wanders(times: Floats, terms: Floats) -> bool:
    return any(persistence(times, term) > WANDERING for term in terms.T[:3])


def _marks_time(terms: Floats) -> bool:
    steps = np.diff(terms, axis=0)
    if (steps[:, 0] > 0).all() and steps[:, 0].std() < 0.1 * steps[:, 0].mean():  # a clock
        return True
    changes = (np.abs(steps) > 1e-9).any(axis=1)
    is_seldom = changes.mean() < SELDOM
    return bool(is_seldom and changes.sum() < RETURNS * len(np.unique(terms.round(9), axis=0)))


def _filtered(values: Floats) -> Floats:
    """Each time's departure from a moving average of those before, less any steady drift.

    It is in standard deviations of the values, for each of the MEMORIES along a new first axis.
    """
    steps = np.diff(values, axis=0) / np.maximum(values.std(axis=0), 1e-300)
    steps -= steps.mean(axis=0)
    bands = (np.outer([1, -memory], np.ones(len(steps))) for memory in MEMORIES)
    filtered = np.array([scipy.linalg.solve_banded((1, 0), band, steps) for band in bands])
    return filtered - filtered.mean(axis=1, keepdims=True)


def _left_over(values: Floats, others: Floats) -> Floats:
    return values - others @ np.linalg.lstsq(others, values, rcond=1e-8)[0]


def _score_test(tables: Floats, first: int) -> float:
    """`tables` hold the target, the feature's terms and, from column `first`, any others'."""
    table = min(tables, key=lambda each: np.square(_left_over(each[:, 0], each[:, 1:])).sum())
    left = _left_over(table[:, :first], table[:, first:])
    directions, sizes, _ = np.linalg.svd(left[:, 1:], full_matrices=False)
    scores = directions[:, sizes > 1e-6] * left[:, :1]
    if not scores.any():
        return 1.0
    # Neighbouring scores are summed first, so that what the filter missed widens the variance.
    centred = scores - scores.mean(axis=0)
    paired = (centred[1:] + centred[:-1]) / np.sqrt(2)
    total, (n, width) = scores.sum(axis=0), scores.shape
    plain = np.square(left[:, 0]).sum() / max(n - 1 - (table.shape[1] - first), 1)
    statistic = min(total @ np.linalg.pinv(paired.T @ paired) @ total, total @ total / plain)
    return float(scipy.special.chdtrc(width, statistic))
