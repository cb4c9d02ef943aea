"""Cells between spaces, and at fixed positions."""

import numpy as np
import pandas as pd
import pytest

TABLE = pd.DataFrame(
    {
        "River name": ["Upper Weir", "Ash", "Mill, old", "Plot 12", "Süd"] * 3,
        "Mean depth": [9.5, 11.25, np.nan, 0.5, 120.75] * 3,
        "Bank": ["clay", None, "loose gravel", "clay", "rock"] * 3,
        "Fish": [22, 930, 4, 0, 17] * 3,
    }
)


def printed(pattern, table=TABLE):
    rows = [table.columns, *table.astype(object).fillna("").to_numpy()]
    return "".join(pattern.format(*map(str, row)).rstrip() + "\n" for row in rows)


LEFT, RIGHT = printed("{:12}{:12}{:14}{}"), printed("{:>10} {:>10} {:>12} {:>4}")
FORMS = {
    "to the left": LEFT,
    "to the right": RIGHT,
    "mixed": printed("  {:<14}{:>10}  {:<13}{:>6}"),
    "underlined": LEFT.replace("\n", "\n" + "-" * 42 + "\n", 1),
    "between remarks": f"Trout counted in the northern rivers\n\n{LEFT}\nSource: our counts\n",
    "decimal commas": LEFT.replace(".", ","),
    "windows": LEFT.replace("\n", "\r\n"),
    "quoted": TABLE.to_csv(sep=" ", index=False, na_rep="NA"),
}


@pytest.mark.parametrize("text", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize("separator", [None, "space"])
def test_spaces_within_cells_and_blank_cells_shift_nothing(text, separator, read):
    table = read(text, separator=separator)
    pd.testing.assert_frame_equal(table, TABLE)
    assert table.attrs["doubts"] == []


def test_fixed_positions_need_no_header(read):
    table = read(LEFT.partition("\n")[2])
    pd.testing.assert_frame_equal(table.set_axis(TABLE.columns, axis=1), TABLE)


@pytest.mark.parametrize(
    "text",
    [
        "a b c\n1,5 20 x\n22,5 3 y\n",
        "# a b c\n1.5 20 x\n22.5 3 y\n",
        "Made by the counting machine\n\na b c\n1.5 20 x\n22.5 3 y\n",
        "a b\tc\n1.5   20\tx\n22.5  3\ty\n",
        "a\tb\tc\n1.5\t\t20\tx\n22.5\t3\ty\n",
        "a,b,c\n  1.5,  20,  x\n 22.5,   3,  y\n",
    ],
)
def test_other_ways_of_spacing_cells(text, read):
    assert read(text).to_dict("list") == {"a": [1.5, 22.5], "b": [20, 3], "c": ["x", "y"]}


def test_spaces_within_separated_cells_separate_nothing(read):
    assert read("1 200\t5\n3 400\t6\n").iloc[:, 0].tolist() == [1200, 3400]
    assert read("Log\n\nat,n\n2025-01-30 10:00,5\n2025-01-30 11:00,6\n").shape == (2, 2)


@pytest.mark.parametrize("remark", ["# measured at the pier\n", "Measured  at the pier\n"])
def test_a_long_preface_does_not_hide_the_separator(remark, read):
    assert read(remark * 45 + "at,n,m\n" + "2025-01-30 10:00,5,6\n" * 200).shape == (200, 3)


def test_what_r_prints_has_its_row_names_first(read):
    table = read("               mpg cyl\nMazda RX4     21.0   6\nHornet Sport  18.7   8\n")
    assert table.iloc[1].tolist() == ["Hornet Sport", 18.7, 8]
