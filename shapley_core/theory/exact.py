"""Exact Shapley values, by a weighted sum over every coalition."""

import numpy as np

from shapley_core.support.arrays import Floats, Ints
from shapley_core.theory.game import Game, block_size, members
from shapley_core.theory.weights import signed_weights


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
