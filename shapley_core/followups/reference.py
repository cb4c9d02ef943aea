"""What the first side's rows would have at the second side's make-up, doubly robustly.

A model of the first side predicts both. What it misses there is weighted to the second side's
make-up by entropy balancing, and taken off what it misses on the second. The estimate holds if
either the model or the weights are right.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, logsumexp, softmax

from shapley_core.followups.overlap import Overlap
from shapley_core.followups.refits import Refits
from shapley_core.followups.two_sides import TwoSides
from shapley_core.refit.evaluation import Evaluation
from shapley_core.refit.models.smooth.model import Smooth
from shapley_core.refit.problem import Column, Problem
from shapley_core.request import Lineup
from shapley_core.support.arrays import Floats, Ints, effective_rows, some_rows

MOST_CELLS, MOST_ROWS = 4_000_000, 20_000  # from which the weights and the model are learnt
NEWTON_STEPS, LARGEST_LOGIT = 30, 20
FEWEST_FOR_SHAPE = 50  # rows, to learn more than a sum of curves from
NEGATIVE = 0.1  # of the rows, that may be below zero if effects are to multiply


@dataclass(frozen=True, eq=False)
class Weighted:
    """Weights that give both sides one make-up, and the first's regression under them."""

    sides: TwoSides
    weights: Floats
    refits: list[Refits]  # for each way to cluster the rows, of what the model missed
    residuals: Floats


class Reference:
    """The first side as a yardstick for the second. Arrays are by row of both."""

    def __init__(self, overlap: Overlap) -> None:
        self.overlap, self.sides, self.model = overlap, overlap.sides, overlap.model
        most = min(MOST_ROWS, MOST_CELLS // max(self.model.basis.size, 1))
        self.sample = some_rows(self.sides.counts[0], most)  # the first side's rows come first

    @cached_property
    def novelties(self) -> Ints:
        """For a row with a level or a blank that the first side lacks, its feature from 1; else 0.

        Such a row has no like there, so whatever sets it apart is put down to that feature.
        """
        model, found = self.model, np.zeros(len(self.sides.truth), np.int64)
        for at, encoder in enumerate(model.encoders.values()):
            is_new = self.overlap.is_beyond[at] & (encoder.levels > 0 or np.isnan(model.values[at]))
            if self.sides.shares[1] @ (is_new | (found > 0)) < 0.9:
                found[is_new & (found == 0)] = 1 + model.owners[at]
        return found

    @cached_property
    def _log_ratios(self) -> Floats:
        """The logarithm of how much commoner rows like each are on the second side."""
        model, (first, second) = self.model, self.sides.masks
        weights = model.weights * (self.novelties == 0)
        wanted = sum(weights[rows] @ terms for rows, terms in model.chunks(second))
        penalty = self.overlap.side_penalty / len(weights)
        logs = model.fitted(self._tilt(wanted / weights[second].sum(), penalty))
        return logs - logsumexp(logs[first], b=self.sides.shares[0, first])

    @cached_property
    def balanced(self) -> Weighted:
        """The first side, weighted like the rows of the second that have their like there."""
        weights, first = self.model.weights * (self.novelties == 0), self.sides.masks[0]
        # Truncated as in importance sampling (Ionides 2008), so that no few rows decide all.
        weights[first] *= np.exp(np.minimum(self._log_ratios[first], np.log(first.sum()) / 2))
        return self._fitted_with(weights)

    @cached_property
    def in_common(self) -> Weighted:
        """Both sides, weighted like the rows that they have most in common (Li and others 2018)."""
        (first, second), is_second = self.sides.counts, self.sides.is_second
        logits = (self._log_ratios + np.log(second / first)).clip(-LARGEST_LOGIT, LARGEST_LOGIT)
        others = expit(np.where(is_second, -logits, logits))
        return self._fitted_with(self.model.weights * (self.novelties == 0) * others)

    def _fitted_with(self, weights: Floats) -> Weighted:
        own = weights * self.sides.masks[0]
        own *= effective_rows(own) / own.sum()  # as the penalty counts rows
        refits = [Refits.of(self.model, each, self.missed, own) for each in self.sides.clusters]
        residuals = self.missed - self.model.fitted(refits[0].coefficients[0])
        return Weighted(self.sides, weights, refits, residuals)

    @cached_property
    def missed(self) -> Floats:
        """The target, less what a model that is more than a sum of curves predicts."""
        truth, weights = self.sides.truth, self.model.weights[self.sample]
        if not self.overlap.features or len(self.sample) < FEWEST_FOR_SHAPE:
            return self.model.truth
        fits, known = [self._smooth()], truth[self.sample]
        is_amount = weights @ known > 0 and np.mean(known < 0) < NEGATIVE
        if is_amount and not self.sides.result.has_classes:
            fits.append(product := self._product())
            weights = weights / (product[self.sample] + known.mean() / 100)  # Pearson's
        return truth - min(fits, key=lambda fit: weights @ np.square(known - fit[self.sample]))

    def _smooth(self) -> Floats:
        """The smooth model's predictions, with its pairs of columns and its curve for chances."""
        model, rows, truth = self.model, self.sample, self.sides.truth[self.sample, None]
        columns = tuple(
            Column(at, encoder.levels, model.values[at, rows], model.values[at, :0], name)
            for at, (name, encoder) in enumerate(model.encoders.items())
        )
        target = np.hstack([1 - truth, truth]) if self.sides.result.has_classes else truth
        units, none = np.unique(self.sides.clusters[0][rows], return_inverse=True)[1], rows[:0]
        folds = Evaluation(units, 0 * units, none, none, None, seed=0)
        outputs = ("no", "yes")[: target.shape[1]]
        lineup = Lineup(tuple(model.encoders))
        problem = Problem(lineup, columns, outputs, target, model.weights[rows], folds)
        fitted = Smooth(problem, {}).full_model()
        parts = np.array_split(model.values.T, 1 + len(self.sides.truth) // MOST_ROWS)
        return np.concatenate([fitted(part)[:, -1] for part in parts])

    def _product(self) -> Floats:
        """The predictions of a model whose effects multiply.

        That is a Poisson regression, whose slopes tilt the rows to their target-weighted means.
        """
        model, rows = self.model, self.sample
        amounts = model.weights[rows] * self.sides.truth[rows]
        wanted = amounts @ model.terms(rows) / amounts.sum()
        logs = model.fitted(self._tilt(wanted, model.penalty / len(rows)))
        known = logs[rows]
        logs = np.minimum(logs, known.max() + np.ptp(known))
        return amounts.sum() * np.exp(logs - logsumexp(known, b=model.weights[rows]))

    def _tilt(self, wanted: Floats, penalty: Floats) -> Floats:
        """The slopes of the exponential weights that bring the sample's terms to these means."""
        terms, base = (
            self.model.terms(self.sample) - wanted,
            np.log(self.model.weights[self.sample]),
        )

        def loss(slopes: Floats) -> float:
            return float(logsumexp(base + terms @ slopes) + slopes @ penalty @ slopes / 2)

        slopes = np.zeros(len(wanted))
        for _ in range(NEWTON_STEPS):
            shares = softmax(base + terms @ slopes)
            means = shares @ terms
            scaled, gradient = (terms - means) * np.sqrt(shares[:, None]), means + penalty @ slopes
            step = np.linalg.solve(scaled.T @ scaled + penalty, gradient)
            if gradient @ step < 1e-5:
                break
            before = loss(slopes)
            while loss(slopes - step) > before:
                step /= 2
            slopes = slopes - step
        return slopes
