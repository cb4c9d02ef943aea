"""Columns as a plain matrix, for models that take neither categories nor blanks."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from shapley_core.data.columns import UNSEEN
from shapley_core.errors import ShapleyError
from shapley_core.limits import MAX_DESIGN_CELLS
from shapley_core.refit.problem import Column, Problem
from shapley_core.support.arrays import Floats, Ints, Mask

EXTREME = 1e-4


@dataclass(frozen=True)
class Style:
    spread_categories: bool = True  # one 0/1 term per category
    fill_blanks: bool = True  # with the mean, plus a 0/1 term that marks them
    standardise: bool = False
    rescale_extremes: bool = False  # only the columns that single precision would lose


def extreme_scale(values: Floats) -> tuple[float, float] | None:
    """A centre and a spread for values that are tiny, or nearly all offset; None for the rest."""
    distinct = np.unique(values[~np.isnan(values)])
    if len(distinct) < 2:
        return None
    low, centre, high = np.percentile(distinct, [25, 50, 75]).tolist()
    return (centre, high - low) if high - low < EXTREME * max(abs(centre), 1) else None


def width(column: Column) -> int:
    """The most terms that a column can become."""
    return max(column.levels, 1) + int(np.isnan(column.train).any())


def check_size(problem: Problem) -> None:
    terms = sum(map(width, problem.columns))
    if terms * max(len(problem.target), problem.shape[0]) > MAX_DESIGN_CELLS:
        raise ShapleyError(
            f"With one column per category, {terms:,} columns of this many rows are too much for "
            "this model. Use the forest, or drop the columns with the most categories."
        )


class Terms:
    """One column's terms, as learnt from the rows of one fit."""

    def __init__(
        self, column: Column, values: Floats, weights: Floats | None, style: Style
    ) -> None:
        self.style = style
        blank = np.isnan(values)
        present = values[~blank] if blank.any() else values
        self.categories = np.unique(present) if column.levels and style.spread_categories else None
        self.marks_blanks = bool(blank.any()) and (style.fill_blanks or self.categories is not None)
        if self.categories is not None:
            places = np.searchsorted(self.categories, values)  # a blank comes last
            sizes = np.bincount(places, weights, len(self))
            self.shares = sizes / sizes.sum()
        self.is_category, self.for_unseen = column.levels > 0, np.nan
        self.is_constant = not len(present) or present.min() == present.max()
        self.mean, self.scale = 0.0, None
        if not self.is_constant:
            weights = None if weights is None else weights[~blank]
            self.mean = float(np.average(present, weights=weights))
            if style.standardise:
                variance = np.average(np.square(present - self.mean), weights=weights)
                self.scale = self.mean, float(np.sqrt(variance))
            elif style.rescale_extremes:
                self.scale = extreme_scale(present)

    def __len__(self) -> int:
        return self.size

    @property
    def size(self) -> int:
        return max((1 if self.categories is None else len(self.categories)) + self.marks_blanks, 1)

    def terms(self, values: Floats) -> Floats:
        """Expand values into (rows, terms)."""
        self.write(values, terms := np.zeros((len(self), len(values))))
        return terms.T

    def write(self, values: Floats, out: Floats) -> None:
        """Expand values into `out`, as (terms, rows)."""
        blank = np.isnan(values)
        if self.marks_blanks:
            out[-1] = blank
        if self.categories is not None:
            out[: len(self.categories)] = values == self.categories[:, None]
            out[:, ~out.any(axis=0)] = 1 / len(out)  # one that this fit lacks is the average one
            out[:, values == UNSEEN] = self.shares[:, None]  # and a new one has no effect at all
        elif self.is_constant:  # nothing to learn; zero keeps rounding from suggesting otherwise
            out[0] = 0
        else:
            out[0] = (
                np.where(values == UNSEEN, self.for_unseen, values) if self.is_category else values
            )
            if self.style.fill_blanks:
                out[0, blank] = self.mean
            if self.scale:
                out[0] = (out[0] - self.scale[0]) / self.scale[1]


class Design:
    """All the terms of one fit."""

    def __init__(self, problem: Problem, train: Ints, style: Style, order: Ints | None = None):
        self.order = np.arange(len(problem.columns)) if order is None else order
        self.columns = [problem.columns[position] for position in self.order]
        self.train_rows = _unless_all(train, len(problem.target))
        weights = problem.weights_of(self.train_rows)
        self.terms = [Terms(c, c.train[self.train_rows], weights, style) for c in self.columns]
        for terms, column in zip(self.terms, self.columns, strict=True):
            if column.levels and not style.spread_categories:
                terms.for_unseen = _most_ordinary(column.train[train], problem.target[train])
        self.features = np.repeat(problem.features[self.order], [len(t) for t in self.terms])

    @property
    def is_number(self) -> Mask:
        """Which terms are numbers. The others mark a level or a blank."""
        return np.concatenate([np.arange(len(t)) < (t.categories is None) for t in self.terms])

    def of_train(self) -> Floats:
        return self._matrix([column.train[self.train_rows] for column in self.columns])

    def of_query(self, rows: Ints) -> Floats:
        wanted = _unless_all(rows, len(self.columns[0].query))
        return self._matrix([column.query[wanted] for column in self.columns])

    def of_table(self, table: Floats) -> Floats:
        return self._matrix([table[:, position] for position in self.order])

    def _matrix(self, columns: list[Floats]) -> Floats:
        """Expand the columns into (terms, rows)."""
        matrix, start = np.zeros((len(self.features), len(columns[0]))), 0
        for terms, values in zip(self.terms, columns, strict=True):
            terms.write(values, matrix[start : start + len(terms)])
            start += len(terms)
        return matrix


def _most_ordinary(codes: Floats, target: Floats) -> float:
    """The level whose mean target lies nearest to that of all rows."""
    distances = np.square(pd.DataFrame(target - target.mean(axis=0)).groupby(codes).mean())
    return distances.sum(axis=1).idxmin() if len(distances) else np.nan


def _unless_all(rows: Ints, n_rows: int) -> Ints | slice:
    return slice(None) if len(rows) == n_rows else rows  # a slice spares a copy
