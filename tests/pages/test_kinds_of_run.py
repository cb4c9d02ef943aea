"""Every page, for runs that are not the usual kind, and the ways from one run to a better."""

import numpy as np
import pandas as pd
import pytest

from shapley_core import explain
from tests.support import QUICK, numbers

PAGES = "explore importance beeswarm summary shortlist dependence coalitions compare export"
TABLE = numbers(90).assign(day=range(90))
RUNS = {
    "There is no score": {
        "frame": TABLE.assign(y=TABLE["y"].mask(TABLE["day"] > 60, 0.1)),
        "time": "day",
        "evaluation": "split",
    },
    "Credit goes first to": {"frame": TABLE, "order": ["x2", "x1"], "model": "blend"},
}


@pytest.mark.parametrize("words", RUNS)
def test_every_page_opens_and_says_what_is_special(session, store, words):
    token = store(explain(target="y", model_options=QUICK, **RUNS[words]))
    for page in PAGES.split():
        shown = session.open(f"{page}?run={token}").text()
        assert words in shown, page
        assert "nan" not in shown.split(), page
    session.open(f"importance?run={token}").tab("Which columns can I drop?").tab("Which overlap?")
    session.tab("Which work together?")


def test_summary_offers_a_stage_for_a_driver_that_stands_in_for_another(session, store):
    size, *own = np.random.default_rng(0).normal(size=(3, 150))
    table = pd.DataFrame({"size": size, "flaws": size + own[0] / 2})
    table["price"] = 4 * size - table["flaws"] + own[1] / 3
    shown = session.open(f"summary?run={store(explain(table, 'price'))}").text()
    assert "it is the reverse" in shown
    shown = session.press("Run again with size credited first").wait().text()
    assert 'Credit goes first to ① "size"' in shown
    assert "it is the reverse" not in shown
