import shutil
from pathlib import Path

import numpy as np
import pytest

from shapley_core import explain, load
from shapley_core.runs import RunQueue
from tests.export.stored_runs import RUNS, answers
from tests.runs.test_queue import ended

VERSION_1 = Path(__file__).with_name("version-1")


def assert_close(found, expected, message=""):
    margin = 1e-6 * np.ptp(expected) + 1e-12 * np.abs(expected).max() + 1e-12
    np.testing.assert_allclose(found, expected, rtol=1e-6, atol=margin, err_msg=message)


@pytest.mark.parametrize("name", RUNS)
def test_a_stored_run_gives_the_answers_that_it_gave_when_it_was_saved(name, tmp_path):
    load(VERSION_1 / f"{name}.zip").save(tmp_path / "again.zip")
    expected = np.load(VERSION_1 / f"{name}.npz")
    for question, answer in answers(load(tmp_path / "again.zip")).items():
        assert_close(answer, expected[question], question)


@pytest.mark.parametrize("name", RUNS)
def test_revision_1_gives_the_first_releases_values(name):
    assert_close(explain(**RUNS[name], revision=1).values, load(VERSION_1 / f"{name}.zip").values)


def test_the_script_of_a_stored_run_pins_its_revision():
    assert "revision=1," in load(VERSION_1 / "forest.zip").to_python()


@pytest.mark.parametrize(("stored", "name"), [("classes-split", "run"), ("unfinished", "request")])
def test_a_servers_old_runs_open_and_finish_as_they_would_have(tmp_path, stored, name):
    (folder := tmp_path / "runs" / ("a" * 32)).mkdir(parents=True)
    shutil.copy(VERSION_1 / f"{stored}.zip", folder / f"{name}.zip")
    run = ended(RunQueue(tmp_path / "runs", tmp_path / "cache").find(folder.name))
    assert_close(run.result.values, np.load(VERSION_1 / "classes-split.npz")["values"])
