"""Values from coalitions that are trained or read from the cache: all, or a growing sample."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from shapley_core.refit.game import RefitGame
from shapley_core.refit.shares import ScoreSheet
from shapley_core.refit.solvers.task import Solution, Task
from shapley_core.support.arrays import Floats, Mask
from shapley_core.theory.exact import exact_shapley
from shapley_core.theory.game import block_size
from shapley_core.theory.pairs import smallest_budget
from shapley_core.theory.sampled import rounds, sampled_shapley
from shapley_core.theory.scores import CoalitionScores


def exact(task: Task) -> Iterator[Solution]:
    count = task.plan.n_coalitions
    for_preview = min(max(count // 64, 64), 1024)
    fewest = smallest_budget(task.model.problem.n_players)
    if not (task.previews and fewest <= for_preview <= count // 8):
        for_preview = 0
    with RefitGame(task.model, task.resources, count + for_preview) as game:
        if for_preview:
            yield from _estimates(game, task, [for_preview])
        explained = ExplainedGame(game, task, exact=True)
        values = exact_shapley(explained, game.parts[0].model.player_order())
        yield explained.solution(values, None, explained.sheet.of_all())
        task.resources.report(count + for_preview, count + for_preview)


def sampled(task: Task) -> Iterator[Solution]:
    budget = task.plan.n_coalitions
    with RefitGame(task.model, task.resources, budget) as game:
        # Without a reason to look early, one large round lets the forest reuse the most.
        in_rounds = task.previews or task.tolerance > 0
        yield from _estimates(game, task, rounds(game.n_players, budget) if in_rounds else [budget])
        task.resources.report(budget, budget)


def _estimates(game: RefitGame, task: Task, sizes: list[int]) -> Iterator[Solution]:
    """One at each sample size, until the tolerance is met."""
    explained, seed = ExplainedGame(game, task, exact=False), task.model.problem.seed
    for found in sampled_shapley(
        explained, sizes, tolerance=task.tolerance, seed=seed, heartbeat=game.heartbeat
    ):
        yield explained.solution(found.values, found.errors, explained.sheet.of_pairs(found.halves))


class ExplainedGame:
    """The refit game narrowed to the explained rows and free outputs, and scored on the way."""

    def __init__(self, game: RefitGame, task: Task, *, exact: bool) -> None:
        self.game, self.task, self.outputs = game, task, task.model.problem.outputs
        self.sheet = ScoreSheet(task.scorer, task.model.problem.lineup, exact=exact)
        self.n_players = game.n_players
        self.shape = len(range(game.shape[0])[task.explained]), self.outputs.n_free

    def __call__(self, coalitions: Mask) -> Floats:
        # The solver sizes batches for the explained rows, which may be far fewer than the scored.
        step = block_size(self.game)
        parts = [self._batch(coalitions[at : at + step]) for at in range(0, len(coalitions), step)]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def solution(self, values: Floats, errors: Floats | None, scores: CoalitionScores) -> Solution:
        """From a solver's (players, rows, outputs)."""
        values, errors = values.swapaxes(0, 1), None if errors is None else errors.swapaxes(0, 1)
        count, method = self.sheet.count, "exact" if errors is None else "sampled"
        plan = replace(self.task.plan, method=method, n_coalitions=count)
        fitted, warnings = min(self.game.n_fitted, count), self.game.warnings
        return self.task.solution(values, errors, self.sheet.full, scores, plan, fitted, warnings)

    def _batch(self, coalitions: Mask) -> Floats:
        predictions = self.game(coalitions)
        self.sheet.note(coalitions, predictions)
        return np.ascontiguousarray(self.outputs.free(predictions[:, self.task.explained]))
