"""The smooth model's values on a wide table, by sampling Owen's multilinear extension.

A Shapley value is the mean marginal contribution to a coalition that holds each other player with
probability p, over p from 0 to 1. One coalition's inverse gives every player's contribution to it.
Independent replicates take the place of a forest's trees, and their spread gives the errors.
"""

from collections.abc import Callable
from threading import Event

import numpy as np

from shapley_core.refit.models.base import Stopped
from shapley_core.refit.models.smooth.fit import SmoothFit
from shapley_core.refit.models.walker import Credits, TreeTask, Walker
from shapley_core.refit.problem import Problem
from shapley_core.support.arrays import Floats, Ints, Mask
from shapley_core.theory.exact import weights_by_size
from shapley_core.theory.game import members
from shapley_core.theory.multilinear import draw_coalitions

REPLICATES = 12
STUDENT = 1.12  # Student's quantile over the normal one, as so few replicates give a rough spread
DEFAULT_SECONDS = 5  # of one core, or more on a long table
WHAT_IF_DRAWS = 3  # two versions of one row err alike, so few will do for their difference
DRAWS = 4, 64  # the fewest and the most in a replicate, by default


class SmoothWalker(Walker):
    """Samples the smooth model's values. The effort is the coalitions in each replicate."""

    trees_per_period = n_trees = REPLICATES

    def __init__(
        self,
        problem: Problem,
        n_terms: int,
        n_fits: int,
        predicting_seconds: float,
        fits: Callable[[], list[tuple[Ints, SmoothFit]]],
    ) -> None:
        self.problem, self.fits, n = problem, fits, problem.n_players
        self.draw_seconds = 5e-5 * n + n_fits * (6e-9 * n_terms**2 + 1e-11 * n_terms**3)
        # Far from zero the floor is hardly ever met, and the sample can do without it.
        meets_floor = problem.is_never_negative and problem.target.min() < problem.target.std()
        self.is_linear = not (problem.has_classes or meets_floor)
        if not self.is_linear:
            self.draw_seconds += n * predicting_seconds
        self.replicate_seconds = n * predicting_seconds

    def default_effort(self) -> float:
        return self.effort_for(DEFAULT_SECONDS * max(self.problem.shape[0] / 10_000, 1))

    def effort_for(self, seconds: float) -> float:
        return float(np.clip(np.rint(seconds / REPLICATES / self.draw_seconds), *DRAWS))

    def seconds(self, effort: float) -> float:
        draws = min(REPLICATES * effort, 2.0**self.problem.n_players)
        return draws * self.draw_seconds + REPLICATES * self.replicate_seconds

    def rows_of(self, tree: int) -> Ints:
        return np.arange(self.problem.shape[0])

    def walk(self, task: TreeTask, stop: Event) -> Credits:
        problem, n = self.problem, self.problem.n_players
        if is_exact := REPLICATES * task.effort >= 2**n:
            coalitions = members(np.arange(task.tree, 2**n, REPLICATES), n)
            weights = REPLICATES * ~coalitions * weights_by_size(n)[1][coalitions.sum(axis=1), None]
        else:
            random = np.random.default_rng([problem.seed, task.tree])
            effort = min(task.effort, WHAT_IF_DRAWS) if problem.shape[0] <= 2 else task.effort
            coalitions, weights = draw_coalitions(n, int(np.ceil(effort)), random)
        values = np.empty((problem.shape[0], n, problem.outputs.n_modelled))
        is_linear = self.is_linear and not is_exact
        for rows, fit in self.fits():
            values[rows] = self._values(fit, coalitions, weights, is_linear, stop).swapaxes(0, 1)
        values = values if task.wanted.all() else values[task.wanted]
        return Credits(values, values * (0 if is_exact else STUDENT))

    def _values(
        self, fit: SmoothFit, coalitions: Mask, weights: Floats, is_linear: bool, stop: Event
    ) -> Floats:
        """One replicate's values, as (players, query rows, modelled outputs)."""
        lineup, equations, n = self.problem.lineup, fit.equations, self.problem.n_players
        none, full, gains = fit.ends
        values = np.zeros((n, fit.problem.shape[0], full.shape[2]))
        of_coefficients = np.zeros((n, *full.shape))
        for coalition, weight in zip(coalitions, weights, strict=True):
            if stop.is_set():
                raise Stopped
            own, changes = equations.marginals(lineup.held_by(coalition))
            changes, signs = changes[lineup.player_slice], np.where(coalition, -1, 1)
            if not is_linear:
                found = fit.predict(np.vstack([[own], own + signs[:, None, None, None] * changes]))
                found[1:] -= found[0]
                found[1:] *= (signs * weight)[:, None, None]
                values += found[1:]
            else:  # predictions are linear in the coefficients, so those can be summed first
                of_coefficients += np.reshape(weight, (-1, 1, 1, 1)) * changes
        if is_linear:
            found = fit.predict(np.vstack([[0 * none], of_coefficients]), floored=False)
            np.subtract(found[1:], found[0], out=values)
        empty, whole = fit.predict(np.array([none, full]))
        # What is missing from the sum is zero on average. It goes to those who gain most alone,
        # as their contributions vary most.
        missing = whole - empty - values.sum(axis=0)
        # Any feature at all moves the base value to the fit's own.
        to_fit = (
            0 if lineup.has_controls else empty - self.problem.outputs.modelled(self.problem.base)
        )
        for of_player, part in zip(values, gains / gains.sum(), strict=True):
            of_player += part * missing + to_fit / n
        return values
