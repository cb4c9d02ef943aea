"""The refit game narrowed to the explained rows, noting each coalition's score on the way."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from shapley_core.refit.game import RefitGame
from shapley_core.refit.solvers.task import Solution, Task
from shapley_core.support.arrays import Floats, Mask
from shapley_core.theory.game import block_size
from shapley_core.theory.scores import CoalitionScores


class ScoredGame:
    """`hear` is told each batch of coalitions, and their squared errors by block of rows."""

    def __init__(self, game: RefitGame, task: Task, hear: Callable[[Mask, Floats], object]) -> None:
        self.game, self.task, self.hear = game, task, hear
        self.mirrored = game.shape[1] == 2  # of two classes, one's values are minus the other's
        self.n_players = game.n_players
        self.shape = len(range(game.shape[0])[task.explained]), game.shape[1] - self.mirrored
        self.full, self.empty_losses = np.empty(0), task.scorer.baseline
        self._scores: list[Floats] = []
        self._packed: list[np.ndarray] = []

    def __call__(self, coalitions: Mask) -> Floats:
        # The solver sizes batches for the explained rows, which may be far fewer than the scored.
        step = block_size(self.game)
        parts = [self._batch(coalitions[at : at + step]) for at in range(0, len(coalitions), step)]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def coalitions(self) -> Mask:
        return np.unpackbits(np.vstack(self._packed), axis=1, count=self.n_players).astype(bool)

    def scores(self) -> Floats:
        return np.concatenate(self._scores)

    def with_blocks(self, scores: CoalitionScores, added_losses: Floats) -> CoalitionScores:
        """From the players' Shapley values of the squared error, as (players, blocks)."""
        scorer = self.task.scorer
        controls = [scorer.baseline - self.empty_losses] * self.task.model.problem.has_controls
        parts = np.vstack([scorer.baseline, *controls, -added_losses])
        parts /= scorer.baseline.sum() or 1
        return replace(scores, by_block=parts.reshape(-1, *scorer.block_shape))

    def solution(self, values: Floats, errors: Floats | None, scores: CoalitionScores) -> Solution:
        """From a solver's (players, rows, outputs)."""
        values, errors = values.swapaxes(0, 1), None if errors is None else errors.swapaxes(0, 1)
        if self.mirrored:
            values, errors = values * [-1, 1] + 0.0, None if errors is None else errors.repeat(2, 2)
        count, method = sum(map(len, self._scores)), "exact" if errors is None else "sampled"
        plan = replace(self.task.plan, method=method, n_coalitions=count)
        fitted = min(self.game.n_fitted, count)
        return Solution(values, errors, self.full, scores, plan, fitted, self.game.warnings)

    def _batch(self, coalitions: Mask) -> Floats:
        predictions, scorer = self.game(coalitions), self.task.scorer
        losses = scorer.losses(predictions)
        for empty in np.flatnonzero(~coalitions.any(axis=1)):
            if self.task.model.problem.has_controls:
                self.empty_losses = losses[empty].copy()
            losses[empty] = self.empty_losses  # without controls it scores zero, by definition
        self.hear(coalitions, losses)
        self._scores.append(scorer.score_of(losses.sum(axis=1)))
        self._packed.append(np.packbits(coalitions, axis=1))
        if (is_full := coalitions.all(axis=1)).any():
            self.full = predictions[is_full.argmax()].copy()
        return np.ascontiguousarray(predictions[:, self.task.explained, int(self.mirrored) :])
