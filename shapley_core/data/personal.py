"""Columns that could name people. A run is shared, so it keeps none that was not chosen."""

import re
from zlib import crc32

import pandas as pd

from shapley_core.data.columns import kind_of, level_name

PERSONAL_NAME = re.compile(
    r"(?i)name|login|handle|mail|addr|street|phone|mobile|(^|[\W_])(tel|fax|ssn|nhs|pin)($|[\W_])"
    r"|social|national|passport|licen[cs]e|plate|tax|iban|card|account|password|token|post|zip"
)
PERSON = re.compile(
    "(?i)customer|client|patient|subject|participant|respondent|person|user|member|student|pupil"
    "|employee|driver|teacher|doctor"
)
CODE = r"(?=.*\d)[A-Za-z0-9#][A-Za-z0-9_#/-]{0,39}"  # no space, dot or @, as in a name or address
FULL_NAME_OR_MAIL = r"[A-Z][^\W\d]+,? [A-Z].*|\S+@\S+"
PSEUDONYM = r"#[0-9a-f]{8}"
LEAST_PERSONAL_NUMBER = 1_000  # a postcode or an account's number, rather than a count of accounts
MOST_LEVELS, LONGEST = 20, 60  # of categories that are plainly no free text


def is_code(column: pd.Series) -> bool:
    """Whether it holds codes, such as "7590-VHVEG" or 1042, and no phone or account numbers."""
    if PERSONAL_NAME.search(str(column.name)):
        return False
    return kind_of(column) != "category" or bool(_levels(column).str.fullmatch(CODE).all())


def names_people(column: pd.Series) -> bool:
    if is_code(column) or has_pseudonyms(column):
        return False
    is_headed_so = PERSONAL_NAME.search(str(column.name)) or PERSON.search(str(column.name))
    return bool(is_headed_so or _levels(column).str.fullmatch(FULL_NAME_OR_MAIL).mean() > 0.8)


def may_be_personal(column: pd.Series) -> bool:
    """Whether a column that nobody chose could hold names, contacts or free text."""
    if column.nunique() <= 2 or kind_of(column) == "date":
        return False
    if kind_of(column) == "number":
        return names_people(column) and column.abs().median() >= LEAST_PERSONAL_NUMBER
    levels = _levels(column)
    return names_people(column) or len(levels) > MOST_LEVELS or levels.str.len().max() > LONGEST


def pseudonyms(column: pd.Series) -> pd.Series:
    """A code for each name. It is the same in any table, so other rows can still be matched."""
    names = column.dropna().unique()
    codes = {name: f"#{crc32(level_name(name).encode()):08x}" for name in names}
    return column.astype(object).map(codes).astype("str")


def has_pseudonyms(column: pd.Series) -> bool:
    return kind_of(column) == "category" and bool(_levels(column).str.fullmatch(PSEUDONYM).all())


def with_pseudonyms_of(kept: pd.DataFrame, table: pd.DataFrame, units: list[str]) -> pd.DataFrame:
    """`table`, with pseudonyms for those `units` that have them in a run's `kept` table."""
    hidden = [name for name in units if name in table and has_pseudonyms(kept[name])]
    return table.assign(**{n: pseudonyms(table[n]) for n in hidden if not has_pseudonyms(table[n])})


def _levels(column: pd.Series) -> pd.Series:
    return pd.Series(column.dropna().unique()).astype("str")
