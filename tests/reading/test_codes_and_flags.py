"""Numbers that are more than they seem: flagged, codes for "missing", row names, correlations."""

import io
from datetime import timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from shapley_core.intake import make_request

AMOUNTS = [1000 + 37 * n for n in range(20)]
AGES, SCALE = list(range(18, 90, 3)), [1, 2, 3, 4, 5] * 6


@pytest.mark.parametrize("flag", [" p", "p", " bep", "*", " (e)", " [r]", " E", "ᵖ"])
@pytest.mark.parametrize("every", [2, 20])
def test_flags_are_dropped_and_named(flag, every, read_cells):
    table = read_cells([f"{a}{'' if n % every else flag}" for n, a in enumerate(AMOUNTS)])
    assert table["x"].tolist() == AMOUNTS
    assert f'flags "{flag.strip()}"' in table.attrs["doubts"][0]


def test_a_table_with_flags_settles_a_column_that_is_all_flags(read):
    table = read("sex;geo\\Zeit\t2020\t2021\nF;AT\t1,5 e\t7p\nM;AT\t: c\t8p\nM;BE\t2,5\t9 b\n")
    assert list(table) == ["sex", "geo", "2020", "2021"]
    assert table.fillna(0).iloc[:, 2:].to_numpy().tolist() == [[1.5, 7], [0, 8], [2.5, 9]]
    assert table.attrs["doubts"] == []


@pytest.mark.parametrize("ending", ["b", "A", " kg"])
def test_houses_seats_and_units_are_no_flags(ending, read_cells):
    cells = [f"{n}{ending * (n % 2)}" for n in range(1, 30)]
    assert read_cells(cells)["x"].tolist() == cells


def test_names_with_commas_are_no_packed_keys(read):
    assert list(read("Last,First\tage\nLee, Ann\t30\nKim, Bo\t40\n")) == ["Last,First", "age"]


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([*AGES, -999], [-999]),
        ([*AGES, 999, 998], [998, 999]),
        ([*AGES, -1, -1, -1], [-1]),
        ([*AGES, -99, 9999], [-99, 9999]),
        ([*SCALE, 99], [99]),
        ([*SCALE, 9, 9, 8], [8, 9]),
        ([*SCALE, -9, -8, -9], [-9, -8]),
        ([-5.5, 3, 20, 11, -999.9], [-999.9]),
        ([-5.5, 3, 20, 11, -200, -200], [-200]),
        ([*AGES, 99], []),
        ([-1, 0, 1, 2] * 9, []),
        ([0, 1, 2, 3, 9, 9, 9], []),
        ([-200, -200, -150, -20, 300], []),
        ([199, 499, 799, 999], []),
    ],
)
def test_a_code_for_missing_is_kept_and_offered_as_a_marker(values, codes, read_cells):
    table = read_cells(values, types={"n": "category"})
    assert table["x"].tolist() == values
    assert table.attrs["suspect_markers"] == codes
    assert len(table.attrs["doubts"]) == len(codes)
    mended = read_cells(values, missing=codes)["x"].dropna()
    assert mended.tolist() == [value for value in values if value not in codes]


def test_a_code_that_is_real_in_another_column_is_not_offered(read):
    table = read(pd.DataFrame({"q": [*SCALE, 99], "score": range(80, 111)}).to_csv(index=False))
    assert 'would also blank "score"' in table.attrs["doubts"][0]
    assert table.attrs["suspect_markers"] == []


@pytest.mark.parametrize(
    ("index", "proposed"), [([7, 3, 12, 9, 1], False), (range(1990, 2015, 5), True)]
)
def test_row_names_are_no_feature_but_years_are(index, proposed, read):
    table = read(pd.DataFrame({"a": [1.5, 2, 4, 3, 1], "y": [3, 1, 2, 5, 4]}, index).to_csv())
    assert ("column 1" in make_request(table, "y", None).settings.players) == proposed


def test_durations_are_days_in_every_format(read, read_cells, xlsx, parquet):
    lengths = [timedelta(hours=6), timedelta(hours=36), timedelta(days=400)]
    for table in (
        read(xlsx(Data=[["n", "x"], *enumerate(lengths)])),
        read(parquet(pa.table({"n": [0, 1, 2], "x": lengths}))),
        read_cells(lengths),
        read_cells(["6:00:00", "36:00:00", "9600:00:00"]),
    ):
        assert table["x"].tolist() == [0.25, 1.5, 400]
    assert read_cells(["06:00:00", "24:00:00"])["x"].tolist() == ["06:00:00", "24:00:00"]


@pytest.mark.parametrize("shape", ["whole", "lower half", "no labels", "with means"])
def test_a_correlation_matrix_is_a_doubt_and_its_data_are_not(shape, read):
    data = pd.DataFrame(np.random.default_rng(0).random((5, 5)), columns=list("abcde")).round(2)
    matrix = data.corr().round(2)
    if shape == "lower half":
        matrix = matrix.where(np.tri(5, dtype=bool))
    if shape == "with means":
        matrix.insert(0, "mean", data.mean() * 10)
    matrix.to_csv(file := io.StringIO(), index=shape != "no labels")
    assert "correlation matrix" in " ".join(read(file.getvalue()).attrs["doubts"])
    assert read(data.to_csv()).attrs["doubts"] == []
