import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import r2_score
from sklearn.tree import DecisionTreeRegressor

from shapley_core import ShapleyError, explain, read_table
from shapley_core.theory.game import all_coalitions
from tests.support import HOUSE_FEATURES, QUICK, houses, model_of, numbers

SHALLOW = {"n_estimators": 30, "max_depth": 3, "min_samples_leaf": 120}


def gridded(blanks):
    """Few, evenly spaced values per column, so that binning loses nothing."""
    table = numbers(2_000, 4)
    features = (table.drop(columns="y") * 2).round().clip(-4, 4)
    if blanks:
        features.loc[table["y"] > 4, "x0"] = np.nan
        features.loc[::5, "x2"] = np.nan
    return features, table["y"] + np.random.default_rng(1).normal(0, 6, len(table))


def sklearn_trees(features, target, held_out):
    """scikit-learn's trees, one at a time, on the bootstraps that its own forest draws."""
    bags = RandomForestRegressor(SHALLOW["n_estimators"], random_state=0, max_depth=1)
    total, votes = np.zeros(target.shape), np.zeros((len(target), 1))
    for bag in bags.fit(features, target[:, 0]).estimators_samples_:
        weights = np.bincount(bag, minlength=len(target))
        tree = DecisionTreeRegressor(max_depth=3, min_samples_leaf=120)
        tree.fit(features[weights > 0], target[weights > 0], sample_weight=weights[weights > 0])
        voting = (weights == 0 if held_out else weights >= 0)[:, None]
        total += voting * tree.predict(features).reshape(target.shape)
        votes += voting
    return total, votes


@pytest.mark.parametrize("evaluation", ["held-out", "in-sample"])
@pytest.mark.parametrize("blanks", [False, True])
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_every_coalition_gets_the_trees_that_sklearn_grows(evaluation, blanks, classes):
    # This many trees leave no row in every bag, and large, mixed nodes have no splits that tie.
    features, y = gridded(blanks)
    y = pd.qcut(y, classes, labels=False).astype(str) if classes else y
    target = pd.get_dummies(y).to_numpy(float) if classes else y.to_numpy()[:, None]
    model = model_of(features.assign(y=y), "y", model_options=SHALLOW, evaluation=evaluation)
    coalitions = all_coalitions(4)[1:]
    for coalition, ours in zip(coalitions, model.predict(coalitions), strict=True):
        columns = features.to_numpy()[:, coalition]
        total, votes = sklearn_trees(columns, target, evaluation == "held-out")
        np.testing.assert_allclose(ours, total / votes, atol=1e-9)


@pytest.mark.parametrize("target", ["price", "band"])
def test_a_coalition_does_not_depend_on_which_others_share_its_block(target):
    table = houses().assign(twin=lambda t: t["area"], rooms=lambda t: t["area"] // 40)
    model = model_of(table, target, [*HOUSE_FEATURES, "twin", "rooms"], model_options=QUICK)
    coalitions = all_coalitions(6)
    together = model.predict(coalitions)
    for block in [*np.arange(64)[:, None], np.random.default_rng(0).permutation(64)[:23]]:
        np.testing.assert_array_equal(model.predict(coalitions[block]), together[block])


def test_a_coalition_equals_a_run_on_its_columns_alone_past_64_players():
    table = numbers(80, 70)
    coalition = np.isin(np.arange(70), [0, 63, 64, 69])
    among_many = model_of(table, "y", model_options=QUICK).predict(
        np.array([coalition, ~coalition])
    )
    alone = explain(table, "y", ["x69", "x0", "x64", "x63"], model_options=QUICK)
    np.testing.assert_array_equal(among_many[0], alone.predictions)


@pytest.mark.parametrize("target", ["price", "band"])
def test_the_kept_forest_predicts_as_the_full_coalition_does(target):
    model = model_of(houses(), target, HOUSE_FEATURES, evaluation="in-sample")
    table = model.problem.query_table(np.arange(150))
    np.testing.assert_allclose(model.full_model()(table), model.predict(np.ones((1, 4), bool))[0])


def test_a_held_out_row_never_sees_its_own_target():
    table = numbers()
    changed = table.assign(y=table["y"].mask(table.index == 7, 1000))
    before, after = (explain(t, "y", model_options=QUICK).predictions for t in (table, changed))
    assert after[7] == pytest.approx(before[7])
    assert np.abs(after - before).max() > 10


def test_categories_are_split_by_their_means_not_their_names():
    levels = np.tile(np.arange(40), 30)
    table = pd.DataFrame({"shop": [f"s{level:02}" for level in levels], "y": levels % 2 * 5.0})
    result = explain(table, "y", task="regression", model_options={**QUICK, "max_depth": 1})
    assert result.score > 0.999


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
    ours = explain(table, target, {"all": list(features)})
    assert ours.score == pytest.approx(theirs, abs=0.01)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_dept": 3}, 'Did you mean "max_depth"'),
        ({"min_samples_leaf": 0}, "from 1 up"),
        ({"n_estimators": 1}, "One tree"),
    ],
)
def test_wrong_options_are_named(options, message):
    with pytest.raises(ShapleyError, match=message):
        explain(numbers(), "y", model_options=options)


def test_the_fewer_trees_of_a_long_table_score_as_well():
    table = numbers(200_000, 3)
    fewer, usual = (
        explain(table, "y", {"all": ["x0", "x1", "x2"]}, model_options=options)
        for options in ({}, {"n_estimators": 100})
    )
    assert (fewer.predictions != usual.predictions).any()
    assert fewer.score == pytest.approx(usual.score, abs=0.002)


def test_the_promised_time_follows_the_slowdown_of_very_long_tables():
    # Measured on six normal columns: 2.8 s for 100,000 rows and 43.6 s for a million.
    shorter, longer = (model_of(numbers(rows, 6), "y").seconds(64) for rows in (10**5, 10**6))
    assert 0.5 < (longer / shorter) / (43.6 / 2.8) < 2
