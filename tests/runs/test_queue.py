import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Event
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from shapley_core import ShapleyError
from shapley_core.intake import make_request
from shapley_core.refit.pace import Pace
from shapley_core.runs import queue as queues
from shapley_core.runs import warm_up
from shapley_core.runs.queue import RunQueue
from shapley_core.runs.run import Run, State
from shapley_core.runs.store import Store, new_token
from tests.support import QUICK, ROOT, explain_plainly, numbers


@pytest.fixture
def restart(tmp_path):
    return lambda **options: RunQueue(tmp_path / "runs", tmp_path / "cache", **options)


def quick(seed=0):
    return make_request(numbers(seed=seed), "y", model="forest", model_options=QUICK)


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
        expected = explain_plainly(numbers(seed=seed), "y", model_options=QUICK, cache=False)
        np.testing.assert_array_equal(ended(run).result.values, expected.values)


@pytest.mark.slow
@pytest.mark.parametrize("model", ["forest", "sklearn-forest"])
def test_cancel_frees_the_cores_and_spares_another_run(restart, model):
    queue, process = restart(), psutil.Process()
    before = set(process.children())
    doomed = queue.submit(endless(model))
    until(lambda: (doomed.pace and doomed.pace.done) or len(set(process.children()) - before) >= 2)
    other = queue.submit(quick())
    queue.stop(doomed)
    assert (ended(doomed).state, ended(other).state) == (State.CANCELLED, State.DONE)
    assert doomed.pace.done < 0.5
    workers = [child for child in process.children() if "LokyProcess" in " ".join(child.cmdline())]
    assert not set(workers) - before
    until(lambda: process.cpu_percent(0.3) < 20)
    assert restart().find(doomed.token).state is State.CANCELLED


@pytest.mark.slow
def test_stopping_early_keeps_the_estimate(restart):
    queue = restart()
    run = queue.submit(endless())
    until(lambda: run.estimate)
    queue.stop(run, keep=True)
    assert 0 < ended(run).result.n_coalitions < 20_000


def test_a_long_table_gets_a_first_look_that_cannot_be_kept(restart):
    queue = restart()
    run = queue.submit(make_request(numbers(20_000, 20), "y", model="forest", effort=2_000))
    until(lambda: run.preview)
    look = run.preview
    queue.stop(run, keep=True)
    assert (len(look.values) < 3_000, look.row_ids[0], look.ranking(0)[:2]) == (True, 1, [0, 1])
    assert (ended(run).state, run.result, run.preview) == (State.CANCELLED, None, None)


def test_a_restart_keeps_finished_runs_and_resumes_unfinished_ones(restart):
    finished = ended(restart().submit(quick()))
    stalled = restart(is_ready=lambda _: False)
    unfinished, later = stalled.submit(quick()), restart()
    for token in (finished.token, unfinished.token):
        np.testing.assert_array_equal(
            ended(later.find(token)).result.values, finished.result.values
        )
    stalled.stop(unfinished)


def test_a_starting_server_finishes_an_interrupted_run_that_nobody_opens(shapley_home, monkeypatch):
    monkeypatch.setattr(queues, "warming_up", lambda: SimpleNamespace(is_ready=lambda _: True))
    store, states = Store(shapley_home / "runs"), [State.CANCELLED, State.FAILED, State.RUNNING]
    runs = [Run(new_token(), quick(), state=state) for state in states]
    for run in runs:
        store.save(run)
    queues.server_queue()
    until(lambda: store.read_summary(runs[2].token).state == State.DONE)
    assert [store.read_summary(run.token).state for run in runs[:2]] == states[:2]


EXITING_SERVER = """
import atexit, pathlib, sys, threading, time
from concurrent.futures import ThreadPoolExecutor
from shapley_core.runs.queue import RunQueue
from tests.runs.test_queue import quick

def train_on(job):
    while True:
        with ThreadPoolExecutor() as pool:
            pool.submit(time.sleep, 0.01)

home = pathlib.Path(sys.argv[1])
RunQueue(home / "runs", home / "cache", is_ready=train_on).submit(quick())
atexit.register(lambda: [t.join() for t in threading.enumerate() if t.name == "shapley-run"])
"""


@pytest.mark.slow
def test_a_server_that_is_shut_down_leaves_its_run_unfinished_rather_than_failed(tmp_path):
    subprocess.run([sys.executable, "-c", EXITING_SERVER, tmp_path], cwd=ROOT, check=True)
    assert len(Store(tmp_path / "runs").unfinished()) == 1


def test_a_run_that_restarts_keep_interrupting_waits_to_be_opened(restart, monkeypatch):
    queue, started = restart(), []
    run = Run(new_token(), quick())
    queue.store.save(run)
    with monkeypatch.context() as crashing:
        crashing.setattr(queue, "_start", started.append)
        for _ in range(5):
            queue.resume_interrupted()
    assert len(started) == 3
    assert ended(queue.find(run.token)).state is State.DONE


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
    until(lambda: run.result if finished else run.pace and run.pace.done)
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


def test_an_expired_run_is_gone_without_waiting_for_a_sweep(restart, tmp_path):
    queue = restart()
    token = ended(queue.submit(quick())).token
    for days, kept in [(6.9, True), (7.1, False)]:
        os.utime(tmp_path / "runs" / token, (0, time.time() - days * 86_400))
        assert (bool(queue.summary(token)), bool(queue.find(token))) == (kept, kept)


def test_a_failed_run_stays_failed_after_a_restart_until_it_is_tried_again(restart, monkeypatch):
    def refuse(*_, **__):
        raise ShapleyError("The workers died.")

    with monkeypatch.context() as broken:
        broken.setattr(queues, "Job", refuse)
        token = ended(restart().submit(quick())).token
    queue = restart()
    run = queue.find(token)
    assert (run.state, run.error) == (State.FAILED, "The workers died.")
    queue.resume(run)
    assert ended(queue.find(token)).state is restart().find(token).state is State.DONE


def test_a_run_cancelled_before_there_were_summaries_stays_cancelled(restart, tmp_path):
    queue = restart(is_ready=lambda _: False)
    run = queue.submit(quick())
    queue.stop(run)
    folder = tmp_path / "runs" / ended(run).token
    (folder / "summary.json").unlink()
    (folder / "stopped").touch()
    assert restart().find(run.token).state is State.CANCELLED


def test_a_summary_from_before_there_were_traits_still_opens(restart, tmp_path):
    token = "a" * 32
    about = {"file": "t.csv", "other_file": None, "target": "y", "features": ["x0"], "first": None}
    outcome = {"state": "done", "error": "", "score": 0.5, "score_name": "held-out R²"}
    (folder := tmp_path / "runs" / token).mkdir(parents=True)
    written = about | outcome | {"model": "forest", "created": 1.0}
    (folder / "summary.json").write_text(json.dumps(written))
    old = restart().summary(token)
    newer = replace(old, model="blend", columns=["x0", "x1"])
    assert (old.score, old.differences([old, newer])) == (0.5, ["forest model"])


@pytest.mark.parametrize("finished", [True, False])
def test_a_run_deleted_while_it_is_being_opened_stays_deleted(restart, monkeypatch, finished):
    earlier = restart(is_ready=lambda _: finished)
    run = ended(earlier.submit(quick())) if finished else earlier.submit(quick())
    queue, was_read, go_on = restart(is_ready=lambda _: False), Event(), Event()
    read = queue.store.read

    def read_slowly(token):
        stored = read(token)
        was_read.set()
        go_on.wait()
        return stored

    monkeypatch.setattr(queue.store, "read", read_slowly)
    with ThreadPoolExecutor() as threads:
        threads.submit(queue.find, run.token)
        was_read.wait()
        threads.submit(queue.delete, run)
        time.sleep(0.2)
        go_on.set()
    queue.resume(run)
    assert (queue.find(run.token), queue.store.tokens()) == (None, [])
    earlier.delete(run)


def test_other_runs_go_on_while_a_deleted_one_is_encoded(restart, monkeypatch):
    queue, others = restart(), []
    doomed, job = ended(queue.submit(quick())), queues.Job

    def encode_slowly(request, **options):
        if request.table is doomed.request.table:  # and not another test's deleted run
            with ThreadPoolExecutor() as threads:
                others.append(threads.submit(lambda: ended(queue.submit(quick(1)))).result(60))
        return job(request, **options)

    monkeypatch.setattr(queues, "Job", encode_slowly)
    queue.delete(doomed)
    assert [run.state for run in others] == [State.DONE]


def test_a_slow_follow_up_waits_behind_runs_and_a_quick_one_does_not(restart):
    queue, heard = restart(is_ready=lambda _: False), []
    runs = [queue.submit(quick()) for _ in range(2)]
    with queue.turn(heard.append, quick=True):
        assert heard == []

    def make_room(ahead):
        heard.append(ahead)
        queue.stop(runs[0])

    with queue.turn(make_room, quick=False):
        assert (heard[0], runs[0].state) == (2, State.CANCELLED)
        runs.append(queue.submit(quick()))
        assert queue.runs_ahead(runs[2]) == 2
    until(lambda: runs[2].state is State.RUNNING)
    for run in runs:
        queue.stop(run)


@pytest.mark.parametrize("cached", [0, 600])
@pytest.mark.parametrize("planned", [50, 100, 200])
def test_the_time_left_does_not_count_cached_models_as_work(monkeypatch, cached, planned):
    """1,000 models, of which those not cached take a tenth of a second each."""
    clock = [0.0]
    monkeypatch.setattr("shapley_core.refit.pace.time", SimpleNamespace(monotonic=lambda: clock[0]))
    pace = Pace(planned)
    for trained in range(301):
        clock[0] = 0.2 + trained / 10
        pace.advance(cached + trained, 1_000)
        if planned == 100 or trained == 300:
            assert pace.seconds_left() == pytest.approx((1_000 - cached - trained) / 10, rel=0.3)


@pytest.mark.parametrize("kernel", warm_up.KERNELS, ids=lambda kernel: kernel.function)
def test_the_warm_up_loads_every_kernel(kernel):
    warm_up._exercise(kernel)
    assert warm_up.imported(kernel.function).signatures


EXITING_WHILE_WARMING_UP = """
import threading, time
from joblib.externals.loky import ProcessPoolExecutor
from shapley_core.runs.warm_up import WarmUp

def load(_):
    pool = ProcessPoolExecutor(1)
    pool.submit(time.sleep, 0.5)  # the exit waits for it, while threads may still be started
    begun.set()
    while True:
        pool.submit(int)
        time.sleep(0.02)

begun, WarmUp._load = threading.Event(), load
WarmUp()
begun.wait()
"""


@pytest.mark.slow
def test_a_server_that_stops_while_it_warms_up_logs_nothing():
    command = [sys.executable, "-c", EXITING_WHILE_WARMING_UP]
    assert subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stderr == ""
