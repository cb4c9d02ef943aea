import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from tests.support import QUICK, explain_plainly, numbers

SCRIPT = """
import os, signal, sys, numpy
from tests.support import explain_plainly, QUICK, numbers

def progress(done, total):
    if sys.argv[2] == "die" and done:
        os.kill(os.getpid(), signal.SIGKILL)

result = explain_plainly(numbers(columns=8), "y", model_options=QUICK, progress=progress)
numpy.save(sys.argv[1], result.values)
"""


def run(table=None, features=None, **settings):
    table = numbers() if table is None else table
    return explain_plainly(table, "y", features, **{"model_options": QUICK, **settings})


def start(out, fate="live"):
    command = [sys.executable, "-c", SCRIPT, str(out), fate]
    return subprocess.Popen(command, cwd=Path(__file__).parents[2])


def entries(home):
    return sorted((home / "cache").glob("*/*"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"model": Ridge(), "model_options": None, "n_jobs": 1},
        {"table": numbers(columns=10), "model": "linear", "model_options": None},
        {"table": numbers(columns=10), "budget": 100},
    ],
)
def test_a_repeat_trains_nothing_and_equals_an_uncached_run(settings):
    first, again, uncached = run(**settings), run(**settings), run(**settings, cache=False)
    assert (first.n_fitted, again.n_fitted) == (first.n_coalitions, 0)
    np.testing.assert_array_equal(again.values, uncached.values)
    np.testing.assert_array_equal(again.performance, uncached.performance)


def test_adding_a_feature_anywhere_trains_only_the_new_half():
    run(features=["x0", "x1", "x2"])
    assert run(features=["x2", "x3", "x0", "x1"]).n_fitted == 8


def test_a_changed_cell_invalidates_what_depends_on_it():
    table = numbers()
    run(table)
    table.loc[60, "x1"] += 1
    assert run(table).n_fitted == 8
    table.loc[60, "y"] += 1
    assert run(table).n_fitted == 16


@pytest.mark.parametrize(
    "change", [{"seed": 1}, {"evaluation": "in-sample"}, {"model_options": {"n_estimators": 21}}]
)
def test_other_settings_share_no_entries(change):
    run()
    assert run(**change).n_fitted == 16


def test_a_larger_budget_continues_from_a_smaller_one():
    table = numbers(columns=12)
    run(table, budget=100, tolerance=0)
    assert run(table, budget=400, tolerance=0).n_fitted == 300


@pytest.mark.slow
def test_a_killed_process_is_resumed_with_the_same_values(tmp_path):
    assert start(tmp_path / "never.npy", "die").wait() == -signal.SIGKILL
    resumed = run(numbers(columns=8))
    assert 0 < resumed.n_fitted < 256
    np.testing.assert_array_equal(resumed.values, run(numbers(columns=8), cache=False).values)


@pytest.mark.slow
def test_two_processes_share_one_cache_that_outlives_them(tmp_path):
    outs = [tmp_path / "a.npy", tmp_path / "b.npy"]
    assert [process.wait() for process in [start(out) for out in outs]] == [0, 0]
    later = run(numbers(columns=8))
    assert later.n_fitted == 0
    for out in outs:
        np.testing.assert_array_equal(np.load(out), later.values)


def test_damaged_entries_are_trained_again(shapley_home):
    first = run()
    truncated, garbled, emptied, swapped, other = entries(shapley_home)[:5]
    truncated.write_bytes(truncated.read_bytes()[:-9])
    garbled.write_bytes(b"garbled!" + garbled.read_bytes()[8:])
    emptied.write_bytes(b"")
    swapped.write_bytes(other.read_bytes())
    again = run()
    assert again.n_fitted == 4
    np.testing.assert_array_equal(again.values, first.values)


def test_a_folder_that_cannot_be_written_gives_a_warning(tmp_path):
    (tmp_path / "file").touch()  # unlike permissions, this stops root too
    result = run(cache=tmp_path / "file" / "cache")
    assert any("cache could not keep" in warning for warning in result.warnings)
    np.testing.assert_array_equal(result.values, run(cache=False).values)


@pytest.mark.slow
def test_a_write_that_fails_half_way_leaves_nothing_behind(shapley_home):
    resource = pytest.importorskip("resource")
    expected, limits = run(cache=False), resource.getrlimit(resource.RLIMIT_FSIZE)
    script = f"resource.setrlimit(resource.RLIMIT_FSIZE, (500, {limits[1]}))"
    child = subprocess.run(
        [
            sys.executable,
            "-c",
            "import resource\nfrom tests.refit.test_cache import run\n"
            f"run(cache=False)\n{script}\nresult = run()\nprint(result.score, result.warnings)",
        ],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert f"{expected.score} " in child.stdout
    assert os.strerror(errno.EFBIG) in child.stdout
    assert entries(shapley_home) == []


def test_the_cache_keeps_to_its_limit_by_dropping_the_oldest_runs(shapley_home, monkeypatch):
    monkeypatch.setenv("SHAPLEY_CACHE_MB", "1")
    bystander = shapley_home / "cache" / "notes" / "mine.txt"
    bystander.parent.mkdir(parents=True)
    bystander.touch()
    table = numbers(rows=2_000)
    for seed in range(6):
        run(table, seed=seed)
    assert sum(entry.stat().st_size for entry in entries(shapley_home)) <= 2**20
    assert (run(table, seed=5).n_fitted, run(table, seed=0).n_fitted) == (0, 16)
    assert bystander.exists()
