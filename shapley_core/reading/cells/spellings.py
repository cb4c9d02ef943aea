"""A column as its distinct cells, so that each is examined once."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shapley_core.reading.stored import StoredColumn, as_text

# Spelled exactly so, these mean "missing" in any column. "None", "Na" and "-" can be categories.
MISSING_ANYWHERE = (
    *("", "NA", "N/A", "n/a", "NaN", "nan", "NaT", "<NA>", "NULL", "null", "\\N", "?"),
    *("#N/A", "#NV", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"),
)
MISSING_AMONG_VALUES = (
    r"(?i)^([-–—.…?:*]*|: ?@?[a-z]{1,3}|\[[cuxz]\]"  # with a flag for the reason
    r"|n[./]?[ad]\.?|-?nan|nat|<na>|\(?(null|none|blank)\)?|nil|missing|\\N"
    r"|#(n/a|nv|div/0!|value!|ref!|num!|name\?|null!)|0000-00-00( 00:00:00)?)$"
)


def matches(cells: pa.Array, pattern: str) -> np.ndarray:
    if not len(cells):  # compiling a pattern costs more than running it on a short column
        return np.zeros(0, bool)
    return pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False)


def among(cells: pa.Array, choices: tuple[str, ...]) -> np.ndarray:
    return pc.is_in(cells, pa.array(choices, cells.type)).to_numpy(zero_copy_only=False)


def narrowed(cells: pa.Array) -> pa.Array:
    """The full-width letters and digits of East Asian keyboards as ordinary ones."""
    if pc.all(pc.string_is_ascii(cells)).as_py():
        return cells
    return pc.if_else(
        matches(cells, r"[\x{ff01}-\x{ff5e}]"), pc.utf8_normalize(cells, "NFKC"), cells
    )


@dataclass
class Spellings:
    name: str
    texts: pa.Array
    codes: np.ndarray  # for each row, a position in texts
    counts: np.ndarray
    stored: np.ndarray  # which texts spell a number that the file holds as a number

    @classmethod
    def of(cls, name: str, column: StoredColumn) -> "Spellings":
        encoded = (column.values if column.is_text else as_text(column.values)).dictionary_encode()
        codes, size = encoded.indices.to_numpy(), len(encoded.dictionary)
        stored = np.zeros(size, bool)
        stored[codes[np.broadcast_to(column.is_number, len(codes))]] = True
        return cls(name, encoded.dictionary, codes, np.bincount(codes, minlength=size), stored)

    def rows(self, chosen: np.ndarray) -> int:
        return int(self.counts[chosen].sum())

    def listed(self, chosen: np.ndarray, most: int = 1_000) -> list[str]:
        return self.texts.take(np.flatnonzero(chosen)[:most]).to_pylist()
