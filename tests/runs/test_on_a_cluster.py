"""Cancel, Resume and a restart of the server, with a real Dask cluster on this machine."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from distributed import LocalCluster

from shapley_core import explain
from shapley_core.export.run_file import write_request
from shapley_core.intake import make_request
from shapley_core.runs.queue import RunQueue
from shapley_core.runs.run import Run, State
from tests.runs.test_queue import ended, until
from tests.support import numbers

pytestmark = pytest.mark.slow

TABLE = numbers(60, 4)
SETTINGS = {"model": "sklearn-forest", "model_options": {"n_estimators": 2}}
SERVER_THAT_DIES = """
import os, sys, threading
from pathlib import Path
from shapley_core.export.run_file import read_request
from shapley_core.runs.queue import RunQueue
from shapley_core.runs.run import Run

Run.advance = lambda run, done, total: done > 2 and os._exit(9)
home = Path(sys.argv[1])
RunQueue(home / "runs", home / "cache", sys.argv[2]).submit(read_request(home / "request.zip"))
threading.Event().wait(100)
"""


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **options) as running:
        yield running


@pytest.fixture
def queue(cluster, tmp_path):
    return RunQueue(tmp_path / "runs", tmp_path / "cache", cluster.scheduler_address)


def assert_finishes_there(run, cluster, tasks_before):
    result = ended(run).result
    assert 0 < result.n_fitted < 2**4 - 2  # the rest was trained before the break
    assert cluster.scheduler.n_tasks > tasks_before
    np.testing.assert_array_equal(result.values, explain(TABLE, "y", **SETTINGS).values)


def test_cancel_frees_the_cluster_and_resume_goes_on(cluster, queue, monkeypatch):
    advance = Run.advance

    def cancel_midway(run, done, total):
        if done > 2:
            queue.stop(run)
        advance(run, done, total)

    with monkeypatch.context() as patch:
        patch.setattr(Run, "advance", cancel_midway)
        run = ended(queue.submit(make_request(TABLE, "y", **SETTINGS)))
    assert run.state is State.CANCELLED
    until(lambda: not cluster.scheduler.tasks)
    before = cluster.scheduler.n_tasks
    queue.resume(run)
    assert_finishes_there(queue.find(run.token), cluster, before)


def test_a_server_that_died_frees_the_cluster_and_the_next_goes_on(cluster, queue, tmp_path):
    with (tmp_path / "request.zip").open("wb") as file:
        write_request(make_request(TABLE, "y", **SETTINGS), file)
    command = [sys.executable, "-c", SERVER_THAT_DIES, tmp_path, cluster.scheduler_address]
    assert subprocess.run(command, cwd=Path(__file__).parents[2]).returncode == 9
    until(lambda: not cluster.scheduler.tasks)
    before, (token,) = cluster.scheduler.n_tasks, queue.store.unfinished()
    queue.resume_interrupted()
    assert_finishes_there(queue.find(token), cluster, before)
