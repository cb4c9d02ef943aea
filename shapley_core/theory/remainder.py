"""Shapley values of a small game that is worth nothing at both ends, from very few coalitions.

There may be fewer pairs than players, so the regression starts from a prior: each player's value is
near zero, on a scale that the caller knows. The errors are the posterior's.
"""

import numpy as np

from shapley_core.support.arrays import Floats, Mask

GOLDEN = (np.sqrt(5) - 1) / 2  # its multiples, modulo one, fill the unit interval evenly
# As multiples of the prior's size. They start well above zero, as a few pairs can agree by chance.
NOISE_LEVELS = np.geomspace(0.2, 200, 31)


def draw_halves(n_players: int, count: int, seed: int) -> Mask:
    """Draw one half of each pair, with sizes by Shapley weight. A longer draw starts alike."""
    sizes = np.arange(1, n_players)
    reached = np.cumsum(1 / (sizes * (n_players - sizes)))
    drawn = sizes[np.searchsorted(reached, (0.5 + GOLDEN * np.arange(count)) % 1 * reached[-1:])]
    ranks = np.random.default_rng(seed).random((count, n_players)).argsort(axis=1)
    return ranks < drawn[:, None]


def estimate_remainder(halves: Mask, gaps: Floats, scales: Floats) -> tuple[Floats, Floats]:
    """Values as (players, parts), and the errors of their sums over the parts.

    `gaps` is v(half) - v(other half) as (pairs, parts), for parts that add up to the game.
    """
    n = len(scales)
    if not scales.any():
        return np.zeros((n, gaps.shape[1])), np.zeros(n)
    size, signs = np.linalg.norm(scales), np.where(halves, 1.0, -1.0)
    to_values = np.diag(scales) - np.outer(scales**2, scales) / size**2  # these sum to zero
    # What depends on a coalition's size alone gives no player anything, but would pass for noise.
    lean = signs.mean(axis=1, keepdims=True)
    design = np.hstack([(signs - lean) @ to_values, size * lean, size * lean**3])
    strengths, axes = np.linalg.eigh(design.T @ design)
    total, seen = gaps.sum(axis=1), axes.T @ design.T @ gaps

    # The noise is whatever level makes the gaps likeliest.
    levels = (NOISE_LEVELS[:, None] * size) ** 2
    unexplained = total @ total - (seen.sum(axis=1) ** 2 / (strengths + levels)).sum(axis=1)
    spread = len(gaps) * np.log(levels[:, 0]) + np.log1p(strengths / levels).sum(axis=1)
    noise = levels[np.argmin(unexplained / levels[:, 0] + spread)]
    to_values = to_values @ axes[:n]
    values = to_values @ (seen / (strengths + noise)[:, None])
    return values, np.sqrt(to_values**2 @ (noise / (strengths + noise)))
