"""Whether rows of the second side have their like on the first, and on which columns."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from shapley_core.data.columns import Encoder, kind_of
from shapley_core.data.times import is_time
from shapley_core.errors import ShapleyError, unknown
from shapley_core.followups.additive import Additive, in_blocks
from shapley_core.followups.refits import Refits
from shapley_core.followups.two_sides import TwoSides
from shapley_core.presentation import overlap as words
from shapley_core.request import Settings
from shapley_core.support.arrays import Floats, Mask
from shapley_core.theory.measures import varies

POOR, HOPELESS = 0.25, 2 / 3  # of the second side, that has no like on the first
FOLDS = 5
ROWS_PER_STRAY = 500  # of the first side, for each further one that may lie among the second alone
IMPLIED, MOST_IMPLIED = 0.9, 3  # the R² of a column on the others, and how many may be left out
POOLED = 0.05  # of the rows, that may be in levels without a term of their own


class NoOverlap(ShapleyError):
    """Sides that cannot be compared while `column` is among those held equal."""

    def __init__(self, message: str, column: str) -> None:
        super().__init__(message)
        self.column = column


@dataclass(frozen=True, eq=False)
class Overlap:
    """The two sides on all columns but those left out."""

    sides: TwoSides
    left_out: list[str]
    implied: tuple[str, ...] = ()  # also left out, as the first side has no variation of their own

    @classmethod
    def checked(cls, sides: TwoSides, without: Iterable[str]) -> "Overlap":
        """Leave out the columns that define the sides. Raise if they still cannot be compared."""
        _check_target(sides)
        asked, columns = columns_named(sides.settings, without), sides.settings.columns
        found = cls(sides, [c for c in columns if c in asked or _separates(sides.data[c], sides)])
        while found.are_periods and found.obstacle and is_time(sides.data[found.obstacle]):
            found = cls(sides, [*found.left_out, found.obstacle])  # it only says when
        for name, fraction in found.outside.items():
            if found.exceeds(fraction, HOPELESS):
                raise NoOverlap(words.of_no_overlap(sides.names, name, fraction), name)
        fewer = found
        while fewer.is_poor and len(fewer.implied) < MOST_IMPLIED and fewer.most_implied:
            fewer = cls(sides, found.left_out, (*fewer.implied, fewer.most_implied))
        if found.exceeds(found.unmatched, HOPELESS) and fewer.is_poor:
            name = found.most_telling
            raise NoOverlap(words.of_no_match(sides.names, name, found.unmatched), name)
        return found if fewer.is_poor else fewer

    @cached_property
    def are_periods(self) -> bool:
        """Whether the sides are two files, or lie apart in some date."""
        dates = (column for _, column in self.sides.data.items() if kind_of(column) == "date")
        return self.sides.are_files or any(_separates(column, self.sides) for column in dates)

    @cached_property
    def features(self) -> dict[str, list[str]]:
        return {
            name: kept
            for name, columns in self.sides.settings.features.items()
            if (kept := [c for c in columns if c not in (*self.left_out, *self.implied)])
        }

    def regression(self, *, straight: bool = False, pooled: bool = False) -> Additive:
        """A regression of the target, which learns from the first side or from both."""
        sides, features = self.sides, list(self.features.values())
        weights = np.array(sides.counts) @ sides.shares
        return Additive(
            sides.data,
            sides.data,
            sides.truth,
            weights,
            features,
            straight=straight,
            learns_from=None if pooled else sides.masks[0],
        )

    @cached_property
    def model(self) -> Additive:
        return self.regression()

    @cached_property
    def side_penalty(self) -> Floats:
        """The penalty that suits a regression of the side on the model's terms."""
        side = self.sides.is_second.astype(float)
        return self.model.penalty_for(self.model.products(self.model.weights, side[:, None]))

    @cached_property
    def is_beyond(self) -> Mask:
        """Which rows have a value that the first side lacks, as (columns, rows)."""
        model, first = self.model, self.sides.masks[0]
        columns = zip(model.values, model.encoders.values(), strict=True)
        found = [_beyond(values[first], values, encoder.levels) for values, encoder in columns]
        return np.array(found, bool).reshape(model.values.shape)

    @cached_property
    def outside(self) -> dict[str, float]:
        """By column, the part of the second side that is beyond the first. The largest is first."""
        fractions = zip(self.model.encoders, self.is_beyond @ self.sides.shares[1], strict=True)
        return dict(sorted(fractions, key=lambda pair: -pair[1]))

    @cached_property
    def unmatched(self) -> float:
        """The part of the second side that looks more like its own than the first ever does.

        Each row is scored by a regression of the side that did not see it.
        """
        refits, (first, _) = self._of_side, self.sides.masks
        if not (self.features and self.sides.freedom(refits.blocks)):
            return 0.0
        centres = np.vecdot(refits.coefficients, refits.term_means(self.model.weights))
        scores = self.model.fitted(refits.coefficients.T) - centres
        scores = scores[np.arange(len(scores)), 1 + refits.blocks]
        highest = np.sort(scores[first])[-2 - first.sum() // ROWS_PER_STRAY]
        return float(self.sides.shares[1] @ (scores > highest))

    @cached_property
    def _of_side(self) -> Refits:
        folds, side = in_blocks(self.sides.clusters[0], FOLDS), self.sides.is_second.astype(float)
        return Refits.by_block(self.model, folds, side, self.model.weights, self.side_penalty)

    def exceeds(self, fraction: float, limit: float) -> bool:
        """Whether a fraction passes a limit by more than small sides could by chance."""
        first, second = self.sides.counts
        return fraction > limit + 4 / first + 1 / second

    @property
    def is_poor(self) -> bool:
        return self.exceeds(self.unmatched, POOR)

    @property
    def obstacle(self) -> str | None:
        """The column that does most for a poor overlap, if it is poor."""
        far = (name for name, fraction in self.outside.items() if self.exceeds(fraction, POOR))
        return next(far, self.most_telling if self.is_poor else None)

    def moves(self, fit: Refits) -> Floats:
        """Each term's mean on the second side less that on the first, as (refits, terms)."""
        first, second = map(fit.term_means, self.sides.shares)
        return second - first

    @property
    def most_telling(self) -> str:
        """The column that does most to tell the sides apart."""
        by_term = self.moves(self._of_side) * self._of_side.coefficients
        parts = np.bincount(self.model.columns, by_term[0])
        return list(self.model.encoders)[parts.argmax()]

    @cached_property
    def most_implied(self) -> str | None:
        """The number that moved most, if on the first side it all but follows from the others.

        Such is a price by a list that has changed. No row shows what it does at the same others.
        """
        model = self.model
        numbers = [at for at, encoder in enumerate(model.encoders.values()) if not encoder.levels]
        if not numbers or self.sides.counts[0] < 2 * model.basis.size:
            return None
        lines = model.columns.searchsorted(numbers)  # a number's first term
        spreads = model.gram[lines, lines]
        at = int(np.argmax(np.square(self.moves(self._of_side)[0, lines]) / (spreads + 1)))
        others = model.columns != numbers[at]
        cross, gram = model.gram[others, lines[at]], (model.gram + model.penalty)[others]
        explained = cross @ np.linalg.solve(gram[:, others], cross)
        return list(model.encoders)[numbers[at]] if explained > IMPLIED * spreads[at] else None

    @property
    def warnings(self) -> list[str]:
        names, (first, second), model = self.sides.names, self.sides.counts, self.model
        found = [words.of_implied(names, self.implied)] if self.implied else []
        if far := {name: part for name, part in self.outside.items() if self.exceeds(part, POOR)}:
            found.append(words.of_far_values(names, far))
        elif self.is_poor:
            found.append(words.of_poor_match(names, self.most_telling, self.unmatched))
        if first < model.basis.size:
            found.append(words.of_few_rows(names[0], first, could_swap=second > first))
        for (name, encoder), part in zip(model.encoders.items(), model.basis.parts, strict=True):
            if len(encoder.codes) > part.size:
                shares = self.sides.data[name].value_counts(normalize=True)
                if shares.iloc[part.size :].sum() > POOLED:
                    found.append(words.of_pooled_levels(name, len(encoder.codes), part.size))
        return found


def columns_named(settings: Settings, names: Iterable[str]) -> list[str]:
    """The columns of these features, or these columns themselves."""
    found = []
    for name in [names] if isinstance(names, str) else map(str, names):
        if name not in settings.features and name not in settings.kept_columns:
            raise unknown("feature", name, [*settings.features, *settings.columns])
        found += settings.features.get(name, [name])
    return found


def _check_target(sides: TwoSides) -> None:
    def sets_apart(own: Floats, other: Floats) -> bool:
        return not varies(own[:, None]) or bool(np.ptp(other) and _beyond(own, other, 0).all())

    first, second = (sides.truth[side] for side in sides.masks)
    if sets_apart(first, second):
        raise ShapleyError(words.of_target(sides.names, could_swap=not sets_apart(second, first)))


def _separates(column: pd.Series, sides: TwoSides) -> bool:
    encoder = Encoder.of(column)
    first, second = np.split(encoder(column), sides.counts[:1])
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
