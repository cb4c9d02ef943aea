"""The game of scores: each coalition's squared error, and the features' shares of the score."""

from dataclasses import replace

import numpy as np

from shapley_core.refit.problem import Outputs
from shapley_core.refit.scoring import Scorer
from shapley_core.request import Lineup
from shapley_core.support.arrays import Floats, Mask, some_rows
from shapley_core.theory.exact import signed_weights
from shapley_core.theory.regression import estimate_from
from shapley_core.theory.remainder import estimate_remainder
from shapley_core.theory.scores import CoalitionScores

MOST_EXTRA_ROWS = 20_000  # scored rows that get values although they are not explained
REMAINDER_SCALE = 0.1  # about how large the second term's shares are, beside the first's


class ScoreSheet:
    """A record of coalitions' squared errors by block of rows, kept as they are trained.

    For the exact shares a running sum is enough, so then memory does not grow with 2^n.
    """

    def __init__(self, scorer: Scorer, lineup: Lineup, *, exact: bool = False) -> None:
        self.scorer, self.lineup, self.exact = scorer, lineup, exact
        self.n_players, self.count = len(lineup.players), 0
        self.full = np.empty(0)  # the full coalition's predictions
        self._empty_losses = scorer.baseline
        self._gains = np.zeros((self.n_players, len(scorer.baseline)))
        self._packed: list[np.ndarray] = []
        self._scores: list[Floats] = []
        self._losses: list[Floats] = []

    def record(self, coalitions: Mask, predictions: Floats) -> None:
        losses = self.scorer.losses(predictions)
        for empty in np.flatnonzero(~coalitions.any(axis=1)):
            if self.lineup.has_controls:
                self._empty_losses = losses[empty].copy()
            losses[empty] = self._empty_losses  # without controls it scores zero, by definition
        if (is_full := coalitions.all(axis=1)).any():
            self.full = predictions[is_full.argmax()].copy()
        self._gains -= signed_weights(coalitions) @ losses
        self._packed.append(np.packbits(coalitions, axis=1))
        self._scores.append(self.scorer.score_of(losses.sum(axis=1)))
        self.count += len(coalitions)
        if not self.exact:
            self._losses.append(losses)

    def of_all(self) -> CoalitionScores:
        """The exact shares, once every coalition is recorded."""
        coalitions, scores = self._recorded()
        return self._by_block(CoalitionScores.of_all(scores[np.lexsort(coalitions.T)]), self._gains)

    def of_pairs(self, halves: Mask) -> CoalitionScores:
        """Estimate the shares from these complementary pairs, as the values are."""
        coalitions, scores = self._recorded()
        shares, errors = estimate_from(halves, coalitions, scores[:, None])
        added_losses, _ = estimate_from(halves, coalitions, np.vstack(self._losses))
        estimated = CoalitionScores.estimated(shares[:, 0], errors[:, 0], coalitions, scores)
        return self._by_block(estimated, -added_losses)

    def _recorded(self) -> tuple[Mask, Floats]:
        coalitions = np.unpackbits(np.vstack(self._packed), axis=1, count=self.n_players)
        return coalitions.astype(bool), np.concatenate(self._scores)

    def _by_block(self, scores: CoalitionScores, gains: Floats) -> CoalitionScores:
        """Add each block's parts, from the players' falls in squared error as (players, blocks)."""
        scorer = self.scorer
        gains = self.lineup.by_feature(gains, scorer.baseline - self._empty_losses)
        parts = np.vstack([scorer.baseline, gains]) / scorer.total
        return replace(scores, by_block=parts.reshape(-1, *scorer.block_shape))


class ScoreSheetFromValues(ScoreSheet):
    """Shares from the rows' own Shapley values and very few coalitions, as a control variate.

    Let e and f be the empty and the full coalition's predictions for a row whose truth is y, and
    e + d another coalition's. Its fall in squared error is (2y - e - f) d + (f - e - d) d. The
    first term is linear in the prediction, so the row's values give its shares. Only the second
    needs coalitions; it is small, and zero at both ends. Note the ends first, then pairs.
    """

    def __init__(self, scorer: Scorer, lineup: Lineup, ends: Floats, explained: slice) -> None:
        super().__init__(scorer, lineup)
        self.wanted = np.zeros(ends.shape[1], bool)  # the query rows that need values
        self.wanted[explained] = True
        self._used = np.arange(len(scorer.rows))  # the scored rows that stand for all
        if not self.wanted[scorer.rows].all():
            self._used = some_rows(len(scorer.rows), MOST_EXTRA_ROWS)
        self._rows = scorer.rows[self._used]
        self.wanted[self._rows] = True
        self._empty = ends[0, self._rows]
        slopes = 2 * scorer.truth[self._used] - self._empty - ends[1, self._rows]
        self._slopes = slopes * len(scorer.rows) / max(len(self._rows), 1)
        self._modelled_slopes = Outputs(ends.shape[2]).modelled_factors(self._slopes)
        self._linear: list[Floats] = []
        self.record(np.array([[False], [True]]).repeat(self.n_players, axis=1), ends)

    def record(self, coalitions: Mask, predictions: Floats) -> None:
        super().record(coalitions, predictions)
        moved = predictions[:, self._rows] - self._empty
        self._linear.append(self._to_blocks(np.einsum("cro,ro->rc", moved, self._slopes)))

    def factors(self) -> Floats:
        """The weights of the wanted rows' values in the first term: (rows, modelled outputs)."""
        factors = np.zeros((len(self.wanted), self._modelled_slopes.shape[1]))
        factors[self._rows] = self._modelled_slopes * self.scorer.weights[self._used, None]
        return factors[self.wanted]

    def of_values(self, values: Floats, linear_errors: Floats) -> CoalitionScores:
        """Estimate the shares from the wanted rows' values, and their sum's errors by `factors`."""
        if self.count == 2**self.n_players:
            return self.of_all()
        (coalitions, scores), places = self._recorded(), np.cumsum(self.wanted)[self._rows] - 1
        values = values if len(places) == len(values) else values[places]
        gains = self._to_blocks(np.einsum("rpo,ro->rp", values, self._modelled_slopes))
        remainders = self._empty_losses - np.vstack(self._losses) - np.vstack(self._linear)
        of_halves, of_others = np.split(remainders[2:], 2)
        sizes = np.abs(gains.sum(axis=1))
        rest, errors = estimate_remainder(
            coalitions[2 : 2 + len(of_halves)],
            of_halves - of_others,
            REMAINDER_SCALE * (sizes + sizes.mean()),
        )
        # Something is left at the full coalition where only some rows are used, or where the
        # score's guess is not the base value. It is split evenly.
        gains += rest + remainders[1] / self.n_players
        shares, errors = np.array([gains.sum(axis=1), np.hypot(errors, linear_errors)])
        total = self.scorer.total
        estimated = CoalitionScores.estimated(shares / total, errors / total, coalitions, scores)
        return self._by_block(estimated, gains)

    def _to_blocks(self, of_rows: Floats) -> Floats:
        """Sum (used rows, anything) by weight into (anything, blocks)."""
        return (self.scorer.to_blocks[:, self._used] @ of_rows).T
