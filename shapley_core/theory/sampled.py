"""Shapley values from a growing sample of coalitions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from tempfile import TemporaryFile

import numpy as np

from shapley_core.support.arrays import Floats, Mask
from shapley_core.theory.game import Game, block_size
from shapley_core.theory.pairs import draw_pairs, smallest_budget
from shapley_core.theory.regression import estimate

IN_MEMORY_CELLS = 48_000_000


@dataclass(frozen=True)
class Estimate:
    values: Floats  # (players, rows, outputs)
    errors: Floats  # likewise
    halves: Mask  # (pairs, players): one half of each complementary pair that was used

    @property
    def n_coalitions(self) -> int:
        return 2 + 2 * len(self.halves)


def relative_error(values: Floats, errors: Floats) -> float:
    """The typical standard error over the typical value, both as root mean squares."""
    return float(np.linalg.norm(errors) / (np.linalg.norm(values) or 1))


def rounds(n_players: int, budget: int) -> list[int]:
    """Sample sizes at which to look at the error: fourfold steps that end on the budget."""
    sizes = [budget]
    while sizes[0] // 4 >= max(smallest_budget(n_players), 64):
        sizes.insert(0, sizes[0] // 4)
    return sizes


def sampled_shapley(
    game: Game,
    sizes: Sequence[int],
    *,
    tolerance: float,
    seed: int,
    heartbeat: Callable[[], object] = lambda: None,
) -> Iterator[Estimate]:
    """An estimate at each sample size, until one has a relative error below `tolerance`."""
    n, step = game.n_players, block_size(game) // 2
    halves = draw_pairs(n, min(sizes[-1], 2**n) // 2 - 1, seed)
    empty, full = game(np.array([[False] * n, [True] * n]))
    total = (full - empty).ravel()
    gaps = _allocate(len(halves), len(total))
    done = 0
    for size in sizes:
        wanted = min(size // 2 - 1, len(halves))
        for start in range(done, wanted, step):
            block = halves[start : min(start + step, wanted)]
            half, other = game(np.vstack([block, ~block])).reshape(2, len(block), -1)
            np.subtract(half, other, out=gaps[start : start + len(block)])
        done = wanted
        values, errors = estimate(halves[:done], gaps[:done], total, heartbeat)
        shape = (n, *game.shape)
        yield Estimate(values.reshape(shape), errors.reshape(shape), halves[:done])
        # With few spare pairs the errors are themselves too rough to stop on.
        if relative_error(values, errors) < tolerance and size >= 2 * smallest_budget(n):
            return


def _allocate(pairs: int, cells: int) -> Floats:
    """Errors need every pair's gap at once, so a large sample is kept on disk."""
    if pairs * cells <= IN_MEMORY_CELLS:
        return np.empty((pairs, cells))
    with TemporaryFile() as file:
        return np.memmap(file, dtype=np.float64, shape=(pairs, cells))
