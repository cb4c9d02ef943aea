"""Public tables, checked against pandas once it has been told how each is written."""

import pandas as pd
import pytest

from shapley_core.reading.table import read_table

WORLD_BANK = "API_NY.GDP.PCAP.CD_DS2_en_csv_v2.csv"
TABLES = {
    "boston.csv": ((506, 13), {}),
    "penguins.csv": ((344, 8), {}),
    "winequality-red.csv": ((1599, 12), {"sep": ";"}),
    "titanic.csv": ((891, 11), {}),
    "california_housing.csv": ((20640, 10), {}),
    "diamonds.csv": ((53940, 10), {}),
    "Telco-Customer-Churn.csv": ((7043, 21), {}),
    "AmesHousing.txt": ((2930, 82), {"sep": "\t", "dtype": {"PID": str, "MS SubClass": str}}),
    "bike_day.csv": ((731, 16), {"parse_dates": ["dteday"]}),
    "SeoulBikeData.csv": (
        (8760, 14),
        {"encoding": "cp1252", "parse_dates": ["Date"], "dayfirst": True},
    ),
    "mpg.csv": ((398, 9), {}),
    "swiss.csv": ((47, 7), {}),
    WORLD_BANK: ((264, 61), {"skiprows": 4, "usecols": range(61)}),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", TABLES)
def test_a_real_table_reads_cell_for_cell_without_a_doubt(name, real_table):
    shape, how = TABLES[name]
    markers = ["", " ", "NA", "?"]
    expected = pd.read_csv(real_table(name), keep_default_na=False, na_values=markers, **how)
    for column in expected.select_dtypes("str"):
        expected[column] = expected[column].str.strip()
    table = read_table(real_table(name))
    assert table.shape == shape
    pd.testing.assert_frame_equal(table, expected, check_dtype=False)
    assert table.attrs["doubts"] == []


def test_an_old_workbook_reads_its_one_filled_sheet(real_table):
    path = real_table("Concrete_Data.xls")
    expected = pd.read_excel(path, engine="calamine").rename(columns=str.strip)
    assert expected.shape == (1030, 9)
    pd.testing.assert_frame_equal(read_table(path), expected)


def test_regions_named_total_are_kept_with_a_plain_note(real_table):
    table = read_table(real_table(WORLD_BANK))
    [note] = [note for note in table.attrs["notes"] if "IDA total" in note]
    assert note.startswith("Kept lines 106–107 as data")
    assert "delete" not in note
