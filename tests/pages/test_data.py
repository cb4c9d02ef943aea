"""The Data page loses nothing that was chosen, and helps to mend a bad file."""

import re

from shapley_core import explain
from tests.support import ROOT, houses, numbers

INPUTS = ROOT / "tests" / "reading" / "inputs"


def set_type(session, position, kind):
    return session.edit(session.app.data_editor[0], position, "type", kind)


def test_choices_outlive_markers_a_new_target_and_an_impossible_type(session, tmp_path):
    table = houses().drop(columns="band").fillna({"district": "not measured"})
    table.assign(note=[f"house {n}" for n in range(150)]).to_csv(tmp_path / "t.csv", index=False)
    assert session.open().upload(tmp_path / "t.csv").widget("Target").value == "price"
    session.remove("Features", "garden").remove("Features", "built")

    session.add("Missing markers", "not measured").add("Missing markers", "nope")
    assert 'read "not measured" as missing (7 cells)' in session.text()
    assert re.findall('marker "(.*)" matches no cell', session.text()) == ["nope"]
    assert session.choose("Target", "area").chosen("Features") == ["district", "price"]

    set_type(session.choose("Target", "price"), 0, "date")
    assert '"area" cannot be read as dates' in session.text()
    assert "cannot be read" not in set_type(session, 4, "category").text()
    assert "past the limit of 50" in session.text()
    set_type(session, 4, "number").go("Games").go("Data").explain()
    assert list(session.saved_run().request.settings.players) == ["area", "district"]


def test_a_stored_run_reopens_with_all_its_settings(session, store):
    table, features = numbers().assign(id=range(120)), {"pair": ["x0", "x1"], "id": "id"}
    settings = {"evaluation": "split", "test_fraction": 0.35, "budget": 64, "tolerance": 0}
    result = explain(table, "y", features, model="linear", **settings)
    session.open(f"?run={store(result)}").press("Change settings")
    assert "Double-click" not in session.text()
    assert session.chosen("Group 1") == ["x0", "x1"]
    assert session.widget("Test fraction").value == 0.35
    again = session.enter("Seed", 5).explain().saved_run()
    assert again.request.settings == result.request.changed(seed=5).settings


def test_a_bad_file_names_its_cause_and_an_override_mends_it(session):
    assert "encoding" in session.open().upload(INPUTS / "other-windows-1251.csv").text()
    assert "Explain" in session.choose("Encoding", "cp1251").text().splitlines()


def test_skipped_lines_are_listed_and_choices_outlive_a_page_switch(session):
    assert "Skipped line" in session.open().upload(INPUTS / "title-padded.csv").text()
    assert "area" in session.choose("Target", "area").go("Games").go("Data").widget("Target").value
