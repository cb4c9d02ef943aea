"""How good a run's model is, over the explained rows whose target is known."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from shapley_core.data.other_rows import repeated_rows
from shapley_core.errors import ShapleyError
from shapley_core.explanation import Explanation
from shapley_core.presentation import numbers
from shapley_core.presentation.numbers import percent
from shapley_core.presentation.run import score_name
from shapley_core.presentation.units import Units
from shapley_core.support.arrays import Floats, Ints
from shapley_core.theory import measures

TOP_FRACTION = 0.1
ROWS_PER_BIN, MOST_BINS = 30, 10


@dataclass(frozen=True, eq=False)
class CheckedRows:
    """The explained rows that have a target and a weight, less any copies of training rows."""

    rows: Ints
    truth: Floats  # (rows, outputs)
    predicted: Floats  # likewise
    weights: Floats

    @staticmethod
    def rows_of(result: Explanation) -> Ints:
        counts = True if result.weights is None else result.weights > 0
        if result.request.has_repeats:
            counts &= ~repeated_rows(result.data, result.request)
        return np.flatnonzero(~np.isnan(result.truth[:, 0]) & counts)

    @classmethod
    def exists(cls, result: Explanation) -> bool:
        return len(cls.rows_of(result)) > 1

    @classmethod
    def of(cls, result: Explanation) -> "CheckedRows":
        if result.is_fitted and result.target not in result.data:
            raise ShapleyError("This run has no actual outcomes to check the model against.")
        if not cls.exists(result):
            raise ShapleyError(
                f'Too few of these rows have a value for "{result.target}" to check predictions by.'
            )
        rows = cls.rows_of(result)
        weights = result.weights_or_ones[rows]
        return cls(rows, result.truth[rows], result.predictions[rows], weights)

    def of_output(self, output: int) -> tuple[Floats, Floats, Floats]:
        return self.truth[:, output], self.predicted[:, output], self.weights

    def mean(self, by_row: np.ndarray) -> float:
        return float(np.average(by_row, weights=self.weights))

    def calibration(self, output: int) -> Floats:
        n_bins = int(np.clip(len(self.rows) // ROWS_PER_BIN, 2, MOST_BINS))
        return measures.calibration(*self.of_output(output), n_bins)


def has_quality(result: Explanation) -> bool:
    """Whether the predictions can be checked. SHAP's one model has learnt the rows, so cannot."""
    return (result.is_fitted or not result.fixed_model) and CheckedRows.exists(result)


def quality_of(result: Explanation, output: int) -> pd.Series:
    if result.fixed_model and not result.is_fitted:
        raise ShapleyError("SHAP's model learnt from these very rows. Ask this of the run itself.")
    known = CheckedRows.of(result)
    truth, predicted, weights = known.of_output(output)
    guess = np.average(known.truth, axis=0, weights=weights)
    if _against_training_mean(result):
        guess = result.base_values
    skill = measures.r_squared(known.truth, known.predicted, weights, guess)
    if not result.has_classes:
        found = {
            "R²": skill,
            "typical error": known.mean(np.abs(truth - predicted)),
            "typical error of guessing": known.mean(np.abs(truth - guess[0])),
            "root mean squared error": known.mean(np.square(truth - predicted)) ** 0.5,
        }
        return pd.Series(found, name=result.target)
    said, seen, sizes = known.calibration(output)
    top = float(measures.gains(truth, predicted, weights, np.array([TOP_FRACTION]))[0])
    found = {
        "AUC": measures.auc(truth, predicted, weights),
        "accuracy": known.mean(known.truth.argmax(axis=1) == known.predicted.argmax(axis=1)),
        "accuracy of guessing": max(map(known.mean, known.truth.T)),
        "calibration error": np.average(np.abs(said - seen), weights=sizes),
        "share in the top tenth": top,
        "lift": top / TOP_FRACTION,
        "Brier skill": skill,
    }
    return pd.Series(found, name=result.output_names[output])


def _against_training_mean(result: Explanation) -> bool:
    """Whether guessing means the training mean, as it does for the run's own score in a split."""
    request, is_whole = result.request, result.rows is None
    is_split = request.settings.evaluation == "split" and request.rows is None
    return is_split and is_whole and not request.scored_against_own_mean


def leading_score(result: Explanation, output: int) -> tuple[str, float]:
    """The one measure that every view leads with, and its value: R², or for a class its AUC."""
    scored = result.request.rows is None or result.request.rows_scored
    is_whole = result.rows is None and not result.gap
    if result.has_classes and scored and is_whole and CheckedRows.exists(result):
        auc = measures.auc(*CheckedRows.of(result).of_output(output))
        if not np.isnan(auc):
            name = score_name(result).replace("Brier skill", "AUC")
            if len(result.output_names) > 2:
                name += f" for {result.output_names[output]}"
            return name, auc
    if result.is_fitted:
        return score_name(result).replace("these", "these" if is_whole else "all"), result.score
    whose = "the retrained models' " if result.fixed_model else "the whole run's "
    return ("" if is_whole else whose) + score_name(result), result.score


def headline(result: Explanation, output: int) -> tuple[str, str]:
    name, value = leading_score(result, output)
    return name, numbers.score(value)


def of_range(measure: str) -> str:
    """What the ends of the headline's measure mean."""
    coin, guess = "0.5 is no better than a coin", "0 is no better than guessing"
    return f"1 is perfect, and {coin if 'AUC' in measure else guess}."


class Measure(NamedTuple):
    value: float
    text: str
    meaning: str


def measures_of(result: Explanation, output: int) -> dict[str, Measure]:
    """The measures of quality that people are shown, by name."""
    found, units = quality_of(result, output), Units.of(result, output)
    return (_of_class if result.has_classes else _of_quantity)(result, found, units)


def _of_quantity(result: Explanation, found: pd.Series, units: Units) -> dict[str, Measure]:
    score, error = found["R²"], found["typical error"]
    is_split = _against_training_mean(result)
    average = ("the training rows' " if is_split else "the ") + units.average
    meaning = f"The model does no better than always guessing {average} of {units}"
    if score > 0:
        meaning = (
            f"The model accounts for {percent(score)} of the variation of {units.addable_name}"
        )
        meaning += f" around {average}" if is_split else ""
    meaning += ". 1 would be perfect."
    if np.isnan(score):
        meaning = f"All these rows have the same {units}."
    return {
        "R²": Measure(score, numbers.score(score), meaning),
        "Typical error": Measure(
            error,
            units.size(error, short=True),
            f"A prediction is off by {units.size(error)} on average. Always guessing {average} "
            f"would be off by {units.size(found['typical error of guessing'])}.",
        ),
    }


def _of_class(result: Explanation, found: pd.Series, units: Units) -> dict[str, Measure]:
    auc, right, off, lift = found[["AUC", "accuracy", "calibration error", "lift"]]
    known = CheckedRows.of(result)
    commonest = result.output_names[int((known.weights @ known.truth).argmax())]
    accuracy = Measure(
        right,
        percent(right),
        f"The likeliest class is right for {percent(right)} of the rows. Always guessing "
        f"{commonest} is right for {percent(found['accuracy of guessing'])}.",
    )
    if np.isnan(auc):
        return {"Accuracy": accuracy}
    top = percent(found["share in the top tenth"])
    return {
        "AUC": Measure(
            auc,
            numbers.score(auc),
            f"A row with {units.name} gets a higher chance than one without {percent(auc)} of the "
            "time. A coin would manage 50%.",
        ),
        "Accuracy": accuracy,
        "Lift": Measure(
            lift,
            f"{lift:.1f}×",
            f"The tenth with the highest chances holds {top} of all rows with {units.name}.",
        ),
        "Calibration": Measure(
            off,
            units.size(off, short=True),
            f"Among rows with like chances, the share with {units.name} differs from the chance "
            f"by {units.size(off)} on average.",
        ),
    }
