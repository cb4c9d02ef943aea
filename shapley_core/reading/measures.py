"""The units that a file states apart from its cells: in a row under the header, or in a format."""

import re

MONEY = r"(US|R|A|C|CA|AU|NZ|HK)?[$£¥\u20a0-\u20c0]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|kr\.?|zł|Kč"
SIMPLE = (
    r"[kcdmµμnMGh]?(m|g|[lL]|s|Wh?|Pa|Hz|J|V|mol|bar|cal)|t|ha|h|min|sq ?(m|ft)|ft|in|mi|lbs?|oz"
    r"|°[CF]?|%|pp[mb]|mph|mpg|rpm|hp|dB|mmHg|(year|month|week|day|hour|minute|second)s?"
)
FACTOR = rf"({MONEY}|{SIMPLE})([²³]|\^?[23])?"
UNIT = re.compile(rf"{FACTOR}(/{FACTOR})*")
IN_FORMAT = re.compile(r'\[\$([^-\]]+)[^\]]*\]|\[[^\]]*\]|"([^"]*)"|[_*].|([$£¥\u20a0-\u20c0])')
DIVIDES = re.compile(r"[0#],+(?![0#,])|%")  # shows thousands, millions or percent of its number


def units_in_row(cells: dict[int, str]) -> dict[int, str]:
    """The units by position, if most of the cells that say anything are units."""
    bare = {at: text for at, cell in cells.items() if (text := cell.strip("()[]{} -"))}
    units = {at: text for at, text in bare.items() if UNIT.fullmatch(text)}
    return units if 2 * len(units) > len(bare) else {}


def unit_in_format(code: str) -> str:
    """The unit that a spreadsheet's number format writes beside the number as it is stored."""
    positive = code.partition(";")[0]
    if DIVIDES.search(IN_FORMAT.sub("", positive)):
        return ""
    texts = ("".join(parts).strip() for parts in IN_FORMAT.findall(positive))
    return next((text for text in texts if UNIT.fullmatch(text)), "")
