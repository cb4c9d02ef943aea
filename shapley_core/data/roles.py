"""The columns that say how rows relate: their groups, their times and their weights."""

import numpy as np
import pandas as pd

from shapley_core.data.columns import checked_numbers, kind_of, level_names
from shapley_core.errors import ShapleyError
from shapley_core.support.arrays import Floats, Ints, Mask
from shapley_core.support.words import counted


def group_codes(keys: list[list[pd.Series]]) -> Ints:
    """Numbers the rows that agree in every key, which is a column in parts, as they first appear.

    A row whose keys are all blank is a group alone.
    """
    codes = np.array([pd.factorize(pd.concat(map(level_names, key)))[0] for key in keys])
    alone = np.where((codes < 0).all(axis=0), np.arange(codes.shape[1]), -1)
    frame = pd.DataFrame(np.vstack([codes, alone]).T)
    return frame.groupby(list(frame), sort=False).ngroup().to_numpy()


def times_of(column: pd.Series) -> Floats:
    """The times as numbers: later is larger, and a blank is NaN."""
    if kind_of(column) == "category" and column.notna().any():
        raise ShapleyError(
            f'"{column.name}" holds text or categories, which have no order in time. '
            "Set its type to date or number, or choose another column as the time."
        )
    return checked_numbers(column)


def check_weights(column: pd.Series, needed: Mask) -> None:
    """Refuse unusable weights. A row that is only predicted needs none, and counts as average."""
    if kind_of(column) != "number" and column.notna().any():
        raise ShapleyError(f'The weights "{column.name}" must be numbers. Set its type to number.')
    weights = checked_numbers(column)
    for what, wrong in (("blank", np.isnan(weights) & needed), ("negative", weights < 0)):
        if wrong.any():
            raise ShapleyError(
                f'The weights "{column.name}" have {counted(int(wrong.sum()), f"{what} value")}, '
                f"the first in row {wrong.argmax() + 1}. Give each row a weight of zero or more."
            )
    if needed.any() and not weights[needed].any():
        raise ShapleyError(f'The weights "{column.name}" are all zero, so no row would count.')


def filled(weights: Floats) -> Floats:
    blank = np.isnan(weights)
    return np.where(blank, 1 if blank.all() else weights[~blank].mean(), weights)
