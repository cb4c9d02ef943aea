import gc
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support import houses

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
    """Its dates are whole years, so the dashboard proposes the features that `explain` takes."""
    table = houses().drop(columns="band")
    table["built"] = table["built"].dt.to_period("Y").dt.start_time
    table.to_csv(tmp_path / "houses.csv", index=False)
    return tmp_path / "houses.csv"
