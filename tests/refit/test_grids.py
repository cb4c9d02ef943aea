"""The blend's grids: effects of cells, for what is too rough for a curve."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from shapley_core import explain, followups, load, shapley_values
from shapley_core.followups import replay
from shapley_core.refit.models.smooth import ridge
from shapley_core.refit.models.smooth.grids import find_grids
from shapley_core.theory.game import all_coalitions
from tests.support import assert_adds_up, model_of

FEATURES = ["branch", "east", "north", "size"]


def branches(rows=1_500, seed=0):
    """Each numbered branch has its own level, as has each square of a map. Size adds."""
    random = np.random.default_rng(seed)
    branch, east, north = (random.integers(0, count, rows) for count in (60, 7, 7))
    table = pd.DataFrame({"branch": branch, "east": east, "north": north})
    table["size"], table["w"] = random.normal(size=rows), 1 + table.index % 3
    table["of branch"] = random.normal(size=60)[branch]
    table["y"] = table["of branch"] + random.normal(size=(7, 7))[east, north] + table["size"]
    table["y"] += 0.7 * random.normal(size=rows)
    return table.assign(yes=table["y"] > 0)


def run(table, target="y", features=FEATURES, **settings):
    return explain(table, target, features, **{"cache": False, "hold_out_by": None} | settings)


@cache
def usual_run():
    return run(branches())


def grids_of(result):
    return sorted(grid.names for grid in replay.tuned_model(result).mix.smooth.fits[0][1].grids)


def test_a_numbered_branch_and_a_map_get_their_true_effects():
    result, without = usual_run(), run(branches(), model_options={"choose_trees": False})
    assert grids_of(result) == [("branch",), ("east", "north")]
    errors = [np.std(r.to_frame()["branch"] - branches()["of branch"]) for r in (result, without)]
    assert errors[0] < 0.6 * errors[1]
    assert result.score > without.score + 0.1


def test_every_coalition_solves_the_ridge_regression_on_its_own_cells(monkeypatch):
    monkeypatch.setattr(ridge, "MANY_TERMS", 55)
    table = branches()
    smooth = model_of(table, "y", FEATURES, model="smooth", weights="w")
    problem, plain = smooth.problem, smooth.fits[0][1]
    grids = find_grids(problem, smooth.predict_full())
    coalitions, expected = all_coalitions(4)[1:], np.empty((15, len(table)))
    cells = [pd.get_dummies(table.groupby(list(grid.names)).ngroup()) for grid in grids]
    for fold, (train, query) in enumerate(problem.evaluation.splits):
        weights = problem.weights[train] * problem.weights[train].sum()
        weights /= problem.weights[train] @ problem.weights[train]
        terms = np.hstack([plain.terms(fold, [c.train for c in problem.columns]), *cells])
        terms -= weights @ terms[train] / weights.sum()
        of_cells = np.concatenate([[grid.penalty] * len(grid) for grid in grids])
        penalty = np.pad(plain.ridges[fold].penalty, (0, len(of_cells)))
        penalty += np.diag(np.pad(of_cells, (plain.n_terms, 0)))
        mean = np.average(table["y"][train], weights=weights)
        for found, held in zip(expected, coalitions, strict=True):
            names = set(np.compress(held, FEATURES))
            has_cells = [[names >= set(grid.names)] * len(grid) for grid in grids]
            own = np.concatenate([held[plain.equations.owners].all(axis=0), *has_cells])
            weighted = terms[train][:, own].T * weights
            gram = weighted @ terms[train][:, own] + penalty[own][:, own]
            slopes = np.linalg.solve(gram, weighted @ table["y"][train])
            found[query] = mean + terms[query][:, own] @ slopes
    found = smooth.with_grids(grids).predict(coalitions)[..., 0]
    np.testing.assert_allclose(found, expected, atol=1e-8)


def test_a_copy_gets_the_same_grids_and_no_order_or_number_of_cores_matters():
    table = branches().assign(copy=lambda t: 2 * t["branch"])
    features = [*FEATURES, "copy"]
    result, reversed_ = run(table, features=features), run(table, features=features[::-1], n_jobs=1)
    assert {("branch",), ("copy",)} <= set(grids_of(result))
    np.testing.assert_allclose(result.to_frame(), reversed_.to_frame()[features], atol=1e-8)


def test_a_number_that_only_names_the_held_out_unit_gets_no_grid():
    table = branches().assign(unit=lambda t: t["branch"])
    assert grids_of(run(table, hold_out_by="unit")) == [("east", "north")]


def test_curves_and_noise_get_no_grid():
    for seed in range(5):
        table = branches(600, seed).assign(y=lambda t: t["size"] ** 2 + np.roll(t["y"], 1))
        smooth = model_of(table, "y", FEATURES, model="smooth")
        assert not find_grids(smooth.problem, smooth.predict_full())


def test_a_level_never_seen_and_a_blank_lie_in_no_cell():
    table = branches().assign(east=lambda t: "zone " + t["east"].astype(str))
    rows = table.head(2).assign(east=["new", None], north=[3, np.nan])
    fit = replay.tuned_model(run(table, rows=rows)).mix.smooth.fits[0][1]
    (grid,) = (grid for grid in fit.grids if grid.names == ("east", "north"))
    assert grid.terms([c.query[-2:] for c in fit.problem.columns[1:3]]).sum() == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [{"target": "yes"}, {"order": ["east"], "weights": "w"}, {"evaluation": "split"}],
)
def test_grids_serve_every_solver_and_follow_up(settings, tmp_path):
    run(branches(), cache=True, **settings).save(tmp_path / "run.zip")
    result = load(tmp_path / "run.zip")
    assert grids_of(result)
    assert not replay.is_outdated(result)
    by_branches = run(branches(), effort=np.inf, method="branches", **settings)
    np.testing.assert_allclose(by_branches.values, result.values, atol=1e-7)
    changed = followups.what_if(result, 3, {"branch": 7})
    found = shapley_values(followups.row_game(changed, 0, feature="branch"))
    assert found["branch"] == pytest.approx(changed.to_frame(changed.usual_class)["branch"].iloc[0])
    assert_adds_up(followups.fixed_model_values(result.of_rows(np.arange(2))))


def test_the_cache_keeps_apart_curves_with_grids_and_without():
    run(branches(), model="smooth", cache=True)
    np.testing.assert_allclose(run(branches(), cache=True).values, usual_run().values, atol=1e-10)
