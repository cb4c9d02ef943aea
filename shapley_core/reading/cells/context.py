"""What is known about a table when its columns are typed."""

from dataclasses import dataclass

from shapley_core.reading.cells.spellings import Spellings
from shapley_core.reading.notes import Notes
from shapley_core.reading.options import ReadingOptions
from shapley_core.reading.precedent import Precedent

MEANINGS = {".": "with a decimal point", ",": "with a decimal comma"}


@dataclass
class Context:
    options: ReadingOptions
    notes: Notes
    samples: list[Spellings]  # a part of each column, to settle ambiguities
    separator: str | None
    earlier: Precedent

    def followed(self, setting: str, name: str, proven: dict[str, set[str]]) -> str | None:
        """The earlier choice, unless some column proves that this file is written another way."""
        known = {other: own for other, own in proven.items() if own and other in self.earlier.types}
        agrees = all(self.earlier.choice(setting, other) in own for other, own in known.items())
        if choice := self.earlier.choice(setting, name) if agrees else None:
            self.notes.add(
                f'"{name}" was read {MEANINGS.get(choice, choice)}, as in the first table.'
            )
        return choice
