"""Which columns to propose as features, and why not the others."""

import re

import numpy as np
import pandas as pd

from shapley_core.data.codes import find_codes
from shapley_core.data.columns import Encoder, kind_of, to_numbers
from shapley_core.data.notices import repeated_id, survey_weight
from shapley_core.limits import MAX_PLAYERS
from shapley_core.request import REVISION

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


def suggest_features(
    table: pd.DataFrame, target: str, revision: int = REVISION
) -> tuple[list[str], dict[str, str]]:
    """The proposed features, and the reason for each column that was left out."""
    reasons = {name: unusable(table[name]) for name in table if name != target}
    for name in [name for name, reason in reasons.items() if reason is None and revision > 1]:
        if repeated_id(table, name, target):
            reasons[name] = "it looks like an ID that repeats"
        elif survey_weight(table[name]):
            reasons[name] = "it looks like a survey weight"
    usable = [name for name, reason in reasons.items() if reason is None]
    for name in _weakest(table, target, usable):
        reasons[name] = f"it is not among the {MAX_PLAYERS} columns closest to the target"
    left_out = {name: reason for name, reason in reasons.items() if reason}
    return [name for name in usable if name not in left_out], left_out


def propose_features(table: pd.DataFrame, target: str) -> tuple[list[str], dict[str, str]]:
    """The dashboard also leaves out codes, of which `explain` and the command only warn."""
    features, left_out = suggest_features(table, target)
    for name, what in find_codes(table[features]).items():
        features.remove(name)
        left_out[name] = f"it looks like {what}"
        if table[name].nunique() <= table[name].count() / 2:
            left_out[name] += "; to use it, set its type to category"
    return features, left_out


def suggest_label(table: pd.DataFrame, used: list[str]) -> str | None:
    """An unused column that tells the rows apart, a name for preference."""
    unused = sorted(table.columns.drop(used), key=lambda name: kind_of(table[name]) != "category")
    reasons = {name: unusable(table[name]) for name in unused}
    for wanted in (IDENTIFIER, FREE_TEXT):
        for name, reason in reasons.items():
            if reason == wanted and not (table[name].hasnans or _is_row_number(table[name])):
                return name
    return None


def _is_row_number(column: pd.Series) -> bool:
    return kind_of(column) == "number" and bool((column.diff().iloc[1:] == 1).all())


def _counts_rows(present: pd.Series) -> bool:
    """Whole numbers, all different, that either run 1, 2, 3... or are named like an ID."""
    numbered = present.min() in (0, 1) and present.max() - present.min() == len(present) - 1
    if not (numbered or ID_NAME.search(str(present.name))):
        return False
    return present.is_unique and bool((present == present.round()).all())


def _weakest(table: pd.DataFrame, target: str, usable: list[str]) -> list[str]:
    """The columns past the limit on features, by rank correlation with the target."""
    if len(usable) <= MAX_PLAYERS:
        return []
    sample = table.sample(min(len(table), RANKING_ROWS), random_state=0)

    def ranks(name: str) -> pd.Series:
        column = sample[name]
        is_category = kind_of(column) == "category"
        return pd.Series(Encoder.of(column)(column) if is_category else to_numbers(column)).rank()

    with np.errstate(all="ignore"):
        closeness = pd.DataFrame({name: ranks(name) for name in usable}).corrwith(ranks(target))
    return list(closeness.abs().sort_values(ascending=False, kind="stable").index[MAX_PLAYERS:])
