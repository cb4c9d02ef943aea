"""What the values of an `Explanation` can be."""

from dataclasses import dataclass

from shapley_core.support.arrays import Floats


@dataclass(frozen=True)
class Retrained:
    """The values that the run itself gave, for all of its rows or a subset."""


@dataclass(frozen=True)
class WhatIf:
    """One row with some cells changed, explained by the run's models."""

    changed: tuple[str, ...]  # columns


@dataclass(frozen=True)
class Shap:
    """SHAP values of one model that learnt from every training row."""

    changed: tuple[str, ...] = ()  # by an earlier what-if
    of_subset: bool = False  # else of one row, or of as many of the run's as are quick


@dataclass(frozen=True)
class Fitted:
    """SHAP values of a caller's own model, which was trained elsewhere and is not kept."""


@dataclass(frozen=True, eq=False)
class Gap:
    """Two segments, whose averages stand in a result for the base value and the prediction.

    A margin is half of a 95% interval for another sample of rows, by output.
    """

    source: "Kind"  # of the values that were averaged
    names: tuple[str, str]
    actual: Floats  # (2, outputs): the target's averages; NaN where it is not known
    predicted: Floats  # likewise, over the same rows as `actual`
    typical: list[list[str]]  # by output and feature: what follows a name, such as ": 34 → 41"
    actual_margin: Floats
    actual_shift: Floats  # from the actual gap to the middle of its interval
    error_margin: Floats  # of the actual gap less the predicted one


Kind = Retrained | WhatIf | Shap | Fitted | Gap
