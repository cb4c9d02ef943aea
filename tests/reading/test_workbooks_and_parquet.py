from datetime import UTC, date, datetime
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest

from shapley_core.errors import ShapleyError
from shapley_core.reading.formats.parquet import read_parquet
from shapley_core.reading.table import sheet_names

TABLE = [["a", "b"], [1, 2], [3, 4]]


def test_only_workbooks_have_sheets(inputs):
    assert sheet_names(inputs / "second-sheet.xlsx") == ["About", "Sales"]
    assert sheet_names(inputs / "clean.csv") == []


def test_the_fullest_visible_sheet_is_read_and_the_others_are_named(read, xlsx):
    def hide(book):
        book["Lookup"].sheet_state = "hidden"

    table = read(xlsx(hide, About=[["Made in May"]], Data=TABLE, Lookup=TABLE * 5))
    assert len(table) == 2
    assert all(name in table.attrs["notes"][0] for name in ("Data", "About", "Lookup"))


@pytest.mark.parametrize(
    ("sheet", "message"), [("Dta", 'Did you mean "Data"'), (5, "position 5"), ("Blank", "empty")]
)
def test_a_wrong_sheet_names_the_mend(sheet, message, read, xlsx):
    with pytest.raises(ShapleyError, match=message):
        read(xlsx(Data=TABLE, Blank=[]), sheet=sheet)


def test_the_header_row_of_a_sheet_is_the_number_that_excel_shows(read, xlsx):
    book = xlsx(Data=[[], [], *([None, *row] for row in TABLE)])
    assert read(book, header_row=3).to_dict("list") == {"a": [1, 3], "b": [2, 4]}


def test_numbers_stored_in_a_sheet_ignore_the_decimal_mark(read, xlsx):
    table = read(xlsx(Data=[["stored", "typed"], [1.234, "1.234"]]), decimal=",")
    assert table.iloc[0].tolist() == [1.234, 1234]


def test_a_cell_merged_downwards_fills_its_rows(read, xlsx):
    rows = [["town", "sales"], ["Bonn", 1], [None, 2], ["Kiel", 4]]
    table = read(xlsx(lambda book: book["Data"].merge_cells("A2:A3"), Data=rows))
    assert table["town"].tolist() == ["Bonn", "Bonn", "Kiel"]


def test_parquet_types_become_the_types_of_any_other_table(read, parquet):
    stored = {
        "money": [Decimal("1.234"), None],
        "count": pa.array([1, None], pa.int8()),
        "day": [date(2025, 1, 30), None],
        "moment": [datetime(2025, 1, 30, 9, tzinfo=UTC), None],
        "kind": pa.array(["None", None]).dictionary_encode(),
        "sold": [True, None],
    }
    table = read(parquet(pa.table(stored)))
    day, moment = pd.Timestamp("2025-01-30"), pd.Timestamp("2025-01-30 09:00")
    assert table.iloc[0].tolist() == [1.234, 1, day, moment, "None", True]
    assert table.iloc[1].isna().all()
    assert table.attrs["doubts"] == []


def test_nested_parquet_columns_are_left_out_with_a_doubt(read, parquet):
    table = read(parquet(pa.table({"a": [1], "b": [2], "tags": [["x", "y"]]})))
    assert list(table) == ["a", "b"]
    assert '"tags"' in table.attrs["doubts"][0]


def test_row_numbers_saved_by_pandas_are_not_a_column(read):
    frame = pd.DataFrame({"a": [1, 2, 3], "b": [4, 5, 6]}, index=[7, 3, 9])
    assert list(read(frame.to_parquet())) == ["a", "b"]


def test_markers_and_types_apply_to_parquet(read, parquet):
    data = parquet(pa.table({"a": [1.234, -200.0, float("-inf")], "b": [1, 2, 1]}))
    table = read(data, missing=[-200, "inf"], types={"b": "category"})
    assert table["a"].fillna(0).tolist() == [1.234, 0, 0]
    assert table["b"].cat.categories.tolist() == ["1", "2"]


def test_read_parquet_returns_a_frame_as_it_was_written():
    frame = pd.DataFrame({"a": ["NA", " x "], "b": pd.Categorical(["2", "1"])}, index=[5, 3])
    pd.testing.assert_frame_equal(read_parquet(frame.to_parquet()), frame)


@pytest.fixture
def ods(zipped):
    def ods(**sheets):
        spaces = " ".join(
            f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
            for name in ("office", "table")
        )
        tables = "".join(
            f'<table:table table:name="{name}">{rows}</table:table>'
            for name, rows in sheets.items()
        )
        content = f"<office:document-content {spaces}>{tables}</office:document-content>"
        kind = "application/vnd.oasis.opendocument.spreadsheet"
        return zipped({"mimetype": kind, "META-INF/manifest.xml": "<a/>", "content.xml": content})

    return ods


def ods_row(*cells, times=1):
    return (
        f'<table:table-row table:number-rows-repeated="{times}">{"".join(cells)}</table:table-row>'
    )


def ods_cell(value, times=1, down=1):
    return (
        f'<table:table-cell office:value-type="float" office:value="{value}" '
        f'table:number-columns-repeated="{times}" table:number-rows-spanned="{down}"/>'
    )


def test_merged_cells_in_an_ods_file_are_found_past_repeated_rows_and_cells(read, ods):
    rows = [
        ods_row(ods_cell(1, times=3), times=2),
        ods_row(ods_cell(2, times=2), ods_cell(7, down=2)),
        ods_row(ods_cell(3, times=2), "<table:covered-table-cell/>"),
    ]
    data = ods(Other=ods_row(ods_cell(5, down=4)), Data="".join(rows))
    assert read(data).to_numpy().tolist() == [[1, 1, 1], [1, 1, 1], [2, 2, 7], [3, 3, 7]]


def test_an_ods_file_that_is_too_large_is_not_called_damaged(read, ods):
    with pytest.raises(ShapleyError, match="reaches too far"):
        read(ods(Data=ods_row(ods_cell(1, times=1_000), times=1_000_000)))


def test_one_date_past_9999_does_not_cost_the_workbook(read, xlsx):
    def misformat(book):
        book["Data"]["B2"].number_format = "yyyy-mm-dd"

    days = [date(2025, 1, day) for day in range(1, 30)]
    table = read(xlsx(misformat, Data=[["n", "x"], *enumerate([20_250_130, *days])]))
    assert table["x"].tolist() == [pd.NaT, *map(pd.Timestamp, days)]
    assert table.attrs["doubts"]
