"""One set of training rows, reduced to its Gram matrix."""

from functools import cached_property

import numpy as np

from shapley_core.refit.models.design import Design, Style
from shapley_core.refit.models.linear import kernel
from shapley_core.refit.problem import Problem
from shapley_core.support.arrays import Floats, Ints, Mask
from shapley_core.theory.exact import weights_by_size


class GramFit:
    def __init__(self, problem: Problem, train: Ints, order: Ints) -> None:
        self.design = Design(problem, train, Style(), order)
        terms, target = self.design.of_train(), problem.target[train, 0]
        self.means, self.intercept = terms.mean(axis=1), float(target.mean())
        self.gram = self.inner_products(self.centred(terms), target)

    def centred(self, terms: Floats) -> Floats:
        terms -= self.means[:, None]
        return terms

    def inner_products(self, terms: Floats, target: Floats) -> Floats:
        """Of the centred terms and, last, the target."""
        target = target - self.intercept
        cross = (terms @ target)[:, None]
        return np.block([[terms @ terms.T, cross], [cross.T, target @ target]])

    def coefficients(self, coalition: Mask) -> Floats:
        """One per term; zero outside the coalition."""
        used = coalition[self.design.players]
        with_target = np.append(used, True)
        gram = self.gram[np.ix_(with_target, with_target)]
        levels = _levels(gram, gram, depths=1)
        kernel.solve(levels)
        coefficients = np.zeros(len(used))
        coefficients[used] = -levels.recipe[0, -1]
        return coefficients

    def all_subsets(self, scored: Floats) -> tuple[Floats, Floats]:
        """Each player's Shapley share of the coefficients, and each subset's squared error."""
        players, n_terms = self.design.players, len(self.design.players)
        starts = np.flatnonzero(np.diff(players, prepend=-1, append=-1))
        n = len(starts) - 1
        for_members, against_others = weights_by_size(n)
        tally = kernel.Tally(
            inside=for_members + against_others,
            outside=against_others,
            below=np.zeros((n + 1, n_terms)),
            against=np.zeros(n_terms),
            shares=np.zeros((n, n_terms)),
            errors=np.zeros(2**n),
        )
        levels = _levels(self.gram, scored, depths=n + 1)
        kernel.walk(levels, tally, starts, players[starts[:-1]], np.zeros(n, np.int64))
        return tally.shares - tally.against, tally.errors

    @cached_property
    def full_coefficients(self) -> Floats:
        return self.coefficients(np.ones(self.design.players.max() + 1, bool))

    def effects(self, table: Floats) -> Floats:
        """Coefficient x (value - training mean) in the full model, as (rows, players)."""
        of_player = np.eye(self.design.players.max() + 1)[self.design.players]
        terms = self.centred(self.design.of_table(table))
        return terms.T @ (of_player * self.full_coefficients[:, None])

    def __call__(self, table: Floats) -> Floats:
        return self.intercept + self.effects(table).sum(axis=1, keepdims=True)


def _levels(gram: Floats, scored: Floats, depths: int) -> kernel.Levels:
    size = len(gram)
    grams, scoreds = np.zeros((2, depths, size, size))
    recipes = np.zeros((depths, size, size - 1))
    grams[0], scoreds[0], recipes[0] = gram, scored, np.eye(size, size - 1)
    return kernel.Levels(grams, scoreds, recipes, gram.diagonal()[:-1].copy())
