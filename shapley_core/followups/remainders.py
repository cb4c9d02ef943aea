"""The remainder of a decomposition in each band of one column, and whether it varies."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from shapley_core.followups.clusters import design_effects
from shapley_core.followups.reference import Weighted
from shapley_core.followups.refits import ratio
from shapley_core.presentation.bands import Bands
from shapley_core.presentation.subgroups import Profile
from shapley_core.support.arrays import Floats, Ints, Mask
from shapley_core.theory.intervals import COVERAGE, jackknife_margins, p_value_of_zeros

FEWEST_BLOCKS = 3  # in a band, on each side
NOTABLE = 0.1  # of the residuals' deviation: the least difference that is worth naming
PRIOR_ROWS = 2  # independent ones of ordinary noise, so that a band without events has a range


class Banded:
    """One column's bands under a weighting. Arrays are by band, of those that are `used`."""

    def __init__(self, fit: Weighted, name: str, bands: Bands, used: Ints | None = None) -> None:
        self.fit, self.name, self.bands = fit, name, bands
        weights, counts, noise = fit.weights, fit.weights > 0, fit.residuals
        self.cells = 2 * bands.codes + fit.sides.is_second  # a cell is one side of a band
        self.n_cells = 2 * (len(bands.labels) + 1)
        sizes, rows = self._sums(weights), self._sums(counts)
        effective = ratio(np.square(sizes), self._sums(np.square(weights)))
        blocks = np.array([self._n_blocks(each.blocks, counts) for each in fit.refits])
        if used is None:
            used = np.flatnonzero(np.minimum(blocks, effective).min(axis=(0, 2)) >= FEWEST_BLOCKS)
        self.used, self.rows = used, rows[used].astype(int)  # the latter as (bands, sides)
        self.sizes = self._sums(fit.sides.weights * counts)[used, 1]
        blocks = np.minimum(blocks, np.maximum(effective, FEWEST_BLOCKS))
        self.freedom = blocks.min(axis=2)[:, used] - 1  # (clusterings, bands)

        # A side's few rows can agree by chance, so its variance is at least that of both sides.
        means = np.append(ratio(self._sums(weights * noise), sizes), [0, 0])
        scatter = self._sums(np.square(noise - means[self.cells]) * counts).sum(axis=1)
        self.noise = scatter.sum() / max(rows.sum(), 1)
        effects = np.ones_like(effective)
        if fit.sides.result.has_classes:  # a band without events shows nothing of its clusters
            by_cell = design_effects(noise, weights, self.cells, self.n_cells, fit.sides.clusters)
            effects = by_cell.reshape(-1, 2)[:-1]
        prior = PRIOR_ROWS * effects.mean(axis=1) * self.noise
        pooled = (scatter + prior) / np.maximum(rows.sum(axis=1), 1)
        self.least_variances = (pooled * (1 / np.maximum(effective / effects, 1)).sum(axis=1))[used]

    def _sums(self, by_row: np.ndarray) -> Floats:
        """Add rows up, into (bands, sides)."""
        return np.bincount(self.cells, by_row, self.n_cells).reshape(-1, 2)[:-1].astype(float)

    def _n_blocks(self, blocks: Ints, counts: Mask) -> Ints:
        is_there = np.zeros((self.n_cells, blocks.max() + 1), bool)
        is_there[self.cells[counts], blocks[counts]] = True
        return is_there.sum(axis=1).reshape(-1, 2)[:-1]


@dataclass(frozen=True, eq=False)
class Remainders:
    """The remainder in each band of a column."""

    column: Banded
    refits: list[Floats]  # for each clustering, (refits, bands)

    @cached_property
    def shares(self) -> Floats:
        return self.column.sizes / self.column.sizes.sum()

    @property
    def amounts(self) -> Floats:
        return self.refits[0][0]

    @property
    def by_row(self) -> Floats:
        amounts = np.full(self.column.n_cells // 2, self.amounts @ self.shares)
        amounts[self.column.used] = self.amounts
        return amounts[self.column.bands.codes]

    @cached_property
    def _least_variances(self) -> Floats:
        """The least variance of each band's distance from the mean of all."""
        own = self.column.least_variances
        return own * (1 - 2 * self.shares) + own @ np.square(self.shares)

    def varies(self, level: float) -> bool:
        """Whether the bands differ at this level of significance, and by enough to matter."""
        for refits, freedom in zip(self.refits, self.column.freedom, strict=True):
            distances = refits - (refits @ self.shares)[:, None]
            if not p_value_of_zeros(distances, self._least_variances, freedom) < level:
                return False
        return abs(self.contrast(self.split)) > NOTABLE * np.sqrt(self.column.noise) > 0

    def contrast(self, bands: Mask) -> float:
        return self.of(bands)[0] - self.of(~bands)[0]

    @property
    def explained(self) -> float:
        """The variance between the bands, less what chance would give."""
        distances = self.amounts - self.amounts @ self.shares
        return float(self.shares @ (np.square(distances) - self._least_variances))

    @cached_property
    def split(self) -> Mask:
        """The bands that differ most clearly from the rest. Ranges must be neighbours."""
        places, n_ordered = np.arange(len(self.shares)), self.column.bands.n_ordered
        if n_ordered:
            ends = combinations(range(np.count_nonzero(self.column.used < n_ordered) + 1), 2)
            tried = np.array([(start <= places) & (places < stop) for start, stop in ends])
            tried = tried[~tried.all(axis=1)]
        else:
            tried = np.argsort(np.argsort(self.amounts)) < places[1:, None]
        precisions = 1 / (self.column.least_variances + 1e-300)
        precisions /= precisions.sum()
        distances, inside = self.amounts - self.amounts @ precisions, tried @ precisions
        between = ratio(np.square(tried @ (precisions * distances)), inside * (1 - inside))
        return tried[between.argmax()]

    def of(self, bands: Mask) -> tuple[float, float]:
        """The remainder in some bands together, and its margin."""
        shares = bands * self.shares / (bands @ self.shares)
        least = self.column.least_variances @ np.square(shares)
        margins = [
            jackknife_margins(refits[1:] @ shares, freedom[bands].max(), COVERAGE, least)
            for refits, freedom in zip(self.refits, self.column.freedom, strict=True)
        ]
        return float(self.amounts @ shares), float(max(margins))

    @property
    def selection_bias(self) -> float:
        """What chance adds to a part's sum, as doubtful bands join the part that they lean to."""
        middle = (self.of(self.split)[0] + self.of(~self.split)[0]) / 2
        errors = np.sqrt(self.column.least_variances)
        densities = np.exp(-np.square((self.amounts - middle) / errors) / 2) / np.sqrt(2 * np.pi)
        return float(self.shares @ (errors * densities))

    def line(self, bands: Mask, selection_bias: float) -> list[object]:
        """Some bands together, as a line of the frame of subgroups."""
        column, (amount, margin) = self.column, self.of(bands)
        margin += selection_bias / float(bands @ self.shares)
        order = np.arange(len(bands)) if bands.sum() < 5 else np.argsort(-np.abs(self.amounts))
        label = column.bands.label(column.used[order[bands[order]]].tolist())
        rows = column.rows[bands, 1].sum()
        return [column.name, label, rows, amount, amount - margin, amount + margin]

    def profile(self, inside: Mask) -> Profile:
        column = self.column
        return Profile(
            column.name,
            column.fit.sides.result.request.shown(column.name),
            [column.bands.labels[band] for band in column.used],
            column.rows.tolist(),
            self.amounts.tolist(),
            [self.of(band)[1] for band in np.eye(len(inside), dtype=bool)],
            inside.tolist(),
            self.shares.tolist(),
        )
