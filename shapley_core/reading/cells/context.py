"""What is known about a table when its columns are typed."""

from dataclasses import dataclass

from shapley_core.reading.cells.spellings import Spellings
from shapley_core.reading.notes import Notes
from shapley_core.reading.options import ReadingOptions
from shapley_core.reading.precedent import Precedent


@dataclass
class Context:
    options: ReadingOptions
    notes: Notes
    samples: list[Spellings]  # a part of each column, to settle ambiguities
    separator: str | None
    earlier: Precedent
