"""Shares of the score beside values that came from branches.

Let e and f be the empty and the full coalition's predictions for a row whose truth is y, and e + d
another coalition's. Its fall in squared error is (2y - e - f) d + (f - e - d) d. The first term is
linear in the prediction, so the row's own Shapley values give its shares. Only the second needs
coalitions; it is small, and zero for the empty and the full one, so that a few of them are enough.
"""

from dataclasses import replace

import numpy as np

from shapley_core.refit.game import RefitGame
from shapley_core.refit.scoring import Scorer
from shapley_core.support.arrays import Floats, some_rows
from shapley_core.theory.game import all_coalitions, block_size
from shapley_core.theory.remainder import draw_halves, estimate_remainder
from shapley_core.theory.scores import CoalitionScores
from shapley_core.theory.weights import signed_weights

MOST_EXTRA_ROWS = 20_000  # scored rows that are walked although they are not explained
REMAINDER_SCALE = 0.1  # about how large the second term's shares are, beside the first's


class Shares:
    """Making one trains the empty and the full coalition."""

    def __init__(self, game: RefitGame, scorer: Scorer, explained: slice) -> None:
        self.game, self.scorer, n = game, scorer, game.n_players
        self.coalitions = np.array([[False] * n, [True] * n])
        self.empty, self.full = ends = game(self.coalitions)
        self.losses = scorer.losses(ends)
        if not game.model.problem.has_controls:
            self.losses[0] = scorer.baseline  # it scores zero, by definition

        self.wanted = np.zeros(game.shape[0], bool)
        self.wanted[explained] = True
        self.used = np.arange(len(scorer.rows))  # the scored rows that stand for all
        if not self.wanted[scorer.rows].all():
            self.used = some_rows(len(scorer.rows), MOST_EXTRA_ROWS)
        self.rows = scorer.rows[self.used]
        self.wanted[self.rows] = True
        slopes = 2 * scorer.truth[self.used] - self.empty[self.rows] - self.full[self.rows]
        self.slopes = slopes * len(scorer.rows) / max(len(self.rows), 1)
        self.linear = self._linear(ends)

    def factors(self) -> Floats:
        """What each wanted row's values count for in the first term, as (rows, outputs)."""
        factors = np.zeros(self.game.shape)
        factors[self.rows] = self._of_walked_outputs() * self.scorer.weights[self.used, None]
        return factors[self.wanted, -self._of_walked_outputs().shape[1] :]

    def sample(self, count: int) -> None:
        """Train pairs of coalitions, until there are this many with the first two."""
        n, step = self.game.n_players, block_size(self.game)
        if count == 2**n:
            halves = all_coalitions(n)[1 : count // 2]
        else:
            halves = draw_halves(n, count // 2 - 1, self.game.model.problem.seed)
        more = np.vstack([halves, ~halves])
        losses, linear = [self.losses], [self.linear]
        for start in range(0, len(more), step):
            predictions = self.game(more[start : start + step])
            losses.append(self.scorer.losses(predictions))
            linear.append(self._linear(predictions))
        self.coalitions = np.vstack([self.coalitions, more])
        self.losses, self.linear = np.vstack(losses), np.vstack(linear)

    def scores(self, values: Floats, linear_errors: Floats) -> CoalitionScores:
        """From the wanted rows' values, and the errors of their sum by `factors`."""
        scorer, n, total = self.scorer, self.game.n_players, self.scorer.baseline.sum() or 1
        of_coalitions = scorer.score_of(self.losses.sum(axis=1))
        if len(self.coalitions) == 2**n:
            gains = -signed_weights(self.coalitions) @ self.losses
            scores = CoalitionScores.of_all(of_coalitions[np.lexsort(self.coalitions.T)])
        else:
            gains, errors = self._estimated(values)
            shares, errors = gains.sum(axis=1) / total, np.hypot(errors, linear_errors) / total
            untried = np.zeros((n + 1, n), bool), np.full(n + 1, -np.inf)
            scores = CoalitionScores(shares, errors, *untried, None)
            scores = scores.with_tried(self.coalitions, of_coalitions)
        controls = [scorer.baseline - self.losses[0]] * self.game.model.problem.has_controls
        parts = np.vstack([scorer.baseline, *controls, gains]) / total
        return replace(scores, by_block=parts.reshape(-1, *scorer.block_shape))

    def _estimated(self, values: Floats) -> tuple[Floats, Floats]:
        """Each player's fall in squared error as (players, blocks), and the remainder's errors."""
        n, places = self.game.n_players, np.cumsum(self.wanted)[self.rows] - 1
        walked = values if len(places) == len(values) else values[places]
        gains = self._by_block(np.einsum("rpo,ro->rp", walked, self._of_walked_outputs()))
        # Something is left at the full coalition where only some rows are used, or where the
        # score's guess is not the base value. It is split evenly.
        remainders = self.losses[0] - self.losses - self.linear
        halves = self.coalitions[2 : len(self.coalitions) // 2 + 1]
        of_halves, of_others = np.split(remainders[2:], 2)
        gaps = of_halves - of_others
        sizes = np.abs(gains.sum(axis=1))
        rest, errors = estimate_remainder(halves, gaps, REMAINDER_SCALE * (sizes + sizes.mean()))
        return gains + rest + remainders[1] / n, errors

    def _of_walked_outputs(self) -> Floats:
        """The slopes. Of two classes only the second is walked, and the first mirrors it."""
        return np.diff(self.slopes) if self.game.shape[1] == 2 else self.slopes

    def _linear(self, predictions: Floats) -> Floats:
        moved = predictions[:, self.rows] - self.empty[self.rows]
        return self._by_block(np.einsum("cro,ro->rc", moved, self.slopes))

    def _by_block(self, of_rows: Floats) -> Floats:
        """(used rows, anything) -> weighted sums as (anything, blocks)"""
        return (self.scorer.to_blocks[:, self.used] @ of_rows).T
