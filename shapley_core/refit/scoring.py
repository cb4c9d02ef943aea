"""How well predictions match the target: in all, and block by block for intervals."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from shapley_core.support.arrays import Floats, Ints
from shapley_core.theory.measures import varies

MOST_BLOCKS = 256
TIME_BLOCKS = 6, 16  # few and long, as neighbours in time err alike
RARE_ROWS = 50
CHUNK_CELLS = 250_000


@dataclass(frozen=True, eq=False)
class Scorer:
    """R² against always guessing `guess`; for classes that is the Brier skill."""

    rows: Ints  # the query rows that are scored
    truth: Floats  # (rows, outputs)
    weights: Floats  # (rows,)
    guess: Floats  # (outputs,)
    blocks: Ints  # (2, rows): each row's block of groups, and its block of time

    @classmethod
    def of_no_rows(cls, guess: Floats) -> "Scorer":
        none = np.zeros(0, np.int64)
        return cls(none, np.zeros((0, len(guess))), np.zeros(0), guess, np.array([none, none]))

    @cached_property
    def block_shape(self) -> tuple[int, int]:
        by_group, by_time = self.blocks.max(axis=1, initial=0) + 1
        return int(by_group), int(by_time)

    @cached_property
    def baseline(self) -> Floats:
        """The guess's squared error in each block."""
        return self.to_blocks @ np.square(self.truth - self.guess).sum(axis=1)

    @cached_property
    def exists(self) -> bool:
        return varies(self.truth)

    @cached_property
    def total(self) -> float:
        """The squared error that there is to explain. With none, scores are only placeholders."""
        return float(self.baseline.sum()) if self.exists else 1.0

    def score_of(self, squared_error: Floats) -> Floats:
        return 1 - squared_error / self.total

    def losses(self, predictions: Floats) -> Floats:
        """The squared errors as (coalitions, blocks), of (coalitions, query rows, outputs)."""
        rows = slice(None) if len(self.rows) == predictions.shape[1] else self.rows
        step, parts = max(CHUNK_CELLS // max(self.truth.size, 1), 1), []
        for start in range(0, len(predictions), step):
            errors = predictions[start : start + step, rows] - self.truth
            parts.append(self.to_blocks @ np.einsum("cro,cro->rc", errors, errors))
        return np.hstack(parts).T

    def scores(self, predictions: Floats) -> Floats:
        """Each coalition's score, from (coalitions, query rows, outputs)."""
        return self.score_of(self.losses(predictions).sum(axis=1))

    def score_error(self, predictions: Floats, *, by_block: bool) -> float:
        """A score's standard error by the delta method: over rows, or cluster-robust by block."""
        by_block = by_block and len(self.baseline) > 1
        if by_block:
            losses, baseline = self.losses(predictions[None])[0], self.baseline
        else:
            guesses = predictions[self.rows], self.guess
            losses, baseline = (self.weights * np.square(g - self.truth).sum(1) for g in guesses)
        influence = (losses - baseline * losses.sum() / self.total) / self.total
        if not by_block:
            return float(np.linalg.norm(influence))
        return float(
            max(np.linalg.norm(influence.reshape(self.block_shape).sum(a)) for a in (0, 1))
        )

    def rare_value_gain(self, predictions: Floats, column: Floats) -> float:
        """The score still to be had from the few rows that differ from a column's usual value.

        A model needs some rows to learn a rare flag from, and another sample could have more.
        """
        values = column[self.rows]
        unusual = values != np.median(values[: 4 * RARE_ROWS])
        if not 0 < unusual.sum() <= min(RARE_ROWS, len(values) / 5):
            return 0.0
        weights = self.weights[unusual]
        missed = weights @ (self.truth[unusual] - predictions[self.rows[unusual]])
        return float(np.square(missed).sum() / weights.sum() / self.total)

    @cached_property
    def to_blocks(self) -> csr_array:
        cells = np.ravel_multi_index(tuple(self.blocks), self.block_shape)
        shape = int(np.prod(self.block_shape)), len(cells)
        return csr_array((self.weights, (cells, np.arange(len(cells)))), shape)


def is_clear(gains: np.ndarray, least: float, standard_errors: float) -> bool:
    """Whether the gains of independent units add up to more than `least`, and than chance."""
    error = gains.std() * len(gains) / np.sqrt(max(len(gains) - 1, 1))
    return bool(gains.sum() > max(least, standard_errors * error))


def blocks_of(n_rows: int, groups: Ints | None, times: Floats | None) -> Ints:
    """Sets of rows that another sample could hold or lack as a whole, as (2, rows)."""
    by_group, by_time = np.zeros((2, n_rows), np.int64)
    if times is not None:
        count = int(np.clip(np.sqrt(n_rows) / 2, *TIME_BLOCKS))
        earlier = np.searchsorted(np.sort(times), times)
        by_time = np.unique(earlier * count // n_rows, return_inverse=True)[1]
    if groups is not None or times is None:
        units = np.arange(n_rows) if groups is None else np.unique(groups, return_inverse=True)[1]
        shuffled = np.random.default_rng(0).permutation(units.max(initial=0) + 1)
        by_group = shuffled[units] % (MOST_BLOCKS // (by_time.max(initial=0) + 1))
    return np.array([by_group, by_time])
