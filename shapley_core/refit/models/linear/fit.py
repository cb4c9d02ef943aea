"""One set of training rows, reduced to its Gram matrix."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from shapley_core.data.columns import Encoder
from shapley_core.refit.models.design import Design, Style
from shapley_core.refit.models.fixed import FixedModel
from shapley_core.refit.models.linear import kernel
from shapley_core.refit.problem import Problem
from shapley_core.support.arrays import Floats, Ints, Mask
from shapley_core.theory.exact import weights_by_size


class GramFit(FixedModel):
    """Least squares on some rows. `order` has controls first, and a player's columns together."""

    def __init__(self, problem: Problem, train: Ints, order: Ints) -> None:
        super().__init__(problem)
        self.design = Design(problem, train, Style(), order)
        terms, weights = self.design.of_train(), problem.weights_of(train)
        self.means = np.average(terms, axis=1, weights=weights)
        self.intercept = float(problem.mean_of(train)[0])
        self.gram = self.inner_products(self.centred(terms), problem.target[train, 0], weights)
        # A number's coefficient counts per standard deviation, and a level's as it is.
        variances = self.gram.diagonal()[:-1] / (len(train) if weights is None else weights.sum())
        self.units = np.where(self.design.is_number & (variances > 0), variances, 1)

    def centred(self, terms: Floats) -> Floats:
        terms -= self.means[:, None]
        return terms

    def inner_products(self, terms: Floats, target: Floats, weights: Floats | None) -> Floats:
        """The inner products of the centred terms and, last, the target."""
        target = target - self.intercept
        if weights is not None:
            terms, target = terms * np.sqrt(weights), target * np.sqrt(weights)
        cross = (terms @ target)[:, None]
        return np.block([[terms @ terms.T, cross], [cross.T, target @ target]])

    def coefficients(self, coalition: Mask) -> Floats:
        """A coalition's coefficient of each term; zero for terms outside it."""
        used = self.problem.lineup.held_by(coalition)[self.design.features]
        with_target = np.append(used, True)
        gram = self.gram[np.ix_(with_target, with_target)]
        levels = _levels(gram, gram, self.units[used], depths=1)
        kernel.solve(levels, len(gram) - 1)
        coefficients = np.zeros(len(used))
        coefficients[used] = -levels.recipe[0, -1]
        return coefficients

    def all_subsets(self, scored: Floats) -> tuple[Floats, Floats]:
        """The coefficients in parts, as (1 + players, terms), and each subset's squared error.

        The first part is the empty coalition's; the others are the players' Shapley values.
        """
        players = self.problem.lineup.players_of(self.design.features)
        n_terms, n = len(players), self.problem.n_players
        starts = np.flatnonzero(np.diff(players, prepend=n, append=n))
        for_members, against_others = weights_by_size(n)
        levels = _levels(self.gram, scored, self.units, depths=n + 1)
        kernel.solve(levels, starts[0])
        empty = -levels.recipe[0, -1]
        tally = kernel.Tally(
            inside=for_members + against_others,
            outside=against_others,
            below=np.zeros((n + 1, n_terms)),
            against=against_others[0] * empty,
            by_player=np.zeros((n, n_terms)),
            errors=np.zeros(2**n),
        )
        tally.errors[0] = levels.scored[0, -1, -1]
        kernel.walk(levels, tally, starts, players[starts[:-1]], np.zeros(n, np.int64))
        return np.vstack([empty, tally.by_player - tally.against]), tally.errors

    @cached_property
    def full_coefficients(self) -> Floats:
        return self.coefficients(np.ones(self.problem.n_players, bool))

    def __call__(self, table: Floats) -> Floats:
        return self.intercept + self.shap_values(table).sum(axis=1)

    @property
    def quick_rows(self) -> None:
        return None

    def shap_values(self, table: Floats) -> Floats:
        """Coefficient x (value - training mean)."""
        features = self.design.features
        of_feature = np.eye(features.max() + 1)[features] * self.full_coefficients[:, None]
        return (self.centred(self.design.of_table(table)).T @ of_feature)[:, :, None]

    def curve_rows(self, n_values: int) -> int:
        return len(self.problem.target)

    def partial_dependence(self, column: int, grid: Floats) -> Floats:
        """The line along one column, as the others' effects average to zero over training rows."""
        table = self.problem.training_table(np.zeros(len(grid), np.int64))
        table[:, column] = grid
        own = np.repeat(self.design.order, [len(terms) for terms in self.design.terms]) == column
        terms = self.centred(self.design.of_table(table))
        return (self.intercept + self.full_coefficients[own] @ terms[own])[:, None]

    def equation(self, columns: Sequence[tuple[str, Encoder]]) -> list[tuple[str, float]]:
        """A category's levels are set against its last one, or against its blank."""
        intercept = self.intercept - self.full_coefficients @ self.means
        ends = np.cumsum([len(terms) for terms in self.design.terms])
        by_column = np.split(self.full_coefficients, ends[:-1])
        parts: list[tuple[str, float]] = []
        for (name, encoder), at in zip(columns, np.argsort(self.design.order), strict=True):
            own, categories = by_column[at], self.design.terms[at].categories
            if categories is None:
                names = [f"{name} (days since 1970)" if encoder.kind == "date" else name]
            else:
                names = [f"[{name} is {encoder.level(int(code))}]" for code in categories]
                intercept, own = intercept + own[-1], own - own[-1]
            parts += zip([*names, f"[{name} is blank]"], own.tolist(), strict=False)
        return [("", float(intercept)), *parts]


def _levels(gram: Floats, scored: Floats, units: Floats, depths: int) -> kernel.Levels:
    size = len(gram)
    grams, scoreds = np.zeros((2, depths, size, size))
    recipes = np.zeros((depths, size, size - 1))
    grams[0], scoreds[0], recipes[0] = gram, scored, np.eye(size, size - 1)
    return kernel.Levels(
        grams, scoreds, recipes, gram.diagonal()[:-1].copy(), units, np.zeros(size)
    )
