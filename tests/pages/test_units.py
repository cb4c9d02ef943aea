"""Percentages, rates and the calendar, on the pages of results."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from shapley_core import explain
from shapley_core.presentation.rows_table import rows_table
from tests.pages.test_kinds_of_run import PAGES
from tests.support import policies


def test_what_if_takes_the_weekday_along_and_answers_in_percent(session, store):
    day = pd.date_range("2024-01-01", periods=70)  # from a Monday
    table = pd.DataFrame({"day": day, "sales": np.where(day.day_of_week == 5, 150.0, 100.0)})
    result = explain(table, "sales", ["day: weekday"], scale="log", model="linear", cache=False)
    session.open(f"explore?run={store(result)}").press("What if").enter("day", date(2024, 1, 6))
    assert session.widget("day: weekday", "selectbox").value == "Saturday"
    assert "now predict 150.0 instead of 100.0 (+50%)" in session.text()
    assert "still predict 100" in session.choose("day: weekday", "Monday").text()


def test_the_working_is_in_the_units_that_the_page_names(session, store):
    options = {"features": ["age", "town"], "model": "linear", "cache": False}
    rated = explain(policies(), "claims", per="holders", **options)
    logged = explain(policies(), "cost", scale="log", **options)
    for result, words, scale in ((rated, "claims per 100 holders", 100), (logged, "logarithm", 1)):
        session.open(f"coalitions?run={store(result)}")
        assert words in session.text()
        value = result.values[0, result.ranking(0)[0], 0]
        products = session.app.dataframe[0].value.iloc[:, -1]
        np.testing.assert_allclose(products.sum(), scale * value)


@pytest.mark.slow
@pytest.mark.parametrize("wild", [1e9, -1e9])
def test_a_wild_cell_in_percentages_breaks_no_page_and_blunts_no_other_row(
    session, store, tmp_path, wild
):
    table = policies().assign(cost=lambda t: t["cost"] / 1_000)
    table.loc[3, "power"] = wild
    result = explain(table, "cost", ["age", "town", "power"], scale="log", model="linear")
    result.save(tmp_path / "report.html")
    result.save(tmp_path / "values.csv")
    values = pd.read_csv(tmp_path / "values.csv")
    assert not np.isinf(values.select_dtypes("number")).any(axis=None)
    assert values["prediction"].isna().sum() == (wild > 0)
    assert values["prediction (log)"][3] == pytest.approx(result.predictions[3, 0])
    texts = rows_table(result, 0).texts()
    assert float(texts[0][1]) == pytest.approx(table.loc[0, "cost"], abs=0.0051)
    assert max(map(len, texts[3])) < 20
    assert (">1e+290" in texts[3]) == (wild > 0)
    token = store(result)
    for page in PAGES.split():
        assert not {"nan", "inf"} & set(session.open(f"{page}?run={token}&row=4").text().split())


def test_what_if_takes_a_month_that_the_table_lacks_as_the_average_one(session, store):
    day = pd.date_range("2024-01-01", periods=91)
    table = pd.DataFrame({"day": day, "sales": 100.0 * day.month})
    result = explain(table, "sales", ["day: month"], model="linear", cache=False)
    session.open(f"explore?run={store(result)}").press("What if").enter("day", date(2024, 7, 6))
    assert "The table has no row with day: month = July" in session.text()
    assert "now predict 204 instead of 100" in session.text()  # the average month
    assert "no row with" not in session.choose("day: month", "March").text()
