"""A comparison of two sides, as a page shows it and as a report, a workbook or slides carry it."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from shapley_core.presentation import sides
from shapley_core.presentation.sides import Sides


@dataclass(frozen=True, eq=False)
class Comparison:
    parts: pd.DataFrame  # from followups.decompose
    subgroups: pd.DataFrame | None = None  # from followups.subgroups

    @property
    def sides(self) -> Sides:
        return Sides.of(self.parts)

    @property
    def title(self) -> str:
        return 'Why "{1}" differs from "{0}"'.format(*self.sides.names)

    @property
    def lines(self) -> dict[str, str]:
        """The findings by their headings. The first is the gap itself."""
        return sides.of_decomposition(self.parts)

    @property
    def warnings(self) -> list[str]:
        return self.sides.warnings

    @property
    def method(self) -> str:
        return sides.of_method(self.parts)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The numbers for a spreadsheet, by name. Each has its labels in its first columns."""
        return {"decomposition": sides.decomposition_table(self.parts)}


def comparisons_in(frames: Iterable[pd.DataFrame]) -> list[Comparison]:
    """Each frame from `decompose`, with any from `subgroups` that follows it."""
    found: list[Comparison] = []
    for frame in [frames] if isinstance(frames, pd.DataFrame) else frames:
        if found and "level" in getattr(frame, "columns", ()):
            found[-1] = Comparison(found[-1].parts, frame)
        else:
            Sides.of(frame)  # raises for any other frame
            found.append(Comparison(frame))
    return found
