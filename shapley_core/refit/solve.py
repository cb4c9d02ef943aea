"""Carries out a plan: Shapley values of the predictions, and of the scores beside them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from shapley_core.refit.cache import CacheFolder
from shapley_core.refit.game import RefitGame, Resources
from shapley_core.refit.keys import Keys, digest, target_key
from shapley_core.refit.models.base import Model
from shapley_core.refit.models.linear.model import LeastSquares
from shapley_core.refit.study import Study
from shapley_core.request import Plan
from shapley_core.support.arrays import Floats, Mask
from shapley_core.theory.exact import exact_shapley
from shapley_core.theory.game import block_size
from shapley_core.theory.pairs import smallest_budget
from shapley_core.theory.sampled import rounds, sampled_shapley
from shapley_core.theory.scores import CoalitionScores

PREVIEW_FROM_SECONDS = 22  # of one core


@dataclass(frozen=True, eq=False)
class Solution:
    values: Floats  # (explained rows, players, outputs)
    errors: Floats | None  # None when exact
    full: Floats  # (query rows, outputs): the full coalition's predictions
    scores: CoalitionScores
    n_coalitions: int
    n_fitted: int
    warnings: list[str]


class ScoredGame:
    """The refit game narrowed to the explained rows, noting each coalition's score on the way."""

    def __init__(self, game: RefitGame, study: Study) -> None:
        self.game, self.study = game, study
        self.mirrored = game.shape[1] == 2  # of two classes, one's values are minus the other's
        self.n_players = game.n_players
        self.shape = len(study.shown), game.shape[1] - self.mirrored
        self.scores: list[Floats] = []
        self.packed: list[np.ndarray] = []
        self.full = np.empty(0)

    def __call__(self, coalitions: Mask) -> Floats:
        # The solver sizes blocks for the explained rows, which may be far fewer than the scored.
        step = block_size(self.game)
        parts = [self._block(coalitions[at : at + step]) for at in range(0, len(coalitions), step)]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def _block(self, coalitions: Mask) -> Floats:
        predictions = self.game(coalitions)
        self.scores.append(self.study.scores(predictions))
        self.packed.append(np.packbits(coalitions, axis=1))
        if (is_full := coalitions.all(axis=1)).any():
            self.full = predictions[is_full.argmax()].copy()
        return np.ascontiguousarray(predictions[:, self.study.explained, int(self.mirrored) :])

    def coalitions(self) -> Mask:
        return np.unpackbits(np.vstack(self.packed), axis=1, count=self.n_players).astype(bool)

    def solution(self, values: Floats, errors: Floats | None, summary: CoalitionScores) -> Solution:
        """From a solver's (players, rows, outputs)."""
        values, errors = values.swapaxes(0, 1), None if errors is None else errors.swapaxes(0, 1)
        if self.mirrored:
            values, errors = values * [-1, 1] + 0.0, None if errors is None else errors.repeat(2, 2)
        count = sum(map(len, self.scores))
        fitted = min(self.game.n_fitted, count)
        return Solution(values, errors, self.full, summary, count, fitted, self.game.warnings)


def solve(
    study: Study, model: Model, plan: Plan, tolerance: float, resources: Resources, previews: bool
) -> Iterator[Solution]:
    """Solutions that get better; the last is the answer. `previews` asks for early ones."""
    if plan.closed_form and isinstance(model, LeastSquares):
        yield _closed_form(study, model, plan, resources)
        return
    previews = previews and plan.seconds > PREVIEW_FROM_SECONDS
    with RefitGame(model, resources, plan.n_coalitions) as game:
        if plan.exact:
            glimpse = min(max(plan.n_coalitions // 64, 64), 1024)
            if previews and smallest_budget(game.n_players) <= glimpse <= plan.n_coalitions // 8:
                game.expected += glimpse
                yield from _sampled(ScoredGame(game, study), [glimpse], tolerance)
            scored = ScoredGame(game, study)
            values = exact_shapley(scored, model.player_order())
            by_number = np.lexsort(scored.coalitions().T)
            summary = CoalitionScores.of_all(np.concatenate(scored.scores)[by_number])
            yield scored.solution(values, None, summary)
        else:
            # Without a reason to look early, one large round lets the forest share the most.
            staged = previews or tolerance > 0
            sizes = rounds(game.n_players, plan.n_coalitions) if staged else [plan.n_coalitions]
            yield from _sampled(ScoredGame(game, study), sizes, tolerance)
        resources.report(game.expected, game.expected)


def _sampled(scored: ScoredGame, sizes: list[int], tolerance: float) -> Iterator[Solution]:
    seed, beat = scored.study.problem.seed, scored.game.heartbeat
    for found in sampled_shapley(scored, sizes, tolerance=tolerance, seed=seed, heartbeat=beat):
        scores = np.concatenate(scored.scores)
        summary = CoalitionScores.of_sample(found.halves, scored.coalitions(), scores)
        yield scored.solution(found.values, found.errors, summary)


def _closed_form(study: Study, model: LeastSquares, plan: Plan, resources: Resources) -> Solution:
    """No coalition's predictions are ever formed, so the answer is cached whole."""
    total, n = plan.n_coalitions, model.problem.n_players
    n_values = model.problem.shape[0] * n
    folder = stored = None
    if resources.cache:
        keys = Keys(model)
        whole = digest(keys.folder, keys.of_whole_game(), study.scored, study.truth)
        folder = CacheFolder(resources.cache, f"{target_key(model.problem)}-{whole}")
        stored = folder.get("all", n_values + total)
    if stored is None:
        values, scores = model.closed_form(
            study, lambda at: resources.report(int(at * total), total)
        )
        if folder:
            folder.put("all", np.append(values, scores))
    else:
        values, scores = stored[:n_values].reshape(-1, n), stored[n_values:]
    resources.report(total, total)
    return Solution(
        values=values[study.explained, :, None],
        errors=None,
        full=model.problem.base + values.sum(axis=1, keepdims=True),
        scores=CoalitionScores.of_all(scores),
        n_coalitions=total,
        n_fitted=total if stored is None else 0,
        warnings=[folder.warning] if folder and folder.warning else [],
    )
