import csv
import io
from datetime import date, datetime

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from shapley_core.errors import ShapleyError

pytestmark = pytest.mark.slow

WORDS = ["Nord", "Süd", "None", "Écluse", "a, b", "a; b", "a|b", 'say "hi"', "two\nlines", "<b>"]
NAMES = ["price", "area m²", "size, net", "x;y", "año", 'the "best"', "a b", "%"]
CELLS = [
    st.integers(-(10**12), 10**12),
    st.integers(-(10**8), 10**8).map(lambda cents: cents / 100),
    st.floats(-1e30, 1e30).map(lambda number: float(f"{number:.15g}")),
    st.dates(date(1970, 1, 1), date(2039, 12, 31)).map(lambda day: datetime(*day.timetuple()[:3])),
    st.booleans(),
    st.sampled_from(WORDS),
]
DATE_FORMATS = {
    "%Y-%m-%d": None,
    "%d %b %Y": None,
    "%d.%m.%Y": "day-first",
    "%d/%m/%y": "day-first",
    "%m/%d/%Y %I:%M %p": "month-first",
}


@st.composite
def tables(draw):
    """Columns by name. The first has no blanks, since a row of blanks is not a row."""
    first, *others = draw(st.lists(st.sampled_from(NAMES), min_size=2, max_size=5, unique=True))
    height = draw(st.integers(1, 8))

    def column(blanks):
        cells = draw(st.sampled_from(CELLS))
        return draw(st.lists(cells | blanks, min_size=height, max_size=height))

    return {first: column(st.nothing())} | {name: column(st.none()) for name in others}


def rows_of(table):
    return [list(table), *map(list, zip(*table.values(), strict=True))]


def cells_of(frame):
    return {name: [None if pd.isna(cell) else cell for cell in frame[name]] for name in frame}


@settings(max_examples=100)
@given(
    table=tables(),
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    grouped=st.booleans(),
    date_format=st.sampled_from(list(DATE_FORMATS)),
    blank=st.sampled_from(["", "NA", "NULL"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_a_table_saved_as_text_reads_back_the_same(
    read, table, separator, decimal, grouped, date_format, blank, quoting, line_end, encoding
):
    # Between commas, 1.000 is taken as one without a word, as every program writes it so.
    assume(not (grouped and separator == decimal == ","))

    def spelled(cell):
        if type(cell) in (int, float):
            marks = str.maketrans(".,", ",." if decimal == "," else ".,")
            return format(cell, "," if grouped else "").translate(marks)
        if isinstance(cell, datetime):
            return cell.strftime(date_format)
        return blank if cell is None else cell

    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=line_end)
    writer.writerows(map(spelled, row) for row in rows_of(table))
    data = text.getvalue().encode(encoding)
    # Whatever the file leaves open is said, and the override that is named then settles it.
    found = read(data)
    assert cells_of(found) == table or any("can be" in note for note in found.attrs["notes"])
    assert cells_of(read(data, decimal=decimal, date_order=DATE_FORMATS[date_format])) == table


@settings(max_examples=50)
@given(table=tables())
def test_a_table_saved_as_a_workbook_or_parquet_reads_back_the_same(read, xlsx, parquet, table):
    assert cells_of(read(xlsx(Data=rows_of(table)))) == table
    assert cells_of(read(parquet(pa.table(table)))) == table


def check_table_or_refusal(read, data, **options):
    try:
        table = read(data, **options)
    except ShapleyError as error:
        assert str(error).endswith((".", "?"))
    else:
        assert len(table) > 0
        assert len(set(table.columns)) == table.shape[1] > 1


PIECES = [
    *",,,;;\t|\n\n\n\r\"' \\\0\ufeff-.%$(#",
    *("a", "Total", "Mean", "NA", "true", "1", "007", "2024", "1,234", "1.5", "1e999", "9" * 20),
    *("inf", "---", "3 kg", "$-", "sep=;", "Source:", "2025-01-30", "1/2/25", "31.02.0000 25:61"),
]
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "header_row": st.integers(0, 3),
        "decimal": st.sampled_from(".,"),
        "date_order": st.just("month-first"),
        "missing": st.lists(st.sampled_from(PIECES), max_size=2),
        "types": st.sampled_from([{"a": kind} for kind in ("number", "date", "category")]),
    },
)


@settings(max_examples=200)
@given(start=st.sampled_from([b"", b"a,b\n", b"\xff\xfe", b"PAR1", b"PK\3\4"]), rest=st.binary())
def test_any_bytes_give_a_table_or_a_refusal(read, start, rest):
    check_table_or_refusal(read, start + rest)


@settings(max_examples=150)
@given(
    header=st.sampled_from(["", "a,b,c\n"]),
    rows=st.lists(st.lists(st.sampled_from(PIECES), max_size=3), max_size=8),
    options=OPTIONS,
)
def test_any_jumble_of_cells_gives_a_table_or_a_refusal(read, header, rows, options):
    check_table_or_refusal(read, header + "\n".join(map(",".join, rows)), **options)


@settings(max_examples=100)
@given(place=st.floats(0, 1), damage=st.binary(min_size=1, max_size=4))
def test_any_damage_to_a_binary_file_gives_a_table_or_a_refusal(
    read, inputs, parquet, place, damage
):
    table = pa.table({"a": [1.5, 2.5], "b": ["x", None], "c": [date(2025, 1, 30)] * 2})
    for data in ((inputs / "second-sheet.xlsx").read_bytes(), parquet(table)):
        start = int(place * len(data))
        check_table_or_refusal(read, data[:start] + damage + data[start + len(damage) :])


def test_a_parquet_schema_that_contradicts_its_columns_does_not_end_the_process(read, parquet):
    data = parquet(pa.table({"a": [1.5, 2.5], "b": [1, 2]}), store_schema=False)
    optional, required = b"%\x02\x18\x01a", b"%\x00\x18\x01a"
    assert optional in data
    check_table_or_refusal(read, data.replace(optional, required))
