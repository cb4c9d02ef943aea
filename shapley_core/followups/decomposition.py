"""Why two sides differ: an Oaxaca-Blinder decomposition with a doubly robust remainder.

A feature's part is its terms' move from the first side to the second, times their coefficients in
one regression on the first side. So a column that did not move gets nothing.
"""

from collections.abc import Iterable
from dataclasses import asdict, replace
from itertools import repeat

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from shapley_core.errors import ShapleyError
from shapley_core.explanation import Choice, Explanation
from shapley_core.followups import replay
from shapley_core.followups.additive import CHUNK_ROWS
from shapley_core.followups.joint_parts import joint_parts
from shapley_core.followups.overlap import Overlap, columns_named
from shapley_core.followups.reference import Reference
from shapley_core.followups.refits import Refits, ratio, without_each
from shapley_core.followups.two_sides import FEWEST_ROWS, TwoSides
from shapley_core.presentation.side_choice import has_totals
from shapley_core.presentation.sides import (
    AVERAGES,
    COMBINED,
    N_ROWS,
    PREDICTIONS,
    SAME_MAKE_UP,
    TOTALS,
    Sides,
    averages_of,
    label_of_sizes,
    of_opposed_total,
    with_partners,
)
from shapley_core.presentation.units import Units
from shapley_core.refit.models.catalogue import is_least_squares
from shapley_core.request import CONTROLS
from shapley_core.support.arrays import Floats, Ints
from shapley_core.support.threads import one_thread
from shapley_core.theory.intervals import COVERAGE, jackknife_margins


def decompose(
    result: Explanation,
    a: ArrayLike | None = None,
    b: ArrayLike | None = None,
    output: Choice = None,
    *,
    without: Iterable[str] = (),
    names: tuple[str, str] = ("A", "B"),
    total: bool = False,
) -> pd.DataFrame:
    """Why the actual mean of `b` differs from that of `a`: by make-up, or at the same make-up.

    Parameters
    ----------
    result : a finished run.
    a, b : true or false for each row of the table, or for each explained row. `a` is the reference.
        Without them, a run with `rows=` compares its training table with those rows: by their
        target or, if they lack it, by their predictions.
    output : the class; by default the event.
    without : features or columns to leave out. So is any that alone separates the two sides.
    names : what the figure calls the two.
    total : compare the sums of a quantity. The first line is then the number of rows.

    Returns
    -------
    A frame by feature, then a row for the columns in combination (but for least squares), and a
    last for what differs at the same make-up. Each `amount` has the 95% interval `low` to `high`.
    `attrs` holds the two `means` (or sums), `counts`, `left_out`, `warnings`, and the
    `joint_parts` of features that go too closely together to be read one by one.

    Examples
    --------
    >>> harbour = result.data["district"] == "harbour"
    >>> followups.decompose(result, ~harbour, harbour)["amount"].idxmax()
    'at the same make-up'
    """
    sides = TwoSides.of(for_totals(result) if total else result, a, b, output, names)
    with one_thread("blas"):  # the matrices are small and many
        if a is None and not total and lacks_target(sides):
            return of_predictions(sides, without)
        return of_target(Reference(Overlap.checked(sides.with_target(), without)), total=total)


def for_totals(result: Explanation) -> Explanation:
    """The run with its target in its own units, as logarithms do not add up to a total."""
    if not has_totals(result):
        raise ShapleyError(
            f'Totals need a quantity that adds up over rows, which "{result.target}" is not. '
            "Compare the averages."
        )
    request = result.request
    if request.rows is not None and request.settings.weights not in (None, *request.rows):
        raise ShapleyError(f'Totals need the weights "{request.settings.weights}" in both files.')
    return replace(result, request=request.changed(scale="linear"))


def lacks_target(sides: TwoSides) -> bool:
    return bool(np.isfinite(sides.truth[sides.is_second]).sum() < FEWEST_ROWS)


def of_target(reference: Reference, *, total: bool) -> pd.DataFrame:
    overlap, sides = reference.overlap, reference.sides
    name, features = sides.settings.model, list(overlap.features)
    is_classic = is_least_squares(name, sides.result.has_classes)
    model = overlap.regression(straight=True) if is_classic else overlap.model
    # The first side, the second's rows that have their like there, and the others by feature.
    kinds, is_corrected = sides.is_second + reference.novelties, bool(features) and not is_classic
    fits, found = [], []
    for at, clusters in enumerate(sides.clusters):
        truth, weights = model.truth, model.weights
        fits.append(fit := Refits.of(model, clusters, truth, weights * sides.masks[0]))
        sums, sizes = fit.residual_sums(truth, weights, [kinds])[0]
        residuals, parts = ratio(sums, sizes), _parts(overlap, fit)
        novel = ratio(sizes[:, 2:], sizes[:, 1:].sum(axis=1, keepdims=True))
        parts[:, : novel.shape[1]] += novel * (residuals[:, 2:] - residuals[:, 1:2])
        steps = [parts, rest := residuals[:, 1] - residuals[:, 0]]
        if is_corrected:
            (balanced,) = reference.balanced.refits[at].residual_sums(
                reference.missed, reference.balanced.weights, [1 * sides.is_second]
            )
            corrected = np.diff(ratio(*balanced))[:, 0]
            steps[1:] = rest - corrected, corrected
        found.append(np.column_stack(steps))
    lines = [*features, *[COMBINED] * is_corrected, SAME_MAKE_UP]
    return _frame(overlap, fits, found, lines, TOTALS if total else AVERAGES)


def of_predictions(sides: TwoSides, without: Iterable[str]) -> pd.DataFrame:
    """Why the mean prediction moved. One model made both sides', so both show its effects."""
    result = replay.up_to_date(sides.result)
    job, full, table = replay.job_of(result), replay.full_model(result), result.request.table
    encoded = np.column_stack([job.encoded(table[name]) for name in job.encoders])
    before = [full(part) for part in np.split(encoded, range(CHUNK_ROWS, len(table), CHUNK_ROWS))]
    predictions = np.vstack([*before, result.predictions])
    sides = replace(sides, truth=predictions[sides.origins, sides.output])
    overlap = Overlap(sides.with_target(), columns_named(sides.settings, without))
    model, fits, found = overlap.regression(pooled=True), [], []
    for clusters in sides.clusters:
        fits.append(fit := Refits.of(model, clusters, model.truth, model.weights))
        residuals = ratio(*fit.residual_sums(model.truth, model.weights, [1 * sides.is_second])[0])
        found.append(np.hstack([_parts(overlap, fit), np.diff(residuals)]))
    return _frame(overlap, fits, found, [*overlap.features, COMBINED], PREDICTIONS)


def _parts(overlap: Overlap, fit: Refits) -> Floats:
    """Each feature's part of the gap, as (refits, features)."""
    return overlap.moves(fit) * fit.coefficients @ fit.model.membership


def _frame(
    overlap: Overlap, fits: list[Refits], steps: list[Floats], lines: list[str], kind: str
) -> pd.DataFrame:
    """The result, from the steps between two means: (refits, lines) for each clustering."""
    sides, units = overlap.sides, Units.of(overlap.sides.result, overlap.sides.output)
    ends, sizes, scale = sides.shares @ sides.truth, sides.masks @ sides.weights, 1.0
    labels = _labels(overlap, fits[0])
    if kind == TOTALS:
        ends, scale, lines = ends * sizes, sizes[1], [N_ROWS, *lines]
        labels[N_ROWS] = label_of_sizes(sides.result, sizes)
        units = Units.of(replace(sides.result, request=sides.result.request.changed(per=None)), 0)
        steps = [
            np.column_stack([np.diff(sizes) * _reference_means(sides, fit.blocks), scale * own])
            for fit, own in zip(fits, steps, strict=True)
        ]
    freedoms = [sides.freedom(fit.blocks) or np.nan for fit in fits]

    def margin_of(places: Iterable[int]) -> float:
        """The margin of some lines' sum, by the clustering that gives the widest."""
        sums = (own[1:, list(places)].sum(axis=1) for own in steps)
        return float(np.max([*map(jackknife_margins, sums, freedoms, repeat(COVERAGE))]))

    first, amounts = int(kind == TOTALS), steps[0][0]
    amounts[-1] = ends[1] - ends[0] - amounts[:-1].sum()  # to the last digit
    margins = np.array([margin_of([at]) for at in range(len(lines))])
    parts = amounts[first : first + len(overlap.features)]
    joint = joint_parts(overlap, fits[0], parts, lambda at: margin_of(np.add(at, first)))
    (whole, shift), shifts = sides.gap_range(), np.zeros(len(amounts))
    if kind == AVERAGES:
        shifts[-1], margins[-1] = shift, np.hypot(margins[-1], sides.allowance[1])
    low, high = amounts + shifts - margins, amounts + shifts + margins
    frame = pd.DataFrame({"amount": amounts, "low": low, "high": high}, lines)
    is_clear = kind == AVERAGES and abs(ends[1] - ends[0]) > whole
    other_way = _total_goes_other_way(overlap, ends) if is_clear else []
    about = Sides(
        kind=kind,
        names=list(sides.names),
        means=ends.tolist(),
        counts=sides.counts,
        units=units.stored(),
        features=list(overlap.features),
        labels=with_partners(labels, joint),
        gap_margin=float(scale * whole),
        gap_shift=shift,
        make_up_margin=margin_of(range(first, len(lines) - 1)),
        joint_parts=joint,
        left_out=[*overlap.left_out, *overlap.implied],
        warnings=[] if kind == PREDICTIONS else [*overlap.warnings, *other_way],
    )
    frame.attrs = asdict(about)
    return frame


def _reference_means(sides: TwoSides, blocks: Ints) -> Floats:
    """The first side's mean target in each refit."""
    by_block = (np.bincount(blocks, sides.shares[0] * each) for each in (sides.truth, 1))
    return ratio(*map(without_each, by_block))


def _total_goes_other_way(overlap: Overlap, means: Floats) -> list[str]:
    """A warning for two periods, whose reader may well take a fall in the mean for one in all."""
    sides = overlap.sides
    if not (has_totals(sides.result) and overlap.are_periods):
        return []
    amounts = np.exp(sides.truth) if sides.settings.scale == "log" else sides.truth
    first, second = sides.masks @ (sides.weights * amounts)
    is_opposed = min(first, second) > 0 and (second - first) * (means[1] - means[0]) < 0
    return [of_opposed_total(second / first - 1)] if is_opposed and not sides.settings.per else []


def _labels(overlap: Overlap, fit: Refits) -> dict[str, str]:
    """Each feature's name and, if it has one column, that column's average on both sides."""
    sides, request, labels = overlap.sides, overlap.sides.result.request, {}
    for feature, (name, (column, *more)) in enumerate(overlap.features.items()):
        labels[name] = request.shown(column if name == CONTROLS and not more else name)
        if not more:
            effects = fit.model.effects_of(feature, fit.coefficients[0])
            form = request.clock_of(column), request.unit_of(column)
            labels[name] += averages_of(sides.data[column], sides.shares, effects, *form)
    return labels
