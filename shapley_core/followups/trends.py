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
MOST_LEVELS, MOST_TIMES, RUN = 12, 10_000, 500


@dataclass(frozen=True, eq=False)
class Series:
    """A run's table as averages at each time, in order."""

    target: Floats  # (times, outputs)
    terms: list[Floats]  # by feature, (times, terms)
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
        marks = [all(_marks_time(averaged(terms)) for terms in own) for own in by_feature]
        terms = [averaged(np.hstack(own)) for own in by_feature]
        outputs = averaged(target[:, 1:] if result.has_classes else target)
        return cls(outputs, terms, np.array(wanders), np.array(wanders) & marks)

    def p_value(self, feature: int, beside: list[int]) -> float:
        """The chance that an unrelated feature would add as much to those `beside` it."""
        others = np.hstack([self.target[:, :0], *(self.terms[other] for other in beside)])
        p_values = [_score_test(output, self.terms[feature], others) for output in self.target.T]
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
    is_clock = (steps[:, 0] > 0).all() and steps[:, 0].std() < 0.1 * steps[:, 0].mean()
    return bool(is_clock or (np.abs(steps) > 1e-9).any(axis=1).mean() < SELDOM)


def _filtered(values: Floats, memory: float) -> Floats:
    """Each time's departure from a moving average of those before, less any steady drift."""
    steps = np.diff(values, axis=0)
    filtered = scipy.signal.lfilter([1], [1, -memory], steps - steps.mean(axis=0), axis=0)
    return filtered - filtered.mean(axis=0)


def _left_over(values: Floats, others: Floats) -> Floats:
    return values - others @ np.linalg.lstsq(others, values, rcond=1e-8)[0]


def _score_test(target: Floats, own: Floats, others: Floats) -> float:
    table = np.column_stack([target, own, others])
    table /= np.maximum(table.std(axis=0), 1e-300)
    first = 1 + own.shape[1]
    fits = (_filtered(table, memory) for memory in MEMORIES)
    table = min(fits, key=lambda each: np.square(_left_over(each[:, 0], each[:, 1:])).sum())
    left = _left_over(table[:, :first], table[:, first:])
    directions, sizes, _ = np.linalg.svd(left[:, 1:], full_matrices=False)
    scores = directions[:, sizes > 1e-6] * left[:, :1]
    if not scores.any():
        return 1.0
    # Neighbouring scores are summed first, so that what the filter missed widens the variance.
    centred = scores - scores.mean(axis=0)
    paired = (centred[1:] + centred[:-1]) / np.sqrt(2)
    total, (n, width) = scores.sum(axis=0), scores.shape
    plain = np.square(left[:, 0]).sum() / max(n - 1 - others.shape[1], 1)
    statistic = min(total @ np.linalg.pinv(paired.T @ paired) @ total, total @ total / plain)
    return float(scipy.special.chdtrc(width, statistic))
