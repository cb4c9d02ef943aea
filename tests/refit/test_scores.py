"""Scores that do not exist, rest on next to nothing, or could be shown twice."""

import numpy as np
import pytest

from shapley_core import followups, load, plots
from shapley_core.export.report import report
from shapley_core.export.summary import quality_html
from tests.support import (
    HOUSE_FEATURES,
    QUICK,
    assert_adds_up,
    explain_plainly,
    houses,
    numbers,
)


def run(table, target="y", features=None, **settings):
    return explain_plainly(
        table, target, features, **{"model_options": QUICK, "cache": False} | settings
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("late", "settings"),
    [
        (0.1, {}),
        (7e6, {"model": "linear", "model_options": None}),
        (0.1, {"effort": 3, "budget": 4}),
        ("fine", {}),
    ],
)
def test_rows_that_all_agree_give_no_score_and_say_why(late, settings, tmp_path):
    table = numbers(90).assign(day=range(90))
    if late == "fine":
        table["y"] = np.where(table.index % 9, "fine", "failed")
    table.loc[60:, "y"] = late
    run(table, time="day", evaluation="split", **settings).save(tmp_path / "run.zip")
    result = load(tmp_path / "run.zip")
    assert np.isnan(result.score)
    assert result.performance.isna().all()
    assert_adds_up(result)
    assert 'There is no score: every row that was tested has the same "y"' in result.warnings[0]
    assert not any("guessing" in warning for warning in result.warnings)
    assert np.isnan(followups.quality(result)["Brier skill" if late == "fine" else "R²"])
    assert followups.intervals(result)[["share", "low", "high"]].isna().all(axis=None)
    for figure in (plots.performance, plots.best_subsets, plots.interactions):
        assert "no score" in figure(result).layout.title.subtitle.text
    assert "There is no score" in result._repr_html_()
    assert "nan" not in quality_html(result, result.output_index(None))


def test_a_split_shows_one_r_squared_and_warns_of_its_single_group():
    table = houses().dropna(subset="district")
    result = run(table, "price", ["area", "garden"], hold_out_by="district", evaluation="split")
    actual, trained = result.data["price"], table.drop(result.data.index)["price"]
    errors = np.square(actual - result.predictions[:, 0]).sum()
    assert result.score == pytest.approx(1 - errors / np.square(actual - trained.mean()).sum())
    assert abs(result.score - (1 - errors / np.square(actual - actual.mean()).sum())) > 0.05
    assert followups.quality(result)["R²"] == pytest.approx(result.score)
    assert f"<b>{result.score:.2f}</b>" in quality_html(result, 0)
    assert any('only 1 group of "district"' in warning for warning in result.warnings)


@pytest.mark.parametrize(("heaviest", "warned"), [(1e4, True), (20, False)])
def test_one_weight_that_outweighs_all_others_is_warned_of(heaviest, warned):
    result = run(numbers(60, 2).assign(w=[heaviest, *[1] * 59]), weights="w")
    assert any("outweighs" in warning for warning in result.warnings) == warned


@pytest.mark.parametrize("rare", ["fraud", 250.0])
def test_verdicts_do_not_miss_an_outcome_that_a_sample_would(rare, monkeypatch):
    monkeypatch.setattr("shapley_core.followups.permutations.ROWS", (100, 100))
    table = numbers(4_000, 2)
    hit = table["x0"].rank() > 3_990
    table["y"] = np.where(hit, rare, "fine" if rare == "fraud" else table["x1"].abs() > 99)
    table.loc[np.flatnonzero(~hit)[::2], "y"] = np.nan
    result = run(table, task="classification" if rare == "fraud" else "regression")
    assert followups.intervals(result)["real"]["x0"]


@pytest.mark.slow
def test_classes_with_one_scorable_row_still_have_a_summary_and_a_report():
    table = houses(60)
    new = houses(6, seed=1).assign(w=[1, 0, 0, 0, 0, 0])
    result = run(table.assign(w=1), "band", HOUSE_FEATURES, weights="w", rows=new)
    assert "There is no score" in result._repr_html_()
    assert "Too few of these rows" in report(result)
