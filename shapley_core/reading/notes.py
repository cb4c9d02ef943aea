"""What the reader tells the person about their file."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from shapley_core.errors import quoted

MOST_NOTES = 100


@dataclass
class Notes:
    remarks: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    choices: dict[str, dict[str, str]] = field(default_factory=dict)  # by setting, then by column

    def add(self, sentence: str, *, doubt: bool = False) -> None:
        (self.doubts if doubt else self.remarks).append(one_line(sentence))

    def doubt(self, sentence: str) -> None:
        self.add(sentence, doubt=True)

    def chose(self, setting: str, column: str, value: str) -> None:
        self.choices.setdefault(setting, {})[column] = value

    def as_attrs(self) -> dict[str, list[str]]:
        doubts = _bounded(self.doubts, "doubts")
        return {"notes": _bounded(self.remarks, "notes") + doubts, "doubts": doubts}


def _bounded(sentences: list[str], noun: str) -> list[str]:
    rest = len(sentences) - MOST_NOTES
    if rest <= 0:
        return sentences
    return [*sentences[:MOST_NOTES], f"{rest:,} more {noun} are not listed."]


def one_line(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def shown(cells: Iterable[object], most: int = 5) -> str:
    """Cells for a message: quoted, few and short."""
    return quoted((text if len(text) <= 60 else text[:59] + "…" for text in map(str, cells)), most)
