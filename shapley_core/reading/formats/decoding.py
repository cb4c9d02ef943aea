"""From a file's bytes to its text."""

import io
import math
import re

import charset_normalizer

from shapley_core.errors import ShapleyError
from shapley_core.reading.notes import Notes, shown

HEAD_CHARACTERS = 200_000
ACCENTED = re.compile(r"\w{0,30}[^\0-\x7f](?:\w|[^\0-\x7f]){0,30}")
# What becomes of Москва, of Łódź, and of UTF-8 with one stray byte.
NOT_WESTERN = re.compile(r"[^\0-\x7f]{3}|[£¥³¹][a-zó]|[a-z][£¥¹¿Ÿ]|Ã[\xa0-\xbf]")


def recognised(data: bytes) -> str:
    """The encoding. Unicode wins if it fits, as the library's best guess garbles "½" or "ÄÖÜ"."""
    found = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf
    )
    encodings = [match.encoding for match in found]
    return min(encodings, key=lambda encoding: encoding == "cp1252", default="utf-8")


def decoded(data: bytes, encoding: str | None, notes: Notes) -> str:
    used = encoding or recognised(data)
    try:
        text = io.TextIOWrapper(io.BytesIO(data), used).read().lstrip("\ufeff").rstrip("\x1a")
    except UnicodeError:
        raise ShapleyError(
            f'The file is not text in the encoding "{used}". Set the encoding that it '
            'was saved in (such as cp1250, cp1251 or gbk), or save it as "CSV UTF-8".'
        ) from None
    if used == "cp1252" and not encoding:
        start = re.search(r"[^\0-\x7f]", text)
        words = ACCENTED.findall(text[max(0, start.start() - 30) if start else 0 :][:20_000])
        notes.add(
            f"Read the text as Windows-1252, which gives {shown(dict.fromkeys(words), 4)}; if that "
            "looks wrong, set the encoding, such as cp1250 for Polish or cp1251 for Russian.",
            doubt=any(map(NOT_WESTERN.search, words)),
        )
    return text


def start_of(data: bytes) -> bytes:
    """Enough of a text to tell its format, with ASCII letters as such in any encoding."""
    return data[:HEAD_CHARACTERS].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff")
