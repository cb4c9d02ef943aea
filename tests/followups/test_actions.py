"""Each row's best change, against rules that were planted."""

import gc
import weakref

import numpy as np
import pandas as pd
import pytest

from benchmarks.actions import FEATURES as MADE_UP
from benchmarks.actions import IDLE, made_up
from shapley_core import ShapleyError, explain, explain_fitted, followups
from shapley_core.data.combinations import Combinations
from tests.support import QUICK, subscribers

TABLE = subscribers()
FEATURES = ["plan", "internet", "bill", "support", "colour"]


@pytest.fixture(scope="module")
def result():
    return explain(TABLE, "risk", FEATURES, model_options=QUICK)


def test_the_best_change_is_the_planted_one_and_of_its_size(result):
    found = followups.actions(result, ["plan", "support", "colour"])
    monthly, gain = TABLE["plan"] == "monthly", found["prediction"] - found["then"]
    can_get_support = ~monthly & (TABLE["support"] == "no")
    np.testing.assert_array_equal(found["prediction"], result.predictions[:, 0])
    assert (found.loc[monthly, "to"] == "yearly").all()
    assert (found.loc[can_get_support, "to"] == "yes").all()
    assert found.loc[~monthly & ~can_get_support, ["feature", "to", "then"]].isna().all(axis=None)
    assert gain[monthly].mean() == pytest.approx(10, abs=0.7)
    assert gain[can_get_support].mean() == pytest.approx(4, abs=0.7)
    raised = followups.actions(result, "plan", lower=False)
    assert (raised["to"] == "monthly").equals(~monthly)


def test_no_change_is_proposed_that_no_row_has_or_that_does_nothing(result):
    assert followups.what_if(result, 0, {"internet": "none"}).predictions < result.predictions[0]
    for lower in (True, False):
        assert followups.actions(result, ["internet", "colour"], lower=lower)["to"].isna().all()


def test_a_subset_gets_the_changes_of_its_rows(result):
    part = result.subset(TABLE["bill"] > 60)
    whole = followups.actions(result, ["plan"]).loc[part.data.index]
    pd.testing.assert_frame_equal(followups.actions(part, ["plan"]), whole)
    alive = weakref.ref(part)
    del part
    gc.collect()
    assert alive() is None


def test_a_number_moves_only_as_far_as_similar_rows_go():
    size, own, noise = np.random.default_rng(0).normal(size=(3, 800))
    table = pd.DataFrame({"size": size, "price": size + 0.4 * own})
    table["sales"] = 3 * size - 2 * table["price"] + 0.2 * noise
    table.loc[:9, "price"] = np.nan
    result = explain(table, "sales", model="linear")
    found = followups.actions(result, "price", lower=False).dropna()
    assert len(found) > 500
    assert found.index.min() > 9
    assert found["to"].isin(table["price"]).all()
    assert (table["size"] - found["to"].astype(float))[abs(size) < 1.5].max() < 3.5 * 0.4
    for row in found.index[::200]:
        moved = followups.what_if(result, row, {"price": found.loc[row, "to"]})
        assert found.loc[row, "then"] == pytest.approx(moved.predictions[0, 0], abs=0.05)


@pytest.mark.parametrize(
    ("target", "settings", "ratio"),
    [
        ("cost", {"scale": "log", "weights": "w"}, np.exp(-1)),
        ("claims", {"per": "w"}, 0.02 / 0.05),
        ("left", {"hold_out_by": "shop"}, 0.2 / 0.7),
    ],
)
def test_changes_are_in_the_units_that_people_read(target, settings, ratio):
    random, monthly = np.random.default_rng(1), TABLE["plan"] == "monthly"
    table = TABLE.assign(w=random.uniform(100, 900, 600), shop=np.arange(600) // 4)
    table["cost"] = np.exp(5 + monthly + random.normal(0, 0.2, 600))
    table["claims"] = random.poisson(table["w"] * np.where(monthly, 0.05, 0.02))
    table["left"] = random.random(600) < np.where(monthly, 0.7, 0.2)
    groups = {"terms": ["plan", "colour"], "bill": ["bill"]}
    result = explain(table, target, groups, model_options=QUICK, **settings)
    found = followups.actions(result, ["terms"]).dropna()
    assert set(found["feature"]) == {"plan"}
    assert (found["then"] / found["prediction"]).median() == pytest.approx(ratio, rel=0.2)
    listed = followups.reasons(result)["prediction"]
    np.testing.assert_allclose(found["prediction"], listed[found.index])


def test_a_date_takes_its_calendar_along_and_a_weekday_can_change_alone():
    random = np.random.default_rng(0)
    days = pd.Series(pd.Timestamp("2024") + pd.to_timedelta(random.integers(0, 360, 500), "D"))
    wait = 5.0 * (days.dt.day_of_week == 0) + days.dt.day_of_year / 20 + random.normal(size=500)
    table = pd.DataFrame({"booked": days, "wait": wait})
    result = explain(table, "wait", ["booked", "booked: weekday"], model="linear", hold_out_by=None)
    by_weekday = followups.actions(result, "booked: weekday")
    assert by_weekday["to"].notna().equals(days.dt.day_of_week == 0)
    by_date = followups.actions(result, "booked").dropna()
    assert len(by_date) > 300
    for row in by_date.index[::60]:
        moved = followups.what_if(result, row, {"booked": by_date.loc[row, "to"]})
        assert by_date.loc[row, "then"] == pytest.approx(moved.predictions[0, 0], abs=0.5)


def test_a_value_that_two_columns_rule_out_together_is_not_on_offer():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.random((3_000, 5)) < 0.5, columns=[*"abcde"])
    is_barred = table["a"] != table["b"]  # which no single split of a tree shows
    table = table.join(pd.DataFrame(random.random((3_000, 3))).add_prefix("x"))
    table["long"] = ~is_barred & (random.random(3_000) < 0.6)
    combinations = Combinations(table)
    holders, offered = combinations.on_offer(8, combinations.values)
    (is_open,) = offered.T[table["long"][holders]]
    assert not is_open[is_barred].any()
    assert is_open[~is_barred].mean() > 0.95


def test_a_clash_is_a_pair_that_no_row_has():
    table, combinations = TABLE[FEATURES], Combinations(TABLE[FEATURES])
    clashes = combinations.clashes_in(table[:1].assign(internet="none"), ["internet"])
    assert [clash.names[1] for clash in clashes] == ["bill", "support"]
    low, high = table["bill"].iloc[list(clashes[0].spans[1])]
    assert low <= table["bill"][0] <= high
    assert not (table["bill"].between(low, high) & (table["internet"] == "none")).any()
    assert not any(combinations.clashes_in(table[row : row + 1], FEATURES) for row in range(40))


def test_mistakes_are_named(result):
    with pytest.raises(ShapleyError, match='Did you mean "plan"'):
        followups.actions(result, ["plans"])
    with pytest.raises(ShapleyError, match="at least one column"):
        followups.actions(result, [])
    with pytest.raises(ShapleyError, match="not the model itself"):
        followups.actions(explain_fitted(lambda rows: rows["bill"], TABLE, background=8), "bill")


def test_a_product_that_was_chosen_by_chance_proposes_nothing():
    table = made_up("a quantity", 1_004)
    result = explain(table, "y", MADE_UP, model="smooth", hold_out_by=None, weights=None)
    assert followups.actions(result, IDLE)["to"].isna().all()
    coached = followups.actions(result, "coaching")["to"].notna()
    assert coached.equals(table["online"] & ~table["coaching"])
