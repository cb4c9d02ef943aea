from datetime import date

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from shapley_core import ShapleyError, explain, followups, load
from shapley_core.data.calendar import calendar_columns
from shapley_core.data.columns import levels_of
from shapley_core.intake import make_request

WEEKDAY = "day: weekday"


def shop(days=200, start="2023-01-01"):
    day, random = pd.date_range(start, periods=days), np.random.default_rng(0)
    sales = 100 + 40 * (day.day_of_week >= 5) + random.normal(0, 3, days)
    return pd.DataFrame({"day": day, "rain": random.random(days), "sales": sales})


@pytest.fixture(scope="module")
def result():
    return explain(shop(), "sales", ["rain", WEEKDAY], model="linear", cache=False)


def test_a_weekday_equals_one_made_by_hand(result):
    table = shop().assign(weekday=lambda t: t["day"].dt.day_name())
    by_hand = explain(table, "sales", ["rain", "weekday"], model="linear", cache=False)
    np.testing.assert_allclose(result.values, by_hand.values, atol=1e-6)
    assert list(result.data[WEEKDAY]) == list(table["weekday"])
    assert result.score > 0.9


def test_the_parts_sort_in_calendar_order_and_keep_blanks():
    table = shop(400).assign(day=pd.date_range("2023-05-03 22:00", periods=400, freq="25h"))
    table.loc[3, "day"] = pd.NaT
    names = [WEEKDAY, "day: month", "day: hour"]
    made = make_request(table, "sales", names).table
    assert list(made.loc[0, names]) == ["Wednesday", "May", "22"]
    assert made.loc[3, names].isna().all()
    assert [levels_of(made[name])[:3] for name in names] == [
        ["Monday", "Tuesday", "Wednesday"],
        ["January", "February", "March"],
        ["0", "1", "2"],
    ]


def test_the_time_and_the_controls_can_have_a_calendar():
    found = explain(shop(), "sales", ["rain"], time="day", controls=[WEEKDAY], cache=False)
    assert found.performance["Controls"] > 0.8


def test_other_rows_and_what_if_follow_the_date(result, tmp_path):
    later = shop(7, "2024-01-01").drop(columns="sales")  # from a Monday
    found = explain(shop(), "sales", ["rain", WEEKDAY], model="linear", rows=later, cache=False)
    np.testing.assert_allclose(found.predictions[:, 0], [100] * 5 + [140] * 2, atol=3)
    result.save(tmp_path / "run.zip")
    opened, saturday = load(tmp_path / "run.zip"), pd.Timestamp("2023-01-07")
    moved = followups.what_if(opened, 1, {"day": saturday})
    direct = followups.what_if(opened, 1, {WEEKDAY: "Saturday"})
    assert moved.predictions[0, 0] == direct.predictions[0, 0] == pytest.approx(140, abs=3)
    assert moved.changed == ("day", WEEKDAY)
    again = make_request(opened.request.table, "sales", ["rain", WEEKDAY])
    assert again.settings.calendar == [WEEKDAY]


def test_a_day_keeps_the_hour_and_an_unseen_month_has_no_effect():
    table = shop().assign(day=pd.date_range("2023-01-02 05:00", periods=200, freq="7h"))
    names = [WEEKDAY, "day: month", "day: hour"]
    found = explain(table, "sales", names, model="linear", cache=False)
    moved = followups.what_if(found, 0, {"day": date(2023, 2, 5)})
    assert list(moved.data[names].iloc[0]) == ["Sunday", "February", "5"]
    later = followups.what_if(found, 0, {"day": date(2023, 8, 5)})
    months = [{WEEKDAY: "Saturday", "day: month": month} for month in ("January", "February")]
    low, high = sorted(followups.what_if(found, 0, each).predictions[0, 0] for each in months)
    assert low < later.predictions[0, 0] < high


def test_a_callers_function_gets_the_weekday_by_name():
    def pipeline(columns):
        return make_pipeline(OneHotEncoder(), LinearRegression())

    later = shop(7, "2024-01-01")[["day"]]
    found = explain(shop(), "sales", [WEEKDAY], model=pipeline, rows=later, n_jobs=1, cache=False)
    means = shop()["sales"].groupby(shop()["day"].dt.day_of_week).mean()
    np.testing.assert_allclose(found.predictions[:, 0], means, rtol=1e-4)


def test_a_tables_own_column_of_that_name_is_left_alone():
    table = shop().assign(**{WEEKDAY: np.arange(200) % 3})
    request = make_request(table, "sales", [WEEKDAY])
    assert request.settings.calendar == []
    assert request.table[WEEKDAY].equals(table[WEEKDAY])


def test_mistakes_name_their_cause():
    with pytest.raises(ShapleyError, match='"rain", which does not hold dates'):
        make_request(shop(), "sales", ["rain: month"])
    with pytest.raises(ShapleyError, match='lack 1 column: "day"'):
        make_request(shop(), "sales", [WEEKDAY, "day: month"], rows=shop()[["rain"]])


def test_only_parts_that_vary_and_are_new_are_proposed():
    table = shop()
    assert calendar_columns(table) == [WEEKDAY, "day: month"]
    assert calendar_columns(table.assign(dow=table["day"].dt.day_of_week)) == ["day: month"]
    monthly, hourly = (pd.date_range("2000-01-01", periods=200, freq=f) for f in ("MS", "h"))
    assert calendar_columns(table.assign(day=monthly)) == ["day: month"]
    assert calendar_columns(table.assign(day=hourly)) == [WEEKDAY, "day: hour"]
    assert calendar_columns(table.rename(columns={"day": "birth date"})) == []
    assert list(make_request(table, "sales").settings.players) == [
        "day",
        WEEKDAY,
        "day: month",
        "rain",
    ]
