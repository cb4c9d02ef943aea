import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shapley_core import ShapleyError, explain
from shapley_core.presentation.ranked_rows import Shortlist, ranked
from shapley_core.presentation.row_filter import Condition, RowFilter
from shapley_core.presentation.rows_table import RowsTable, rows_table, sorted_rows
from shapley_core.presentation.search import searched
from shapley_core.support.words import left_to_right
from tests.support import HOUSE_FEATURES, QUICK, houses

HOUSES = houses()
PEOPLE = pd.DataFrame(
    {
        "row": [1, 2, 3, 4],
        "predicted": [0.66449, 12.0004, -0.5, 7.0],
        "sex": ["male", "female", "Male nurse", None],
        "fare": [7.25, 1250.0, np.nan, 2.0],
        "day": pd.to_datetime(["2011-03-04", "2011-11-04", None, "2012-03-04"]),
    }
)
LISTED = RowsTable(PEOPLE, {"predicted": 3}, ["row"], {}, {})


@pytest.fixture(scope="module")
def result():
    return explain(HOUSES, "band", HOUSE_FEATURES, model_options=QUICK, cache=False)


def test_the_error_is_the_prediction_less_the_truth(result):
    truth = HOUSES["band"] == "middling"
    np.testing.assert_allclose(
        rows_table(result, 1).frame["error"], 100 * (result.predictions[:, 1] - truth)
    )


@pytest.mark.parametrize(
    ("conditions", "words", "query"),
    [
        ([], "all rows", "index >= 0"),
        ([Condition("garden", ("True",))], "garden is True", "garden"),
        ([Condition("area", low=50.0)], "area is 50 or more", "area >= 50"),
        ([Condition("area", blank=True)], "area is blank", "area != area"),
        (
            [Condition("district", ("north",), blank=True), Condition("area", low=0.0, high=99.5)],
            "district is north or blank and area is from 0 to 99.5",
            "district not in ['south', 'harbour'] and area <= 99.5",
        ),
        (
            [Condition("built", high=str(HOUSES["built"][0].date()))],
            f"built is {HOUSES['built'][0].date()} or earlier",
            "built <= built[0]",
        ),
    ],
)
def test_a_filter_keeps_the_rows_that_it_names(result, conditions, words, query):
    row_filter = RowFilter(tuple(conditions))
    assert str(row_filter) == words
    assert list(np.flatnonzero(row_filter.mask(result))) == list(HOUSES.query(query).index)
    assert RowFilter.from_text(row_filter.to_text()) == row_filter


def test_a_condition_on_one_class_means_the_same_while_another_is_shown(result):
    likely = RowFilter((Condition("% chance of low", low=50),))
    np.testing.assert_array_equal(likely.mask(result, "top"), result.predictions[:, 0] >= 0.5)


def test_a_new_condition_replaces_the_one_on_its_column():
    both = RowFilter().with_condition(Condition("a", low=1)).with_condition(Condition("b", low=2))
    assert str(both.with_condition(Condition("a", high=3))) == "a is 3 or less and b is 2 or more"
    assert str(both.with_condition(Condition("a"))) == "b is 2 or more"


@given(st.text(), st.lists(st.text(), min_size=1))
def test_any_names_survive_the_address(column, levels):
    row_filter = RowFilter((Condition(column, tuple(levels)),))
    assert RowFilter.from_text(row_filter.to_text()) == row_filter


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"area":{"lo', "damaged"),
        ('["area"]', "damaged"),
        ('{"area":{"low":"much"}}', "damaged"),
        ('{"aera":{"low":1}}', 'Did you mean "area"'),
        ('{"district":{"low":1}}', "cannot be compared"),
    ],
)
def test_a_filter_that_does_not_fit_says_why(result, text, message):
    with pytest.raises(ShapleyError, match=message):
        RowFilter.from_text(text).mask(result)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("male", [1, 3]),
        ('"MALE"', [1]),
        ("urs", [3]),
        ("2", [2, 4]),
        ("1,250", [2]),
        ("7.25", [1]),
        ("0.664", [1]),
        ("12", [2]),
        ("−0.5", [3]),
        ("2011", [1, 2]),
        ("2011-03", [1]),
        ("2012-03-04", [4]),
        ("(", []),
        ("male 2011", [1]),
        ("nurse, male", [3]),
        ('"male" 7.25', [1]),
        ("male 2012", []),
        ("Row 2", [2]),
        ("row 7", []),
        ("fare = 2", [4]),
        ("missing", [3, 4]),
        ('"missing"', []),
        ("sex blank", [4]),
        ("male missing", [3]),
    ],
)
def test_search_finds_words_numbers_and_dates(text, rows):
    assert list(PEOPLE["row"][searched(LISTED, text)]) == rows


def test_search_knows_a_column_by_its_heading():
    found = searched(LISTED, "ticket price = 2", lambda name: name.replace("fare", "Ticket price"))
    assert list(found) == list(PEOPLE["fare"] == 2)


@pytest.mark.parametrize(
    ("name", "up", "down"),
    [
        ("fare", [3, 0, 1, 2], [1, 0, 3, 2]),
        ("day", [0, 1, 3, 2], [3, 1, 0, 2]),
        ("size", [1, 3, 0, 2], [0, 1, 3, 2]),
    ],
)
def test_blanks_sort_last_either_way_and_ties_stay_in_order(name, up, down):
    column = PEOPLE.assign(size=pd.Categorical(["L", "S", None, "S"], ["S", "L"]))[name]
    assert [list(sorted_rows(column, descending=way)) for way in (False, True)] == [up, down]


def test_a_shortlist_sorts_a_reason_by_feature_and_value_and_ties_by_rank(result):
    listed = Shortlist(result, 2, ranked(result, 2, "lowest"), "lowest")
    table = listed.table_of(listed.sorted_by("reason 1", descending=False)).frame
    reasons = table["reason 1"].str.extract(r"(\w+) = (\S+)")
    assert reasons[0][: reasons[0].count()].is_monotonic_increasing  # rows with none come last
    areas = pd.to_numeric(reasons[1][reasons[0] == "area"], errors="coerce").dropna()
    assert areas.is_monotonic_increasing
    assert areas.min() < 100 < areas.max()  # which would not sort as text
    assert table["rank"][reasons[1] == "north"].is_monotonic_increasing
    assert sorted(table["rank"]) == list(range(1, 151))


def test_every_part_of_a_shortlist_has_the_same_columns():
    table = HOUSES.assign(band=HOUSES["band"].mask(HOUSES.index < 5))
    listed = Shortlist(explain(table, "band", ["area"], model="linear"), 0, np.arange(150))
    blank, known = (listed.table_of(np.array([row])).frame for row in (0, 9))
    assert "actual" in blank
    assert blank.dtypes.equals(known.dtypes)


def test_a_name_cannot_turn_the_number_after_it_around():
    assert left_to_right("a\u202eb = -0.502") == "ab = -0.502"
    marked = left_to_right("שנת לידה = -0.502")
    assert marked == left_to_right(marked) == "שנת לידה\u200e = -0.502"
