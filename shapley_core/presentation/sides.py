"""Two sides of a table in words, with figures that visibly add up."""

from dataclasses import dataclass, fields
from typing import TypedDict

import numpy as np
import pandas as pd
from scipy.special import ndtri

from shapley_core.data.columns import DAY, EPOCH, kind_of, level_name, to_numbers
from shapley_core.errors import ShapleyError, quoted
from shapley_core.explanation import Explanation
from shapley_core.presentation.clock import written
from shapley_core.presentation.numbers import (
    MISSING,
    apportioned,
    figure,
    in_unit,
    percent,
    plain,
    signed,
)
from shapley_core.presentation.units import Ratio, Units
from shapley_core.support.arrays import Floats
from shapley_core.support.words import in_sentence, listed
from shapley_core.theory.intervals import NORMAL_95

# What is compared, and the lines of a decomposition that are no feature.
AVERAGES, TOTALS, PREDICTIONS = "averages", "totals", "predictions"
N_ROWS, COMBINED, SAME_MAKE_UP = "number of rows", "columns in combination", "at the same make-up"
NOT_PROOF = (
    "It is the effect of the side itself only if the sides were assigned at random, or nothing "
    "that matters is missing."
)


class JointPart(TypedDict):
    """The part of some features that go so closely together that they must be read as one."""

    features: list[str]
    shown: list[str]  # the features, as people call them
    amount: float
    margin: float
    is_offset: bool  # whether their own parts go opposite ways


@dataclass(frozen=True)
class Sides:
    """What a decomposition's frame holds in its `attrs`, as plain data. The reference is first."""

    kind: str
    names: list[str]
    means: list[float]  # or totals
    counts: list[int]
    units: list[str]
    features: list[str]
    labels: dict[str, str]  # of lines, with their averages on each side
    gap_margin: float
    gap_shift: float  # to the middle of its range from the gap, and likewise from the last amount
    make_up_margin: float
    joint_parts: list[JointPart]
    left_out: list[str]  # columns
    warnings: list[str]

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Sides":
        names, attrs = [field.name for field in fields(cls)], getattr(frame, "attrs", {})
        if set(names) <= set(attrs) and frame.index[-1:].isin([SAME_MAKE_UP, COMBINED]).any():
            sides, amounts = cls(**{name: attrs[name] for name in names}), frame["amount"]
            (first, second), in_order = sides.means, list(frame.index[sides.of_features])
            adds_up = abs(first + amounts.sum() - second) <= 1e-9 * sum(abs(amounts), abs(first))
            if adds_up and in_order == sides.features:
                return sides
        raise ShapleyError(
            "This needs the whole frame that followups.decompose gave, in its order."
        )

    @property
    def of_features(self) -> slice:
        """Where the features stand among the frame's lines."""
        first = int(self.kind == TOTALS)
        return slice(first, first + len(self.features))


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
        """Round the steps so that they add up to `total`, or to the whole way."""
        return apportioned(steps, self.end - self.start if total is None else total, self.decimals)

    def level(self, value: float) -> str:
        return self.units.fixed_level(value, self.decimals)

    def effect(
        self, value: float, margin: float = 0, shift: float = 0, *, short: bool = False
    ) -> str:
        """Write an amount ± its margin, or with a range whose middle lies `shift` away."""
        if not (margin > 0 and round(shift, self.decimals)):
            return self.units.fixed_effect(value, self.decimals, margin, short=short)
        ends = np.clip(value + shift + np.array([-margin, margin]), min(value, -1), max(value, 1))
        return self.with_range(value, *ends, short=short)

    def with_range(self, value: float, low: float, high: float, *, short: bool = False) -> str:
        """Write "+33.0 points (+28.1 to +37.9)"."""
        ends = (self.effect(end).removesuffix(f" {self.units.unit}") for end in (low, high))
        return "{} ({} to {})".format(self.effect(value, short=short), *ends)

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


def label_of_sizes(result: Explanation, sizes: Floats) -> str:
    """What a total is the sum over, with its amount on both sides."""
    settings = result.request.settings
    name = f"total {result.request.shown(settings.per)}" if settings.per else N_ROWS
    first, second = (plain(size, 7 if size % 1 == 0 else 4) for size in sizes)
    return f"{'weighted ' if settings.weights else ''}{name}: {first} → {second}"


def rounded_split(frame: pd.DataFrame) -> tuple[Rounding, float, float, float]:
    """The rounding, and the rounded parts of the number of rows, their make-up and the rest."""
    sides, amounts = Sides.of(frame), frame["amount"].to_numpy()
    rounding = Rounding(Units.restored(*sides.units), sides.means[0], amounts)
    first, last = sides.of_features.start, len(amounts) - (sides.kind != PREDICTIONS)
    groups, parts = np.split(amounts, [first, last]), np.zeros(3)
    used = [at for at, group in enumerate(groups) if len(group)]
    parts[used] = rounding.parts(np.array([groups[at].sum() for at in used]))
    return rounding, parts[0], parts[1], parts[2]


def of_decomposition(frame: pd.DataFrame) -> dict[str, str]:
    """The gap and its parts, by their headings."""
    sides, (rounding, rows, make_up, rest) = Sides.of(frame), rounded_split(frame)
    (first, second), margin = sides.names, margins_of(frame)[-1]
    ends, gap = np.array([rounding.start, rounding.end]), rounding.end - rounding.start

    def chance(amount: float, margin: float) -> str:
        return " It may be chance." if abs(amount + sides.gap_shift) <= margin else ""

    if sides.kind == TOTALS:
        size, _, sizes = sides.labels[N_ROWS].rpartition(": ")
        growth = f" ({signed(100 * gap / ends[0], 2)}%)" if ends.min() > 0 and gap else ""
        lines = {
            "The gap": f"A total of {rounding.between(ends, (first, second))[:-1]}{growth}.",
            size[0].upper() + size[1:]: (
                f"{rounding.effect(rows)}. That is the gap to expect from size alone "
                f'({sizes}), at the average of "{first}".'
            ),
        }
    else:
        between = rounding.between(ends, (first, second), sides.gap_margin, sides.gap_shift)
        lines = {"The gap": between + chance(gap, sides.gap_margin)}
    if sides.kind == PREDICTIONS:
        behind = _of_features(frame, rounding) or ["No one column clearly accounts for it."]
        return {"Average prediction": lines["The gap"], "Why": " ".join(behind)}
    expected = (
        f"{rounding.effect(make_up, sides.make_up_margin)}. That is the gap to expect from the "
        f'columns alone, if they counted for "{second}" as they do for "{first}".'
    )
    return lines | {
        "Different make-up": " ".join([expected, *_of_features(frame, rounding)]),
        SAME_MAKE_UP.capitalize(): (
            f"{rounding.effect(rest, margin, sides.gap_shift)}.{chance(rest, margin)} This is what "
            f"these columns cannot account for. {NOT_PROOF}"
        ),
    }


def _of_features(frame: pd.DataFrame, rounding: Rounding) -> list[str]:
    """Sentences that name the largest part, and the features whose parts must be read as one."""
    sides, sentences = Sides.of(frame), []
    joint = sides.joint_parts
    alone = frame.iloc[sides.of_features].drop([f for part in joint for f in part["features"]])
    names = [*(_few_names(part["shown"]) for part in joint), *map(sides.labels.get, alone.index)]
    amounts = np.append([part["amount"] for part in joint], alone["amount"])
    margins = np.append([part["margin"] for part in joint], margins_of(alone))
    if not names:
        return []
    largest, strictness = np.abs(amounts).argmax(), ndtri(1 - 0.025 / len(names)) / NORMAL_95
    is_clear = abs(amounts[largest]) > strictness * margins[largest]  # even as the largest of many
    is_against = amounts[largest] * amounts.sum() < 0
    opening = f"The largest part{' goes the other way, and' * int(is_against)} is from"
    if is_clear and largest >= len(joint):
        sentences.append(f"{opening} {names[largest]}.")
    for at, part in enumerate(joint):
        start = f"Take {names[at]} as one"
        if is_clear and at == largest:
            start = f"{opening} {names[at]}, taken as one"
        sentences.append(
            f"{start}: {rounding.effect(part['amount'], part['margin'])}. These columns go closely "
            f"together, so their separate parts {'offset each other and ' * part['is_offset']}can "
            "mislead."
        )
    return sentences


def with_partners(labels: dict[str, str], joint: list[JointPart]) -> dict[str, str]:
    """Labels that name the features to read as one, for whoever sees only the figure."""
    labels = labels.copy()
    for part in joint:
        for at, name in enumerate(part["features"]):
            partners = part["shown"][:1] if at else part["shown"][1:]
            # With no-break spaces, so that a figure wraps the label before the bracket.
            labels[name] += f" (read\xa0with\xa0{_few_names(partners, 2)})"
    return labels


def _few_names(names: list[str], most: int = 4) -> str:
    """Write "a, b, c and 4 more"."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return listed(list(map(in_sentence, names)))


def of_opposed_total(growth: float) -> str:
    return (
        f"These are averages. The total went the other way, by {signed(100 * growth, 2)}%, as "
        f"there are {'more' if growth > 0 else 'fewer'} rows. If that is what counts, compare the "
        "totals."
    )


def of_method(frame: pd.DataFrame) -> str:
    sides = Sides.of(frame)
    rows = f"From the {sides.counts[1]:,} and {sides.counts[0]:,} rows"
    sentences = [f'{rows} with a target. The reference is "{sides.names[0]}".']
    if sides.kind == PREDICTIONS:
        sentences = [f"{rows}. Without the target, this shows only how the model responds."]
    if sides.kind == TOTALS:
        sentences.append("Ranges take the number of rows as given.")
    if sides.left_out:
        sentences.append(f"Left out: {quoted(sides.left_out)}.")
    if np.isnan(sides.gap_margin):
        sentences.append("There are no ranges, as one side lies within a single group.")
    return " ".join(sentences)


def decomposition_table(frame: pd.DataFrame) -> pd.DataFrame:
    """The parts between the two averages or totals, for a spreadsheet."""
    sides = Sides.of(frame)
    units = Units.restored(*sides.units)
    end = {TOTALS: "total", PREDICTIONS: f"predicted {units.average}"}.get(
        sides.kind, units.average
    )
    ends = [
        pd.DataFrame({"amount": mean}, [f"{end} for {name}"])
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
