"""The smooth model and the blend, against plain refits."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import expit

from shapley_core import ShapleyError, explain, followups, load, shapley_values
from shapley_core.followups import replay
from shapley_core.refit.models.catalogue import MODELS
from shapley_core.refit.models.forest.model import Forest
from shapley_core.refit.models.smooth import basis, ridge
from shapley_core.refit.models.smooth.model import Smooth
from shapley_core.theory.game import all_coalitions
from shapley_core.theory.multilinear import draw_coalitions
from tests.support import (
    HOUSE_FEATURES,
    QUICK,
    assert_adds_up,
    by_permutations,
    houses,
    model_of,
    numbers,
)

TABLE = houses().assign(w=lambda t: 1 + t.index % 3, shop=lambda t: t.index // 3)
TABLE["dear"] = TABLE["price"] > TABLE["price"].quantile(0.7)
THREE = ["area", "district", "garden"]
SETTINGS = [
    {},
    {"target": "band", "weights": "w"},
    {"target": "dear", "hold_out_by": "shop", "controls": ["built"]},
    {"time": "built", "weights": "w"},
    {"evaluation": "in-sample", "controls": ["built"]},
    {"target": "dear", "evaluation": "split"},
    {"rows": houses(12, seed=1)},
]
NO_PAIRS = {"model_options": {"pairs": False}}
OPTIONS = {"smooth": None, "blend": QUICK | {"forest_weight": 0.4}}


def run(model, table=TABLE, target="price", features=THREE, **settings):
    settings = {"model_options": OPTIONS.get(model), "cache": False} | settings
    return explain(table, target, features, model=model, **settings)


def plain_refit(problem, columns):
    """One ridge regression for each fold, on the rows themselves and these columns alone."""
    own = basis.Basis.of([problem.columns[at] for at in columns], 100, problem.has_classes)
    terms = own.terms([problem.columns[at].train for at in columns])
    predictions = np.empty(problem.shape)
    for train, query in problem.evaluation.splits:
        y, w = problem.outputs.modelled(problem.target)[train], problem.weights[train]
        w = w * w.sum() / (w @ w)
        both = np.hstack([terms[train], y])
        centred = both - w @ both / w.sum()
        penalty = own.penalty(w @ both, centred.T @ (w[:, None] * centred), w.sum())
        x, y_centred = np.hsplit(centred, [own.size])
        stacked = np.vstack([np.sqrt(w)[:, None] * x, np.linalg.cholesky(penalty).T])
        goal = np.vstack([np.sqrt(w)[:, None] * y_centred, np.zeros((own.size, y.shape[1]))])
        beta = np.linalg.lstsq(stacked, goal)[0]
        fits = (terms[query] - w @ terms[train] / w.sum()) @ beta
        if not problem.has_classes:
            predictions[query] = np.maximum(fits + w @ y / w.sum(), 0)
            continue
        for k, b in enumerate(beta.T):
            intercept, slope = platt(x @ b, y[:, k], w, b @ penalty @ b)
            fits[:, k] = expit(intercept + slope * fits[:, k])
        fits = problem.outputs.predictions(fits)
        predictions[query] = fits / fits.sum(axis=1, keepdims=True)
    return predictions


def platt(fits, inside, weights, penalty):
    yes, no = weights @ inside, weights @ (1 - inside)
    moved = yes / (yes + 2) * no / (no + 2)
    goal = np.where(inside, 1 - moved / yes, moved / no)
    usual = np.average(goal, weights=weights)

    def loss(curve):
        logits = curve[0] + curve[1] * fits
        shrinkage = penalty * usual * (1 - usual) * curve[1] ** 2 / 4
        return weights @ (np.logaddexp(0, logits) - goal * logits) + shrinkage

    return minimize(loss, [0, 1]).x


@pytest.mark.slow
@pytest.mark.parametrize("target", ["price", "dear", "band"])
def test_every_coalition_is_a_plain_refit(target):
    problem = model_of(TABLE, target, HOUSE_FEATURES, model="smooth", weights="w").problem
    expected = by_permutations(
        range(4), lambda held: plain_refit(problem, sorted(held)) if held else problem.base
    )
    result = run("smooth", target=target, features=HOUSE_FEATURES, weights="w", **NO_PAIRS)
    margin = 1e-5 if target == "price" else 3e-3  # the curves are fitted to binned fits
    np.testing.assert_allclose(result.values, expected.swapaxes(0, 1), rtol=0, atol=margin)


@pytest.mark.slow
@pytest.mark.parametrize("settings", SETTINGS)
@pytest.mark.parametrize("model", OPTIONS)
def test_every_method_agrees(model, settings, tmp_path):
    run(model, **settings).save(tmp_path / "run.zip")
    result = load(tmp_path / "run.zip")
    assert_adds_up(result)
    game = followups.row_game(result, 5, len(result.output_names) - 1)
    np.testing.assert_allclose(shapley_values(game), result.values[5, -3:, -1], atol=1e-6)
    every_branch = run(model, effort=np.inf, **settings)
    np.testing.assert_allclose(every_branch.values, result.values, atol=1e-6)
    np.testing.assert_allclose(every_branch.performance, result.performance, atol=1e-8)


@pytest.mark.parametrize("settings", SETTINGS)
def test_without_pairs_a_coalition_is_a_run_on_its_columns(settings):
    settings = settings | {"model_options": OPTIONS["blend"] | {"pairs": False}}
    result, fewer = (run("blend", features=own, **settings) for own in (THREE, THREE[::2]))
    game = followups.row_game(result, 5, len(result.output_names) - 1)
    assert game.worth[0b101] == pytest.approx(fewer.predictions[5, -1], rel=1e-7)


def test_a_lone_set_of_equations_and_many_at_once_agree(monkeypatch):
    monkeypatch.setattr(ridge, "MOST_CELLS", 5_000)
    equations = model_of(TABLE, "band", HOUSE_FEATURES, model="smooth").fits[0][1].equations
    coalitions = all_coalitions(4)
    alone = np.vstack([equations.solve(coalition[None]) for coalition in coalitions])
    np.testing.assert_allclose(equations.solve(coalitions), alone, atol=1e-10)


def test_the_blend_is_the_weighted_sum_of_its_parts_with_the_best_weight():
    table = numbers(200).assign(y=lambda t: t["y"] + 9 * (t["x0"] > 0) * (t["x1"] > 0))
    options = {"model_options": QUICK}
    forest, blend = (run(m, table, "y", None, **options) for m in ("forest", "blend"))
    smooth, (weight,) = (
        run("smooth", table, "y", None),
        replay.tuned_model(blend).mix.weights,
    )
    apart = (forest.predictions - smooth.predictions)[:, 0]
    best = apart @ (table["y"] - smooth.predictions[:, 0]) / (apart @ apart)
    assert 0 < weight == pytest.approx(best, abs=0.025)
    np.testing.assert_allclose(blend.values, weight * forest.values + (1 - weight) * smooth.values)
    residuals = table["y"] - blend.predictions[:, 0]
    assert blend.performance.sum() == pytest.approx(
        1 - (residuals**2).mean() / table["y"].var(ddof=0)
    )


@pytest.mark.parametrize("settings", [{}, {"effort": 3}, {"order": ["x0"]}])
def test_the_blend_trains_each_parts_full_coalition_once(monkeypatch, settings):
    fits = Counter()
    for part in (Forest, Smooth):

        def counted(model, coalitions, stop, fit_predict=part.fit_predict):
            if len(model.problem.columns) == 3:  # not an earlier stage
                fits[type(model)] += coalitions.all(axis=1).sum()
            return fit_predict(model, coalitions, stop)

        monkeypatch.setattr(part, "fit_predict", counted)
    table = numbers(200, 3).assign(y=lambda t: t["y"] + 9 * (t["x0"] > 0) * (t["x1"] > 0))
    assert_adds_up(run("blend", table, "y", None, model_options=QUICK, **settings))
    assert fits == {Forest: 1, Smooth: 1}


@pytest.mark.parametrize("name", MODELS)
def test_the_catalogue_knows_which_models_have_branches(name):
    model = model_of(TABLE, "price", THREE, model=name)
    assert MODELS[name].has_branches == (model.walker is not None)


def test_the_weight_sees_neither_the_future_nor_the_tested_rows():
    table = numbers(240).assign(day=range(240))
    spoilt = table.assign(y=np.where(table["day"] < 200, table["y"], 9 * (table["x1"] > 0)))
    for settings in ({}, {"evaluation": "split", "test_fraction": 1 / 6}):
        settings |= {"time": "day", "model_options": QUICK}
        plain, other = (run("blend", t, "y", None, **settings) for t in (table, spoilt))
        np.testing.assert_allclose(plain.predictions, other.predictions)


@pytest.mark.parametrize("model", OPTIONS)
def test_no_chance_is_certain_even_where_classes_are_apart(model):
    table = numbers(200, 2).assign(y=lambda t: t["x0"] > 0)
    far = table.head(5).assign(x0=[-1e9, -50, 0, 50, 1e9])
    chances = run(model, table, "y", ["x0", "x1"], rows=far, model_options=None).predictions
    assert 0 < chances.min() < 0.05


def test_a_wild_cell_and_many_random_levels_do_little_harm():
    table = numbers(400, 2).assign(y=lambda t: t["x0"] + np.random.default_rng(1).normal(size=400))
    clean = run("smooth", table, "y", None)
    table.loc[7, "x0"] = 1e9
    table["code"] = np.random.default_rng(2).integers(0, 50, 400).astype(str)
    result = run("smooth", table, "y", ["x0", "x1", "code"])
    assert result.score > clean.score - 0.1
    assert (sizes := result.to_frame().abs().mean())["code"] < 0.15 * sizes["x0"]


def test_coalitions_are_drawn_with_their_shapley_weights():
    random, seen = np.random.default_rng(0), np.zeros(8)
    for _ in range(1_500):
        coalitions, weights = draw_coalitions(3, 5, random)
        np.add.at(seen, coalitions @ [1, 2, 4], weights / 1_500)
    np.testing.assert_allclose(seen, np.array([3, 1, 1, 1, 1, 1, 1, 3]) / 12, atol=0.015)


@pytest.mark.slow
@pytest.mark.parametrize("model", OPTIONS)
@pytest.mark.parametrize("classes", [False, True])
def test_estimates_add_up_and_their_errors_are_honest(model, classes):
    table = numbers(150, 9).assign(y=lambda t: t["y"] > 0 if classes else t["y"])
    exact = run(model, table, "y", None, method="exact")
    rough = run(model, table, "y", None, effort=12 if model == "smooth" else 40, tolerance=0)
    assert_adds_up(rough)
    missed = np.abs(rough.values - exact.values)
    assert 0 < np.linalg.norm(missed) < 0.12 * np.linalg.norm(exact.values)
    assert 0.88 < (missed <= 1.96 * rough.standard_errors).mean() < 0.999


def test_the_blends_forest_is_cached_whatever_its_weight():
    settings = {"model_options": QUICK | {"forest_weight": 0.5}, "cache": True}
    run("blend", **settings)
    settings["model_options"]["forest_weight"] = 0.7
    assert run("blend", features=HOUSE_FEATURES, **settings).n_fitted == 8


@pytest.mark.parametrize("model", OPTIONS)
@pytest.mark.parametrize("target", ["price", "band"])
def test_follow_ups_use_the_runs_own_models(model, target):
    result = run(model, target=target, model_options=QUICK if model == "blend" else None)
    changed = followups.what_if(result, 3, {"area": 150})
    game = followups.row_game(changed, 0, len(result.output_names) - 1)
    np.testing.assert_allclose(shapley_values(game), changed.values[0, :, -1], atol=1e-6)
    assert_adds_up(followups.fixed_model_values(result.subset(result.data.index < 4)))
    curve = followups.partial_dependence(result, "area").iloc[:, -1]
    assert curve.iloc[-1] > curve.iloc[0]
    assert followups.intervals(result)["real"].all()


def test_verdicts_find_the_small_straight_effects_that_only_the_curves_see():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(150, 4)), columns=["big", "large", "small", "noise"])
    table["y"] = table @ [1, 1, 0.05, 0] + 0.03 * random.normal(size=150)
    blend = run("blend", table, "y", None, model_options=QUICK)
    assert followups.intervals(blend)["real"].tolist() == [True, True, True, False]


@pytest.mark.parametrize("model", OPTIONS)
def test_tiny_and_degenerate_tables_run(model):
    table = pd.DataFrame({"x": [1.0, 2, 3, 4, 5], "same": 1.0, "none": np.nan, "id": list("abcde")})
    for target in ([1, 2, 3, 4, 6], list("yyyyn"), list("ppqqr")):
        result = run(model, table.assign(y=target), "y", list(table), model_options=None)
        assert np.isfinite(result.values).all()
        assert_adds_up(result)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"forest_weight": 2}, "from 0 to 1"),
        ({"max_term": 5}, "max_terms"),
        ({"max_terms": 1}, "2 to"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(ShapleyError, match=message):
        run("blend", model_options=options)


def test_a_large_triangle_is_inverted_by_halves():
    terms = np.random.default_rng(0).normal(size=(2, 131, 200))
    lower = np.linalg.cholesky(terms @ terms.mT)
    np.testing.assert_allclose(ridge._triangular_inverse(lower), np.linalg.inv(lower), atol=1e-12)
