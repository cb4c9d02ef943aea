"""The forest and the smooth model, averaged by stacking: one weight serves every coalition."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from functools import cached_property
from numbers import Real
from threading import Event
from typing import Any

import numpy as np

from shapley_core.errors import ShapleyError, unknown
from shapley_core.refit.holdout import has_earlier_rows
from shapley_core.refit.models.base import Model, Part, weighted_sum
from shapley_core.refit.models.catalogue import USUAL_STAND_IN, NamedModel
from shapley_core.refit.models.fixed import FixedModel
from shapley_core.refit.models.forest.grower import TreeSettings
from shapley_core.refit.models.forest.model import Forest, default_settings
from shapley_core.refit.models.smooth.model import Smooth
from shapley_core.refit.models.walker import Walker
from shapley_core.refit.problem import Problem
from shapley_core.support.arrays import Floats, Ints, Mask

WEIGHT_STEP = 0.05  # finer would gain nothing, and a part with less is not worth training
MOST_FOR_CHANCES = 0.95  # a forest alone can say 0% or 100%
FOR_SMOOTH = 0.4, 0.05  # its time over the forest's, as the forest's weight goes from 0 to 1
MOST_SMOOTH_SECONDS = 10  # more rows make trees dearer, but need no more coalitions for the curves
FINER_FROM_ROWS, FINER_UP_TO_COLUMNS = 5_000, 16


def forest_settings(problem: Problem) -> TreeSettings:
    """A long, narrow table gets finer trees, and fewer."""
    n_rows = len(problem.target)
    usual = default_settings(n_rows)
    if n_rows < FINER_FROM_ROWS or len(problem.columns) > FINER_UP_TO_COLUMNS:
        return usual
    trees = int(np.clip(100 * (FINER_FROM_ROWS / n_rows) ** 0.65, 40, 100))
    leaf = max(10, n_rows // 2_000)
    return replace(usual, n_estimators=trees, max_depth=14, min_samples_leaf=leaf)


class Blend(Model):
    """The option `forest_weight` fixes the weight: a number, or a list with one for each period."""

    fingerprint = None  # its parts are cached, and so outlive a change of the weight

    def __init__(self, problem: Problem, options: Mapping[str, Any]) -> None:
        super().__init__(problem)
        defaults = asdict(forest_settings(problem))
        for name in set(options) - {*defaults, "max_terms", "forest_weight"}:
            raise unknown("blend option", name, [*defaults, "max_terms", "forest_weight"])
        self.forest = Forest(problem, {k: options.get(k, v) for k, v in defaults.items()})
        self.smooth = Smooth(problem, {k: v for k, v in options.items() if k == "max_terms"})
        self.given = {k: v for k, v in options.items() if k == "forest_weight"}
        self.forest_weights = _checked_weights(options.get("forest_weight"))
        self._usual, self._default = Forest(problem, {}), Forest(problem, defaults)
        self._usual.bits = self._default.bits = self.forest.bits  # the same, and slow to count

    @property
    def options(self) -> dict[str, Any]:
        return self.forest.options | self.smooth.options | self.given

    def seconds(self, n_coalitions: int) -> float:
        """The forest model's nominal time by default, so that both are exact on the same tables."""
        own, default = (each.seconds(n_coalitions) for each in (self.forest, self._default))
        return self._usual.seconds(n_coalitions) * (own / default)

    @property
    def walker(self) -> Walker:
        return self.forest.walker

    def tuned_options(self, predict_full: Callable[[Model], Floats]) -> dict[str, Any]:
        if self.forest_weights is None:
            self.forest_weights = self._stacked(predict_full)
        return {"forest_weight": self.forest_weights}

    def parts(self, predict_full: Callable[[Model], Floats]) -> list[Part]:
        by_period = self.tuned_options(predict_full)["forest_weight"]
        weights = np.take(by_period, self.problem.evaluation.query_periods - 1, mode="clip")
        # On a wide table, the effort goes where the weight is.
        effort, heaviest = self.walker.default_effort(), max(by_period)
        seconds = np.interp(heaviest, [0, 1], FOR_SMOOTH) * self.walker.seconds(effort)
        seconds = min(seconds, MOST_SMOOTH_SECONDS)
        parts = (
            Part(self.forest, weights, heaviest**0.6),
            Part(self.smooth, 1 - weights, self.smooth.walker.effort_for(seconds) / effort),
        )
        return [part for part in parts if part.weights.any()]

    def stand_in(self, tuned: Mapping[str, Any]) -> NamedModel:
        _, small_forest = USUAL_STAND_IN
        weight = min(tuned["forest_weight"][-1], 0.5)
        return "blend", small_forest | self.smooth.options | {"forest_weight": weight}

    def by_stage(self, options: Mapping[str, Any]) -> list[Model]:
        """The last stage's full coalition is the whole problem's."""
        *earlier, last = super().by_stage(options)
        assert isinstance(last, Blend)
        last.forest.known_full = self.forest.known_full
        last.smooth.known_full = self.smooth.known_full
        return [*earlier, last]

    def _stacked(self, predict_full: Callable[[Model], Floats]) -> list[float]:
        """Fit the forest's weight to held-out residuals; with a time, to those of earlier rows."""
        problem, parts = self.problem, (self.forest, self.smooth)
        rows, checked = self._held_out
        periods = problem.evaluation.periods[rows]
        last = problem.evaluation.periods.max() + 1
        if not len(rows):
            return [0.5]
        if checked is not problem:
            parts = Forest(checked, parts[0].options), Smooth(checked, parts[1].options)
        of_forest, of_smooth = map(predict_full, parts)
        parts[0].known_full, parts[1].known_full = of_forest, of_smooth
        apart, weights = of_forest - of_smooth, problem.weights_of(rows)
        sums = [np.vecdot(apart, other) for other in (problem.target[rows] - of_smooth, apart)]
        gains, squares = (
            np.bincount(periods, each if weights is None else each * weights, last).cumsum()
            for each in sums
        )
        best = np.divide(gains, squares, out=np.full(last, 0.5), where=squares > 0)
        best = np.clip(best, 0, MOST_FOR_CHANCES if problem.has_classes else 1)
        return (np.rint(best / WEIGHT_STEP) * WEIGHT_STEP).round(2).tolist()

    @cached_property
    def _held_out(self) -> tuple[Ints, Problem]:
        """Training rows, and the problem of predicting them unseen."""
        problem, rule = self.problem, self.problem.evaluation
        has_time = rule.periods.any()
        periods = rule.periods if has_time else np.ones_like(rule.periods)
        own = replace(rule, query_units=rule.units, query_periods=periods)
        rows = np.flatnonzero(has_earlier_rows(own)) if has_time else np.arange(len(periods))
        is_same = np.array_equal(rule.query_units, own.query_units) and all(
            np.array_equal(c.train, c.query, equal_nan=True) for c in problem.columns
        )
        if is_same and not has_time:
            return rows, problem
        columns = tuple(
            replace(c, query=c.train[rows] if has_time else c.train) for c in problem.columns
        )
        return rows, replace(problem, columns=columns, evaluation=own.like(rows))

    def fit_predict(self, coalitions: Mask, stop: Event) -> Floats:
        parts = self.parts(Model.predict_full)
        return weighted_sum(parts, [part.model.predict(coalitions, stop) for part in parts])

    def full_model(self) -> "FittedBlend":
        weight = self.tuned_options(Model.predict_full)["forest_weight"][-1]
        both = (weight, self.forest), (1 - weight, self.smooth)
        return FittedBlend(self.problem, [(w, model.full_model()) for w, model in both if w])


class FittedBlend(FixedModel):
    def __init__(self, problem: Problem, parts: list[tuple[float, FixedModel]]) -> None:
        super().__init__(problem)
        self.parts = parts
        self.quick_predictions = min(part.quick_predictions for _, part in parts)

    def __call__(self, table: Floats) -> Floats:
        return np.sum([weight * part(table) for weight, part in self.parts], axis=0)

    @property
    def quick_rows(self) -> int:
        return min(part.quick_rows or 0 for _, part in self.parts)

    def shap_values(self, table: Floats) -> Floats:
        return np.sum([weight * part.shap_values(table) for weight, part in self.parts], axis=0)


def _checked_weights(given: Any) -> list[float] | None:
    if given is None:
        return None
    weights = given if isinstance(given, list | tuple) and given else [given]
    if not all(isinstance(weight, Real) and 0 <= float(weight) <= 1 for weight in weights):
        raise ShapleyError(f"forest_weight must be a number from 0 to 1, not {given!r}.")
    return list(map(float, weights))
