"""A sample of the trees' branches for the values, and a few coalitions for the score."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from shapley_core.refit.game import RefitGame, Resources
from shapley_core.refit.job import Job
from shapley_core.refit.models.base import Part
from shapley_core.refit.plan import by_branches
from shapley_core.refit.shares import ScoreSheetFromValues
from shapley_core.refit.solvers.solution import STEPS, Solution
from shapley_core.refit.solvers.tree_sums import TreeSums
from shapley_core.support.arrays import Floats, Mask
from shapley_core.theory.game import all_coalitions, block_size
from shapley_core.theory.remainder import draw_halves
from shapley_core.theory.sampled import relative_error

FIRST_FRACTION = 1 / 16  # of the effort, for a first estimate
MOST_FIRST_EFFORT = 64
ERROR_DECAY = 0.65  # errors fall at least as fast as this power of the effort


def solve(job: Job, resources: Resources) -> Iterator[Solution]:
    """Yield estimates in rounds. Each starts afresh, so only the last one's effort counts."""
    model, most = job.model, job.plan.effort
    assert most
    count = job.plan.n_coalitions if len(job.scorer.rows) else 2
    effort = most
    if job.tolerance or resources.wants_previews(job.plan):
        effort = min(FIRST_FRACTION * most, MOST_FIRST_EFFORT)
    progress = _Progress(job, resources, count)
    with RefitGame(model, replace(resources, progress=progress.of_coalitions), count) as game:
        ends = game(np.array([[False], [True]]).repeat(game.n_players, axis=1))
        sheet = ScoreSheetFromValues(job.scorer, model.problem.lineup, ends, job.explained)
        parts = []
        for part, trainer in zip(game.parts, game.trainers, strict=True):
            factors = sheet.factors() * part.weights[sheet.wanted, None]
            parts.append((part, TreeSums(trainer, sheet.wanted, factors)))
        explained = slice(-len(range(game.shape[0])[job.explained]), None)

        def solution() -> Solution:
            return Solution(
                values[explained],
                errors[explained],
                sheet.full,
                sheet.of_values(values, linear_errors),
                by_branches(model, effort, sheet.count),
                game.n_fitted,
                game.warnings or parts[0][1].warnings,
            )

        while True:
            progress.begin(effort)
            values, errors, linear_errors = _estimate(parts, effort, progress.of_trees)
            following = _next_effort(effort, most, values[explained], errors[explained], job)
            if resources.watched and (following or count > 2):
                yield solution()
            if not following:
                break
            effort = following
        pairs, step = _pairs(game.n_players, count, model.problem.seed), block_size(game)
        for start in range(0, len(pairs), step):
            sheet.record(pairs[start : start + step], game(pairs[start : start + step]))
        yield solution()
        resources.report(STEPS, STEPS)


def _estimate(
    parts: list[tuple[Part, TreeSums]], effort: float, advance: Callable[[float], None]
) -> tuple[Floats, Floats, Floats]:
    """The parts' weighted sum. They are sampled independently, so their variances add up."""
    seconds = np.cumsum(
        [0, *(sums.walker.seconds(effort * part.per_effort) for part, sums in parts)]
    )
    found = []
    for (part, sums), start, end in zip(parts, seconds, seconds[1:], strict=False):
        span = np.array([start, end]) / seconds[-1]
        values, errors, linear_errors = sums.estimate(
            effort * part.per_effort,
            lambda done: advance(np.interp(done, [0, 1], span)),  # noqa: B023
        )
        values *= part.weights[sums.wanted, None, None]
        errors *= part.weights[sums.wanted, None, None]
        found.append((values, errors, linear_errors))
    values, errors, linear_errors = found[0]
    for more_values, more_errors, more_linear_errors in found[1:]:
        values += more_values
        np.hypot(errors, more_errors, out=errors)
        linear_errors = np.hypot(linear_errors, more_linear_errors)
    return values, errors, linear_errors


def _pairs(n: int, count: int, seed: int) -> Mask:
    """Draw halves, then their complements: `count` coalitions with the empty and the full one."""
    every = count == 2**n
    halves = all_coalitions(n)[1 : count // 2] if every else draw_halves(n, count // 2 - 1, seed)
    return np.vstack([halves, ~halves])


def _next_effort(effort: float, most: float, values: Floats, errors: Floats, job: Job) -> float:
    """The least doubling of the effort that should meet the tolerance; zero to stop."""
    if effort == most or not job.tolerance:
        return 0 if effort == most else most
    if (excess := relative_error(values, errors) / job.tolerance) < 1:
        return 0
    enough = effort * 2 ** max(np.ceil(np.log2(excess) / ERROR_DECAY), 1)
    return float(enough) if enough < most / 2 else most


class _Progress:
    """The progress of coalitions and trees together, weighed by their nominal times.

    An early round moves the bar as far as it would have got as the last one.
    """

    def __init__(self, job: Job, resources: Resources, count: int) -> None:
        assert job.model.walker and job.plan.effort
        self.resources, self.walker = resources, job.model.walker
        self.most = self.walker.seconds(job.plan.effort)
        whole = by_branches(job.model, job.plan.effort, count).seconds
        self.for_trees = 1 - job.model.seconds(count) / whole
        self.coalitions = self.trees = self.start = self.end = 0.0

    def begin(self, effort: float) -> None:
        self.start, self.end = self.trees, self.walker.seconds(effort) / self.most

    def of_trees(self, done: float) -> None:
        self.trees = self.start + done * (self.end - self.start)
        self._report()

    def of_coalitions(self, done: int, total: int) -> None:
        self.coalitions = max(done - 2, 0) / total
        self._report()

    def _report(self) -> None:
        done = self.for_trees * self.trees + (1 - self.for_trees) * self.coalitions
        self.resources.report(min(int(done * STEPS), STEPS - 1), STEPS)
