"""What stands between the cells of a text file."""

import re
from collections import Counter

import pyarrow as pa

from shapley_core.reading.cells.numbers import ANY_NUMBER
from shapley_core.reading.cells.spellings import matches

SEPARATORS = "\t|;,"  # the less usual a mark is within cells, the earlier it stands
SAMPLED_CELLS = 2_000
QUOTED = re.compile(r'"[^"]*"|(?<=["\n\t|;,])"[^"]*$')  # a long cell runs past the sampled lines
WIDE_GAP = re.compile(r"[^\s,;|]  +[^\s,;|]")


def unquoted(lines: list[str]) -> list[str]:
    """The lines without their quoted parts, which say nothing about the separator."""
    return QUOTED.sub("x", "\n".join(lines)).replace('"', "").split("\n")


def likeliest_mark(lines: list[str]) -> str:
    present = [mark for mark in SEPARATORS if any(mark in line for line in lines)]
    if len(present) < 2:
        return present[0] if present else ","

    def merit(mark: str) -> tuple[float, ...]:
        counts = Counter(line.count(mark) for line in lines if mark in line)
        cells = [cell for line in lines[::-1] for cell in line.split(mark)][:SAMPLED_CELLS]
        numbers = _numbers([cell.strip() for cell in cells]) / len(cells)
        unspaced = sum(not cell.startswith(" ") for cell in cells) / len(cells)
        # A separator is in the header too, which decimal commas are not, and as often in each line.
        return counts.total(), max(counts.values()), mark == "\t", numbers, unspaced

    return max(present, key=merit)


def may_be_spaced(lines: list[str], mark: str) -> bool:
    """Whether spaces could be what separates the cells, though some lines hold this mark."""
    lines = [line for line in lines if not line.startswith("#")]
    marked = [line for line in lines if mark in line]
    if len(marked) * 2 <= len(lines):
        return True
    if mark == "\t":
        # some tabs are doubled, or stand where the other cells have spaces
        first = [line.split(mark)[0].strip() for line in marked]
        words = [word for cell in first[1:] for word in cell.split()]
        even = len({len(line.split()) for line in lines[:-1] or lines}) == 1  # the last may be cut
        only_tabs = not any(" " in line.strip() for line in lines)
        doubled = only_tabs and len({line.count(mark) for line in lines}) > 1
        numeric = _numbers(words) >= 0.8 * len(words) > 0
        return even and numeric and (doubled or not _numbers(first))
    if any(WIDE_GAP.search(line) for line in lines if mark not in line):
        return sum(bool(WIDE_GAP.search(line)) for line in marked) * 2 > len(marked)
    # Decimal commas, under a header that has none.
    words = [word for line in marked for word in line.split() if mark in word]
    spaced = all(" " in line.strip() for line in lines)
    return spaced and _numbers(words) == len(words) and not any(w.endswith(mark) for w in words)


def _numbers(cells: list[str]) -> int:
    return int(matches(pa.array(cells, pa.string()), ANY_NUMBER).sum())
