"""One plain sentence for each view, as text that a page or a report must still escape."""

import numpy as np
import pandas as pd

from shapley_core.errors import quoted
from shapley_core.presentation.numbers import cell, rounded
from shapley_core.presentation.run import score_name
from shapley_core.presentation.units import Units
from shapley_core.request import CONTROLS
from shapley_core.result import Result
from shapley_core.support.arrays import Ints
from shapley_core.support.words import counted, left_to_right, shortened

VISIBLE_DRIFT = 0.002


def row_name(result: Result, row: int) -> str:
    if result.gap:
        return "From {} to {}".format(*result.gap.names)
    label = result.data.get(result.request.settings.label)
    return f"Row {result.row_ids[row]}" + ("" if label is None else f" ({cell(label.iloc[row])})")


def feature_label(result: Result, row: int, feature: int) -> str:
    return feature_labels(result, np.array([row]), feature)[0]


def feature_labels(result: Result, rows: Ints, feature: int) -> list[str]:
    name, column = shortened(result.feature_names[feature]), result.column_of(feature)
    if column is None:
        return [f"{name} ({counted(len(result.columns_of(feature)), 'column')})"] * len(rows)
    if name == CONTROLS != column.name:
        name = f"{name}: {shortened(str(column.name))}"
    if result.gap:
        level, first, second = result.gap.typical[feature]
        return [f"{name}{f' = {level}' if level else ''}: {first} → {second}"]
    codes, cells = pd.factorize(column.iloc[rows], use_na_sentinel=False)
    return np.array([f"{name} = {cell(value)}" for value in cells], object)[codes].tolist()


def score(result: Result) -> str:
    return rounded(result.score, 2) if result.has_score else "undefined"


def of_row(result: Result, row: int, output: int) -> str:
    values, units = result.values[row, :, output], Units.of(result, output)
    largest = np.abs(values).max()
    ends = result.predictions[row, output], result.base_values[output]
    prediction, base = (units.level(end, largest) for end in ends)
    start = f"{units.predicts(prediction)}, against {base} on average"
    if result.request.settings.time and not result.fixed_model:
        start += " in earlier rows"
    pulls = [
        f"{feature_label(result, row, int(feature))} {verb} it most "
        f"({units.effect(values[feature], largest)})"
        for feature, verb, sign in ((values.argmax(), "raises", 1), (values.argmin(), "lowers", -1))
        if sign * values[feature] > largest / 100
    ]
    if -values.min() > values.max():
        pulls.reverse()
    return left_to_right(f"{start}: {', and '.join(pulls)}." if pulls else f"{start}.")


def of_change(result: Result, row: int, changed: Result, output: int) -> str:
    old, new = result.predictions[row, output], changed.predictions[0, output]
    if old == new:
        return "The prediction stays the same: the full model does not tell these values apart."
    units = Units.of(result, output)
    return (
        f"The same models now predict {units.level(new, new - old)} instead of "
        f"{units.level(old, new - old)} ({units.effect(new - old)}). That is how the model reacts, "
        "not what a real change would cause."
    )


def of_importance(result: Result, output: int) -> str:
    top = result.ranking(output)[0]
    size = Units.of(result, output).size(result.importances[top, output])
    sentence = left_to_right(
        f"{result.feature_names[top]} moves the prediction most, by {size} on average, up or down."
    )
    if result.real is None and result.noise_floor is None:
        return sentence
    if not (weak := int(result.is_noise(output).sum())):
        return f"{sentence} Every feature does better than noise."
    if result.real is None:
        return f"{sentence} Random numbers could match the {counted(weak, 'grey bar')}."
    which = "The grey one predicts" if weak == 1 else f"The {weak} grey ones predict"
    return f"{sentence} {which} no better than with the values shuffled, and may be noise."


def of_performance(result: Result) -> str:
    if not result.has_score:
        return ""
    sentence = f"The shares add up to the {score_name(result)} of {score(result)}."
    if abs(result.drift) >= VISIBLE_DRIFT:
        return (
            f"{sentence} These rows lie at another level than those that the models learnt from, "
            f"which moves every share by {rounded(result.drift, 3)}: a feature that adds nothing "
            "ends on the dashed line."
        )
    if (result.performance < 0).any():
        return f"{sentence} A negative share makes predictions worse, on the whole."
    return sentence


def of_leaders(result: Result) -> str:
    """Whether another sample of rows would put the same feature first."""
    if result.scores.by_block is None or len(result.feature_names) < 2:
        return ""
    table = result.scores.interval_table(result.feature_names).sort_values("share", ascending=False)
    leaders = table.index[table["best_rank"] == 1]
    if table["low"].isna().all():  # a single group shows no spread
        return ""
    if len(leaders) == 1:
        return f'"{leaders[0]}" adds most to the score, and would in another sample of rows too.'
    return (
        f"These rows cannot tell the leaders apart: any of {quoted(leaders, 5)} could add most "
        "to the score in another sample."
    )


def enough_features(result: Result) -> list[str]:
    """The smallest coalition that scores within one standard error of the best one."""
    if not result.has_score:
        return result.feature_names
    scores, fewest = result.scores, 1 + result.lineup.has_controls
    size = scores.smallest_within(result.score_error, fewest)
    return [
        name for name, kept in zip(result.feature_names, scores.best[size], strict=True) if kept
    ]


def of_subsets(result: Result) -> str:
    kept, n, scores = enough_features(result), len(result.feature_names), result.scores.best_scores
    if not result.has_score:
        return ""
    if len(kept) == n:
        return "No smaller set of features comes within noise of the full model's score."
    best, error = result.scores.best_size, f"± {result.score_error:.3f}"
    start = f"{len(kept)} of the {n} features will do: {quoted(kept, 12)}. "
    start += f"The score is then {rounded(scores[len(kept)], 3)}"
    if best == n:
        return f"{start}, against {rounded(result.score, 3)} {error} with all of them."
    against = f", against {rounded(scores[best], 3)} {error} for the best set, of {best}"
    against = ", the best of any set" if best == len(kept) else against
    return f"{start}{against}. All of them together score {rounded(result.score, 3)}."


def of_interactions(result: Result) -> str:
    index, names = result.scores.interactions, np.array(result.feature_names)
    if index is None or np.isnan(index).all():
        return ""
    sentences = []
    for sign, words in ((-1, "stand in for each other most"), (1, "gain most by being together")):
        pair = np.unravel_index(np.nanargmax(sign * index), index.shape)
        if sign * index[pair] > max(np.nanmax(np.abs(index)) / 20, 1e-4):
            sentences.append(f"{' and '.join(names[list(pair)])} {words}.")
    return " ".join(sentences) or "No pair of features overlaps or combines noticeably."


def of_overlaps(groups: dict[str, list[str]]) -> str:
    listed = "; ".join(quoted(columns, 5) for columns in groups.values())
    return (
        f"Some columns stand in for each other: {listed}. They split their credit, so each looks "
        "weaker than it is. A group counts as one feature."
    )


def of_gap(result: Result, output: int) -> list[str]:
    """The actual gap, the predicted one, and what stays unexplained."""
    assert result.gap
    gap, units, (first, second) = result.gap, Units.of(result, output), result.gap.names
    start, end = result.base_values[output], result.predictions[0, output]
    was, is_ = gap.actual[:, output]
    fine = units.visible_step(abs(end - start))
    predicted = (
        f"Predicted: {units.level(end, fine)} for {second} and {units.level(start, fine)} for "
        f"{first}, a gap of {units.with_margin(end - start, gap.predicted_margin[output])}."
    )
    if np.isnan(rest := is_ - was - (end - start)):
        return [predicted]
    actual = (
        f"Actual: {units.observed(is_, is_ - was)} against {units.observed(was, is_ - was)}, "
        f"a gap of {units.with_margin(is_ - was, gap.actual_margin[output])}."
    )
    margin = gap.rest_margin[output]
    unexplained = f"Unexplained: {units.with_margin(rest, margin)}."
    if np.isfinite(margin):
        missed = abs(rest) > margin
        unexplained += " The features miss something here." if missed else " That may be chance."
    return [actual, predicted, unexplained]
