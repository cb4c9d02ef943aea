"""Two sides of a table in words, with figures that visibly add up."""

from dataclasses import dataclass, fields

import numpy as np
import pandas as pd

from shapley_core.data.columns import DAY, EPOCH, kind_of, level_name, to_numbers
from shapley_core.errors import ShapleyError, quoted
from shapley_core.explanation import Explanation
from shapley_core.presentation.clock import written
from shapley_core.presentation.numbers import MISSING, apportioned, cell, figure, in_unit, percent
from shapley_core.presentation.row_filter import RowFilter
from shapley_core.presentation.units import Ratio, Units
from shapley_core.support.arrays import Floats, Mask

SAME_MAKE_UP = "at the same make-up"


@dataclass(frozen=True)
class Sides:
    """What a decomposition's frame holds in its `attrs`, as plain data. The reference is first."""

    names: list[str]
    means: list[float]
    counts: list[int]
    units: list[str]
    labels: dict[str, str]  # of features, with their averages on each side
    gap_margin: float
    gap_shift: float  # to the middle of its range from the gap, and likewise from the last amount
    make_up_margin: float
    exact: bool  # else orderings were sampled
    left_out: list[str]  # columns
    warnings: list[str]

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Sides":
        names, attrs = [field.name for field in fields(cls)], getattr(frame, "attrs", {})
        if set(names) <= set(attrs) and list(frame.index[-1:]) == [SAME_MAKE_UP]:
            (first, second), amounts = attrs["means"], frame["amount"]
            if abs(first + amounts.sum() - second) <= 1e-9 * (abs(first) + amounts.abs().sum()):
                return cls(**{name: attrs[name] for name in names})
        raise ShapleyError(
            "This needs the whole frame that followups.decompose gave, in its order."
        )


class Rounding:
    """Two levels and the steps between them, all rounded to one place."""

    def __init__(self, units: Units, start: float, steps: Floats) -> None:
        largest = max(np.abs(steps).max(), abs(steps.sum()))
        self.units = units
        self.decimals = units.decimals(largest if largest > 1e-12 * abs(start) else abs(start))
        self.start, self.end = self.rounded(np.array([start, start + steps.sum()]))

    def rounded(self, levels: Floats) -> Floats:
        return levels.round(self.decimals)

    def parts(self, steps: Floats, total: float | None = None) -> Floats:
        """Rounded to add up to `total`, or to the whole way."""
        return apportioned(steps, self.end - self.start if total is None else total, self.decimals)

    def level(self, value: float) -> str:
        return self.units.fixed_level(value, self.decimals)

    def effect(
        self, value: float, margin: float = 0, shift: float = 0, *, short: bool = False
    ) -> str:
        """A range whose middle lies `shift` away, as for chances, is given by its ends."""
        if not (margin > 0 and round(shift, self.decimals)):
            return self.units.fixed_effect(value, self.decimals, margin, short=short)
        ends = np.clip(value + shift + np.array([-margin, margin]), min(value, -1), max(value, 1))
        low, high = (self.effect(end).removesuffix(f" {self.units.unit}") for end in ends)
        return f"{self.effect(value, short=short)} ({low} to {high})"

    def between(
        self, levels: Floats, names: tuple[str, str], margin: float = 0, shift: float = 0
    ) -> str:
        first, second = self.rounded(levels)
        of_first, of_second = (self.units.mean_level(self.level(at)) for at in (first, second))
        return (
            f'{of_second} for "{names[1]}" and {of_first} for "{names[0]}", '
            f"a gap of {self.effect(second - first, margin, shift)}."
        )


def averages_of(
    column: pd.Series | None, weights: Floats, effects: Floats, clock: str = "", unit: str = ""
) -> str:
    """What follows a feature's name: its two averages, or how often each side has one level.

    `weights` are (2, rows), and each side's add up to one. The level is the one that does most for
    the gap, going by the rows' `effects`: it may be one that has become rarer.
    """
    if column is None:
        return ""
    if kind_of(column) == "category":
        codes, levels = pd.factorize(column, use_na_sentinel=False)
        first, second = (np.bincount(codes, own) for own in weights)
        both = weights.mean(axis=0)
        sums = np.bincount(codes, both * (effects - both @ effects))
        parts = (second - first) * sums / np.maximum(first + second, 1e-300)
        is_choice = np.count_nonzero(first + second) > 2 and parts.any()  # of two, either tells all
        level = int((parts * np.sign(parts.sum()) if is_choice else second - first).argmax())
        name = MISSING if pd.isna(levels[level]) else level_name(levels[level])
        return f" = {name}: {percent(round(first[level], 9))} → {percent(round(second[level], 9))}"
    values = to_numbers(column)

    def average(own: Floats) -> str:
        if not own.any():
            return figure(np.nan)
        mean = own @ np.nan_to_num(values) / own.sum()
        if kind_of(column) == "date":
            return str((EPOCH + mean * DAY).date())
        if clock:
            return written(mean, clock, np.nanstd(values) / 20)
        return in_unit(figure(mean, 2, beside=float(np.nanstd(values))), unit, mean)

    return ": {} → {}".format(*map(average, weights * ~np.isnan(values)))


def rounding_of_gap(result: Explanation, output: int) -> Rounding:
    return Rounding(
        Units.of(result, output), result.base_values[output], result.values[0, :, output]
    )


def of_gap(result: Explanation, output: int) -> dict[str, str]:
    """The predicted gap, the actual one and the model's error, by their headings."""
    assert result.gap
    gap, rounding = result.gap, rounding_of_gap(result, output)
    lines = {"Predicted": rounding.between(np.array([rounding.start, rounding.end]), gap.names)}
    if np.isnan(gap.actual[:, output]).any():
        return lines
    lines["Actual"] = rounding.between(
        gap.actual[:, output], gap.names, gap.actual_margin[output], gap.actual_shift[output]
    )
    actual, predicted = (
        rounding.rounded(means[:, output]) for means in (gap.actual, gap.predicted)
    )
    if (predicted != [rounding.start, rounding.end]).any():
        lines["Actual"] += (
            " That is of the rows with a target, for which the predicted gap is "
            f"{rounding.effect(predicted[1] - predicted[0])}."
        )
    error, margin = np.diff(actual - predicted)[0], gap.error_margin[output]
    verdict = ""
    if np.isfinite(margin):
        missed = abs(error) > max(margin, 1.5 * 10.0**-rounding.decimals)
        verdict = " The model misjudges this gap." if missed else " That may be chance."
    return lines | {"The model's error": f"{rounding.effect(error, margin)}.{verdict}"}


def margins_of(frame: pd.DataFrame) -> Floats:
    return (frame["high"] - frame["low"]).to_numpy() / 2


def rounded_split(frame: pd.DataFrame) -> tuple[Rounding, float, float]:
    """With the part of the gap that is due to make-up, and the rest."""
    sides, amounts = Sides.of(frame), frame["amount"].to_numpy()
    rounding = Rounding(Units.restored(*sides.units), sides.means[0], amounts)
    if len(amounts) == 1:
        return rounding, 0.0, rounding.end - rounding.start
    make_up, rest = rounding.parts(np.array([amounts[:-1].sum(), amounts[-1]]))
    return rounding, make_up, rest


def of_decomposition(frame: pd.DataFrame) -> dict[str, str]:
    """The gap and its two parts, by their headings."""
    sides, (rounding, make_up, rest) = Sides.of(frame), rounded_split(frame)
    (first, second), margin = sides.names, margins_of(frame)[-1]

    def chance(amount: float, margin: float) -> str:
        return " It may be chance." if abs(amount + sides.gap_shift) <= margin else ""

    ends = np.array([rounding.start, rounding.end])
    return {
        "The gap": rounding.between(ends, (first, second), sides.gap_margin, sides.gap_shift)
        + chance(rounding.end - rounding.start, sides.gap_margin),
        "Different make-up": (
            f"{rounding.effect(make_up, sides.make_up_margin)}. That is the gap to expect from the "
            f'columns alone, if they counted for "{second}" as they do for "{first}".'
        ),
        SAME_MAKE_UP.capitalize(): (
            f"{rounding.effect(rest, margin, sides.gap_shift)}.{chance(rest, margin)} This is what "
            "these columns cannot account for, not a proof of any cause."
        ),
    }


def of_method(frame: pd.DataFrame) -> str:
    sides = Sides.of(frame)
    sentences = [
        f"From the {sides.counts[1]:,} and {sides.counts[0]:,} rows with a target. "
        f'The reference is "{sides.names[0]}": the models learn from it alone.'
    ]
    if sides.left_out:
        sentences.append(f"Left out, as defining the sides: {quoted(sides.left_out)}.")
    if not sides.exact:
        sentences.append("The features' bars are estimates; their sum is exact.")
    if np.isnan(sides.gap_margin):
        sentences.append("There are no ranges, as one side lies within a single group or period.")
    return " ".join(sentences)


def decomposition_table(frame: pd.DataFrame) -> pd.DataFrame:
    """For a spreadsheet: the parts, between the two averages."""
    sides = Sides.of(frame)
    units = Units.restored(*sides.units)
    ends = [
        pd.DataFrame({"amount": mean}, [f"{units.average} for {name}"])
        for name, mean in zip(sides.names, sides.means, strict=True)
    ]
    table = units.scale * pd.concat([ends[0], frame, ends[1]])
    if isinstance(units, Ratio):
        first, last = (units.levels(end.set_axis([str(units)], axis=1)) for end in ends)
        parts = frame.set_axis(["percent", "percent, low", "percent, high"], axis=1)
        table = pd.concat([first, units.effects(parts), last])
    return table.rename_axis(
        f"{units}, in {units.unit}" if units.unit else f"part of {units}"
    ).reset_index()


def table_behind(result: Explanation) -> pd.DataFrame:
    """The explained rows, with any that a split or a time leaves unexplained."""
    if result.rows is not None:
        return result.data
    return result.request.table if result.request.rows is None else result.request.rows


def masks_of(
    result: Explanation,
    output: int,
    these: RowFilter,
    those: RowFilter,
    *,
    explained_only: bool = False,
) -> tuple[Mask, Mask]:
    """The others, then these: over the whole table, unless a condition is on a prediction."""
    table = table_behind(result)
    is_plain = all(each.column in table for each in (*these.conditions, *those.conditions))

    def mask(row_filter: RowFilter) -> Mask:
        if explained_only or not is_plain:
            return row_filter.mask(result, output)
        return np.all(
            [each.holds_in(table[each.column]) for each in row_filter.conditions if each], 0
        )

    return mask(those) if those else ~mask(these), mask(these)


def names_of(result: Explanation, these: RowFilter, those: RowFilter) -> tuple[str, str]:
    """The others, then these. A side that is one value of a column is called by it."""
    table = table_behind(result)

    def name(row_filter: RowFilter, *, inside: bool) -> str:
        condition, *more = row_filter.conditions
        if not more and condition.column in table:
            column = table[condition.column]
            values = column[condition.holds_in(column) == inside].drop_duplicates()
            if len(values) == 1:
                return f"{condition.column} = {cell(values.iloc[0])}"
        return str(row_filter) if inside else "the rest"

    return name(those or these, inside=bool(those)), name(these, inside=True)


def defining_columns(result: Explanation, these: RowFilter, those: RowFilter) -> list[str]:
    """A condition that both sides have only narrows them."""
    differing = {condition.column for condition in set(these.conditions) ^ set(those.conditions)}
    return [name for name in result.request.settings.columns if name in differing]
