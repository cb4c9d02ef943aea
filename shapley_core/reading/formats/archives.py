"""A table in a .gz, .bz2, .xz or .zip file."""

import bz2
import gzip
import io
import lzma
import re
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any
from zipfile import ZipFile

import filetype

from shapley_core import limits
from shapley_core.errors import ShapleyError
from shapley_core.reading.formats.foreign import CONTROL_BYTES, HEAD_BYTES, refusal
from shapley_core.reading.notes import Notes
from shapley_core.reading.options import chosen_sheet
from shapley_core.reading.sizes import check_file_size

STREAMS: dict[str, Callable[..., Any]] = {"gz": gzip.open, "bz2": bz2.open, "xz": lzma.open}
RUN_MANIFEST = "run.json"
DOCUMENTS = {  # these are zip files too, known by a member
    RUN_MANIFEST: ("a saved run", "Open it in the dashboard, or with load()."),
    "word/document.xml": ("a Word document",),
    "ppt/presentation.xml": ("a presentation",),
    "Index/Document.iwa": ("a Numbers, Pages or Keynote document",),
}
TABLE_ENDINGS = r"csv|tsv|tab|data?|xls[xmb]?|ods|parquet|z?sav|por|dta|sas7bdat|xpt|jsonl?|arff"
CLUTTER = re.compile(r"(^|/)(__MACOSX|\.)[^/]|/$|\.sas7bcat$")


def is_archive(data: bytes) -> bool:
    return _packing(data) in ("zip", *STREAMS)


def _packing(data: bytes) -> str:
    kind = filetype.archive_match(data)
    return kind.extension if kind and CONTROL_BYTES.search(data, 0, HEAD_BYTES) else ""


def zip_names(data: bytes) -> list[str]:
    """The names in a zip file. Empty for a damaged one, or any other file."""
    with suppress(Exception):  # damage surfaces as many errors, and is reported on reading
        return ZipFile(io.BytesIO(data)).namelist() if _packing(data) == "zip" else []
    return []


def is_run_file(data: bytes) -> bool:
    """Whether a file is a saved run, and not a zipped table."""
    return RUN_MANIFEST in zip_names(data)


def members(data: bytes) -> list[str]:
    names = zip_names(data)
    if not names and data.startswith(RUN_MANIFEST.encode(), 30):  # the first member's name
        raise ShapleyError("The file is a saved run that is cut short. Copy or download it again.")
    for name in DOCUMENTS.keys() & set(names):
        raise refusal(*DOCUMENTS[name])
    return [name for name in names if not CLUTTER.search(name)]


def unpack(data: bytes, sheet: str | int | None, notes: Notes) -> tuple[bytes, bytes | None]:
    """The table's file, and any catalog of SAS value labels that lies beside it."""
    if opened := STREAMS.get(_packing(data)):
        return _limited(opened(io.BytesIO(data))), None
    archive, names = ZipFile(io.BytesIO(data)), members(data)
    if not names:
        raise ShapleyError("The zip file is empty. Choose a file that holds a table.")

    def rank(name: str) -> tuple[bool, bool, int]:
        table, text = (re.search(rf"(?i)\.({ends})$", name) for ends in (TABLE_ENDINGS, "txt"))
        return bool(table), bool(text), archive.getinfo(name).file_size

    name = max(names, key=rank) if sheet is None else chosen_sheet(sheet, names)
    if sheet is None:
        notes.chose_sheet("the file", name, names)
    catalog = next((n for n in archive.namelist() if re.search(r"(^|/)[^./]+\.sas7bcat$", n)), None)
    return _limited(archive.open(name)), _limited(archive.open(catalog)) if catalog else None


def _limited(file: IO[bytes]) -> bytes:
    with file:
        data = file.read(limits.MAX_FILE_BYTES + 1)
    check_file_size(len(data), "unpacks to more")
    return data
