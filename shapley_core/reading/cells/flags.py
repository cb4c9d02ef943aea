"""The letters that official statistics set beside numbers: 12.3 p for provisional, and so on."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from shapley_core.reading.cells.numbers import Numbers
from shapley_core.reading.cells.spellings import MISSING_AMONG_VALUES, Spellings, matches
from shapley_core.reading.cells.strays import FEW_VALUES, STRAY_FRACTION
from shapley_core.reading.notes import Notes, shown

# Not k, m, g or t, which would be thousands, millions or units.
FLAG = (
    r"[bcdefinprsuvz]{1,3}|@?[A-FPR]|[(\[][a-zA-Z]{1,3}[)\]]"
    r"|[*†‡#§]+|[ᵃ-ᶻʳˢ]+|[¹²³⁴-⁹]\)?|\[\d\d?\]"  # footnotes
)
FLAGGED = rf"^(?P<amount>[-−]?(?:0|[1-9][\d,.' \x{{a0}}]*?|0?[.,]\d+)%?) ?(?P<flag>{FLAG})$"
LIKE_A_CODE = r"^(\d{1,3}[a-z]+|\d+[A-Z]|\d+(nd|rd))$"  # a house, a seat or a rank
FLAGGED_BLANK = r"^:( ?@?[a-zA-Z]{1,3})?$"


def has_flags(column: Spellings) -> bool:
    """Whether the column leaves little doubt that its table is one with flags."""
    flagged = matches(column.texts, FLAGGED) & ~matches(column.texts, LIKE_A_CODE)
    marked = flagged.any() or matches(column.texts, FLAGGED_BLANK).any()
    return bool(marked and Numbers(column.texts).readable.any())


def without_flags(
    column: Spellings, missing: np.ndarray, insist: bool, others: list[Spellings], notes: Notes
) -> Spellings:
    if not (flagged := matches(column.texts, FLAGGED) & ~missing).any():
        return column
    parts = pc.extract_regex(column.texts, FLAGGED)
    bare = pc.if_else(flagged, parts.field("amount"), column.texts)
    readable = Numbers(bare).readable
    flagged &= readable
    strays = column.rows(~readable & ~missing & ~matches(bare, MISSING_AMONG_VALUES))
    varied = len(bare.filter(readable).unique()) > FEW_VALUES
    if not flagged.any() or strays > (STRAY_FRACTION * column.rows(~missing) if varied else 0):
        return column
    plausible = not matches(column.texts.filter(flagged), LIKE_A_CODE).all()
    has_plain = (readable & ~flagged).any()
    sure = matches(column.texts, FLAGGED_BLANK).any() or (
        (plausible or has_plain) and any(has_flags(c) for c in others if c.name != column.name)
    )
    if not (sure or (plausible and has_plain and (varied or insist))):
        return column
    flags = parts.field("flag").filter(flagged).unique()
    mend = "" if sure else "; set its type to category if they are part of the values"
    notes.add(
        f'"{column.name}": dropped the flags {shown(flags)} and kept the numbers, as in '
        f"{shown(column.listed(flagged, 1))}{mend}.",
        doubt=not sure,
    )
    return replace(column, texts=pc.if_else(flagged, bare, column.texts))
