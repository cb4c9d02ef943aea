"""Which columns make poor features, and which can label the rows."""

import re
from typing import Literal

import numpy as np
import pandas as pd

from shapley_core.data.codes import Code, find_codes
from shapley_core.data.columns import Encoder, kind_of, to_numbers
from shapley_core.data.leaks import Leak
from shapley_core.data.personal import is_code
from shapley_core.data.repeated_units import named_like_id
from shapley_core.support.arrays import Floats, some_rows

# Why a column is not proposed as a feature. presentation/notes.py has the words for each.
Reason = (
    Literal["blank", "constant", "id", "repeating id", "free text"]
    | Literal["survey weight", "unit", "role", "time", "too many"]
    | Code
    | Leak
)
ID_NAME = re.compile(r"(?i:(^|[\W_])(id|index|key|no|nr|number)\W*$)|ID$|[a-z]Id$")
MANY_LEVELS = 20
RANKING_ROWS = 5_000


def unusable(column: pd.Series) -> Reason | None:
    """Why a column would make a poor feature, if it would."""
    kind, present = kind_of(column), column.dropna() if column.hasnans else column
    if present.empty:
        return "blank"
    if kind == "category":
        distinct = present.nunique()
    else:
        distinct = 1 if present.min() == present.max() else None
    if distinct == 1 and len(present) == len(column):
        return "constant"
    if kind == "number" and _counts_rows(present):
        return "id"
    if distinct and kind == "category" and not isinstance(column.dtype, pd.CategoricalDtype):
        if distinct == len(column):
            return "id"
        if distinct > max(MANY_LEVELS, len(present) / 2):
            return "free text"
    return None


def reasons_to_leave_out(table: pd.DataFrame) -> dict[str, Reason]:
    """The reason for each column that is of no use, whatever the target."""
    reasons: dict[str, Reason] = {name: why for name in table if (why := unusable(table[name]))}
    for name in table:
        if name not in reasons and named_like_id(table[name]):
            reasons[name] = "repeating id"
    return reasons | find_codes(table.drop(columns=list(reasons)))


def code_label(unused: pd.DataFrame) -> str | None:
    """A column of codes that tell the rows apart. It is kept with a run, so never a name."""
    for name in sorted(unused, key=lambda name: kind_of(unused[name]) != "category"):
        column = unused[name]
        if not column.hasnans and unusable(column) == "id" and is_code(column):
            is_row_number = kind_of(column) == "number" and (column.diff().iloc[1:] == 1).all()
            if not is_row_number:
                return name
    return None


def by_closeness(features: pd.DataFrame, target: Floats) -> list[str]:
    """The columns by their rank correlation with the target, the strongest first."""
    rows = some_rows(len(features), RANKING_ROWS)

    def ranks(column: pd.Series) -> pd.Series:
        is_category = kind_of(column) == "category"
        return pd.Series(Encoder.of(column)(column) if is_category else to_numbers(column)).rank()

    ranked = pd.DataFrame({name: ranks(column) for name, column in features.iloc[rows].items()})
    with np.errstate(all="ignore"):
        closeness = ranked.corrwith(pd.Series(target[rows]).rank())
    return list(closeness.abs().sort_values(ascending=False, kind="stable").index)


def _counts_rows(present: pd.Series) -> bool:
    """Whether they are different whole numbers that run 1, 2, 3... or are named like an ID."""
    numbered = present.min() in (0, 1) and present.max() - present.min() == len(present) - 1
    if not (numbered or ID_NAME.search(str(present.name))):
        return False
    return present.is_unique and bool((present == present.round()).all())
