"""Each row's best change, and combinations that no row has, in words."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from shapley_core.data.columns import kind_of, to_numbers
from shapley_core.data.combinations import Clash
from shapley_core.errors import quoted
from shapley_core.explanation import Explanation
from shapley_core.presentation.clock import cells_of
from shapley_core.presentation.numbers import in_percent
from shapley_core.presentation.units import Units
from shapley_core.request import Request
from shapley_core.support.arrays import Floats, Ints
from shapley_core.support.words import counted, left_to_right, shortened

CHANGE, GAIN = "best change", "gain"
NO_CHANGE = "none"
ASSOCIATIONS = "These are the model's associations, not known effects: test them first."
TIED = "Similar rows hardly differ in {names}, so the table cannot show such a change by itself."
WITHIN_NOISE = "With all else as it is, any gain from {names} is within noise."
MOST_CLASHES = 2


@dataclass(frozen=True, eq=False)
class Proposals:
    result: Explanation
    output: int
    lower: bool  # whether a lower prediction is better
    idle: dict[str, str]  # why a changeable column offers nothing: TIED or WITHIN_NOISE
    changes: list[tuple[str, Any]]  # each column and new value that some row gains from
    chosen: Ints  # each row's best of those; -1 for none
    then: Floats  # its prediction after that; NaN for none

    def gains(self, worth: str | None = None) -> Floats:
        """How far each prediction moves as a table shows it, or for one unit times a column."""
        units = Units.of(self.result, self.output)
        now, then = map(units.levels, (self.result.predictions[:, self.output], self.then))
        gains = np.abs(then - now)
        return gains / units.scale * to_numbers(self.result.data[worth]) if worth else gains

    def ranked(self, rows: Ints, worth: str | None = None) -> Ints:
        """The rows from the most to gain down. Those without a change come last."""
        return rows[np.argsort(-self.gains(worth)[rows], kind="stable")]

    def title(self, worth: str | None) -> str:
        verb, units = "lowers" if self.lower else "raises", Units.of(self.result, self.output)
        times = f", times {self.result.request.shown(worth)}" if worth else ""
        return f"Rows where one change {verb} {units} most{times}"

    def texts(self, rows: Ints) -> np.ndarray:
        """Each row's change in words, such as "plan → yearly" or "price down to $70"."""
        request, found = self.result.request, np.full(len(rows), NO_CHANGE, object)
        for number, (name, value) in enumerate(self.changes):
            places = np.flatnonzero(self.chosen[rows] == number)
            shown, new = shortened(request.shown(name)), cells_of(request, name)(value)
            found[places] = left_to_right(f"{shown} → {new}")
            if kind_of(request.table[name]) == "number" and request.table[name].nunique() > 2:
                falls = to_numbers(self.result.data[name].iloc[rows[places]]) > value
                ways = [left_to_right(f"{shown} {way} to {new}") for way in ("up", "down")]
                found[places] = np.array(ways, object)[falls.astype(int)]
        return found

    def table(self, rows: Ints, worth: str | None = None) -> dict[str, np.ndarray]:
        """The columns that a shortlist gains."""
        columns, then = {CHANGE: self.texts(rows)}, self.then[rows]
        if self.result.has_classes:
            columns |= {"% then": in_percent(then), f"{GAIN} in points": self.gains()[rows]}
        else:
            levels = Units.of(self.result, self.output).levels(then)
            columns |= {"then": levels, GAIN: self.gains()[rows]}
        return columns | ({self.name_of(worth): self.gains(worth)[rows]} if worth else {})

    def name_of(self, worth: str) -> str:
        return f"{GAIN} × {self.result.request.shown(worth)}"

    def overview(self, rows: Ints) -> str:
        """How many of these rows have a change, the commonest, and the columns that offer none."""
        verb, units = "lowers" if self.lower else "raises", Units.of(self.result, self.output)
        with_change, total = rows[self.chosen[rows] >= 0], counted(len(rows), "row")
        sentences = [f"No change is shown to {verb[:-1]} {units} for these rows."]
        if len(with_change):
            counts = pd.Series(self.texts(with_change)).value_counts()
            sentences = [
                f"For {len(with_change):,} of {total}, a change that similar rows have {verb} "
                f"{units} by more than noise.",
                f"The commonest is {counts.index[0]}, for {counts.iloc[0]:,}.",
            ]
        for why in dict.fromkeys(self.idle.values()):
            names = (
                self.result.request.shown(name) for name in self.idle if self.idle[name] == why
            )
            sentences.append(why.format(names=quoted(names, 4)))
        return " ".join(sentences)


def worth_columns(result: Explanation) -> list[str]:
    """The columns of amounts by which a gain can be multiplied."""
    settings = result.request.settings
    names = dict.fromkeys([*settings.weight_columns, *settings.columns])
    amounts = (result.data[name] for name in names if name in result.data)
    return [
        str(column.name)
        for column in amounts
        if kind_of(column) == "number" and column.nunique() > 2 and column.min() >= 0
    ]


def of_clashes(request: Request, clashes: list[Clash]) -> str:
    """Warns of a changed row's combinations that no row has. Empty if there are none."""
    if not clashes:
        return ""

    def side(clash: Clash, at: int) -> str:
        name = clash.names[at]
        low, high = map(cells_of(request, name), request.table[name].iloc[list(clash.spans[at])])
        return shortened(request.shown(name)) + (
            f" = {low}" if low == high else f" from {low} to {high}"
        )

    by_change: dict[str, list[Clash]] = {}
    for clash in clashes:
        by_change.setdefault(side(clash, 0), []).append(clash)
    sentences = []
    for changed, own in by_change.items():
        beside = " or with ".join(side(clash, 1) for clash in own[:MOST_CLASHES])
        if rest := [request.shown(clash.names[1]) for clash in own[MOST_CLASHES:]]:
            beside += f", nor with this row's {quoted(rest, 6)}"
        sentences.append(f"No row has {changed} together with {beside}.")
    return left_to_right(
        f"{' '.join(sentences)} The models saw nothing like it, so the new prediction is a guess."
    )
