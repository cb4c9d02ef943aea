"""Sentences for the working: one bar's coalitions, and the values beside SHAP's."""

import numpy as np

from shapley_core.data.association import associations
from shapley_core.presentation.units import Units
from shapley_core.result import Result
from shapley_core.support.arrays import some_rows
from shapley_core.support.words import left_to_right
from shapley_core.theory.contributions import Contributions

RELATED = 0.4
ALIKE = 0.05  # of the largest mean absolute value
TRAINING = 0.75  # of the largest difference, that a gap in the predictions must reach to explain it


def of_contributions(working: Contributions, units: Units) -> str:
    means = working.by_size()["mean"].to_numpy()
    alone, last, name = means[0], means[-1], working.players[working.position]
    if len(means) == 1:
        return f"No other feature comes before {name}, so all of the difference is its own."
    if max(abs(alone), abs(last)) < np.abs(means).max() / 3:
        reading = ": it matters only in some company"
    elif abs(last) < abs(alone) / 3:
        reading = ": the others can largely stand in for it"
    elif abs(alone) < abs(last) / 3:
        reading = ": it matters mainly in company"
    else:
        reading = ": it matters alone and in company" if alone * last > 0 else ""
    amounts = f"{units.effect(alone)} alone, and {units.effect(last)} to all the others"
    return left_to_right(f"{name} adds {amounts}{reading}.")


def of_sum(result: Result, row: int, output: int, working: Contributions) -> str:
    units = Units.of(result, output)
    value = result.values[row, result.feature_index(working.players[working.position]), output]
    bar, total = units.precise_effect(value), units.precise_effect(working.total)
    if not working.complete:
        return (
            f"There are too many coalitions to list. This sample of {len(working.sizes):,} adds up "
            f"to {total}, a rough check on the bar's {bar}."
        )
    if abs(working.total - value) <= 1e-6 * np.abs(result.values[row]).max():
        return f"The products add up to the bar: {total}."
    if not result.exact:
        return f"These are all the coalitions, so {total} is exact. The bar's {bar} is an estimate."
    return (
        f"The products add up to {total}, but the saved bar is {bar}: "
        "the run was made with other versions of the libraries."
    )


def of_fixed_prediction(result: Result, row: int, fixed: Result, output: int) -> str:
    ours, theirs = result.predictions[row, output], fixed.predictions[0, output]
    units = Units.of(result, output)
    if np.isclose(ours, theirs, rtol=1e-9, atol=0):
        return f"Both explain the same prediction for this row, {units.level(ours)}."
    return (
        f"SHAP's model learnt from every row and predicts {units.level(theirs, theirs - ours)}. "
        f"The models that held this row out predict {units.level(ours, theirs - ours)}."
    )


def of_comparison(result: Result, fixed: Result, output: int) -> str:
    refit, units = result.matching(fixed), Units.of(result, output)
    ours, theirs = refit.importances[:, output], fixed.importances[:, output]
    differences = refit.average(np.abs(refit.values - fixed.values)[:, :, output])
    if differences.max() <= ALIKE * max(ours.max(), theirs.max()):
        return "The two agree closely here, as they do when no feature can stand in for another."
    feature = int(differences.argmax())
    start = left_to_right(
        f"They differ most on {refit.feature_names[feature]}, by "
        f"{units.size(differences[feature])} in a typical row. Its mean effect is "
        f"{units.size(ours[feature])} with retraining and {units.size(theirs[feature])} with SHAP."
    )
    apart = float(refit.average(np.abs(refit.predictions - fixed.predictions)[:, output]))
    if apart >= TRAINING * differences[feature]:
        return (
            f"{start} But they do not explain the same predictions: SHAP's model learnt from every "
            f"row, while ours held each row out, and the two lie {units.size(apart)} apart on "
            "average. That alone can account for the difference."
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
    data = result.data[result.request.settings.columns].iloc[some_rows(len(result.data), 2_000)]
    own = data.columns.isin(result.columns_of(feature))
    strengths = np.where(own, 0, associations(data)[own].max(axis=0))
    return data.columns[strengths.argmax()], float(strengths.max())
