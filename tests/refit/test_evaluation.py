"""Groups and time, with every kind of model."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import TimeSeriesSplit

from shapley_core import ShapleyError, explain, followups, plots, read_table, shapley_values
from shapley_core.presentation.run import how_held_out
from tests.support import MODELS, QUICK, assert_adds_up, customers, numbers

FEATURES = ["x0", "x1"]


def days(rows=120):
    """In no order, and with two rows on each day."""
    table = numbers(rows).assign(
        day=pd.Timestamp("2024") + pd.to_timedelta(np.arange(rows) // 2, "D")
    )
    return table.assign(shop=np.arange(rows) % 7).sample(frac=1, random_state=0)


def with_target(table, classes):
    return table.assign(y=np.digitize(table["y"], [-1, 2]).astype(str)) if classes else table


def run(table, model, **settings):
    return explain(table, "y", FEATURES, model=model, model_options=MODELS[model], **settings)


def test_holding_whole_customers_out_takes_the_false_score_away():
    at_random, together = (
        explain(customers(), "spend", ["height", "age"], hold_out_by=by)
        for by in (None, "customer")
    )
    assert at_random.score > 0.3 > 0 > together.score
    assert not followups.intervals(together)["real"].any()
    assert 'none with the same "customer"' in how_held_out(together)


@pytest.mark.slow
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("classes", [False, True])
def test_no_row_is_predicted_from_its_own_group(model, classes):
    table = with_target(days(), classes)
    own = (table["shop"] == 3).to_numpy()
    changed = table.assign(y=table["y"].mask(own, "1" if classes else 500))
    before, after = (run(t, model, hold_out_by="shop") for t in (table, changed))
    np.testing.assert_allclose(after.predictions[own], before.predictions[own], atol=1e-9)
    assert np.abs(after.predictions - before.predictions)[~own].max() > 0.01
    assert_adds_up(after)


@pytest.mark.slow
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("classes", [False, True])
@pytest.mark.parametrize("group", [None, "shop"])
def test_later_targets_change_no_earlier_prediction(model, classes, group):
    table, cut = with_target(days(), classes), pd.Timestamp("2024-02-05")
    changed = table.assign(y=table["y"].mask(table["day"] >= cut, "1" if classes else 500))
    before, after = (run(t, model, time="day", hold_out_by=group) for t in (table, changed))
    up_to_the_cut = (before.data["day"] <= cut).to_numpy()
    np.testing.assert_array_equal(*(r.predictions[up_to_the_cut] for r in (before, after)))
    assert np.abs(after.predictions - before.predictions).max() > 0.01
    assert_adds_up(after)


def test_time_follows_scikit_learns_forward_splits_and_counts_what_it_leaves_out():
    table, expected = numbers().assign(t=np.arange(120) * 3), []
    for train, test in TimeSeriesSplit(5).split(table):
        fitted = LinearRegression().fit(table[FEATURES].iloc[train], table["y"].iloc[train])
        expected += fitted.predict(table[FEATURES].iloc[test]).tolist()
    result = run(table, "linear", time="t")
    np.testing.assert_allclose(result.predictions[:, 0], expected)
    assert result.score == pytest.approx(r2_score(table["y"][20:], expected))
    assert result.performance.sum() == pytest.approx(result.score)
    assert "20 rows are left out" in how_held_out(result)


def test_a_feature_that_adds_nothing_gets_the_drift():
    table = numbers().assign(t=range(120), flat=1.0, y=lambda t: t["y"] + t["t"] / 10)
    result = explain(table, "y", ["x0", "flat"], time="t", model="linear")
    assert result.performance["flat"] == pytest.approx(result.drift)
    assert result.drift < -0.1


def test_a_split_takes_the_latest_rows_or_whole_groups():
    table = days()
    latest = run(table, "linear", time="day", evaluation="split", test_fraction=0.21).data
    assert set(latest.index) == set(table.index[table["day"] >= latest["day"].min()])
    assert len(latest) in (24, 26)
    shops = run(table, "linear", hold_out_by="shop", evaluation="split", test_fraction=0.3).data
    assert set(shops.index) == set(table.index[table["shop"].isin(shops["shop"])])
    assert shops["shop"].nunique() == 2


def test_future_rows_are_predicted_from_all_and_rows_without_a_time_from_none():
    table = numbers().assign(t=np.arange(120.0))
    table.loc[110:, "y"], table.loc[50, "t"] = np.nan, np.nan
    result = run(table, "linear", time="t")
    known = table.dropna()
    fitted = LinearRegression().fit(known[FEATURES], known["y"])
    np.testing.assert_allclose(result.predictions[-10:, 0], fitted.predict(table[FEATURES][110:]))
    assert 50 not in result.data.index


@pytest.mark.parametrize("settings", [{"time": "day"}, {"hold_out_by": "shop"}])
def test_follow_ups_ask_the_models_that_predicted_the_row(settings):
    result = explain(days(), "y", FEATURES, model_options=QUICK, **settings)
    np.testing.assert_allclose(
        shapley_values(followups.row_game(result, 7)), result.values[7, :, 0]
    )


def test_bikes_are_harder_to_predict_forward(real_table):
    bikes = read_table(real_table("bike_day.csv"))
    group = {"all": ["season", "yr", "mnth", "workingday", "weathersit", "temp", "hum"]}
    assert (
        explain(bikes, "cnt", group, time="dteday").score
        < 0.5
        < 0.75
        < explain(bikes, "cnt", group).score
    )


MISTAKES = {
    "holds no rows out": {"time": "day", "evaluation": "in-sample"},
    'Did you mean "shop"': {"hold_out_by": "shops"},
    "cannot also be given as time": {"time": "y"},
    "no order in time": {"time": "word"},
    "makes 2 groups": {"hold_out_by": "word"},
    "others before it": {"time": "one"},
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_role_that_cannot_work_is_refused_with_the_reason(message):
    with pytest.raises(ShapleyError, match=message):
        run(days().assign(word=["a", "b"] * 60, one=1), "forest", **MISTAKES[message])


def test_a_drifting_level_is_warned_of_and_the_remedy_takes_it_out_of_the_features():
    table = numbers().assign(t=range(120), flat=1.0, y=lambda t: t["y"] + t["t"] / 4)
    settings = {"features": ["x0", "flat"], "time": "t", "model": "linear"}
    spread = explain(table, "y", **settings)
    assert any('unless "t" is a control' in warning for warning in spread.warnings)
    assert followups.intervals(spread)["real"].tolist() == [True, False]
    assert explain(table, "y", controls="t", **settings).to_frame()["flat"].abs().max() < 1e-9
    assert not run(numbers().assign(t=range(120)), "linear", time="t").warnings


def test_one_tested_group_gives_no_interval():
    result = run(
        days().assign(shop=np.arange(120) % 4), "linear", hold_out_by="shop", evaluation="split"
    )
    found = followups.intervals(result)
    assert found[["low", "high"]].isna().all(axis=None)
    assert found[["best_rank", "worst_rank"]].to_numpy().tolist() == [[1, 2], [1, 2]]
    assert len(plots.performance(result).data[0].x) == 2
