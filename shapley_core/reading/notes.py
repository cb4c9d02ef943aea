"""What the reader tells the person about their file."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from shapley_core.errors import quoted
from shapley_core.support.words import counted, shortened

MOST_NOTES = 100


@dataclass
class Notes:
    remarks: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    choices: dict[str, dict[str, str]] = field(default_factory=dict)  # by setting, then by column
    odd_codes: dict[str, list[float]] = field(default_factory=dict)  # labelled outliers, by column
    suspect_markers: list[float] = field(default_factory=list)
    doubted_codes: list[list[Any]] = field(default_factory=list)  # each doubt, code and columns
    blanked: dict[str, Counter[str]] = field(default_factory=dict)  # cells by marker, then column
    units: dict[str, str] = field(default_factory=dict)  # by column, like the variable labels
    labels: dict[str, str] = field(default_factory=dict)

    def add(self, sentence: str, *, doubt: bool = False) -> None:
        (self.doubts if doubt else self.remarks).append(one_line(sentence))

    def doubt(self, sentence: str) -> None:
        self.add(sentence, doubt=True)

    def take(self, later: "Notes") -> None:
        for name, held in vars(later).items():
            own = getattr(self, name)
            setattr(self, name, own + held if isinstance(held, list) else own | held)

    def chose(self, setting: str, column: str, value: str) -> None:
        self.choices.setdefault(setting, {})[column] = value

    def chose_unit(self, column: str, units: list[str], mixed: bool) -> None:
        self.chose("unit", column, " ".join(sorted(units)))
        self.units[column] = "" if mixed else units[0]
        percent, check = " (12% is 12)" * (units == ["%"]), "; check that they are all in one unit"
        dropped = f"dropped {shown(units)} and kept the numbers as written"
        self.add(f'"{column}": {dropped}{percent}{check * mixed}.', doubt=mixed)

    def chose_zone(self, column: str, zone: str) -> None:
        self.chose("zone", column, zone)
        self.add(f'"{column}": kept the time on the clock, and dropped its offset from UTC.')

    def moved_to_zone(self, column: str, zone: str) -> None:
        self.chose("zone", column, zone)
        self.add(f'"{column}" was brought to the time zone of the training table.')

    def left_out(self, names: list[str]) -> None:
        if names:
            self.doubt(f"Left out {quoted(names)}, whose cells are not numbers, dates or text.")

    def chose_sheet(self, noun: str, name: str, names: list[str]) -> None:
        if others := [other for other in names if other != name]:
            self.add(f'Read {noun} "{name}"; set the sheet to read another: {quoted(others)}.')

    def as_attrs(self) -> dict[str, Any]:
        blanked = [
            f"Read {marks} as missing in {shown(cells)} ({counted(cells.total(), 'cell')})."
            for marks, cells in self.blanked.items()
        ]
        doubts = _bounded(self.doubts, "doubts")
        notes = _bounded([*self.remarks, *map(one_line, blanked)], "notes") + doubts
        codes = {"suspect_markers": self.suspect_markers, "doubted_codes": self.doubted_codes}
        names = {"units": self.units, "labels": self.labels}
        return {"notes": notes, "doubts": doubts, **codes, **names}


def _bounded(sentences: list[str], noun: str) -> list[str]:
    rest = len(sentences) - MOST_NOTES
    return sentences[:MOST_NOTES] + ([f"{rest:,} more {noun} are not listed."] if rest > 0 else [])


def one_line(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def shown(cells: Iterable[object], most: int = 5) -> str:
    """Cells for a message: quoted, few and short."""
    return quoted((shortened(str(cell), 60) for cell in cells), most)
