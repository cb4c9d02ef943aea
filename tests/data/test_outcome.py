"""Percentages and rates, against runs on a target that was worked out by hand."""

import numpy as np
import pandas as pd
import pytest

from shapley_core import ShapleyError, explain, followups, load
from shapley_core.data.likely_units import likely_exposure, suggests_log
from shapley_core.intake import make_request
from tests.support import MODELS, policies

FEATURES = ["age", "town", "power"]


def by_hand(table, scale="linear", per=None, weights=None):
    """The table and the settings that must give the same numbers."""
    target = table["cost"] / table[per].where(table[per] > 0) if per else table["cost"]
    weight = table[[name for name in (per, weights) if name]].prod(axis=1)
    table = table.assign(cost=np.log(target) if scale == "log" else target, weight=weight)
    return table, {"weights": "weight"} if per or weights else {}


def pair(units, rows=None, **options):
    options = {"features": FEATURES, "model": "linear", "cache": False} | options
    table, settings = by_hand(policies(), **units)
    others = None if rows is None else by_hand(rows, **units)[0]
    return (
        explain(policies(), "cost", rows=rows, **units, **options),
        explain(table, "cost", rows=others, **settings, **options),
    )


def assert_same(ours, theirs):
    for name in ("values", "base_values", "predictions", "score", "importances", "truth"):
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-9)


LOG, RATE = {"scale": "log"}, {"per": "holders"}
BOTH = LOG | RATE | {"weights": "share"}


@pytest.mark.parametrize(
    ("units", "options"),
    [
        (LOG, {"model": "forest", "model_options": MODELS["forest"]}),
        (RATE, {"model": "blend"}),
        (RATE, {"features": [*FEATURES, "share", "claims"], "method": "sampled", "budget": 28}),
        (LOG, {"evaluation": "split"}),
        (BOTH, {"rows": policies(40, seed=1)}),
    ],
)
def test_a_run_equals_one_by_hand(units, options):
    ours, theirs = pair(units, **options)
    assert ours.exact == ("budget" not in options)
    assert_same(ours, theirs)


@pytest.mark.slow
@pytest.mark.parametrize("units", [LOG, RATE, BOTH], ids=str)
def test_follow_ups_and_run_files_equal_those_by_hand(units, tmp_path):
    ours, theirs = pair(units)
    ours.save(tmp_path / "run.zip")
    ours, old = load(tmp_path / "run.zip"), ours.data["age"] > 45
    assert_same(ours, theirs)
    assert_same(*(followups.what_if(each, 2, {"age": 70}) for each in (ours, theirs)))
    for ask in (
        lambda each: followups.fixed_model_values(each).values,
        lambda each: followups.gap(each, old, ~old).gap.actual,
        lambda each: followups.decompose(each, old, ~old)[["amount", "low", "high"]],
        lambda each: followups.intervals(each).select_dtypes("number"),
    ):
        np.testing.assert_allclose(ask(ours), ask(theirs), atol=1e-9)
    script = ours.to_python()
    assert all(f"{name}={value!r}" in script for name, value in units.items())


def test_a_row_without_exposure_is_explained_but_not_learnt_from():
    table = policies()
    wild = table.assign(cost=table["cost"].mask(table["holders"] == 0, 1e9))
    first, second = (explain(t, "cost", model="linear", cache=False, **RATE) for t in (table, wild))
    assert (table["holders"] == 0).any()
    assert len(first.data) == len(table)
    assert "holders" not in first.feature_names
    assert_same(first, second)


@pytest.mark.parametrize(
    ("change", "settings", "cause"),
    [
        ({"cost": lambda t: t["cost"].mask(t.index < 3, 0)}, LOG, "negative in 3 rows"),
        ({"cost": lambda t: t["town"]}, LOG, "Percentages need a target that is a quantity"),
        ({}, RATE | {"task": "classification"}, "taken as classes"),
        ({"holders": lambda t: -t["holders"]}, RATE, "amounts of zero or more"),
        ({}, {"per": "town"}, "needs numbers in that column"),
        ({}, {"per": "cost"}, "cannot also be given as per"),
        ({"holders": lambda t: t["cost"]}, RATE, "is the same in every row"),
        ({}, RATE | {"weights": "holders"}, "already count by that column"),
        ({}, {"scale": "sqrt"}, "scale"),
        ({}, LOG | {"rows": policies().assign(cost=0)}, "In the new rows: Percentages need"),
    ],
)
def test_a_setting_that_cannot_apply_names_the_cause(change, settings, cause):
    with pytest.raises(ShapleyError, match=cause):
        make_request(policies().assign(**change), "cost", FEATURES, **settings)


def test_suggestions_come_only_where_the_table_calls_for_them():
    random, table = np.random.default_rng(0), policies(500)
    prices = pd.Series(random.lognormal(12, 0.6, 500))
    assert suggests_log(prices)
    assert not suggests_log(prices.mask(prices.index == 0, 0))
    assert not suggests_log(pd.Series(random.normal(100, 10, 500)))
    assert not suggests_log(table["town"])
    assert likely_exposure(table, "claims") == "holders"
    assert likely_exposure(table, "age") is None
    assert likely_exposure(table.assign(all=(1.2 * table["holders"]).round()), "all") != "holders"
