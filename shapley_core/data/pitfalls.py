"""Finds what in a table would mislead a reader of the results. presentation/cautions.py warns."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from shapley_core.data.columns import kind_of, to_numbers
from shapley_core.data.inspection import Inspection
from shapley_core.support.arrays import Floats, Mask
from shapley_core.support.words import words_in

PERHAPS_WEIGHT = re.compile(r"(?i)weights|panel.?weight|(?!birth|body)\w+wgh?t\d?|final_?wt")
COUNT_NAME = re.compile(r"(?i)freq(uency)?|counts?|n|cases|number|anzahl|effectifs?")
DURATION_WORD = re.compile(
    r"(fu|surv|s|life)?times?|(hour|day|week|month|year)s|duration|tenure|survival|followup|spell"
)
STATUS_NAME = re.compile(
    r"(?i)(is|has)?[\W_]?((vital|fu|censor)?[\W_]?stat(us)?|event|delta|cens(or(ed|ing)?)?|dea(d|th)"
    r"|died|alive|fail(ed|ure)?|relapsed?|cancell?ed|churn(ed)?|left|ended|active|ongoing|attrition)"
)
PREDICTED_WORD = re.compile("pred(icted|iction)?|proba|propensity|[yp]hat|scorecard|fico")
SCORE_WORD = re.compile("scores?|points|probability|prob|risk")
MODEL_WORD = re.compile("model|ml|credit|risk|churn|fraud|lead|default|application|bureau")
DECISION_WORD = re.compile("decision|approv(ed|al)|declined?|accepted|rejected")
DRIFT = 0.15  # how much worse the earlier average must guess than the overall one
MOST_OUTLIERS = 3
OUTLIER_RATIO = 5  # how many times as far from the median as any other value
MOST_COUNTED_LEVELS = 30
SAMPLE_ROWS = 3_000


def wild_rows(target: Floats) -> list[int]:
    """The few rows whose target lies far beyond all others, and holds most of its variance."""
    known = np.flatnonzero(~np.isnan(target))
    if len(known) < 20:
        return []
    distances = np.abs(target[known] - np.median(target[known]))
    furthest = np.argsort(-distances, kind="stable")[: MOST_OUTLIERS + 1]
    top, squares = distances[furthest], np.square(distances)
    count = max(
        (n for n in range(1, MOST_OUTLIERS + 1) if top[n - 1] > OUTLIER_RATIO * top[n] > 0),
        default=0,
    )
    is_most = squares[furthest[:count]].sum() >= squares.sum() / 2
    return sorted(known[furthest[:count]].tolist()) if is_most else []


def censoring_column(table: pd.DataFrame, target: str) -> str | None:
    """The column that says whether the target has ended, if that is a duration."""
    is_amount = kind_of(table[target]) == "number" and table[target].min() >= 0
    if not (is_amount and any(map(DURATION_WORD.fullmatch, words_in(target)))):
        return None
    named = filter(STATUS_NAME.fullmatch, table)
    return next((name for name in named if 2 <= table[name].nunique() <= 3), None)


def is_model_output(table: pd.DataFrame, target: str) -> bool:
    """Whether a model gave the target. A bare "score" is more often a pupil's or a match's."""
    words, column = words_in(target), table[target]
    if any(map(PREDICTED_WORD.fullmatch, words)):
        return True
    named = [word for word in words if SCORE_WORD.fullmatch(word)]
    if not (named and kind_of(column) == "number" and column.nunique() > 2):
        return False
    return bool(
        any(MODEL_WORD.fullmatch(word) for word in words if word != named[-1])
        or (named[-1] != "points" and column.min() >= 0 and column.max() <= 1)
        or any(DECISION_WORD.fullmatch(word) for name in table for word in words_in(name))
    )


def without_exposure(counts: pd.Series, exposure: pd.Series) -> Mask:
    """The rows that have a count but no exposure, and so are in no rate."""
    if "category" in (kind_of(counts), kind_of(exposure)):
        return np.zeros(len(counts), bool)
    return (np.nan_to_num(to_numbers(counts)) != 0) & ~(to_numbers(exposure) > 0)


def drifts(target: Floats, time: pd.Series) -> bool:
    """Whether the target's level changes with the time."""
    if kind_of(time) == "category":
        return False
    times = to_numbers(time)
    known = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(times + target)))
    outcome = pd.Series(target[known[np.argsort(times[known], kind="stable")]])
    later = outcome.iloc[max(len(outcome) // 6, 5) :]
    missed = np.square(later - outcome.expanding().mean().shift()).mean()
    return bool(missed > (1 + DRIFT + 10 / max(len(later), 1)) * later.var(ddof=0))


def frequency_columns(table: pd.DataFrame) -> Iterator[tuple[str, list[str]]]:
    """Each column that counts the cases of a full grid of categories, with those categories."""
    for name in table:
        if not (COUNT_NAME.fullmatch(name) and kind_of(table[name]) == "number"):
            continue
        others = table.drop(columns=name)
        others = others.loc[:, others.nunique() < len(table)]
        levels = others.nunique().to_numpy(float)
        is_count = table[name].min() >= 0 and not (table[name] % 1).any()
        is_grid = len(levels) > 1 and levels.max() <= MOST_COUNTED_LEVELS
        is_full = levels.prod() <= 2 * len(table)
        if is_count and is_grid and is_full and not others.duplicated().any():
            yield name, list(others)


def doubtful_weights(found: Inspection) -> list[str]:
    """Weights that are not applied, as there are several, or a gap or the name leaves a doubt."""
    numbers = (column for _, column in found.features.items() if kind_of(column) == "number")
    perhaps = [c.name for c in numbers if PERHAPS_WEIGHT.fullmatch(c.name) and c.min() >= 0]
    names = [*dict.fromkeys(found.survey_weights + perhaps)]
    is_sure = len(names) == 1 and names == found.survey_weights
    return [] if is_sure and not found.table[names[0]].hasnans else names


def constant_columns(table: pd.DataFrame) -> list[str]:
    def varies(rows: pd.DataFrame) -> pd.Series:
        return rows.nunique(dropna=False) > 1

    suspects = table.loc[:, ~varies(table.head(SAMPLE_ROWS))]
    return list(suspects.columns[~varies(suspects)])
