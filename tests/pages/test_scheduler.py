import numpy as np
import pytest
from distributed import LocalCluster

from shapley_core import explain, read_table

pytestmark = pytest.mark.slow


def test_the_dashboard_trains_on_its_scheduler(session, houses_csv, monkeypatch):
    address = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **address) as cluster:
        monkeypatch.setenv("SHAPLEY_SCHEDULER", cluster.scheduler_address)
        result = session.explain(houses_csv).saved_run()
        assert cluster.scheduler.n_tasks > 0
    expected = explain(read_table(houses_csv), "price", model="blend", cache=False)
    np.testing.assert_allclose(result.values, expected.values)
