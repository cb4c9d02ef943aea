"""Summaries of a game with one number per coalition, listed by coalition number.

The list is viewed as a matrix (high bits, low bits). Sums over members then become small matrix
products, which keeps 2^24 coalitions within a second.
"""

from collections.abc import Iterator

import numpy as np

from shapley_core.support.arrays import Floats, Ints
from shapley_core.theory.exact import weights_by_size
from shapley_core.theory.game import all_coalitions

LOW_BITS = 12


def shapley(worth: Floats) -> Floats:
    """Each player's Shapley value."""
    for_members, against_others = weights_by_size(_count_players(worth))
    everyone, one, _ = _moments(worth, against_others, for_members + against_others)
    return one - everyone


def interactions(worth: Floats) -> Floats:
    """The Shapley interaction index of each pair, as (players, players) with a blank diagonal."""
    n = _count_players(worth)
    if n < 2:
        return np.full((n, n), np.nan)
    # A pair is one player in a game of n - 1, so a coalition's weight depends on its size and on
    # whether it holds neither, one or both of the two.
    joining = weights_by_size(n - 1)[1][:-1]
    neither, one, both = (np.pad(joining, (held, 2 - held)) for held in range(3))
    constant, single, double = _moments(worth, neither, -one - neither, both + 2 * one + neither)
    index = constant + single[:, None] + single[None, :] + double
    np.fill_diagonal(index, np.nan)
    return index


def best_of_each_size(worth: Floats) -> Ints:
    """The number of the most valuable coalition of size 0..n."""
    best = np.zeros(_count_players(worth) + 1, dtype=np.int64)
    record = np.full(len(best), -np.inf)
    for high_size, highs, table in _slabs(worth):
        column_best = table.max(axis=0)
        low_sizes = np.bitwise_count(np.arange(table.shape[1]))
        for low_size in range(int(low_sizes[-1]) + 1):
            low = int(np.where(low_sizes == low_size, column_best, -np.inf).argmax())
            size = high_size + low_size
            if column_best[low] > record[size]:
                record[size] = column_best[low]
                best[size] = highs[table[:, low].argmax()] * table.shape[1] + low
    return best


def _count_players(worth: Floats) -> int:
    return len(worth).bit_length() - 1


def _slabs(worth: Floats) -> Iterator[tuple[int, Ints, Floats]]:
    """The matrix's rows, grouped by how many high bits they have set."""
    table = worth.reshape(-1, min(len(worth), 2**LOW_BITS))
    sizes = np.bitwise_count(np.arange(len(table)))
    for size in range(int(sizes[-1]) + 1):
        highs = np.flatnonzero(sizes == size)
        yield size, highs, table[highs]


def _moments(
    worth: Floats, for_all: Floats, for_one: Floats, for_two: Floats | None = None
) -> tuple[float, Floats, Floats]:
    """Size-weighted sums over all coalitions, those holding a player, and those holding a pair."""
    n = _count_players(worth)
    n_low = min(n, LOW_BITS)
    low, every_high = all_coalitions(n_low) * 1.0, all_coalitions(n - n_low) * 1.0
    low_sizes = low.sum(axis=1).astype(int)
    total, single, double = 0.0, np.zeros(n), np.zeros((n, n))
    for high_size, highs, table in _slabs(worth):
        sizes, high, column_sums = low_sizes + high_size, every_high[highs], table.sum(axis=0)
        total += float(column_sums @ for_all[sizes])
        single[:n_low] += (column_sums * for_one[sizes]) @ low
        single[n_low:] += (table @ for_one[sizes]) @ high
        if for_two is not None:
            double[:n_low, :n_low] += (low.T * (column_sums * for_two[sizes])) @ low
            double[n_low:, n_low:] += (high.T * (table @ for_two[sizes])) @ high
            double[n_low:, :n_low] += high.T @ table @ (low * for_two[sizes, None])
    double[:n_low, n_low:] = double[n_low:, :n_low].T
    return total, single, double
