import numpy as np
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import HistGradientBoostingRegressor, StackingRegressor, VotingRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from shapley_core import ShapleyError, explain, read_table
from shapley_core.followups import contributions
from tests.support import BOSTON_THREE, by_permutations, houses, numbers

FEATURES = ["x0", "x1", "x2"]


@pytest.mark.slow
def test_the_published_forest_example_is_reproduced(real_table):
    boston = read_table(real_table("boston.csv"))
    result = explain(boston, "y", BOSTON_THREE, model="sklearn-forest", evaluation="in-sample")
    values = result.values[:, :, 0]
    assert result.base_values[0] == pytest.approx(22_532.81, abs=0.01)
    assert result.predictions[0, 0] == pytest.approx(24_203.00, abs=0.01)
    assert np.abs(values).mean(axis=0) == pytest.approx([2_641.24, 2_473.69, 2_247.29], abs=0.01)
    assert values[0] == pytest.approx([2_506.62, 1_281.12, -2_117.56], abs=0.01)
    assert values[:, 1].max() == values.max() == pytest.approx(14_067.35, abs=0.01)
    working = contributions(result, 0, BOSTON_THREE[0]).table(most=4)
    assert list(working["difference"]) == pytest.approx([2_171.19, 1_149, 8_408.36, 570], abs=0.01)
    assert list(working["weight"]) == ["1/3", "1/6", "1/6", "1/3"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "options", "estimator"),
    [
        (KNeighborsRegressor(3), None, KNeighborsRegressor(3)),
        (Ridge(), {"alpha": 50}, Ridge(50)),
        ("boosting", {"max_iter": 5}, HistGradientBoostingRegressor(max_iter=5)),
    ],
)
def test_held_out_values_are_those_of_cross_validated_refits(model, options, estimator):
    table, folds = numbers(), KFold(5, shuffle=True, random_state=3)

    def predict(coalition):
        if not coalition:
            return table["y"].mean()
        return cross_val_predict(estimator, table[sorted(coalition)], table["y"], cv=folds)

    result = explain(table, "y", FEATURES, model=model, model_options=options, seed=3, n_jobs=1)
    np.testing.assert_allclose(result.values[:, :, 0], by_permutations(FEATURES, predict).T)


def test_linear_for_classes_is_logistic_regression():
    table = numbers().assign(y=lambda t: np.digitize(t["y"], [-2, 2]).astype(str))
    folds = StratifiedKFold(5, shuffle=True, random_state=0)

    def predict(coalition):
        if not coalition:
            return table["y"].value_counts(normalize=True).sort_index().to_numpy()
        logistic = make_pipeline(StandardScaler(), LogisticRegression())
        columns = table[sorted(coalition)]
        return cross_val_predict(logistic, columns, table["y"], cv=folds, method="predict_proba")

    result = explain(table, "y", FEATURES, model="linear")
    expected = by_permutations(FEATURES, predict).swapaxes(0, 1)
    np.testing.assert_allclose(result.values, expected, atol=1e-8)


@pytest.mark.slow
@pytest.mark.parametrize("model", ["forest", KNeighborsRegressor()])
def test_serial_equals_parallel(model):
    serial, parallel = (explain(numbers(), "y", model=model, n_jobs=n, cache=False) for n in (1, 2))
    np.testing.assert_array_equal(serial.values, parallel.values)


class FailsOnPairs(RegressorMixin, BaseEstimator):
    def fit(self, features, target):
        if features.shape[1] == 2:
            raise ZeroDivisionError("two\ncolumns")
        return self

    def predict(self, features):
        return features[:, 0]


@pytest.mark.slow
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_failing_coalition_is_named(n_jobs, forked_workers):
    with pytest.raises(ShapleyError, match='coalition "x0", "x1": ZeroDivisionError: two columns'):
        explain(numbers(), "y", ["x0", "x1"], model=FailsOnPairs(), n_jobs=n_jobs)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (LinearSVC(), "gives probabilities"),
        (Ridge, "an? scikit-learn estimator"),
        ("fores", "forest"),
    ],
)
def test_an_unsuitable_model_is_refused(model, message):
    with pytest.raises(ShapleyError, match=message):
        explain(houses(), "band", ["area"], model=model)


@pytest.mark.parametrize(
    ("estimator", "keyword"),
    [
        (VotingRegressor([("a", Ridge()), ("b", Ridge(50)), ("c", "drop")]), "sample_weight"),
        (StackingRegressor([("a", Ridge())], Ridge(), cv=2), "sample_weight"),
        (GridSearchCV(Ridge(), {"alpha": [1, 50]}, cv=2), "sample_weight"),
        (TransformedTargetRegressor(), "sample_weight"),
        (
            GridSearchCV(make_pipeline(StandardScaler(), Ridge()), {"ridge__alpha": [1]}, cv=2),
            "ridge__sample_weight",
        ),
    ],
)
def test_an_estimator_that_hands_its_keywords_on_gets_the_weights(estimator, keyword):
    table = numbers().assign(w=lambda t: np.exp(t["x1"]))
    settings = {"weights": "w", "evaluation": "in-sample", "n_jobs": 1}
    result = explain(table, "y", ["x0"], model=estimator, **settings)
    fitted = estimator.fit(table[["x0"]], table["y"], **{keyword: table["w"]})
    np.testing.assert_allclose(result.predictions[:, 0], fitted.predict(table[["x0"]]))


@pytest.mark.parametrize(
    "estimator",
    [
        GridSearchCV(KNeighborsRegressor(), {}),
        VotingRegressor([("a", Ridge()), ("b", KNeighborsRegressor())]),
    ],
)
def test_weights_are_refused_if_an_estimator_within_takes_none(estimator):
    with pytest.raises(ShapleyError, match="takes no sample_weight"):
        explain(numbers().assign(w=2), "y", model=estimator, weights="w")
