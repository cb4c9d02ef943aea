"""Sentences for the working: one bar's coalitions, and the values beside SHAP's."""

import numpy as np

from shapley_core.explanation import Explanation
from shapley_core.presentation.findings import related_features
from shapley_core.presentation.units import Units
from shapley_core.support.words import left_to_right
from shapley_core.theory.contributions import Contributions

NEGLIGIBLE = 0.05  # of the largest effect
TRAINING = 0.75  # of the largest difference, that a gap in the predictions must reach to explain it
TRADED = -0.5  # the correlation of two features' differences, below which one's is the other's


def of_contributions(
    result: Explanation, row: int, output: int, working: Contributions, drift: float
) -> str:
    """`drift` is the step from the base value to the average that the row's models learnt."""
    units, name = Units.of(result, output), working.players[working.position]
    means = working.by_size()["mean"].to_numpy(copy=True)
    if name not in result.request.settings.players:
        step = "the model that has only them"
        if result.request.settings.time:
            step += ", with any drift over time"
        return (
            f"The controls are in every coalition, so they are credited first: their "
            f"{units.effect(means[0])} is the whole step from the {units.average} to {step}."
        )
    largest, caveat = max(np.abs(result.values[row, :, output]).max(), abs(drift)), ""
    if abs(drift) > NEGLIGIBLE * largest:
        caveat = (
            f" Its first step is {units.effect(means[0])}, but {units.effect(drift)} of that is "
            "drift, which any feature gets for coming first: the rows before this one lie at "
            "another level than the base value."
        )
        means[0] -= drift
    alone = "to the controls alone" if result.lineup.has_controls else "alone"
    within = " in its stage" if result.lineup.order else ""
    if result.lineup.stage_of(result.feature_index(name)) > 0:
        alone = "to the earlier stages alone"
    if np.abs(means).max() <= NEGLIGIBLE * largest:
        sentence = f"{name} itself adds next to nothing for this row, at any size of coalition."
    elif len(means) == 1:
        sentence = (
            f"{name} adds {units.effect(means[0])} {alone}, and there is no other feature{within}."
        )
    else:
        first, last = (units.effect(mean, largest) for mean in means[[0, -1]])
        sentence = (
            f"{name} adds {first} {alone}, and {last} to all the others{within}{_reading(means)}."
        )
    return left_to_right(sentence + caveat)


def _reading(means: np.ndarray) -> str:
    alone, last = means[[0, -1]]
    if max(abs(alone), abs(last)) < np.abs(means).max() / 3:
        return ": for this row, it counts only in some company"
    if abs(last) < abs(alone) / 3:
        return ": for this row, little is left once the others are known"
    if abs(alone) < abs(last) / 3:
        return ": for this row, it counts mainly in company"
    return "" if alone * last > 0 else ": for this row, knowing the others turns it around"


def of_sum(result: Explanation, row: int, output: int, working: Contributions) -> str:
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
        "the models no longer repeat it, as can happen after an update of the libraries."
    )


def of_fixed_prediction(result: Explanation, row: int, fixed: Explanation, output: int) -> str:
    ours, theirs = result.predictions[row, output], fixed.predictions[0, output]
    units = Units.of(result, output)
    if np.isclose(ours, theirs, rtol=1e-9, atol=0):
        return f"Both explain the same prediction for this row, {units.level(ours)}."
    return (
        f"For this row, SHAP's one model predicts {units.level(theirs, theirs - ours)} and the "
        f"run's models {units.level(ours, theirs - ours)}. {_learnt_from(result)}"
    ).strip()


def _learnt_from(result: Explanation) -> str:
    """How SHAP's model and the run's differ in their rows, if they do."""
    settings = result.request.settings
    if settings.evaluation != "held-out" or result.request.rows is not None:
        return ""
    if settings.time:
        return "SHAP's model learnt from all rows, later ones too, and ours only from earlier rows."
    return "SHAP's model learnt from every row with a target, while ours held each of those out."


def of_comparison(result: Explanation, fixed: Explanation, output: int) -> str:
    refit, units = result.matching(fixed), Units.of(result, output)
    ours, theirs = refit.importances[:, output], fixed.importances[:, output]
    differences = refit.average(np.abs(refit.values - fixed.values)[:, :, output])
    if differences.max() <= NEGLIGIBLE * max(ours.max(), theirs.max()):
        return "The two agree closely here."
    feature = int(differences.argmax())
    start = (
        f"They differ most on {refit.feature_names[feature]}, by "
        f"{units.size(differences[feature])} in a typical row. Its mean effect is "
        f"{units.size(ours[feature])} with retraining and {units.size(theirs[feature])} with SHAP."
    )
    causes = [
        _other_rows(refit, fixed, output, differences[feature]),
        _traded_credit(refit, fixed, output, feature),
    ]
    found = " ".join(filter(None, causes)) or "No one cause stands out."
    return left_to_right(f"{start} {found}")


def _other_rows(refit: Explanation, fixed: Explanation, output: int, difference: float) -> str:
    """If the two sets of values must add up to amounts that lie far apart."""
    units, sums = Units.of(refit, output), (refit.values - fixed.values)[:, :, output].sum(axis=1)
    ours, theirs = refit.base_values[output], fixed.base_values[output]
    apart = float(refit.average(np.abs(refit.predictions - fixed.predictions)[:, output]))
    moved = abs(ours - theirs) >= difference / 4
    if not moved and refit.average(np.abs(sums)) < TRAINING * difference:
        return ""
    found = f"They explain different predictions, which lie {units.size(apart)} apart on average"
    if moved:
        found += (
            f", from different base values: {units.level(ours, theirs - ours)} with retraining and "
            f"{units.level(theirs, theirs - ours)} with SHAP"
        )
    return f"{found}. {_learnt_from(refit)}".strip()


def _traded_credit(refit: Explanation, fixed: Explanation, output: int, feature: int) -> str:
    """If a related feature loses, row by row, what this one gains."""
    differences = (refit.values - fixed.values)[:, :, output]
    differences = differences - differences.mean(axis=0)
    lengths, strengths = np.linalg.norm(differences, axis=0), related_features(refit)[feature]
    together = differences[:, feature] @ differences
    trades = (strengths > 0) & (together < TRADED * lengths * lengths[feature])
    if not trades.any():
        return ""
    partner = int(np.where(trades, together, 0).argmin())
    pair = f"{refit.feature_names[feature]} and {refit.feature_names[partner]}"
    why = "retraining shares it between stand-ins, while SHAP follows what its one model uses"
    if refit.lineup.stage_of(feature) != refit.lineup.stage_of(partner):
        why = "here the earlier stage is credited first, while SHAP treats all features alike"
    if refit.lineup.has_controls and 0 in (feature, partner):
        why = "here the controls are credited first, while SHAP treats them as any other feature"
    return (
        f"Credit moves between {pair}, which go together (association {strengths[partner]:.2f}): "
        f"{why}."
    )
