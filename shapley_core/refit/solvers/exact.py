"""Every coalition, trained or read from the cache."""

from collections.abc import Iterator

import numpy as np

from shapley_core.refit.game import RefitGame
from shapley_core.refit.solvers.sampled import estimates
from shapley_core.refit.solvers.scored_game import ScoredGame
from shapley_core.refit.solvers.task import Solution, Task
from shapley_core.support.arrays import Floats, Mask
from shapley_core.theory.exact import exact_shapley
from shapley_core.theory.pairs import smallest_budget
from shapley_core.theory.scores import CoalitionScores
from shapley_core.theory.weights import signed_weights


def solve(task: Task) -> Iterator[Solution]:
    count = task.plan.n_coalitions
    with RefitGame(task.model, task.resources, count) as game:
        glimpse = min(max(count // 64, 64), 1024)
        if task.previews and smallest_budget(game.n_players) <= glimpse <= count // 8:
            game.expected += glimpse
            yield from estimates(game, task, [glimpse])

        added_losses = np.zeros((game.n_players, len(task.scorer.baseline)))

        def hear(coalitions: Mask, losses: Floats) -> None:
            added_losses[:] += signed_weights(coalitions) @ losses

        scored = ScoredGame(game, task, hear)
        values = exact_shapley(scored, task.model.player_order())
        scores = CoalitionScores.of_all(scored.scores()[np.lexsort(scored.coalitions().T)])
        yield scored.solution(values, None, scored.with_blocks(scores, added_losses))
        task.resources.report(game.expected, game.expected)
