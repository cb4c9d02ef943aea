"""A growing sample of coalitions."""

from collections.abc import Iterator

import numpy as np

from shapley_core.refit.game import RefitGame
from shapley_core.refit.solvers.scored_game import ScoredGame
from shapley_core.refit.solvers.task import Solution, Task
from shapley_core.support.arrays import Floats
from shapley_core.theory.regression import estimate_from
from shapley_core.theory.sampled import rounds, sampled_shapley
from shapley_core.theory.scores import CoalitionScores


def solve(task: Task) -> Iterator[Solution]:
    budget = task.plan.n_coalitions
    with RefitGame(task.model, task.resources, budget) as game:
        # Without a reason to look early, one large round lets the forest share the most.
        staged = task.previews or task.tolerance > 0
        yield from estimates(game, task, rounds(game.n_players, budget) if staged else [budget])
        task.resources.report(game.expected, game.expected)


def estimates(game: RefitGame, task: Task, sizes: list[int]) -> Iterator[Solution]:
    """One at each sample size, until the tolerance is met."""
    losses: list[Floats] = []
    scored = ScoredGame(game, task, lambda _, of_batch: losses.append(of_batch))
    for found in sampled_shapley(
        scored,
        sizes,
        tolerance=task.tolerance,
        seed=task.model.problem.seed,
        heartbeat=game.heartbeat,
    ):
        coalitions = scored.coalitions()
        scores = CoalitionScores.of_sample(found.halves, coalitions, scored.scores())
        added_losses, _ = estimate_from(found.halves, coalitions, np.vstack(losses))
        yield scored.solution(found.values, found.errors, scored.with_blocks(scores, added_losses))
