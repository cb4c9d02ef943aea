"""Shapley's formula: what each coalition counts for, and the weighted sum over all of them."""

from fractions import Fraction
from math import comb

import numpy as np

from shapley_core.support.arrays import Floats, Ints, Mask
from shapley_core.theory.game import Game, block_size, members


def weight(size: int, n_players: int) -> Fraction:
    """The Shapley weight of joining one coalition of this size: |S|! (n - |S| - 1)! / n!."""
    return weight_among(comb(n_players - 1, size), n_players)


def weight_among(count: int, n_players: int) -> Fraction:
    """One coalition's weight, where all sizes count alike and `count` stand for its size."""
    return Fraction(1, n_players * count)


def weights_by_size(n_players: int) -> tuple[Floats, Floats]:
    """What a coalition of size 0..n counts for its members, and against everyone else."""
    joining = [float(weight(size, n_players)) for size in range(n_players)]
    return np.array([0.0, *joining]), np.array([*joining, 0.0])


def signed_weights(coalitions: Mask) -> Floats:
    """The (players, coalitions) matrix that turns coalitions' worth into Shapley values."""
    for_members, against_others = weights_by_size(coalitions.shape[1])
    sizes = coalitions.sum(axis=1)
    return np.where(coalitions.T, for_members[sizes], -against_others[sizes])


def kernel_mass(size: int, n_players: int) -> float:
    """What all coalitions of a size count for in the regression that gives Shapley values."""
    return 1 / (size * (n_players - size))


def exact_shapley(game: Game, order: Ints | None = None) -> Floats:
    """Shapley values as (players, rows, outputs). Memory does not grow with 2^n.

    The coalitions of one block differ only in the players that come first in `order`.
    """
    n, step = game.n_players, block_size(game)
    total = np.zeros((n, *game.shape))
    for start in range(0, 2**n, step):
        coalitions = members(np.arange(start, min(start + step, 2**n)), n)
        if order is not None:
            coalitions = coalitions[:, np.argsort(order)]
        total += np.tensordot(signed_weights(coalitions), game(coalitions), axes=1)
    return total
