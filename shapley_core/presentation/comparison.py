"""Sentences that compare the values with SHAP's."""

import numpy as np

from shapley_core.explanation import Explanation
from shapley_core.presentation.coalitions import NEGLIGIBLE
from shapley_core.presentation.findings import related_features
from shapley_core.presentation.numbers import figure
from shapley_core.presentation.units import Units
from shapley_core.support.words import left_to_right

TRAINING = 0.75  # of the largest difference, that a gap in the predictions must reach to explain it
TRADED = -0.5  # the correlation of two features' differences, below which one's is the other's


def of_equation(result: Explanation, terms: list[tuple[str, float]]) -> str:
    """Write out a fitted line, from its terms and coefficients. The intercept comes first."""
    sums = [f"{'−' if b < 0 else '+'} {figure(abs(b), 4)} × {name}" for name, b in terms[1:] if b]
    settings = result.request.settings
    fitted = f"{result.target} / {settings.per}" if settings.per else result.target
    fitted = f"ln({fitted})" if settings.scale == "log" else fitted
    return " ".join([fitted, "=", figure(terms[0][1], 4), *sums])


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
        f"They differ most on {refit.shown_names[feature]}, by "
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
    """A sentence if the two explain predictions that lie far apart, or else blank."""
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
    """A sentence if a related feature loses, row by row, what this one gains, or else blank."""
    differences = (refit.values - fixed.values)[:, :, output]
    differences = differences - differences.mean(axis=0)
    lengths, strengths = np.linalg.norm(differences, axis=0), related_features(refit)[feature]
    together = differences[:, feature] @ differences
    trades = (strengths > 0) & (together < TRADED * lengths * lengths[feature])
    if not trades.any():
        return ""
    partner = int(np.where(trades, together, 0).argmin())
    pair = f"{refit.shown_names[feature]} and {refit.shown_names[partner]}"
    why = "retraining shares it between stand-ins, while SHAP follows what its one model uses"
    if refit.lineup.stage_of(feature) != refit.lineup.stage_of(partner):
        why = "here the earlier stage is credited first, while SHAP treats all features alike"
    if refit.lineup.has_controls and 0 in (feature, partner):
        why = "here the controls are credited first, while SHAP treats them as any other feature"
    return (
        f"Credit moves between {pair}, which go together (association {strengths[partner]:.2f}): "
        f"{why}."
    )
