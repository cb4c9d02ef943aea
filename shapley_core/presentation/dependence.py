"""Sentences that explain a feature's dots and its partial dependence."""

import pandas as pd

from shapley_core.explanation import Explanation
from shapley_core.presentation.findings import row_name
from shapley_core.presentation.units import Units


def of_dots(result: Explanation, feature: int, column: str) -> str:
    if result.is_fitted:
        column = result.request.shown(column)
        return f"Each dot is a row: its {column}, and what that adds to this model's prediction."
    is_group = result.column_of(feature) is None
    known = f"all of {result.shown_names[feature]}" if is_group else "that"
    return (
        f"Each dot is a row: its {result.request.shown(column)}, and what knowing {known} adds "
        "to its prediction, with whatever it stands in for."
    )


def of_curve(curve: pd.DataFrame, units: Units, name: str) -> str:
    rows, sampled = curve.attrs["rows"], curve.attrs["sampled"]
    return (
        f"The full model's {units.average} over all {rows:,} rows that it learnt from, if each had "
        f"that {name}." + (f" It is estimated from {sampled:,} of them." if sampled < rows else "")
    )


def of_two_values(
    result: Explanation, fixed: Explanation, row: int, feature: int, output: int, *, has_dot: bool
) -> str:
    """Why the row's value and its SHAP value differ. Empty if they agree, or for a group."""
    units = Units.of(result, output)
    ours = units.effect(result.values[row, feature, output])
    theirs = units.effect(fixed.values[0, feature, output])
    if ours == theirs or result.column_of(feature) is None:
        return ""
    return (
        f"{row_name(result, row)} has two numbers, for two questions. Its "
        f"{'dot' if has_dot else 'bar on Explore'}, {ours}, is what knowing "
        f"{result.shown_names[feature]} adds when models are retrained with and without it. "
        f"Its SHAP value here, {theirs}, is how much this one model relies on it."
    )
