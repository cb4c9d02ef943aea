"""What an address leads to, and the ways back."""

import os
import time

from playwright.sync_api import expect

from shapley_core import explain
from tests.support import numbers


def title(visitor):
    return visitor.chart("waterfall").locator(".gtitle")


def test_the_row_in_an_address_is_the_row_of_that_number(visitor, server):
    result = explain(numbers(), "y", model="linear", evaluation="split")
    token, ids = server.store(result), list(result.row_ids)
    assert ids[3] != 4
    expect(title(visitor.open(f"explore?run={token}&row={ids[3]}"))).to_have_text(f"Row {ids[3]}")
    visitor.click_row(5)
    expect(title(visitor)).to_have_text(f"Row {ids[5]}")
    assert visitor.settle().address("row") == str(ids[5])

    trained = next(number + 1 for number in ids if not {number + 1, number + 2} & set(ids))
    visitor.open(f"explore?run={token}&row={trained}")
    expect(visitor.page.get_by_text(f"Row {trained} is not among the explained")).to_be_visible()
    expect(title(visitor)).to_have_text(f"Row {trained - 1}")


def test_rows_with_names_are_counted_from_one(visitor, server):
    table = numbers(30).set_axis([f"shop {number}" for number in range(30, 0, -1)])
    token = server.store(explain(table, "y", model="linear"))
    expect(title(visitor.open(f"explore?run={token}&row=2"))).to_contain_text("shop 29")


def test_other_rows_name_their_file_and_lead_back_after_a_refresh(visitor, server, tmp_path):
    token = server.store(explain(numbers(), "y", model="linear"))
    numbers(20, seed=1).to_csv(tmp_path / "june.csv", index=False)
    visitor.open(f"explore?run={token}").press("Other rows").upload(tmp_path / "june.csv")
    visitor.press("Explain these rows")
    expect(visitor.page.get_by_text("june.csv, trained on table.csv")).to_be_visible()
    visitor.page.reload()
    assert "june.csv" not in visitor.press("Back to the first run").text()
    assert visitor.address("run") == token


def test_a_damaged_an_expired_and_an_unknown_run_say_so_and_block_nothing(visitor, server):
    result = explain(numbers(), "y", model="linear")
    damaged, expired = server.store(result), server.store(result)
    (server.home / "runs" / damaged / "run.zip").write_bytes(b"PK")
    expect(title(visitor.open(f"explore?run={expired}"))).to_have_text("Row 1")
    os.utime(server.home / "runs" / expired, (0, time.time() - 7.1 * 86_400))
    assert "after 7 days" in visitor.go("Importance").text()
    assert expired not in server.runs()
    assert "no run at this address" in visitor.open("?run=123").text()
    assert "cannot be opened" in visitor.open(f"export?run={damaged}").text()
    assert "cannot be opened" in visitor.go("Data").text()
    expect(title(visitor.press("Restaurant tips").explain())).to_have_text("Row 1")
