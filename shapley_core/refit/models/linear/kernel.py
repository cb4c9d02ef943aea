"""Least squares for many subsets of terms, by taking one term out of the rest at a time.

The target is the last term. Once some terms have been taken out, what is left of it is their
residual. Three matrices describe what is left of every later term:

    gram    its inner products over the training rows
    scored  its inner products over the scored rows, so the last entry is their squared error
    recipe  its coefficients on the original terms, so the last row is minus the fitted ones

If some terms repeat others, as towns repeat their regions, many fits suit the training rows, and
they differ on other rows. The one with the smallest coefficients is taken, since it alone does not
depend on the order of the terms.
"""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from shapley_core.refit.models.compiled import kernel, step

Array = NDArray[Any]

COLLINEAR = 1e-11  # a term with less than this fraction of its variance left adds nothing


class Levels(NamedTuple):
    """The three matrices at each depth of a walk; only upper triangles of the first two count."""

    gram: Array  # (depths, terms + 1, terms + 1)
    scored: Array  # likewise
    recipe: Array  # (depths, terms + 1, terms)
    variance: Array  # (terms,): each term's own inner product at the start
    unit: Array  # (terms,): what the square of its coefficient counts for in the size of a fit
    parts: Array  # (terms + 1,): scratch space


class Tally(NamedTuple):
    """What a walk over all subsets adds up."""

    inside: Array  # (players + 1,): by size, a subset's weight for members plus that for others
    outside: Array  # (players + 1,): by size, its weight against others
    below: Array  # (depths, terms): weighted coefficients of all subsets under the current one
    against: Array  # (terms,)
    by_player: Array  # (players, terms)
    errors: Array  # (2^players,): squared error, by coalition number


@kernel
def solve(levels: Levels, n_terms: int) -> None:
    """Take out the first terms, in place."""
    for term in range(n_terms):
        take_out(levels, 0, 0, term)


@kernel
def walk(levels: Levels, tally: Tally, starts: Array, players: Array, path: Array) -> None:
    """Visit every subset depth first. Each costs one step from its parent, and most are short.

    The player at position i has the terms starts[i]:starts[i + 1]; `path` is scratch space.
    """
    depth, position, number = 0, 0, 0
    while depth > 0 or position < len(players):
        if position < len(players):
            source = depth
            for term in range(starts[position], starts[position + 1]):
                take_out(levels, source, depth + 1, term)
                source = depth + 1
            path[depth] = position
            depth += 1
            number += 1 << players[position]
            enter(levels, tally, depth, number)
        else:
            depth -= 1
            position = path[depth]
            number -= 1 << players[position]
            leave(tally, depth, players[position])
        position += 1


@step
def take_out(levels: Levels, source: int, target: int, term: int) -> None:
    """Remove from every later term what this one explains of it."""
    gram, scored, recipe = levels.gram[source], levels.scored[source], levels.recipe[source]
    left, parts = gram[term, term], levels.parts
    inverse = 1 / left if left > COLLINEAR * levels.variance[term] else 0.0
    if inverse:
        for a in range(term + 1, len(gram)):
            parts[a] = gram[term, a] * inverse
    else:  # its recipe changes no training row, so as much is taken as leaves the others smallest
        size = overlap(recipe, levels.unit, term, term)
        for a in range(term + 1, len(gram)):
            parts[a] = overlap(recipe, levels.unit, term, a) / size
    for a in range(term + 1, len(gram)):
        part, explained = parts[a], gram[term, a] * inverse
        cross = scored[term, a] - part * scored[term, term]
        for b in range(a, len(gram)):
            levels.gram[target, a, b] = gram[a, b] - explained * gram[term, b]
            levels.scored[target, a, b] = scored[a, b] - part * scored[term, b] - cross * parts[b]
        for b in range(recipe.shape[1]):
            levels.recipe[target, a, b] = recipe[a, b] - part * recipe[term, b]


@step
def overlap(recipe: Array, unit: Array, term: int, other: int) -> float:
    total = 0.0
    for earlier in range(term + 1):  # no later term is in this one's recipe
        total += unit[earlier] * recipe[term, earlier] * recipe[other, earlier]
    return total


@step
def enter(levels: Levels, tally: Tally, depth: int, number: int) -> None:
    tally.errors[number] = levels.scored[depth, -1, -1]
    minus_fit, below, against = levels.recipe[depth, -1], tally.below[depth], tally.against
    inside, outside = tally.inside[depth], tally.outside[depth]
    for term in range(len(against)):
        below[term] = -inside * minus_fit[term]
        against[term] -= outside * minus_fit[term]


@step
def leave(tally: Tally, depth: int, player: int) -> None:
    """Pass a finished branch's sums to its parent and to its last player, whom all of it holds."""
    finished, parent, own = tally.below[depth + 1], tally.below[depth], tally.by_player[player]
    for term in range(len(own)):
        own[term] += finished[term]
        parent[term] += finished[term]
