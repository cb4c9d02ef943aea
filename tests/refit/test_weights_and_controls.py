import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics import r2_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from shapley_core import ShapleyError, explain, followups, load, plots
from shapley_core.presentation import findings
from tests.support import (
    HOUSE_FEATURES,
    MODELS,
    QUICK,
    assert_adds_up,
    by_permutations,
    houses,
    numbers,
)

COUNTS = np.random.default_rng(0).integers(0, 5, 150)


@pytest.mark.parametrize("extra", [0, 5])  # five more columns take the closed form
def test_whole_weights_are_repeated_rows_for_least_squares(extra):
    table = houses().join(numbers(150, 5).iloc[:, :extra]).drop(columns="band")
    settings = {"model": "linear", "evaluation": "in-sample"}
    weighted = explain(table.assign(w=COUNTS), "price", weights="w", **settings)
    repeated = explain(table.loc[table.index.repeat(COUNTS)], "price", **settings)
    assert weighted.feature_names == repeated.feature_names
    np.testing.assert_allclose(weighted.values.repeat(COUNTS, axis=0), repeated.values, atol=1e-5)
    for ask in (
        lambda r: r.base_values,
        lambda r: r.performance,
        lambda r: plots.bar(r).data[0].x,
        lambda r: followups.quality(r),
        lambda r: followups.partial_dependence(r, "district"),
        lambda r: followups.gap(r, ~r.data["garden"], r.data["garden"]).values,
    ):
        np.testing.assert_allclose(ask(weighted), ask(repeated), rtol=1e-7)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("classes", [False, True])
def test_every_model_follows_the_heavy_rows_whatever_their_unit(model, classes):
    random = np.random.default_rng(0)
    x, heavy = random.choice([-1.0, 1.0], 400), random.random(400) < 0.4
    y = np.where(heavy, x, -x)
    table = pd.DataFrame({"x": x, "y": y, "w": np.where(heavy, 20.0, 1.0)})
    settings = {"model": model, "model_options": MODELS[model], "weights": "w"}
    settings["task"] = "classification" if classes else "regression"
    result, rescaled = (explain(table.assign(w=table["w"] * k), "y", **settings) for k in (1, 1024))
    assert (result.values[:, 0, -1] * x > 0).all()
    np.testing.assert_allclose(rescaled.values, result.values, atol=1e-9)
    truth = y > 0 if classes else y
    assert result.base_values[-1] == pytest.approx(np.average(truth, weights=table["w"]))
    assert result.score == pytest.approx(
        r2_score(truth, result.predictions[:, -1], sample_weight=table["w"])
    )


def test_equal_weights_leave_the_forest_as_it_is():
    table = houses().assign(w=3)
    plain, weighted = (explain(table, "band", HOUSE_FEATURES, weights=w) for w in (None, "w"))
    np.testing.assert_allclose(weighted.values, plain.values, atol=0.01)


def test_a_pipelines_last_step_gets_the_weights_as_they_are():
    table, model = numbers(150).assign(w=COUNTS + 1), make_pipeline(StandardScaler(), Ridge(50))
    result = explain(table, "y", ["x0"], model=model, weights="w", evaluation="in-sample", n_jobs=1)
    model.fit(table[["x0"]], table["y"], ridge__sample_weight=table["w"])
    np.testing.assert_allclose(result.predictions[:, 0], model.predict(table[["x0"]]))


@pytest.mark.parametrize(
    ("weights", "model", "message"),
    [
        ([1, -1] * 60, "forest", "60 negative values, the first in row 2"),
        ([1, 1, None] * 40, "forest", "40 blank values, the first in row 3"),
        (0, "forest", "all zero"),
        ("heavy", "forest", "must be numbers"),
        ([1, 2] * 60, KNeighborsRegressor(), "takes no sample_weight"),
    ],
)
def test_weights_that_cannot_work_are_refused(weights, model, message):
    with pytest.raises(ShapleyError, match=message):
        explain(numbers().assign(w=weights), "y", weights="w", model=model)


@pytest.mark.slow
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("target", ["price", "band"])
def test_controls_come_first_in_every_ordering(model, target):
    table, controls, players = houses(), ["district", "built"], ["area", "garden"]
    settings = {"model": model, "model_options": MODELS[model]}

    def alone(coalition):
        return explain(table, target, {"all": [*controls, *sorted(coalition)]}, **settings)

    result = explain(table, target, players, controls=controls, **settings)
    assert result.feature_names == ["Controls", *players]
    values = by_permutations(players, lambda coalition: alone(coalition).predictions)
    np.testing.assert_allclose(result.values[:, 1:], values.swapaxes(0, 1), atol=1e-6)
    np.testing.assert_allclose(
        result.values[:, 0], alone([]).predictions - result.base_values, atol=1e-6
    )
    shares = [alone([]).score, *by_permutations(players, lambda coalition: alone(coalition).score)]
    np.testing.assert_allclose(result.performance, shares, atol=1e-9)


def test_the_closed_form_with_controls_is_the_weighted_sum_over_real_fits():
    table = numbers(60, 10)
    result = explain(table, "y", controls="x0", model="linear", evaluation="in-sample")
    sampled = explain(
        table, "y", controls="x0", model="linear", evaluation="in-sample", budget=510, tolerance=0
    )
    assert (result.plan.method, sampled.plan.method) == ("closed-form", "sampled")
    np.testing.assert_allclose(result.values, sampled.values, atol=2e-3)
    np.testing.assert_allclose(result.performance, sampled.performance, atol=1e-4)
    fitted = LinearRegression().fit(table[["x0"]], table["y"])
    np.testing.assert_allclose(
        result.values[:, 0, 0], fitted.predict(table[["x0"]]) - table["y"].mean()
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings", [{}, {"budget": 30}, {"model": "linear", "model_options": None}]
)
def test_a_run_with_every_role_is_saved_repeated_and_followed_up(tmp_path, monkeypatch, settings):
    monkeypatch.chdir(tmp_path)
    table = numbers(150, 6).round(3).assign(w=COUNTS, t=range(150), shop=np.arange(150) % 9)
    table.to_csv("table.csv", index=False)
    roles = {"hold_out_by": "shop", "time": "t", "weights": "w", "controls": ["x1"]}
    explain(table, "y", **{"model_options": QUICK, **settings}, **roles).save("run.zip")
    result = load("run.zip")
    assert result.feature_names == ["Controls", "x0", "x2", "x3", "x4", "x5"]
    exec(result.to_python(), repeated := {})
    np.testing.assert_allclose(repeated["result"].values, result.values, atol=1e-9)

    changed = followups.what_if(result, 9, {"x1": 3.0})
    assert changed.values[0, 0, 0] > result.values[9, 0, 0]
    for derived in (result, changed, followups.fixed_model_values(result)):
        assert_adds_up(derived)
    for feature in (0, 2):
        total = followups.contributions(result, 9, feature).total
        assert total == pytest.approx(
            result.values[9, feature, 0], abs=1e-9 if result.exact else 0.2
        )
    assert followups.intervals(result)["share"].sum() == pytest.approx(result.score)
    assert findings.enough_features(result)[:2] == ["Controls", "x0"]
    result.save("report.html")


def test_a_row_that_is_only_predicted_needs_no_weight():
    table = numbers(150).assign(w=COUNTS + 1.0)
    table.loc[140:, ["y", "w"]] = np.nan
    result = explain(table, "y", weights="w", model="linear")
    assert result.score == pytest.approx(
        explain(table[:140], "y", weights="w", model="linear").score
    )
    assert np.isfinite(plots.bar(result).data[0].x).all()


def test_controls_are_no_drivers():
    assert "Controls" not in followups.drivers(explain(numbers(), "y", controls="x0")).index
