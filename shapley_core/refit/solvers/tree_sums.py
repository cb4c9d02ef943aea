"""The trees' Shapley values, averaged. They are added in order, so workers change no digit."""

import time
from collections.abc import Callable
from functools import cached_property
from threading import Event

import numpy as np

from shapley_core.limits import MEGABYTE
from shapley_core.refit.cache import CacheFolder, folder_for_whole
from shapley_core.refit.game import Trainer
from shapley_core.refit.models.base import NEVER, Model
from shapley_core.refit.models.walker import Credits, TreeTask
from shapley_core.support.arrays import Floats, Ints, Mask

CHECKPOINT_SECONDS = 30
BYTES_IN_FLIGHT = 1024 * MEGABYTE
CHUNK_CELLS = 32_000  # stays in the processor's cache


class TreeSums:
    """Walks the wanted query rows. `factors`, as (wanted rows, outputs), define one weighted sum
    of the rows' values whose error is also needed: rows on one branch err together.
    """

    def __init__(self, trainer: Trainer, wanted: Mask, factors: Floats) -> None:
        assert trainer.model.walker
        self.trainer, self.walker = trainer, trainer.model.walker
        self.wanted, self.factors = wanted, factors
        self.shape = len(factors), trainer.n_players, factors.shape[1]
        self.places = np.cumsum(wanted) - 1
        self.folder: CacheFolder | None = None
        if trainer.resources.cache:
            self.folder = folder_for_whole(trainer.resources.cache, trainer.model, wanted, factors)

    @property
    def warnings(self) -> list[str]:
        return [self.folder.warning] if self.folder and self.folder.warning else []

    def estimate(
        self, effort: float, advance: Callable[[float], None]
    ) -> tuple[Floats, Floats, Floats]:
        """Values and errors as (wanted rows, players, outputs), and the weighted sum's errors.

        `advance` gets the fraction of the trees that are done.
        """
        state = self._walked(effort, advance)
        sums, noise, squares, by_tree = self._parts(state)
        votes = self._votes[:, None, None]
        errors = _standard_error(noise, squares, votes)
        errors /= votes
        by_tree = by_tree.reshape(-1, self.walker.trees_per_period, self.trainer.n_players)
        of_periods = _standard_error(
            by_tree.sum(1), np.square(by_tree).sum(1), np.array(by_tree.shape[1])
        )
        return sums / votes, errors, np.linalg.norm(of_periods, axis=0)

    def _walked(self, effort: float, advance: Callable[[float], None]) -> Floats:
        """Walk the trees, and return their sums as one array, which is cached to resume from.

        Its last entry counts the trees that are done.
        """
        n_trees, cells, key = self.walker.n_trees, int(np.prod(self.shape)), f"sums at {effort!r}"
        size = 3 * cells + n_trees * self.trainer.n_players + 1
        stored = self.folder.get(key, size) if self.folder else None
        state = np.zeros(size) if stored is None else stored.copy()
        first, saved = int(state[-1]), time.monotonic()
        if first < n_trees:
            left = 1 - first / n_trees
            self.trainer.resources.check_time(left * self.walker.seconds(effort))
            tasks = (TreeTask(tree, effort, self.wanted) for tree in range(first, n_trees))
            at_once = max(BYTES_IN_FLIGHT // (16 * cells), 2)
            try:
                for credits in self.trainer.each(_walk, tasks, at_once):
                    self._add(state, credits)
                    advance(state[-1] / n_trees)
                    if time.monotonic() - saved > CHECKPOINT_SECONDS:
                        self._keep(key, state)
                        saved = time.monotonic()
            finally:
                self._keep(key, state)
        advance(1)
        return state

    def _keep(self, key: str, state: Floats) -> None:
        if self.folder and state[-1] > 0:
            self.folder.put(key, state)

    def _add(self, state: Floats, credits: Credits) -> None:
        tree, (sums, noise, squares, by_tree) = int(state[-1]), self._parts(state)
        state[-1] = -1  # if this is interrupted, the sums are not worth keeping
        rows = self._rows_of(tree)
        factors = self.factors[rows] / self._votes[rows, None]
        step = max(CHUNK_CELLS // sums[0].size, 1)
        for start in range(0, len(rows), step):
            part = slice(start, start + step)
            sums[rows[part]] += credits.estimate[part]
            noise[rows[part]] += credits.noise[part]
            squares[rows[part]] += np.square(credits.noise[part])
            by_tree[tree] += np.einsum("rpo,ro->p", credits.noise[part], factors[part])
        state[-1] = tree + 1

    def _parts(self, state: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """Sums of the estimates, the noise and its squares; each tree's weighted noise."""
        by_row, by_tree = np.split(state[:-1], [3 * int(np.prod(self.shape))])
        sums, noise, squares = by_row.reshape(3, *self.shape)
        return sums, noise, squares, by_tree.reshape(-1, self.trainer.n_players)

    def _rows_of(self, tree: int) -> Ints:
        rows = self.walker.rows_of(tree)
        return self.places[rows[self.wanted[rows]]]

    @cached_property
    def _votes(self) -> Ints:
        votes = np.zeros(len(self.factors), np.int64)
        for tree in range(self.walker.n_trees):
            votes[self._rows_of(tree)] += 1
        return votes


def _standard_error(sums: Floats, squares: Floats, counts: Ints) -> Floats:
    """The standard error of a sum of independent terms. For a lone term, its own size."""
    deviations = np.square(sums)
    deviations *= (counts > 1) / -counts
    deviations += squares
    deviations *= counts / np.maximum(counts - 1, 1)
    return np.sqrt(np.maximum(deviations, 0, out=deviations), out=deviations)


def _walk(model: Model, task: TreeTask, stop: Event = NEVER) -> Credits:
    assert model.walker
    return model.walker.walk(task, stop)
