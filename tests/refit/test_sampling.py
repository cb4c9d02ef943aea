import numpy as np
import pytest

from shapley_core import ShapleyError, explain, read_table
from shapley_core.intake import make_request
from shapley_core.refit.game import Resources
from shapley_core.refit.job import Job
from tests.support import HOUSE_FEATURES, QUICK, assert_adds_up, houses, numbers, previews_of


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1, 2])
def test_estimates_on_boston_are_close_and_their_intervals_honest(real_table, seed):
    boston = read_table(real_table("boston.csv"))
    exact = explain(boston, "y", seed=seed)
    fixed = explain(boston, "y", seed=seed, budget=512, tolerance=0)
    stopped = explain(boston, "y", seed=seed, budget=4000, tolerance=0.08)
    assert (exact.exact, fixed.n_coalitions) == (True, 512)
    assert stopped.n_coalitions < 4000
    assert np.linalg.norm(fixed.values - exact.values) / np.linalg.norm(exact.values) <= 0.06
    for found in (fixed, stopped):
        covered = np.abs(found.values - exact.values) <= 1.96 * found.standard_errors
        assert 0.90 <= covered.mean() <= 0.99
        assert found.performance.sum() == pytest.approx(exact.score)
        assert_adds_up(found)


def test_a_full_budget_is_the_exact_answer():
    table = houses()
    full = explain(table, "band", HOUSE_FEATURES, method="sampled", budget=16, cache=False)
    assert full.exact
    np.testing.assert_array_equal(full.values, explain(table, "band", HOUSE_FEATURES).values)


def test_200_features_are_sampled_and_said_to_be_rough():
    result = explain(numbers(60, 200), "y", model_options={"n_estimators": 5}, budget=500)
    assert not result.exact
    assert (result.standard_errors > 0).all()
    assert any("rough" in warning for warning in result.warnings)
    assert_adds_up(result)


@pytest.mark.parametrize(
    ("columns", "settings", "message"),
    [
        (40, {"method": "exact"}, r"2\^40 models"),
        (22, {"method": "exact", "model": "sklearn-forest"}, "would take days"),
        (12, {"budget": 10}, "at least 42"),
        (201, {"features": [f"x{n}" for n in range(201)]}, "limit of 200"),
    ],
)
def test_hopeless_requests_are_refused_before_any_training(columns, settings, message):
    def progress(done, total):
        pytest.fail("training began")

    with pytest.raises(ShapleyError, match=message):
        explain(numbers(columns=columns), "y", progress=progress, **settings)


def test_a_long_run_shows_an_estimate_first_and_ends_on_the_same_answer(monkeypatch):
    monkeypatch.setattr("shapley_core.refit.game.PREVIEW_FROM_SECONDS", 0)
    table = numbers(columns=10)
    first, last = previews_of(Job(make_request(table, "y", model_options=QUICK)), Resources())
    assert (first.exact, first.n_coalitions, last.exact) == (False, 64, True)
    np.testing.assert_array_equal(last.values, explain(table, "y", model_options=QUICK).values)
