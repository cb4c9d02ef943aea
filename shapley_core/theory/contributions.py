"""The working behind one player's Shapley value."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import compress, permutations
from math import comb
from typing import Any, Self

import numpy as np
import pandas as pd

from shapley_core.support.arrays import Floats, Ints, Mask, fold_tail
from shapley_core.theory.exact import weight_among
from shapley_core.theory.game import members
from shapley_core.theory.table_game import TableGame, coalition_name

MOST_ORDERED_PLAYERS = 7  # 5,040 orderings


@dataclass(frozen=True, eq=False)
class Contributions:
    """What one player adds to the coalitions of the others: to all of them, or to a sample."""

    players: list[Any]
    position: int
    coalitions: Mask  # (coalitions, players), none with this player
    before: Floats
    after: Floats

    @classmethod
    def of(cls, game: TableGame, player: Any) -> Self:
        position, others = game.position(player), game.n_players - 1
        coalitions = np.insert(members(np.arange(2**others), others), position, False, axis=1)
        return cls(game.players, position, coalitions, *game.sides(position))

    @property
    def complete(self) -> bool:
        return len(self.coalitions) == 2 ** (len(self.players) - 1)

    @cached_property
    def sizes(self) -> Ints:
        return self.coalitions.sum(axis=1)

    @cached_property
    def differences(self) -> Floats:
        return self.after - self.before

    @cached_property
    def weights(self) -> Floats:
        """What each coalition counts for. With all of them, these are the Shapley weights."""
        return np.array(self._weight_of_size, float)[self.sizes]

    @cached_property
    def _weight_of_size(self) -> list[Fraction]:
        return [
            weight_among(count, len(self.players)) for count in np.bincount(self.sizes).tolist()
        ]

    @property
    def total(self) -> float:
        return float(self.weights @ self.differences)

    def name_of(self, line: int) -> str:
        coalition = self.coalitions[line]
        if coalition.sum() <= max(len(coalition) // 2, 4):
            return coalition_name(compress(self.players, coalition))
        absent = [
            p for at, p in enumerate(self.players) if not coalition[at] and at != self.position
        ]
        return f"all but {coalition_name(absent)}" if absent else "all the others"

    def table(self, most: int) -> pd.DataFrame:
        """One line per coalition. Past `most`, the largest terms, then one line for the rest."""
        products = self.weights * self.differences
        kept, rest = fold_tail(products, most + 1)
        if not len(rest):
            kept = np.argsort(self.sizes, kind="stable")
        table = pd.DataFrame(
            {
                "coalition": [self.name_of(line) for line in kept],
                "without": self.before[kept],
                "with": self.after[kept],
                "difference": self.differences[kept],
                "weight": [f"1/{self._weight_of_size[s].denominator:,}" for s in self.sizes[kept]],
                "product": products[kept],
            }
        )
        if len(rest):
            others = [
                f"the other {len(rest):,} coalitions",
                *[np.nan] * 3,
                "",
                products[rest].sum(),
            ]
            table.loc[most] = others
        return table

    def by_size(self) -> pd.DataFrame:
        """The Shapley value is the plain average of the `mean` column."""
        return pd.Series(self.differences).groupby(self.sizes).agg(["mean", "min", "max", "count"])


def sample_others(n_players: int, position: int, per_size: int, seed: int) -> Mask:
    """Up to `per_size` different coalitions of each size that lack one player."""
    random, others = np.random.default_rng(seed), n_players - 1
    strata: list[Mask] = []
    for size in range(n_players):
        drawn: dict[bytes, Mask] = {}
        while len(drawn) < min(per_size, comb(others, size)):
            coalition = random.permutation(others) < size
            drawn[coalition.tobytes()] = coalition
        strata += drawn.values()
    return np.insert(np.array(strata), position, False, axis=1)


def orderings(game: TableGame, player: Any) -> pd.DataFrame:
    """What the player adds in each order of arrival. The average is the Shapley value."""
    position, lines = game.position(player), []
    for order in permutations(range(game.n_players)):
        earlier = sorted(order[: order.index(position)])
        number = sum(1 << other for other in earlier)
        before, after = game.worth[[number, number | 1 << position]]
        names = " → ".join(str(game.players[other]) for other in order)
        already = coalition_name(game.players[other] for other in earlier)
        lines.append((names, already, before, after, after - before))
    return pd.DataFrame(lines, columns=["ordering", "coalition before", "before", "after", "adds"])
