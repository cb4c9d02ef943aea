"""The Data page loses nothing that was chosen, and helps to mend a bad file."""

import json
import re

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import streamlit as st

from pages.ui.setup import choices
from pages.ui.shared import state
from shapley_core import explain, read_table
from shapley_core.refit.models.catalogue import MODELS
from tests.support import ROOT, customers, houses, numbers

INPUTS = ROOT / "tests" / "reading" / "inputs"


def set_type(session, position, kind):
    return session.edit(session.app.data_editor[0], position, "type", kind)


@pytest.mark.slow
def test_choices_outlive_markers_a_new_target_and_an_impossible_type(session, tmp_path):
    table = houses().drop(columns="band").fillna({"district": "not measured"})
    table.assign(note=[f"house {n}" for n in range(150)]).to_csv(tmp_path / "t.csv", index=False)
    assert session.open().upload(tmp_path / "t.csv").widget("Target").value == "price"
    session.untick("garden", "built", "built: weekday", "built: month")

    session.add("Missing markers", "not measured").add("Missing markers", "nope")
    assert 'Read "not measured" as missing in' in session.text()
    assert re.findall('marker "(.*)" matches no cell', session.text()) == ["nope"]
    assert session.choose("Target", "area").ticked() == ["district", "price"]

    assert session.columns("note")["note"] == "it looks like an ID"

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
    assert session.columns("group") == {"x0": "pair", "x1": "pair", "id": ""}
    assert session.widget("Test fraction").value == 0.35
    again = session.enter("Seed", 5).explain().saved_run()
    assert again.request.settings == result.request.changed(seed=5).settings


def test_a_bad_file_names_its_cause_and_an_override_mends_it(session):
    assert "encoding" in session.open().upload(INPUTS / "other-windows-1251.csv").text()
    assert "Explain" in session.choose("Encoding", "cp1251").text().splitlines()


def test_skipped_lines_are_listed_and_choices_outlive_a_page_switch(session):
    assert "Skipped line" in session.open().upload(INPUTS / "title-padded.csv").text()
    assert "area" in session.choose("Target", "area").go("Games").go("Data").widget("Target").value


def open_table(session, tmp_path, table):
    table.to_csv(tmp_path / "t.csv", index=False)
    return session.open().upload(tmp_path / "t.csv").choose("Model", MODELS["linear"].title)


def sales(count=120):
    random = np.random.default_rng(0)
    days = pd.date_range("2024-01-01", periods=count)
    ads, staff = random.normal(size=(2, count))
    sold = np.exp(1 + ads + 0.3 * (days.day_of_week > 4) + random.normal(0, 0.2, count))
    return pd.DataFrame({"day": days, "ads": ads, "staff": staff, "sales": sold}).round(
        {"sales": 3}
    )


def test_groups_stages_and_controls_reach_the_run(session, tmp_path):
    open_table(session, tmp_path, numbers(40, 5))
    session.edit_columns(("x1", "group", "group 1"), ("x1", "stage", "2"), ("x3", "stage", "1"))
    session.edit_columns(("x2", "group", "group 1"), ("x4", "stage", "control"))
    assert list(session.columns("stage").values()) == ["", "2", "2", "1", "control"]
    settings = session.enter('name for "group 1"', "pair").explain().saved_run().request.settings
    assert settings.players == {"x0": ["x0"], "pair": ["x1", "x2"], "x3": ["x3"]}
    assert (settings.order, settings.controls) == ([["x3"], ["pair"]], ["x4"])


def test_an_edit_that_is_sent_again_does_not_undo_a_later_change(session, tmp_path):
    open_table(session, tmp_path, numbers(40, 3)).edit_columns(("x0", "group", "group 1"))
    session.enter('name for "group 1"', "mine")
    edits = [[1, "x0", "group", "group 1"], [2, "x1", "used", False]]
    session.send(session._script("columns"), json_value=json.dumps({"edits": edits}))
    assert (session.columns("group")["x0"], session.ticked()) == ("mine", ["x0", "x2"])


def test_percentages_and_rates_are_in_sight_only_where_they_suit(session, tmp_path):
    def toggles():
        return {
            toggle.label: toggle.value for toggle in session.app.toggle if "999" not in toggle.label
        }

    random = np.random.default_rng(0)
    holders = random.integers(10, 900, 120)
    open_table(
        session, tmp_path, sales().assign(holders=holders, claims=random.poisson(holders / 9))
    )
    session.choose("Target", "sales").press("Show effects as percentages")
    assert session.widget("Show effects as", "selectbox").value == "log"
    session.choose("Target", "staff")
    assert (toggles(), list(session.app.error)) == ({}, [])
    session.choose("Target", "claims").press("Explain the rate: claims per holders")
    assert "holders" not in session.ticked()
    settings = session.explain().saved_run().request.settings
    assert (settings.per, settings.scale) == ("holders", "linear")
    session.go("Data").choose("Target", "sales")
    assert toggles() == {"Show effects as percentages": True}


def test_the_calendar_is_proposed_also_for_the_time_and_comes_back(session, tmp_path):
    open_table(session, tmp_path, sales()).choose("Should the past", "day")
    assert session.ticked() == ["day: weekday", "day: month", "ads", "staff"]
    session.untick("day: month").edit_columns(("day: weekday", "stage", "1"))
    first = session.press("Show effects as percentages").explain().saved_run().request.settings
    assert (first.order, first.scale) == ([["day: weekday"]], "log")
    session.go("Data").press("Another file").press("Remove").press("Change settings")
    assert session.ticked() == ["day: weekday", "ads", "staff"]
    assert session.explain().saved_run().request.settings == first


def test_a_clash_with_the_target_names_the_question(session, houses_csv):
    session.open().upload(houses_csv).choose("count more", "area").choose("Target", "area")
    assert 'cannot also answer "Do some rows count more than others?"' in session.text()
    assert "cannot also answer" in session.press("Explain").app.toast[0].value


DOUBT, WEIGHT = "may hold survey weights", 'Weight the rows by "dweight"'


def surveyed():
    return numbers().assign(dweight=np.arange(120) % 3 + 1, pspwght=np.arange(120) % 4 + 1)


@pytest.mark.slow
@pytest.mark.parametrize("page", ["Explore", "Summary"])
def test_a_warnings_remedy_starts_the_mended_run(session, tmp_path, page):
    first = open_table(session, tmp_path, surveyed()).explain(target="y").saved_run()
    assert DOUBT in session.go(page).text()
    mended = session.press(WEIGHT).wait().saved_run()
    assert mended.request.settings == first.request.changed(weights="dweight").settings
    assert (session.page, DOUBT in session.text()) == (page.lower(), False)
    assert session.go("Data").widget("count more", "selectbox").value == "dweight"


def test_a_remedy_that_needs_the_file_asks_for_it_and_then_works(session, store, tmp_path):
    surveyed().to_csv(path := tmp_path / "t.csv", index=False)
    result = explain(read_table(path), "y", ["x0", "x1"], model="linear")
    assert "Upload the file again" in session.open(f"explore?run={store(result)}").text()
    settings = (
        session.go("Data")
        .upload(path)
        .go("Explore")
        .press(WEIGHT)
        .wait()
        .saved_run()
        .request.settings
    )
    assert settings == result.request.changed(weights="dweight").settings


def test_a_giveaway_can_be_left_out_without_the_file_and_other_warnings_stay(session, store):
    table = surveyed().assign(tax=lambda table: table["y"] / 5)
    token = store(explain(table, "y", ["x0", "tax"], model="linear"))
    session.open(f"summary?run={token}").press('Leave out "tax"').wait()
    assert session.saved_run().feature_names == ["x0"]
    assert DOUBT in session.text()


def test_cards_say_what_sets_each_run_apart_and_how_far_it_is(session, tmp_path, monkeypatch):
    table = sales().rename(columns={"staff": "<b>staff]"})
    open_table(session, tmp_path, table).explain().go("Data")
    assert not session._script("ticker")
    monkeypatch.setattr(state.queue(), "_is_ready", lambda _: False)
    session.untick("<b>staff]").press("Show effects as percentages").press("Explain").go("Data")
    shown = session.text()
    assert re.findall("without.*\n.*", shown) == ['without "<b>staff]"\nin percentages']
    assert (
        session._script("ticker") and "Getting ready" in session.app.get("progress")[0].proto.text
    )
    monkeypatch.setattr(state.queue(), "_is_ready", lambda _: True)
    assert not session.wait().app.get("progress")


def test_a_press_of_explain_outlives_a_script_that_is_cut_short(session, houses_csv, monkeypatch):
    ask, cuts = choices.ask_about_rows, [st.rerun]
    session.open().upload(houses_csv)
    monkeypatch.setattr(choices, "ask_about_rows", lambda *a: cuts.pop()() if cuts else ask(*a))
    assert session.explain().text().startswith("Explore")
    assert not cuts
    assert session.go("Data").text().startswith("houses.csv")


def test_a_decision_is_shown_and_one_click_undoes_it_or_makes_the_unit_a_control(session, tmp_path):
    open_table(session, tmp_path, customers()).choose("Target", "spend")
    assert 'Rows with the same "customer"' in session.text()
    assert session.chosen("one person") == ["customer"]
    settings = session.press("Make it a control").explain().saved_run().request.settings
    assert (settings.controls, settings.hold_out_by) == (["customer"], [])
    session.go("Data").edit_columns(("customer", "used", False)).press("Hold out at random")
    assert "Decided for you" not in session.text()
    assert "held out at random" in session.explain().text()


def test_a_name_is_kept_with_a_run_only_if_it_is_chosen_as_the_label(session, tmp_path):
    open_table(session, tmp_path, numbers().assign(name=[f"Ann {n}" for n in range(120)]))
    assert "name" not in session.explain(target="y").saved_run().request.table
    session.go("Data").choose("Label rows with", "name")
    assert session.explain().title("waterfall") == "Row 1 (Ann 0)"


def test_a_variable_label_stands_beside_its_columns_name(session, tmp_path):
    table = surveyed().assign(x3=lambda table: table["y"] / 5)
    labels = {"y": "Sale price", "x0": "Floor area", "x3": "Tax", "dweight": "Design weight"}
    pyreadstat.write_sav(table, path := tmp_path / "t.sav", column_labels=labels)
    session.open().upload(path).choose("Target", "y (Sale price)")
    assert session.columns("title")["x0"] == "x0 (Floor area)"
    assert 'Left out "x3 (Tax)": it gives the target away' in session.text()
    assert '"x3 (Tax)" alone gives the target away' in session.press("Use anyway").text()
    assert "x3" not in session.press('Leave out "x3 (Tax)"').ticked()
    session.press('Weight the rows by "dweight (Design weight)"')
    assert session.widget("count more", "selectbox").value == "dweight"


def test_a_role_that_clashes_with_the_evaluation_can_be_taken_out(session, tmp_path):
    open_table(session, tmp_path, customers()).choose("Target", "spend").add("one person", "age")
    assert "In-sample holds no rows out" in session.choose("Evaluation", "in-sample").text()
    assert session.chosen("one person") == ["customer", "age"]
    assert not session.remove("one person", "age").remove("one person", "customer").app.error
