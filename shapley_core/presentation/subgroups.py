"""For whom two sides differ at the same make-up, in words."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from shapley_core.errors import ShapleyError
from shapley_core.presentation.sides import Rounding
from shapley_core.presentation.units import Ratio, Units
from shapley_core.support.words import counted

COLUMNS = ["feature", "level", "rows", "amount", "low", "high"]
NEARLY_ALL = 0.7  # of the remainder
OPPOSED = 0.15  # of the subgroup's amount, that must go the other way to be called so


@dataclass(frozen=True)
class Profile:
    """The remainder in each band of one column."""

    column: str
    shown: str  # the column, as people call it
    labels: list[str]
    rows: list[list[int]]  # of the reference, and of the other side
    amounts: list[float]
    margins: list[float]
    stands_out: list[bool]  # whether a band is part of the subgroup
    shares: list[float]  # of the second side's weight


@dataclass(frozen=True)
class Subgroups:
    """What the frame of subgroups holds in its `attrs`, as plain data."""

    names: list[str]
    units: list[str]
    n_tested: int  # columns
    profiles: list[Profile]  # of the columns found, or else of the most important one

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Subgroups":
        attrs = getattr(frame, "attrs", {})
        if "profiles" in attrs:
            profiles = [Profile(**profile) for profile in attrs["profiles"]]
            found = [profile.column for profile in profiles if any(profile.stands_out)]
            if (
                list(frame["feature"]) == np.repeat(found, 2).tolist()
                and frame.index.is_monotonic_increasing
            ):
                return cls(**attrs | {"profiles": profiles})
        raise ShapleyError(
            "This needs the whole frame that followups.subgroups gave, in its order."
        )

    @property
    def rounding(self) -> Rounding:
        sizes = [np.abs(each.amounts) + each.margins for each in self.profiles]
        return Rounding(Units.restored(*self.units), 0, np.hstack(sizes).max(keepdims=True))


def of_subgroups(frame: pd.DataFrame, *, per_row: bool = False) -> str:
    """Where the remainder lies. `per_row` is for a reader who has just seen totals."""
    about = Subgroups.of(frame)
    if not about.n_tested:
        return "There are too few rows to tell whether that is alike everywhere."
    if frame.empty:
        tested = f"any of the {about.n_tested:,} columns" if about.n_tested > 1 else "the column"
        return (
            "It is alike everywhere, as far as these rows show: it does not clearly vary with "
            f"{tested} tested. A slight or rare exception could be missed."
        )
    rounding, sentences = about.rounding, []

    def amount(line: pd.Series) -> str:
        return rounding.with_range(*line[["amount", "low", "high"]]) + " on average" * per_row

    for at, profile in enumerate(about.profiles):
        inside, rest = frame.iloc[2 * at], frame.iloc[2 * at + 1]
        start = f"It also varies with {profile.shown}, and is largest where that"
        if not at:
            start = f"{_opening(inside, rest, profile, len(frame) == 2)} where {profile.shown}"
        rows = f'{counted(inside["rows"], "row")} of "{about.names[1]}"'
        sentences.append(
            f"{start} is {inside['level']}: {amount(inside)}, in {rows}. "
            f"Elsewhere it is {amount(rest)}."
        )
    return " ".join(sentences)


def _opening(inside: pd.Series, rest: pd.Series, profile: Profile, is_alone: bool) -> str:
    is_clear, is_rest_clear = (line["low"] * line["high"] > 0 for line in (inside, rest))
    if is_clear and is_rest_clear and -rest["amount"] / inside["amount"] > OPPOSED:
        return "It goes both ways, and is largest"
    share = np.dot(profile.shares, profile.stands_out)
    own, others = share * abs(inside["amount"]), (1 - share) * abs(rest["amount"])
    if is_alone and is_clear and not is_rest_clear and own > NEARLY_ALL * (own + others):
        return "As far as these rows show, all of it lies"
    return "It is largest"


def subgroups_table(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame in the units that the sentences have, for a spreadsheet."""
    about = Subgroups.of(frame)
    units = Units.restored(*about.units)
    unit = "percent" if isinstance(units, Ratio) else units.unit
    table = frame.assign(**{name: units.effects(frame[name]) for name in COLUMNS[3:]})
    amount = f"amount, in {unit}" if unit else "amount"
    return table.rename(columns={"rows": f"rows of {about.names[1]}", "amount": amount})
