import io
import json

import numpy as np
import pandas as pd
import pytest

from shapley_core.errors import ShapleyError
from shapley_core.reading.table import read_table


def test_the_name_is_the_base_name_of_a_path_or_an_open_file(inputs):
    path = inputs / "clean.csv"
    upload = io.BytesIO(path.read_bytes())
    assert read_table(upload).attrs["name"] == "table.csv"
    upload.name = "exports/flats.csv"
    assert read_table(upload).attrs["name"] == "flats.csv"
    with path.open("rb") as file:
        names = {read_table(source).attrs["name"] for source in (path, str(path), file)}
    assert names == {"clean.csv"}


def test_options_hold_only_what_was_given(read):
    assert read("a,b\n1,2\n").attrs["options"] == {}
    assert read("1,2\n", header_row=0, types={}).attrs["options"] == {"header_row": 0}


def test_the_name_and_options_repeat_the_read_after_a_trip_through_json(inputs, monkeypatch):
    first = read_table(
        inputs / "second-sheet.xlsx",
        sheet=np.int64(1),
        decimal=",",
        missing=(marker for marker in (np.int64(4), 125.8, np.inf, "Nord")),
        types={"rooms": "category"},
    )
    monkeypatch.chdir(inputs)
    options = json.loads(json.dumps(first.attrs["options"], allow_nan=False))
    again = read_table(first.attrs["name"], **options)
    pd.testing.assert_frame_equal(again, first)
    assert again.attrs == first.attrs


@pytest.mark.parametrize("sheet", ["Small", 1, "1"])
def test_a_sheet_is_chosen_by_name_or_position(sheet, read, xlsx):
    book = xlsx(Large=[["a", "b"], [1, 2], [3, 4]], Small=[["c", "d"], [5, 6]])
    assert list(read(book, sheet=sheet)) == ["c", "d"]


def test_an_encoding_reads_text_that_is_not_western(read):
    assert list(read("城市,价格\n北京,1\n".encode("gbk"), encoding="gbk")) == ["城市", "价格"]


@pytest.mark.parametrize(("name", "mark"), [(":", ":"), ("tab", "\t"), ("space", " ")])
def test_a_separator_wins_over_the_likelier_one(name, mark, read):
    assert list(read(f"a,b{mark}c\nx,y{mark}1\n", separator=name)) == ["a,b", "c"]


def test_the_header_row_counts_lines_from_one(read):
    table = read("a,b\n\nc,d\n1,2\n", header_row=3)
    assert table.to_dict("list") == {"c": [1], "d": [2]}


def test_header_row_zero_keeps_every_row(read):
    assert read("a,b\nc,d\n", header_row=0)["column 1"].tolist() == ["a", "c"]


@pytest.mark.parametrize(("decimal", "value"), [(".", 3.4), (",", 3400)])
def test_the_decimal_mark_settles_an_ambiguous_number(decimal, value, read_cells):
    table = read_cells(["3.400"], ";", decimal=decimal)
    assert table["x"][0] == value
    assert table.attrs["doubts"] == []


@pytest.mark.parametrize(("order", "month"), [("day-first", 1), ("month-first", 2)])
def test_the_date_order_settles_an_ambiguous_date(order, month, read_cells):
    table = read_cells(["02/01/2025"], date_order=order)
    assert table["x"][0].month == month
    assert table.attrs["doubts"] == []


def test_a_date_order_that_the_cells_contradict_loses_no_date(read_cells):
    table = read_cells(["02/01/2025", "13/01/2025"], date_order="month-first")
    assert table["x"].dt.day.tolist() == [2, 13]
    assert "despite the date order" in table.attrs["doubts"][0]


@pytest.mark.parametrize("decimal", [None, ".", ","])
@pytest.mark.parametrize("marker", [-200, -200.0, "-200", "-200,0"])
def test_a_numeric_marker_matches_every_spelling_of_its_value(marker, decimal, read_cells):
    table = read_cells(["-200", "-200.0", "-200,0", "200"], missing=[marker], decimal=decimal)
    assert table["x"].isna().tolist() == [True, True, True, False]
    assert table.attrs["doubts"] == []


@pytest.mark.parametrize(("other", "blanked"), [("1,5", True), ("1.5", False)])
def test_a_numeric_marker_follows_the_decimal_mark_of_the_column(other, blanked, read_cells):
    assert read_cells(["9.999", other], missing=[9999])["x"].isna().tolist() == [blanked, False]


@pytest.mark.parametrize("marker", ["inf", "-inf", np.inf])
def test_an_infinite_marker_blanks_infinities_of_both_signs(marker, read_cells):
    table = read_cells(["inf", "-Inf", "Infinity", "1"], missing=[marker])
    assert table["x"].isna().tolist() == [True, True, True, False]


def test_a_word_can_be_a_marker(read_cells):
    assert read_cells(["a", "refused"], missing="refused")["x"].isna().tolist() == [False, True]


def test_integer_codes_become_categories_in_numeric_order(read_cells):
    column = read_cells(["10", "2", "", "1"], types={"x": "category"})["x"]
    assert column.cat.categories.tolist() == ["1", "2", "10"]
    assert column.cat.codes.tolist() == [2, 1, -1, 0]


def test_a_column_set_to_number_blanks_its_text_and_says_so(read_cells):
    table = read_cells(["007", "few", "many"], types={"x": "number"})
    assert table["x"].fillna(-1).tolist() == [7, -1, -1]
    assert '"few", "many"' in table.attrs["notes"][0]


@pytest.mark.parametrize("cell", ["20250101", "2025-01", "01/2025", "Jan 2025", "2025", "45658"])
def test_a_column_set_to_date_reads_short_forms_and_excel_day_counts(cell, read_cells):
    assert read_cells([cell], types={"x": "date"})["x"][0] == pd.Timestamp("2025-01-01")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"encoding": "klingon"}, 'no encoding named "klingon"'),
        ({"encoding": "ascii"}, 'not text in the encoding "ascii"'),
        ({"separator": "::"}, "one character"),
        ({"header_row": 9}, "from 1 to 3"),
        ({"decimal": ";"}, "decimal mark cannot be"),
        ({"date_order": "dmy"}, '"day-first", "month-first"'),
        ({"types": {"town": "text"}}, '"number", "category", "date"'),
        ({"types": {"twon": "category"}}, 'Did you mean "town"'),
        ({"types": {"town": "number"}}, "cannot be read as numbers"),
    ],
)
def test_a_wrong_override_names_the_mend(options, message, read):
    with pytest.raises(ShapleyError, match=message):
        read("town,people\nKöln,1\nBonn,2\n", **options)


def test_a_control_code_can_be_the_separator(read):
    table = read("a\x01b\n" + "1\x01x\n" * 20, separator="\x01")
    assert (list(table), len(table)) == (["a", "b"], 20)
