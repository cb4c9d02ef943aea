import json
import re

import numpy as np
import pandas as pd
import pytest

from shapley_core import explain, followups, plots
from shapley_core.export.report import report
from shapley_core.presentation import coalitions, comparison, findings
from shapley_core.presentation.numbers import chance
from tests.support import QUICK, numbers


@pytest.mark.parametrize(
    ("probability", "text"),
    [
        (1, "more than 99.9%"),
        (0.9996, "more than 99.9%"),
        (0.996, "99.6%"),
        (0.97, "97%"),
        (0.034, "3.4%"),
        (0, "less than 0.1%"),
    ],
)
def test_a_chance_is_never_certain(probability, text):
    assert chance(probability) == text


def two_classes(common, rare):
    table = numbers().assign(y=lambda t: np.where(t["y"] > 2, rare, common))
    return explain(table, "y", ["x0", "x1"], model="linear")


def test_a_row_of_a_class_is_told_in_percent_and_points():
    result = two_classes(0, 1)
    row = int(np.abs(result.predictions[:, 1] - 0.8).argmin())
    percent, points = 100 * result.predictions[row, 1], 100 * result.values[row, :, 1].max()
    assert re.match(
        rf"This row has an? {percent:.0f}% chance of y = 1, .*\(\+{points:.0f} points\)",
        findings.of_row(result, row, 1),
    )


@pytest.mark.parametrize(
    ("common", "rare", "opened"),
    [
        ("Yes", "No", "Yes"),
        (1, 0, "1"),
        ("stayed", "left", "left"),
        (2, 1, "1"),
        ("paid", "not paid", "paid"),
    ],
)
def test_pages_open_on_yes_or_else_on_the_rarer_class(common, rare, opened):
    result = two_classes(common, rare)
    assert result.output_names[result.output_index(None)] == opened


@pytest.mark.parametrize("name", [1, 2])
def test_a_report_opens_on_the_class_asked_for_and_draws_each_as_itself(name):
    result = two_classes(1, 2)
    page = report(result, name)
    assert re.search(r"<option selected>(.)<", page)[1] == str(name)
    views = json.loads(re.search(r"const views = (.*);", page)[1])
    for view, level in zip(views, "12", strict=True):
        assert f"y = {level}" in view["bar"]["layout"]["xaxis"]["title"]["text"]
        assert sorted(view["waterfall"]["data"][0]["x"]) == sorted(result.to_frame(level).iloc[0])


def test_numbers_as_the_names_of_features_change_no_figure():
    table = numbers(columns=3)
    named = explain(table, "y", model="linear")
    numbered = explain(table.set_axis([2, 0, 1, "y"], axis=1), "y", model="linear")
    for draw in (plots.bar, plots.dependence, plots.waterfall, plots.beeswarm):
        np.testing.assert_array_equal(draw(numbered).data[0].x, draw(named).data[0].x)
    changed = followups.what_if(numbered, 0, {2: 5.0}), followups.what_if(named, 0, {"x0": 5.0})
    np.testing.assert_array_equal(*(each.values for each in changed))


def test_columns_to_drop_are_measured_against_the_best_set():
    junk = numbers(40, 11, seed=3).drop(columns="y").add_prefix("junk ")
    table = numbers(40, 3).assign(y=lambda t: t["x0"] + 0.5 * t["x1"] + numbers(40, seed=9)["x0"])
    result = explain(table.join(junk), "y", model="linear")
    best, kept = result.scores.best_scores.max(), findings.enough_features(result)
    assert best > result.score + result.score_error
    assert explain(table.join(junk), "y", kept, model="linear").score >= best - result.score_error
    assert f"{best:.3f}" in findings.of_subsets(result)


def test_a_small_sampled_run_is_not_blamed_on_other_versions():
    result = explain(numbers(columns=5), "y", budget=28, model_options=QUICK)
    sentence = coalitions.of_sum(result, 0, 0, followups.contributions(result, 0, "x0"))
    assert "is exact. The bar's" in sentence


def test_holding_rows_out_is_not_blamed_on_stand_ins():
    random = np.random.default_rng(0)
    x = random.normal(size=200)
    table = pd.DataFrame(
        {"x": x, "near": x + random.normal(size=200), "y": random.normal(size=200)}
    )
    result = explain(table, "y", model="sklearn-forest", model_options={"n_estimators": 10})
    assert "held each of those out" in comparison.of_comparison(
        result, followups.fixed_model_values(result), 0
    )


def test_a_notebook_shows_the_bars_and_keeps_names_as_text():
    result = explain(numbers().rename(columns={"x0": "<b>x</b>"}), "y", model="linear")
    page = result._repr_html_()
    assert "&lt;b&gt;x&lt;/b&gt;" in page
    assert f"{result.to_frame().abs().mean().max():.2f}" in page
    assert f"R² {result.score:.2f}" in page
