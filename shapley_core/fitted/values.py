"""A fitted model's interventional SHAP values, against the whole table.

Each of some background rows turns into every row, a column at a time, in the orderings of shap's
permutation explainer. That is given all rows as the outputs of one game, so that the model is asked
in large batches, and never twice about one mixture.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from shapley_core.fitted.model import ROUNDING, FittedModel
from shapley_core.support.arrays import Floats, Ints, Mask

PREDICTIONS = 8_000_000  # by default, before any that repeat are spared
BACKGROUND_ROWS = 32, 256  # by default, the fewest and the most
CHUNK_CELLS = 4_000_000  # mixtures x their columns or outputs, that are laid out at one time


@dataclass(frozen=True, eq=False)
class ShapValues:
    values: Floats  # (rows, used columns, outputs)
    errors: Floats  # likewise
    n_coalitions: int


def shap_values(
    model: FittedModel,
    used: Mask,
    n_background: int | None,
    random: np.random.Generator,
    progress: Callable[[int, int], object] | None,
) -> ShapValues:
    predictions, n_steps = model.predictions, 2 * int(used.sum())
    n_rows, n_outputs = predictions.shape
    count = n_background or int(np.clip(PREDICTIONS // (n_rows * n_steps), *BACKGROUND_ROWS))
    order = np.lexsort((predictions.max(axis=1), predictions.argmax(axis=1)))
    background = order[((np.arange(count) + random.random(count)) * n_rows / count).astype(int)]
    step = max(CHUNK_CELLS // (n_steps * max(n_outputs, len(used) // 4)), 1)
    chunks = np.split(np.arange(n_rows), range(step, n_rows, step))
    keys = random.integers(2**64, size=(int(used.sum()), n_rows), dtype=np.uint64)
    keys = np.take_along_axis(keys, model.codes[used], axis=1)

    total, squares, previous = np.zeros((3, n_rows, n_steps // 2, n_outputs))
    for done, (start, seed) in enumerate(zip(background, random.integers(2**32, size=count))):  # noqa: B905
        games = (_Game(model, used, keys, start, rows) for rows in chunks)
        values = np.vstack([game.values(int(seed)) for game in games])
        # Against the whole table, a column's values average to zero. So centring them removes the
        # background's error in all that is additive, and starts them from the mean prediction.
        values -= values.mean(axis=0)
        total += values
        if done:  # neighbours in the order of predictions stand in for two draws from one stratum
            squares += np.square(values - previous)
        previous = values
        if progress:
            progress(done + 1, count)
    errors = np.sqrt(squares / (2 * count * (count - 1)))
    errors[errors < ROUNDING * np.abs(predictions).max()] = 0
    return ShapValues(total / count, errors, count * n_steps)


@dataclass(frozen=True, eq=False)
class _Game:
    """A coalition is worth the predictions for some rows, whose other cells are one row's."""

    model: FittedModel
    used: Mask
    keys: np.ndarray  # (used columns, all rows): random numbers, equal where the cells are
    start: int
    rows: Ints

    def values(self, seed: int) -> Floats:
        """The mean steps in one ordering and its reverse, as (rows, used columns, outputs)."""
        import shap  # slow to import

        n, state = len(self.keys), np.random.get_state()
        try:
            explainer = shap.PermutationExplainer(self, lambda held, _: held[None], seed=seed)
            options = {"main_effects": False, "error_bounds": False, "outputs": None}
            found = explainer.explain_row(
                np.ones(n), max_evals=2 * n + 1, batch_size=2 * n + 1, silent=True, **options
            )
        finally:
            np.random.set_state(state)  # shap seeds the caller's own generator
        return found["values"].reshape(n, len(self.rows), -1).swapaxes(0, 1)

    def __call__(self, coalitions: Mask) -> Floats:
        """From (coalitions, used columns) to (coalitions, rows x outputs)."""
        rows, own = self.rows, self.model.predictions
        changes = self.keys[:, rows] - self.keys[:, [self.start]]
        # A mixture's key is the sum of its changes. The first keys are of rows already predicted.
        known = np.append(np.uint64(0), changes.sum(axis=0))
        keys = np.append(known, coalitions.astype(np.uint64) @ changes)
        places = pd.factorize(keys)[0]
        firsts = np.flatnonzero(np.diff(np.maximum.accumulate(places), prepend=-1))
        old, new = np.split(firsts, [firsts.searchsorted(len(known))])
        found = [own[np.append(self.start, rows)[old]]]
        if len(new):
            coalition, row = np.divmod(new - len(known), len(rows))
            donors = np.full((len(self.used), len(new)), self.start)
            donors[self.used] = np.where(coalitions.T[:, coalition], rows[row], self.start)
            found.append(self.model(donors))
        return np.vstack(found)[places[len(known) :]].reshape(len(coalitions), -1)
