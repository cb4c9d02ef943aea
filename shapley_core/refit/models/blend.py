"""The forest and the smooth model, averaged by stacking: one weight serves every coalition."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property
from numbers import Real
from threading import Event
from typing import Any

import numpy as np

from shapley_core.errors import ShapleyError, unknown
from shapley_core.refit.holdout import has_earlier_rows
from shapley_core.refit.models.base import Model, Part, weighted_sum
from shapley_core.refit.models.fixed import FixedModel
from shapley_core.refit.models.forest.grower import TreeSettings
from shapley_core.refit.models.forest.model import Forest, default_settings
from shapley_core.refit.models.smooth.grids import find_grids
from shapley_core.refit.models.smooth.model import OPTIONS as SMOOTH_OPTIONS
from shapley_core.refit.models.smooth.model import Smooth
from shapley_core.refit.models.walker import Walker
from shapley_core.refit.problem import Problem
from shapley_core.refit.scoring import is_clear
from shapley_core.support.arrays import Floats, Ints, Mask

WEIGHT_STEP = 0.05  # finer would gain nothing, and a part with less is not worth training
MOST_FOR_CHANCES = 0.95  # a forest alone can say 0% or 100%
FOR_SMOOTH = 0.4, 0.05  # its time over the forest's, as the forest's weight goes from 0 to 1
MOST_SMOOTH_SECONDS = 10  # more rows make trees dearer, but need no more coalitions for the curves
LONG_FROM_ROWS, NARROW_UP_TO_COLUMNS = 5_000, 16
FINER_GAIN, STANDARD_ERRORS = 0.01, 1.5  # of the held-out score, for grids or finer trees to pay
PROMISING_GAIN = 0.003  # of the usual trees over the curves, to look for finer structure
PROMISING_SCORES, PROMISING_ROWS = (0.15, 0.97), 200
FEWEST_TREES, FINER_DEPTH = 30, 24
OWN_OPTIONS = "forest_weight", "choose_trees"


def forest_settings(problem: Problem) -> TreeSettings:
    """The blend's usual trees. A long, narrow table gets deeper ones, and fewer."""
    n_rows = len(problem.target)
    usual = default_settings(n_rows)
    if n_rows < LONG_FROM_ROWS or len(problem.columns) > NARROW_UP_TO_COLUMNS:
        return usual
    trees = int(np.clip(100 * (LONG_FROM_ROWS / n_rows) ** 0.65, 40, 100))
    leaf = max(10, n_rows // 2_000)
    return replace(usual, n_estimators=trees, max_depth=14, min_samples_leaf=leaf)


def halved(usual: TreeSettings) -> TreeSettings:
    return replace(usual, n_estimators=max(usual.n_estimators // 2, FEWEST_TREES))


def finer(usual: TreeSettings, problem: Problem) -> TreeSettings:
    """Trees for a table with little noise. Leaves of one row would be too dear on a wide one."""
    return replace(
        halved(usual),
        max_depth=FINER_DEPTH,
        min_samples_leaf=max(1 + (len(problem.columns) > 10), -(-len(problem.target) // 7_000)),
        damping=1.25 * usual.damping,  # or their many small splits would lengthen the bars of noise
    )


@dataclass(frozen=True, eq=False)
class Mix:
    """The two parts, and the forest's weight in each period."""

    forest: Forest
    smooth: Smooth
    weights: list[float]


class Blend(Model):
    """The option `forest_weight` fixes the weight: a number, or a list with one for each period.

    With `choose_trees`, the forest's options are only where the choice starts.
    """

    fingerprint = None  # its parts are cached, and so outlive a change of the weight
    usual_pace = 0.8  # most tables need fewer trees

    def __init__(self, problem: Problem, options: Mapping[str, Any]) -> None:
        super().__init__(problem)
        defaults = asdict(forest_settings(problem))
        for name in set(options) - {*(known := [*defaults, *SMOOTH_OPTIONS, *OWN_OPTIONS])}:
            raise unknown("blend option", name, known)
        self.forest = Forest(problem, {k: options.get(k, v) for k, v in defaults.items()})
        self.smooth = Smooth(problem, {k: v for k, v in options.items() if k in SMOOTH_OPTIONS})
        is_open = not {*defaults, "forest_weight"} & {*options}
        self.own = {"choose_trees": is_open} | {k: options[k] for k in OWN_OPTIONS if k in options}
        weights = _checked_weights(options.get("forest_weight"))
        self.mix = Mix(self.forest, self.smooth, weights) if weights else None
        self._usual, self._default = Forest(problem, {}), Forest(problem, defaults)

    @property
    def options(self) -> dict[str, Any]:
        return self.forest.options | self.smooth.options | self.own

    def seconds(self, n_coalitions: int) -> float:
        """The forest model's nominal time and the curves' own, whichever trees are then chosen."""
        own, default = (each.seconds(n_coalitions) for each in (self.forest, self._default))
        return self._usual.seconds(n_coalitions) * (own / default) + self.smooth.training_seconds

    @property
    def walker(self) -> Walker:
        return self.forest.walker

    def tune(self, predict_full: Callable[[Model], Floats], n_cores: int = 1) -> None:
        self.mix = self.mix or self._best_mix(predict_full, n_cores)

    def parts(self) -> list[Part]:
        self.tune(Model.predict_full)
        assert self.mix
        forest, smooth, heaviest = self.mix.forest, self.mix.smooth, max(self.mix.weights)
        weights = np.take(self.mix.weights, self.problem.evaluation.query_periods - 1, mode="clip")
        # On a wide table, the effort goes where the weight is.
        effort = self.walker.default_effort()
        seconds = float(np.interp(heaviest, [0, 1], FOR_SMOOTH)) * self.walker.seconds(effort)
        per_tree = self.forest.settings.n_estimators / forest.settings.n_estimators
        parts = (
            Part(forest, weights, heaviest**0.6 * per_tree),
            Part(
                smooth,
                1 - weights,
                smooth.walker.effort_for(min(seconds, MOST_SMOOTH_SECONDS)) / effort,
            ),
        )
        return [part for part in parts if part.weights.any()]

    def for_problem(self, problem: Problem) -> "Blend":
        other = Blend(problem, self.options)
        other.smooth = self.smooth.for_problem(problem)
        if self.mix:
            forest, smooth = self.mix.forest, self.mix.smooth
            other.mix = Mix(
                forest.for_problem(problem), smooth.for_problem(problem), self.mix.weights
            )
        return other

    def of_stage(self, stage: int) -> Model:
        """A stage's model. The last one's full coalition is the whole problem's."""
        model = super().of_stage(stage)
        is_last = stage == len(self.problem.lineup.stages) - 1
        if is_last and isinstance(model, Blend) and model.mix and self.mix:
            model.mix.forest.known_full = self.mix.forest.known_full
            model.mix.smooth.known_full = self.mix.smooth.known_full
        return model

    def _best_mix(self, predict_full: Callable[[Model], Floats], n_cores: int) -> Mix:
        """Choose the parts and their weight by the training rows' held-out residuals."""
        problem, usual, (rows, checked) = self.problem, self.forest.settings, self._held_out
        if not len(rows):
            return Mix(self.forest, self.smooth, [0.5])

        @cache
        def held_out(model: Model) -> Floats:
            if checked is not problem:
                return predict_full(model.for_problem(checked))
            model.known_full = predict_full(model)
            return model.known_full

        def tried(forest: Forest, smooth: Smooth) -> tuple[Mix, Floats]:
            weights, losses = self._stacked(held_out(smooth), held_out(forest))
            return Mix(forest, smooth, weights), losses

        def better(other: tuple[Mix, Floats]) -> tuple[Mix, Floats]:
            gains = np.bincount(problem.evaluation.units, losses - other[1]) / total
            return other if is_clear(gains, FINER_GAIN, STANDARD_ERRORS) else (mix, losses)

        if not self.own["choose_trees"] or problem.evaluation.periods.any():  # that would peek
            return tried(self.forest, self.smooth)[0]
        few = Forest(problem, asdict(halved(usual)))
        (mix, losses), total = tried(few, self.smooth), self._losses(problem.base).sum() or 1
        score = 1 - losses.sum() / total
        gain = (self._losses(held_out(self.smooth)) - losses).sum() / total
        is_promising = gain >= PROMISING_GAIN and len(rows) >= PROMISING_ROWS
        if is_promising and PROMISING_SCORES[0] <= score <= PROMISING_SCORES[1]:
            if self.smooth.has_pairs and (grids := find_grids(problem, held_out(self.smooth))):
                mix, losses = better(tried(few, self.smooth.with_grids(grids, n_cores)))
            fine = Forest(problem, asdict(finer(usual, problem)))
            mix, losses = better(tried(fine, mix.smooth))
        # The more weight the forest has, the more its trees' noise counts.
        settings, wanted = mix.forest.settings, round(mix.weights[0] ** 1.25 * usual.n_estimators)
        count = max(
            wanted if mix.forest is few else min(wanted, settings.n_estimators), FEWEST_TREES
        )
        if abs(count - settings.n_estimators) < 0.2 * count:
            return mix
        return replace(mix, forest=Forest(problem, asdict(replace(settings, n_estimators=count))))

    def _stacked(self, of_smooth: Floats, of_forest: Floats) -> tuple[list[float], Floats]:
        """The forest's weight by least squares on earlier periods, and the rows' losses at last."""
        problem, (rows, _) = self.problem, self._held_out
        periods, last = problem.evaluation.periods[rows], problem.evaluation.periods.max() + 1
        apart, weights = of_forest - of_smooth, problem.weights_of(rows)
        sums = [np.vecdot(apart, other) for other in (problem.target[rows] - of_smooth, apart)]
        gains, squares = (
            np.bincount(periods, each if weights is None else each * weights, last).cumsum()
            for each in sums
        )
        best = np.divide(gains, squares, out=np.full(last, 0.5), where=squares > 0)
        best = np.clip(best, 0, MOST_FOR_CHANCES if problem.has_classes else 1)
        best = (np.rint(best / WEIGHT_STEP) * WEIGHT_STEP).round(2)
        return best.tolist(), self._losses(of_smooth + best[-1] * apart)

    def _losses(self, predictions: Floats) -> Floats:
        """Each held-out row's weighted squared error."""
        rows, weights = self._held_out[0], self.problem.weights
        losses = np.square(self.problem.target[rows] - predictions).sum(axis=1)
        return losses if weights is None else losses * weights[rows]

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
        parts = self.parts()
        return weighted_sum(parts, [part.model.predict(coalitions, stop) for part in parts])

    def full_model(self) -> "FittedBlend":
        self.tune(Model.predict_full)
        assert self.mix
        both = (weight := self.mix.weights[-1], self.mix.forest), (1 - weight, self.mix.smooth)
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
