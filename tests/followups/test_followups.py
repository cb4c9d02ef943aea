from io import BytesIO

import numpy as np
import pandas as pd
import pytest
import shap
from sklearn.datasets import load_diabetes
from sklearn.inspection import partial_dependence
from sklearn.linear_model import LinearRegression, Ridge

from shapley_core import ShapleyError, explain, followups, plots, read_table, shapley_values
from shapley_core.data.association import associations
from shapley_core.data.examples import EXAMPLES
from shapley_core.followups import replay
from shapley_core.followups.assessment import assess
from shapley_core.followups.fixed_model import equation
from shapley_core.followups.pairs import strongest_pairs
from shapley_core.presentation import comparison, findings
from shapley_core.refit.game import Resources, TakesLong
from tests.support import (
    HOUSE_FEATURES,
    MODELS,
    QUICK,
    assert_adds_up,
    by_permutations,
    explain_plainly,
    houses,
    numbers,
    reloaded,
)

RUNS = [
    {"target": "price", "model_options": QUICK},
    {"target": "band", "model_options": QUICK, "evaluation": "split"},
    {"target": "price", "model": "linear", "rows": houses(seed=1)[:9]},
    {"target": "band", "model": "linear"},
    {"target": "price", "model": "boosting", "model_options": {"max_iter": 3}},
    {"target": "band", "model": "sklearn-forest", "model_options": {"n_estimators": 3}},
]


@pytest.mark.slow
@pytest.mark.parametrize("settings", RUNS)
def test_a_rows_game_and_its_fixed_model_both_add_up(settings):
    result = explain_plainly(houses(), features=HOUSE_FEATURES, **settings)
    game = followups.row_game(result, 5)
    np.testing.assert_allclose(
        shapley_values(game), result.values[5, :, result.usual_class], atol=1e-8
    )
    assert followups.contributions(result, 5, "area").total == pytest.approx(
        result.values[5, 0, result.usual_class]
    )
    assert_adds_up(followups.fixed_model_values(result))


def test_a_wide_run_samples_contributions_of_every_size():
    result = explain_plainly(numbers(400, 16), "y", model="linear")
    terms = followups.contributions(result, 0, "x0")
    assert (terms.complete, set(terms.sizes)) == (False, set(range(16)))
    assert terms.total == pytest.approx(result.values[0, 0, 0], rel=0.25)


@pytest.mark.parametrize("model", ["forest", "linear"])
def test_what_if_equals_explaining_the_changed_row(model):
    table, changes = houses(), {"area": None, "district": "harbour", "built": pd.Timestamp("2001")}
    settings = {"model": model, "evaluation": "in-sample"}
    changed = followups.what_if(
        explain_plainly(table, "price", HOUSE_FEATURES, **settings), 3, changes
    )
    direct = explain_plainly(
        table, "price", HOUSE_FEATURES, rows=table[3:4].assign(**changes), **settings
    )
    np.testing.assert_allclose(changed.values, direct.values, atol=1e-6)


@pytest.mark.parametrize("settings", [{"model_options": QUICK, "budget": 80}, {"model": "linear"}])
def test_what_if_asks_the_models_that_held_the_row_out(settings):
    table = numbers(columns=10)
    result, value = explain_plainly(table, "y", **settings), 2.5
    changed = followups.what_if(result, 3, {"x0": value})
    # The models that hold a row out do not depend on it, apart from where bins are cut.
    edited = explain_plainly(
        table.assign(x0=table["x0"].mask(table.index == 3, value)), "y", **settings
    )
    margin = 1e-9 if "model" in settings else 0.5
    assert changed.predictions[0, 0] == pytest.approx(edited.predictions[3, 0], abs=margin)
    assert abs(changed.predictions[0, 0] - result.predictions[3, 0]) > 2
    np.testing.assert_array_equal(followups.what_if(result, 3, {}).values[0], result.values[3])
    assert_adds_up(changed)


@pytest.mark.slow
@pytest.mark.parametrize("budget", [None, 100])
def test_the_smallest_set_that_is_enough_holds_just_the_signals(budget):
    table = numbers(500, 10).assign(y=lambda t: t["x2"] + t["x7"] + numbers(500, seed=1)["x0"])
    assess(result := explain_plainly(table, "y", model="linear", budget=budget))
    assert findings.enough_features(result) == ["x2", "x7"]
    alone = explain_plainly(table, "y", ["x2", "x7"], model="linear")
    assert result.scores.best_scores[2] == pytest.approx(alone.score)


def test_stand_ins_and_partners_are_told_apart():
    random = np.random.default_rng(0)
    a, b, c = random.choice([-1.0, 1.0], (3, 600))
    table = pd.DataFrame({"a": a, "b": b, "c": c, "twin": c, "y": a * b + c})
    result = explain_plainly(table, "y", model_options=QUICK)
    assert findings.of_overlap(result).startswith("c and twin stand in")
    assert [set(pair.columns) for pair in strongest_pairs(result, 0)] == [{"a", "b"}]
    assert np.count_nonzero(np.nan_to_num(plots.interactions(result).data[0].z)) == 1


def test_linear_fixed_model_values_are_shaps_and_end_on_the_partial_dependence():
    diabetes = load_diabetes(as_frame=True)
    result = explain_plainly(diabetes.frame, "target", model="linear", evaluation="in-sample")
    fixed = followups.fixed_model_values(result)
    fitted = LinearRegression().fit(diabetes.data, diabetes.target)
    masker = shap.maskers.Independent(diabetes.data, max_samples=442)
    expected = shap.Explainer(fitted, masker)(diabetes.data).values
    np.testing.assert_allclose(fixed.values[:, :, 0], expected, atol=1e-8)
    assert (fixed.ranking(0)[0], result.ranking(0)[8]) == (4, 4)  # s1
    assert [fixed.importances[4, 0], result.importances[4, 0]] == pytest.approx(
        [29.6, 2.5], abs=0.05
    )
    assert "differ most on s1" in comparison.of_comparison(result, fixed, 0)
    assert "between s1 and s2, which go together" in comparison.of_comparison(result, fixed, 0)

    curve = followups.partial_dependence(result, "bmi")["target"]
    theirs = partial_dependence(fitted, diabetes.data, ["bmi"], custom_values={"bmi": curve.index})
    np.testing.assert_allclose(curve, theirs["average"][0])
    on_line = np.interp(diabetes.data["bmi"], curve.index, curve)
    np.testing.assert_allclose(fixed.base_values + fixed.values[:, 2, 0], on_line)


def test_unrelated_categories_are_not_said_to_go_together():
    random = np.random.default_rng(0)
    pairs = [map(pd.Series, random.choice(list("abcdef"), (2, 40))) for _ in range(20)]
    assert np.mean([associations(pd.concat(pair, axis=1))[0, 1] for pair in pairs]) < 0.15
    assert (
        associations(houses()[["district"]].assign(up=houses()["district"].str.upper()))[0, 1]
        > 0.95
    )


@pytest.mark.slow
def test_the_straight_line_example_agrees_with_shap():
    example = EXAMPLES["example-linear.csv"]
    result = explain_plainly(read_table(BytesIO(example.csv())), "y", **example.settings)
    assert len(result.data) == 20_000
    assert equation(result).endswith("0.1000 × x1 + 0.2000 × x2 + 0.3000 × x3 + 0.4000 × x4")
    assert "agree closely" in comparison.of_comparison(
        result, followups.fixed_model_values(result), 0
    )


def test_the_stand_in_example_disagrees_with_shap():
    example = EXAMPLES["example-stand-in.csv"]
    result = explain(read_table(BytesIO(example.csv())), "ice creams", **example.settings)
    fixed = followups.fixed_model_values(result)
    # Alone, sunshine predicts 0.9 of the spread of 40, and it comes first in half the orderings.
    assert result.to_frame()["sunshine"].std() == pytest.approx(0.9 * 40 / 2, rel=0.05)
    assert fixed.to_frame()["sunshine"].std() < 1
    assert "Credit moves between" in comparison.of_comparison(result, fixed, 0)
    assert not result.warnings + result.notes


def test_the_forests_shap_values_are_those_of_walking_its_trees():
    result = explain_plainly(houses(), "price", HOUSE_FEATURES, model_options={"n_estimators": 4})
    forest, row = replay.full_model(result), 17  # its area is blank
    bins = forest.grower.binned(forest.grower.problem.query_table(np.arange(150)).T)

    def expected(tree, seen, known, node=0, inside=True):
        column, threshold, blank_left, left = tree.forks[node]
        if not left:
            return tree.values[node, 0]
        goes_left = np.where(seen[column] == 255, blank_left > 0, seen[column] <= threshold)
        parts = inside & goes_left, inside & ~goes_left
        sides = [expected(tree, seen, known, left + at, part) for at, part in enumerate(parts)]
        if forest.grower.players[column] not in known:
            return np.average(sides, weights=np.sum(parts, axis=1))
        return sides[not goes_left[row]]

    def value(known):
        trees = enumerate(forest.trees)
        return np.mean([expected(t, forest.grower.as_seen_by(n, bins), known) for n, t in trees])

    ours = followups.fixed_model_values(result, row).values[0, :, 0]
    np.testing.assert_allclose(ours, by_permutations(range(4), value), rtol=1e-6)


def test_slow_work_is_announced_rather_than_begun():
    result = explain_plainly(
        numbers(), "y", ["x0"], model="boosting", model_options={"max_iter": 3}
    )
    with pytest.raises(TakesLong):
        followups.what_if(result, 0, {"x0": 1}, resources=Resources(max_seconds=0))


def test_views_that_do_not_apply_say_why():
    with pytest.raises(ShapleyError, match="does not keep your own estimator"):
        followups.row_game(explain_plainly(numbers(), "y", model=Ridge(), n_jobs=1), 0)
    with pytest.raises(ShapleyError, match="group of columns"):
        followups.partial_dependence(
            explain_plainly(numbers(), "y", {"g": ["x0", "x1"]}, model="linear")
        )


@pytest.mark.parametrize("model", ["forest", "boosting"])
def test_follow_ups_on_a_derived_result_are_about_its_own_row(model):
    result = explain_plainly(numbers(), "y", ["x0", "x1"], model=model, model_options=MODELS[model])
    changed = reloaded(followups.what_if(result, 7, {"x0": 2.0}))
    fixed = followups.fixed_model_values(result, 7)
    np.testing.assert_allclose(
        shapley_values(followups.row_game(changed, 0)), changed.values[0, :, 0]
    )
    np.testing.assert_allclose(followups.what_if(fixed, 0, {}).values, fixed.values)
    both = followups.what_if(result, 7, {"x0": 2.0, "x1": -1.0})
    np.testing.assert_allclose(followups.what_if(changed, 0, {"x1": -1.0}).values, both.values)
    np.testing.assert_array_equal(
        followups.what_if(fixed, 0, {"x0": 2.0}).values,
        followups.fixed_model_values(changed).values,
    )
    assert followups.fixed_model_values(changed).predictions[0, 0] != fixed.predictions[0, 0]
