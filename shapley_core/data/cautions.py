"""Warnings about what would mislead a reader of the results, found before any model is trained."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from shapley_core.data import wording
from shapley_core.data.codes import find_codes
from shapley_core.data.columns import kind_of, to_numbers
from shapley_core.data.inspection import Inspection
from shapley_core.data.leaks import leak_in
from shapley_core.data.outcome import learnt_target
from shapley_core.errors import quoted
from shapley_core.limits import MAX_LEVELS
from shapley_core.request import Notice, Remedy, Settings, as_notices
from shapley_core.support.arrays import Floats, Ints
from shapley_core.support.words import counted, words_in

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
MOST_OUTLIERS, OUTLIER_RATIO = (
    3,
    5,
)  # so many values, this many times as far from the median as any other
MOST_COUNTED_LEVELS = 30
FEW_ROWS = 50
ROWS_PER_FEATURE = 5
RARE_ROWS = 5
SAMPLE_ROWS = 3_000
FEW_GROUPS = 5


def table_warnings(found: Inspection, settings: Settings) -> list[Notice]:
    """The warnings about the table that the settings have not already heeded."""
    table, is_quantity = found.table, found.outputs.shape[1] == 1
    target = found.outcome
    if settings.transforms_target:
        target = learnt_target(table, settings)[0][:, 0]
    unweighted = [] if settings.weights else [*_frequencies(table, settings), *_weights(found)]
    of_quantity = [*_outliers(table, target, settings), *_censoring(table, settings.target)]
    return [
        *(of_quantity if is_quantity and not settings.steps else []),
        *_model_score(table, settings.target),
        *_lost_counts(table, settings),
        *_drift(table, target, settings),
        *unweighted[:1],
    ]


def _outliers(table: pd.DataFrame, target: Floats, settings: Settings) -> Iterator[Notice]:
    known = np.flatnonzero(~np.isnan(target))
    if len(known) < 20:
        return
    distances = np.abs(target[known] - np.median(target[known]))
    furthest = np.argsort(-distances, kind="stable")[: MOST_OUTLIERS + 1]
    top, squares = distances[furthest], np.square(distances)
    count = max(
        (n for n in range(1, MOST_OUTLIERS + 1) if top[n - 1] > OUTLIER_RATIO * top[n] > 0),
        default=0,
    )
    if not count or squares[furthest[:count]].sum() < squares.sum() / 2:
        return
    rows, name = np.sort(known[furthest[:count]]), settings.target
    ids = table.index + 1 if table.index.equals(pd.RangeIndex(len(table))) else table.index
    cells = to_numbers(table[name])
    where = " and ".join(f"{cells[row]:,.10g} in row {ids[row]}" for row in rows)
    text = wording.WILD_TARGET.format(name=name, where=where)
    blanks = settings.blanks | {name: [*settings.blanks.get(name, []), *cells[rows].tolist()]}
    remedies = [] if settings.per else [Remedy("Make it blank", {"blanks": blanks})]
    yield Notice("wild target", text, [name], remedies)


def _censoring(table: pd.DataFrame, target: str) -> Iterator[Notice]:
    """Warn of a duration beside a column that says whether it has ended."""
    is_number = kind_of(table[target]) == "number"
    if not (is_number and any(map(DURATION_WORD.fullmatch, words_in(target)))):
        return
    for name in filter(STATUS_NAME.fullmatch, table):
        if 2 <= table[name].nunique() <= 3 and table[target].min() >= 0:
            text = wording.CENSORED.format(status=name, target=target)
            yield Notice("unfinished duration", text, [target, name])
            return


def _model_score(table: pd.DataFrame, target: str) -> Iterator[Notice]:
    """Warn of a target that a model gave. A bare "score" is more often a pupil's or a match's."""
    words, column = words_in(target), table[target]
    is_score = kind_of(column) == "number" and column.nunique() > 2
    if named := [word for word in words if SCORE_WORD.fullmatch(word)] if is_score else []:
        beside = (word for name in table for word in words_in(name))
        is_score = (
            any(MODEL_WORD.fullmatch(word) for word in words if word != named[-1])
            or (named[-1] != "points" and column.min() >= 0 and column.max() <= 1)
            or any(map(DECISION_WORD.fullmatch, beside))
        )
    if (named and is_score) or any(map(PREDICTED_WORD.fullmatch, words)):
        yield Notice("model's score", wording.MODEL_SCORE.format(target=target), [target])


def _lost_counts(table: pd.DataFrame, settings: Settings) -> Iterator[Notice]:
    target, per = settings.target, settings.per
    if not per or "category" in (kind_of(table[per]), kind_of(table[target])):
        return
    counts = np.nan_to_num(to_numbers(table[target]))
    if (lost := (counts != 0) & ~(to_numbers(table[per]) > 0)).any():
        rows = counted(int(lost.sum()), "row has", "rows have")
        figures = {"row": lost.argmax() + 1, "lost": counts[lost].sum(), "total": counts.sum()}
        text = wording.LOST_COUNTS.format(rows_have=rows, target=target, per=per, **figures)
        yield Notice("lost counts", text, [target, per])


def _drift(table: pd.DataFrame, target: Floats, settings: Settings) -> Iterator[Notice]:
    time = settings.time
    if not time or settings.controls or kind_of(table[time]) == "category":
        return
    times = to_numbers(table[time])
    known = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(times + target)))
    outcome = pd.Series(target[known[np.argsort(times[known], kind="stable")]])
    later = outcome.iloc[max(len(outcome) // 6, 5) :]
    missed = np.square(later - outcome.expanding().mean().shift()).mean()
    if missed > (1 + DRIFT + 10 / max(len(later), 1)) * later.var(ddof=0):
        text = wording.DRIFT.format(target=settings.target, time=time)
        remedy = Remedy(f'Allow for "{time}" first', {"controls": [time]})
        yield Notice("drift", text, [time], [remedy])


def _frequencies(table: pd.DataFrame, settings: Settings) -> Iterator[Notice]:
    """Warn of a table with a row for each combination of categories, and a count of its cases."""
    for name in table:
        if not (COUNT_NAME.fullmatch(name) and kind_of(table[name]) == "number"):
            continue
        others = table.drop(columns=name)
        others = others.loc[:, others.nunique() < len(table)]
        levels = others.nunique().to_numpy(float)
        is_count = table[name].min() >= 0 and not (table[name] % 1).any() and name != settings.per
        is_grid = len(levels) > 1 and levels.max() <= MOST_COUNTED_LEVELS
        is_full = levels.prod() <= 2 * len(table)
        if not (is_count and is_grid and is_full) or others.duplicated().any():
            continue
        is_target = name == settings.target
        advice = wording.COUNT_IS_TARGET if is_target else wording.COUNT_IS_UNUSED
        text = (wording.FREQUENCIES + advice).format(others=quoted(others, 4), name=name)
        # A row that is held out takes all its cases along, and leaves only their rivals.
        mend = {"weights": name, "evaluation": "in-sample", "hold_out_by": None}
        remedies = [] if is_target else [Remedy("Count the cases", mend)]
        yield Notice("frequencies", text, [name], remedies)


def _weights(found: Inspection) -> Iterator[Notice]:
    """Warn of weights that are not applied, as there are several or the name leaves a doubt."""
    numbers = (column for _, column in found.features.items() if kind_of(column) == "number")
    perhaps = [c.name for c in numbers if PERHAPS_WEIGHT.fullmatch(c.name) and c.min() >= 0]
    names = [*dict.fromkeys(found.survey_weights + perhaps)]
    if names and (names != found.survey_weights[:1] or found.table[names[0]].hasnans):
        text = wording.PERHAPS_WEIGHTS.format(names=quoted(names, 4))
        remedies = [Remedy(f'Weight the rows by "{name}"', {"weights": name}) for name in names[:3]]
        yield Notice("weights", text, names, remedies)


def training_warnings(
    features: pd.DataFrame, target: Floats, output_names: list[str]
) -> list[Notice]:
    """Warnings about the training rows. `target` is (rows, outputs), one-hot for classes."""
    return [
        *_leaks(features, target),
        *as_notices("few rows", [*_few_rows(features), *_rare_classes(target, output_names)]),
        *as_notices("pooled levels", _pooled_levels(features)),
        *_constants(features),
        *_codes(features),
    ]


def _codes(features: pd.DataFrame) -> list[Notice]:
    return [
        _leave_out("code", wording.CODE.format(name=name, what=what), [name], features)
        for name, what in find_codes(features).items()
    ]


def dominance_warnings(
    settings: Settings, scored_groups: Ints | None, *weights: Floats
) -> list[str]:
    """Warnings that a few groups or one row decide all. `weights` are of each set of rows."""
    found = []
    if scored_groups is not None and (count := len(np.unique(scored_groups))) < FEW_GROUPS:
        groups, names = counted(count, "group"), quoted(settings.hold_out_by)
        ranges = wording.NO_RANGE if count == 1 else wording.WIDE_RANGES
        mend = wording.TEST_EVERY_GROUP if settings.evaluation == "split" else ""
        found.append(wording.FEW_GROUPS.format(groups=groups, names=names) + ranges + mend)
    heaviest = max((each.max() / each.sum() for each in weights if len(each) > 2), default=0)
    if heaviest > 0.5:
        found.append(wording.HEAVY_ROW.format(names=quoted(settings.weight_columns)))
    return found


def _few_rows(features: pd.DataFrame) -> list[str]:
    n_rows, n_columns = features.shape
    if n_rows >= max(FEW_ROWS, ROWS_PER_FEATURE * n_columns):
        return []
    return [wording.FEW_ROWS.format(count=n_rows, columns=counted(n_columns, "feature column"))]


def _rare_classes(target: Floats, names: list[str]) -> list[str]:
    rare = [
        name for name, count in zip(names, target.sum(axis=0), strict=True) if count < RARE_ROWS
    ]
    if len(names) == 1 or not rare:
        return []
    return [wording.RARE_CLASS.format(least=RARE_ROWS, names=quoted(rare))]


def _constants(features: pd.DataFrame) -> list[Notice]:
    def varies(rows: pd.DataFrame) -> pd.Series:
        return rows.nunique(dropna=False) > 1

    suspects = features.loc[:, ~varies(features.head(SAMPLE_ROWS))]
    if not (names := list(suspects.columns[~varies(suspects)])):
        return []
    return [_leave_out("constant", wording.CONSTANT.format(names=quoted(names)), names, features)]


def _pooled_levels(features: pd.DataFrame) -> list[str]:
    return [
        wording.POOLED.format(name=name, count=count, kept=MAX_LEVELS - 1)
        for name, column in features.items()
        if kind_of(column) == "category" and (count := column.nunique()) > MAX_LEVELS
    ]


def _leaks(features: pd.DataFrame, target: Floats) -> list[Notice]:
    if not (leak := leak_in(features, target)):
        return []
    text = wording.LEAK.format(finding=leak.finding[0].upper() + leak.finding[1:])
    return [_leave_out("leak", text, leak.columns, features)]


def _leave_out(kind: str, text: str, names: list[str], features: pd.DataFrame) -> Notice:
    remedy = Remedy(f"Leave out {quoted(names, 3)}", ticks=dict.fromkeys(names, False))
    return Notice(kind, text, names, [remedy] if len(names) < features.shape[1] else [])
