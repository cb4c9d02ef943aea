"""A permutation test of whether a feature goes with the target, which trains no forest.

It looks for a trend or any other shape, alone and beside the strongest features, and for products
with those. The target's residuals are shuffled, so that all features share the same copies.
"""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from scipy.linalg import cho_factor, cho_solve

from shapley_core.data.columns import to_numbers
from shapley_core.explanation import Explanation
from shapley_core.refit.job import Job
from shapley_core.refit.models.catalogue import QUICK_MODEL, is_least_squares
from shapley_core.refit.models.smooth.basis import Basis, Curve, Steps
from shapley_core.refit.problem import Column
from shapley_core.request import Request, Settings
from shapley_core.support.arrays import Floats, Ints, some_rows

COPIES, PEAKS = 300, 12  # an exponential tail is fitted to the largest few
ROWS, MOST_CELLS = (3_000, 12_000), 300_000
RARE_ROWS = 150  # of each class, that a sample holds if the table does
MOST_OUTPUTS = 6  # the commonest classes
RIVAL_TERMS = 30  # of a strong feature, which is only there to steady the others' tests
TIME_BANDS = 16
BANDS = 0.04, 0.15, 0.35, 0.65, 0.85, 0.96  # the quantiles at which a number is cut
JITTER = 1e-7  # per row
NOTHING = 1e-6


class PermutationTest:
    def __init__(self, result: Explanation) -> None:
        request = result.request
        self.is_linear = is_least_squares(request.settings.model, result.has_classes)
        most = int(np.clip(MOST_CELLS // len(request.settings.columns), *ROWS))
        job = sampled_job(request, result.has_classes, most)
        self.problem, self.lineup = (problem := job.problem), result.lineup
        target = problem.target[:, problem.class_order(slice(None))]
        self.target = target[:, : min(problem.outputs.n_modelled, MOST_OUTPUTS)]
        self.weights = problem.weights_or_ones / problem.weights_or_ones.mean()
        groups = None if job.rows.groups is None else problem.evaluation.units
        times = None if job.rows.times is None else job.rows.times[job.trained]
        self.donors = _donors(len(target), groups, times, np.random.default_rng(problem.seed))
        self.stretches = groups if request.settings.series else None
        if times is not None:
            self.stretches = time_bands(times)
        self.terms, self.lines = cache(self._terms), cache(self._lines)

    def p_values(self, players: Ints, top: Ints, stage: int) -> list[float]:
        """Test some players of a stage, of which `top` are the strongest."""
        if not len(players) or not np.ptp(self.target, axis=0).any():
            return [1.0] * len(players)
        features = range(len(self.lineup.features))
        earlier = [self.terms(f, 1_000) for f in features if self.lineup.stage_of(f) < stage]
        alone = Residuals(self, earlier)

        @cache
        def beside(rivals: tuple[int, ...]) -> Residuals:
            others = [self.terms(rival, RIVAL_TERMS) for rival in rivals]
            if self.stretches is not None:  # or a gain could drown in the target's drift
                others.append(np.eye(self.stretches.max() + 1)[self.stretches])
            return Residuals(self, earlier + others)

        found = []
        for player in players:
            feature = self.lineup.feature_of(player)
            rivals = tuple(self.lineup.feature_of(other) for other in top if other != player)
            joined, lines = beside(rivals), self.lines(feature)
            statistics = [each.statistic(each.unexplained(lines)) for each in (alone, joined)]
            shapes = self._shapes(feature)
            statistics += [each.statistic(shapes) for each in (alone, joined) if shapes.size]
            if rivals and not self.is_linear:
                of_rivals = np.hstack([self.lines(rival) for rival in rivals])
                products = (lines[:, :, None] * of_rivals[:, None]).reshape(len(lines), -1)
                statistics.append(joined.statistic(joined.unexplained(products)))
            found.append(tail_p_value(np.array(statistics)))
        return found

    def _columns(self, feature: int) -> list[Column]:
        return [column for column in self.problem.columns if column.feature == feature]

    def _terms(self, feature: int, most: int) -> Floats:
        columns = self._columns(feature)
        return Basis.of(columns, most, for_classes=False).terms([c.train for c in columns])

    def _lines(self, feature: int) -> Floats:
        """Each column's clipped value, or its commonest level, centred."""
        lines = [
            (Steps(c.train, 1) if c.levels else Curve(c.train, 1, False)).terms(c.train)[:, 0]
            for c in self._columns(feature)
        ]
        return (np.column_stack(lines) - np.mean(lines, axis=1)).clip(-4, 4)

    def _shapes(self, feature: int) -> Floats:
        """Markers of each column's levels, or of bands of its values, and of its blanks."""
        found = [np.zeros((len(self.target), 0))]
        for column in self._columns(feature):
            codes = column.train
            if not column.levels:
                known = codes[~np.isnan(codes)]
                is_cut = len(known) and not self.is_linear
                cuts = np.quantile(known, BANDS) if is_cut else known[:0]
                bands = np.searchsorted(cuts, codes) + np.searchsorted(cuts, codes, "right")
                codes = np.where(np.isnan(codes), np.nan, bands)
            found.append(Steps(codes, 1_000).terms(codes))
        return np.hstack(found, dtype=np.float32, casting="unsafe")


class Residuals:
    """What a regression on some terms leaves of the target, as it is and then shuffled."""

    def __init__(self, test: PermutationTest, terms: list[Floats]) -> None:
        self.weights = test.weights[:, None]
        self.terms = np.hstack([np.ones_like(self.weights), *terms])
        gram = self.terms.T @ (self.terms * self.weights)
        self.factor = cho_factor(
            gram + np.diag(JITTER * np.minimum(np.arange(len(gram)), 1) * len(self.terms))
        )
        self.own = self.weights * self.unexplained(test.target / test.target.std())
        copies = self.own.astype(np.float32)[test.donors]
        self.copies = (copies - copies.mean(axis=0)).reshape(len(copies), -1)

    def unexplained(self, columns: Floats) -> Floats:
        slopes = cho_solve(self.factor, self.terms.T @ (columns * self.weights))
        return columns - self.terms @ slopes

    def statistic(self, terms: Floats) -> Floats:
        """The terms' summed squared scores: first the rows' own, then each copy's."""
        lengths = np.linalg.norm(terms, axis=0)
        terms = (terms[:, lengths > 1e-2] / lengths[lengths > 1e-2]).astype(np.float32)
        scores = np.square(terms.T @ self.copies).reshape(-1, 1 + COPIES, len(self.own.T))
        found = scores.sum(axis=(0, 2), dtype=float)
        # Rows that only scatter more, or weigh more, would otherwise pass for an effect.
        leverage = np.vecdot(terms, terms)
        scatter = np.square(self.own - terms @ (terms.T @ self.own)).sum(axis=1)
        found[0] /= max(leverage @ scatter / (leverage.sum() * scatter.mean() + 1e-300), 1)
        return found


def tail_p_value(statistics: Floats) -> float:
    """The chance of a copy doing as well, from (statistics, the rows' own and then the copies').

    Counting alone would take thousands of copies to reach the level of a wide table.
    """
    roots = np.cbrt(statistics + NOTHING)  # of which a chi-square's is nearly normal
    standard = (roots.T - roots[:, 1:].mean(axis=1)) / (roots[:, 1:].std(axis=1) + NOTHING)
    own, *copies = np.square(standard.max(axis=1).clip(0))
    threshold, *peaks = np.sort(copies)[-PEAKS - 1 :]
    excess = max(own - threshold, 0) / (sum(peaks) - PEAKS * threshold + NOTHING)
    return (PEAKS + 1) / (COPIES + 1) * (1 + excess) ** -PEAKS if excess else 1.0


def _donors(n: int, groups: Ints | None, times: Floats | None, random: np.random.Generator) -> Ints:
    """Whose residual each row takes, as (rows, 1 + copies): its own, and then in each copy.

    A copy stays as alike within groups, or over time, as the rows are.
    """
    if groups is not None:
        order, sizes = np.argsort(groups, kind="stable"), np.bincount(groups)
        starts, places = sizes.cumsum() - sizes, np.argsort(order)
        partners = random.permuted(np.tile(np.arange(len(sizes)), (COPIES, 1)), axis=1).T[groups]
        found = order[starts[partners] + (places - starts[groups])[:, None] % sizes[partners]]
    else:  # shifts of the order in time, or of a random one
        order = random.permutation(n) if times is None else np.argsort(times, kind="stable")
        shifts = random.integers(max(n // 20, 1), n - n // 20, COPIES)
        found = order[(np.argsort(order)[:, None] + shifts) % n]
        if times is None and n < 10 * COPIES:  # too few shifts differ
            found = random.permuted(found, axis=0)
    return np.column_stack([np.arange(n), found])


def time_bands(times: Floats) -> Ints:
    return np.sort(times).searchsorted(times) * TIME_BANDS // len(times)


def sampled_job(request: Request, has_classes: bool, most: int) -> Job:
    """A job that encodes about `most` of the table's rows, whatever the run's model and method."""
    table = _sample(request.table, request.settings, has_classes, most)
    request = replace(request, table=table, rows=None, rows_scored=False, has_repeats=False)
    task = "classification" if has_classes else "regression"
    return Job(request.changed(task=task, evaluation="held-out", order=[]).with_model(*QUICK_MODEL))


def _sample(table: pd.DataFrame, settings: Settings, has_classes: bool, most: int) -> pd.DataFrame:
    """A sample of the usable rows, stratified so that no rare outcome is missed."""
    if len(table) <= most:
        return table
    usable = table[[name for name in (settings.target, settings.time) if name]].notna().all(axis=1)
    for name in settings.weight_columns:
        usable &= to_numbers(table[name]) > 0
    table = table[usable.to_numpy()]
    outcomes = pd.factorize(table[settings.target])[0]
    if not has_classes:  # a quantity, too, can be the same in nearly every row
        outcomes = (outcomes == np.bincount(outcomes).argmax()).astype(int)
    rows = some_rows(len(table), most)
    for rare in np.flatnonzero(
        np.bincount(outcomes[rows], minlength=outcomes.max() + 1) < RARE_ROWS
    ):
        inside = np.flatnonzero(outcomes == rare)
        rows = np.union1d(rows, inside[some_rows(len(inside), RARE_ROWS)])
    return table.iloc[rows]
