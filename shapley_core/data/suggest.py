"""Which columns make poor features, and which can label the rows."""

import re

import numpy as np
import pandas as pd

from shapley_core.data.codes import find_codes
from shapley_core.data.columns import Encoder, kind_of, to_numbers
from shapley_core.data.personal import is_code
from shapley_core.data.repeated_units import named_like_id
from shapley_core.support.arrays import Floats, some_rows

IDENTIFIER = "it looks like an ID"
FREE_TEXT = "it is free text, with too many different values to learn from"
ID_NAME = re.compile(r"(?i:(^|[\W_])(id|index|key|no|nr|number)\W*$)|ID$|[a-z]Id$")
MANY_LEVELS = 20
RANKING_ROWS = 5_000


def unusable(column: pd.Series) -> str | None:
    """Why a column would make a poor feature, if it would."""
    kind, present = kind_of(column), column.dropna() if column.hasnans else column
    if present.empty:
        return "it is blank"
    if kind == "category":
        distinct = present.nunique()
    else:
        distinct = 1 if present.min() == present.max() else None
    if distinct == 1 and len(present) == len(column):
        return "it is constant"
    if kind == "number" and _counts_rows(present):
        return IDENTIFIER
    if distinct and kind == "category" and not isinstance(column.dtype, pd.CategoricalDtype):
        if distinct == len(column):
            return IDENTIFIER
        if distinct > max(MANY_LEVELS, len(present) / 2):
            return FREE_TEXT
    return None


def reasons_to_leave_out(table: pd.DataFrame) -> dict[str, str]:
    """The reason for each column that is of no use, whatever the target."""
    reasons = {name: why for name in table if (why := unusable(table[name]))}
    for name in table:
        if name not in reasons and named_like_id(table[name]):
            reasons[name] = "it looks like an ID that repeats"
    for name, what in find_codes(table.drop(columns=list(reasons))).items():
        reasons[name] = f"it looks like {what}"
        if table[name].nunique() <= table[name].count() / 2:
            reasons[name] += "; to use it, set its type to category"
    return reasons


def code_label(unused: pd.DataFrame) -> str | None:
    """A column of codes that tell the rows apart. It is kept with a run, so never a name."""
    for name in sorted(unused, key=lambda name: kind_of(unused[name]) != "category"):
        column = unused[name]
        if not column.hasnans and unusable(column) == IDENTIFIER and is_code(column):
            is_row_number = kind_of(column) == "number" and (column.diff().iloc[1:] == 1).all()
            if not is_row_number:
                return name
    return None


def weakest(features: pd.DataFrame, target: Floats, room: int) -> list[str]:
    """The columns for which there is no room, by rank correlation with the target."""
    if features.shape[1] <= room:
        return []
    rows = some_rows(len(features), RANKING_ROWS)

    def ranks(column: pd.Series) -> pd.Series:
        is_category = kind_of(column) == "category"
        return pd.Series(Encoder.of(column)(column) if is_category else to_numbers(column)).rank()

    ranked = pd.DataFrame({name: ranks(column) for name, column in features.iloc[rows].items()})
    with np.errstate(all="ignore"):
        closeness = ranked.corrwith(pd.Series(target[rows]).rank())
    return list(closeness.abs().sort_values(ascending=False, kind="stable").index[room:])


def _counts_rows(present: pd.Series) -> bool:
    """Whether they are different whole numbers that run 1, 2, 3... or are named like an ID."""
    numbered = present.min() in (0, 1) and present.max() - present.min() == len(present) - 1
    if not (numbered or ID_NAME.search(str(present.name))):
        return False
    return present.is_unique and bool((present == present.round()).all())
