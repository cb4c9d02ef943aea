import os
import time

import numpy as np
import psutil
import pytest

from shapley_core import explain
from shapley_core.data.intake import make_request
from shapley_core.runs import queue as queues
from shapley_core.runs.queue import RunQueue
from shapley_core.runs.run import State
from tests.support import QUICK, numbers


@pytest.fixture
def restart(tmp_path):
    return lambda **options: RunQueue(tmp_path / "runs", tmp_path / "cache", **options)


def quick(seed=0):
    return make_request(numbers(seed=seed), "y", model_options=QUICK)


def endless(model="forest"):
    return make_request(numbers(1_500, 17), "y", model=model, budget=20_000, tolerance=0)


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def ended(run):
    until(lambda: not run.is_active)
    return run


def test_eight_visitors_queue_and_each_get_their_own_answer(restart):
    gate = []
    queue = restart(is_ready=lambda _: bool(gate))
    runs = [queue.submit(quick(seed)) for seed in range(8)]
    until(lambda: runs[1].state is State.RUNNING)
    assert [run.state for run in runs[2:]] == [State.QUEUED] * 6
    assert [queue.runs_ahead(run) for run in runs[2:]] == [2, 3, 4, 5, 6, 7]
    gate.append("open")
    for seed, run in enumerate(runs):
        expected = explain(numbers(seed=seed), "y", model_options=QUICK, cache=False)
        np.testing.assert_array_equal(ended(run).result.values, expected.values)


@pytest.mark.parametrize("model", ["forest", "sklearn-forest"])
def test_cancel_frees_the_cores_and_spares_another_run(restart, model):
    queue, process = restart(), psutil.Process()
    before = set(process.children())
    doomed = queue.submit(endless(model))
    until(lambda: doomed.done or len(set(process.children()) - before) >= 2)
    other = queue.submit(quick())
    queue.stop(doomed)
    assert (ended(doomed).state, ended(other).state) == (State.CANCELLED, State.DONE)
    assert doomed.done < 10_000
    workers = [child for child in process.children() if "LokyProcess" in " ".join(child.cmdline())]
    assert not set(workers) - before
    until(lambda: process.cpu_percent(0.3) < 20)
    assert restart().find(doomed.token).state is State.CANCELLED


def test_stopping_early_keeps_the_estimate(restart):
    queue = restart()
    run = queue.submit(endless())
    until(lambda: run.preview)
    queue.stop(run, keep=True)
    assert 0 < ended(run).result.n_coalitions < 20_000


def test_a_restart_keeps_finished_runs_and_resumes_unfinished_ones(restart):
    finished = ended(restart().submit(quick()))
    stalled = restart(is_ready=lambda _: False)
    unfinished, later = stalled.submit(quick()), restart()
    for token in (finished.token, unfinished.token):
        np.testing.assert_array_equal(
            ended(later.find(token)).result.values, finished.result.values
        )
    stalled.stop(unfinished)


def test_only_a_token_reaches_a_run(restart):
    queue = restart()
    token = ended(queue.submit(quick())).token
    for guess in ["", "..", f"../runs/{token}", f"{token}/", token.upper(), token[:-1], "0" * 32]:
        assert queue.find(guess) is None


def test_memory_holds_only_so_many_and_the_rest_come_from_disk(restart, monkeypatch):
    monkeypatch.setattr(queues, "MOST_IN_MEMORY", 2)
    queue = restart()
    runs = [ended(queue.submit(quick(seed))) for seed in range(3)]
    assert queue.find(runs[2].token) is runs[2]
    reloaded = queue.find(runs[0].token)
    assert reloaded is not runs[0]
    np.testing.assert_array_equal(reloaded.result.values, runs[0].result.values)


@pytest.mark.parametrize("finished", [True, False])
def test_deleting_leaves_nothing_of_a_run(restart, tmp_path, finished):
    queue = restart()
    run = queue.submit(quick() if finished else endless())
    until(lambda: run.result if finished else run.done)
    queue.delete(run)
    ended(run)
    assert queue.find(run.token) is None
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


def test_old_runs_and_their_cache_are_swept_away(restart, tmp_path):
    queue = restart()
    old = ended(queue.submit(quick()))
    for folder in tmp_path.glob("*/*"):
        os.utime(folder, (0, time.time() - 8 * 86_400))
    new = ended(queue.submit(quick(1)))
    queue.sweep()
    assert (queue.find(old.token), queue.find(new.token)) == (None, new)
    assert len({folder.name[:32] for folder in (tmp_path / "cache").iterdir()}) == 1


def test_a_run_that_cannot_be_stored_still_finishes_with_a_warning(restart, tmp_path):
    (tmp_path / "runs").touch()
    assert "could not store" in ended(restart().submit(quick())).result.warnings[-1]
