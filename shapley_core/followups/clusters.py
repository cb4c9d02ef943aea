"""Clusters: rows that come and go together in another sample, as a group's or a time's do."""

import numpy as np
import pandas as pd

from shapley_core.data import roles
from shapley_core.data.columns import to_numbers
from shapley_core.followups.refits import ratio
from shapley_core.refit.scoring import blocks_of
from shapley_core.request import Settings
from shapley_core.support.arrays import Floats, Ints
from shapley_core.theory.intervals import agresti_caffo


def clusters_of(data: pd.DataFrame, settings: Settings) -> list[Ints]:
    """Each way to cluster the rows: by group, by time, or else each row alone."""
    found = []
    if settings.hold_out_by and set(settings.hold_out_by) <= set(data):
        found.append(roles.group_codes([[data[name]] for name in settings.hold_out_by]))
    if settings.time in data:
        found.append(blocks_of(len(data), None, to_numbers(data[settings.time]))[1])
    return found or [np.arange(len(data))]


def design_effects(
    values: Floats, weights: Floats, cells: Ints, n_cells: int, clusterings: list[Ints]
) -> Floats:
    """Kish's design effect of each cell's mean: how many of its rows count as one.

    The correlation within clusters is that of all the cells, as one without events shows none. If
    none of them varies, a cluster counts as one row.
    """
    counts = weights > 0
    values, weights, cells = values[counts], weights[counts], cells[counts]

    def sums(by_row: Floats) -> Floats:
        return np.bincount(cells, by_row, n_cells).astype(float)

    ones = np.ones(len(values))
    residuals = values - ratio(sums(values), sums(ones))[cells]
    variances, found = ratio(sums(np.square(residuals)), sums(ones))[cells], []
    for clusters in clusterings:
        codes = pd.factorize(clusters[counts] * n_cells + cells)[0]
        of_others = [np.bincount(codes, own)[codes] - own for own in (residuals, ones, weights)]
        shared, most = residuals @ of_others[0], variances @ of_others[1]
        correlation = np.clip(shared / most, 0, 1) if most else 1
        found.append(1 + correlation * ratio(sums(weights * of_others[2]), sums(weights**2)))
    return np.max(found, axis=0)


def effective_shares(values: Floats, shares: Floats, clusterings: list[Ints]) -> Floats:
    """Two sides' weights, as (2, rows), enlarged so that their squares allow for the clusters."""
    sides, rows = np.nonzero(shares > 0)
    own = [clusters[rows] for clusters in clusterings]
    return (
        shares * np.sqrt(design_effects(values[rows], shares[sides, rows], sides, 2, own))[:, None]
    )


def few_events_allowance(
    events: Floats, shares: Floats, clusterings: list[Ints]
) -> tuple[float, float]:
    """The shift and the added margin of a gap in chances, which give a side at 0% a range."""
    effective = effective_shares(events, shares, clusterings)
    (shift,), (extra,) = agresti_caffo((shares @ events)[:, None], effective)
    return float(shift), float(extra)
