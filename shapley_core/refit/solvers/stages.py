"""Asymmetric Shapley values (Frye, Rowat and Feige 2020): each stage solved as its own game.

That is the average over just those orderings of the features that respect the stages.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from shapley_core.refit.game import RefitGame, Resources, tune
from shapley_core.refit.job import Job
from shapley_core.refit.plan import SMALL_STAGE
from shapley_core.refit.shares import ScoreSheet
from shapley_core.refit.solvers.solution import STEPS, Solution
from shapley_core.request import Lineup, Plan
from shapley_core.theory.exact import signed_weights
from shapley_core.theory.game import all_coalitions, block_size
from shapley_core.theory.scores import CoalitionScores


def solve(
    job: Job, resources: Resources, solve_game: Callable[[Job, Resources], Iterator[Solution]]
) -> Iterator[Solution]:
    """Solve the stages. Each gives a first solution before any goes on, for a whole preview."""
    plans, lineup = job.plan.stages, job.problem.lineup
    tune(job.model, resources, STEPS)
    seconds, done = np.array([plan.seconds + 1e-9 for plan in plans]), np.zeros(len(plans))
    small = [
        at for at, p in enumerate(plans) if p.method == "exact" and p.n_coalitions <= SMALL_STAGE
    ]

    def advancing(stages: list[int]) -> Resources:
        def advance(steps: int, total: int) -> None:
            done[stages] = steps / total
            resources.report(int(np.average(done, weights=seconds) * (STEPS - 1)), STEPS)

        return replace(resources, progress=advance)

    known = _small_stages(job, small, advancing(small)) if small else {}
    solvers = [
        iter([known[stage]])
        if stage in known
        else solve_game(job.with_plan(plan, job.model.of_stage(stage)), advancing([stage]))
        for stage, plan in enumerate(plans)
    ]
    found = list(map(next, solvers))
    if resources.watched:
        yield _joined(lineup, found)
    for stage, solver in enumerate(solvers):
        for better in solver:
            found[stage] = better
            if resources.watched:
                yield _joined(lineup, found)
    if not resources.watched:
        yield _joined(lineup, found)
    resources.report(STEPS, STEPS)


def _small_stages(job: Job, stages: list[int], resources: Resources) -> dict[int, Solution]:
    """Solve these with the whole problem's model, so that its trees and sums serve them all."""
    lineup, own = job.problem.lineup, []
    for stage in stages:
        players = lineup.stages[stage]
        own.append(np.tile(np.less(lineup.order, stage), (2 ** len(players), 1)))
        own[-1][:, players] = all_coalitions(len(players))
    distinct, places = np.unique(np.vstack(own), axis=0, return_inverse=True)
    with RefitGame(job.model, resources, len(distinct)) as game:
        blocks = np.split(distinct, range(block_size(game), len(distinct), block_size(game)))
        predictions = np.concatenate(list(map(game, blocks)))
    found: dict[int, Solution] = {}
    ends = np.cumsum(list(map(len, own)))
    for stage, listed in zip(stages, np.split(places, ends[:-1]), strict=True):
        problem, worth = job.problem.of_stage(stage), predictions[listed]
        sheet, coalitions = (
            ScoreSheet(job.scorer, problem.lineup),
            all_coalitions(problem.n_players),
        )
        sheet.record(coalitions, worth)
        modelled = problem.outputs.modelled(worth[:, job.explained])
        values = np.tensordot(signed_weights(coalitions), modelled, axes=1).swapaxes(0, 1)
        fitted, plan = 0 if found else game.n_fitted, job.plan.stages[stage]
        solution = Solution(values, None, sheet.full, sheet.of_all(), plan, fitted, game.warnings)
        found[stage] = solution.for_all_features(problem, job.explained)
    return found


def _joined(lineup: Lineup, found: list[Solution]) -> Solution:
    """Join the stages' solutions. The controls keep their values from the first stage."""
    features = [lineup.feature_of(0) + players for players in lineup.stages]
    features[0] = np.append(np.arange(lineup.player_slice.start), features[0])
    places = np.argsort(np.concatenate(features))

    def joined(parts: list[np.ndarray], axis: int) -> np.ndarray:
        own = [p.take(np.arange(-len(f), 0), axis) for p, f in zip(parts, features, strict=True)]
        return np.concatenate(own, axis).take(places, axis)

    errors = [np.zeros_like(s.values) if s.errors is None else s.errors for s in found]
    plan = Plan.of_stages([stage.plan for stage in found])
    scores = [stage.scores for stage in found]
    whole = replace(
        _best_and_pairs(scores, features),
        shares=joined([each.shares for each in scores], 0),
        share_errors=joined([each.share_errors for each in scores], 0),
    )
    if len(blocks := [s.by_block for s in scores if s.by_block is not None]) == len(scores):
        whole = replace(whole, by_block=np.vstack([blocks[0][:1], joined(blocks, 0)]))
    return Solution(
        values=joined([stage.values for stage in found], 1),
        errors=None if plan.exact else joined(errors, 1),
        full=found[-1].full,
        scores=whole,
        plan=plan,
        n_fitted=sum(stage.n_fitted for stage in found),
        warnings=list(dict.fromkeys(warning for stage in found for warning in stage.warnings)),
    )


def _best_and_pairs(scores: list[CoalitionScores], features: list[np.ndarray]) -> CoalitionScores:
    """A best set holds all earlier stages, and only features of one stage form a pair."""
    n = sum(map(len, features))
    whole, pairs = CoalitionScores.undefined(n), np.full((n, n), np.nan)
    earlier = np.zeros(n, bool)
    for stage, own in zip(scores, features, strict=True):
        count, coalitions = len(own), np.tile(earlier, (len(own) + 1, 1))
        coalitions[:, own] = stage.best[-count - 1 :, -count:]
        whole = whole.with_tried(coalitions, stage.best_scores[-count - 1 :])
        if stage.interactions is not None:
            pairs[np.ix_(own, own)] = stage.interactions[-count:, -count:]
        earlier[own] = True
    is_known = any(stage.interactions is not None for stage in scores)
    return replace(whole, interactions=pairs if is_known else None)
