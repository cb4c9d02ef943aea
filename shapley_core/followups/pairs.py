"""Which columns work together: pairs whose effect is more than the sum of their own.

The smooth model proposes them, whichever model the run uses. A pair is reported if it clearly
helps held-out rows, beyond the stronger pairs before it. Columns that merely overlap do not count.
"""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from shapley_core.errors import ShapleyError
from shapley_core.explanation import Explanation
from shapley_core.followups import replay
from shapley_core.followups.permutations import sampled_job, time_bands
from shapley_core.presentation.pairs import Pair, pair_of
from shapley_core.refit.job import Job
from shapley_core.refit.models.catalogue import MODELS
from shapley_core.refit.models.smooth.fit import SmoothFit
from shapley_core.refit.models.smooth.model import Smooth
from shapley_core.refit.scoring import is_clear
from shapley_core.request import Request
from shapley_core.support.arrays import Floats, Ints, Mask, chunks

MOST_PAIRS, MOST_ROWS = 4, 6_000
LEAST_GAIN = 0.002  # of the score
STANDARD_ERRORS = 1.2  # for its held-out gain, as it has already passed the training rows' test


@dataclass(frozen=True, eq=False)
class Findings:
    job: Job
    fit: SmoothFit
    columns: list[tuple[str, str]]  # of each pair, the strongest first
    coefficients: Floats  # (pairs, terms, outputs): each one's effect, beyond any sum of curves


@replay.remembered
def strongest_pairs(result: Explanation, output: int) -> list[Pair]:
    """The pairs that work together in the training table, as these rows show them."""
    if result.gap or not (found := _findings(result.request, result.has_classes)):
        return []
    job, effects = found.job, np.empty((len(found.columns), len(result.data)))
    names = list(job.problem.output_names)
    if result.has_classes and result.output_names[output] not in names:  # too rare for the sample
        return []
    place = names.index(result.output_names[output]) if result.has_classes else 0
    slopes = job.problem.outputs.values(found.coefficients)[:, :, place]
    values = np.array([job.encoded(result.data[name]) for name in job.encoders])
    for rows in chunks(np.arange(len(result.data)), found.fit.n_terms):
        effects[:, rows] = slopes @ found.fit.terms(-1, values[:, rows]).T
    pairs = (
        pair_of(result, output, columns, effect)
        for columns, effect in zip(found.columns, effects, strict=True)
    )
    return [pair for pair in pairs if pair]


def pairs_in_model(result: Explanation, output: int) -> list[Pair]:
    """The strongest pairs, if the run's model is known to see such things."""
    settings = result.request.settings
    entry = MODELS.get(settings.model)
    sees_pairs = entry and not entry.is_linear and settings.model_options.get("pairs", True)
    return strongest_pairs(result, output) if sees_pairs and not result.fixed_model else []


@replay.remembered
def _findings(request: Request, has_classes: bool) -> Findings | None:
    with suppress(ShapleyError):  # such as a table without a target
        job = sampled_job(request, has_classes, MOST_ROWS)
        problem = job.problem
        if job.rows.times is not None:  # neighbours in time would make any two trends a pair
            units = np.unique(time_bands(job.rows.times[job.trained]), return_inverse=True)[1]
            problem = replace(problem, evaluation=replace(problem.evaluation, units=units))
        fit = Smooth(problem, {}).trained(len(problem.target))
        return _confirmed(job, fit) if len(fit.products) else None
    return None


def _confirmed(job: Job, fit: SmoothFit) -> Findings | None:
    """Add the pairs one at a time, each time the one that helps the held-out rows most."""
    problem, held_out = fit.problem, HeldOut(fit)
    candidates, pair_of_product = np.unique(fit.products.columns, axis=1, return_inverse=True)
    apart = np.flatnonzero(np.diff(problem.features[candidates], axis=0)).tolist()
    chosen: list[int] = []
    while len(chosen) < MOST_PAIRS:
        before = held_out.losses(np.isin(pair_of_product, chosen))
        gains = {p: before - held_out.losses(np.isin(pair_of_product, [*chosen, p])) for p in apart}
        clear = [pair for pair in gains if is_clear(gains[pair], LEAST_GAIN, STANDARD_ERRORS)]
        if not clear:
            break
        chosen.append(max(clear, key=lambda pair: gains[pair].sum()))
    if not chosen:
        return None
    is_used = np.isin(pair_of_product, chosen)
    slopes = held_out.slopes(-1, is_used)
    own = [held_out.pure[-1][:, is_used] * (pair_of_product[is_used] == pair) for pair in chosen]
    names = [(problem.columns[a].name, problem.columns[b].name) for a, b in candidates.T[chosen]]
    return Findings(job, fit, names, np.array(own) @ slopes)


class HeldOut:
    """Each fold's regression on the part of the products that no sum of curves has."""

    def __init__(self, fit: SmoothFit) -> None:
        self.problem, size = (problem := fit.problem), fit.basis.size
        target, folds = problem.outputs.modelled(problem.target), problem.evaluation.training_folds
        self.weights = problem.weights_or_ones
        self.total = self.weights @ np.square(target - fit.ridges[-1].intercept).sum(axis=1)
        self.pure: list[Floats] = []  # by fold, (terms, products): less their additive fit
        self.equations: list[tuple[Floats, Floats]] = []
        self.left_out: list[tuple[Ints, Floats, Floats]] = []  # rows, products and residuals
        for number, ridge in enumerate(fit.ridges):
            goals = np.hstack([ridge.gram[:size, size:], ridge.cross[:size]])
            additive = np.linalg.solve(ridge.gram[:size, :size], goals)
            of_products, of_target = np.hsplit(additive, [len(fit.products)])
            self.pure.append(pure := np.vstack([-of_products, np.eye(len(fit.products))]))
            self.equations.append((pure.T @ ridge.gram @ pure, pure.T @ ridge.cross))
            if len(rows := np.flatnonzero(folds == ridge.fold)):
                terms = fit.terms(number, [column.train[rows] for column in problem.columns])
                residuals = target[rows] - ridge.intercept - terms[:, :size] @ of_target
                self.left_out.append((rows, terms @ pure, residuals))

    def slopes(self, fold: int, used: Mask) -> Floats:
        gram, cross = self.equations[fold]
        return np.asarray(np.linalg.solve(gram[np.ix_(used, used)], cross[used]), float)

    def losses(self, used: Mask) -> Floats:
        """Each unit's part of the held-out squared error, with these products."""
        losses = np.empty(len(self.weights))
        for fold, (rows, products, residuals) in enumerate(self.left_out):
            missed = residuals - products[:, used] @ self.slopes(fold, used)
            losses[rows] = np.square(missed).sum(axis=1)
        by_unit = np.bincount(self.problem.evaluation.units, losses * self.weights)
        return by_unit / float(self.total)
