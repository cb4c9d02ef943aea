"""Exact Shapley values, by a weighted sum over every coalition."""

from fractions import Fraction
from math import comb

import numpy as np

from shapley_core.support.arrays import Floats, Ints
from shapley_core.theory.game import Game, block_size, members


def weight(size: int, n_players: int) -> Fraction:
    """|S|! (n - |S| - 1)! / n!: the weight of joining one coalition of this size."""
    return Fraction(1, n_players * comb(n_players - 1, size))


def weights_by_size(n_players: int) -> tuple[Floats, Floats]:
    """What a coalition of size 0..n counts for its members, and against everyone else."""
    joining = [float(weight(size, n_players)) for size in range(n_players)]
    return np.array([0.0, *joining]), np.array([*joining, 0.0])


def exact_shapley(game: Game, order: Ints | None = None) -> Floats:
    """Shapley values as (players, rows, outputs). Memory does not grow with 2^n.

    The coalitions of one block differ only in the players that come first in `order`.
    """
    n, step = game.n_players, block_size(game)
    for_members, against_others = weights_by_size(n)
    total = np.zeros((n, *game.shape))
    for start in range(0, 2**n, step):
        coalitions = members(np.arange(start, min(start + step, 2**n)), n)
        if order is not None:
            coalitions = coalitions[:, np.argsort(order)]
        sizes = coalitions.sum(axis=1)
        signed = np.where(coalitions.T, for_members[sizes], -against_others[sizes])
        total += np.tensordot(signed, game(coalitions), axes=1)
    return total
