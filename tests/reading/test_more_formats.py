"""SPSS, Stata, SAS, JSON, ARFF and compressed files, in shapes beyond the sample files."""

import io
import json
import lzma
from datetime import date

import pandas as pd
import pyreadstat
import pytest

from shapley_core.data import levels_of
from shapley_core.reading import sheet_names

TABLE = pd.DataFrame({"town": ["Kiel", "Bonn", "Jena"], "rent": [1.234, None, 900.5]})
CSV = TABLE.to_csv(index=False)
RECORDS = json.loads(TABLE.to_json(orient="records"))
JSON = {
    **{shape: TABLE.to_json(orient=shape) for shape in ("columns", "index", "split")},
    "table": TABLE.to_json(orient="table", index=False),
    "lists": json.dumps(TABLE.to_dict("list")),
    "rows": json.dumps([list(TABLE), *(list(record.values()) for record in RECORDS)]),
    "wrapped": json.dumps({"page": 1, "result": {"records": RECORDS}}, indent=2),
    "after a description": json.dumps([{"page": 1}, RECORDS]),
    "lines in a fence": f"```json\n// flats\n{TABLE.to_json(orient='records', lines=True)}```",
    "utf-16": json.dumps(RECORDS).encode("utf-16"),
}


@pytest.fixture
def written(tmp_path):
    def written(ending, frame, **options):
        getattr(pyreadstat, f"write_{ending}")(frame, tmp_path / "table", **options)
        return (tmp_path / "table").read_bytes()

    return written


@pytest.mark.parametrize("content", JSON.values(), ids=JSON)
def test_json_in_its_usual_shapes(content, read):
    pd.testing.assert_frame_equal(read(content), TABLE)


def test_json_objects_are_spread_out_and_lists_left_out(read):
    table = read('{"a": {"b": 1.5}, "tags": [1], "zip": "02134"}\n{"a": null, "new": true}\n')
    assert list(table) == ["a.b", "zip", "new"]
    assert table.iloc[0, :2].tolist() == [1.5, "02134"]
    assert '"tags"' in table.attrs["doubts"][0]


@pytest.mark.parametrize("header", ["[id],[name]", "{a},{b}", "BMI,age", "PAR1,x", "BZh,x"])
def test_a_csv_file_that_starts_like_another_format_is_read(header, read):
    assert list(read(f"{header}\n1,2\n")) == header.split(",")


def test_arff_with_text_dates_and_sparse_rows(read):
    table = read(
        "@RELATION r\n@ATTRIBUTE\t'the size'\tINTEGER\n@attribute note string\n"
        "@attribute day date \"yyyy-MM-dd\"\n@attribute kind {süß, 'b, c'}\n@DATA\n% remark\n"
        "2.5,'it\\'s',2025-01-30,'b, c'\n{1 x, 2 ?}\n"
    )
    assert table.iloc[0].tolist() == [2.5, "it's", pd.Timestamp("2025-01-30"), "b, c"]
    assert table.iloc[1].dropna().to_dict() == {"the size": 0, "note": "x", "kind": "süß"}


@pytest.mark.parametrize("ending", ["sav", "por", "dta", "xport"])
def test_the_files_of_statistics_packages(ending, read, written):
    frame = TABLE.assign(day=date(2025, 1, 30), blank=float("nan"))
    table = read(written(ending, frame)).rename(columns=str.lower)
    pd.testing.assert_frame_equal(table[list(TABLE)], TABLE)
    assert (table["day"] == "2025-01-30").all()


@pytest.mark.parametrize("ending", ["sav", "dta"])
def test_value_labels_come_in_the_order_of_their_codes(ending, read, written):
    frame = pd.DataFrame({"mark": [10, 2, 1, 3, None], "age": [30, 45, 99, 81, 18]})
    labels = {"mark": {10: "Poor", 1: "Good", 2: "NA", 7: "Unused"}, "age": {99: "Refused"}}
    data = written(ending, frame, variable_value_labels=labels)
    table = read(data)
    assert levels_of(table["mark"]) == ["Good", "NA", "3", "Poor"]
    assert table["mark"].iloc[0] == "Poor"
    assert table["age"].tolist() == frame["age"].tolist()
    assert table.attrs["suspect_markers"] == [99]
    assert read(data, types={"mark": "number"})["mark"].sum() == 16
    assert levels_of(read(data, missing=["NA", 10])["mark"]) == ["Good", "3"]
    assert read(data, missing=["Refused"])["age"].max() == 81


def test_single_precision_gives_the_number_that_was_typed(read):
    TABLE.astype({"rent": "float32"}).to_stata(file := io.BytesIO(), write_index=False)
    pd.testing.assert_frame_equal(read(file.getvalue()), TABLE)


def test_what_spss_declares_missing_is_missing(read, written):
    data = written("sav", TABLE, missing_ranges={"rent": [900.5]}, compress=True)
    assert read(data)["rent"].count() == 1


def test_the_table_in_a_zip_file_is_found_and_another_can_be_chosen(read, zipped):
    members = {"a/codes.csv": "a,b\n1,2\n", "a/data.csv": CSV, "guide.pdf": "%PDF-" * 99}
    data = zipped(members | {"__MACOSX/a/._data.csv": "x" * 999, "a/": ""})
    assert sheet_names(io.BytesIO(data)) == list(members)
    pd.testing.assert_frame_equal(read(data), TABLE)
    assert list(read(data, sheet="a/codes.csv")) == ["a", "b"]


def test_any_format_can_be_compressed(read, zipped, xlsx):
    pd.testing.assert_frame_equal(read(lzma.compress(TABLE.to_parquet())), TABLE)
    data = zipped({"book.xlsx": xlsx(One=[["a", "b"], [1, 2]], Two=[["c", "d"], [1, 2]])})
    assert sheet_names(io.BytesIO(data)) == ["One", "Two"]
    assert list(read(data, sheet="Two")) == ["c", "d"]


def test_periods_are_their_first_days(read):
    quarters = pd.PeriodIndex(["2020Q2", None, "1960Q1"], freq="Q")
    table = read(TABLE.assign(quarter=quarters).set_axis(quarters).to_parquet())
    assert table["quarter"].tolist() == table.iloc[:, -1].tolist() == list(quarters.to_timestamp())
