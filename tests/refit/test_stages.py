"""Stages of features, against the average over the orderings that they permit."""

from functools import cache
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.linear_model import Ridge

from shapley_core import ShapleyError, explain, followups, load, plots, read_table, shapley_values
from shapley_core.cli.commands import shapley
from shapley_core.export.summary import drivers_html
from shapley_core.followups.reversals import checked_drivers
from shapley_core.intake import make_request
from shapley_core.refit.game import Resources
from shapley_core.refit.job import Job
from shapley_core.refit.plan import refined
from tests.support import MODELS, QUICK, assert_adds_up, numbers, previews_of

TABLE = numbers(80, 5).assign(day=range(80), yes=lambda t: t["y"] > 0)
FEATURES, ORDER = ["x0", "x1", "x2", "x3"], [["x2"], ["x3", "x0"]]
STAGE = {"x2": 0, "x0": 1, "x3": 1, "x1": 2}
NO_PAIRS = {"pairs": False}  # a run on fewer columns would choose others
OPTIONS = MODELS | {"smooth": NO_PAIRS, "blend": QUICK | NO_PAIRS | {"forest_weight": 0.5}}


def run(features=FEATURES, target="y", model="forest", table=TABLE, **settings):
    options = OPTIONS[model] if isinstance(model, str) else None
    settings = {"model_options": options, "cache": False, "n_jobs": 1} | settings
    return explain(table, target, features, model=model, **settings)


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        *({"model": model} for model in OPTIONS),
        {"model": lambda columns: Ridge()},
        {"target": "yes", "time": "day"},
        {"model": "blend", "controls": ["x4"]},
    ],
)
def test_values_and_shares_are_the_average_over_the_permitted_orderings(settings):
    result = run(order=ORDER, **settings)
    has_controls = "controls" in settings

    @cache
    def worth(held):
        if held:
            own = run([name for name in FEATURES if name in held], **settings)
            return np.append(own.predictions[:, -1], own.score)
        start = np.append(np.full(len(result.data), result.base_values[-1]), 0)
        own = run(["x0"], **settings)
        return start + np.append(own.values[:, 0, -1], own.performance.iloc[0]) * has_controls

    orderings = [o for o in permutations(FEATURES) if sorted(o, key=STAGE.get) == list(o)]
    expected = pd.DataFrame(0.0, range(len(result.data) + 1), FEATURES)
    for ordering in orderings:
        for at, name in enumerate(ordering):
            gain = worth(frozenset(ordering[: at + 1])) - worth(frozenset(ordering[:at]))
            expected[name] += gain / len(orderings)
    np.testing.assert_allclose(result.values[:, -4:, -1], expected[:-1], atol=1e-9)
    np.testing.assert_allclose(result.performance[FEATURES], expected.iloc[-1], atol=1e-9)
    assert (result.exact, result.n_coalitions) == (True, 2 + 4 + 2)
    assert_adds_up(result)
    np.testing.assert_allclose(result.scores.by_block[1:].sum(axis=(1, 2)), result.performance)
    assert result.scores.best_scores[-1] == pytest.approx(result.performance.sum())


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"method": "branches", "effort": 40},
        {"method": "sampled", "budget": 200},
        {"model": "blend", "method": "branches", "effort": 40},
        {"model": "linear"},
    ],
)
def test_every_method_takes_stages_and_is_stored(settings, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    numbers(80, 11).to_csv("t.csv", index=False)
    both = {"table": read_table("t.csv"), "features": None, "order": [["x5", "x1"]]}
    exact = run(**both, model=settings.get("model", "forest"), method="exact")
    run(**both, **settings).save("run.zip")
    result = load("run.zip")
    assert_adds_up(result)
    assert np.linalg.norm(result.values - exact.values) < 0.1 * np.linalg.norm(exact.values)
    exec(result.to_python(), scope := {})
    np.testing.assert_allclose(scope["result"].values, result.values, atol=1e-9)
    found = followups.intervals(result)
    assert found["share"].between(found["low"], found["high"]).all()
    assert_adds_up(followups.what_if(result, 3, {"x5": 2.0}))


def test_three_stages_of_ten_are_exact_and_a_refined_run_keeps_its_exact_stages():
    table, names = numbers(3_000, 40), [f"x{n}" for n in range(40)]
    plan = Job(make_request(table, "y", names[:30], order=[names[:10], names[10:20]])).plan
    assert (plan.exact, plan.n_coalitions) == (True, 3 * 1_024)
    job = Job(make_request(table, "y", order=[names[:3]]))
    first, last = Job(refined(job.request, job.plan)).plan.stages
    assert (first.exact, last.effort) == (True, 4 * job.plan.effort)


def test_a_watched_run_has_whole_previews_and_steady_progress():
    request = make_request(
        numbers(80, 8), "y", model="forest", order=["x1"], method="branches", effort=20
    )
    heard = []
    first, *_, last = previews_of(Job(request), Resources(progress=lambda *p: heard.append(p)))
    assert_adds_up(first)
    assert first.standard_errors.sum() > last.standard_errors.sum()
    assert heard == sorted(heard)
    assert heard[-1][0] == heard[-1][1]


def test_every_better_estimate_of_a_stage_is_previewed():
    table = numbers(60, 15)
    request = make_request(table, "y", order=["x1"], model="linear", budget=1_024, tolerance=1e-9)
    previews = previews_of(Job(request.changed(method="sampled")), Resources())
    assert [preview.n_coalitions for preview in previews] == [2 + 64, 2 + 256, 2 + 1_024]


@pytest.fixture(scope="module")
def chain():
    """Ads lead to visits, and only visits lead to sales. Clicks copy the ads."""
    ads, *own = np.random.default_rng(0).normal(size=(4, 600))
    table = pd.DataFrame({"visits": ads + own[0], "clicks": ads + own[1] / 3, "ads": ads})
    table["sales"] = table["visits"] + own[2] / 2
    return explain(table, "sales", model="blend", order=["ads"], cache=False)


def test_the_first_cause_gets_its_whole_effect_and_a_mere_copy_of_it_is_not_real(chain):
    found = followups.intervals(chain)
    assert found.loc["ads", "low"] < 1 / 2.25 < found.loc["ads", "high"]
    assert found["real"].to_dict() == {"visits": True, "clicks": False, "ads": True}


def test_the_working_and_the_figures_go_by_stage(chain):
    game = followups.row_game(chain, 3, feature="clicks")
    assert game.players == ["visits", "clicks"]
    np.testing.assert_allclose(shapley_values(game), chain.values[3, :2, 0])
    assert followups.contributions(chain, 3, "ads").total == pytest.approx(chain.values[3, 2, 0])
    assert plots.bar(chain).layout.yaxis.ticktext == ("① ads", "② visits", "② clicks")
    assert plots.waterfall(chain, 3).layout.yaxis.ticktext[0].startswith("① ads = ")
    assert "①" not in "".join(plots.bar(followups.fixed_model_values(chain)).layout.yaxis.ticktext)
    assert ">stage 1<" in drivers_html(chain, 0)
    assert np.isnan(chain.scores.interactions[2]).all()
    assert chain.scores.best[1:, 2].all()


def test_crediting_the_column_behind_a_reversal_first_mends_it():
    size, *own = np.random.default_rng(0).normal(size=(3, 800))
    table = pd.DataFrame({"size": size, "flaws": size + own[0] / 2})
    table["price"] = 4 * size - table["flaws"] + own[1] / 3
    before = explain(table, "price", model="blend")
    assert checked_drivers(before, 0)[1].put_first == "size"
    order = before.request.with_first("size").settings.order
    after = followups.drivers(explain(table, "price", model="blend", order=order))
    assert after.loc["flaws", ["direction", "reverses"]].tolist() == ["falls", False]


def test_stages_follow_features_that_are_dropped_or_grouped():
    request = make_request(TABLE, "y", FEATURES, order=ORDER)
    assert request.keeping(["x0", "x1"]).settings.order == [["x0"]]
    assert request.grouping({"pair": ["x0", "x2"]}).settings.order == [["pair"], ["x3"]]
    assert request.with_first("x3").settings.stages == [["x3"], ["x2"], ["x0"], ["x1"]]


@pytest.mark.parametrize(
    ("order", "message"),
    [
        ([["x9"]], 'no feature named "x9"'),
        ([["x0"], ["x0"]], "more than one stage"),
        ([["x1"]], 'in the group "pair"'),
        ([["x4"]], "is a control"),
        ({"x0", "pair"}, "must be a list"),
    ],
)
def test_a_stage_that_cannot_apply_is_explained(order, message):
    with pytest.raises(ShapleyError, match=message):
        run({"x0": "x0", "pair": ["x1", "x2"]}, order=order, controls=["x4"])


def test_the_command_takes_stages(tmp_path):
    numbers(40).to_csv(tmp_path / "t.csv", index=False)
    arguments = [str(tmp_path / "t.csv"), "--target", "y", "--out", str(tmp_path / "run.zip")]
    CliRunner().invoke(shapley, ["explain", *arguments, "--stage", "x2", "--stage", "x3, x0"])
    assert load(tmp_path / "run.zip").request.settings.order == ORDER
