"""Text whose cells are separated by spaces, or stand at fixed positions."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from shapley_core.reading.grid import Record

WORD = re.compile(r'"((?:[^"\\]|\\.|"")*)"(?!\S)|(\S+)')
NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")
CROWDED = re.compile(r"[\d.]+ +-?[\d.]*\.\d|^[\d.]+ +[\d.]+ +[\d.]{1,2}$|\d  +-?\d")
NO_PROSE = re.compile(r'"|  |(^|\s)-?[\d.,]*\d\.?(\s|$)')
ASIDE = re.compile(r"[-=_+| ]*$|\s*#")  # empty lines, rules and comments
EDGE_LINES = 20  # titles and remarks are no further than this from an end
SAMPLED_LINES = 500
WIDEST_LINE = 50_000

Splitter = Callable[[str], list[str]]


@dataclass
class Block:
    """The lines from `first` to `last` split into `width` cells."""

    split: Splitter
    first: str
    last: str
    width: int


def spaced_records(lines: list[str], insist: bool) -> list[Record] | None:
    """The lines split at spaces, or None if they form no table in this way."""
    table = [line for line in lines if not ASIDE.match(line)]
    if not table or not (insist or any(map(NO_PROSE.search, table[len(table) // 2 :]))):
        return None
    counts = [len(_words(line)) for line in table]
    most, start = max(counts), lines.index(table[0])
    if counts[0] == 1 and lines[start + 1 : start + 2] == table[1:2] and not insist:
        words = table[-1].split()  # under one name, "Route 66" and "12 Elm Road" are single cells
        if not re.search('"|  ', table[-1]) and not all(map(NUMBER.fullmatch, words)):
            return None
    if most > 1 and counts[0] >= most - 1 and set(counts[1:]) <= {most}:
        return _records(lines, Block(_words, table[0], table[-1], most))
    block = _fixed_width(table) or _even(table, _words) or _even(table, _phrases)
    if block is None and insist:
        block = Block(_words, table[0], table[-1], most)
    return _records(lines, block) if block else None


def _even(table: list[str], split: Splitter) -> Block | None:
    sizes = [len(split(line)) for line in table]
    usual = Counter(sizes).most_common(1)[0][0]
    full = [line for line, size in zip(table, sizes, strict=True) if size == usual]
    even = usual > 1 and len(full) >= 0.75 * len(table)
    return Block(split, full[0], full[-1], usual) if even else None


def _words(line: str) -> list[str]:
    if '"' not in line:
        return line.split()
    return [re.sub(r'["\\]"', '"', quoted) or bare for quoted, bare in WORD.findall(line)]


def _phrases(line: str) -> list[str]:
    return re.split(r"\s{2,}|\t", line.strip())


def _records(lines: list[str], block: Block) -> list[Record]:
    """Split the lines. One outside the block is one cell, unless a header or an uneven row."""
    start, stop = lines.index(block.first), len(lines) - lines[::-1].index(block.last)

    def cells(index: int, line: str) -> list[str]:
        if index == start - 1 and len(names := _words(line.lstrip("# "))) == block.width:
            return names
        if ASIDE.match(line):
            return [line]
        if start <= index < stop:
            return block.split(line)
        if len(_phrases(line)) == block.width:
            return _phrases(line)
        words = _words(line)
        numbers = sum(bool(NUMBER.fullmatch(word)) for word in words)
        unnamed_first = index == start - 1 and len(words) == block.width - 1
        return words if numbers * 2 >= len(words) or unnamed_first else [line]

    return [(index + 1, cells(index, line)) for index, line in enumerate(lines)]


def _fixed_width(table: list[str]) -> Block | None:
    """The block whose columns are cut where every line of the table has a space."""
    width = max(map(len, table)) + 1
    if (
        width > WIDEST_LINE
        or any("\t" in line for line in table)
        or not any("  " in line for line in table)
    ):
        return None
    start = min(EDGE_LINES, len(table) // 4)
    stop = len(table) - start
    occupied = _occupied(table[start:stop], width)
    gaps = [(left[1], right[0]) for left, right in pairwise(_runs(occupied))]
    kept_open = [gap for gap in gaps if gap[1] - gap[0] > 1] or gaps

    def take(line: str) -> bool:
        more = occupied | _occupied([line], width)
        if fits := not any(more[low:high].all() for low, high in kept_open):
            occupied[:] = more
        return fits

    while start and take(table[start - 1]):
        start -= 1
    while stop < len(table) and take(table[stop]):
        stop += 1
    sample = table[start:stop][:SAMPLED_LINES]
    cuts = _cuts(_runs(occupied), sample)

    def split(line: str) -> list[str]:
        cells = [line[low:high].strip() for low, high in pairwise([0, *cuts, width])]
        return [c[1:-1] if c[:1] == c[-1:] == '"' else c for c in cells] if '"' in line else cells

    columns = list(zip(*map(split, sample), strict=True))
    crowded = max(sum(bool(CROWDED.search(cell)) for cell in cells) for cells in columns)
    filled = sum(cells.count("") * 2 < len(cells) for cells in columns)
    if filled < 2 or crowded * 4 > len(sample):
        return None
    return Block(split, table[start], table[stop - 1], len(columns))


def _occupied(lines: list[str], width: int) -> np.ndarray:
    """The positions at which some line has more than a space, or is within quotation marks."""
    occupied = np.zeros(width, bool)
    for first in range(0, len(lines), SAMPLED_LINES):
        part = [
            re.sub(r'"[^"]*"', lambda text: "x" * len(text[0]), line) if '"' in line else line
            for line in lines[first : first + SAMPLED_LINES]
        ]
        occupied |= (np.array(part, f"U{width}").view(np.uint32).reshape(-1, width) > 32).any(
            axis=0
        )
    return occupied


def _runs(occupied: np.ndarray) -> list[list[int]]:
    return np.flatnonzero(np.diff(occupied, prepend=False)).reshape(-1, 2).tolist()


def _cuts(runs: list[list[int]], sample: list[str]) -> list[int]:
    """The positions where columns start. A single space may lie within a cell: "Plot 12"."""
    parts = [[line[low:high].rstrip() for line in sample] for low, high in runs]
    filled = [sum(map(bool, row)) for row in zip(*parts, strict=True)]
    top = next(row for row, cells in enumerate(filled) if cells * 2 > max(filled))
    parts = [part[top:] for part in parts]
    numeric = [[bool(NUMBER.fullmatch(cell.strip())) for cell in part] for part in parts]
    has_header = not any(cells[0] and any(cells[1:]) for cells in numeric)
    # A run with only a name, or only values, sticks out of its neighbour on the ragged side.
    whole = [any(part[1:]) and bool(part[0] or not run) for run, part in enumerate(parts)]

    def belongs_to_next(run: int) -> bool:
        if whole[run] or run + 1 == len(runs) or not (whole[run + 1] or belongs_to_next(run + 1)):
            return False
        width = runs[run + 1][1] - runs[run + 1][0]
        pairs = list(zip(parts[run], parts[run + 1], strict=True))
        flush_right = all(len(following) in (0, width) for _, following in pairs)
        touches = all(following[:1].strip() for own, following in pairs if own)
        return runs[run + 1][0] - runs[run][1] == 1 and flush_right and touches

    def starts_column(run: int) -> bool:
        if runs[run][0] - runs[run - 1][1] > 1:
            return True
        if not has_header:
            return any(numeric[run - 1] + numeric[run])
        return (whole[run] or belongs_to_next(run)) and not belongs_to_next(run - 1)

    return [runs[run][0] for run in range(1, len(runs)) if starts_column(run)]
