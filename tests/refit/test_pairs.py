"""Pairs in the smooth model, the choice of trees, and what no model may do."""

import numpy as np
import pandas as pd
import pytest

from shapley_core import explain, followups, shapley_values
from shapley_core.followups import replay
from shapley_core.refit.models.forest.grower import Grower
from shapley_core.refit.models.smooth import ridge
from shapley_core.theory.game import all_coalitions
from tests.support import QUICK, assert_adds_up, model_of, policies


def product(rows=400, seed=0, noise=0.5):
    """a and b multiply, c adds, and d is noise."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(rows, 4)), columns=list("abcd"))
    y = table["a"] * table["b"] + table["c"] + noise * random.normal(size=rows)
    return table.assign(
        y=y, yes=y > 0, w=1 + table.index % 3, shop=table.index // 2, day=table.index
    )


def run(table, target="y", features="abcd", **settings):
    return explain(table, target, list(features), **{"cache": False, "n_jobs": 1} | settings)


def test_a_product_is_shared_equally_between_its_columns():
    table = product(500)
    half = table["a"] * table["b"] / 2
    true = np.column_stack([half, half, table["c"], 0 * half])
    assert np.linalg.norm(run(table).to_frame() - true) < 0.25 * np.linalg.norm(true)


def test_a_copy_of_a_column_gets_the_same_pairs():
    values = run(product().assign(e=lambda t: t["a"]), features="abce", model="smooth").to_frame()
    np.testing.assert_allclose(values["a"], values["e"], atol=1e-8)


def test_pairs_that_do_not_help_held_out_rows_are_left_out():
    tables = (product(seed=seed).assign(y=lambda t: t["y"] - t["a"] * t["b"]) for seed in range(10))
    fits = (model_of(table, "y", list("abcd"), model="smooth").fits[0][1] for table in tables)
    assert sum(len(fit.products) > 0 for fit in fits) <= 2


@pytest.mark.filterwarnings("error")
def test_two_flags_have_one_product_to_try():
    table = product().assign(a=lambda t: t["a"] > 0, b=lambda t: t["b"] > 0)
    assert run(table.assign(y=table["a"] ^ table["b"]), features="ab", model="smooth").score > 0.9


def test_every_coalition_solves_the_ridge_regression_on_its_own_terms(monkeypatch):
    monkeypatch.setattr(ridge, "MOST_CELLS", 20_000)
    model = model_of(product(), "y", list("abcd"), model="smooth", weights="w")
    (_, fit), problem, coalitions = model.fits[0], model.problem, all_coalitions(4)[1:]
    assert len(fit.products)
    expected = np.empty((len(coalitions), len(problem.target)))
    for fold, (train, query) in enumerate(problem.evaluation.splits):
        terms, weights = fit.terms(fold, [c.train for c in problem.columns]), problem.weights[train]
        weights = weights * weights.sum() / (weights @ weights)
        mean = np.average(problem.target[train, 0], weights=weights)
        for found, coalition in zip(expected, coalitions, strict=True):
            own = coalition[fit.equations.owners].all(axis=0)
            x, penalty = terms[train][:, own], fit.ridges[fold].penalty[own][:, own]
            slopes = np.linalg.solve(
                (x.T * weights) @ x + penalty, (x.T * weights) @ problem.target[train, 0]
            )
            found[query] = mean + terms[query][:, own] @ slopes
    np.testing.assert_allclose(model.predict(coalitions)[..., 0], expected, atol=1e-8)


def test_one_inverse_gives_every_features_step_with_its_pairs():
    equations = model_of(product(), "y", list("abcd"), model="smooth").fits[0][1].equations
    for coalition in all_coalitions(4):
        _, steps = equations.marginals(coalition)
        for step, one in zip(steps, np.eye(4, dtype=bool), strict=True):
            more, fewer = (equations.solve(c[None])[0] for c in (coalition | one, coalition & ~one))
            np.testing.assert_allclose(step, more - fewer, atol=1e-9)


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"weights": "w", "hold_out_by": "shop"},
        {"time": "day"},
        {"target": "yes"},
        {"order": ["a"]},
        {"order": [["a", "c", "d", "w"]], "features": [*"abcdw"]},
        {"controls": ["a"], "features": "bcd", "evaluation": "split"},
    ],
)
def test_pairs_serve_every_kind_of_run_and_solver(settings):
    result, additive = (
        run(product(), model="smooth", model_options={"pairs": pairs}, **settings)
        for pairs in (True, False)
    )
    assert result.score > additive.score + 0.1
    assert_adds_up(result)
    by_branches = run(product(), model="smooth", effort=np.inf, method="branches", **settings)
    np.testing.assert_allclose(by_branches.values, result.values, atol=1e-8)
    changed = followups.what_if(result, 3, {"b": 2.0})
    assert_adds_up(changed)
    found = shapley_values(followups.row_game(changed, 0, feature="b"))
    assert found["b"] == pytest.approx(changed.to_frame(changed.usual_class)["b"].iloc[0])


def test_the_cache_keeps_apart_pairs_that_were_chosen_among_other_columns():
    run(product(), features="abd", model="smooth", cache=True)
    cached, fresh = (run(product(), model="smooth", cache=cache) for cache in (True, False))
    np.testing.assert_allclose(cached.values, fresh.values, atol=1e-10)


@pytest.mark.parametrize(("noise", "leaf"), [(0, 1), (3, 5)])
def test_finer_trees_are_taken_only_where_they_gain(noise, leaf):
    table = product(800, noise=1)
    board = np.floor(2.5 * table["a"]) * np.floor(2.5 * table["b"]) % 3 + table["a"]
    result = run(table.assign(y=board + noise * table["d"]), features="abc")
    assert replay.tuned_model(result).mix.forest.settings.min_samples_leaf == leaf


@pytest.mark.parametrize("model", ["forest", "smooth", "blend"])
@pytest.mark.parametrize("ratio", [20, 100])
def test_weights_that_go_with_the_target_leave_the_average_prediction_right(model, ratio):
    table = product(1_500, noise=1.5)
    table["w"] = np.where(table["yes"], 1, ratio)
    result = run(table, "yes", model=model, weights="w")
    predicted = np.average(result.predictions[:, 1], weights=table["w"])
    assert predicted == pytest.approx(np.average(table["yes"], weights=table["w"]), rel=0.1)


@pytest.mark.parametrize("model", ["smooth", "blend"])
@pytest.mark.parametrize("settings", [{"target": "cost"}, {"target": "claims", "per": "holders"}])
def test_a_target_that_is_never_negative_gets_no_negative_prediction(model, settings):
    table = policies(200).assign(cost=lambda t: (t["cost"] - t["cost"].median()).clip(0))
    table["claims"] *= table["age"] < 40
    own = model_of(table, features=["age", "town", "power"], model=model, **settings)
    assert 0 <= own.predict(all_coalitions(3)).min() < 0.05 * own.problem.base[0]


def test_the_curves_keep_every_level():
    random = np.random.default_rng(0)
    store = random.integers(0, 240, 2_400)
    y = random.normal(size=240)[store] + random.normal(size=len(store))
    table = pd.DataFrame({"store": store.astype(str), "x": random.normal(size=len(y)), "y": y})
    assert run(table, features=["store", "x"], model="smooth").score > 0.4


@pytest.mark.parametrize("model", ["forest", "smooth", "blend", "linear", "boosting"])
@pytest.mark.parametrize("levels", ["pq", "pqrs"])
def test_a_level_never_seen_has_no_effect(model, levels):
    table = product(300, noise=0.1).assign(kind=np.resize([*levels, *levels, None], 300))
    effects = table["kind"].map({"p": -20, "q": 0, "r": -10, "s": 12}).fillna(54)
    options = {"boosting": {"max_iter": 40}}.get(model)
    rows = table.head(2).assign(kind=["new", None])
    result = run(
        table.assign(y=effects + table["c"]),
        "y",
        ["kind"],
        model=model,
        model_options=options,
        rows=rows,
    )
    new, blank = result.to_frame()["kind"]
    assert abs(new) < (4 if model == "boosting" else 1) < 40 < blank


def test_many_stages_are_trained_together(monkeypatch):
    made, make = [], Grower.__init__
    monkeypatch.setattr(Grower, "__init__", lambda *given: made.append(make(*given)))
    names = list("abcdw")
    assert_adds_up(run(product(), features=names, order=names, model_options=QUICK))
    assert len(made) == 1
