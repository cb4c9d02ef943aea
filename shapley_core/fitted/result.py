"""From a fitted model and a table to an Explanation, which keeps neither the model nor names."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib.metadata import version
from numbers import Integral

import numpy as np
import pandas as pd

from shapley_core.data.checks import checked_table
from shapley_core.data.columns import checked_numbers, coded_levels, kind_of, places_in, to_numbers
from shapley_core.data.personal import may_be_personal
from shapley_core.data.source import source_for_run, source_of
from shapley_core.data.suggest import code_label, unusable
from shapley_core.data.target import encode_like
from shapley_core.errors import ShapleyError, quoted, unknown
from shapley_core.explanation import Assessment, Explanation
from shapley_core.fitted.model import FittedModel
from shapley_core.fitted.values import shap_values
from shapley_core.limits import MAX_CLASSES, MAX_PLAYERS, MAX_VALUES, MIN_ROWS
from shapley_core.presentation import fitted as wording
from shapley_core.request import AUTO, Notice, Plan, Request, Settings
from shapley_core.result_kinds import Fitted
from shapley_core.support.arrays import Floats
from shapley_core.support.words import counted
from shapley_core.theory.measures import r_squared
from shapley_core.theory.scores import CoalitionScores


@dataclass(frozen=True)
class Meaning:
    """What a model's outputs stand for."""

    target: str | None  # the column that they predict, if the table has it
    classes: list[str]  # none for a quantity
    event: int | None = None  # the class whose chance a lone number is
    note: str = ""

    def spread(self, outputs: Floats, whole: float) -> Floats:
        """Give a lone chance the other class beside it, which is `whole` less that."""
        if self.event is None:
            return outputs
        both = whole - outputs, outputs
        return np.concatenate(both if self.event else both[::-1], axis=-1)


def explained(
    given: object,
    frame: pd.DataFrame,
    target: str | None,
    label: str | None,
    background: int | None,
    seed: int,
    progress: Callable[[int, int], object] | None,
) -> Explanation:
    table = checked_table(frame, "The table")
    settings = Settings(target or "", {}, seed=seed, evaluation="in-sample")
    _check(table, [target, None if label == AUTO else label], background)
    model, random = FittedModel(given, frame, target), np.random.default_rng(seed)
    meaning = _meaning(model, None if target is None else table[target])
    is_used = model.used_columns(random)
    used = [name for name, uses in zip(model.columns, is_used, strict=True) if uses]
    if label == AUTO:
        label = code_label(table.drop(columns=[*used, *filter(None, [target])]))
    features, about_unused = _features(table, used, [meaning.target, label])
    predictions = meaning.spread(model.predictions, 1)
    _check_size(table[used], len(features) * predictions.size)

    found = shap_values(model, is_used, background, random, progress)
    values, errors = np.zeros((2, len(table), len(features), predictions.shape[1]))
    places = [features.index(name) for name in used]
    values[:, places], errors[:, places] = meaning.spread(found.values, 0), found.errors

    name = meaning.target or ("class" if meaning.classes else "score")
    while not meaning.target and name in table:
        name = f"model's {name}"
    settings = replace(
        settings,
        target=name,
        players={feature: [feature] for feature in features},
        task="classification" if meaning.classes else "regression",
        model=model.name,
        label=label,
        budget=background and int(background),
    )
    # A run's table always has its target, if only as blanks.
    kept = table.reindex(columns=settings.kept_columns)
    source = source_for_run(source_of(frame), {}, list(kept))
    source = replace(source, notes=[], doubts=[], doubted_codes=[])  # they can quote any cell
    notes = [Notice("fitted", note) for note in (meaning.note, *about_unused) if note]
    result = Explanation(
        values=values,
        standard_errors=errors,
        base_values=predictions.mean(axis=0),
        predictions=predictions,
        output_names=meaning.classes or [name],
        n_fitted=0,
        score=np.nan,
        notices=[],
        data=kept if meaning.target else kept.drop(columns=name),
        request=Request(kept, settings, source=source, notes=notes),
        plan=Plan("orderings", found.n_coalitions, 0),
        assessment=Assessment(
            CoalitionScores.undefined(len(features)), np.isin(features, used), is_complete=True
        ),
        score_error=np.nan,
        kind=Fitted(),
        libraries={"shap": version("shap")},
        cache=None,
    )
    result = _with_score(result)
    return replace(result, notices=list(wording.warnings_of(result)))


def _check(table: pd.DataFrame, columns: list[str | None], background: int | None) -> None:
    for name in columns:
        if name is not None and name not in table:
            raise unknown("column", name, table)
    if len(table) < MIN_ROWS:
        raise ShapleyError(
            f"The table has only {counted(len(table), 'row')}. Each row is compared with the "
            "others, so give all the rows, and then pick some with result.subset."
        )
    if background is not None and not (isinstance(background, Integral) and background >= 8):
        raise ShapleyError(f"background must be a whole number from 8 up, not {background!r}.")


def _check_size(used: pd.DataFrame, n_values: int) -> None:
    if not 0 < used.shape[1] <= MAX_PLAYERS:
        raise ShapleyError(
            f"The model uses {used.shape[1]:,} of the columns, and 1 to {MAX_PLAYERS} can be shown."
        )
    if n_values > MAX_VALUES:
        raise ShapleyError(
            f"Rows × features × classes come to {n_values:,} values, past the limit of "
            f"{MAX_VALUES:,}. Explain a sample of the rows."
        )
    for _, column in used.select_dtypes("number").items():
        checked_numbers(column)


def _meaning(model: FittedModel, target: pd.Series | None) -> Meaning:
    if target is None:
        return Meaning(None, model.classes)
    name, n_levels = str(target.name), target.nunique()
    levels = coded_levels(target) if n_levels <= MAX_CLASSES else []
    if classes := model.classes:
        if set(levels) & set(classes) or not n_levels:
            return Meaning(name, classes)
        if classes == list(map(str, range(n_levels))):
            return Meaning(name, levels, note=wording.of_numbered_classes(levels))
        raise ShapleyError(
            f'The model\'s classes are {quoted(classes, 4)}, but "{name}" holds '
            f"{quoted(target.dropna().unique(), 4)}. Give it the same classes, or name no target."
        )
    scores, is_number = model.predictions[:, 0], kind_of(target) == "number"
    if n_levels == 2 and scores.min() >= 0 and scores.max() <= 1:
        event = int(np.argmax([scores[places_in(target, levels) == at].mean() for at in (0, 1)]))
        return Meaning(name, levels, event, wording.of_lone_chance(name, levels[event]))
    if is_number and (n_levels != 2 or model.is_regressor):
        return Meaning(name, [])
    return Meaning(None, [], note=wording.of_other_scale(name))


def _features(
    table: pd.DataFrame, used: list[str], roles: list[str | None]
) -> tuple[list[str], list[str]]:
    """The columns to keep, in the table's order, and notes about the unused ones."""
    unused = [name for name in table if name not in (*used, *roles)]
    idle = [name for name in unused if _is_fit_to_keep(table[name])]
    idle = idle[: max(MAX_PLAYERS - len(used), 0)]
    notes = list(wording.of_unused(idle, [name for name in unused if name not in idle]))
    return [name for name in table if name in used or name in idle], notes


def _is_fit_to_keep(column: pd.Series) -> bool:
    is_finite = kind_of(column) != "number" or not np.isinf(to_numbers(column)).any()
    return is_finite and not (unusable(column) or may_be_personal(column))


def _with_score(result: Explanation) -> Explanation:
    truth = encode_like(result.data.get(result.target), result.output_names, len(result.data))
    known = ~np.isnan(truth[:, 0])
    if known.sum() < MIN_ROWS:
        return result
    truth, predicted = truth[known], result.predictions[known]
    score = r_squared(truth, predicted, np.ones(len(truth)), truth.mean(axis=0))
    # No set of features is chosen by this score, which is all that its error is for.
    return result if np.isnan(score) else replace(result, score=score, score_error=0.0)
