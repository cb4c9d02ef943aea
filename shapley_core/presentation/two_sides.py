"""A comparison of two sides, as a page shows it and as a report, a workbook or slides carry it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import pandas as pd

from shapley_core.presentation import sides
from shapley_core.presentation.drift import listed_shifts, of_shifts, verdict_of
from shapley_core.presentation.sides import PREDICTIONS, TOTALS, Sides
from shapley_core.presentation.subgroups import of_subgroups, subgroups_table


@dataclass(frozen=True, eq=False)
class Comparison:
    parts: pd.DataFrame  # from followups.decompose
    subgroups: pd.DataFrame | None = None  # from followups.subgroups
    notes: tuple[str, ...] = ()  # sentences that follow the method
    drift: pd.DataFrame | None = None  # from followups.drift, if the sides are two files

    @property
    def sides(self) -> Sides:
        return Sides.of(self.parts)

    @property
    def title(self) -> str:
        first, second = self.sides.names
        if self.sides.kind == PREDICTIONS:
            return f'Why predictions for "{second}" differ from those for "{first}"'
        return f'Why "{second}" differs from "{first}"{" in total" * (self.sides.kind == TOTALS)}'

    @property
    def lines(self) -> dict[str, str]:
        """The findings by their headings. The first is the gap itself."""
        lines = sides.of_decomposition(self.parts)
        if self.subgroups is not None:
            lines["For whom"] = of_subgroups(self.subgroups, per_row=self.sides.kind == TOTALS)
        if self.drift is not None:
            listed, (count, rest) = listed_shifts(self.drift), of_shifts(self.drift)
            lines |= dict([verdict_of(self.drift), (count, " ".join([*listed, rest]).strip())])
        return lines

    @property
    def warnings(self) -> list[str]:
        return self.sides.warnings

    @property
    def method(self) -> str:
        return " ".join([sides.of_method(self.parts), *self.notes])

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The numbers for a spreadsheet, by name. Each has its labels in its first columns."""
        tables = {"decomposition": sides.decomposition_table(self.parts)}
        if self.subgroups is not None and len(self.subgroups):
            tables["subgroups"] = subgroups_table(self.subgroups)
        if self.drift is not None:
            tables["shifts"] = self.drift.rename_axis("column").reset_index()
        return tables


def comparisons_in(frames: Iterable[pd.DataFrame]) -> list[Comparison]:
    """Each frame from `decompose`, with any from `subgroups` and `drift` that follow it."""
    found: list[Comparison] = []
    for frame in [frames] if isinstance(frames, pd.DataFrame) else frames:
        if found and "profiles" in getattr(frame, "attrs", ()):
            found[-1] = replace(found[-1], subgroups=frame)
        elif found and "histograms" in getattr(frame, "attrs", ()):
            found[-1] = replace(found[-1], drift=frame)
        else:
            Sides.of(frame)  # raises for any other frame
            found.append(Comparison(frame))
    return found
