"""Shapley values and standard errors from sampled pairs, by one regression that serves all rows.

With players coded +1 (in) and -1 (out), only the odd part of a game, (v(S) - v(not S)) / 2,
carries Shapley value. It is regressed on the players, whose coefficients give the values, and on
three-player terms that have no Shapley value of their own and only soak up variance.
"""

from collections.abc import Callable
from itertools import combinations

import numpy as np
import scipy

from shapley_core.support.arrays import Floats, Mask
from shapley_core.theory.pairs import pair_weights

TRIPLE_PLAYERS = 18  # triples are formed among this many of the strongest players
TRIPLE_VARIANCE = 1.0  # prior variance of all triples together, over that of what is left
CHUNK_CELLS = 4_000_000


def estimate(
    halves: Mask, gaps: Floats, total: Floats, heartbeat: Callable[[], object] = lambda: None
) -> tuple[Floats, Floats]:
    """Values and standard errors as (players, cells). The values add up to `total` exactly.

    `gaps` is v(half) - v(other half) as (pairs, cells); `total` is v(all) - v(none) as (cells,).
    `heartbeat` is called between steps, so that it can stop a large regression by raising.
    """
    n = halves.shape[1]
    signs = np.where(halves, 1.0, -1.0)
    weights, undrawn = pair_weights(halves)
    zero_sum = scipy.linalg.null_space(np.ones((1, n)))  # a fit in this basis keeps efficiency
    players = signs @ zero_sum
    step = max(CHUNK_CELLS // len(halves), 1)
    chunks = [slice(start, start + step) for start in range(0, len(total), step)]

    def unexplained(cells: slice) -> Floats:
        heartbeat()
        return gaps[:, cells] - np.outer(signs.mean(axis=1), total[cells])

    plain = zero_sum @ _ridge(players, weights, np.zeros(n - 1))
    strength = sum(np.square(plain @ unexplained(c) + total[c] / n).sum(axis=1) for c in chunks)
    triples = _triples(signs, np.sqrt(strength))
    design = np.hstack([players, triples])
    penalty = np.repeat([0, 1 / TRIPLE_VARIANCE / len(halves)], [n - 1, triples.shape[1]])
    to_terms = _ridge(design, weights, penalty)
    to_values = zero_sum @ to_terms[: n - 1]

    # Leaving a pair out moves the values by its column of `to_values` times its deleted residual.
    leverage = np.einsum("pt,tp->p", design, to_terms)
    to_variance = np.square(to_values / np.maximum(1 - leverage, 1e-9)) * undrawn
    values, errors = np.empty((2, n, len(total)))
    for cells in chunks:
        observed = unexplained(cells)
        residuals = observed - np.linalg.multi_dot([design, to_terms, observed])
        values[:, cells] = to_values @ observed + total[cells] / n
        errors[:, cells] = np.sqrt(to_variance @ np.square(residuals))
    return values, errors


def estimate_from(halves: Mask, coalitions: Mask, worth: Floats) -> tuple[Floats, Floats]:
    """The same from a list of coalitions, which holds the pairs and both ends, and their worth."""
    line_of = {bytes(coalition): line for line, coalition in enumerate(coalitions)}
    sides = np.vstack([halves, np.ones(halves.shape[1], bool)])
    inside, outside = ([line_of[bytes(side)] for side in half] for half in (sides, ~sides))
    gaps = worth[inside] - worth[outside]
    return estimate(halves, gaps[:-1], gaps[-1])


def _ridge(design: Floats, weights: Floats, penalty: Floats) -> Floats:
    """The matrix that turns observations into coefficients."""
    weighted = design.T * weights
    return scipy.linalg.solve(weighted @ design + np.diag(penalty), weighted, assume_a="pos")


def _triples(signs: Floats, strength: Floats) -> Floats:
    """Three-player terms, scaled so that one penalty expects more of the stronger players."""
    strongest = np.argsort(-strength, kind="stable")[:TRIPLE_PLAYERS]
    trios = np.array(list(combinations(strongest, 3)), dtype=int).reshape(-1, 3)
    prior = (strength[trios] / (strength.max() or 1) + 0.01).prod(axis=1)
    first, second, third = (signs[:, players] for players in trios.T)
    return (first * second * third - (first + second + third) / 3) * np.sqrt(prior / prior.sum())
