"""Real or noise, by a sequential permutation test: does a feature beat shuffled copies of itself?

A feature has two gains in the held-out score: alone, and on joining the top other features. It is
real if its share or its gain alone is plainly above zero, or if a gain lies far out in the tail of
its copies' gains. Holm's correction keeps the chance of any false verdict in a table to 1 in 20.
"""

from dataclasses import replace
from itertools import compress, islice
from math import inf

import numpy as np
import pandas as pd

from shapley_core.data.columns import to_numbers
from shapley_core.explanation import Explanation
from shapley_core.followups import replay
from shapley_core.followups.trends import Series
from shapley_core.refit.game import Resources
from shapley_core.refit.job import Job
from shapley_core.refit.models.catalogue import MODELS, USUAL_STAND_IN, NamedModel, make_model
from shapley_core.refit.problem import Column
from shapley_core.request import Settings
from shapley_core.support.arrays import Floats, Ints, Mask, some_rows
from shapley_core.theory.intervals import margins, share_influences

TOP_FEATURES = 4
# By round: the copies that it adds, and how many of all so far may beat a feature that goes on.
ROUNDS = (4, 0), (12, 1), (34, 1), (70, 2), (280, 8)
FAMILY_ERROR = 0.04  # under 1 in 20, as a tail can be a little heavier than the one fitted
EARLY, HOPELESS = 0.1, 5  # multiples of the level, at which the last rounds are spared
FEWEST_PEAKS = 4
STRICT_COVERAGE = 0.99  # the least coverage of an interval that settles it without copies
FEWEST_ROWS, MOST_CELLS = 3_000, 150_000
RARE_ROWS = 150  # of each class, that a sample holds if the table does
ROUNDING = 1e-9  # of the score
BATCH = 48  # copies in one problem


def real_features(result: Explanation, resources: Resources | None = None) -> Mask:
    """Each feature's verdict. Controls are given, not found, so any positive share will do."""
    are_players, shares = result.lineup.player_slice, result.scores.shares
    real = _significant_shares(result)[are_players]
    strength = (shares if result.has_score else result.importances.sum(axis=1))[are_players]
    settled, family = real.copy(), 1.0
    if series := Series.of(result):
        wanders = series.wanders[are_players]
        real = (real & ~wanders) | _changes_with_target(result, series)
        settled, family = real | wanders, 0.5
    n_undecided = int((~settled).sum())
    for stage, players in enumerate(result.lineup.stages):  # each beside all earlier ones
        if undecided := np.flatnonzero(~settled[players]).tolist():
            top_features = np.argsort(-strength[players], kind="stable")[:TOP_FEATURES]
            test = PermutationTest(result, stage, top_features, resources)
            part = family * len(undecided) / n_undecided
            real[players[undecided]] = test.verdicts(undecided, part)
    return result.lineup.by_feature(real, shares[0] > 0)


def _changes_with_target(result: Explanation, series: Series) -> Mask:
    """Each player's verdict by its changes, beside earlier stages and the strongest others."""
    lineup, p_values = result.lineup, np.ones(len(result.lineup.players))
    for stage, players in enumerate(lineup.stages):
        before = [f for f in range(len(lineup.features)) if lineup.stage_of(f) < stage]
        tested = [player for player in players if not series.marks_time[lineup.feature_of(player)]]
        alone = {player: series.p_value(lineup.feature_of(player), before) for player in tested}
        top = sorted(alone, key=alone.__getitem__)[:TOP_FEATURES]
        for player in tested:
            rivals = [lineup.feature_of(other) for other in top if other != player]
            joined = series.p_value(lineup.feature_of(player), before + rivals)
            p_values[player] = 2 * min(alone[player], joined)
    return holm(p_values, FAMILY_ERROR)


def holm(p_values: Floats, level: float, n_tests: int | None = None) -> Mask:
    """Which tests pass Holm's correction: from the smallest p-value up, until one fails."""
    order = np.argsort(p_values, kind="stable")
    left = (n_tests or len(p_values)) - np.arange(len(p_values))
    return np.logical_and.accumulate(p_values[order] * left < level)[np.argsort(order)]


def _significant_shares(result: Explanation) -> Mask:
    scores = result.scores
    if scores.by_block is None or result.request.settings.evaluation == "in-sample":
        return np.zeros(len(scores.shares), bool)
    below, _ = margins(share_influences(scores.by_block), _strict_coverage(len(scores.shares)))
    return (
        scores.shares - max(result.drift, 0) > np.hypot(below, 3 * scores.share_errors) + ROUNDING
    )


def _strict_coverage(n_features: int) -> float:
    return max(STRICT_COVERAGE, 1 - FAMILY_ERROR / n_features)


def tail_p_value(own: Floats, copies: Floats) -> Floats:
    """The chance of a copy gaining as much, by an exponential fit to the largest gains.

    Counting alone would take thousands of copies to reach the level of a wide table.
    """
    k = max(FEWEST_PEAKS, round(0.6 * len(copies) ** 0.5))
    threshold, *peaks = np.sort(copies, axis=0)[-k - 1 :]
    excess = (peaks - threshold).sum(axis=0) + ROUNDING
    return (k + 1) / (len(copies) + 1) * (1 + np.maximum(own - threshold, 0) / excess) ** -k


def _sample(table: pd.DataFrame, settings: Settings, has_classes: bool) -> pd.DataFrame:
    """A sample of the usable rows, stratified so that no rare outcome is missed."""
    most = max(MOST_CELLS // len(settings.columns), FEWEST_ROWS)
    if len(table) <= most:
        return table
    usable = table[[name for name in (settings.target, settings.time) if name]].notna().all(axis=1)
    for name in settings.weight_columns:
        usable &= to_numbers(table[name]) > 0
    table = table[usable.to_numpy()]
    outcomes = pd.factorize(table[settings.target])[0]
    if not has_classes:  # a quantity, too, can be the same in nearly every row
        outcomes = (outcomes == np.bincount(outcomes).argmax()).astype(int)
    rows = some_rows(len(table), most)
    for rare in np.flatnonzero(
        np.bincount(outcomes[rows], minlength=outcomes.max() + 1) < RARE_ROWS
    ):
        inside = np.flatnonzero(outcomes == rare)
        rows = np.union1d(rows, inside[some_rows(len(inside), RARE_ROWS)])
    return table.iloc[rows]


def _stand_in(result: Explanation) -> NamedModel:
    """The quick model that the permutation test trains in place of the run's own."""
    if result.request.settings.model not in MODELS:
        return USUAL_STAND_IN
    return replay.job_of(result).model.stand_in(replay.tuned_options(result)) or USUAL_STAND_IN


class PermutationTest:
    def __init__(
        self, result: Explanation, stage: int, top_features: Ints, resources: Resources | None
    ) -> None:
        settings = result.request.settings
        self.model = _stand_in(result)
        table = _sample(result.request.table, settings, result.has_classes)
        request = replace(
            result.request, table=table, rows=None, rows_scored=False, has_repeats=False
        )
        task = "classification" if result.has_classes else "regression"
        request = request.changed(task=task, evaluation="held-out")
        stages = [{name: settings.players[name] for name in names} for names in settings.stages]
        earlier = [name for before in stages[:stage] for own in before.values() for name in own]
        request = request.changed(players=stages[stage], controls=settings.controls + earlier)
        self.job = Job(request.with_model(*self.model))
        self.values = [code(table[name]) for name, code in self.job.encoders.items()]
        self.top_features = top_features.tolist()
        self.resources = replace(
            replay.resources_for(result, resources), cache=None, max_seconds=inf, scheduler=None
        )

    def verdicts(self, features: list[int], part: float) -> list[bool]:
        """Judge these features, which may use `part` of the table's chance of a false verdict."""
        if not self.job.scorer.exists:
            return [False] * len(features)
        parts = self._gains([(feature, 0) for feature in features])
        own = dict(zip(features, parts.sum(axis=(2, 3)), strict=True))
        real = dict.fromkeys(compress(features, self._significant_gains(parts[:, 0])), True)
        seen = {feature: np.zeros((0, 2)) for feature in features}
        for number, (count, may_beat) in enumerate(ROUNDS):
            for_now, to_come = [f for f in features if f not in real], len(ROUNDS) - 1 - number
            copies = [(f, len(seen[f]) + 1 + copy) for f in for_now for copy in range(count)]
            found = self._gains(copies).sum(axis=(2, 3)).reshape(-1, count, 2)
            p_values = {}
            for feature, new in zip(for_now, found, strict=True):
                gains = seen[feature] = np.vstack([seen[feature], new])
                ahead = (gains >= own[feature] - ROUNDING).sum(axis=0) <= may_beat
                if not ahead.any():
                    real[feature] = False
                elif len(gains) > FEWEST_PEAKS:
                    p_values[feature] = tail_p_value(own[feature], gains)[ahead].min()
            level = part * FAMILY_ERROR / 2  # for each of the two gains
            open_p_values, n_open = (
                np.array([*p_values.values()]),
                len(features) - sum(real.values()),
            )
            passed = holm(open_p_values, level * (EARLY if to_come else 1), n_open)
            real |= dict.fromkeys(compress(p_values, passed), True)
            if to_come == 1:
                hopeful = holm(open_p_values, level * HOPELESS, n_open)
                real |= dict.fromkeys(compress(p_values, ~hopeful), False)
        return [real.get(feature, False) for feature in features]

    def _significant_gains(self, alone: Floats) -> Mask:
        """Which gains are clearly above zero. None over time, where noise follows the level."""
        scorer = self.job.scorer
        if self.job.rows.times is not None:
            return np.zeros(len(alone), bool)
        by_block = np.concatenate(
            [scorer.baseline.reshape(1, *alone.shape[1:]) / scorer.total, alone]
        )
        below, _ = margins(share_influences(by_block), _strict_coverage(len(alone)))
        return alone.sum(axis=(1, 2)) > below + ROUNDING

    def _gains(self, copies: list[tuple[int, int]]) -> Floats:
        """The gains of (feature, copy; 0 for itself), as (copies, 2, blocks, blocks)."""
        waiting, found = iter(copies), [np.zeros((0, 2, len(self.job.scorer.baseline)))]
        while batch := list(islice(waiting, BATCH)):
            found.append(self._batch_gains(batch))
        return np.vstack(found).reshape(-1, 2, *self.job.scorer.block_shape)

    def _batch_gains(self, copies: list[tuple[int, int]]) -> Floats:
        problem, scorer, k = self.job.problem, self.job.scorer, len(self.top_features)
        joining = [(feature, 0) for feature in self.top_features] + copies
        controls = [c for c in problem.columns if c.feature < problem.lineup.player_slice.start]
        problem = problem.with_players(controls, [self._columns(*copy) for copy in joining])

        alone = np.eye(len(joining), dtype=bool)[k:]
        others = np.zeros_like(alone)
        others[:, :k] = np.array([feature for feature, _ in copies])[:, None] != self.top_features
        coalitions = np.vstack([np.zeros_like(alone), alone, others, others | alone])
        distinct, places = np.unique(coalitions, axis=0, return_inverse=True)
        model = make_model(problem, *self.model)
        losses = replay.predicted(model, distinct, self.resources, self._losses)[places]
        plain, levelled = losses.reshape(4, len(copies), 2, -1).transpose(2, 0, 1, 3)
        (nothing, alone), (others, joined) = plain[:2], levelled[2:]
        return np.stack([nothing - alone, others - joined], axis=1) / scorer.total

    def _losses(self, predictions: Floats) -> Floats:
        """Squared errors: plain, and less each period's error of level, which can hide a gain."""
        scorer = self.job.scorer
        plain = scorer.losses(predictions)
        if self.job.rows.times is None:
            return np.hstack([plain, plain])
        periods = self.job.problem.evaluation.query_periods[scorer.rows]
        for inside in (periods == period for period in np.unique(periods)):
            errors = predictions[:, scorer.rows[inside]] - scorer.truth[inside]
            predictions[:, scorer.rows[inside]] -= errors.mean(axis=1, keepdims=True)
        return np.hstack([plain, scorer.losses(predictions)])

    def _columns(self, player: int, number: int) -> list[Column]:
        job = self.job
        donors = np.arange(len(job.rows.target))
        if number:
            donors = _shuffled(job, np.random.default_rng([job.problem.seed, player, number]))
        return [
            replace(column, train=values[donors[job.trained]], query=values[donors[job.queried]])
            for column, values in zip(job.problem.columns, self.values, strict=True)
            if column.feature == job.problem.lineup.feature_of(player)
        ]


def _shuffled(job: Job, random: np.random.Generator) -> Ints:
    """Whose value each row takes. A copy stays as alike within groups, or over time, as it was."""
    groups, times, n = job.rows.groups, job.rows.times, len(job.rows.target)
    if groups is None and times is None:
        return random.permutation(n)
    if groups is None:
        order = np.argsort(np.asarray(times), kind="stable")
        return np.roll(order, random.integers(max(n // 20, 1), n - n // 20))[np.argsort(order)]
    order, sizes = np.argsort(groups, kind="stable"), np.bincount(groups)
    starts, partners = sizes.cumsum() - sizes, random.permutation(len(sizes))[groups]
    return order[starts[partners] + (np.argsort(order) - starts[groups]) % sizes[partners]]
