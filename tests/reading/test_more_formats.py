"""SPSS, Stata, SAS, JSON, ARFF and compressed files, in shapes beyond the sample files."""

import io
import json
import lzma
from datetime import date

import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest

from shapley_core.data.columns import levels_of
from shapley_core.reading.table import sheet_names

TABLE = pd.DataFrame({"town": ["Kiel", "Bonn", "Jena"], "rent": [1.234, None, 900.5]})
CSV = TABLE.to_csv(index=False)
RECORDS = json.loads(TABLE.to_json(orient="records"))
ROWS = [list(record.values()) for record in RECORDS]
JSON = {
    **{shape: TABLE.to_json(orient=shape) for shape in ("columns", "index", "split")},
    "table": TABLE.to_json(orient="table", index=False),
    "lists": json.dumps(TABLE.to_dict("list")),
    "rows": json.dumps([list(TABLE), *ROWS]),
    "columns and rows": json.dumps({"columns": list(TABLE), "rows": ROWS}),
    "described columns": json.dumps({"fields": [{"name": name} for name in TABLE], "data": ROWS}),
    "named records": json.dumps({record["town"]: record for record in RECORDS}),
    "named rows": TABLE.set_axis(list("abc")).to_json(),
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


def test_named_records_are_rows_even_if_they_are_few(read):
    table = read('{"ann": {"a": 1, "b": "x", "c": 2}, "bob": {"a": 3, "b": "y", "c": 4}}')
    assert table.to_dict("list") == {"a": [1, 3], "b": ["x", "y"], "c": [2, 4]}
    assert "either way" in read('{"p": {"a": 1, "b": 2}, "q": {"a": 3, "b": 4}}').attrs["doubts"][0]


@pytest.mark.parametrize(
    ("declared", "cell"),
    [("MM/dd/yyyy", "02/01/2025"), ("yyyyMMdd", "20250201"), ("yy-MM-dd'T'HH", "25-02-01T00")],
)
def test_arff_with_a_date_format_tabs_and_comments(declared, cell, read):
    table = read(
        f"@relation r % it's made up\n@attribute 'the day' date \"{declared}\"\n"
        "@attribute\tkind\t{10%,\t'a % b'}% two\n@attribute n real % count\n@data\n"
        f"{cell}\t'a % b'\t1 % first\n?,\t10%\t\t2\n"
    )
    assert table.iloc[0].tolist() == [pd.Timestamp("2025-02-01"), "a % b", 1]
    assert table.iloc[1].dropna().tolist() == ["10%", 2]
    assert table.attrs["doubts"] == []


SPSS_SECONDS = (date(2024, 7, 1) - date(1582, 10, 14)).days * 86_400
DAYS = (date(2024, 7, 1) - date(1960, 1, 1)).days


@pytest.mark.parametrize(
    ("ending", "shown_as", "stored"),
    [
        *[("sav", name, SPSS_SECONDS) for name in ("MOYR8", "QYR8", "EDATE10", "DATETIME20")],
        *[("xport", name, DAYS) for name in ("MONYY7.", "WORDDATE18.", "YYQ6.", "DDMMYYP10.")],
        *[("xport", name, DAYS * 86_400) for name in ("DTDATE9.", "E8601DZ20.", "TOD8.")],
        ("dta", "%tdMonth_dd,_CCYY", DAYS),
        ("dta", "%tcDDmonCCYY_HH:MM", DAYS * 86_400_000),
        ("dta", "%tm", 64 * 12 + 6),
        ("dta", "%tq", 64 * 4 + 2),
        ("dta", "%th", 64 * 2 + 1),
        ("dta", "%tw", 64 * 52 + 26),
    ],
)
def test_a_date_is_a_date_in_any_display_format(ending, shown_as, stored, read, written):
    frame = pd.DataFrame({"n": [1, 2, 3], "x": [stored, None, 1e18]})
    data = written(ending, frame[:2], variable_format={"x": shown_as})
    assert read(data)["x"].tolist() == [pd.Timestamp("2024-07-01"), pd.NaT]
    if shown_as != "TOD8.":
        assert read(data, types={"x": "number"})["x"][0] == stored
    table = read(written(ending, frame, variable_format={"x": shown_as}))
    assert table["x"].count() == 1
    assert "row 3" in table.attrs["doubts"][0]


@pytest.mark.parametrize(
    ("ending", "shown_as", "hour"),
    [("sav", "DTIME11", 3_600), ("xport", "TIME8.", 3_600), ("dta", "%tcHH:MM", 3_600_000)],
)
def test_a_duration_keeps_its_days(ending, shown_as, hour, read, written):
    frame = pd.DataFrame({"n": [1, 2], "x": [6.0 * hour, 36.0 * hour]})
    table = read(written(ending, frame, variable_format={"x": shown_as}))
    assert table["x"].tolist() == [0.25, 1.5]


def test_a_declared_scale_with_some_labels_is_a_number(read, written):
    frame = pd.DataFrame({"children": [0, 1, 2, 5], "mark": [0, 1, 2, 2]})
    labels = dict.fromkeys(frame, {0: "None", 1: "One", 2: "Two"})  # noqa: RUF024
    measures = dict.fromkeys(frame, "scale")
    data = written("sav", frame, variable_value_labels=labels, variable_measure=measures)
    assert read(data).to_dict("list") == {
        "children": [0, 1, 2, 5],
        "mark": ["None", "One", "Two", "Two"],
    }
    assert read(data, types={"children": "category"})["children"][0] == "None"


@pytest.mark.parametrize(("encoding", "town"), [("utf_8", "Köln"), ("latin-1", "KÃ¶ln")])
def test_a_statistics_file_takes_pythons_names_of_encodings(encoding, town, read, written):
    assert read(written("sav", TABLE.assign(town="Köln")), encoding=encoding)["town"][0] == town


def test_parquet_categories_of_digits_are_no_quantities(read):
    frame = pd.DataFrame({"text": ["10", "2", None], "whole": [10, 2, 2]}, dtype="category")
    table = read(frame.to_parquet())
    assert levels_of(table["text"]) == levels_of(table["whole"]) == ["2", "10"]
    assert table["whole"].tolist() == ["10", "2", "2"]
    assert read(frame.to_parquet(), types={"text": "number"})["text"].sum() == 12


def test_far_dates_in_parquet(read, parquet):
    last = pa.array([date(9999, 12, 31)] * 2).cast(pa.timestamp("us"))
    beyond = pa.array([0, 3_000_000], pa.date32())
    table = read(parquet(pa.table({"a": last, "b": beyond}), use_deprecated_int96_timestamps=True))
    assert table.iloc[1].tolist() == [pd.Timestamp("9999-12-31"), pd.NaT]
