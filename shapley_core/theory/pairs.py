"""Which coalitions to sample: complementary pairs, spread over all sizes, never repeated."""

from collections.abc import Iterator
from heapq import merge
from itertools import combinations, islice
from math import comb, sqrt
from operator import itemgetter

import numpy as np

from shapley_core.support.arrays import Floats, Mask
from shapley_core.theory.exact import kernel_mass

LISTED_UP_TO = 5_000  # smaller strata are shuffled whole; larger ones are drawn by rejection
CANDIDATES = 8
SPARE_PAIRS = 8  # beyond one per player, so that there are residuals to measure errors from


def smallest_budget(n_players: int) -> int:
    """The fewest coalitions that give an estimate with errors."""
    return min(2**n_players, 2 + 2 * (n_players + SPARE_PAIRS))


def draw_pairs(n_players: int, count: int, seed: int) -> Mask:
    """The smaller half of each pair. A longer draw starts with the shorter one."""
    halves = np.zeros((count, n_players), dtype=bool)
    for half, players in zip(halves, _sequence(n_players, seed), strict=False):
        half[list(players)] = True
    return halves


def pair_weights(halves: Mask) -> tuple[Floats, Floats]:
    """Each pair's regression weight, and the fraction of its stratum that was left undrawn."""
    n, sizes = halves.shape[1], halves.sum(axis=1)
    drawn, stratum, counts = np.unique(sizes, return_inverse=True, return_counts=True)
    mass, population = np.zeros(len(drawn)), np.zeros(len(drawn))
    for size in range(1, n // 2 + 1):
        # A stratum that the budget has not reached is stood in for by the nearest one.
        nearest = np.abs(drawn - size).argmin()
        mass[nearest] += (1 if 2 * size == n else 2) * kernel_mass(size, n)
        population[nearest] += _pairs_of_size(n, size)
    return (mass / mass.sum() / counts)[stratum], (1 - counts / population)[stratum]


def _pairs_of_size(n: int, size: int) -> int:
    return comb(n, size) // (2 if 2 * size == n else 1)


def _sequence(n: int, seed: int) -> Iterator[tuple[int, ...]]:
    """Yield halves: single players first, then other sizes in turns, by their weight."""

    def turns(size: int) -> Iterator[tuple[float, tuple[int, ...]]]:
        # Errors are least when a stratum's draws go with the square root of its weight.
        wait = sqrt(size * (n - size)) * (2 if 2 * size == n else 1)
        halves = _balanced(n, _stratum(n, size, seed))
        return ((turn * wait, half) for turn, half in enumerate(halves))

    yield from _stratum(n, 1, seed)
    # Bit-reversed order spreads even a short first turn over the whole range of sizes.
    sizes = sorted(range(2, n // 2 + 1), key=lambda size: f"{size - 2:08b}"[::-1])
    yield from (half for _, half in merge(*map(turns, sizes), key=itemgetter(0)))


def _balanced(n: int, halves: Iterator[tuple[int, ...]]) -> Iterator[tuple[int, ...]]:
    """Reorder halves so that players meet evenly, since an uneven draw hides its own error."""
    candidates, met = list(islice(halves, CANDIDATES)), np.zeros((n, n))
    while candidates:
        held = np.zeros((len(candidates), n))
        np.put_along_axis(held, np.array(candidates), 1, axis=1)
        chosen = int(np.vecdot(held @ met, held).argmin())
        met += np.outer(held[chosen], held[chosen])
        yield candidates.pop(chosen)
        candidates += islice(halves, 1)


def _stratum(n: int, size: int, seed: int) -> Iterator[tuple[int, ...]]:
    random = np.random.default_rng([seed, size])
    population = _pairs_of_size(n, size)
    if population <= LISTED_UP_TO:
        # Of two equal halves, the one with player 0 comes first and names the pair.
        listed = list(islice(combinations(range(n), size), population))
        yield from (listed[position] for position in random.permutation(population))
        return
    seen: set[tuple[int, ...]] = set()
    while len(seen) < population:
        players = tuple(sorted(random.permutation(n)[:size].tolist()))
        if players not in seen and (2 * size < n or players[0] == 0):
            seen.add(players)
            yield players
