"""Months, quarters and dates without separators, and the codes that look like them."""

import pandas as pd
import pyarrow as pa
import pytest

MONTHS = pd.date_range("2003-01-01", periods=30, freq="MS")
QUARTERS = pd.date_range("1984-01-01", periods=9, freq="QS")
DAYS = pd.date_range("2020-12-20", periods=20)


@pytest.fixture
def read_column(read):
    def read_column(name, cells, **options):
        rows = [f"{cell};{number}" for number, cell in enumerate(cells)]
        return read("\n".join([f"{name};n", *rows]), **options)[name]

    return read_column


@pytest.mark.parametrize(
    "form",
    ["%Y-%m", "%Y/%m", "%YM%m", "%Y%m", "%m/%Y", "%m.%Y", "%b %Y", "%B %Y", "%b-%y", "%Y %b"],
)
def test_a_column_of_months_is_dates(form, read_column):
    assert read_column("x", MONTHS.strftime(form)).tolist() == list(MONTHS)


@pytest.mark.parametrize("form", ["Q{q} {y}", "{y}Q{q}", "{y}-Q{q}", "{y} q{q}", "{q}Q{y}"])
def test_a_quarter_is_its_first_day(form, read_column):
    cells = [form.format(q=day.quarter, y=day.year) for day in QUARTERS]
    assert read_column("x", cells).tolist() == list(QUARTERS)


@pytest.mark.parametrize("form", ["%Y%m%d", "%Y%m%d.0", "%Y%m%d%H%M%S", "%Y%m%dT%H%M%S"])
def test_dates_without_separators_are_dates_with_a_note(form, read_cells):
    table = read_cells([*DAYS.strftime(form), "-"])
    assert table["x"].dropna().tolist() == list(DAYS)
    assert "is 2020-12-20; set its type" in table.attrs["notes"][0]


@pytest.mark.parametrize("kind", [pa.int32(), pa.float64()])
def test_dates_that_a_file_stores_as_numbers_are_dates(kind, read, parquet):
    days = pa.array(DAYS.strftime("%Y%m%d").astype(int), kind)
    table = read(parquet(pa.table({"x": days, "n": range(20)})))
    assert table["x"].tolist() == list(DAYS)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("order_id", range(20210101, 20210121)),
        ("student", range(20210101, 20210161)),
        ("revenue", [20100101, 19500312, 18750000, 20010505]),
        ("budget", [20100101, 19500312]),
        ("x", range(201001, 201013)),
        ("year_week", range(202101, 202111)),
        ("x", ["2003-04", "2004-05", "2005-06"]),
        ("x", ["2019-1", "2019-2", "2020-1", "2020-2"]),
        ("x", ["2003-01", "2003-02", "2003-17"]),
        ("x", ["1001-01", "1001-02", "1002-01"]),
        ("part no", ["2003-01", "2003-02", "2004-07"]),
        ("date", pd.date_range("2021-01-01", periods=90).strftime("%b-%d")),
        ("year", range(1990, 2020)),
    ],
)
def test_ids_amounts_seasons_and_codes_are_no_dates(name, cells, read_column):
    assert read_column(name, cells).astype(str).tolist() == [str(cell) for cell in cells]


def test_a_name_settles_a_few_dates_and_a_type_overrules_them(read_column):
    assert read_column("DateKey", [20210101]).tolist() == [pd.Timestamp("2021-01-01")]
    assert read_column("date", [20210101], types={"date": "number"}).tolist() == [20210101]


def test_excels_day_counts_are_dates_under_the_name_of_a_date(read_column):
    assert read_column("Order date", [45658]).tolist() == [pd.Timestamp("2025-01-01")]
    assert read_column("monthly income", [45658]).tolist() == [45658]


def test_a_second_file_of_one_row_follows_the_first(read_cells):
    first = read_cells(DAYS.strftime("%Y%m%d"))
    assert read_cells(["20220304"], like=first)["x"][0] == pd.Timestamp("2022-03-04")
