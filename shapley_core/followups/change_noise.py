"""How well a table shows what changing a cell goes with, by the smooth model's standard errors."""

import numpy as np
import scipy

from shapley_core.followups.clusters import clusters_of
from shapley_core.refit.job import Job
from shapley_core.refit.models.smooth.model import Smooth
from shapley_core.support.arrays import Floats, chunks

MOST_BLOCKS = 500
PRODUCTS_PER_PAIR = 9  # about as many are tried: three factors of each column


class ChangeNoise:
    """A ridge regression with curves and pairs, on all training rows, for one output.

    A contrast's error is the larger of its posterior one, which allows for the penalty's bias, and
    the sandwich estimates for each way in which rows come and go together.
    """

    def __init__(self, job: Job, output: int) -> None:
        problem, count = job.problem, len(job.problem.target)
        self.fit = fit = _smooth_model(job).trained(count)
        ridge, target = fit.ridges[-1], problem.target[:, output]
        self.slopes = problem.outputs.values(ridge.coefficients)[:, output]
        mean = problem.outputs.predictions(ridge.intercept)[output]
        weights = ridge.weight_unit * problem.weights_or_ones
        clusterings = [
            np.unique(clusters, return_inverse=True)[1] % MOST_BLOCKS
            for clusters in clusters_of(job.request.table.iloc[job.trained], job.request.settings)
        ]
        pulls, squares = [np.zeros((blocks.max() + 1, fit.n_terms)) for blocks in clusterings], 0.0
        for rows in chunks(np.arange(count), fit.n_terms):
            terms = fit.terms(-1, problem.training_table(rows).T)
            residuals = target[rows] - mean - terms @ self.slopes
            squares += weights[rows] @ np.square(residuals)
            for sums, blocks in zip(pulls, clusterings, strict=True):
                np.add.at(sums, blocks[rows], terms * (weights[rows] * residuals)[:, None])
        inverse = np.linalg.inv(ridge.gram)
        freedom = max(weights.sum() - 1 - fit.n_terms + np.vdot(inverse, ridge.penalty), 1)
        self.spread = squares / freedom  # for a class, also the mean slope of chance on log-odds
        self.covariances = [(inverse * self.spread, freedom)]
        for sums in pulls:
            moves, between = sums @ inverse, max(len(sums) - 1, 1)
            factor = weights.sum() / freedom * len(sums) / between
            self.covariances.append((factor * moves.T @ moves, between))

    def contrast(self, before: Floats, after: Floats, chance: float) -> tuple[Floats, Floats]:
        """Each row's fitted change, and the margin that noise exceeds with this chance.

        A product of two columns is in the model because it looked best among many, on these very
        rows. So a change that needs one to stand out shares its chance among all that were tried.
        """
        n_tried = PRODUCTS_PER_PAIR * max(len(self.fit.problem.columns) - 1, 1)
        (changes, margins), n_main = np.zeros((2, len(before))), self.fit.basis.size
        for rows in chunks(np.arange(len(before)), self.fit.n_terms):
            steps = self.fit.terms(-1, after[rows].T) - self.fit.terms(-1, before[rows].T)
            changes[rows], main = steps @ self.slopes, steps[:, :n_main]
            is_clear_alone = np.abs(main @ self.slopes[:n_main]) > self._margins(main, chance)
            needs_product = steps[:, n_main:].any(axis=1) & ~is_clear_alone
            for some, own in ((needs_product, chance / n_tried), (~needs_product, chance)):
                margins[rows[some]] = self._margins(steps[some], own)
        return changes, margins

    def _margins(self, steps: Floats, chance: float) -> Floats:
        """The margins of changes in the terms, as (rows, terms)."""
        moved, found = np.flatnonzero(steps.any(axis=0)), []
        own = steps[:, moved]
        for covariance, freedom in self.covariances:
            variances = np.vecdot(own @ covariance[np.ix_(moved, moved)], own).clip(0)
            found.append(scipy.special.stdtrit(freedom, 1 - chance) * np.sqrt(variances))
        return np.max(found, axis=0)


def _smooth_model(job: Job) -> Smooth:
    """The smooth model with its usual options: the run's own, which is trained, if it has one."""
    usual = Smooth(job.problem, {})
    own = (part.model for part in job.model.parts() if part.model.options == usual.options)
    return next((model for model in own if isinstance(model, Smooth)), usual)
