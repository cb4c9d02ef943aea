"""Which column to propose as the target: by its name, its kind and its place."""

import re
from pathlib import PurePath

import pandas as pd

from shapley_core.data.suggest import unusable
from shapley_core.data.target import encode_target
from shapley_core.errors import ShapleyError

TARGET_WORDS = re.compile("target|outcome|dependent")
OUTCOME_WORDS = re.compile(
    "label|class|response|result|species|diagnosis|survived|survival|died|death|churn(ed)?|"
    "attrition|default(ed)?|fraud|approved|converted|purchased|price|value|cost|charges|sales|"
    "revenue|profit|salary|wage|tip|count|cnt|demand|yield|quality|rating|satisfaction|strength"
)
CONTEXT_WORDS = re.compile("id|year|month|day|weekday|hour|latitude|longitude|lat|lon|fold|split")
RAREST_ANSWER = 0.1  # of a last column with two values, for it to look like the question asked


def likely_target(table: pd.DataFrame) -> str:
    """The likeliest column that a model can be trained on or, if there is none, the last."""
    names = [name for name in table if table[name].notna().any()] or list(table)
    points = {name: _name_points(name, table) for name in names}
    points[names[-1]] += 1 + 1.5 * _is_yes_or_no(table[names[-1]])
    if first := next((name for name in names if _can_be_target(table[name])), None):
        points[first] += 0.75
    ranked = sorted(names, key=points.__getitem__)[::-1]  # of equals, the later one
    return next((name for name in ranked if _can_be_target(table[name])), names[-1])


def _name_points(name: str, table: pd.DataFrame) -> float:
    words = _words(name)
    is_y = words == ["y"] and not {"z", "Z"} & set(table)  # beside z, it is a coordinate
    if is_y or any(map(TARGET_WORDS.fullmatch, words)):
        return 4
    if words and words == _words(PurePath(table.attrs.get("name", "")).stem):
        return 2
    if any(map(OUTCOME_WORDS.fullmatch, words)):
        return 2
    return -2 if words and CONTEXT_WORDS.fullmatch(words[-1]) else 0


def _words(name: str) -> list[str]:
    """Of "SalePrice" and "sale_price" alike."""
    return re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def _is_yes_or_no(column: pd.Series) -> bool:
    shares = column.value_counts(normalize=True)
    return len(shares) == 2 and shares.min() >= RAREST_ANSWER


def _can_be_target(column: pd.Series) -> bool:
    if unusable(column):
        return False
    try:
        encode_target(column, "auto")
    except ShapleyError:
        return False
    return True
