"""One plain sentence for each view, as text that a page or a report must still escape."""

import numpy as np

from shapley_core.data.association import association
from shapley_core.errors import quoted
from shapley_core.presentation.numbers import cell, effect, figure, rounded, signed
from shapley_core.result import Result
from shapley_core.support.arrays import some_rows
from shapley_core.support.words import left_to_right
from shapley_core.theory.contributions import Contributions

RELATED = 0.4
ALIKE = 0.05  # of the largest mean absolute value


def quantity(result: Result, output: int) -> str:
    """What is predicted."""
    if result.has_classes:
        return f"probability that {result.target} is {result.output_names[output]}"
    return result.target


def unit(result: Result, output: int) -> str:
    """The same, short enough for an axis."""
    if result.has_classes:
        return f"P({result.target} = {result.output_names[output]})"
    return result.target


def row_name(result: Result, row: int) -> str:
    label = result.data.get(result.request.settings.label)
    return f"Row {result.row_ids[row]}" + ("" if label is None else f" ({cell(label.iloc[row])})")


def feature_label(result: Result, row: int, feature: int) -> str:
    name, column = result.feature_names[feature], result.column_of(feature)
    if column is None:
        return f"{name} ({len(result.columns_of(feature))} columns)"
    return f"{name} = {cell(column.iloc[row])}"


def score(result: Result) -> str:
    return rounded(result.score, 2)


def of_row(result: Result, row: int, output: int) -> str:
    values, base = result.values[row, :, output], result.base_values[output]
    prediction, largest = result.predictions[row, output], np.abs(values).max()
    start = (
        f"The predicted {quantity(result, output)} is {figure(prediction, beside=largest)}, "
        f"against {figure(base, beside=largest)} on average"
    )
    pulls = [
        f"{feature_label(result, row, int(feature))} {verb} it most "
        f"({effect(values[feature], largest)})"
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
    return (
        f"The same models now predict {figure(new, beside=new - old)} instead of "
        f"{figure(old, beside=new - old)} ({signed(new - old)}). That is how the model reacts, "
        "not what a real change would cause."
    )


def of_importance(result: Result, output: int) -> str:
    top, sizes = result.ranking(output)[0], result.importances[:, output]
    sentence = left_to_right(
        f"{result.feature_names[top]} moves the prediction most, "
        f"by {figure(sizes[top])} on average, up or down."
    )
    if result.noise_floor is None:
        return sentence
    if not (weak := int((sizes <= result.noise_floor[output]).sum())):
        return f"{sentence} Every feature moves it more than random numbers would."
    return f"{sentence} Random numbers could match the grey bar{'s' * (weak > 1)}."


def of_performance(result: Result) -> str:
    sentence = f"The shares add up to the model's {result.score_name} of {score(result)}."
    harmful = (result.performance < 0).any()
    return sentence + " A negative share makes predictions worse, on the whole." * int(harmful)


def enough_features(result: Result) -> list[str]:
    """The smallest coalition that scores within one standard error of the full model."""
    scores = result.scores
    best = scores.best[scores.smallest_within(result.score_error)]
    return [name for name, kept in zip(result.feature_names, best, strict=True) if kept]


def of_subsets(result: Result) -> str:
    kept, n = enough_features(result), len(result.feature_names)
    if len(kept) == n:
        return "No smaller set of features comes within noise of the full model's score."
    return (
        f"{len(kept)} of the {n} features will do: {quoted(kept, 12)}. The score is then "
        f"{result.scores.best_scores[len(kept)]:.3f}, against {result.score:.3f} ± "
        f"{result.score_error:.3f} with all of them."
    )


def of_interactions(result: Result) -> str:
    index, names = result.scores.interactions, np.array(result.feature_names)
    if index is None or len(names) < 2:
        return ""
    sentences = []
    for sign, words in ((-1, "stand in for each other most"), (1, "gain most by being together")):
        pair = np.unravel_index(np.nanargmax(sign * index), index.shape)
        if sign * index[pair] > max(np.nanmax(np.abs(index)) / 20, 1e-4):
            sentences.append(f"{' and '.join(names[list(pair)])} {words}.")
    return " ".join(sentences) or "No pair of features overlaps or combines noticeably."


def of_contributions(working: Contributions) -> str:
    means = working.by_size()["mean"].to_numpy()
    alone, last, name = means[0], means[-1], working.players[working.position]
    if len(means) == 1:
        return f"{name} is the only feature, so all of the difference is its own."
    if max(abs(alone), abs(last)) < np.abs(means).max() / 3:
        reading = ": it matters only in some company"
    elif abs(last) < abs(alone) / 3:
        reading = ": the others can largely stand in for it"
    elif abs(alone) < abs(last) / 3:
        reading = ": it matters mainly in company"
    else:
        reading = ": it matters alone and in company" if alone * last > 0 else ""
    return f"{name} adds {signed(alone)} alone, and {signed(last)} to all the others{reading}."


def of_sum(result: Result, row: int, output: int, working: Contributions) -> str:
    bar, total = result.values[row, working.position, output], signed(working.total, 4)
    if not working.complete:
        return (
            f"There are too many coalitions to list. This sample of {len(working.sizes):,} adds up "
            f"to {total}, a rough check on the bar's {signed(bar, 4)}."
        )
    if abs(working.total - bar) > 1e-6 * np.abs(result.values[row]).max():
        return (
            f"The products add up to {total}, but the saved bar is {signed(bar, 4)}: "
            "the run was made with other versions of the models."
        )
    return f"The products add up to the bar: {total}."


def of_fixed_prediction(result: Result, row: int, fixed: Result, output: int) -> str:
    ours, theirs = result.predictions[row, output], fixed.predictions[0, output]
    if np.isclose(ours, theirs, rtol=1e-9, atol=0):
        return f"Both explain the same prediction for this row, {figure(ours)}."
    return (
        f"SHAP's model saw this row in training "
        f"and predicts {figure(theirs, 2, beside=theirs - ours)}. "
        f"The models that held it out predict {figure(ours, 2, beside=theirs - ours)}."
    )


def of_comparison(result: Result, fixed: Result, output: int) -> str:
    refit = result.matching(fixed)
    ours, theirs = refit.importances[:, output], fixed.importances[:, output]
    differences = refit.average(np.abs(refit.values - fixed.values)[:, :, output])
    if differences.max() <= ALIKE * max(ours.max(), theirs.max()):
        return "The two agree closely here, as they do when no feature can stand in for another."
    feature = int(differences.argmax())
    name = refit.feature_names[feature]
    start = (
        f"They differ most on {name}, by {figure(differences[feature])} in a typical row. Its mean "
        f"effect is {figure(ours[feature])} with retraining "
        f"and {figure(theirs[feature])} with SHAP."
    )
    partner, strength = _closest(result, feature)
    if strength < RELATED:
        return (
            f"{start} No other column follows it closely, so the likely cause is that models with "
            "few features use it differently than the full model does."
        )
    because = (
        "retrained models let it stand in for columns that the full model prefers"
        if ours[feature] > theirs[feature]
        else "models retrained without it make up for part of it, which one fixed model cannot"
    )
    return f"{start} It goes with {partner} (association {strength:.2f}), so {because}."


def _closest(result: Result, feature: int) -> tuple[str, float]:
    data, own = result.data.iloc[some_rows(len(result.data), 2_000)], result.columns_of(feature)
    strengths = {
        other: max(association(data[column], data[other]) for column in own)
        for other in result.request.settings.columns
        if other not in own
    }
    return max(strengths.items(), key=lambda item: item[1], default=("", 0.0))
