"""What an address leads to, and the ways back."""

import os
import time
from dataclasses import replace

import numpy as np

from shapley_core import explain
from tests.support import numbers


def test_the_row_in_an_address_is_the_row_of_that_number(session, store):
    result = explain(numbers(), "y", model="linear", evaluation="split")
    token, ids = store(result), list(result.row_ids)
    assert ids[3] != 4
    assert session.open(f"explore?run={token}&row={ids[3]}").title("waterfall") == f"Row {ids[3]}"
    assert session.click_row(5).title("waterfall") == f"Row {ids[5]}"
    assert session.address("row") == str(ids[5])

    trained = next(number + 1 for number in ids if not {number + 1, number + 2} & set(ids))
    session.open(f"explore?run={token}&row={trained}")
    assert f"Row {trained} is not among the explained" in session.text()
    assert session.title("waterfall") == f"Row {trained - 1}"


def test_rows_with_names_are_counted_from_one(session, store):
    table = numbers(30).set_axis([f"shop {number}" for number in range(30, 0, -1)])
    token = store(explain(table, "y", model="linear"))
    assert "shop 29" in session.open(f"explore?run={token}&row=2").title("waterfall")


def test_other_rows_name_their_file_and_lead_back_after_a_refresh(session, store, tmp_path):
    token = store(explain(numbers(), "y", model="linear"))
    numbers(20, seed=1).to_csv(tmp_path / "june.csv", index=False)
    session.open(f"explore?run={token}").upload(tmp_path / "june.csv")
    assert "june.csv, trained on table.csv" in session.press("Explain these rows").wait().text()
    assert "june.csv" not in session.reload().press("Back to the first run").text()
    assert session.address("run") == token


def test_a_damaged_an_expired_and_an_unknown_run_say_so_and_block_nothing(
    session, store, shapley_home
):
    result, runs = explain(numbers(), "y", model="linear"), shapley_home / "runs"
    damaged, expired = store(result), store(result)
    (runs / damaged / "run.zip").write_bytes(b"PK")
    assert session.open(f"explore?run={expired}").title("waterfall") == "Row 1"
    os.utime(runs / expired, (0, time.time() - 7.1 * 86_400))
    assert "after 7 days" in session.go("Importance").text()
    assert not (runs / expired).exists()
    assert "no run at this address" in session.open("?run=123").text()
    assert "no run at this address" in session.open("explore?run=../runs").text()
    assert "cannot be opened" in session.open(f"export?run={damaged}").text()
    assert "cannot be opened" in session.go("Data").text()
    assert session.press("Restaurant tips").explain().title("waterfall") == "Row 1"


def test_pages_work_without_streamlits_private_field(session, store, monkeypatch):
    monkeypatch.setattr("pages.ui.shared.state.get_script_run_ctx", object)
    token = store(explain(numbers(), "y", model="linear"))
    assert session.open(f"explore?run={token}").click_row(5).title("waterfall") == "Row 6"


def test_a_run_from_other_models_is_shown_as_saved_and_its_what_if_by_todays(session, store):
    today = explain(numbers(), "y", model="linear")
    assert "have changed" not in session.open(f"coalitions?run={store(today)}").text()
    token = store(replace(today, values=2 * today.values, predictions=today.predictions + 1))
    for view, result in [("", 2 * today.values), ("&view=what-if", today.values)]:
        text = session.open(f"explore?run={token}{view}").text()
        bars = session.figure("waterfall-before" if view else "waterfall")["data"][0]["x"]
        np.testing.assert_allclose(sorted(bars), sorted(result[0, :, 0]))
        assert ("models have changed" in text) == bool(view)
