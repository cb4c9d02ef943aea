"""What the target's labels and the columns' scales must not change."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from shapley_core import ShapleyError, explain, followups
from tests.support import HOUSE_FEATURES, MODELS, assert_adds_up, by_permutations, houses, numbers

RENAMINGS = [[0, 1], [1, 2], [2, 1], ["a", "b"], [3, 2, 1], [1, 2, 0]]


@pytest.mark.slow
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("evaluation", ["held-out", "split"])
def test_the_names_of_classes_change_no_number(model, evaluation):
    table, seen = houses(90), {}
    for names in RENAMINGS:
        codes = pd.qcut(table["price"], len(names), labels=False)
        result = explain(
            table.assign(y=np.array(names)[codes]),
            "y",
            ["area", "district"],
            task="classification",
            model=model,
            model_options=MODELS[model],
            evaluation=evaluation,
        )
        found = np.array([result.to_frame(name) for name in names])
        np.testing.assert_allclose(found, seen.setdefault(len(names), found), atol=1e-12)


@pytest.mark.parametrize("labels", [[1, 2], [2, 1], [0, 1], ["yes", "no"]])
@pytest.mark.parametrize("wrap", [lambda m: m, lambda m: make_pipeline(StandardScaler(), m)])
def test_a_class_weight_lands_on_the_class_that_it_names(labels, wrap):
    table = numbers().assign(y=lambda t: np.where(t["y"] > 0, *labels))
    model = wrap(LogisticRegression(class_weight={labels[0]: 10}))
    result = explain(table, "y", ["x0"], model=model, evaluation="in-sample", n_jobs=1)
    expected = model.fit(table[["x0"]], table["y"]).predict_proba(table[["x0"]])
    np.testing.assert_allclose(result.predictions, expected, atol=1e-6)


class NeedsGaplessLabels(LogisticRegression):
    def fit(self, features, labels):
        assert list(np.unique(labels)) == list(range(len(set(labels))))
        return super().fit(features, labels)


def test_a_fold_that_lacks_a_class_still_gets_labels_from_zero():
    table = numbers().assign(y=lambda t: ["a", *np.where(t["y"][1:] > 0, "b", "c")])
    result = explain(table, "y", ["x0"], model=NeedsGaplessLabels(), n_jobs=1)
    assert result.predictions[0, 0] == 0 < result.predictions[1:, 0].max()
    assert (
        result.predictions[1:].argmax(axis=1) == np.where(table["y"][1:] == "b", 1, 2)
    ).mean() > 0.7


def test_boosting_takes_a_rare_class_in_a_long_table():
    table = numbers(13_000).assign(y=lambda t: ["rare"] * 2 + [*np.where(t["y"][2:] > 0, "a", "b")])
    result = explain(table, "y", ["x0"], model="boosting", model_options={"max_iter": 2})
    assert result.score > 0
    assert_adds_up(result)


@pytest.mark.parametrize("model", ["sklearn-forest", "boosting"])
@pytest.mark.parametrize("column", ["y", "x0"])
@pytest.mark.parametrize("change", [lambda v: 1e9 + v / 1000, lambda v: v * 1e-12])
def test_a_tiny_or_offset_column_is_not_lost(model, column, change):
    table, settings = numbers(200), {"model": model, "model_options": MODELS[model]}
    usual = explain(table, "y", {"all": ["x0", "x1"]}, **settings)
    odd = explain(
        table.assign(**{column: change(table[column])}), "y", {"all": ["x0", "x1"]}, **settings
    )
    assert odd.score == pytest.approx(usual.score, abs=0.03)
    assert_adds_up(followups.fixed_model_values(odd, 0))


def test_an_own_estimator_is_left_alone_but_warned_of_such_columns():
    table = numbers().assign(y=lambda t: 1e9 + t["y"] / 1000)
    result = explain(table, "y", ["x0"], model=RandomForestRegressor(2), n_jobs=1)
    assert '"y" differ only slightly' in result.warnings[0]


def by_name(columns):
    texts = [name for name in columns if name == "district"]
    encode = make_column_transformer((OneHotEncoder(), texts), remainder="passthrough")
    return make_pipeline(encode, Ridge())


@pytest.mark.slow
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_function_of_the_columns_gets_them_by_name(n_jobs):
    table, features = houses().dropna(), ["district", "area", "garden"]
    folds = KFold(5, shuffle=True, random_state=0)

    def predict(coalition):
        if not (columns := [name for name in features if name in coalition]):
            return table["price"].mean()
        return cross_val_predict(by_name(columns), table[columns], table["price"], cv=folds)

    result = explain(table, "price", features, model=lambda names: by_name(names), n_jobs=n_jobs)
    np.testing.assert_allclose(
        result.values[:, :, 0], by_permutations(features, predict).T, atol=1e-4
    )


def test_that_estimator_gets_the_original_types():
    table, seen = houses().assign(zone=pd.Categorical([1, 2, 3] * 50)), []

    class Spy(Ridge):
        def fit(self, frame, target):
            seen.append(frame.dtypes)
            return self

        def predict(self, frame):
            return np.zeros(len(frame))

    explain(table, "price", {"all": [*HOUSE_FEATURES, "zone"]}, model=lambda _: Spy(), n_jobs=1)
    pd.testing.assert_series_equal(seen[0], table[[*HOUSE_FEATURES, "zone"]].dtypes)


def test_a_plain_estimator_that_needs_names_is_pointed_to_the_function():
    with pytest.raises(ShapleyError, match="model=lambda columns"):
        explain(houses(), "price", ["district"], model=by_name(["district"]), n_jobs=1)


def test_a_function_gets_other_rows_in_the_tables_spelling():
    table = houses().dropna()
    plain, loud = (
        explain(
            table,
            "price",
            ["district"],
            model=by_name,
            rows=table[:9].assign(district=names),
            n_jobs=1,
        )
        for names in (table["district"], table["district"].str.upper())
    )
    np.testing.assert_array_equal(loud.values, plain.values)
