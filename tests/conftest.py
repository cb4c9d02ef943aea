import gc
import multiprocessing
import os
from functools import partial
from pathlib import Path

import pytest
from hypothesis import settings

from shapley_core.refit import workers
from tests.support import houses

gc.set_threshold(50_000)  # importing the libraries makes many objects, and little garbage
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """With the public tables at hand, no test has a reason to skip."""
    report = yield
    if report.skipped and SHARED_DATA.exists():
        report.outcome, report.longrepr = "failed", f"This test may not skip: {report.longrepr}"
    return report


pytest_make_collect_report = pytest_runtest_makereport  # for a file that skips as a whole


def pytest_collection_finish():
    gc.freeze()  # or every full collection walks through all the libraries again


@pytest.fixture(scope="session")
def start_method():
    """Forks where it can, as a process that starts afresh spends seconds on its imports."""
    if "forkserver" not in multiprocessing.get_all_start_methods():
        return "spawn"
    from multiprocessing import forkserver

    forkserver.set_forkserver_preload(
        ["distributed", "numba", "shapley_core.refit.models.built_in"]
    )
    forkserver.ensure_running()  # before Dask names other modules
    return "forkserver"


@pytest.fixture
def forked_workers(start_method, monkeypatch):
    pool = partial(workers.ProcessPoolExecutor, context=multiprocessing.get_context(start_method))
    monkeypatch.setattr(workers, "ProcessPoolExecutor", pool)


def pytest_runtest_setup(item):
    """The browser's tests take longest, and wait often. The others use the time that they leave."""
    if "browser" not in item.fixturenames and hasattr(os, "nice"):
        os.nice(19)


@pytest.fixture(autouse=True)
def shapley_home(tmp_path, monkeypatch):
    home = tmp_path / "home"
    monkeypatch.setenv("SHAPLEY_HOME", str(home))
    return home


@pytest.fixture(scope="session")
def real_table():
    """The path of a public table, by file name. These are not part of the repository."""

    def path_of(name):
        if not (SHARED_DATA / name).exists():
            pytest.skip(f"{name} is not in ../shared/data")
        return SHARED_DATA / name

    return path_of


@pytest.fixture
def houses_csv(tmp_path):
    """Its dates are whole years, so they give no calendar columns."""
    table = houses().drop(columns="band")
    table["built"] = table["built"].dt.to_period("Y").dt.start_time
    table.to_csv(tmp_path / "houses.csv", index=False)
    return tmp_path / "houses.csv"
