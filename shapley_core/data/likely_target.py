"""Which column to propose as the target, and which of its classes to show."""

import re
from pathlib import PurePath

import pandas as pd

from shapley_core.data.suggest import unusable
from shapley_core.data.target import encode_target
from shapley_core.errors import ShapleyError
from shapley_core.support.arrays import Floats
from shapley_core.support.words import words_in

TARGET_WORDS = re.compile("target|outcome|dependent")
OUTCOME_WORDS = re.compile(
    "label|class|response|result|species|diagnosis|survived|survival|died|death|churn(ed)?|"
    "attrition|default(ed)?|fraud|approved|converted|purchased|price|value|cost|charges|sales|"
    "revenue|profit|salary|wage|tip|count|cnt|demand|yield|quality|rating|satisfaction|strength"
)
CONTEXT_WORDS = re.compile("id|year|month|day|weekday|hour|latitude|longitude|lat|lon|fold|split")
RAREST_ANSWER = 0.1  # of a last column with two values, for it to look like the question asked
YES = re.compile(r"(?i)1|y|yes|t|true|positive|pos|present|ja|oui|s[ií]|sim")
NO = re.compile(r"(?i)0|-1|n|no|f|false|negative|neg|absent|none|nein|non|não")
NOT = re.compile(r"(?i)(not|non|no|did ?n.?t|un)[\W_]*(?P<rest>.+)")
EVENT = re.compile(
    r"(?i)(left|churn|attrit|exit|quit|cancel|fraud|default|bad|died|dead|death|fail|spam|malignant"
    r"|sick)(e?d|ed customer|ure|ulent)?"
)
BALANCED = 0.4  # the smaller class's frequency, from which its being rarer says nothing


def likely_target(table: pd.DataFrame) -> str:
    """The likeliest column that a model can be trained on or, if there is none, the last."""
    names = [name for name in table if table[name].notna().any()] or list(table)
    points = {name: _name_points(name, table) for name in names}
    points[names[-1]] += 1 + 1.5 * _is_yes_or_no(table[names[-1]])
    if first := next((name for name in names if _can_be_target(table[name])), None):
        points[first] += 0.75
    ranked = sorted(names, key=points.__getitem__)[::-1]  # of equals, the later one
    return next((name for name in ranked if _can_be_target(table[name])), names[-1])


def likely_event(names: list[str], frequencies: Floats) -> int:
    """The class to show: of two, the "yes" or else the rarer; of more, else the commonest."""
    events = [at for at, name in enumerate(names) if EVENT.fullmatch(name)]
    if len(names) > 2:
        return events[0] if len(events) == 1 else int(frequencies.argmax())
    for at, (name, other) in enumerate([names, names[::-1]]):
        denied = NOT.fullmatch(other)
        is_yes = YES.fullmatch(name) and NO.fullmatch(other)
        if is_yes or (denied and denied["rest"].casefold() in name.casefold()):
            return at
    if len(events) == 1 and frequencies.min() >= BALANCED:
        return events[0]
    return int(frequencies[1] <= frequencies[0])


def _name_points(name: str, table: pd.DataFrame) -> float:
    words = words_in(name)
    is_y = words == ["y"] and not {"z", "Z"} & set(table)  # beside z, it is a coordinate
    if is_y or any(map(TARGET_WORDS.fullmatch, words)):
        return 4
    if words and words == words_in(PurePath(table.attrs.get("name", "")).stem):
        return 2
    if any(map(OUTCOME_WORDS.fullmatch, words)):
        return 2
    return -2 if words and CONTEXT_WORDS.fullmatch(words[-1]) else 0


def _is_yes_or_no(column: pd.Series) -> bool:
    frequencies = column.value_counts(normalize=True)
    return len(frequencies) == 2 and frequencies.min() >= RAREST_ANSWER


def _can_be_target(column: pd.Series) -> bool:
    if unusable(column):
        return False
    try:
        encode_target(column, "auto")
    except ShapleyError:
        return False
    return True
