"""Real or noise: whether each feature predicts better than shuffled copies of itself.

A feature has two gains in the held-out score: alone, and on joining the strongest other features.
It is real if either gain is plainly above zero, or above that of all its copies.
"""

from dataclasses import replace
from itertools import islice
from math import inf

import numpy as np

from shapley_core.followups import replay
from shapley_core.refit.game import Resources
from shapley_core.refit.job import Job
from shapley_core.refit.models.make import make_model
from shapley_core.refit.problem import CONTROL, Column
from shapley_core.refit.study import Study
from shapley_core.request import REVISION
from shapley_core.result import Result
from shapley_core.support.arrays import Floats, Ints, Mask, some_rows
from shapley_core.theory.intervals import margins, share_influences

COMPANY = 4  # the strongest features, which each one also joins
COPIES = 4, 12, 34, 70  # by round. Noise beats all 120 in either gain once in 60 times.
FAR_AHEAD = 12  # standard deviations of the copies' gains, at which the rest are spared
PLAINLY = 0.99  # the coverage of an interval that settles it without copies
FOREST = {"n_estimators": 30, "max_depth": 5}  # shallow trees fit less noise, and so see more
FEWEST_ROWS, MOST_CELLS = 3_000, 150_000
ROUNDING = 1e-9  # of the score
BATCH = 48  # copies in one problem


def real_features(result: Result, resources: Resources | None = None) -> Mask:
    """By feature. Controls are given rather than found, so any positive share will do for them."""
    n = len(result.request.settings.players)
    shares, real = result.scores.shares[-n:], _plainly_positive(result)[-n:]
    if len(undecided := np.flatnonzero(~real).tolist()):
        trial = Trial(result, np.argsort(-shares, kind="stable")[:COMPANY], resources)
        real[undecided] = trial.verdicts(undecided)
    return np.append(result.scores.shares[:-n] > 0, real)


def _plainly_positive(result: Result) -> Mask:
    scores = result.scores
    if scores.by_block is None or result.request.settings.evaluation == "in-sample":
        return np.zeros(len(scores.shares), bool)
    below, _ = margins(share_influences(scores.by_block), PLAINLY)
    return scores.shares > np.hypot(below, 3 * scores.share_errors) + ROUNDING


class Trial:
    """Least squares judges its own runs, and the forest all others, as it needs no refits."""

    def __init__(self, result: Result, company: Ints, resources: Resources | None) -> None:
        request, settings = result.request, result.request.settings
        rows = some_rows(len(request.table), max(MOST_CELLS // len(settings.columns), FEWEST_ROWS))
        linear = settings.model == "linear" and not result.has_classes
        self.model = ("linear", {}) if linear else ("forest", FOREST)
        request = replace(request, table=request.table.iloc[rows], rows=None, rows_scored=False)
        request = request.changed(
            task="classification" if result.has_classes else "regression",
            model=self.model[0],
            model_options=self.model[1],
            evaluation="held-out",
            method="auto",
            budget=None,
            effort=None,
            revision=REVISION,
        )
        self.study = Job(request).study
        self.values = [code(request.table[name]) for name, code in self.study.encoders.items()]
        self.company = company.tolist()
        self.resources = replace(replay.usual(resources), cache=None, patience=inf, scheduler=None)

    def verdicts(self, features: list[int]) -> list[bool]:
        parts = self._gains([(feature, 0) for feature in features])
        own = dict(zip(features, parts.sum(axis=(2, 3)), strict=True))
        sizes = self.study.scorer.baseline.reshape(1, *parts.shape[2:])
        by_block = np.concatenate([sizes / (sizes.sum() or 1), *parts])
        below = margins(share_influences(by_block), PLAINLY)[0].reshape(-1, 2)
        real = {
            f: True
            for f, margin in zip(features, below, strict=True)
            if (own[f] > margin + ROUNDING).any()
        }
        seen = {feature: np.zeros((0, 2)) for feature in features}
        for count in COPIES:
            for_now = [feature for feature in features if feature not in real]
            copies = [(f, len(seen[f]) + 1 + number) for f in for_now for number in range(count)]
            found = self._gains(copies).sum(axis=(2, 3)).reshape(-1, count, 2)
            for feature, new in zip(for_now, found, strict=True):
                gains = seen[feature] = np.vstack([seen[feature], new])
                ahead = own[feature] > gains.max(axis=0) + ROUNDING
                far = own[feature] > gains.mean(axis=0) + FAR_AHEAD * gains.std(axis=0, ddof=1)
                if not ahead.any() or (len(gains) > COPIES[0] and (ahead & far).any()):
                    real[feature] = bool(ahead.any())
        return [real.get(feature, True) for feature in features]

    def _gains(self, copies: list[tuple[int, int]]) -> Floats:
        """Of (feature, number of its copy; 0 for itself), as (copies, 2, blocks, blocks)."""
        waiting, found = iter(copies), [np.zeros((0, 2, len(self.study.scorer.baseline)))]
        while batch := list(islice(waiting, BATCH)):
            found.append(self._batch_gains(batch))
        return np.vstack(found).reshape(-1, 2, *self.study.scorer.block_shape)

    def _batch_gains(self, copies: list[tuple[int, int]]) -> Floats:
        problem, scorer, k = self.study.problem, self.study.scorer, len(self.company)
        joining = [(feature, 0) for feature in self.company] + copies
        columns = [column for column in problem.columns if column.player == CONTROL]
        for player, (feature, number) in enumerate(joining):
            columns += self._columns(feature, number, player)
        problem = replace(problem, players=("copy",) * len(joining), columns=tuple(columns))

        alone = np.eye(len(joining), dtype=bool)[k:]
        others = np.zeros_like(alone)
        others[:, :k] = np.array([feature for feature, _ in copies])[:, None] != self.company
        coalitions = np.vstack([np.zeros_like(alone), alone, others, others | alone])
        distinct, places = np.unique(coalitions, axis=0, return_inverse=True)
        model = make_model(problem, *self.model)
        losses = replay.predicted(model, distinct, self.resources, self._losses)[places]
        plain, levelled = losses.reshape(4, len(copies), 2, -1).transpose(2, 0, 1, 3)
        (nothing, alone), (others, joined) = plain[:2], levelled[2:]
        return np.stack([nothing - alone, others - joined], axis=1) / (scorer.baseline.sum() or 1)

    def _losses(self, predictions: Floats) -> Floats:
        """As they are, and less each period's own error of level, in which a gain can drown."""
        scorer = self.study.scorer
        plain = scorer.losses(predictions)
        if self.study.rows.times is None:
            return np.hstack([plain, plain])
        periods = self.study.problem.evaluation.query_periods[scorer.rows]
        for inside in (periods == period for period in np.unique(periods)):
            errors = predictions[:, scorer.rows[inside]] - scorer.truth[inside]
            predictions[:, scorer.rows[inside]] -= errors.mean(axis=1, keepdims=True)
        return np.hstack([plain, scorer.losses(predictions)])

    def _columns(self, feature: int, number: int, player: int) -> list[Column]:
        study = self.study
        donors = np.arange(len(study.rows.target))
        if number:
            donors = _shuffled(study, np.random.default_rng([study.problem.seed, feature, number]))
        return [
            Column(
                player, column.levels, values[donors[study.trained]], values[donors[study.queried]]
            )
            for column, values in zip(study.problem.columns, self.values, strict=True)
            if column.player == feature
        ]


def _shuffled(study: Study, random: np.random.Generator) -> Ints:
    """Whose value each row takes. A copy stays as alike within groups, or over time, as it was."""
    groups, times, n = study.rows.groups, study.rows.times, len(study.rows.target)
    if groups is None and times is None:
        return random.permutation(n)
    if groups is None:
        order = np.argsort(np.asarray(times), kind="stable")
        return np.roll(order, random.integers(max(n // 20, 1), n - n // 20))[np.argsort(order)]
    order, sizes = np.argsort(groups, kind="stable"), np.bincount(groups)
    starts, partners = sizes.cumsum() - sizes, random.permutation(len(sizes))[groups]
    return order[starts[partners] + (np.argsort(order) - starts[groups]) % sizes[partners]]
