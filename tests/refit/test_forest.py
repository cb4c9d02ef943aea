from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import r2_score
from sklearn.tree import DecisionTreeRegressor

from shapley_core import ShapleyError, read_table
from shapley_core.theory.game import all_coalitions
from tests.support import HOUSE_FEATURES, QUICK, explain_plainly, houses, model_of, numbers

SHALLOW = {"n_estimators": 30, "max_depth": 3, "min_samples_leaf": 120, "damping": 0}


def gridded(blanks):
    """Few, evenly spaced values per column, so that binning loses nothing."""
    table = numbers(2_000, 4)
    features = (table.drop(columns="y") * 2).round().clip(-4, 4)
    if blanks:
        features.loc[table["y"] > 4, "x0"] = np.nan
        features.loc[::5, "x2"] = np.nan
    return features, table["y"] + np.random.default_rng(1).normal(0, 6, len(table))


@cache
def sklearn_bags(n_rows):
    forest = RandomForestRegressor(SHALLOW["n_estimators"], random_state=0)
    return forest.fit(np.zeros((n_rows, 1)), np.zeros(n_rows)).estimators_samples_


@config_context(skip_parameter_validation=True)
def sklearn_trees(features, target):
    """scikit-learn's trees, one at a time, on the bootstraps that its own forest draws."""
    predictions, in_bag = [], []
    for bag in sklearn_bags(len(target)):
        weights = np.bincount(bag, minlength=len(target))
        tree = DecisionTreeRegressor(max_depth=3, min_samples_leaf=120)
        tree.fit(features[weights > 0], target[weights > 0], sample_weight=weights[weights > 0])
        predictions.append(tree.predict(features).reshape(target.shape))
        in_bag.append(weights[:, None] > 0)
    predictions = np.array(predictions)
    held_out = predictions.mean(axis=0, where=~np.array(in_bag))
    return {"held-out": held_out, "in-sample": predictions.mean(axis=0)}


@pytest.mark.slow
@pytest.mark.parametrize("blanks", [False, True])
@pytest.mark.parametrize("classes", [0, 2, 3, 4])
def test_every_coalition_gets_the_trees_that_sklearn_grows(blanks, classes):
    # This many trees leave no row in every bag, and large, mixed nodes have no splits that tie.
    features, y = gridded(blanks)
    y = pd.qcut(y, classes, labels=False).astype(str) if classes else y
    target = pd.get_dummies(y).to_numpy(float) if classes else y.to_numpy()[:, None]
    coalitions = all_coalitions(4)[1:]
    expected = [sklearn_trees(features.to_numpy()[:, each], target) for each in coalitions]
    for evaluation in ("held-out", "in-sample"):
        model = model_of(features.assign(y=y), "y", model_options=SHALLOW, evaluation=evaluation)
        theirs = [of_coalition[evaluation] for of_coalition in expected]
        np.testing.assert_allclose(model.predict(coalitions), theirs, atol=1e-9)


@pytest.mark.parametrize("target", ["price", "band"])
def test_a_coalition_does_not_depend_on_which_others_share_its_block(target):
    table = houses().assign(twin=lambda t: t["area"], rooms=lambda t: t["area"] // 40)
    model = model_of(table, target, [*HOUSE_FEATURES, "twin", "rooms"], model_options=QUICK)
    coalitions = all_coalitions(6)
    together = model.predict(coalitions)
    for block in [*np.arange(64)[:, None], np.random.default_rng(0).permutation(64)[:23]]:
        np.testing.assert_array_equal(model.predict(coalitions[block]), together[block])


def test_a_block_larger_than_the_kernel_takes_equals_its_parts():
    model = model_of(numbers(60, 10), "y", model_options=QUICK)
    coalitions = all_coalitions(10)[:-5]
    parts = [model.predict(part) for part in np.array_split(coalitions, 9)]
    np.testing.assert_array_equal(model.predict(coalitions), np.concatenate(parts))


def test_leaves_larger_than_any_table_leave_only_the_root():
    huge, whole = (
        explain_plainly(
            numbers(), "y", model_options={**QUICK, "min_samples_leaf": size}
        ).predictions
        for size in (2**40, len(numbers()))
    )
    np.testing.assert_array_equal(huge, whole)
    assert huge.std() < 0.1 * numbers()["y"].std()


def test_a_coalition_equals_a_run_on_its_columns_alone_past_64_players():
    table = numbers(80, 70)
    coalition = np.isin(np.arange(70), [0, 63, 64, 69])
    among_many = model_of(table, "y", model_options=QUICK).predict(
        np.array([coalition, ~coalition])
    )
    alone = explain_plainly(table, "y", ["x69", "x0", "x64", "x63"], model_options=QUICK)
    np.testing.assert_array_equal(among_many[0], alone.predictions)


@pytest.mark.parametrize("target", ["price", "band"])
def test_the_kept_forest_predicts_as_the_full_coalition_does(target):
    model = model_of(houses(), target, HOUSE_FEATURES, evaluation="in-sample")
    table = model.problem.query_table(np.arange(150))
    np.testing.assert_allclose(model.full_model()(table), model.predict(np.ones((1, 4), bool))[0])


def test_a_held_out_row_never_sees_its_own_target():
    table = numbers()
    changed = table.assign(y=table["y"].mask(table.index == 7, 1000))
    before, after = (
        explain_plainly(t, "y", model_options=QUICK).predictions for t in (table, changed)
    )
    assert after[7] == pytest.approx(before[7])
    assert np.abs(after - before).max() > 10


def test_categories_are_split_by_their_means_not_their_names():
    levels = np.tile(np.arange(40), 30)
    table = pd.DataFrame({"shop": [f"s{level:02}" for level in levels], "y": levels % 2 * 5.0})
    result = explain_plainly(table, "y", task="regression", model_options={**QUICK, "max_depth": 1})
    assert result.score > 0.999


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "target"),
    [("boston.csv", "y"), ("winequality-red.csv", "quality"), ("penguins.csv", "species")],
)
def test_the_held_out_score_is_that_of_sklearns_forest(real_table, name, target):
    table = read_table(real_table(name))
    features = table.drop(columns=target).select_dtypes("number")
    settings = {"max_depth": 10, "min_samples_leaf": 5, "max_features": None, "oob_score": True}
    if target == "species":
        forest = RandomForestClassifier(random_state=0, **settings).fit(features, table[target])
        truth, guessed = pd.get_dummies(table[target]), forest.oob_decision_function_
        theirs = r2_score(truth, guessed, multioutput="variance_weighted")
    else:
        forest = RandomForestRegressor(random_state=0, **settings).fit(features, table[target])
        theirs = forest.oob_score_
    ours = explain_plainly(table, target, {"all": list(features)})
    assert ours.score == pytest.approx(theirs, abs=0.015)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_dept": 3}, 'Did you mean "max_depth"'),
        ({"min_samples_leaf": 0}, "from 1 up"),
        ({"damping": -1}, "from 0 to"),
        ({"damping": float("nan")}, "from 0 to"),
        ({"n_estimators": 1}, "One tree"),
    ],
)
def test_wrong_options_are_named(options, message):
    with pytest.raises(ShapleyError, match=message):
        explain_plainly(numbers(), "y", model_options=options)


@pytest.mark.slow
def test_the_fewer_trees_of_a_long_table_score_as_well():
    table = numbers(200_000, 3)
    fewer, usual = (
        explain_plainly(table, "y", {"all": ["x0", "x1", "x2"]}, model_options=options)
        for options in ({}, {"n_estimators": 100})
    )
    assert (fewer.predictions != usual.predictions).any()
    assert fewer.score == pytest.approx(usual.score, abs=0.002)


def damped_by_hand(tree, features, target, weights, damping):
    """Each node of one of scikit-learn's trees, from the formula in docs/method.md."""
    nodes, inside = tree.tree_, tree.decision_path(features).toarray() * (weights > 0)[:, None]
    means, errors = nodes.value[:, :, 0], nodes.impurity * nodes.weighted_n_node_samples
    values = means.copy()
    for node in np.flatnonzero(nodes.children_left > 0):
        children = [nodes.children_left[node], nodes.children_right[node]]
        g = inside[:, node].sum() * (errors[node] / errors[children].sum() - 1)
        cuts = len(np.unique(features[inside[:, node] > 0, nodes.feature[node]])) - 1
        kept = g**2 / (g**2 + (damping * (1 + np.log(cuts))) ** 2)
        values[children] = values[node] + kept * (means[children] - means[node])
    return values[tree.apply(features)].reshape(target.shape)


@pytest.mark.parametrize("classes", [0, 3])
def test_damping_scales_each_step_as_documented(classes):
    features, y = gridded(blanks=True)
    y = pd.qcut(y, classes, labels=False).astype(str) if classes else y
    target = pd.get_dummies(y).to_numpy(float) if classes else y.to_numpy()[:, None]
    options, columns = {**SHALLOW, "damping": 3}, features.to_numpy()
    model = model_of(features.assign(y=y), "y", model_options=options, evaluation="in-sample")
    bags = RandomForestRegressor(30, random_state=0, max_depth=1).fit(columns, target[:, 0])
    expected = []
    for bag in bags.estimators_samples_:
        weights = np.bincount(bag, minlength=len(target))
        tree = DecisionTreeRegressor(max_depth=3, min_samples_leaf=120)
        tree.fit(columns[weights > 0], target[weights > 0], sample_weight=weights[weights > 0])
        expected.append(damped_by_hand(tree, columns, target, weights, 3))
    ours = model.predict(np.ones((1, 4), bool))[0]
    np.testing.assert_allclose(ours, np.mean(expected, axis=0), atol=1e-9)


@pytest.mark.parametrize("target", ["price", "band"])
def test_damped_predictions_stay_within_the_targets_range(target):
    options = {"n_estimators": 2, "min_samples_leaf": 1, "damping": 5}
    model = model_of(houses(), target, HOUSE_FEATURES, model_options=options)
    predictions, known = model.predict(all_coalitions(4)), model.problem.target
    assert known.min() - 1e-6 <= predictions.min() <= predictions.max() <= known.max() + 1e-6
    if target == "band":
        np.testing.assert_allclose(predictions.sum(axis=2), 1)


def test_damping_does_not_depend_on_the_scale_of_the_target_or_the_weights():
    table = numbers().assign(w=1.0)
    features = ["x0", "x1", "x2", "x3"]
    plain = explain_plainly(table, "y", features, model_options=QUICK).values
    scaled = table.assign(y=1e9 + table["y"] * 1000, w=37.0)
    other = explain_plainly(scaled, "y", features, model_options=QUICK, weights="w").values
    np.testing.assert_allclose(other / 1000, plain, atol=1e-5)


def test_a_random_category_gets_a_short_bar(real_table):
    table = read_table(real_table("titanic.csv"))
    table["shop"] = [f"s{code}" for code in np.random.default_rng(0).integers(50, size=len(table))]
    features = ["pclass", "sex", "age", "fare", "shop"]
    damped, undamped = (
        explain_plainly(table, "survived", features, model_options=options).importances[:, 1]
        for options in ({}, {"damping": 0})
    )
    assert damped[-1] < 0.15 * damped.max() < undamped[-1]
