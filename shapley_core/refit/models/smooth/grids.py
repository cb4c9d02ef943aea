"""Grids: an effect for each cell of one finely cut column, or of two, shrunk as a random effect.

They hold what is too rough for a curve, such as a map, a day's own level or a numbered branch.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, combinations, compress

import numpy as np
from scipy.sparse import csr_array

from shapley_core.limits import MAX_LEVELS
from shapley_core.refit.models.smooth.basis import KNOTS
from shapley_core.refit.models.smooth.pairs import largest
from shapley_core.refit.problem import Column, Problem
from shapley_core.refit.scoring import is_clear
from shapley_core.support.arrays import Floats, Ints, some_rows

BANDS_ALONE, BANDS_IN_PAIRS = (32, 400), (16, 80)
ROWS_PER_CELL, CELLS = 16, (500, 1_200)  # in all grids; any one has at most half
NARROW_UP_TO_COLUMNS, CELLS_IF_WIDE = 10, 300  # an estimate takes their cube in time
MOST_ROWS, MOST_PAIRED = 30_000, 8
PENALTIES = 2.0 ** np.arange(-1, 7)  # in rows
LEAST_GAIN, STANDARD_ERRORS = 0.003, 2.5  # of the score; the best of many gains by chance too


@dataclass(frozen=True, eq=False)
class Grid:
    names: tuple[str, ...]  # of its one or two columns
    edges: tuple[Floats, ...]
    cells: Ints  # the codes of those that have a term, in order
    penalty: float = 1

    def __len__(self) -> int:
        return len(self.cells)

    def terms(self, values: Sequence[Floats]) -> csr_array:
        """Mark each row's cell, as (rows, cells), from the values of the grid's own columns."""
        codes = _cell_codes([_bands(*own) for own in zip(values, self.edges, strict=True)])
        places = self.cells.searchsorted(codes).clip(max=len(self) - 1)
        is_inside, starts = self.cells[places] == codes, np.arange(len(codes) + 1)
        return csr_array((is_inside * 1.0, places, starts), (len(codes), len(self)))


class Candidate:
    """A grid on trial, with the commonest cells of the searched rows."""

    def __init__(self, grid: Grid, codes: Ints, folds: Ints, weights: Floats, most: int) -> None:
        counts = np.bincount(codes, minlength=most + 1)
        is_kept = counts > max(np.partition(counts, -most - 1)[-most - 1], 1)
        self.grid = replace(grid, cells=np.flatnonzero(is_kept))
        self.shape = folds.max() + 1, len(self.grid) + 1  # the last cell is for all other rows
        cells = np.where(is_kept, is_kept.cumsum() - 1, len(self.grid))[codes]
        self.places, self.weights = folds * self.shape[1] + cells, weights
        self.sizes = self._sums(weights)

    def _sums(self, of_rows: Floats) -> Floats:
        sums = np.bincount(self.places, of_rows, self.shape[0] * self.shape[1]).reshape(self.shape)
        sums[:, -1] = 0
        return sums.astype(float)

    def fit(self, residuals: Floats) -> float:
        """Predict each fold from the others, at the best penalty. Return the fall in error."""
        sums = np.array([self._sums(self.weights * output) for output in residuals.T])
        rows_elsewhere = self.sizes.sum(axis=0) - self.sizes + PENALTIES[:, None, None, None]
        effects = (sums.sum(axis=1, keepdims=True) - sums) / rows_elsewhere
        gains = (effects * (2 * sums - self.sizes * effects)).sum(axis=(1, 2, 3))
        self.penalty, self.effects = float(PENALTIES[gains.argmax()]), effects[gains.argmax()]
        return float(gains.max())

    def predictions(self) -> Floats:
        return self.effects.reshape(len(self.effects), -1).T[self.places]


def find_grids(problem: Problem, held_out: Floats) -> list[Grid]:
    """The grids that best explain what `held_out` predictions of the training rows miss.

    They are taken one at a time, but those of a column and its copy together.
    """
    rows, room = some_rows(len(problem.target), MOST_ROWS), CELLS_IF_WIDE
    if len(problem.columns) <= NARROW_UP_TO_COLUMNS:
        room = int(np.clip(len(rows) // ROWS_PER_CELL, *CELLS))
    weights = problem.weights_or_ones[rows]
    weights = weights * weights.sum() / (weights @ weights)
    centred = problem.outputs.modelled(problem.target[rows] - problem.base)
    residuals = problem.outputs.modelled(problem.target[rows] - held_out[rows])
    least = LEAST_GAIN * weights @ np.square(centred).sum(axis=1)
    candidates, chosen = _candidates(problem, rows, weights, centred, room // 2), []
    while candidates and (gains := np.array([c.fit(residuals) for c in candidates])).max() > least:
        best = list(compress(candidates, is_best := largest(gains, 1)))
        left = residuals - best[0].predictions()
        falls = weights * (np.square(residuals) - np.square(left)).sum(axis=1)
        if not is_clear(np.bincount(problem.evaluation.units[rows], falls), 0, STANDARD_ERRORS):
            break
        chosen += [replace(each.grid, penalty=each.penalty) for each in best]
        residuals, room = left, room - len(best[0].grid)
        promising = compress(candidates, (gains > least) & ~is_best)
        candidates = [each for each in promising if len(each.grid) <= room]
    return chosen


def _candidates(
    problem: Problem, rows: Ints, weights: Floats, centred: Floats, most_cells: int
) -> list[Candidate]:
    """Each number by itself, and every two of the columns that explain most alone."""
    folds = problem.evaluation.training_folds[rows]

    @cache
    def cut(column: Column, n_bands: int) -> tuple[str, Floats, Ints]:
        return column.name, (edges := _edges(column, n_bands)), _bands(column.train[rows], edges)

    def candidate(n_bands: int, *columns: Column) -> Candidate:
        names, edges, bands = zip(*(cut(column, n_bands) for column in columns), strict=True)
        grid = Grid(names, edges, rows[:0])
        return Candidate(grid, _cell_codes(bands), folds, weights, most_cells)

    def resolutions(usual: tuple[int, int], *columns: Column) -> list[Candidate]:
        coarse, fine = usual[0], min(usual[1], most_cells)
        has_more = any(not column.levels and column.n_distinct > coarse for column in columns)
        return [candidate(n_bands, *columns) for n_bands in (coarse, fine)[: 1 + has_more]]

    strengths = np.array([candidate(BANDS_IN_PAIRS[0], c).fit(centred) for c in problem.columns])
    strongest = compress(problem.columns, largest(strengths, MOST_PAIRED))
    numbers = (c for c in problem.columns if not c.levels and c.n_distinct > KNOTS)
    found = [resolutions(BANDS_ALONE, column) for column in numbers]
    found += [resolutions(BANDS_IN_PAIRS, *pair) for pair in combinations(strongest, 2)]
    return list(chain(*found))


def _edges(column: Column, n_bands: int) -> Floats:
    """The last value of each band but the highest. A category has a band for each level."""
    if column.levels:
        return np.arange(-1.0, column.levels - 1)  # a level never seen falls below them all
    known = np.sort(column.train[~np.isnan(column.train)])
    if len(distinct := np.unique(known)) <= n_bands:
        return distinct[:-1] / 2 + distinct[1:] / 2
    return np.unique(known[np.arange(1, n_bands) * len(known) // n_bands])


def _bands(values: Floats, edges: Floats) -> Ints:
    return edges.searchsorted(values) + np.isnan(values)


def _cell_codes(bands: Sequence[Ints]) -> Ints:
    return bands[0] if len(bands) == 1 else bands[0] * (MAX_LEVELS + 2) + bands[1]
