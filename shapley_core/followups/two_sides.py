"""The rows of two sides, one after the other: two segments, or the training table and new rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from shapley_core.data import roles
from shapley_core.data.columns import kind_of, level_names
from shapley_core.data.outcome import target_in, weights_in
from shapley_core.data.times import ROW_ORDER, STRETCH, clock
from shapley_core.errors import ShapleyError
from shapley_core.explanation import Choice, Explanation
from shapley_core.followups import replay
from shapley_core.followups.clusters import few_events_allowance
from shapley_core.presentation.side_choice import file_names, table_behind
from shapley_core.refit.scoring import blocks_of
from shapley_core.request import Settings
from shapley_core.support.arrays import Floats, Ints, Mask
from shapley_core.theory.intervals import margin_of_gap

FEWEST_ROWS = 3
NAMES = "A", "B"


@dataclass(frozen=True, eq=False)
class TwoSides:
    """Both sides' rows, with arrays by row. A row on both is there twice, in one cluster."""

    result: Explanation
    output: int
    names: tuple[str, str]
    data: pd.DataFrame
    is_second: Mask
    truth: Floats  # NaN where it is not known
    weights: Floats
    origins: Ints  # each row's place in its table; new rows count on from the training table
    are_files: bool

    @classmethod
    def of(
        cls,
        result: Explanation,
        a: ArrayLike | None = None,
        b: ArrayLike | None = None,
        output: Choice = None,
        names: tuple[str, str] = NAMES,
    ) -> "TwoSides":
        """The rows in two masks that count for anything. Without masks, those of the two files."""
        replay.check_rows(result)
        request, output = result.request, result.output_index(output)
        if a is None and b is None and request.rows is not None:
            tables = [request.table, result.data]
            origins = [np.arange(len(tables[0])), len(tables[0]) + np.arange(len(tables[1]))]
            names = file_names(request) if names == NAMES else names
        elif a is None or b is None:
            raise ShapleyError(
                "Give both sides, each as true or false by row. Only a run with rows= can do "
                "without: it compares the training table with those rows."
            )
        else:
            table = table_behind(result)
            table = table if np.shape(a) == np.shape(b) == (len(table),) else result.data
            origins = [np.flatnonzero(result.checked_mask(mask, table.index)) for mask in (a, b)]
            tables = [table.iloc[rows] for rows in origins]
        truth = [target_in(t, request.settings, result.output_names)[:, output] for t in tables]
        weights = np.concatenate([weights_in(table, request.settings) for table in tables])
        is_second = np.arange(len(weights)) >= len(tables[0])
        rows = _stacked(*tables), is_second, np.hstack(truth), weights, np.hstack(origins)
        return cls(result, output, names, *rows, a is None).among(weights > 0)

    def among(self, kept: Mask) -> "TwoSides":
        if kept.all():
            return self
        return replace(
            self,
            data=self.data[kept],
            is_second=self.is_second[kept],
            truth=self.truth[kept],
            weights=self.weights[kept],
            origins=self.origins[kept],
        )

    def with_target(self) -> "TwoSides":
        """The rows whose target is known. Raises unless each side has a few."""
        known = self.among(~np.isnan(self.truth))
        for name, count in zip(self.names, known.counts, strict=True):
            if count < FEWEST_ROWS:
                raise ShapleyError(
                    f"Each side needs at least {FEWEST_ROWS} rows with a value for "
                    f'"{self.result.target}", and "{name}" has {count}.'
                )
        return known

    @property
    def settings(self) -> Settings:
        return self.result.request.settings

    @cached_property
    def masks(self) -> Mask:
        """The sides as (2, rows)."""
        return np.array([~self.is_second, self.is_second])

    @property
    def counts(self) -> list[int]:
        return self.masks.sum(axis=1).tolist()

    @cached_property
    def shares(self) -> Floats:
        """The weights as (2, rows), of which each side's add up to one."""
        return self.masks * self.weights / (self.masks @ self.weights)[:, None]

    @cached_property
    def clusters(self) -> list[Ints]:
        """How rows come and go together in another sample: by group, by time, or alone."""
        settings, found = self.settings, []
        stretch = STRETCH + (settings.series or "")
        units = [name for name in settings.hold_out_by if name != stretch]
        if units and set(units) <= set(self.data):
            found.append(roles.group_codes([[self.data[name]] for name in units]))
        time = settings.time or settings.series or ""
        if time and (time in self.data or time == ROW_ORDER):
            blocks = self._stretches(clock(self.data, time) if time in self.data else self.origins)
            if self.freedom(blocks):  # or a side is one moment, and its shock is what is sought
                found.append(blocks)
        return found or [self.origins]

    def gap_range(self) -> tuple[float, float]:
        """The margin of the gap in means, and the shift from the gap to the middle of its range."""
        (margin,) = margin_of_gap(self.truth[:, None], self.shares, self.clusters)
        shift, extra = self.allowance
        return float(np.hypot(margin, extra)), shift

    @cached_property
    def allowance(self) -> tuple[float, float]:
        """For a class, the shift and the added margin that give a side at 0% a range."""
        if not (self.result.has_classes and np.isin(self.truth, (0, 1)).all()):  # or predictions
            return 0.0, 0.0
        return few_events_allowance(self.truth, self.shares, self.clusters)

    def freedom(self, blocks: Ints) -> int:
        """The degrees of freedom of the side that has fewer blocks."""
        return min(len(np.unique(blocks[side])) for side in self.masks) - 1

    def _stretches(self, times: np.ndarray) -> Ints:
        """Blocks of time. Sides that are periods each get their own."""
        first, second = (times[side] for side in self.masks)
        if first.max() > second.min() and second.max() > first.min():
            return blocks_of(len(times), None, times)[1]
        first, second = (blocks_of(len(own), None, own)[1] for own in (first, second))
        return np.append(first, first.max() + 1 + second)


def _stacked(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """One table under the other, with the first's kinds of column."""
    columns = {}
    for name, above in first.items():
        below = second.get(name)
        if below is None or below.isna().all():
            below = above.iloc[:0].reset_index(drop=True).reindex(range(len(second)))
        if kind_of(above) == "category" and above.dtype != below.dtype:
            above, below = level_names(above), level_names(below)
        columns[name] = pd.concat([above, below], ignore_index=True)
    return pd.DataFrame(columns)
