"""Headers of several rows, as survey tools and statistics offices write them."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from shapley_core.reading.cells.dates import DATE
from shapley_core.reading.cells.spellings import matches
from shapley_core.reading.grid import Grid
from shapley_core.reading.layout.footer import is_rule
from shapley_core.reading.layout.header import YEAR
from shapley_core.reading.layout.survey import EDGE_ROWS, Kind, Survey
from shapley_core.reading.notes import Notes, shown

MOST_HEADER_ROWS = 4
SAMPLED_ROWS = 1_000
FEW_ROWS = 8  # too few to tell that a word is foreign to its column
LONGEST_UNIT = 18
FILLER = re.compile(  # written under a question that has no parts
    r"(?i)(open.ended\s|offene\s|open\s)?(response|antwort|réponse|respuesta|r[ei]sposta|reactie)"
    r"(\s(ouverte|abierta|aperta|aberta))?"
)


def stacked_header(
    grid: Grid, survey: Survey, top: int, told: bool, notes: Notes
) -> tuple[range, list[str]]:
    """The rows of the header that takes in row `top`, and the names that they make together."""
    first, last, sure, fillers = top, top, True, set[str]()

    def rows(start: int) -> list[list[str]]:
        return [_padded(grid, row, survey.width) for row in range(start, last + 1)]

    while not told and first and last - first + 1 < MOST_HEADER_ROWS:
        if grid.after_gap[first] or not _spans_over(
            rows(first - 1), grid.extents[first - 1], survey
        ):
            break
        first -= 1
    while last - first + 1 < MOST_HEADER_ROWS and last + 2 < min(len(grid), top + EDGE_ROWS):
        below = _Evidence.of(grid, survey, rows(first), last + 1)
        if is_rule(grid, last + 1) or not below.is_header(first < last, told):
            break
        last, fillers = last + 1, fillers | below.fillers
        sure &= bool(below.labels or below.known_filler or (below.spans and below.blank))
    if first == last:
        return range(top, top + 1), grid.row(top)
    names = _joined(rows(first), fillers)
    example = next((f", as in {shown([name])}" for name in names if " - " in name), "")
    mend = "" if sure else f"; set the header row to {grid.lines[top]} if only that is the header"
    place = grid.place(range(first, last + 1))
    notes.add(f"Made the names from {place} together{example}{mend}.", doubt=not sure)
    return range(first, last + 1), names[: grid.extents[first : last + 1].max()]


def _padded(grid: Grid, row: int, width: int) -> list[str]:
    cells = [re.sub(r"^Unnamed: \d+_level_\d+$", "", cell) for cell in grid.row(row)]
    return (cells + [""] * width)[:width]


def _joined(rows: list[list[str]], fillers: set[str]) -> list[str]:
    """The names that rows make together. A blank over a name continues the head to its left."""
    paths: list[list[str]] = []
    for position, own in enumerate(zip(*rows, strict=True)):
        path = list(own)
        for level in range(len(rows) - 1):
            if own[level]:
                break
            if position and any(own[level + 1 :]) and any(paths[-1][level + 1 :]):
                path[level] = paths[-1][level]
        paths.append(path)
    return [_name(path, fillers) for path in paths]


def _name(path: list[str], fillers: set[str]) -> str:
    parts: dict[str, str] = {}
    for part in filter(None, path):
        if not (parts and (part in fillers or FILLER.fullmatch(part))):
            parts.setdefault(re.sub(r"[\s_]", "", part).casefold(), part)  # StartDate, Start Date
    return " - ".join(parts.values())


def _spans_over(rows: list[list[str]], extent: int, survey: Survey) -> bool:
    """Whether the first row holds heads over groups of the next one's names, and is no title."""
    heads, names = rows[0], _joined(rows[1:], set())
    starts = [position for position, head in enumerate(heads) if head]
    if not starts or starts == [0] or extent > survey.width or heads[starts[0]].endswith(":"):
        return False
    if heads[0].startswith("#"):
        return False
    widths = np.diff([*starts, len(heads)])
    joined = _joined(rows, set())
    resolved = len(set(joined) - {""}) - len(set(names) - {""})
    repeats = sum(map(bool, names)) - len(set(names) - {""})
    if min(resolved, repeats) > (1 if heads[0] else 0):
        return True
    if matches(pa.array(heads), DATE).any() or widths.max() < 2:
        return False
    if any(head and not name for head, name in zip(heads, names, strict=True)):
        return all(a != b for a, b in zip(joined[starts[0] :], names[starts[0] :], strict=True))
    remarks = any(re.search(r":|\d", head) for head in heads if not YEAR.fullmatch(head))
    return len(starts) > 1 and widths.min() > 1 and not remarks


@dataclass
class _Evidence:
    """What the cells of the row under a header say about its being a part of that header."""

    spans: int = 0  # cells under a head that continues from the left
    blank: bool = False  # where the data never are, as under "Respondent ID"
    labels: int = 0  # words, or years, over numbers or dates
    foreign: int = 0  # words over a column of a few other words
    options: int = 0  # the one word or number that a column under a spanning head is about
    questions: int = 0
    data: int = 0  # cells like those below them
    known_filler: bool = False
    unnamed_only: bool = True  # it only names columns that have no name yet
    fillers: frozenset[str] = frozenset()

    @classmethod
    def of(cls, grid: Grid, survey: Survey, header: list[list[str]], row: int) -> "_Evidence":
        found, fit = cls(), survey.fit(row)
        heads, names, cells = header[-1], _joined(header, set()), _padded(grid, row, survey.width)
        continues = [
            bool(
                p
                and cells[p]
                and cells[p - 1]
                and any(heads[:p])
                and heads[p] in ("", heads[p - 1])
            )
            and not (len(header) > 1 and any(upper[p] for upper in header[:-1]) and not heads[p])
            for p in range(survey.width)
        ]
        found.spans = sum(continues)
        if fit.values and not found.spans:
            return cls(data=fit.values)
        body, foreign = np.arange(row + 1, len(grid))[:SAMPLED_ROWS], Counter[str]()
        for position, cell in enumerate(cells):
            below = Counter(grid.column(position, body).to_pylist())
            blanks, spanned = below.pop("", 0), any(continues[position : position + 2])
            if not cell or cell == heads[position]:
                found.blank |= bool(names[position]) and not blanks
                continue
            found.unnamed_only &= not names[position]
            if fit.kinds[position] in (Kind.NUMBER, Kind.DATE, Kind.TRUTH):
                is_year = YEAR.fullmatch(cell) and not any(map(YEAR.fullmatch, below))
                found.labels += bool(spanned and is_year)
                found.options += spanned and cell.isdigit()
                found.data += not (spanned and cell.isdigit())
            elif cell in below:
                found.options += spanned and len(below) == 1
                found.data += not (spanned and len(below) == 1)
            elif fit.kinds[position] == Kind.TEXT:
                found.known_filler |= bool(FILLER.fullmatch(cell))
                found.questions += bool(len(cell) > LONGEST_UNIT or re.search("[?\uff1f]", cell))
                if survey.typed[position]:
                    found.labels += 1
                elif len(body) >= FEW_ROWS and len(below) * 2 <= below.total():
                    found.foreign += 1
                    foreign[cell] += not spanned
        found.fillers = frozenset(word for word, columns in foreign.items() if columns > 1)
        return found

    def is_header(self, stacked: bool, told: bool) -> bool:
        """Whether the row joins the header. A row of units is skipped, to keep names short."""
        if self.data:
            return False
        signs = self.labels + self.foreign
        if self.known_filler and (self.blank or self.spans or signs > 1):
            return True
        if self.spans and (self.labels > 1 or (self.blank and self.labels + self.options)):
            return True
        if told:
            return False
        if stacked:  # pandas gives the name of the row labels a line of its own
            return self.unnamed_only or bool(self.spans and signs > 1)
        if self.foreign and signs > 1 and (self.spans or self.blank or self.fillers):
            return True
        return (signs > 1 and self.questions > 1) or bool(
            self.labels and self.questions * 2 >= signs
        )
