"""A second file is read as the first one was, wherever it leaves a choice."""

import io
import json
from dataclasses import replace

import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest

from shapley_core import explain, load, read_table
from shapley_core.data.source import read_new_rows

WEIGHTS = [f"{number} kg" for number in range(20)]
CASES = {
    "decimal comma": (["1.250", "2.000,5"], ["1.250"], [1250]),
    "decimal point": (["1,250", "2.5"], ["1,250", "3.125"], [1250, 3.125]),
    "its own decimal mark": (["1.250", "2.000,5"], ["1.250", "2.5"], [1.25, 2.5]),
    "month first": (["01/30/2025"], ["02/01/2025"], [pd.Timestamp("2025-02-01")]),
    "its own date order": (["01/30/2025"], ["30/01/2025"], [pd.Timestamp("2025-01-30")]),
    "unit": (WEIGHTS, ["7 kg"], [7]),
    "codes": (["02134", "10001"], ["10001"], ["10001"]),
    "numbers with leading zeros": (["7", "12"], ["007"], [7]),
    "NA as a code": (["DE", "FR", "NA"], ["NA"], ["NA"]),
    "NA as missing": (["Germany", "NA"], ["DE", "FR", "NA"], ["DE", "FR", None]),
    "a dash among codes": (["01", "02", "-"], ["01", "-"], ["01", None]),
    "spelling": (["Nord", "Süd"], ["nord.", "nord.", "Nord"], ["Nord"] * 3),
    "truths among text": (["true", "maybe"], ["true"], ["true"]),
}


def cells(column):
    return [None if pd.isna(cell) else cell for cell in column]


@pytest.mark.parametrize("separator", [",", ";"])
@pytest.mark.parametrize(("first", "second", "expected"), CASES.values(), ids=CASES)
def test_the_first_file_settles_the_second(read_cells, first, second, expected, separator):
    table = read_cells(first, separator)
    table.attrs = json.loads(json.dumps(table.attrs))
    rows = read_cells(second, separator, like=table)
    assert cells(rows["x"]) == expected
    assert not rows.attrs["doubts"]


def test_labelled_codes_keep_their_type(read, tmp_path):
    def spss(marks):
        frame, labels = pd.DataFrame({"mark": marks, "n": 1}), {"mark": {1: "Poor", 5: "Good"}}
        pyreadstat.write_sav(frame, tmp_path / "marks.sav", variable_value_labels=labels)
        return (tmp_path / "marks.sav").read_bytes()

    assert cells(read(spss([5]), like=read(spss([1, 2, 3, 4, 5])))["mark"]) == [5]
    assert cells(read(spss([3, 2, 5]), like=read(spss([1, 3, 5])))["mark"]) == ["3", "2", "Good"]


def test_each_column_keeps_its_own_decimal_mark(read):
    table = read("a;b;c\n1.250,5;2.5;3.5\n")
    assert read("a;b;c\n1.250;1.250;3.5\n", like=table).iloc[0].tolist() == [1250, 1.25, 3.5]


def test_a_file_that_proves_another_style_is_read_in_it(read):
    table = read("a;b\n1.250;2,5\n")
    assert read("a,b\n1.250,2.5\n", like=table).iloc[0].tolist() == [1.25, 2.5]


@pytest.mark.parametrize(
    ("first", "second"), [(WEIGHTS, ["7 lb"]), (["$5"], ["5 €"]), (["12%"], ["0.12"])]
)
def test_another_unit_is_a_doubt(read_cells, first, second):
    assert "one scale" in read_cells(second, like=read_cells(first)).attrs["doubts"][0]


def test_overrides_carry_over_where_they_fit(read):
    text = "цвет,b,day\n" + "Южный,-9,20250130\n"
    table = read(text.encode("cp1251"), encoding="cp1251", missing=[-9], types={"day": "date"})
    for encoding in ("cp1251", "utf-8", "utf-16"):
        assert read(text.encode(encoding), like=table).equals(table)
    table = read("title,of it\na,b\nx,y\n", header_row=2)
    assert read("a,b\nx,y\n", like=table).equals(table)
    assert read("title,of it\na,b\nx,y\n", like=table).equals(table)


def test_stored_numbers_become_the_codes_they_were(read, parquet):
    table = read("a,b\n1,2\n", types={"a": "category"})
    assert cells(read(parquet(pa.table({"a": [1], "b": [2]})), like=table)["a"]) == ["1"]


def test_a_stored_run_and_its_script_read_other_rows_alike(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = [f"{n}.250;{n % 3},5;{n * n}" for n in range(1, 21)]
    (tmp_path / "first.csv").write_text("\n".join(["a;b;y", *lines]))
    (tmp_path / "second.csv").write_text("a,b\n1.250,2\n")
    frame = read_table("first.csv")
    explain(frame, "y", ["a", "b"], model="linear").save("run.zip")
    request = load("run.zip").request
    rows = read_new_rows("second.csv", request.table, request.source)
    assert rows["a"].tolist() == [1250]
    result, names = explain(frame, "y", ["a", "b"], model="linear", rows=rows), {}
    exec(result.to_python(), names)
    assert names["result"].data["a"].tolist() == [1250]
    undecided = replace(request.source, decisions={}, options={"decimal": ","})
    assert read_new_rows(io.BytesIO(b"a,b\n1.250,2\n"), request.table, undecided).equals(rows)
