import numpy as np
import pandas as pd
import pytest

from benchmarks.cases import TARGETS
from shapley_core import explain, read_table
from shapley_core.data import make_request, overlapping
from tests.support import QUICK, customers, houses, numbers


def noticed(table, target, features=None, **settings):
    request = make_request(table, target, features, **settings)
    return {notice.role: notice.columns for notice in request.notices}


@pytest.mark.parametrize("name", ["customer", "PatientID", "store_id", "Kunde"])
def test_a_repeated_id_is_named_and_not_proposed(name):
    table = customers().rename(columns={"customer": name}).sample(frac=1, random_state=0)
    if name != "Kunde":  # which is told by the columns that it fixes
        table[name] = pd.factorize(table[name])[0] + 500
    result = explain(table, "spend", model_options=QUICK)
    assert result.feature_names == ["height", "age", "visit"]
    assert any(f'"{name}" looks like an ID that repeats' in line for line in result.warnings)
    assert noticed(table, "spend", hold_out_by=name) == {}
    assert name in make_request(table, "spend", revision=1).settings.players


def test_like_neighbours_in_time_are_noticed_and_unlike_ones_are_not():
    table = numbers(300).assign(when=pd.date_range("2020", periods=300))
    wandering = table.assign(y=table["y"].cumsum()).sample(frac=1, random_state=0)
    assert noticed(table.sort_values("y"), "y") == {}
    assert noticed(wandering, "y") == {"time": ["when"]}
    assert noticed(wandering.assign(y=wandering["y"] > wandering["y"].median()), "y") == {
        "time": ["when"]
    }
    assert noticed(wandering, "y", time="when") == {"controls": ["when"]}
    assert noticed(wandering, "y", time="when", controls="when") == {}


def test_copied_rows_are_noticed_and_the_remedy_holds_them_out_together():
    once = numbers(100).assign(y=numbers(100, seed=1)["y"])
    table = pd.concat([once] * 3, ignore_index=True).assign(id=range(300))
    columns = noticed(table, "y")["hold_out_by"]
    inflated, honest = (explain(table, "y", hold_out_by=by) for by in (None, columns))
    assert honest.feature_names == inflated.feature_names
    assert honest.score < 0.05 < 0.15 < inflated.score


def test_rows_that_agree_by_chance_are_no_copies():
    assert noticed(pd.DataFrame(np.random.default_rng(0).integers(0, 3, (500, 4))), "3") == {}


@pytest.mark.parametrize(
    "name", ["sample_weight", "Survey Weight", "fnlwgt", "PERWT", "weight", "wt"]
)
def test_a_survey_weight_is_noticed_but_a_cars_weight_is_a_feature(name):
    table, is_survey = (
        numbers().assign(**{name: np.linspace(1, 9, 120)}),
        name not in ("weight", "wt"),
    )
    assert noticed(table, "y") == ({"weights": [name]} if is_survey else {})
    assert (name in make_request(table, "y").settings.players) != is_survey


@pytest.mark.slow
def test_of_the_public_tables_only_two_time_series_and_one_with_copies_are_remarked_on(real_table):
    found = {}
    for name, target in TARGETS.items():
        table = read_table(real_table(name))
        if roles := noticed(table, target or table.columns[-1]):
            found[name] = list(roles)
    assert found == {
        "winequality-red.csv": ["hold_out_by"],
        "bike_day.csv": ["time"],
        "SeoulBikeData.csv": ["time"],
    }


def test_columns_that_stand_in_for_each_other_are_grouped():
    table = houses().assign(
        feet=lambda t: t["area"] * 10.76, coast=lambda t: t["district"] == "harbour"
    )
    groups = overlapping(table, ["area", "district", "garden", "built", "feet", "coast"])
    assert groups == {"area + feet": ["area", "feet"], "district + coast": ["district", "coast"]}
    request = make_request(table, "price", ["garden", "area", "built", "feet"])
    grouped = request.grouping({"size": ["area", "feet"]}).settings.players
    assert grouped == {"garden": ["garden"], "size": ["area", "feet"], "built": ["built"]}


def numbered_customers(name):
    table = customers()
    return table.assign(customer=pd.factorize(table["customer"])[0] * 7 + 1_000).rename(
        columns={"customer": name}
    )


@pytest.mark.parametrize("name", ["cust_no", "custid", "Customer #", "card_number", "store"])
def test_a_number_that_repeats_and_fixes_other_columns_is_noticed_but_kept(name):
    request = make_request(numbered_customers(name), "spend")
    assert [(n.role, n.columns) for n in request.notices] == [("hold_out_by", [name])]
    assert name in request.settings.players


def test_a_code_that_fixes_only_its_title_or_its_bands_is_no_person():
    random = np.random.default_rng(0)
    job, age = random.integers(0, 25, 400), random.integers(20, 60, 400)
    table = pd.DataFrame({"job_no": job * 7 % 25, "age": age, "born": 2020 - age})
    table = table.assign(title=[f"job {n}" for n in job], decade=[f"{n // 10}0s" for n in age])
    assert make_request(table.assign(pay=random.normal(size=400)), "pay").notices == []
