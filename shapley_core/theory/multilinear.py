"""Samples Owen's multilinear extension: coalitions that hold each player with probability p."""

import numpy as np

from shapley_core.support.arrays import Floats, Mask

SMALL_FIRST = 2.0  # p is a uniform number to this power: small coalitions vary most and cost least


def draw_coalitions(n: int, count: int, random: np.random.Generator) -> tuple[Mask, Floats]:
    """Draw coalitions with stratified p, and give the width of each one's stratum.

    Ordered pivotal sampling spreads each player evenly over coalitions of like size.
    """
    edges = np.linspace(0, 1, count + 1) ** SMALL_FIRST
    chances = edges[:-1] + np.diff(edges) * random.random(count)
    coalitions, players = np.zeros((count, n), bool), np.arange(n)
    open_at, carried = np.zeros(n, np.int64), 0.0
    for at, p in enumerate(chances):
        if carried + p < 1:
            moves = random.random(n) * (carried + p) <= p
        else:
            moves = random.random(n) * (2 - carried - p) < 1 - p
            coalitions[np.where(moves, open_at, at), players] = True
        open_at, carried = np.where(moves, at, open_at), (carried + p) % 1
    coalitions[open_at, players] = random.random(n) < carried
    return coalitions, np.diff(edges)
