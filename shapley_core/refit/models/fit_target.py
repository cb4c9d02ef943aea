"""The target of one fit of an estimator: as labels or numbers for it, and back again."""

import inspect
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import has_fit_parameter

from shapley_core.data.columns import level_name
from shapley_core.errors import unknown
from shapley_core.support.arrays import Floats, Ints


class FitTarget:
    """A target as an estimator takes it. Classes are 0..k-1 in `order`, with no gaps.

    A quantity is centred and scaled if `scale` is given. With `repeat_lone`, a class's only row is
    given twice.
    """

    def __init__(
        self,
        target: Floats,
        weights: Floats | None,
        order: Ints,
        scale: tuple[float, float] | None = None,
        *,
        repeat_lone: bool = False,
    ) -> None:
        self.n_outputs, self.weights = target.shape[1], weights
        self.centre, self.spread = scale or (0.0, 1.0)
        self.classes = order if len(order) == 1 else order[target[:, order].any(axis=0)]
        self.rows: Ints | slice = slice(None)
        if self.n_outputs == 1:
            self.labels = (target[:, 0] - self.centre) / self.spread
            return
        self.labels = target[:, self.classes].argmax(axis=1)
        lone = np.flatnonzero(np.bincount(self.labels)[self.labels] == 1)
        if repeat_lone and len(lone):
            self.rows = np.append(np.arange(len(target)), lone)

    def fit(self, estimator: Any, columns: Any) -> Any:
        """The fitted estimator; None where only one class is left to predict."""
        if self.n_outputs > 1 and len(self.classes) == 1:
            return None
        for name, by_position in _class_weights(estimator).items():
            by_label = {label: by_position.get(at, 1) for label, at in enumerate(self.classes)}
            estimator.set_params(**{name: by_label})
        more = {} if self.weights is None else {weight_keyword(estimator): self.weights[self.rows]}
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            known = columns if isinstance(self.rows, slice) else columns[self.rows]
            estimator.fit(known, self.labels[self.rows], **more)
        return estimator

    def predict(self, fitted: Any, columns: Any) -> Floats:
        predictions = np.zeros((len(columns), self.n_outputs))
        if fitted is None:
            predictions[:, self.classes] = 1
        elif self.n_outputs > 1:
            predictions[:, self.classes[fitted.classes_]] = fitted.predict_proba(columns)
        else:
            predictions[:, 0] = np.ravel(fitted.predict(columns)) * self.spread + self.centre
        if not np.isfinite(predictions).all():
            raise ValueError("it predicted NaN or infinity")
        return predictions


def weight_keyword(estimator: Any) -> str:
    """The keyword of `fit` that takes the rows' weights, or "" if it has none."""
    if steps := getattr(estimator, "steps", None):
        name, last = steps[-1]
        return (inner := weight_keyword(last)) and f"{name}__{inner}"
    if has_fit_parameter(estimator, "sample_weight"):
        return "sample_weight"
    parameters = inspect.signature(estimator.fit).parameters.values()
    if not any(parameter.kind == parameter.VAR_KEYWORD for parameter in parameters):
        return ""
    # A wrapper hands its keywords on to the estimator within; an ensemble hands on only this one.
    for name in ("estimator", "regressor"):
        if hasattr(wrapped := getattr(estimator, name, None), "fit"):
            return weight_keyword(wrapped)
    members = [member for _, member in getattr(estimator, "estimators", []) if member != "drop"]
    return "sample_weight" if set(map(weight_keyword, members)) <= {"sample_weight"} else ""


def with_class_positions(estimator: Any, classes: Sequence[str]) -> Any:
    """Keys every class_weight by position. A number that names no class is already one."""

    def position(label: object) -> int:
        if level_name(label) in classes:
            return classes.index(level_name(label))
        if level_name(label).isdecimal() and int(level_name(label)) < len(classes):
            return int(level_name(label))
        raise unknown("class", label, classes)

    for name, by_label in _class_weights(estimator).items():
        estimator.set_params(**{name: {position(label): w for label, w in by_label.items()}})
    return estimator


def _class_weights(estimator: Any) -> dict[str, dict[Any, float]]:
    """The estimator's own, and those of estimators within it."""
    parameters = estimator.get_params().items()
    return {k: v for k, v in parameters if k.endswith("class_weight") and isinstance(v, dict)}
