import sys
from functools import partial

import pytest

from shapley_core.runs.warm_up import WarmUp
from tests.pages.session import Session
from tests.support import store_run


@pytest.fixture
def session(monkeypatch):
    """A visitor to a server of their own, whose files are in `shapley_home`."""
    monkeypatch.setattr(WarmUp, "_load", lambda _: None)  # it would run on beside later tests
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # AppTest replaces it
    return Session()


@pytest.fixture
def store(shapley_home):
    """Keeps a result as a finished run, and returns its token."""
    return partial(store_run, shapley_home)
