from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from shapley_core import explain, read_table
from shapley_core.followups.fixed_model import equation
from shapley_core.refit import plan
from tests.support import assert_adds_up, by_permutations, numbers


@pytest.fixture(params=["closed form", "one by one"])
def route(request, monkeypatch):
    monkeypatch.setattr(plan, "ONE_BY_ONE_CELLS", 0 if request.param == "closed form" else 10**9)


def refitted(table, groups, evaluation):
    """Predictions of a real least-squares fit, as a function of a coalition."""
    y, everyone = table["y"].to_numpy(), np.arange(len(table))
    folds = KFold(5, shuffle=True, random_state=0).split(y)
    splits = list(folds) if evaluation == "held-out" else [(everyone, everyone)]

    @cache
    def predict(coalition):
        if not coalition:
            return np.full(len(y), y.mean())
        chosen = table[[column for name in coalition for column in groups[name]]]
        with_blanks = np.hstack([pd.get_dummies(chosen, dtype=float), chosen.isna()])
        predictions = np.empty(len(y))
        for train, test in splits:
            centred = np.nan_to_num(with_blanks - np.nanmean(with_blanks[train], axis=0))
            spread = centred[train].std(axis=0)
            terms = centred / np.where(spread, spread, 1)
            effects = np.linalg.lstsq(terms[train], y[train] - y[train].mean(), rcond=1e-7)[0]
            predictions[test] = y[train].mean() + terms[test] @ effects
        return predictions

    return predict


AWKWARD = {
    "plain": lambda t: t,
    "category": lambda t: t.assign(x1=pd.qcut(t["x1"], 4, list("abcd")).astype(str)),
    "blanks": lambda t: t.assign(x1=t["x1"].mask(t.index % 7 == 0)),
    "constant": lambda t: t.assign(x3=0.1),
    "duplicate": lambda t: t.assign(x3=t["x0"]),
    "collinear": lambda t: t.assign(x3=2 * t["x0"] - t["x1"] + 5),
    "badly scaled": lambda t: t.assign(x0=t["x0"] * 1e-9, x1=t["x1"] * 1e9, x2=t["x2"] + 1e6),
}


@pytest.mark.parametrize("evaluation", ["in-sample", "held-out"])
@pytest.mark.parametrize("kind", [*AWKWARD, "groups"])
def test_values_and_shares_are_those_of_real_refits(route, kind, evaluation):
    table = AWKWARD.get(kind, AWKWARD["category"])(numbers(90))
    groups = {name: [name] for name in ["x0", "x1", "x2", "x3"]}
    if kind == "groups":
        groups = {"last": ["x3"], "pair": ["x2", "x1"], "first": ["x0"]}
    predict, y = refitted(table, groups, evaluation), table["y"].to_numpy()
    result = explain(table, "y", groups, model="linear", evaluation=evaluation)
    values = by_permutations(list(groups), predict)
    shares = by_permutations(list(groups), lambda s: 1 - np.mean((y - predict(s)) ** 2) / y.var())
    np.testing.assert_allclose(result.values[:, :, 0], values.T, atol=1e-7)
    np.testing.assert_allclose(result.performance, shares, atol=1e-8)


def test_shares_of_r_squared_are_those_of_relaimpo(route, real_table):
    swiss = read_table(real_table("swiss.csv"))
    result = explain(swiss, "Fertility", model="linear", evaluation="in-sample")
    published = {
        "Agriculture": 0.0570912207681,
        "Examination": 0.1711730289002,
        "Education": 0.2601346786244,
        "Catholic": 0.1055701503735,
        "Infant.Mortality": 0.1127659229265,
    }
    assert result.performance.to_dict() == pytest.approx(published, abs=1e-11)
    assert result.score == pytest.approx(0.706735001593, abs=1e-11)


@pytest.mark.slow
def test_24_orthogonal_features_are_exact_and_each_keeps_its_own_effect():
    random = np.random.default_rng(0)
    columns = np.linalg.qr(np.column_stack([np.ones(100), random.normal(size=(100, 24))]))[0][:, 1:]
    effects = random.normal(size=24)
    table = pd.DataFrame(columns).assign(y=3 + columns @ effects)
    result = explain(table, "y", model="linear", evaluation="in-sample", cache=False)
    assert (result.exact, result.n_coalitions) == (True, 2**24)
    np.testing.assert_allclose(result.values[:, :, 0], columns * effects, atol=1e-9)
    np.testing.assert_allclose(result.performance, effects**2 / (effects**2).sum(), atol=1e-9)


def test_more_columns_than_rows_still_add_up(route):
    assert_adds_up(explain(numbers(7, 8), "y", model="linear"))


def towns(seed=0):
    """Towns lie within regions and have one size each. Some have too few rows for every fold."""
    random = np.random.default_rng(seed)
    town, size = random.integers(0, 40, 120), random.uniform(1e3, 1e5, 40)
    table = pd.DataFrame({"region": [f"r{t % 4}" for t in town], "town": [f"t{t}" for t in town]})
    y = 3 * (town % 4) + random.normal(size=40)[town] + random.normal(size=120)
    return table.assign(size=size[town], y=y)


def test_columns_that_repeat_each_other_get_scikit_learns_fit(route):
    table, names = towns(), ["region", "town", "size"]

    def predict(coalition):
        if not coalition:
            return np.full(len(table), table["y"].mean())
        terms = make_column_transformer(
            (OneHotEncoder(handle_unknown="ignore"), sorted(coalition - {"size"})),
            (StandardScaler(), sorted(coalition & {"size"})),
            sparse_threshold=0,
        )
        model, folds = (
            make_pipeline(terms, LinearRegression()),
            KFold(5, shuffle=True, random_state=0),
        )
        return cross_val_predict(model, table, table["y"], cv=folds)

    result = explain(table, "y", names, model="linear")
    np.testing.assert_allclose(result.values[:, :, 0], by_permutations(names, predict).T, atol=1e-7)
    missed = table["y"] - predict(set(names))
    assert result.score == pytest.approx(1 - np.mean(missed**2) / table["y"].var(ddof=0))


@pytest.mark.parametrize("model", ["linear", "smooth"])
def test_stages_of_nested_columns_add_up_whatever_the_cache_holds(route, model):
    table, names = towns(), ["region", "town", "size"]
    plain = explain(table, "y", names, model=model)
    for order in ([["region"], ["town"]], [["size"], ["region"]], [["town"], ["size"]]):
        cached, fresh = (
            explain(table, "y", names, model=model, order=order, cache=c) for c in (True, False)
        )
        assert_adds_up(fresh)
        np.testing.assert_allclose(fresh.predictions, plain.predictions, atol=1e-7)
        np.testing.assert_allclose(cached.values, fresh.values, atol=1e-7)


def test_the_equation_sets_levels_against_the_last():
    table = pd.DataFrame({"x": np.arange(30.0), "kind": list("abc") * 10})
    table["y"] = 5 + 2 * table["x"] + table["kind"].map({"a": 3, "b": -1, "c": 0})
    assert equation(explain(table, "y", ["x", "kind"], model="linear")) == (
        "y = 5.000 + 2.000 × x + 3.000 × [kind is a] − 1.000 × [kind is b]"
    )
