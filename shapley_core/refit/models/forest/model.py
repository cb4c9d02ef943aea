"""A random forest whose trees are grown for many coalitions at once."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import cached_property
from numbers import Integral, Real
from threading import Event
from typing import Any

import numpy as np

from shapley_core.errors import ShapleyError, unknown
from shapley_core.refit.models.base import Model, Stopped
from shapley_core.refit.models.forest import kernel
from shapley_core.refit.models.forest.fitted import FittedForest
from shapley_core.refit.models.forest.grower import Grower, TreeSettings, most_bins
from shapley_core.refit.models.forest.layout import GROUP, GROUPS
from shapley_core.refit.models.forest.walker import ForestWalker
from shapley_core.refit.problem import Problem
from shapley_core.support.arrays import Floats, Ints, Mask

DEEPEST = 64  # stands for max_depth=None
MOST_DAMPING = 100
LONG_TABLE_ROWS = 50_000
CACHED_ROWS = 100_000  # past this, a tree outgrows the processor's cache and each row costs more
TASK_COALITIONS = GROUP * GROUPS


def default_settings(n_rows: int) -> TreeSettings:
    """A long table has large leaves, so fewer trees give values that are just as steady."""
    n_trees = int(np.clip(100 * np.sqrt(LONG_TABLE_ROWS / n_rows), 40, 100))
    # A few dozen rows give no split a large gain, so full damping would flatten real effects.
    damping = float(np.clip(n_rows / 100, 0.5, 1))
    return TreeSettings(
        n_trees, max_depth=10, min_samples_leaf=max(5, n_rows // 500), damping=damping
    )


class Forest(Model):
    def __init__(self, problem: Problem, options: Mapping[str, Any]) -> None:
        super().__init__(problem)
        defaults = default_settings(len(problem.target))
        chosen = {name: _checked(name, value, defaults) for name, value in options.items()}
        self.settings = replace(defaults, **chosen)
        self.whole = self  # the model whose trees are laid out for this one too
        if self.settings.n_estimators == 1 and problem.evaluation.holds_units_out:
            raise ShapleyError("One tree cannot hold every row out. Raise n_estimators.")

    @property
    def fingerprint(self) -> str:
        return repr(self.settings)

    @property
    def options(self) -> dict[str, Any]:
        return asdict(self.settings)

    def for_problem(self, problem: Problem) -> "Forest":
        model = Forest(problem, self.options)
        if problem.lineup == self.problem.lineup:  # only the query rows differ
            model.whole = self.whole
        return model

    @cached_property
    def growers(self) -> list[tuple[Ints, Grower]]:
        """The query rows of each period, and the grower of its forest."""
        known = {} if self.whole is self else {len(g.amount): g for _, g in self.whole.growers}
        return [
            (
                rows,
                g.for_query(own)
                if (g := known.get(len(own.target)))
                else Grower(own, self.settings),
            )
            for rows, own in self.problem.of_periods()
        ]

    def prepare(self) -> None:
        self.growers  # noqa: B018

    def seconds(self, n_coalitions: int) -> float:
        periods = self.problem.evaluation.by_period
        return sum(self._seconds(max(len(t), len(q) / 2), n_coalitions) for t, q in periods)

    def _seconds(self, rows: float, n_coalitions: int) -> float:
        """A power law fitted to real tables. The denser the sample, the more nodes are reused."""
        problem, settings = self.problem, self.settings
        density = np.log2(n_coalitions) / problem.n_players
        outputs = problem.outputs.n_modelled
        work = rows**0.85 * self.bits**0.61 * outputs**0.68
        work *= np.sqrt(max(rows / CACHED_ROWS, 1))
        growing = 1e-6 * work * n_coalitions ** (0.96 - 0.16 * min(density, 1))
        # A sample comes in rounds, which reuse less. All coalitions share more, the more there are.
        growing *= 1.35 if density < 1 else 0.39 * (problem.n_players / 20) ** -0.72
        return float(
            (0.06 + growing * min(settings.max_depth, 20) / 10) * settings.n_estimators / 100
        )

    @cached_property
    def bits(self) -> float:
        """Roughly how many ways there are to cut the table, as a sum of logarithms."""
        distinct = [column.n_distinct for column in self.problem.columns]
        return float(np.log2(1 + np.minimum(distinct, most_bins(len(self.problem.target)))).sum())

    def player_order(self) -> Ints:
        """The players, weakest first, as coalitions that share strong ones share most nodes."""
        return np.argsort(self.strength, kind="stable")

    def tasks(self, coalitions: Mask, n_workers: int) -> list[Ints]:
        order = np.lexsort(coalitions[:, self.player_order()].T)
        count = max(2 * n_workers, -(-len(order) // TASK_COALITIONS))
        return np.array_split(order, min(count, len(order)))

    @cached_property
    def strength(self) -> Floats:
        """How much each player gains at the root of a tree."""
        (_, grower), n = self.growers[-1], self.problem.n_players
        work = grower.workspace(np.ones((1, n), bool))
        stump = next(grower.trees())._replace(query=np.zeros(0, np.uint32))
        kernel.grow(stump, work, grower.zero_sums(1, 1))
        return np.bincount(grower.players, work.candidates[0]["gain"])[:n].astype(float)

    def fit_predict(self, coalitions: Mask, stop: Event) -> Floats:
        predictions = np.empty((len(coalitions), *self.problem.shape))
        for rows, grower in self.growers:
            place = slice(None) if len(rows) == predictions.shape[1] else rows
            for start in range(0, len(coalitions), TASK_COALITIONS):
                sums, votes = _grown(grower, coalitions[start : start + TASK_COALITIONS], stop)
                for group in range(sums.shape[1]):
                    of_group = predictions[start + group * GROUP :][:GROUP]
                    means = sums[:, group, :, : len(of_group)].T / votes[:, None]
                    of_group[:, place] = grower.in_target_units(means)
        return predictions

    @cached_property
    def walker(self) -> ForestWalker:
        return ForestWalker(self.problem, self.settings, self.bits, self._growers)

    def _growers(self) -> list[tuple[Ints, Grower]]:
        return self.growers

    def full_model(self) -> FittedForest:
        return FittedForest(Grower(self.problem, self.settings))


def _grown(grower: Grower, coalitions: Mask, stop: Event) -> tuple[Floats, Floats]:
    """The summed predictions of the trees that may predict each query row, and their number."""
    work, n_rows = grower.workspace(coalitions), grower.problem.shape[0]
    sums, votes = grower.zero_sums(len(coalitions), n_rows), np.zeros(n_rows)
    for number in range(grower.settings.n_estimators):
        if stop.is_set():
            raise Stopped
        if grower.kept_trees or len(grower.query_of(number)):
            votes[(tree := grower.tree(number)).query] += 1
            kernel.grow(tree, work, sums)
    return sums, votes


def _checked(name: str, value: Any, defaults: TreeSettings) -> Any:
    if name not in asdict(defaults):
        raise unknown("forest option", name, asdict(defaults))
    if name == "damping":
        if not (isinstance(value, Real) and 0 <= float(value) <= MOST_DAMPING):
            raise ShapleyError(f"damping must be a number from 0 to {MOST_DAMPING}, not {value!r}.")
        return float(value)
    if name == "max_depth" and value is None:
        return DEEPEST
    if not isinstance(value, Integral) or int(value) < 1:
        raise ShapleyError(f"{name} must be a whole number from 1 up, not {value!r}.")
    return min(int(value), DEEPEST) if name == "max_depth" else int(value)
