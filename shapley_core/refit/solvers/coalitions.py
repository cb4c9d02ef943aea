"""Values from coalitions that are trained or read from the cache: all, or a growing sample."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from shapley_core.refit.game import RefitGame, Resources
from shapley_core.refit.job import Job
from shapley_core.refit.shares import ScoreSheet
from shapley_core.refit.solvers.solution import Solution
from shapley_core.support.arrays import Floats, Mask
from shapley_core.theory.exact import exact_shapley
from shapley_core.theory.game import block_size
from shapley_core.theory.pairs import smallest_budget
from shapley_core.theory.sampled import rounds, sampled_shapley
from shapley_core.theory.scores import CoalitionScores


def exact(job: Job, resources: Resources) -> Iterator[Solution]:
    count = job.plan.n_coalitions
    for_preview = min(max(count // 64, 64), 1024)
    fewest = smallest_budget(job.problem.n_players)
    if not (resources.wants_previews(job.plan) and fewest <= for_preview <= count // 8):
        for_preview = 0
    with RefitGame(job.model, resources, count + for_preview) as game:
        if for_preview:
            yield from _estimates(game, job, [for_preview])
        explained = ExplainedGame(game, job, exact=True)
        values = exact_shapley(explained, game.parts[0].model.player_order())
        yield explained.solution(values, None, explained.sheet.of_all())
        resources.report(count + for_preview, count + for_preview)


def sampled(job: Job, resources: Resources) -> Iterator[Solution]:
    budget = job.plan.n_coalitions
    with RefitGame(job.model, resources, budget) as game:
        # Without a reason to look early, one large round lets the forest reuse the most.
        in_rounds = resources.wants_previews(job.plan) or job.tolerance > 0
        yield from _estimates(game, job, rounds(game.n_players, budget) if in_rounds else [budget])
        resources.report(budget, budget)


def _estimates(game: RefitGame, job: Job, sizes: list[int]) -> Iterator[Solution]:
    """Yield an estimate at each sample size, until the tolerance is met."""
    explained, seed = ExplainedGame(game, job, exact=False), job.problem.seed
    for found in sampled_shapley(
        explained, sizes, tolerance=job.tolerance, seed=seed, heartbeat=game.heartbeat
    ):
        yield explained.solution(found.values, found.errors, explained.sheet.of_pairs(found.halves))


class ExplainedGame:
    """The refit game narrowed to the explained rows and modelled outputs, and scored on the way."""

    def __init__(self, game: RefitGame, job: Job, *, exact: bool) -> None:
        self.game, self.job, self.outputs = game, job, job.problem.outputs
        self.sheet = ScoreSheet(job.scorer, job.problem.lineup, exact=exact)
        self.n_players = game.n_players
        self.shape = len(range(game.shape[0])[job.explained]), self.outputs.n_modelled

    def __call__(self, coalitions: Mask) -> Floats:
        # The solver sizes batches for the explained rows, which may be far fewer than the scored.
        step = block_size(self.game)
        parts = [self._batch(coalitions[at : at + step]) for at in range(0, len(coalitions), step)]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def solution(self, values: Floats, errors: Floats | None, scores: CoalitionScores) -> Solution:
        """Wrap up a solver's values, given as (players, rows, outputs)."""
        values, errors = values.swapaxes(0, 1), None if errors is None else errors.swapaxes(0, 1)
        count, method = self.sheet.count, "exact" if errors is None else "sampled"
        plan = replace(self.job.plan, method=method, n_coalitions=count)
        fitted, warnings = min(self.game.n_fitted, count), self.game.warnings
        return Solution(values, errors, self.sheet.full, scores, plan, fitted, warnings)

    def _batch(self, coalitions: Mask) -> Floats:
        predictions = self.game(coalitions)
        self.sheet.record(coalitions, predictions)
        return np.ascontiguousarray(self.outputs.modelled(predictions[:, self.job.explained]))
