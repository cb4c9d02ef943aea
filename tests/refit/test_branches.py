import numpy as np
import pytest

from shapley_core import ShapleyError, followups, load
from shapley_core.intake import make_request
from shapley_core.refit.game import Resources
from shapley_core.refit.job import Job
from shapley_core.refit.models.forest.walker import ForestWalker
from shapley_core.refit.plan import refined
from shapley_core.refit.running import carry_out
from tests.support import (
    HOUSE_FEATURES,
    QUICK,
    assert_adds_up,
    explain_plainly,
    houses,
    numbers,
    previews_of,
)

EVERY_BRANCH = {"method": "branches", "effort": np.inf, "tolerance": 0}
SOME_BRANCHES = {"method": "branches", "effort": 3, "budget": 20, "tolerance": 0}


def table():
    random = np.random.default_rng(1)
    return houses().assign(
        dear=lambda t: t["band"] == "top",
        cheap=lambda t: t["band"] != "top",
        noise=random.normal(size=150),
        street=random.integers(25, size=150),
        weight=random.uniform(0.1, 5, 150),
    )


def error_of(estimate, truth):
    return np.linalg.norm(estimate - truth) / np.linalg.norm(truth)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "settings"),
    [
        ("price", {}),
        ("band", {}),
        ("dear", {}),
        ("cheap", {"evaluation": "split"}),
        ("price", {"features": ["area"]}),
        (
            "price",
            {"features": {"a": ["area", "noise"], "b": ["district", "built"], "c": ["garden"]}},
        ),
        ("price", {"model_options": {**QUICK, "damping": 0, "max_depth": 2}}),
        ("price", {"model_options": {**QUICK, "min_samples_leaf": 200}}),
        ("price", {"evaluation": "in-sample", "weights": "weight"}),
        ("band", {"controls": ["noise", "street"]}),
        ("price", {"time": "noise", "hold_out_by": "street"}),
        ("price", {"rows": houses(7, seed=2).drop(columns="price")}),
    ],
)
def test_every_branch_gives_the_exact_values(target, settings):
    settings = {"features": HOUSE_FEATURES, "model_options": QUICK, **settings}
    exact = explain_plainly(table(), target, **settings)
    walked = explain_plainly(table(), target, **settings, **EVERY_BRANCH)
    scale = np.abs(exact.predictions).max()
    np.testing.assert_allclose(walked.values, exact.values, rtol=0, atol=1e-11 * scale)
    np.testing.assert_array_equal(walked.predictions, exact.predictions)
    np.testing.assert_allclose(walked.scores.by_block, exact.scores.by_block, atol=1e-12)
    assert not walked.standard_errors.any()

    rough = explain_plainly(table(), target, **settings, method="branches", effort=0.5, budget=4)
    assert_adds_up(rough)
    assert rough.performance.sum() == pytest.approx(exact.score, abs=1e-9)


@pytest.fixture(scope="module")
def dozen():
    frame, options = numbers(300, 12), {"n_estimators": 60}
    return frame, options, explain_plainly(frame, "y", model_options=options, cache=False)


@pytest.mark.slow
def test_the_errors_are_honest_and_fall_with_the_effort(dozen):
    frame, options, exact = dozen
    errors = []
    for effort in (2, 32):
        found = explain_plainly(
            frame, "y", model_options=options, **SOME_BRANCHES | {"effort": effort, "budget": 60}
        )
        off, stated = found.values - exact.values, found.standard_errors
        assert 0.9 < np.mean(np.abs(off) <= 1.96 * stated) < 0.995
        assert 0.9 < np.linalg.norm(stated) / np.linalg.norm(off) < 1.5
        assert (np.abs(found.performance - exact.performance) < 3 * found.scores.share_errors).all()
        errors.append(error_of(found.values, exact.values))
    assert errors[1] < errors[0] / 5
    assert error_of(found.performance, exact.performance) < 0.05
    spreads = (result.scores.by_block.std(axis=1) for result in (found, exact))  # for intervals
    np.testing.assert_allclose(*spreads, rtol=0.25)


def test_a_run_stops_at_its_tolerance_and_its_script_repeats_it(dozen, monkeypatch):
    frame, options, exact = dozen
    found = explain_plainly(
        frame, "y", model_options=options, method="branches", effort=400, tolerance=0.1, budget=12
    )
    assert found.plan.effort < 400
    assert error_of(found.values, exact.values) < 0.1
    monkeypatch.setattr("shapley_core.read_table", lambda *_: frame, raising=False)
    names = {}
    exec(found.to_python().replace("seed=", "cache=False, seed="), names)
    np.testing.assert_array_equal(names["result"].values, found.values)
    np.testing.assert_array_equal(names["result"].performance, found.performance)


def test_neither_workers_nor_the_order_of_columns_change_a_value():
    frame = numbers(100, 70)
    one, three, turned = (
        explain_plainly(table, "y", model_options=QUICK, n_jobs=jobs, cache=False, **SOME_BRANCHES)
        for table, jobs in ((frame, 1), (frame, 3), (frame.iloc[:, ::-1], 1))
    )
    assert_adds_up(one)
    np.testing.assert_array_equal(one.values, three.values)
    np.testing.assert_array_equal(one.standard_errors, three.standard_errors)
    np.testing.assert_array_equal(one.values, turned.values[:, ::-1])


def test_a_column_that_is_never_split_on_gets_no_sampling_error():
    found = explain_plainly(
        numbers(100, 30).assign(flat=1.0),
        "y",
        [*numbers(1, 30).columns[:-1], "flat"],
        model_options=QUICK,
        **SOME_BRANCHES,
    )
    assert np.abs(found.values[:, -1]).max() < 0.02 * np.abs(found.values).max()
    assert not found.standard_errors[:, -1].any()


def test_a_stopped_run_goes_on_from_the_cache(tmp_path, monkeypatch):
    frame, walked, walk = numbers(100, 8), [], ForestWalker.walk

    def counted(self, task, stop):
        walked.append(task.tree)
        return walk(self, task, stop)

    def stop_halfway(*_):
        if 14 in walked:
            raise InterruptedError

    monkeypatch.setattr(ForestWalker, "walk", counted)
    settings = {"model_options": QUICK, "n_jobs": 1, **SOME_BRANCHES}
    with pytest.raises(InterruptedError):
        explain_plainly(frame, "y", cache=tmp_path, progress=stop_halfway, **settings)
    resumed = explain_plainly(frame, "y", cache=tmp_path, **settings)
    assert walked.count(5) == 1
    walked.clear()
    assert explain_plainly(frame, "y", cache=tmp_path, **settings).n_fitted == len(walked) == 0
    np.testing.assert_array_equal(
        resumed.values, explain_plainly(frame, "y", cache=False, **settings).values
    )


def test_a_watched_run_shows_a_first_estimate_and_ends_as_any_other():
    job = Job(
        make_request(
            numbers(100, 30), "y", model="forest", model_options=QUICK, effort=16, budget=12
        )
    )
    heard = []
    first, *_, last = previews_of(
        job, Resources(progress=lambda done, total: heard.append(done / total))
    )
    assert_adds_up(first)
    assert first.performance.sum() == pytest.approx(first.score)
    assert np.linalg.norm(first.standard_errors) > 3 * np.linalg.norm(last.standard_errors)
    np.testing.assert_array_equal(last.values, carry_out(job, Resources()).values)
    assert heard == sorted(heard)
    assert heard[-1] == 1

    better = carry_out(Job(refined(last.request, last.plan)), Resources())
    assert np.linalg.norm(better.standard_errors) < 0.6 * np.linalg.norm(last.standard_errors)


def test_what_if_walks_the_same_branches_as_the_run(tmp_path):
    frame = numbers(100, 9)
    settings = {"model_options": QUICK, "evaluation": "in-sample", **SOME_BRANCHES}
    explain_plainly(frame, "y", **settings).save(tmp_path / "run.zip")
    changed = followups.what_if(load(tmp_path / "run.zip"), 4, {"x0": 2.5})
    asked = explain_plainly(frame, "y", rows=frame.iloc[[4]].assign(x0=2.5), **settings)
    np.testing.assert_allclose(changed.values, asked.values, atol=1e-10)
    np.testing.assert_allclose(changed.standard_errors, asked.standard_errors, atol=1e-10)


@pytest.mark.parametrize(
    ("columns", "settings", "method"),
    [
        (10, {}, "exact"),
        (30, {}, "branches"),
        (30, {"budget": 200}, "sampled"),
        (30, {"model": "linear"}, "sampled"),
    ],
)
def test_auto_takes_branches_for_a_forest_that_is_too_wide(columns, settings, method):
    assert Job(make_request(numbers(200, columns), "y", **settings)).plan.method == method


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"method": "branches", "model": "linear"}, 'needs the model "blend", "forest" or'),
        ({"method": "exact", "effort": 5}, "takes an effort"),
        ({"effort": 0}, "above zero"),
        ({"effort": np.nan}, "above zero"),
        ({"effort": np.inf}, "would take days"),
        ({"method": "branches", "budget": 1}, "2 coalitions"),
    ],
)
def test_wrong_settings_are_named(settings, message):
    with pytest.raises(ShapleyError, match=message):
        explain_plainly(numbers(50, 40), "y", **settings)
