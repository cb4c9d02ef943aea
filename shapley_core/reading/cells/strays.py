"""Cells that do not fit their column: missing markers, and text among numbers or dates."""

from collections import Counter
from enum import IntEnum

import numpy as np

from shapley_core.errors import ShapleyError
from shapley_core.reading.cells.spellings import MISSING_AMONG_VALUES, Spellings, among, matches
from shapley_core.reading.notes import Notes, shown
from shapley_core.support.words import counted

STRAY_FRACTION = 0.05  # up to this fraction of text among values is read as missing
MENTIONED_FRACTION = 0.2  # up to this fraction the column stays text, with a doubt
FEW_CELLS = 3
FEW_VALUES = 10  # so few different values lose nothing as categories, such as 1, 2, 3, "4+"


class Insist(IntEnum):
    """Why a column's type is known before its cells are seen."""

    NO = 0
    AS_BEFORE = 1  # it has that type in the table that this file follows
    AS_TOLD = 2


def fits(column: Spellings, readable: np.ndarray, missing: np.ndarray) -> bool:
    """Whether so little other text stands among the values that it can be read as missing."""
    strays = column.rows(~readable & ~missing & ~matches(column.texts, MISSING_AMONG_VALUES))
    varied = np.count_nonzero(readable) > FEW_VALUES
    return strays <= (STRAY_FRACTION * (strays + column.rows(readable)) if varied else 0)


def holds(
    column: Spellings,
    kind: str,
    readable: np.ndarray,
    missing: np.ndarray,
    insist: Insist,
    notes: Notes,
) -> bool:
    """Whether the column is one of numbers (or dates), given which cells read as such."""
    if not readable.any() and insist != Insist.AS_TOLD:
        if missing.all():
            note_missing(column, missing, notes)
        return bool(missing.all())
    stray = ~readable & ~missing
    stray[stray] = ~matches(column.texts.filter(stray), MISSING_AMONG_VALUES)
    strays, values = column.rows(stray), column.rows(readable)
    cells = f"{counted(strays, 'cell')} of other text ({shown(column.listed(stray))})"
    if strays and not values:
        raise ShapleyError(
            f'"{column.name}" cannot be read as {kind}s: it holds only cells such as '
            f"{shown(column.listed(stray, 3))}. Choose another type for it."
        )
    if strays and not insist:
        fraction = strays / (strays + values)
        if not fits(column, readable, missing):
            if fraction <= MENTIONED_FRACTION or (strays <= FEW_CELLS and strays < values):
                notes.doubt(
                    f'"{column.name}" holds {kind}s and {cells}, so it is kept as text; '
                    f"set its type to {kind} to read those cells as missing."
                )
            return False
        notes.doubt(
            f'"{column.name}" holds {kind}s and {cells}, read as missing; '
            "mend the file, or set the column's type to category to keep them."
        )
    elif strays:
        sentence = f'"{column.name}" holds {kind}s and {cells}, read as missing.'
        notes.add(sentence, doubt=insist == Insist.AS_BEFORE)
    note_missing(column, ~readable & ~stray, notes)
    return True


def note_missing(column: Spellings, missing: np.ndarray, notes: Notes) -> None:
    if (marked := missing & ~among(column.texts, ("",))).any():
        markers = shown(sorted(column.listed(marked)))
        notes.blanked.setdefault(markers, Counter())[column.name] = column.rows(marked)
