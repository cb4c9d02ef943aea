"""The contract between a game and its solvers."""

from typing import Protocol

import numpy as np

from shapley_core.support.arrays import Floats, Ints, Mask

BLOCK_CELLS = 32_000_000  # 256 MB of values at a time; with less, long tables reuse too few nodes
BLOCK_COALITIONS = 16_384


class Game(Protocol):
    @property
    def n_players(self) -> int: ...

    @property
    def shape(self) -> tuple[int, int]:
        """The (rows, outputs) of one coalition's value."""

    def __call__(self, coalitions: Mask) -> Floats:
        """The worth of (coalitions, players), as (coalitions, rows, outputs)."""


def block_size(game: Game) -> int:
    """How many coalitions a solver asks for at once: a power of two that bounds memory."""
    rows, outputs = game.shape
    fitting = min(max(BLOCK_CELLS // (rows * outputs), 2), BLOCK_COALITIONS)
    return 1 << (fitting.bit_length() - 1)


def members(numbers: Ints, n_players: int) -> Mask:
    """Decode coalitions from their numbers, in which bit i stands for player i."""
    return (numbers[:, None] >> np.arange(n_players) & 1).astype(bool)


def all_coalitions(n_players: int) -> Mask:
    return members(np.arange(2**n_players), n_players)


def latin_squares(n: int, count: int) -> Ints:
    """Orderings in sets of n, in each of which every player takes every place once."""
    if not n:
        return np.zeros((1, 0), np.int64)
    shuffled = np.random.default_rng(0).permutation
    return np.vstack([shuffled(n)[(shuffled(n)[:, None] + shuffled(n)) % n] for _ in range(count)])
