"""Simpson's paradox: drivers whose direction flips once the other columns are held equal.

An additive regression of the target compares a driver's highest and lowest bands with each other,
and with the rest unless it simply rises or falls. The column behind a flip is the one whose own
terms differ most between the two bands, as in Gelbach's decomposition.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from shapley_core.data.outcome import target_in, weights_in
from shapley_core.explanation import Explanation
from shapley_core.followups import replay
from shapley_core.followups.additive import Additive, in_blocks, with_target
from shapley_core.followups.segments import clusters_of
from shapley_core.presentation.drivers import Driver, driver_of, drivers_of, of_reversal
from shapley_core.presentation.units import Units
from shapley_core.refit.models.smooth.training import chunks
from shapley_core.request import Request
from shapley_core.support.arrays import Floats, some_rows
from shapley_core.support.threads import one_thread
from shapley_core.theory.intervals import jackknife_margins

FEWEST_ROWS, MOST_ROWS, MOST_CELLS = 30, 30_000, 5_000_000
DOUBT = 0.01
NOTABLE = 0.1  # of the difference between the driver's extreme effects


@dataclass(frozen=True, eq=False)
class HeldEqual:
    model: Additive
    coefficients: Floats  # (terms, outputs)
    refits: list[Floats]  # for each way to cluster the rows: (blocks, terms, outputs)


def checked_drivers(result: Explanation, output: int, most: int | None = None) -> list[Driver]:
    return _checked(result, output, drivers_of(result, output, most), as_observed=True)


@replay.remembered
def reversal_of(result: Explanation, feature: int, output: int) -> str:
    """The sentence about a driver's reversal; empty if there is none."""
    return _checked(result, output, [driver_of(result, feature, output)])[0].reversal


@one_thread("blas")  # the matrices are small and many
def _checked(
    result: Explanation, output: int, drivers: list[Driver], *, as_observed: bool = False
) -> list[Driver]:
    """`as_observed` passes over bands whose own averages already stand the other way round."""
    if not any(driver.has_pattern for driver in drivers) or not (fit := _fit_for(result)):
        return drivers
    rows = some_rows(len(result.data), min(MOST_ROWS, MOST_CELLS // fit.model.basis.size))
    terms = fit.model.basis.terms(fit.model.encode(result.data.iloc[rows]))
    weights = result.weights_or_ones[rows]
    checked = []
    for driver in drivers:
        shape, pairs = driver.shape, driver.shape.contrasts if driver.has_pattern else []
        members = {band: weights * (shape.bands[rows] == band) for band in np.unique(pairs)}
        means = {band: own @ terms / own.sum() for band, own in members.items() if own.any()}
        for place, (high, low) in enumerate(pairs):
            misleads = not as_observed or shape.means[high] > shape.means[low]
            if misleads and not driver.reversal and high in means and low in means:
                doubt = DOUBT / (len(pairs) if place else 1)  # the further pairs share theirs
                shift = means[high] - means[low]
                driver = _with_reversal(result, output, driver, fit, (high, low), shift, 1 - doubt)
        checked.append(driver)
    return checked


def _with_reversal(
    result: Explanation,
    output: int,
    driver: Driver,
    fit: HeldEqual,
    bands: tuple[int, int],
    shift: Floats,
    coverage: float,
) -> Driver:
    """Test two bands for a flip. `shift` is the terms' mean in the higher less in the lower."""
    shape, features = driver.shape, fit.model.features
    high, low = shape.extremes
    by_feature = np.bincount(features, shift * fit.coefficients[:, output])
    feature = result.feature_names.index(driver.feature)
    contrast = shift * (features == feature)
    margin = max(
        jackknife_margins(refits[:, :, output] @ contrast, len(refits) - 1, coverage)
        for refits in fit.refits
    )
    stated = shape.effects[high] - shape.effects[low]
    if not -by_feature[feature] > max(margin, NOTABLE * stated) or by_feature.max() <= 0:
        return driver
    behind = result.feature_names[by_feature.argmax()]
    units, shown = Units.of(result, output), result.request.shown(behind)
    reversal = of_reversal(shape, bands, units, by_feature[feature], shown)
    comes_first = result.lineup.stage_of(int(by_feature.argmax())) < result.lineup.stage_of(feature)
    return replace(driver, reversal=reversal, put_first="" if comes_first else behind)


def _fit_for(result: Explanation) -> HeldEqual | None:
    """The regression on a result's own rows, as a direction can differ between segments."""
    if result.is_fitted:  # its values are the model's own use of a column, not that of stand-ins
        return None
    if result.rows is None:
        return _fit_of_table(result.request, tuple(result.output_names))
    return _fit(result.request, result.data, result.output_names)


@replay.remembered
def _fit_of_table(request: Request, outputs: tuple[str, ...]) -> HeldEqual | None:
    return _fit(request, request.table, list(outputs))


def _fit(request: Request, data: pd.DataFrame, outputs: list[str]) -> HeldEqual | None:
    rows = np.flatnonzero(with_target(data, request.settings, outputs))
    features = request.settings.features
    if len(rows) < FEWEST_ROWS or len(features) < 2:
        return None
    data = data.iloc[rows[some_rows(len(rows), MOST_ROWS)]]
    truth, weights = target_in(data, request.settings, outputs), weights_in(data, request.settings)
    model = Additive(request.table, data, truth, weights, list(features.values()))
    clusterings = [in_blocks(c, model.n_blocks) for c in clusters_of(data, request.settings)]
    if not all(blocks.any() for blocks in clusterings):  # one block shows no spread
        return None
    moments = model.moments(model.learnt)
    coefficients, n_terms = model.coefficients(moments), model.basis.size
    pulls = [np.zeros((blocks.max() + 1, *coefficients.shape)) for blocks in clusterings]
    for rows in chunks(np.arange(len(data)), n_terms):
        terms = model.basis.terms(model.values[:, rows]) - moments.means
        residuals = model.truth[rows] - moments.target - terms @ coefficients
        for sums, blocks in zip(pulls, clusterings, strict=True):
            in_block = np.eye(len(sums))[blocks[rows]].T * model.weights[rows]
            sums += ((in_block * residuals.T[:, None]) @ terms).transpose(1, 2, 0)
    # One Newton step stands for the refit without a block. Residuals understate the noise.
    inverse = np.linalg.inv(moments.gram + model.penalty)
    n_fitted = n_terms - np.vdot(inverse, model.penalty)
    inverse *= len(data) / max(len(data) - n_fitted, 1)
    refits = [coefficients - inverse @ sums * len(sums) / (len(sums) - 1) for sums in pulls]
    return HeldEqual(model, coefficients, refits)
