import json
import shutil
import warnings
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

from shapley_core import __version__, explain, followups, load, plots
from shapley_core.export.run_file import write_run
from shapley_core.followups.replay import is_outdated
from shapley_core.refit.models.forest import grower
from shapley_core.result_kinds import Retrained, Shap, WhatIf
from shapley_core.runs.queue import RunQueue
from tests.runs.test_queue import ended
from tests.support import QUICK, assert_adds_up, houses

HERE = Path(__file__).parent
STORED = [p for p in sorted(HERE.glob("version-*/*.zip")) if p.stem != "unfinished"]
each_stored = pytest.mark.parametrize("path", STORED, ids=lambda p: f"{p.parent.name}/{p.stem}")


def stored(version, name):
    return HERE / f"version-{version}" / f"{name}.zip"


@each_stored
def test_a_stored_run_opens_as_it_was_saved_and_is_saved_again_whole(path, tmp_path):
    with (tmp_path / "again.zip").open("wb") as file:
        write_run(load(path), file)
    with ZipFile(path) as archive:
        manifest = json.loads(archive.read("run.json"))
        arrays = {name: np.load(archive.open(f"{name}.npy")) for name in manifest["arrays"]}
        table = pd.read_parquet(archive.open("table.parquet"))
    for result in (load(path), load(tmp_path / "again.zip")):
        for name in set(arrays) & {"values", "standard_errors", "base_values", "predictions"}:
            np.testing.assert_array_equal(getattr(result, name), arrays[name])
        pd.testing.assert_frame_equal(result.request.table, table, check_dtype=False)
        said = [each["text"] if manifest["version"] > 3 else each for each in manifest["warnings"]]
        assert set(said) <= set(result.warnings)
        if result.has_score:
            assert result.score == manifest["score"]
            np.testing.assert_array_equal(result.performance, arrays["shares"])


@pytest.mark.slow
@each_stored
def test_follow_ups_on_a_stored_run_match_its_values_or_say_that_they_cannot(path):
    if not isinstance((result := load(path)).kind, Retrained):
        assert result.rows is not None and plots.waterfall(result).data
        return
    first = next(name for name in result.feature_names if name != "Controls")
    same = {(column := result.request.settings.players[first][0]): result.data[column].iloc[2]}
    with warnings.catch_warnings(record=True, action="always") as said:
        unchanged = followups.what_if(result, 2, same)
    assert_adds_up(unchanged)
    if not any("models have changed" in str(warning.message) for warning in said):
        np.testing.assert_allclose(unchanged.values, result.values[2:3], atol=1e-9)
        assert followups.contributions(result, 2, first).differences.size


def test_a_run_of_version_1_is_rebuilt_without_damping():
    result = load(stored(1, "forest"))
    assert result.request.settings.model_options["damping"] == 0
    assert not is_outdated(result)


def test_once_the_models_change_every_answer_comes_wholly_from_todays(tmp_path, monkeypatch):
    ask = {"features": ["area", "district"], "model": "forest", "model_options": QUICK}
    explain(houses(), "price", **ask, cache=False).save(tmp_path / "run.zip")
    usual = grower.chance_gains
    monkeypatch.setattr(grower, "chance_gains", lambda *given: 20 * usual(*given))
    saved, today = load(tmp_path / "run.zip"), explain(houses(), "price", **ask, cache=False)
    assert not np.allclose(saved.values, today.values)
    with pytest.warns(match="models have changed"):
        moved = followups.what_if(saved, 1, {"area": 99})
        game = followups.row_game(saved, 1)
        bars = plots.comparison(saved, followups.fixed_model_values(saved, 1)).data[0].x
    np.testing.assert_allclose(moved.values, followups.what_if(today, 1, {"area": 99}).values)
    assert "models have changed" in moved.warnings[0]
    assert game.worth[-1] == pytest.approx(today.predictions[1, 0])
    np.testing.assert_allclose(sorted(bars), sorted(today.values[1, :, 0]))


def test_a_run_file_names_its_release_and_the_cache_serves_no_other(tmp_path, monkeypatch):
    def run():
        return explain(houses(), "price", ["area"], model="forest", model_options=QUICK)

    run().save(tmp_path / "run.zip")
    assert json.loads(ZipFile(tmp_path / "run.zip").read("run.json"))["release"] == __version__
    assert run().n_fitted == 0
    monkeypatch.setitem(run().libraries, "shapley-dashboard", "99.0")
    assert run().n_fitted > 0
    monkeypatch.setattr("shapley_core.refit.cache._code", lambda: "a changed constant")
    assert run().n_fitted > 0


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize(
    ("name", "kind"), [("subset", Retrained), ("what-if", WhatIf), ("shap", Shap)]
)
def test_a_stored_part_of_a_run_is_known_for_what_it_is(version, name, kind):
    assert isinstance(load(stored(version, name)).kind, kind)


def test_a_stored_score_that_never_existed_is_withdrawn():
    old = load(stored(2, "constant-test-rows"))
    assert np.isnan(old.score)
    assert "There is no score" in old.score_warnings[0]


def test_old_warnings_get_their_remedies_and_spare_an_innocent_column():
    remedies = [remedy for n in load(stored(3, "remedies")).notices for remedy in n.remedies]
    changes = [remedy.ticks or remedy.settings for remedy in remedies]
    assert changes == [{"sku": False}, {"weights": ["sample_weight"]}]


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(("file", "name"), [("classes-split", "run"), ("unfinished", "request")])
def test_a_servers_old_runs_open_and_finish(tmp_path, version, file, name):
    (folder := tmp_path / "runs" / ("a" * 32)).mkdir(parents=True)
    shutil.copy(stored(version, file), folder / f"{name}.zip")
    run = ended(RunQueue(tmp_path / "runs", tmp_path / "cache").find(folder.name))
    finished = load(stored(version, "classes-split"))
    assert run.result.request.settings.players == finished.request.settings.players
    assert run.result.values.shape == finished.values.shape
