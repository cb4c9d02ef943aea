"""How numbers, dates, truths and categories are spelled."""

from math import inf

import pandas as pd
import pytest


def values(column):
    return [None if pd.isna(cell) else cell for cell in column]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,5", "-2,25"], [1.5, -2.25]),
        (["1,234.5", "1,000,000"], [1234.5, 1e6]),
        (["1.234,5", "1.000"], [1234.5, 1000]),
        (["1 234,5", "2\u00a0000", "3\u202f000"], [1234.5, 2000, 3000]),
        (["1'234.5", "12,34,567"], [1234.5, 1234567]),
        (["$1,200.50", "-$3", "$-4"], [1200.5, -3, -4]),
        (["12,50 €", "3 €"], [12.5, 3]),
        (["12%", "7.5 %"], [12, 7.5]),
        (["(300.50)", "12-", "−4", "+5"], [-300.5, -12, -4, 5]),
        ([" $1,200.00 ", " $(300.00)", " $-   "], [1200, -300, 0]),
        (["1.5E-03", "2e3", ".5"], [0.0015, 2000, 0.5]),
        (["\uff11\uff12\uff0e\uff15", "3"], [12.5, 3]),
        (["1", "inf", "-Infinity"], [1, inf, -inf]),
        (["9007199254740993", "1"], [9007199254740993, 1]),
    ],
)
def test_numbers_read_as_their_value(cells, expected, read_cells):
    table = read_cells(cells)
    assert values(table["x"]) == expected
    assert table.attrs["doubts"] == []


@pytest.mark.parametrize(
    "marker", ["", " ", "NA", "n/a", "NaN", "NULL", "None", "?", "-", "..", "#DIV/0!", "\\N"]
)
def test_a_missing_marker_among_numbers_is_missing(marker, read_cells):
    assert values(read_cells(["1.5", marker, "2"])["x"]) == [1.5, None, 2]


def test_words_that_can_be_categories_are_not_missing_among_text(read_cells):
    assert values(read_cells(["a", "None", "-", "NA"])["x"]) == ["a", "None", "-", None]


def test_na_among_country_codes_is_kept_with_a_doubt(read_cells):
    table = read_cells(["DE", "NA", "FR"])
    assert values(table["x"]) == ["DE", "NA", "FR"]
    assert '"NA" can be a code' in table.attrs["doubts"][0]


@pytest.mark.parametrize(
    ("cell", "separator", "value"), [("1,234", ",", 1234), ("1.234", "\t", 1.234)]
)
def test_a_number_with_two_readings_names_both(cell, separator, value, read_cells):
    table = read_cells([cell, "5"], separator)
    assert table["x"][0] == value
    assert all(part in table.attrs["doubts"][0] for part in ('"x"', "1234", "1.234"))


@pytest.mark.parametrize(
    ("cells", "doubt"),
    [
        (["1.5", "2,5"], "mixes decimal points and decimal commas"),
        (["$1", "€2"], "one unit"),
        (["12%", "0.5"], "one unit"),
    ],
)
def test_mixed_conventions_in_a_column_raise_a_doubt(cells, doubt, read_cells):
    assert doubt in read_cells(cells).attrs["doubts"][0]


def test_one_unit_after_every_number_is_dropped(read_cells):
    table = read_cells([f"{number}.5 kg" for number in range(12)] + ["n/a"])
    assert values(table["x"]) == [number + 0.5 for number in range(12)] + [None]
    assert 'dropped "kg"' in table.attrs["notes"][0]


def test_numbers_in_several_units_stay_text_with_a_doubt(read_cells):
    cells = [f"{number}.00 {side}" for number in range(8) for side in ("CR", "DR")]
    table = read_cells(cells)
    assert values(table["x"]) == cells
    assert '"CR", "DR"' in table.attrs["doubts"][0]


def test_a_few_measures_are_categories_unless_set_to_number(read_cells):
    cells = ["36 months", "60 months"]
    assert values(read_cells(cells)["x"]) == cells
    assert values(read_cells(cells, types={"x": "number"})["x"]) == [36, 60]


def test_rare_text_among_numbers_is_missing_and_named(read_cells):
    table = read_cells([*range(30), "about 12"])
    assert values(table["x"]) == [*range(30), None]
    assert '"about 12"' in table.attrs["doubts"][0]


def test_text_among_a_few_different_numbers_keeps_the_column_text(read_cells):
    table = read_cells(["1", "2", "3"] * 10 + ["4+"])
    assert set(table["x"]) == {"1", "2", "3", "4+"}
    assert '"4+"' in table.attrs["doubts"][0]


@pytest.mark.parametrize(
    "cells",
    [
        ["02134", "10001"],
        [f"{code:05}" for code in range(9980, 10020)] + ["94105-1234"],
        ["12345678901234567890", "12345678901234567891"],
        [f"{number} {street}" for number in (1, 2, 3) for street in ("Elm", "Oak", "Ash", "Yew")],
        ["1.2.10", "1.3.11"],
        ["12:30", "13:45"],
    ],
)
def test_codes_that_look_like_values_keep_their_spelling(cells, read_cells):
    table = read_cells(cells)
    assert values(table["x"]) == cells
    assert table.attrs["doubts"] == []


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        *[
            (cell, "2025-01-30")
            for cell in (
                *("2025-01-30", "2025/1/30", "30.01.2025", "30/01/25", "1/30/2025", "30-Jan-25"),
                *("January 30th, 2025", "Thu, 30 Jan 2025", "30. Januar 2025", "30 janv. 2025"),
            )
        ],
        ("1/30/2025 2:05 PM", "2025-01-30 14:05"),
        ("1/30/2025 12:05 AM", "2025-01-30 00:05"),
        ("2025-01-30 10:00:01.25", "2025-01-30 10:00:01.25"),
        ("2025-01-30T10:00:00Z", "2025-01-30 10:00"),
        ("2025-01-30T10:00:00+01:00", "2025-01-30 10:00"),
        ("2025-01-30 10:00:00 -0500", "2025-01-30 10:00"),
        ("Thu Jan 30 2025 10:00:00 GMT+0100", "2025-01-30 10:00"),
    ],
)
def test_dates_read_as_their_moment(cell, moment, read_cells):
    table = read_cells([cell, cell, ""])
    assert values(table["x"]) == [pd.Timestamp(moment)] * 2 + [None]
    assert table.attrs["doubts"] == []


def test_converting_a_time_zone_is_noted(read_cells):
    assert "UTC" in read_cells(["2025-01-30T10:00+01:00"]).attrs["notes"][0]


def test_one_telling_date_settles_its_column(read_cells):
    table = read_cells(["02/01/2025", "02/13/2025"])
    assert table["x"][0] == pd.Timestamp("2025-02-01")
    assert table.attrs["notes"] == []


def test_ambiguous_dates_follow_another_column_and_still_raise_a_doubt(read):
    table = read("start,end\n02/01/2025,02/13/2025\n03/01/2025,03/14/2025\n")
    assert table["start"][0] == pd.Timestamp("2025-02-01")
    assert '"start"' in table.attrs["doubts"][0]


def test_dates_in_both_orders_stay_text_with_a_doubt(read_cells):
    table = read_cells(["13/01/2025", "01/13/2025"])
    assert table["x"].dtype == "str"
    assert "mixes day-first" in table.attrs["doubts"][0]


def test_true_and_false_are_truths_in_any_letter_case(read_cells):
    assert read_cells(["TRUE", "false"])["x"].dtype == bool
    assert values(read_cells(["True", "", "FALSE"])["x"]) == [True, None, False]


@pytest.mark.parametrize(
    "variant",
    ["süd ost", "SÜD OST", "Süd  Ost", "Süd\u00a0Ost", "Su\u0308d Ost", "Süd Ost.", "\uff33üd Ost"],
)
def test_spellings_of_a_category_merge_into_the_commonest(variant, read_cells):
    table = read_cells([variant, "Süd Ost", "Süd Ost", "Nord"])
    assert values(table["x"]) == ["Süd Ost"] * 3 + ["Nord"]
    assert "merged" in table.attrs["notes"][0]


def test_identifiers_that_differ_in_letter_case_stay_apart(read_cells):
    cells = [f"{letter}{number}" for number in range(40) for letter in "aA"]
    assert values(read_cells(cells)["x"]) == cells


@pytest.mark.parametrize(
    ("name", "years", "unsure"),
    [
        ("x", [1970, 1999, 2024, 2035], False),
        ("x", [1925, 1940, 1955, 1968, 1969, 1999, 2005], True),
        ("x", [1950, 1960], True),
        ("Date of birth", [1925, 1942, 1960], True),
        ("Loan ends", [2026, 2041, 2056], True),
    ],
)
def test_years_of_two_digits_stay_together(name, years, unsure, read):
    table = read(f"n,{name}\n" + "".join(f"1,30/01/{year % 100:02}\n" for year in years))
    assert table[name].dt.year.tolist() == years
    assert bool(table.attrs["doubts"]) == unsure
    for year in years:
        assert read(f"n,{name}\n1,30/01/{year % 100:02}\n", like=table)[name][0].year == year


def test_day_counts_among_dates_are_dates_and_other_numbers_are_not(read_cells):
    table = read_cells(["45658", "2025-01-30", "45659.5", "-"])
    assert values(table["x"])[::2] == [pd.Timestamp("2025-01-01"), pd.Timestamp("2025-01-02 12:00")]
    assert read_cells([*range(45_000, 45_030), "2025-01-30"]).attrs["doubts"]
    assert read_cells(["45658", "45659"])["x"].tolist() == [45658, 45659]
    assert read_cells(["99999", "2025-01-30"])["x"].tolist() == ["99999", "2025-01-30"]


@pytest.mark.parametrize("blank", ["NaN kg", "null kg", "kg", "- kg"])
def test_a_missing_marker_can_carry_the_unit(blank, read_cells):
    table = read_cells([f"{number} kg" for number in range(12)] + [blank] * 3)
    assert values(table["x"]) == [*range(12), None, None, None]


@pytest.mark.parametrize("mark", ["#", "§", "¹", " [2]"])
def test_a_footnote_mark_is_dropped(mark, read_cells):
    table = read_cells([*range(12), f"12.5{mark}", f"13.5{mark}"])
    assert values(table["x"]) == [*range(12), 12.5, 13.5]


def test_durations_in_letters_are_days(read_cells, read):
    minutes = {"2h 50m": 170, "19h": 1140, "5m": 5, "1d 2h": 1560, "1 hr 30 mins": 90, "1m30s": 1.5}
    table = read_cells(minutes)
    assert (table["x"] * 1440).tolist() == pytest.approx(list(minutes.values()))
    assert read("n,x\n1,6h\n", like=table)["x"][0] == 0.25
    assert values(read_cells(minutes, types={"x": "category"})["x"]) == list(minutes)
    assert values(read_cells(["5m", "12m"])["x"]) == ["5m", "12m"]


@pytest.mark.parametrize("written", ["%H:%M", "%H:%M:%S", "%I:%M %p"])
def test_many_times_of_day_are_parts_of_a_day(written, read_cells):
    table = read_cells(pd.date_range("2025-01-01", periods=16, freq="90min").strftime(written))
    assert table["x"].tolist() == pytest.approx([step / 16 for step in range(16)])
    assert table.attrs["doubts"] == []
