"""One plain sentence for each view, as text that a page or a report must still escape."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from shapley_core.data.association import associations
from shapley_core.data.columns import kind_of
from shapley_core.data.other_rows import unknown_levels
from shapley_core.errors import quoted
from shapley_core.explanation import Explanation
from shapley_core.presentation.clock import cell, cells_of
from shapley_core.presentation.numbers import rounded, score
from shapley_core.presentation.run import score_name
from shapley_core.presentation.units import Units, target_name
from shapley_core.request import CONTROLS
from shapley_core.support.arrays import Floats, Ints, some_rows
from shapley_core.support.words import counted, left_to_right, shortened

VISIBLE_DRIFT = 0.002
NOTICEABLE_SCORE = 0.005
RELATED, BEYOND_CHANCE = 0.2, 3  # an association, and its least number of standard errors
ASSOCIATED_ROWS = 2_000


def row_name(result: Explanation, row: int) -> str:
    if result.gap:
        return "From {} to {}".format(*result.gap.names)
    label = result.data.get(result.request.settings.label)
    return f"Row {result.row_ids[row]}" + ("" if label is None else f" ({cell(label.iloc[row])})")


def feature_label(result: Explanation, row: int, feature: int, output: int = -1) -> str:
    return feature_labels(result, np.array([row]), feature, output)[0]


def feature_labels(result: Explanation, rows: Ints, feature: int, output: int = -1) -> list[str]:
    """Label a feature for each row, such as "age = 34". Only a gap's depend on the output."""
    name, column = shortened(result.shown_names[feature]), result.column_of(feature)
    if column is None:
        return [f"{name} ({counted(len(result.columns_of(feature)), 'column')})"] * len(rows)
    if name == CONTROLS != column.name:
        name = f"{name}: {shortened(result.request.shown(column.name))}"
    if result.gap:
        return [name + result.gap.typical[output][feature]]
    written = cells_of(result.request, column.name)
    if len(rows) == 1:  # several times quicker
        return [f"{name} = {written(column.iloc[rows[0]])}"]
    codes, cells = pd.factorize(column.iloc[rows], use_na_sentinel=False)
    return np.array([f"{name} = {written(value)}" for value in cells], object)[codes].tolist()


def of_row(result: Explanation, row: int, output: int) -> str:
    values, units = result.values[row, :, output], Units.of(result, output)
    largest = np.abs(values).max()
    ends = result.predictions[row, output], result.base_values[output]
    prediction, base = (units.level(end, largest) for end in ends)
    start = f"{units.predicts(prediction)}, against {units.on_average(base)}"
    if result.request.settings.time and not result.fixed_model:
        start += " in earlier rows"
    elif result.request.rows is not None or result.request.settings.evaluation == "split":
        start += " in the training rows"
    pulls = [
        f"{feature_label(result, row, int(feature), output)} {verb} it most "
        f"({units.effect(values[feature], largest)})"
        for feature, verb, sign in ((values.argmax(), "raises", 1), (values.argmin(), "lowers", -1))
        if sign * values[feature] > largest / 100
    ]
    if -values.min() > values.max():
        pulls.reverse()
    return left_to_right(f"{start}: {', and '.join(pulls)}." if pulls else f"{start}.")


def of_change(result: Explanation, row: int, changed: Explanation, output: int) -> str:
    old, new = result.predictions[row, output], changed.predictions[0, output]
    units = Units.of(result, output)
    if old == new:
        return f"The same models still predict {units.level(old)}."
    return (
        f"The same models now predict {units.level(new, new - old)} instead of "
        f"{units.level(old, new - old)} ({units.effect(new - old)}). That is how the model reacts, "
        "not what a real change would cause."
    )


def of_unseen_values(result: Explanation, changes: Mapping[str, Any]) -> list[str]:
    """A sentence for each new value that lies outside its column's range or levels."""
    sentences = []
    for name, value in changes.items():
        if name not in result.request.settings.columns:  # a date that only gives its calendar
            continue
        column, shown = result.request.table[name], result.request.shown(name)
        if pd.isna(value) or column.isna().all():
            continue
        if kind_of(column) == "category":
            if unknown_levels(pd.Series([value]), column):
                sentences.append(
                    f"The table has no row with {shown} = {cell(value)}. The models give it no "
                    "effect, so the new prediction is a guess."
                )
            continue
        low, high = column.min(), column.max()
        if kind_of(column) == "date":
            low, high = low.date(), high.date()
        if not low <= value <= high:
            new, least, most = map(cells_of(result.request, name), (value, low, high))
            sentences.append(
                f"{shown} = {new} lies outside the table's range, from {least} to {most}. "
                "The models saw nothing like it, so the new prediction is a guess."
            )
    return sentences


def of_importance(result: Explanation, output: int) -> str:
    top = result.ranking(output)[0]
    if not result.importances[top, output]:
        return "No feature moves the prediction."
    swing = Units.of(result, output).size(result.importances[top, output])
    sentence = left_to_right(
        f"{result.shown_names[top]} moves the prediction most, by {swing} on average, up or down."
    )
    if result.real is None:
        return sentence
    if result.is_fitted:
        unused = counted(int(result.is_noise.sum()), "column")
        return sentence + f" The model does not use {unused}." * bool(result.is_noise.any())
    if not (weak := int(result.is_noise.sum())):
        tested = "Apart from the controls, every" if result.lineup.has_controls else "Every"
        return f"{sentence} {tested} feature does better than noise."
    return (
        f"{sentence} Grey means not shown to matter: these rows cannot tell "
        f"{counted(weak, 'feature')} from noise."
    )


def of_markers(result: Explanation, names: list[str]) -> str:
    if not names:
        return ""
    verb, why = ("marks", "it changes") if len(names) == 1 else ("mark", "they change")
    shown = quoted(map(result.request.shown, names), 6)
    return (
        f"{shown} {verb} when the level moved. That helps to predict, but {why} too "
        "seldom to be told from anything else that happened then."
    )


def of_measure(result: Explanation) -> str:
    """Explain the Brier skill, for views that cannot go by the AUC that heads the page."""
    if not (result.has_classes and result.has_score):
        return ""
    return "Brier skill is R² for chances: 1 is perfect, and 0 is guessing. It is not the AUC."


def of_performance(result: Explanation) -> str:
    if not result.has_score:
        return ""
    sentence = f"The shares add up to the {score_name(result)} of {score(result.score)}."
    if result.lineup.order:
        sentence += " Each is what a feature adds to all earlier stages."
    if abs(result.drift) >= VISIBLE_DRIFT:
        which = "every share in the first stage" if result.lineup.order else "every share"
        return (
            f"{sentence} These rows lie at another level than those that the models learnt from, "
            f"which moves {which} by {rounded(result.drift, 3)}: a feature that adds nothing "
            "ends near the dashed line."
        )
    if (result.performance.round(3) < 0).any():
        return f"{sentence} A negative share makes predictions worse, on the whole."
    return sentence


def nothing_predicts(result: Explanation) -> bool:
    """Whether no feature is of use: by the verdicts or, until there are any, by the score."""
    if result.real is None:
        return bool(result.score_warnings)
    return not result.real[result.lineup.player_slice].any()


def of_leaders(result: Explanation) -> str:
    """Whether another sample of rows would put the same feature first."""
    if result.scores.by_block is None or len(result.feature_names) < 2 or nothing_predicts(result):
        return ""
    table = result.scores.interval_table(result.shown_names)
    if table["low"].isna().all():  # a single group shows no spread
        return ""
    first = table["share"].idxmax()
    if result.real is not None:
        table = table[~result.is_noise]
    if first not in table.index:
        return ""
    leaders = table[table["best_rank"] == 1].sort_values("share", ascending=False).index
    if len(leaders) > 1:
        return (
            f"These rows cannot tell the leaders apart: any of {quoted(leaders, 5)} could add most "
            "to the score in another sample."
        )
    if table.loc[first, "worst_rank"] > 1:
        return f'"{first}" adds most to the score in these rows, but might not in another sample.'
    return f'"{first}" adds most to the score, and very likely would in another sample of rows too.'


def enough_features(result: Explanation) -> list[str]:
    """The smallest coalition that scores within one standard error of the best one, if any does."""
    if not result.has_score:
        return result.feature_names
    if nothing_predicts(result):
        return []
    scores, fewest = result.scores, 1 + result.lineup.has_controls
    size = scores.smallest_within(result.score_error, fewest)
    return [
        name for name, kept in zip(result.feature_names, scores.best[size], strict=True) if kept
    ]


def of_subsets(result: Explanation) -> str:
    if not result.has_score:
        return ""
    kept, n, scores = enough_features(result), len(result.feature_names), result.scores.best_scores
    if not kept:
        beyond = " beyond the controls" if result.lineup.has_controls else ""
        target = target_name(result)
        return f"No feature is shown to predict {target}{beyond}, so no set of them will do."
    all_tried = result.plan.exact and not result.lineup.order
    if len(kept) == n:
        tried = "" if all_tried else " that was tried"
        return f"No smaller set of features{tried} comes within noise of the full model's score."
    shown = result.request.shown
    dropped = quoted([shown(name) for name in result.feature_names if name not in kept], 12)
    best, error = result.scores.best_size, f"± {result.score_error:.3f}"
    start = (
        f"{len(kept)} of the {n} features will do: {quoted(map(shown, kept), 12)}. "
        f"You can drop {dropped}. The {score_name(result)} is then {rounded(scores[len(kept)], 3)}"
    )
    if best == n:
        return f"{start}, against {rounded(result.score, 3)} {error} with all of them."
    against = f", against {rounded(scores[best], 3)} {error} for the best set, of {best}"
    if best == len(kept):
        against = ", the best of any set" + ("" if all_tried else " that was tried")
    return f"{start}{against}. All of them together score {rounded(result.score, 3)}."


def of_search_for_subsets(result: Explanation) -> str:
    flatters = "Picking the best of many sets flatters its score. Expect a little less on new data."
    tried = "Only sets that hold all earlier stages were tried." if result.lineup.order else ""
    return " ".join(filter(None, [flatters, of_measure(result), tried]))


def overlaps(result: Explanation) -> Floats:
    """Each pair's interaction index of the score, if below zero and they are related; else zero.

    Any two columns compete a little for a model's room, which makes them no stand-ins.
    """
    assert result.scores.interactions is not None
    first = np.isin(result.feature_names, result.request.settings.stages[0])
    drift = result.drift * first.sum() / max(first.sum() - 1, 1)  # only the first stage has any
    index = result.scores.interactions + drift * np.outer(first, first)
    return np.minimum(index, 0) * (related_features(result) > 0)


def of_overlap(result: Explanation) -> str:
    if result.scores.interactions is None or np.isnan(result.scores.interactions).all():
        return ""
    shared = np.nan_to_num(-overlaps(result))
    if shared.max() <= max(result.score_error / 2, NOTICEABLE_SCORE) or nothing_predicts(result):
        return "No pair of features clearly overlaps."
    a, b = (result.shown_names[at] for at in np.unravel_index(shared.argmax(), shared.shape))
    return (
        f"{a} and {b} stand in for each other most: each adds {rounded(shared.max(), 2)} less to "
        "the score once the other is known."
    )


def related_features(result: Explanation) -> Floats:
    """Each pair's closest association between their columns; 0 if it is slight or may be chance."""
    data = result.data.iloc[some_rows(len(result.data), ASSOCIATED_ROWS)]
    strengths = associations(data[result.request.settings.columns])
    widths = [len(columns) for columns in result.request.settings.features.values()]
    for axis in (0, 1):
        strengths = np.maximum.reduceat(strengths, np.cumsum([0, *widths[:-1]]), axis)
    np.fill_diagonal(strengths, 0)
    return np.where(strengths >= max(RELATED, BEYOND_CHANCE / len(data) ** 0.5), strengths, 0)


def of_overlaps(groups: dict[str, list[str]], shown: Callable[[str], str] = str) -> str:
    listed = "; ".join(quoted(map(shown, columns), 5) for columns in groups.values())
    return (
        f"Some columns stand in for each other: {listed}. They split any credit, so each can look "
        "weaker than it is. A group counts as one feature."
    )
