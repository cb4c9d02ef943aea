import numpy as np
import pytest
from distributed import LocalCluster

from shapley_core import explain, load, read_table
from tests.browser.driver import Server, Visitor


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as running:
        yield running


def test_the_dashboard_trains_on_its_scheduler(cluster, browser, houses_csv, tmp_path):
    server = Server(tmp_path / "server")
    server.environment["SHAPLEY_SCHEDULER"] = cluster.scheduler_address
    with server:
        visitor = Visitor(browser, server.url).explain(houses_csv)
        result = load(server.home / "runs" / visitor.address("run") / "run.zip")
        visitor.context.close()
    assert cluster.scheduler.n_tasks > 0
    np.testing.assert_array_equal(result.values, explain(read_table(houses_csv), "price").values)
