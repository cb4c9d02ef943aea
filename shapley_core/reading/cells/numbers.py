"""Numbers as people write them: 1,234.5, 1.234,5, $12, 12 %, (12)."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shapley_core.reading.cells.spellings import matches, narrowed

SPACE = r"[ \x{a0}\x{202f}\x{2009}]"
CURRENCY = r"(?:(?:US|R|A|C|CA|AU|NZ|HK)?\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|kr\.?|zł|Kč)"
UNIT = f"(?:{CURRENCY}|%)"
NIL_AMOUNT = f"^({CURRENCY}{SPACE}*-|-{SPACE}*{CURRENCY})$"  # zero in Excel's accounting format
PLAIN = r"^-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?$"
PLAIN_GROUPED = r"^-?[1-9][0-9]{0,2}\.[0-9]{3}([eE][-+]?[0-9]+)?$"  # a number with either mark
TWO_READINGS = r"^[^0-9.,]*[1-9][0-9]{0,2}[.,][0-9]{3}([^0-9.,][^0-9]*)?$"
OTHER_MARK = {".": ",", ",": "."}


def _pattern(decimal: str) -> str:
    point, group = f"[{decimal}]", f"[{OTHER_MARK[decimal]}]"
    whole = rf"\d+|[1-9]\d{{0,2}}(({group}\d{{3}})+|(({SPACE}|['’])\d{{3}})+)"
    if decimal == ".":
        whole += r"|[1-9]\d?(,\d\d)+,\d{3}"  # lakhs and crores
    digits = rf"(({whole})({point}\d*)?|{point}\d+)([eE][-+]?\d+)?"
    before, after, sign = f"({UNIT}{SPACE}*)?", f"({SPACE}*{UNIT})?", "[-+−–]"
    amount = f"{before}{digits}{after}"
    return (
        rf"^({sign}?{amount}|{before}{sign}{digits}|{amount}-|{before}\({amount}\){after}"
        rf"|{sign}?(?i:inf|infinity|∞))$|{NIL_AMOUNT}"
    )


PATTERNS = {mark: _pattern(mark) for mark in OTHER_MARK}
ANY_NUMBER = "|".join(PATTERNS.values())


class Numbers:
    """Which of some texts are numbers, under each decimal mark."""

    def __init__(self, texts: pa.Array, stored: np.ndarray | None = None) -> None:
        self.texts = texts = narrowed(texts)
        self.stored = np.zeros(len(texts), bool) if stored is None else stored
        self.plain = matches(texts, PLAIN)
        dotted = pc.match_substring(texts, ".").to_numpy(zero_copy_only=False)
        grouped = matches(texts, PLAIN_GROUPED) if dotted.any() else dotted
        self.valid = {".": self.plain.copy(), ",": self.plain & ~dotted | grouped}
        # The full patterns take longer to compile than a short column takes to read.
        if (rest := ~self.plain & matches(texts, ".")).any():
            for mark, valid in self.valid.items():
                valid[rest] = matches(texts.filter(rest), PATTERNS[mark])
        self.readable = self.valid["."] | self.valid[","]
        both = self.valid["."] & self.valid[","] & ~self.stored & (dotted | ~self.plain)
        self.ambiguous = both & matches(texts, TWO_READINGS) if both.any() else both

    def proven_marks(self) -> set[str]:
        """The decimal marks without which some text is not a number."""
        return {
            mark
            for mark, other in OTHER_MARK.items()
            if (self.valid[mark] & ~self.valid[other] & ~self.stored).any()
        }

    def standard(self, decimal: str) -> pa.Array:
        """Each number as a program writes it, with the other mark where only that one fits."""
        texts = pc.if_else(self.plain, self.texts, None)
        with_comma = self.valid[","] & ~self.stored & (~self.valid["."] | (decimal == ","))
        with_point = self.valid["."] & ~with_comma & ~self.plain
        for mark, chosen in ((",", with_comma), (".", with_point)):
            if chosen.any():
                texts = pc.replace_with_mask(texts, chosen, _bare(self.texts.filter(chosen), mark))
        return texts

    def values(self, decimal: str) -> np.ndarray:
        return self.standard(decimal).cast(pa.float64()).to_numpy(zero_copy_only=False)

    def units(self) -> list[str]:
        decorated = self.texts.filter(self.readable & ~self.plain)
        found = pc.extract_regex(decorated, f"(?P<unit>{UNIT})").drop_null()
        return pc.unique(found.field("unit")).to_pylist()


def _bare(texts: pa.Array, decimal: str) -> pa.Array:
    noise = rf"{UNIT}|{SPACE}|['’)+{OTHER_MARK[decimal]}]"
    texts = pc.replace_substring_regex(texts, NIL_AMOUNT, "0")
    texts = pc.replace_substring_regex(texts, noise, "")
    texts = pc.replace_substring_regex(texts, r"[(−–]", "-")
    texts = pc.replace_substring_regex(texts, r"^(.*)-$", r"-\1")
    return pc.replace_substring(pc.replace_substring(texts, "∞", "inf"), ",", ".")
