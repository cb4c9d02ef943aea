"""One made-up table, saved in the ways people save it."""

import csv
from pathlib import Path

import pandas as pd
import pytest

from shapley_core.errors import ShapleyError
from shapley_core.reading.table import read_table

INPUTS = Path(__file__).parent / "inputs"
SAME_TABLE = sorted(
    path.name for path in INPUTS.iterdir() if not path.name.startswith(("other-", "."))
)


@pytest.fixture(scope="module")
def clean():
    return pd.read_csv(INPUTS / "clean.csv", keep_default_na=False, parse_dates=["listed"])


@pytest.mark.parametrize("name", SAME_TABLE)
def test_every_form_reads_as_the_clean_table_without_a_doubt(name, clean):
    table = read_table(INPUTS / name)
    pd.testing.assert_frame_equal(table, clean)
    assert table.attrs["doubts"] == []


def test_a_clean_file_needs_no_notes():
    assert read_table(INPUTS / "clean.csv").attrs["notes"] == []


@pytest.mark.parametrize(
    ("name", "places"),
    [
        ("empty-rows-and-columns.csv", ["lines 10–11, 40–42"]),
        ("footer-note.csv", ["line 38", "line 39"]),
        ("second-sheet.xlsx", ["row 1", "row 2"]),
        ("sep-line.csv", ["line 1"]),
        ("title-padded.csv", ["line 1", "line 2"]),
        ("title-unpadded.csv", ["lines 1–2", "line 3"]),
        ("total-row.csv", ["line 38"]),
    ],
)
def test_every_skipped_line_is_named_in_a_note(name, places):
    skips = [note for note in read_table(INPUTS / name).attrs["notes"] if "Skipped" in note]
    for place, note in zip(places, skips, strict=True):
        assert place in note


def test_missing_markers_leave_a_column_numeric():
    area = read_table(INPUTS / "other-missing-markers.csv")["area m²"]
    assert area.dtype == float
    assert area.isna().sum() == 6


def test_a_file_without_a_header_keeps_its_first_row(clean):
    table = read_table(INPUTS / "other-no-header.csv")
    names = [f"column {number}" for number in range(1, 7)]
    pd.testing.assert_frame_equal(table, clean.set_axis(names, axis=1))
    assert "no header" in table.attrs["doubts"][0]


def test_ambiguous_dates_name_the_column_and_both_readings():
    [doubt] = read_table(INPUTS / "other-ambiguous-dates.csv").attrs["doubts"]
    assert all(part in doubt for part in ('"listed"', "2 January 2025", "1 February 2025"))


def test_columns_of_one_name_are_both_kept(clean):
    table = read_table(INPUTS / "other-duplicate-names.csv")
    pd.testing.assert_frame_equal(table, clean.rename(columns={"rooms": "area m² (2)"}))
    assert "area m² (2)" in table.attrs["notes"][0]


def test_markup_and_formulas_stay_as_typed():
    names, *rows = csv.reader((INPUTS / "other-markup.csv").read_text("utf-8").splitlines())
    table = read_table(INPUTS / "other-markup.csv")
    assert list(table) == names
    assert table.iloc[:, :2].to_numpy().tolist() == [row[:2] for row in rows]


def test_a_header_alone_is_refused_for_having_no_rows():
    with pytest.raises(ShapleyError, match="no rows"):
        read_table(INPUTS / "other-header-only.csv")


def test_cyrillic_windows_text_asks_for_its_encoding_and_reads_with_it():
    path = INPUTS / "other-windows-1251.csv"
    assert "set the encoding" in read_table(path).attrs["doubts"][0]
    expected = pd.read_csv(path, encoding="cp1251", keep_default_na=False)
    pd.testing.assert_frame_equal(read_table(path, encoding="cp1251"), expected)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("price", ["1200 €", "€1200", "£1200"])
def test_a_column_of_currency_signs_is_not_taken_for_garbled_text(tmp_path, encoding, price):
    (tmp_path / "rents.csv").write_text("flat,price\n" + f"north,{price}\n" * 20, encoding)
    assert read_table(tmp_path / "rents.csv")["price"][0] == 1200
