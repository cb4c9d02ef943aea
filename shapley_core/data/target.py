"""The target as numbers: one output for a quantity, one per class otherwise."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from shapley_core.data.columns import (
    checked_numbers,
    coded_levels,
    kind_of,
    places_in,
)
from shapley_core.data.scales import graded_steps
from shapley_core.errors import ShapleyError, quoted
from shapley_core.limits import MAX_CLASSES, MIN_ROWS
from shapley_core.support.arrays import Floats
from shapley_core.support.words import counted


def known_steps(column: pd.Series) -> list[str]:
    """The answers from least to most, if they form a known scale such as Poor to Excellent."""
    is_few = kind_of(column) == "category" and column.nunique() <= MAX_CLASSES
    return graded_steps(coded_levels(column)) if is_few else []


def as_steps(column: pd.Series, steps: Sequence[str]) -> pd.Series:
    """Each answer's place from 1. One that is not on the scale is blank."""
    places = places_in(column, steps)
    return pd.Series(np.where(places < 0, np.nan, places + 1), column.index, name=column.name)


def encode_target(
    column: pd.Series, task: str, steps: Sequence[str] = ()
) -> tuple[Floats, list[str]]:
    """The target as (rows, outputs), NaN where it is blank, and the outputs' names."""
    if steps:
        column, task = as_steps(column, steps), "regression"
    name, kind, present = column.name, kind_of(column), column.dropna()
    if present.empty:
        raise ShapleyError(f'The target "{name}" is blank in every row. Pick another column.')
    if len(present) < MIN_ROWS:
        raise ShapleyError(
            f'"{name}" has a value in only {counted(len(present), "row")}. '
            f"At least {MIN_ROWS} are needed."
        )
    others = present[present != present.iloc[0]]
    if others.empty:
        raise ShapleyError(
            f'The target "{name}" is constant, so there is nothing to explain. Pick another column.'
        )
    if kind == "date":
        raise ShapleyError(f'The target "{name}" holds dates. Pick a number or a category.')
    if task == "auto":
        two_values = (others == others.iloc[0]).all()
        task = "regression" if kind == "number" and not two_values else "classification"
    if task == "regression":
        if kind != "number" and column.dtype.kind != "b":
            raise ShapleyError(
                f'Regression needs numbers, but "{name}" holds {quoted(present.unique(), 3)}. '
                "Set the task to classification, or the column's type to number."
            )
        return checked_numbers(column)[:, None], [str(name)]
    return _one_hot(column)


def _one_hot(column: pd.Series) -> tuple[Floats, list[str]]:
    if (count := column.nunique()) > MAX_CLASSES:
        mend = "set its type to number" if kind_of(column) == "category" else "use regression"
        raise ShapleyError(
            f'The target "{column.name}" has {count:,} classes, past the limit of {MAX_CLASSES}. '
            f"Pick another column, merge classes or, if it is a quantity, {mend}."
        )
    if kind_of(column) == "number":
        checked_numbers(column)
    classes = coded_levels(column)
    return encode_like(column, classes, len(column)), classes


def encode_like(column: pd.Series | None, output_names: list[str], n_rows: int) -> Floats:
    """The target of other rows as (rows, outputs); NaN where it is absent, blank or unknown."""
    if column is not None and len(output_names) > 1:
        places = places_in(column, output_names)[:, None]
        return np.where(places < 0, np.nan, places == np.arange(len(output_names)))
    if column is not None and column.dtype.kind in "iufb":
        return checked_numbers(column)[:, None]
    return np.full((n_rows, len(output_names)), np.nan)
