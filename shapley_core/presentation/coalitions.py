"""Sentences for the working behind one bar: what its feature adds to each coalition."""

import numpy as np

from shapley_core.explanation import Explanation
from shapley_core.presentation.findings import feature_label
from shapley_core.presentation.units import Units
from shapley_core.support.words import left_to_right
from shapley_core.theory.contributions import Contributions

NEGLIGIBLE = 0.05  # of the largest effect


def introduction(result: Explanation, row: int, feature: int) -> str:
    return (
        "A coalition is a set of features, with a model of its own. Here is what "
        f"{feature_label(result, row, feature)} adds to each one's prediction."
    )


def of_game(units: Units) -> str:
    return f"Coalitions are worth their prediction of {units.addable_name}."


def of_contributions(
    result: Explanation, row: int, output: int, working: Contributions, drift: float
) -> str:
    """Say what a feature adds. `drift` leads from the base value to the row's training mean."""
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
    name = result.request.shown(name)
    if np.abs(means).max() <= NEGLIGIBLE * largest:
        sentence = f"{name} itself adds next to nothing for this row, at any size of coalition."
    elif len(means) == 1:
        sentence = (
            f"{name} adds {units.effect(means[0])} {alone}, and there is no other feature{within}."
        )
    else:
        first, last = (units.effect(mean, largest) for mean in means[[0, -1]])
        others = f"all the others{within}{_interpretation(means)}"
        sentence = f"{name} adds {first} {alone}, and {last} to {others}."
    return left_to_right(sentence + caveat)


def _interpretation(means: np.ndarray) -> str:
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
