"""Nothing that a visitor uploaded, chose or typed goes unless they ask for that."""

import json

import pytest

from shapley_core import explain
from tests.pages.session import Session
from tests.support import numbers

CHOSEN = ["area", "district", "built"]


@pytest.fixture
def token(store):
    return store(explain(numbers(), "y", model="linear"))


def test_an_upload_outlives_a_refresh_but_opens_in_no_other_browser(
    session, houses_csv, shapley_home
):
    session.open().upload(houses_csv).untick("garden")
    assert session.reload().ticked() == CHOSEN
    stranger = Session().open(f"?draft={session.address('draft')}").text()
    assert "not open any more" in stranger and "houses.csv" not in stranger
    assert [path for path in shapley_home.rglob("*") if path.is_file()] == []


@pytest.mark.parametrize("leaving", ["Change settings", "Another file"])
def test_an_upload_that_was_left_can_be_continued_or_removed(session, houses_csv, token, leaving):
    session.open(f"?run={token}").upload(houses_csv).untick("garden")
    draft = session.address("draft")
    assert session.press(leaving).address("draft") != draft
    assert session.press("Continue").ticked() == CHOSEN
    session.press("Another file")
    session.send(session.app.button(f"remove-{draft}"), trigger_value=True)
    assert "houses.csv" not in session.text()
    assert "not open any more" in session.open(f"?draft={draft}").text()


def test_a_runs_settings_come_with_its_whole_file_and_spare_newer_choices(session, houses_csv):
    session.open().upload(houses_csv).untick("garden").explain()
    assert session.address("draft") is None
    newer = session.reload().go("Data").press("Continue").untick("area").address("draft")
    assert session.press("Change settings").ticked() == CHOSEN
    assert "garden" in session.columns()
    assert session.open(f"?draft={newer}").ticked() == CHOSEN[1:]


def test_deleting_a_run_removes_its_own_upload_and_no_other(session, houses_csv, token):
    own = session.explain(houses_csv).address("run")
    for deleted, is_kept in [(token, True), (own, False)]:
        shown = session.open(f"export?run={deleted}").press("Delete for good").text()
        assert ("houses.csv" in shown, "not open any more" in shown) == (is_kept, False)


def rename(session, players):
    return session.enter("Players", players)


def payoffs(session):
    table = next(frame.value for frame in session.app.dataframe if "Shapley value" in frame.value)
    return dict(zip(table["player"], table["Shapley value"], strict=True))


def test_edits_outlive_a_change_in_the_number_of_rows(session):
    editor = session.open("games").choose("Game", "Your own: weighted voting").app.data_editor[0]
    added = [{"player": "D", "votes": "21"}, {}]
    edits = {"edited_rows": {0: {"votes": "30"}}, "added_rows": added, "deleted_rows": [2]}
    for _ in range(2):  # the browser sends its edits again with the next action
        session.send(editor, string_value=json.dumps(edits))
        # Any two of 30, 49 and 21 reach the quota of 51.
        assert payoffs(session) == pytest.approx(dict.fromkeys("ABD", 1 / 3))
    assert session.app.data_editor[0].proto.id == editor.proto.id


def test_a_typed_value_outlives_slips_in_the_names(session):
    session.open("games").edit(session.app.data_editor[0], 6, "value", "$1,002")
    assert "Several players are named" in rename(session, "Seller, Seller").text()
    rename(rename(session, "Designer, Engineer Seller"), "Designer, Engineer, Seller")
    assert list(payoffs(session).values()) == [335.5, 334, 332.5]


def test_a_second_game_of_the_same_name_stands_beside_the_edited_first(session, tmp_path):
    def upload(together):
        (tmp_path / "game.csv").write_text(f"coalition,value\nA,1\nB,1\nA + B,{together}\n")
        return session.upload(tmp_path / "game.csv")

    session.open("games")
    rename(upload(10), "Ann, B")
    assert payoffs(upload(20)) == {"A": 10, "B": 10}
    assert payoffs(session.reload().choose("Game", "game.csv (uploaded)")) == {"Ann": 5, "B": 5}


def test_a_row_opened_as_a_game_spares_the_edited_one_that_the_tab_kept(session, token):
    def open_row():
        return session.open(f"coalitions?run={token}").press("Open this row as a game")

    rename(open_row(), "a, b, c, d")
    assert open_row().widget("Game", "selectbox").value == "Row 1 (2)"
    assert list(payoffs(session.choose("Game", "Row 1"))) == ["a", "b", "c", "d"]


def test_a_renamed_player_keeps_their_amount_and_their_part_in_the_second_game(session):
    def typed():
        return dict(session.app.data_editor[-1].value.to_numpy())

    session.open("games").tab("axioms").remove("to any", "Engineer").press("Type its values")
    session.edit(session.app.data_editor[-1], 4, "value", "7").press("Your own")
    session.edit(session.app.data_editor[-1], 0, "amount", "20")
    rename(rename(session, "Artist, Engineer, Seller"), "Seller, Engineer, Painter")
    assert typed() == {"Seller": "8", "Engineer": "8", "Painter": "20"}
    session.press("Shapley")
    assert typed()["Seller + Painter"] == "7"
    assert session.press("Type its values").chosen("to any") == ["Painter"]
