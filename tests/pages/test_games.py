import pyarrow as pa


def test_games_show_both_formulas_and_axioms_that_can_fail(session, tmp_path):
    assert session.open("games").figure("payoffs")["data"][0]["x"] == [9.5, 8, 6.5]
    assert "Both formulas give Designer 9.5" in session.tab("Both formulas").text()
    shown = session.choose("Game", "EEC").tab("axioms").text()
    assert "Luxembourg adds nothing to any coalition, and gets 0" in shown
    assert "broken" not in shown
    assert "broken" in session.press("Proportional").text()
    (tmp_path / "game.csv").write_text("coalition,value\nAna,1\nBo,2\n")
    assert "{Ana, Bo} is missing" in session.upload(tmp_path / "game.csv").text()


def test_a_new_game_asks_for_its_values_without_an_error(session):
    assert "Type a value" in session.open("games").choose("Game", "type each value").text()
    assert not session.app.error


def test_millions_are_shown_in_full(session, tmp_path):
    (tmp_path / "game.csv").write_text("A,0\nB,6666668\nAB,10000000\n")
    session.open("games").upload(tmp_path / "game.csv")
    shown = session.app.dataframe[-1].proto.arrow_data.styler.display_values
    assert list(pa.ipc.open_stream(shown).read_pandas().iloc[:, 1]) == ["1,666,666", "8,333,334"]
    assert "The shares add up to 10,000,000," in session.tab("axioms").text()
