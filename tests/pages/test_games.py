def test_games_show_both_formulas_and_axioms_that_can_fail(session, tmp_path):
    assert session.open("games").figure("payoffs")["data"][0]["x"] == [9.5, 8, 6.5]
    assert "Both formulas give Designer 9.5" in session.tab("Both formulas").text()
    shown = session.choose("Game", "EEC").tab("axioms").text()
    assert "Luxembourg adds nothing to any coalition, and gets 0" in shown
    assert "broken" not in shown
    assert "broken" in session.press("Proportional").text()
    (tmp_path / "game.csv").write_text("coalition,value\nAna,1\nBo,2\n")
    assert "{Ana, Bo} is missing" in session.upload(tmp_path / "game.csv").text()
