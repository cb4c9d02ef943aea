"""The currency signs and units in an .xlsx sheet's number formats, which calamine does not give."""

import io
from collections import Counter, defaultdict
from itertools import islice
from xml.etree import ElementTree
from zipfile import ZipFile

from shapley_core.reading.formats.archives import zip_names
from shapley_core.reading.measures import unit_in_format

STYLES, BOOK, LINKS = "xl/styles.xml", "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
SAMPLED_ROWS = 200


def units_by_column(data: bytes, sheet: str) -> dict[int, str]:
    """By position from column A: the unit that most of a column's first numbers have, alone."""
    try:
        return _units_by_column(data, sheet) if STYLES in zip_names(data) else {}
    except (ElementTree.ParseError, KeyError, StopIteration):  # the cells are readable without them
        return {}


def _units_by_column(data: bytes, sheet: str) -> dict[int, str]:
    with ZipFile(io.BytesIO(data)) as archive:
        of_style = _units_of_styles(ElementTree.fromstring(archive.read(STYLES)))
        if not any(of_style.values()):
            return {}
        found: dict[int, Counter[str]] = defaultdict(Counter)
        elements = (each for _, each in ElementTree.iterparse(archive.open(_part(archive, sheet))))
        for row in islice((each for each in elements if each.tag.endswith("}row")), SAMPLED_ROWS):
            column = -1
            for cell in row:
                column = _column(cell.get("r", ""), column + 1)
                if cell.get("t", "n") == "n" and cell.findtext("{*}v"):
                    found[column][of_style.get(cell.get("s", "0"), "")] += 1
    return {
        column: unit
        for column, counts in found.items()
        if (unit := counts.most_common(1)[0][0]) and set(counts) <= {unit, ""}
    }


def _units_of_styles(styles: ElementTree.Element) -> dict[str, str]:
    formats = styles.iterfind("{*}numFmts/{*}numFmt")
    units = {each.get("numFmtId"): unit_in_format(each.get("formatCode", "")) for each in formats}
    cells = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(style): units.get(each.get("numFmtId"), "") for style, each in cells}


def _part(archive: ZipFile, sheet: str) -> str:
    """The member that holds the sheet."""
    sheets = ElementTree.fromstring(archive.read(BOOK)).iterfind("{*}sheets/{*}sheet")
    own = next(each for each in sheets if each.get("name") == sheet)
    link = next(value for key, value in own.items() if key.endswith("}id"))
    links = {each.get("Id"): each for each in ElementTree.fromstring(archive.read(LINKS))}
    path = "xl/" + links[link].get("Target", "").removeprefix("/").removeprefix("xl/")
    return next(name for name in archive.namelist() if name.casefold() == path.casefold())


def _column(address: str, following: int) -> int:
    """The position of a cell such as "AB7". One without an address follows the last."""
    letters = address.rstrip("0123456789").upper()[::-1]
    return sum((ord(c) - 64) * 26**at for at, c in enumerate(letters)) - 1 if letters else following
