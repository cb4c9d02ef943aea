"""Columns that are ratings on one scale, as in a survey."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from shapley_core.data.columns import coded_levels, kind_of, places_in, steps_of, to_numbers
from shapley_core.data.scales import graded_steps, is_answer, scale_steps
from shapley_core.support.arrays import Floats
from shapley_core.support.words import words_in

FEWEST_ITEMS, FEWEST_STEPS, MOST_STEPS = 3, 3, 11
FEWEST_UNKNOWN_STEPS = 5
SCALES = [(low, top) for top in (4, 5, 6, 7, 9, 10) for low in (1, 0)] + [(-2, 2), (-3, 3), (-5, 5)]
NO_RATING = re.compile(  # a count, a code or a trait of the person, which is small and whole too
    r"age|region|educ\w*|income|children|kids|count|num|number|n|id|code|group|class|type|wave"
    r"|(year|month|week|day|hour|visit|bedroom|bathroom|floor|car|member)s|year|month|weekday"
    r"|time|household|expo(sure)?"
)


@dataclass(frozen=True)
class Ratings:
    columns: list[str]
    low: int
    high: int
    steps: tuple[str, ...] = ()  # the answers that 1, 2, 3... stand for, if they are words

    def of(self, table: pd.DataFrame) -> Floats:
        """The ratings as (rows, columns). An answer off the scale is NaN."""
        if not self.steps:
            return np.column_stack([to_numbers(table[name]) for name in self.columns])
        places = np.column_stack([places_in(table[name], self.steps) for name in self.columns])
        return np.where(places < 0, np.nan, places + 1)


def ratings_in(table: pd.DataFrame) -> Ratings | None:
    """The most columns that share a scale, if they are three or more."""
    found = [*_in_numbers(table), *_in_words(table)]
    best = max(found, key=lambda ratings: len(ratings.columns), default=None)
    return best if best and len(best.columns) >= FEWEST_ITEMS else None


def is_rating(column: pd.Series) -> bool:
    """Whether the column alone could be one: a few small whole numbers, not named as a count."""
    if kind_of(column) != "number" or not np.fmin.reduce(values := to_numbers(column)) >= -5:
        return False
    if np.nanmax(values) > 10 or any(map(NO_RATING.fullmatch, words_in(str(column.name)))):
        return False
    distinct = np.unique(values[~np.isnan(values)])
    return len(distinct) >= FEWEST_STEPS and not (distinct % 1).any()


def _in_numbers(table: pd.DataFrame) -> list[Ratings]:
    ends = {name: (own.min(), own.max()) for name, own in table.items() if is_rating(own)}
    found = []
    for low, high in SCALES:
        near = high - (1 if high < 9 else 2)  # nobody may have given a poor item the top mark
        within = {n: pair for n, pair in ends.items() if low <= pair[0] and near <= pair[1] <= high}
        lows, highs = (Counter(pair[end] for pair in within.values()) for end in (0, 1))
        if lows[low] + lows[low + 1] and highs[high] >= max(2, len(within) / 2):
            found.append(Ratings(list(within), low, high))
    return found


def _in_words(table: pd.DataFrame) -> list[Ratings]:
    texts = [name for name, own in table.items() if kind_of(own) == "category"]
    few = (name for name in texts if table[name].nunique() <= 2 * MOST_STEPS)
    steps = {name: own for name in few if (own := _steps(table[name]))}
    return [
        Ratings([name for name in steps if set(steps[name]) <= set(scale)], 1, len(scale), scale)
        for scale in sorted(dict.fromkeys(steps.values()), key=len, reverse=True)
        if len(scale) <= MOST_STEPS
    ]


def _steps(column: pd.Series) -> tuple[str, ...]:
    """A known scale, or a long one that the file puts in order. Yes, no and maybe is neither."""
    levels = coded_levels(column)
    if scale_steps(tuple(levels)):
        return tuple(graded_steps(levels))
    steps = tuple(filter(is_answer, steps_of(column)))
    return steps if len(steps) >= FEWEST_UNKNOWN_STEPS else ()
