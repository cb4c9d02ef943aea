import shutil
from pathlib import Path

import numpy as np
import pytest

from shapley_core import explain, load
from shapley_core.runs import RunQueue
from tests.export.stored_runs import PARTS, PRICES, RUNS, answers
from tests.runs.test_queue import ended

STORED = [(version, name) for version, runs in RUNS.items() for name in runs]


def stored(version, name):
    return Path(__file__).with_name(f"version-{version}") / name


def assert_close(found, expected, message=""):
    margin = 1e-6 * np.ptp(expected) + 1e-12 * np.abs(expected).max() + 1e-12
    np.testing.assert_allclose(found, expected, rtol=1e-6, atol=margin, err_msg=message)


@pytest.mark.slow
@pytest.mark.parametrize(("version", "name"), STORED)
def test_a_stored_run_gives_the_answers_that_it_gave_when_it_was_saved(version, name, tmp_path):
    load(stored(version, f"{name}.zip")).save(tmp_path / "again.zip")
    expected = np.load(stored(version, f"{name}.npz"))
    for question, answer in answers(load(tmp_path / "again.zip")).items():
        assert_close(answer, expected[question], question)


@pytest.mark.parametrize(("version", "name"), STORED)
def test_the_same_call_gives_an_earlier_releases_numbers(version, name):
    old = load(stored(version, f"{name}.zip"))
    new = explain(**RUNS[version][name], revision=1 if version == 1 else None, cache=False)
    assert_close(new.values, old.values)
    if version > 1:
        assert_close(new.standard_errors, old.standard_errors)
        for part in ("shares", "share_errors", "by_block", "unlearnt"):
            if (expected := getattr(old.scores, part)) is not None:
                assert_close(getattr(new.scores, part), expected, part)


def test_the_script_of_a_stored_run_pins_its_revision():
    assert "revision=1," in load(stored(1, "forest.zip")).to_python()


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("name", PARTS)
def test_a_stored_part_of_a_run_is_known_for_what_it_is(version, name):
    old, new = load(stored(version, f"{name}.zip")), PARTS[name](explain(**PRICES))
    if name != "shap":  # those started from a sample's average
        assert_close(old.values, new.values)
    assert type(old.kind) is type(new.kind)


def test_a_stored_score_that_never_existed_is_withdrawn():
    old = load(stored(2, "constant-test-rows.zip"))
    assert np.isnan(old.score)
    assert "There is no score" in old.warnings[0]


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(("file", "name"), [("classes-split", "run"), ("unfinished", "request")])
def test_a_servers_old_runs_open_and_finish_as_they_would_have(tmp_path, version, file, name):
    (folder := tmp_path / "runs" / ("a" * 32)).mkdir(parents=True)
    shutil.copy(stored(version, f"{file}.zip"), folder / f"{name}.zip")
    run = ended(RunQueue(tmp_path / "runs", tmp_path / "cache").find(folder.name))
    assert_close(run.result.values, np.load(stored(version, "classes-split.npz"))["values"])
