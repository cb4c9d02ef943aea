import socket
import subprocess
import sys

import dask
import numpy as np
import psutil
import pytest
from distributed import LocalCluster
from sklearn.linear_model import Ridge

from shapley_core import ShapleyError
from tests.refit.faulty import Crashing, OnlyHere
from tests.support import QUICK, explain_plainly, numbers

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def cluster(start_method):
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with (
        dask.config.set({"distributed.worker.multiprocessing-method": start_method}),
        LocalCluster(n_workers=2, **options) as running,
    ):
        yield running


def local_ridge():
    return explain_plainly(numbers(), "y", model=Ridge(), n_jobs=1, cache=False).values


def test_a_worker_that_dies_is_replaced(tmp_path, forked_workers):
    result = explain_plainly(numbers(), "y", model=Crashing(str(tmp_path / "died")), n_jobs=2)
    assert (tmp_path / "died").exists()
    np.testing.assert_array_equal(result.values, local_ridge())


def test_workers_that_keep_dying_are_a_clear_error(forked_workers):
    with pytest.raises(ShapleyError, match="keep dying"):
        explain_plainly(numbers(), "y", model=Crashing(), n_jobs=2)


@pytest.mark.parametrize(
    "settings",
    [
        {"model_options": QUICK},
        {"model_options": QUICK, "budget": 60},
        {"model_options": QUICK, "effort": 2, "budget": 20},
        {"model": "linear"},
        {"model": "blend", "model_options": QUICK | {"forest_weight": 0.5}, "effort": 2},
    ],
)
def test_a_cluster_gives_the_local_values(cluster, settings):
    table = numbers(columns=7)
    before = cluster.scheduler.n_tasks
    remote = explain_plainly(
        table, "y", cache=False, scheduler=cluster.scheduler_address, **settings
    )
    assert cluster.scheduler.n_tasks > before + 2
    rounding = 1e-12 if settings.get("model") == "blend" else 0
    local = explain_plainly(table, "y", **settings)
    np.testing.assert_allclose(remote.values, local.values, rtol=0, atol=rounding)


def test_a_cluster_worker_killed_mid_run_changes_nothing(cluster, tmp_path):
    model = Crashing(str(tmp_path / "died"))
    result = explain_plainly(numbers(), "y", model=model, scheduler=cluster.scheduler_address)
    assert (tmp_path / "died").exists()
    np.testing.assert_array_equal(result.values, local_ridge())


def test_a_failure_on_the_cluster_is_a_clear_error(cluster):
    with pytest.raises(ShapleyError, match=r"Dask cluster .* failed \(.*No module named 'absent'"):
        explain_plainly(
            numbers(),
            "y",
            model=Ridge(random_state=OnlyHere()),
            scheduler=cluster.scheduler_address,
        )


def test_a_killed_run_leaves_no_process_behind():
    code = """
import time
from shapley_core.refit.workers import Processes
workers = Processes(None, 1)
workers.pool.submit(int).result()
workers.pool.submit(time.sleep, 600)
print(flush=True)
time.sleep(600)
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as run:
        run.stdout.readline()
        started = psutil.Process(run.pid).children()
        run.kill()
        run.communicate(timeout=60)  # its output closes only when all that share it have ended
    assert started


def test_an_unreachable_scheduler_is_a_clear_error(monkeypatch):
    monkeypatch.setattr("shapley_core.refit.cluster.CONNECT_SECONDS", 0.5)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, but not listening
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(ShapleyError, match="Cannot reach a Dask scheduler"):
            explain_plainly(numbers(), "y", scheduler=address)
