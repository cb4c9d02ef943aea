"""What to do about a row: its best change on Shortlist, and What if's word on combinations."""

from io import BytesIO

import numpy as np
import pandas as pd
import pytest

from shapley_core import explain, followups
from tests.support import QUICK, subscribers

ASK = "What can you change?"


@pytest.fixture(scope="module")
def result():
    return explain(subscribers(), "risk", model_options=QUICK)


def test_the_shortlist_ranks_rows_by_their_gain_times_their_worth(session, store, result):
    session.open(f"shortlist?run={store(result)}")
    assert "associations" not in session.text()
    session.add(ASK, "plan").add(ASK, "colour").add(ASK, "internet")
    shown = session.choose("Multiply the gain by", "bill").reload().text()
    assert shown.count("the model's associations") == 1
    assert 'any gain from "colour" is within noise' in shown
    assert 'Similar rows hardly differ in "internet"' in shown
    found = followups.actions(result, ["plan"])
    worth = ((found["prediction"] - found["then"]) * result.data["bill"]).nlargest(600)
    assert f"For {found['to'].count()} of 600 rows, a change" in shown
    assert list(session.rows()["row"][:5]) == list(worth.index[:5] + 1)
    assert set(session.rows()["best change"]) == {"plan → yearly"}
    listed = pd.read_csv(BytesIO(session.download("Download 600 rows")))
    np.testing.assert_allclose(listed["gain × bill"], worth)
    assert listed["best change"].iloc[-1] == "none"
    assert set(session.press("Raise it").rows()["best change"]) == {"plan → monthly"}
    assert session.rows()["reason 1"].str.contains("(−", regex=False).all()
    for name in ("plan", "colour", "internet"):
        session.remove(ASK, name)
    assert "predicted to be highest" in session.text()


def test_the_lowest_rows_get_what_lowers_them_and_a_change_that_raises_them(session, store, result):
    session.open(f"shortlist?run={store(result)}&change=7").press("Lowest").add(ASK, "plan")
    assert session.rows()["reason 1"].str.contains("(−", regex=False).all()
    assert (session.rows()["then"] > session.rows()["prediction"]).all()


def test_what_if_says_when_no_row_has_a_combination(session, store, result):
    session.open(f"explore?run={store(result)}&view=what-if")
    assert "No row has" not in session.choose("colour", "blue").text()
    shown = session.choose("internet", "none").text()
    assert "No row has internet = none together with bill from " in shown
    assert f"or with support = {result.data['support'][0]}." in shown


def test_compare_offers_a_case_that_disagrees(session, store, result):
    session.open(f"compare?run={store(result)}").press("Try a case where the two disagree")
    assert "example-stand-in.csv" in session.text()


def test_the_browser_is_told_of_new_cells_in_an_old_order(session, store, result):
    session.open(f"shortlist?run={store(result)}")
    views = [session.rows_sent()["view"]["id"]]
    for step in (
        lambda: session.add(ASK, "plan").press("Highest"),
        lambda: session.add(ASK, "support"),
    ):
        views.append(step().rows_sent()["view"]["id"])
    views.append(session.press("Raise it").rows_sent()["view"]["id"])
    assert len(set(views)) == 4
