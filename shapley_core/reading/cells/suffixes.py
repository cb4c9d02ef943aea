"""What follows a number: a size (955.0K), a statistician's flag (12.3 p) or a unit (12 kg)."""

import re
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from shapley_core.reading.cells.context import Context
from shapley_core.reading.cells.numbers import CURRENCY, Numbers
from shapley_core.reading.cells.spellings import Spellings, matches
from shapley_core.reading.cells.strays import FEW_VALUES, fits
from shapley_core.reading.notes import shown
from shapley_core.support.words import words_in

SIZES = ("k tsd thousand", "m mn mln mio million", "b bn md mrd billion", "t tn trillion")
POWERS = {suffix: f"e{3 * n}" for n, names in enumerate(SIZES, 1) for suffix in names.split()}
SIZED = rf"(?i)^(?P<a>.*\d)[ \x{{a0}}]?(?P<suffix>{'|'.join(POWERS)})[.+]?(?P<b>[^\pL\d]*)$"
# Alone, m is metres, t is tonnes, 12B is a flat, and 293 K or 2700K is a temperature.
LIKE_A_SIZE = r"\d\D?[kM]|^\D?\d{1,3}([.,]\d+)?K|[.,]\d+\D?B"
NO_SIZE_NAME = r"height|length|width|depth|distance|altitude|elevation|seat|flat|apartment|room"
FLAG = (  # not k, m, g or t, which would be sizes or units
    r"[bcdefinprsuvz]{1,3}|@?[A-FPR]|[(\[][a-zA-Z]{1,3}[)\]]"
    r"|[*†‡#§]+|[ᵃ-ᶻʳˢ]+|[¹²³⁴-⁹]\)?|\[\d\d?\]"  # footnotes
)
FLAGGED = rf"^(?P<a>[-−]?(?:0|[1-9][\d,.' \x{{a0}}]*?|0?[.,]\d+)%?) ?(?P<suffix>{FLAG})(?P<b>)$"
LIKE_A_CODE = r"^(\d{1,3}[a-z]+|\d+[A-Z]|\d+(nd|rd))$"  # a house, a seat or a rank
FLAGGED_BLANK = r"^:( ?@?[a-zA-Z]{1,3})?$"
MEASURE = r"^(?P<a>-?\d[\d.,]*|NaN|null|-|) ?(?P<suffix>[\pL°][\pL°/²³]{0,7})(?P<b>)$"
MOST_UNITS = 3  # more words than this after numbers are not units: 12 Elm, 7 Oak


class Split:
    """A column taken apart by a pattern of three groups, of which the second is the suffix."""

    def __init__(self, column: Spellings, missing: np.ndarray, pattern: str) -> None:
        bare = pc.replace_substring_regex(column.texts, pattern, r"\1\3")
        readable, found = Numbers(bare).readable & ~missing, matches(column.texts, pattern)
        self.suffixes = pc.extract_regex(column.texts, pattern).field("suffix")
        self.texts = column.texts.filter(found & readable)
        self.kinds = self.suffixes.filter(found & readable).unique()
        self.has_plain = (readable & ~found).any()
        bare = pc.if_else(pc.is_in(self.suffixes, self.kinds), bare, column.texts)
        self.bare, self.variety = replace(column, texts=bare), len(bare.filter(readable).unique())
        self.fits = len(self.texts) > 0 and fits(self.bare, readable, missing)


class SuffixReader(Context):
    """Strips suffixes. Each method first takes a quick look, as full patterns compile slowly."""

    def without_sizes(
        self, column: Spellings, missing: np.ndarray, insist: bool
    ) -> tuple[Spellings, list[str]]:
        """The bare numbers and their exponents, such as "e3". A few, as 5K and 10K, are names."""
        likely = matches(column.texts, r"(?i)\d\W?[kmbt]").any()
        if not likely or not (split := Split(column, missing, SIZED)).fits:
            return column, []
        texts, before = split.texts, self.earlier.choice("size", column.name)
        varied = insist or len(texts) > FEW_VALUES or matches(texts, r"[.,]\d|\d{3}[kKM]").any()
        sure = before or matches(texts, rf"{CURRENCY}|\pL\pL").any()
        named_otherwise = any(re.fullmatch(NO_SIZE_NAME, word) for word in words_in(column.name))
        if not (sure or (varied and not named_otherwise and matches(texts, LIKE_A_SIZE).any())):
            return column, []
        self.notes.chose("size", column.name, "suffix")
        self.notes.add(
            f'"{column.name}": read the endings of cells such as {shown(texts[:2])} as thousands, '
            "millions and so on; set its type to category if that is not meant."
        )
        return split.bare, [POWERS.get(each.lower(), "") for each in split.suffixes.to_pylist()]

    def without_flags(self, column: Spellings, missing: np.ndarray, insist: bool) -> Spellings:
        likely = matches(column.texts, FLAGGED).any()
        if not likely or not (split := Split(column, missing, FLAGGED)).fits:
            return column
        plausible = not matches(split.texts, LIKE_A_CODE).all()
        others = (sample for sample in self.samples if sample.name != column.name)
        sure = matches(column.texts, FLAGGED_BLANK).any() or (
            (plausible or split.has_plain) and any(map(_has_flags, others))
        )
        if not (sure or (plausible and split.has_plain and (split.variety > FEW_VALUES or insist))):
            return column
        mend = "" if sure else "; set its type to category if they are part of the values"
        self.notes.add(
            f'"{column.name}": dropped the flags {shown(split.kinds)} and kept the numbers, as in '
            f"{shown(split.texts[:1])}{mend}.",
            doubt=not sure,
        )
        return split.bare

    def without_unit(self, column: Spellings, missing: np.ndarray, insist: bool) -> Spellings:
        """The bare numbers, if all have one unit. A few such values stay categories."""
        likely = matches(column.texts, r"^-?\d[\d.,]*( \D|[ckm]?[mg]$)").any()
        if not likely or not (split := Split(column, missing, MEASURE)).fits:
            return column
        if split.has_plain or not (insist or len(split.texts) > FEW_VALUES):
            return column
        if len(split.kinds) == 1:
            self.notes.chose_unit(column.name, split.kinds.to_pylist(), mixed=False)
            return split.bare
        if len(split.kinds) <= MOST_UNITS and not insist:
            self.notes.doubt(
                f'"{column.name}" holds numbers followed by {shown(split.kinds)}, so it is kept as '
                "text; write them in one unit to read them as numbers."
            )
        return column


def _has_flags(column: Spellings) -> bool:
    """Whether the column leaves little doubt that its table is one with flags."""
    flagged = matches(column.texts, FLAGGED) & ~matches(column.texts, LIKE_A_CODE)
    marked = flagged.any() or matches(column.texts, FLAGGED_BLANK).any()
    return bool(marked and Numbers(column.texts).readable.any())
