"""An axis for a column's own numbers or dates, which neither a skew nor an outlier flattens."""

from dataclasses import dataclass
from math import log10
from typing import Any, Self

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from shapley_core.data.columns import kind_of, to_numbers
from shapley_core.errors import ShapleyError
from shapley_core.plots import theme
from shapley_core.plots.zoom_ticks import add_zoom_ticks
from shapley_core.presentation.clock import ticks as clock_ticks
from shapley_core.presentation.clock import written
from shapley_core.presentation.numbers import log_ticks, plain
from shapley_core.request import Request
from shapley_core.support.arrays import Floats, Mask

EDGE = 0.005  # of the values at each end, and at least one, that may be outliers
FAR = 2  # times the span of the others, beyond them
FEWEST_VALUES = 10  # distinct ones, for a skew or an outlier


def within_reach(values: Floats) -> Mask:
    """A mask without the few outliers that would squeeze all else into a third of an axis."""
    known = np.sort(values[~np.isnan(values)])
    if len(np.unique(known)) < FEWEST_VALUES:
        return np.ones(len(values), bool)
    edge = max(1, int(EDGE * len(known)))
    low, high = known[edge], known[-1 - edge]
    reach = FAR * (high - low) or np.inf
    return ~((values < low - reach) | (values > high + reach))


def can_be_logarithmic(column: pd.Series) -> bool:
    if kind_of(column) != "number":
        return False
    values = to_numbers(column)
    return not (values < 0).any() and len(np.unique(values[values > 0])) > 1


def is_skewed(column: pd.Series) -> bool:
    """Whether a plain axis would crowd half of the values into its first tenth."""
    if not can_be_logarithmic(column) or column.nunique() < FEWEST_VALUES:
        return False
    values = to_numbers(column)
    values = values[within_reach(values) & (values > 0)]
    return bool(np.median(values) - values.min() < np.ptp(values) / 10)


@dataclass(frozen=True, eq=False)
class ValueAxis:
    column: pd.Series
    name: str
    unit: str
    clock: str  # how a column of times is written
    zero: float | None = None  # on a log axis, where 0 stands: a little left of the smallest value

    @classmethod
    def of(cls, column: pd.Series, request: Request, *, log: bool) -> Self:
        about = (say(column.name) for say in (request.shown, request.unit_of, request.clock_of))
        name, unit, clock = about
        if not log:
            return cls(column, name, unit, clock)
        if not can_be_logarithmic(column):
            raise ShapleyError(
                f'A log axis needs different numbers that are not negative, unlike "{column.name}".'
            )
        values = to_numbers(column)
        logs = np.log10(values[values > 0])
        return cls(column, name, unit, clock, float(logs.min() - np.ptp(logs) / 8))

    def place(self, values: Any) -> Any:
        if self.zero is None:
            return values
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.maximum(np.log10(np.asarray(values, float)), self.zero)

    def layout(self, note: str = "") -> dict[str, Any]:
        notes = ", ".join(filter(None, ["" if self.zero is None else "log axis", note]))
        name = self.name + f", in {self.unit}" * bool(self.unit) + f" ({notes})" * bool(notes)
        if kind_of(self.column) == "date" or self.column.isna().all():
            return {"title": {"text": theme.wrapped(name, 52)}}
        values = to_numbers(self.column)
        axis = theme.number_axis(name, values[within_reach(values)])
        if self.zero is None and self.clock:
            near = values[within_reach(values)]
            times = clock_ticks(np.nanmin(near), np.nanmax(near), self.clock)
            return axis | {"tickvals": list(times), "ticktext": list(times.values())}
        if self.zero is None:
            return axis | {"separatethousands": bool(self.column.max() >= 3_000)}  # spares years
        low, high = values[values > 0].min(), np.nanmax(values)
        ticks = [0.0] if (values == 0).any() else []
        ticks += [tick for tick in log_ticks(low, high) if low / 1.05 <= tick <= high * 1.05]
        return axis | {
            "tickvals": self.place(ticks).tolist(),
            "ticktext": [*map(self.label, ticks)],
        }

    def label(self, value: float) -> str:
        return written(value, self.clock, value / 100) if self.clock else plain(value)

    def add_zoom_ticks(self, figure: go.Figure) -> None:
        """Adds finer ticks to a figure that has this as its logarithmic x axis."""

        def between(low: float, high: float) -> dict[float, str]:
            return {log10(tick): self.label(tick) for tick in log_ticks(10**low, 10**high)}

        values = to_numbers(self.column)
        add_zoom_ticks(figure, "xaxis", np.log10(values[values > 0]), between)


def padded_range(values: Floats) -> list[float]:
    low, high = np.nanmin(values), np.nanmax(values)
    spare = (high - low) / 20 or 1
    return [float(low - spare), float(high + spare)]
