"""SHAP values and partial dependence, against averages over every row of the table."""

import numpy as np
import pandas as pd
import pytest
from sklearn.inspection import partial_dependence
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from shapley_core import explain, followups, plots, read_table
from shapley_core.followups import replay
from tests.support import HOUSE_FEATURES, MODELS, QUICK, by_permutations, houses, numbers

FEATURES = ["x0", "x1", "x2", "x3"]


@pytest.mark.parametrize("weights", [None, "w"])
def test_sampled_shap_values_and_curves_are_those_of_the_whole_of_a_long_table(weights):
    table = numbers(4_000).assign(y=lambda t: t["y"] > 3, w=lambda t: np.exp(t["x1"] / 2))
    result = explain(table, "y", FEATURES, model="linear", weights=weights, evaluation="in-sample")
    columns, w = table[FEATURES], table["w"] / table["w"].mean() if weights else None
    fitted = make_pipeline(StandardScaler(), LogisticRegression())
    fitted.fit(columns, table["y"], logisticregression__sample_weight=w)

    def average(changes):
        return np.average(fitted.predict_proba(columns.assign(**changes))[:, 1], weights=w)

    many = followups.fixed_model_values(result)
    assert many.base_values[1] == pytest.approx(average({}), abs=1e-4)
    for row, values in zip(many.rows[:3], many.values, strict=False):
        cells = columns.iloc[row]
        expected = by_permutations(FEATURES, lambda known, cells=cells: average(cells[list(known)]))
        np.testing.assert_allclose(values[:, 1], expected, atol=0.05 * abs(expected).max())
        np.testing.assert_allclose(followups.fixed_model_values(result, row).values[0], values)
    curve = followups.partial_dependence(result, "x3")
    grid = {"x3": curve.index}
    theirs = partial_dependence(fitted, columns, ["x3"], custom_values=grid, sample_weight=w)
    assert curve.attrs["sampled"] < curve.attrs["rows"] == 4_000
    np.testing.assert_allclose(
        curve["True"], theirs["average"][0], atol=0.03 * np.ptp(curve["True"])
    )


@pytest.mark.slow
@pytest.mark.parametrize("target", ["price", "band"])
@pytest.mark.parametrize("model", [*MODELS, "smooth", "blend"])
def test_the_base_value_and_the_curve_are_averages_of_all_rows(model, target):
    table = houses().assign(w=np.arange(150) % 4 + 1)
    options = {**MODELS, "blend": QUICK}.get(model)
    settings = {"model": model, "model_options": options, "weights": "w", "evaluation": "in-sample"}
    result = explain(table, target, HOUSE_FEATURES[:3], n_jobs=1, **settings)

    def average(rows):
        encoded = [replay.job_of(result).encoded(rows[name]) for name in HOUSE_FEATURES[:3]]
        predictions = replay.full_model(result)(np.column_stack(encoded))
        return np.average(predictions, axis=0, weights=table["w"])

    base = followups.fixed_model_values(result, 3).base_values
    np.testing.assert_allclose(base, average(table), rtol=1e-6)
    for level, found in followups.partial_dependence(result, "district").iterrows():
        np.testing.assert_allclose(found, average(table.assign(district=level)), rtol=1e-6)


def test_the_islands_lie_on_both_sides_of_the_share_of_gentoos(real_table):
    penguins = read_table(real_table("penguins.csv"))
    result = explain(penguins, "species", model="smooth")
    base = followups.fixed_model_values(result, 0).base_values[result.output_index("Gentoo")]
    curve = followups.partial_dependence(result, "island")["Gentoo"]
    assert base == pytest.approx((penguins["species"] == "Gentoo").mean(), abs=0.005)
    assert curve["Dream"] < base < curve["Biscoe"]


def test_both_charts_keep_the_tables_order_of_levels_under_a_filter():
    levels = ["Poor", "Fair", "Good", "Excellent"]
    table = pd.DataFrame({"rating": levels * 20, "y": np.arange(80) % 4 + np.arange(80) / 80})
    result = explain(table, "y", ["rating"], model="linear")
    curve, fixed = followups.partial_dependence(result), followups.fixed_model_values(result, 0)
    assert list(plots.partial_dependence(curve, fixed).layout.xaxis.ticktext) == levels
    assert list(plots.dependence(result).layout.xaxis.ticktext) == levels
    part = result.subset(table["rating"].isin(levels[1:3]))
    assert list(plots.dependence(part).layout.xaxis.ticktext) == levels[1:3]
