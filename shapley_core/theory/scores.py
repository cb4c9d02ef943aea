"""The game of scores: how well each coalition predicts, summarised."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pandas as pd

from shapley_core.support.arrays import Floats, Mask
from shapley_core.theory import power_set
from shapley_core.theory.game import members
from shapley_core.theory.intervals import NORMAL_95, margins, rank_ranges, share_influences


@dataclass(frozen=True, eq=False)
class CoalitionScores:
    shares: Floats  # (features,): Shapley shares of the full model's score
    share_errors: Floats
    best: Mask  # (sizes 0..n, features): the best coalition that was tried
    best_scores: Floats  # (sizes,); -inf where none of that size was tried
    interactions: Floats | None  # (features, features); needs every coalition
    # (1 + features, blocks of groups, blocks of time): each block's part of the squared error that
    # there is to explain, then of each feature's share. Intervals come from their spread.
    by_block: Floats | None = None
    rare_value_gains: Floats | None = None  # (features,): score that more rare rows could add

    @classmethod
    def of_all(cls, scores: Floats) -> "CoalitionScores":
        shares, best = power_set.shapley(scores), power_set.best_of_each_size(scores)
        pairs = power_set.interactions(scores)
        return cls(shares, np.zeros_like(shares), members(best, len(shares)), scores[best], pairs)

    @classmethod
    def estimated(
        cls, shares: Floats, errors: Floats, coalitions: Mask, scores: Floats
    ) -> "CoalitionScores":
        untried = cls.undefined(len(shares))
        return replace(untried, shares=shares, share_errors=errors).with_tried(coalitions, scores)

    @classmethod
    def undefined(cls, n: int) -> "CoalitionScores":
        unknown = np.full(n, np.nan)
        return cls(unknown, unknown, np.zeros((n + 1, n), bool), np.full(n + 1, -np.inf), None)

    def with_tried(self, coalitions: Mask, scores: Floats) -> "CoalitionScores":
        best, best_scores = self.best.copy(), self.best_scores.copy()
        for coalition, size, score in zip(coalitions, coalitions.sum(axis=1), scores, strict=True):
            if score > best_scores[size]:
                best[size], best_scores[size] = coalition, score
        return replace(self, best=best, best_scores=best_scores)

    def after_controls(self) -> "CoalitionScores":
        """Add a first feature, which stands for all that the empty coalition has."""
        pairs = self.interactions
        best = np.pad(self.best, ((1, 0), (1, 0)))
        best[1:, 0] = True
        return replace(
            self,
            shares=np.append(self.best_scores[0], self.shares),
            share_errors=np.append(0, self.share_errors),
            best=best,
            best_scores=np.append(0, self.best_scores),
            interactions=None if pairs is None else np.pad(pairs, (1, 0), constant_values=np.nan),
        )

    def interval_table(self, names: list[str]) -> pd.DataFrame:
        """The shares' cluster-robust intervals, widened by any estimate's error. NaN if unknown."""
        if self.by_block is None:
            unknown = dict.fromkeys(["low", "high"], np.nan)
            ranks = {"best_rank": 1, "worst_rank": len(names)}
            return pd.DataFrame({"share": self.shares, **unknown, **ranks}, names)
        influences, errors = share_influences(self.by_block), NORMAL_95 * self.share_errors
        below, above = (np.hypot(side, errors) for side in margins(influences))
        rare_gains = (
            np.zeros_like(above) if self.rare_value_gains is None else self.rare_value_gains
        )
        above += rare_gains
        best, worst = rank_ranges(self.shares, influences, errors, rare_gains)
        columns = {"share": self.shares, "low": self.shares - below, "high": self.shares + above}
        return pd.DataFrame(columns | {"best_rank": best, "worst_rank": worst}, names)

    def best_table(self, names: list[str]) -> pd.DataFrame:
        sizes = 1 + np.flatnonzero(np.isfinite(self.best_scores[1:]))
        sets = [", ".join(compress(names, self.best[size])) for size in sizes]
        return pd.DataFrame({"size": sizes, "score": self.best_scores[sizes], "best set": sets})

    @property
    def best_size(self) -> int:
        return 1 + int(self.best_scores[1:].argmax())

    def smallest_within(self, margin: float, fewest: int = 1) -> int:
        """The size of the smallest coalition that scores within a margin of the best one."""
        scores = self.best_scores[fewest:]
        return fewest + int(np.argmax(scores >= scores.max() - margin))
