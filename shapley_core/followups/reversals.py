"""Simpson's paradox: drivers whose direction flips once the other columns are held equal.

An additive regression of the target compares a driver's highest and lowest bands with each other,
and with the rest unless it simply rises or falls. The column behind a flip is the one whose own
terms differ most between the two bands, as in Gelbach's decomposition.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from shapley_core.data.outcome import target_in, weights_in
from shapley_core.explanation import Explanation
from shapley_core.followups import replay
from shapley_core.followups.additive import Additive
from shapley_core.followups.clusters import clusters_of
from shapley_core.followups.refits import Refits
from shapley_core.presentation.drivers import Driver, driver_of, drivers_of, of_reversal
from shapley_core.presentation.units import Units
from shapley_core.request import Request
from shapley_core.support.arrays import Floats, Ints, some_rows
from shapley_core.support.threads import one_thread
from shapley_core.theory.intervals import jackknife_margins

FEWEST_ROWS, MOST_ROWS, MOST_CELLS = 30, 30_000, 5_000_000
DOUBT = 0.01
NOTABLE = 0.1  # of the difference between the driver's extreme effects


class HeldEqual:
    """The regression of one output on all the columns."""

    def __init__(self, model: Additive, clusterings: list[Ints]) -> None:
        self.model, self.clusterings = model, clusterings
        self.coefficients = model.coefficients(model.moments(model.learnt), model.penalty)[:, 0]

    @cached_property
    def _refits(self) -> list[Floats]:
        model = self.model
        fits = (Refits.of(model, each, model.truth, model.weights) for each in self.clusterings)
        return [fit.coefficients[1:] for fit in fits]

    def margin(self, contrast: Floats, coverage: float) -> float:
        """The margin of a weighted sum of the coefficients."""
        each = [jackknife_margins(own @ contrast, len(own) - 1, coverage) for own in self._refits]
        return float(max(each))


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
    """Add any reversals. `as_observed` passes over bands whose averages are already reversed."""
    if not any(driver.has_pattern for driver in drivers) or not (fit := _fit_for(result, output)):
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
    by_feature = np.bincount(features, shift * fit.coefficients)
    feature = result.feature_names.index(driver.feature)
    flip, stated = -by_feature[feature], shape.effects[high] - shape.effects[low]
    is_notable = flip > NOTABLE * stated and by_feature.max() > 0
    if not (is_notable and flip > fit.margin(shift * (features == feature), coverage)):
        return driver
    behind = result.feature_names[by_feature.argmax()]
    units, shown = Units.of(result, output), result.request.shown(behind)
    reversal = of_reversal(shape, bands, units, by_feature[feature], shown)
    comes_first = result.lineup.stage_of(int(by_feature.argmax())) < result.lineup.stage_of(feature)
    return replace(driver, reversal=reversal, put_first="" if comes_first else behind)


def _fit_for(result: Explanation, output: int) -> HeldEqual | None:
    """The regression on a result's own rows, as a direction can differ between segments."""
    if result.is_fitted:  # its values are the model's own use of a column, not that of stand-ins
        return None
    if result.rows is None:
        return _fit_of_table(result.request, tuple(result.output_names), output)
    return _fit(result.request, result.data, result.output_names, output)


@replay.remembered
def _fit_of_table(request: Request, outputs: tuple[str, ...], output: int) -> HeldEqual | None:
    return _fit(request, request.table, list(outputs), output)


def _fit(request: Request, data: pd.DataFrame, outputs: list[str], output: int) -> HeldEqual | None:
    settings = request.settings
    truth, weights = target_in(data, settings, outputs)[:, output], weights_in(data, settings)
    rows = np.flatnonzero(~np.isnan(truth) & (weights > 0))
    if len(rows) < FEWEST_ROWS or len(settings.features) < 2:
        return None
    rows = rows[some_rows(len(rows), MOST_ROWS)]
    data, features = data.iloc[rows], list(settings.features.values())
    clusterings = clusters_of(data, settings)
    if not all(map(np.ptp, clusterings)):  # one cluster shows no spread
        return None
    return HeldEqual(
        Additive(request.table, data, truth[rows], weights[rows], features), clusterings
    )
