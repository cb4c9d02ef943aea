"""Lays a tree out for the walk over its branches, and says how much walking a table gets."""

from collections.abc import Callable
from threading import Event

import numpy as np

from shapley_core.refit.models.base import Stopped
from shapley_core.refit.models.forest.grower import Grower, TreeSettings
from shapley_core.refit.models.forest.ledger import open_ledger
from shapley_core.refit.models.forest.walk import (
    BRANCH,
    CHOICE,
    UNVISITED,
    Walk,
    continue_walk,
    step_tables,
)
from shapley_core.refit.models.walker import Credits, TreeTask, Walker
from shapley_core.refit.problem import Problem
from shapley_core.support.arrays import Ints

EFFORTS = 5, 2_000  # the least and the most by default
NARROW_EFFORT = 400  # over the number of players: with few, effort is cheap and buys more


class ForestWalker(Walker):
    def __init__(
        self,
        problem: Problem,
        settings: TreeSettings,
        bits: float,
        growers: Callable[[], list[tuple[Ints, Grower]]],
    ) -> None:
        self.problem, self.growers = problem, growers
        periods = problem.evaluation.by_period
        self.trees_per_period = settings.n_estimators
        self.n_trees = len(periods) * settings.n_estimators
        rows = sum(max(len(train), len(query) / 2) for train, query in periods)
        outputs = problem.outputs.n_modelled
        self.size = rows * bits * outputs**0.7 * min(settings.max_depth, 20) / 10

    def default_effort(self) -> float:
        affordable = 27 * (self.size / 800_000) ** -0.85
        effort = max(affordable, NARROW_EFFORT / self.problem.n_players)
        return float(np.clip(np.rint(effort), *EFFORTS))

    def seconds(self, effort: float) -> float:
        per_tree = 6e-3 * (self.size / 800_000) ** 0.85 * (0.5 + effort**0.85)
        return float(per_tree * self.trees_per_period)

    def rows_of(self, tree: int) -> Ints:
        period, number = divmod(tree, self.trees_per_period)
        rows, grower = self.growers()[period]
        return rows[grower.query_of(number)]

    def walk(self, task: TreeTask, stop: Event) -> Credits:
        period, number = divmod(task.tree, self.trees_per_period)
        (rows, grower), n = self.growers()[period], self.problem.n_players
        query = grower.query_of(number)
        if not len(query := query[task.wanted[rows[query]]]):
            return Credits(*np.zeros((2, 0, n, grower.outputs)))
        tree = grower.tree(number)
        tree = tree._replace(
            query_columns=tree.query_columns.take(query, axis=1),
            query=np.arange(len(query), dtype=np.uint32),
        )
        work = grower.workspace(np.ones((1, n), bool))
        stack, outputs = work.values.shape
        walk = Walk(
            effort=float(task.effort),
            tables=step_tables(n),
            branches=np.zeros(stack, BRANCH),
            choices=np.zeros((stack, n + 1), CHOICE),
            held=(np.arange(n + 1) == n).astype(np.int64),
        )
        root = walk.branches[0]
        root["key"] = np.random.default_rng([self.problem.seed, task.tree]).integers(2**62)
        root["n_choices"], root["probability"] = UNVISITED, 1
        ledger, top = open_ledger(len(query), n, outputs, tree.max_depth), 0
        while top >= 0:
            if stop.is_set():
                raise Stopped
            top = continue_walk(tree, work, walk, ledger, top)

        credits = grower.in_target_steps(ledger.credits[:, :, :n].transpose(1, 2, 0))
        if not self.problem.has_controls:  # any feature at all moves the base value to the root's
            at_root = grower.in_target_units(work.values[0].copy()) - self.problem.base
            credits.real += at_root[-outputs:] / n
        return Credits(estimate=credits.real, noise=credits.imag)
