"""Why two sides differ: an Oaxaca-Blinder decomposition, shared out by Shapley values.

A coalition's model learns from the first side alone, and is worth its mean prediction for the
second side less that for the first. One Cholesky factor gives that for every prefix of an ordering.
"""

from collections.abc import Iterable
from dataclasses import asdict
from functools import cached_property

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike

from shapley_core.data.columns import Encoder
from shapley_core.errors import ShapleyError, quoted, unknown
from shapley_core.explanation import Choice, Explanation
from shapley_core.followups import replay
from shapley_core.followups.additive import Additive, RowMoments, with_target
from shapley_core.presentation.numbers import percent
from shapley_core.presentation.sides import SAME_MAKE_UP, Sides, averages_of, table_behind
from shapley_core.presentation.units import Units
from shapley_core.refit.models.catalogue import MODELS
from shapley_core.request import CONTROLS, Settings
from shapley_core.support.arrays import Floats, Ints, Mask
from shapley_core.support.threads import one_thread
from shapley_core.support.words import counted
from shapley_core.theory import power_set
from shapley_core.theory.game import all_coalitions, latin_squares
from shapley_core.theory.intervals import (
    COVERAGE,
    NORMAL_95,
    agresti_caffo,
    jackknife_margins,
    margin_of_gap,
)
from shapley_core.theory.measures import varies

FEWEST_ROWS = 3
SECONDS = 0.8  # of one core, nominally: for the amounts, and again for their ranges
FEWEST_SQUARES, MOST_SQUARES = 2, 40  # Latin squares of orderings
REFIT_ORDERINGS = 4, 24  # the fewest and the most
OUTSIDE = 0.2  # of the second side, that may lie beyond the first side's values in one column
APART = 0.7  # the R² of telling the sides apart, at which their means lie 3 deviations apart


def decompose(
    result: Explanation,
    a: ArrayLike,
    b: ArrayLike,
    output: Choice = None,
    *,
    without: Iterable[str] = (),
    names: tuple[str, str] = ("A", "B"),
) -> pd.DataFrame:
    """Why the actual mean of `b` differs from that of `a`: by make-up, or at the same make-up.

    Parameters
    ----------
    result : a finished run.
    a, b : true or false for each row of the table, or for each explained row. `a` is the reference.
    output : the class; by default the event.
    without : features or columns to leave out. So is any that alone separates the two sides.
    names : what the figure calls the two.

    Returns
    -------
    A frame by feature, with a last row for what differs at the same make-up. Each `amount` has the
    95% interval `low` to `high`. `attrs` holds the two `means`, `left_out` and `warnings`.

    Examples
    --------
    >>> harbour = result.data["district"] == "harbour"
    >>> followups.decompose(result, ~harbour, harbour)["amount"].idxmax()
    'at the same make-up'
    """
    replay.check_rows(result)
    output, settings = result.output_index(output), result.request.settings
    data, sides = _rows(result, a, b, names)
    left_out = _left_out(settings, data, sides, without)
    features = {
        name: kept
        for name, columns in settings.features.items()
        if (kept := [column for column in columns if column not in left_out])
    }
    is_linear = settings.model in MODELS and MODELS[settings.model].is_linear
    model = Additive(
        result.request,
        data,
        result.output_names,
        list(features.values()),
        straight=is_linear and not result.has_classes,
        learns_from=sides[0],
    )
    with one_thread("blas"):  # the matrices are small and many
        game = MakeUp(model, sides, output, int(bool(settings.controls) and CONTROLS in features))
        amounts, errors = game.shapley_values()
        *margins, make_up, rest = np.max(list(map(game.margins, model.clusterings)), axis=0)
        warnings = _warnings(game, names)

    weights = sides * model.weights / (sides @ model.weights)[:, None]
    means = np.array([side.target[output] for side in game.moments])
    whole = margin_of_gap(model.truth, weights, model.clusters)[output]
    shifts = np.zeros(len(features) + 1)
    if result.has_classes:
        shifts[-1:], extra = agresti_caffo(means[:, None], weights)
        rest, whole = np.hypot([rest, whole], extra)
    amounts = np.append(amounts, means[1] - means[0] - amounts.sum())
    reach = np.append(np.hypot(margins, NORMAL_95 * errors), rest)
    frame = pd.DataFrame(
        {"amount": amounts, "low": amounts + shifts - reach, "high": amounts + shifts + reach},
        [*features, SAME_MAKE_UP],
    )
    labels = {
        name: (columns[0] if name == CONTROLS else name)
        + averages_of(
            data[columns[0]], weights, game.effects_of(feature), result.request.clock_of(columns[0])
        )
        for feature, (name, columns) in enumerate(features.items())
        if len(columns) == 1
    }
    about = Sides(
        names=list(names),
        means=means.tolist(),
        counts=sides.sum(axis=1).tolist(),
        units=Units.of(result, output).stored(),
        labels=labels,
        gap_margin=float(whole),
        gap_shift=float(shifts[-1]),
        make_up_margin=float(make_up),
        exact=game.is_exact,
        left_out=left_out,
        warnings=warnings,
    )
    frame.attrs = asdict(about)
    return frame


class MakeUp:
    """The game. The first `n_held` features, the controls, start every ordering."""

    def __init__(self, model: Additive, sides: Mask, output: int, n_held: int) -> None:
        self.model, self.sides, self.output, self.n_held = model, sides, output, n_held
        self.products = [model.learnt, model.products(sides[1])]
        self.moments = list(map(model.moments, self.products))
        self.n_features, terms = len(np.unique(model.features)), model.basis.size
        self.n_players = n = self.n_features - n_held
        self.affordable = SECONDS / (1e-4 + 6e-9 * terms**2 + 1.2e-11 * terms**3)  # orderings
        self.n_squares = int(np.clip(self.affordable / max(n, 1), FEWEST_SQUARES, MOST_SQUARES))
        self.is_exact = 2 ** (n - 1) <= max(self.affordable, n * self.n_squares)
        if self.is_exact:  # the sample then serves only the ranges
            self.n_squares = min(self.n_squares, MOST_SQUARES // 4)
        self.sample = latin_squares(n, self.n_squares)
        self.sampled = self._marginals(self.moments, self.sample)

    def shapley_values(self) -> tuple[Floats, Floats]:
        """With their standard errors, where orderings are sampled."""
        n, held = self.n_players, self.n_held
        if n < 2:
            return self.sampled[0], np.zeros(self.n_features)
        if not self.is_exact:
            by_square = self.sampled.reshape(self.n_squares, n, -1).mean(axis=1)
            return by_square.mean(axis=0), by_square.std(axis=0, ddof=1) / self.n_squares**0.5
        # Each coalition of the others, then the last player: every coalition is a prefix of one.
        places = np.column_stack([2 * ~all_coalitions(n - 1), np.ones(2 ** (n - 1))])
        orderings = np.argsort(places, axis=1, kind="stable")
        marginals, worth = self._marginals(self.moments, orderings), np.zeros(2**n)
        steps = np.take_along_axis(marginals[:, held:], orderings, axis=1)
        worth[(1 << orderings).cumsum(axis=1)] = steps.cumsum(axis=1)
        return np.append(marginals[0, :held], power_set.shapley(worth)), np.zeros(self.n_features)

    def margins(self, blocks: Ints) -> Floats:
        """Of each feature, their sum and the remainder. Each refit takes a few orderings."""
        freedom = min(len(np.unique(blocks[side])) for side in self.sides) - 1
        if not freedom:
            return np.full(self.n_features + 2, np.nan)
        n_blocks, refits = blocks.max() + 1, []
        count = int(np.clip(self.affordable / n_blocks, *REFIT_ORDERINGS))
        if count > self.n_players > 0:
            count -= count % self.n_players
        for block in range(n_blocks):
            moments = [
                self.model.moments(whole - self.model.products(side & (blocks == block)))
                for whole, side in zip(self.products, self.sides, strict=True)
            ]
            some = (block * count + np.arange(count)) % len(self.sample)
            moves = (self._marginals(moments, self.sample[some]) - self.sampled[some]).mean(axis=0)
            gap = (moments[1].target - moments[0].target)[self.output]
            refits.append([*moves, moves.sum(), gap - moves.sum()])
        return jackknife_margins(np.array(refits), freedom, COVERAGE)

    def effects_of(self, feature: int) -> Floats:
        """By row, for a feature of one column: halfway between its fit alone and beside all."""
        model, own = self.model, self.model.features == feature
        gram, cross = self.moments[0].gram + model.penalty, self.moments[0].cross[:, self.output]
        alone = np.linalg.solve(gram[own][:, own], cross[own])
        return model.effects_of(feature, (alone + self._full[own]) / 2)

    @cached_property
    def _full(self) -> Floats:
        return self.model.coefficients(self.moments[0])[:, self.output]

    def _marginals(self, moments: list[RowMoments], orderings: Ints) -> Floats:
        """What each feature adds in each ordering of the players, as (orderings, features)."""
        (first, second), features = moments, self.model.features
        gram = first.gram + self.model.penalty
        pair = np.column_stack([first.cross[:, self.output], second.means - first.means])
        marginals = np.zeros((len(orderings), self.n_features))
        for found, ordering in zip(marginals, orderings, strict=True):
            if not self.n_features:
                break
            places = np.append([-1] * self.n_held, np.argsort(ordering))
            terms = np.argsort(places[features], kind="stable")
            factor = scipy.linalg.cholesky(
                gram[terms][:, terms].T, lower=True, overwrite_a=True, check_finite=False
            )
            solved = scipy.linalg.solve_triangular(
                factor, pair[terms], lower=True, check_finite=False
            )
            found[:] = np.bincount(features[terms], solved[:, 0] * solved[:, 1])
        return marginals


def _rows(
    result: Explanation, a: ArrayLike, b: ArrayLike, names: tuple[str, str]
) -> tuple[pd.DataFrame, Mask]:
    """Those of either side that have a target, and the sides among them as (2, rows)."""
    data = table_behind(result)
    if not np.shape(a) == np.shape(b) == (len(data),):
        data = result.data
    sides = np.array([result.checked_mask(mask, data.index) for mask in (a, b)])
    sides &= with_target(data, result.request.settings, result.output_names)
    for name, count in zip(names, sides.sum(axis=1).tolist(), strict=True):
        if count < FEWEST_ROWS:
            raise ShapleyError(
                f'Each side needs at least {FEWEST_ROWS} rows with a value for "{result.target}", '
                f'and "{name}" has {count}.'
            )
    return data[sides.any(axis=0)], sides[:, sides.any(axis=0)]


def _left_out(
    settings: Settings, data: pd.DataFrame, sides: Mask, without: Iterable[str]
) -> list[str]:
    asked = set()
    for name in [without] if isinstance(without, str) else map(str, without):
        if name not in settings.features and name not in settings.kept_columns:
            raise unknown("feature", name, [*settings.features, *settings.columns])
        asked.update(settings.features.get(name, [name]))
    return [name for name in settings.columns if name in asked or _separates(data[name], sides)]


def _separates(column: pd.Series, sides: Mask) -> bool:
    encoder = Encoder.of(column)
    first, second = (encoder(column[side]) for side in sides)
    return bool(
        _beyond(first, second, encoder.levels).all() or _beyond(second, first, encoder.levels).all()
    )


def _beyond(known: Floats, values: Floats, levels: int) -> Mask:
    """Which values are a level that `known` lacks, or lie outside its range."""
    present = known[~np.isnan(known)]
    if levels:
        inside = np.isin(values, present)
    else:
        inside = (values >= present.min(initial=np.inf)) & (values <= present.max(initial=-np.inf))
    return ~np.where(np.isnan(values), len(present) < len(known), inside)


def _warnings(game: MakeUp, names: tuple[str, str]) -> list[str]:
    model, (a, b), (first, second) = game.model, game.sides, names
    truth, found = model.truth[:, game.output], []

    def sets_apart(reference: Mask, others: Mask) -> bool:
        own, other = truth[reference], truth[others]
        return not varies(own[:, None]) or bool(np.ptp(other) and _beyond(own, other, 0).all())

    if sets_apart(a, b):
        remedy = "Choose the sides" if sets_apart(b, a) else "Swap the sides, or choose them"
        return [
            f'The target itself sets "{first}" apart, so its rows cannot show what the columns '
            f"account for. {remedy} by other columns."
        ]
    outside = {
        name: np.average(_beyond(values[a], values[b], encoder.levels), weights=model.weights[b])
        for (name, encoder), values in zip(model.encoders.items(), model.values, strict=True)
    }
    extrapolated = "so the split between make-up and the rest is partly a guess."
    if far := [name for name, fraction in outside.items() if fraction > OUTSIDE + 2 / a.sum()]:
        far.sort(key=lambda name: -outside[name])
        also = f" (likewise {quoted(far[1:], 3)})" if far[1:] else ""
        found.append(
            f'The sides overlap poorly: {percent(outside[far[0]])} of "{second}" have a value of '
            f'"{far[0]}" beyond those of "{first}"{also}, {extrapolated}'
        )
    elif _told_apart(game) > APART:
        found.append(
            f"The sides hardly overlap: the columns nearly tell them apart, {extrapolated}"
        )
    if a.sum() < model.basis.size:
        swap = " The larger side makes the better reference." if b.sum() > a.sum() else ""
        rows = counted(int(a.sum()), "row")
        found.append(f'"{first}" has only {rows} to learn these columns from.{swap}')
    return found


def _told_apart(game: MakeUp) -> float:
    """The adjusted R² of a regression of the side on the terms, with both sides counting alike."""
    (first, second), model = game.moments, game.model
    shift = (second.means - first.means) / 2
    spread = (first.gram / first.size + second.gram / second.size) / 2 + np.outer(shift, shift)
    rows = 4 / (1 / game.sides.sum(axis=1)).sum()
    if rows < 2 * model.basis.size:  # any two sides could be told apart
        return 0.0
    fitted = shift @ np.linalg.solve(spread + model.penalty / len(model.data), shift)
    return float(1 - (1 - fitted) * rows / (rows - model.basis.size))
