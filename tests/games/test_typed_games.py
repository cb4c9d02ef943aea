import json
from dataclasses import replace
from io import BytesIO

import numpy as np
import pandas as pd
import pytest

from shapley_core import ShapleyError, TableGame
from shapley_core.games.amounts import amounts_in, note_on
from shapley_core.games.description import TYPED, Description
from shapley_core.games.files import read_game, write_game
from shapley_core.games.presets import BLANKS, PRESETS
from shapley_core.games.sheet import sheet_of
from shapley_core.support.words import in_full

COLLEAGUES = PRESETS["Three colleagues"]


def through_a_file(described):
    return read_game(BytesIO(write_game(described)))


@pytest.mark.parametrize(
    ("cells", "amounts"),
    [
        (["1,000", "1/3", "$50", " -2 ", "1e3", "(5)"], [1000, 1 / 3, 50, -2, 1000, -5]),
        (["1,5", "1.000", "€ 2.500,25"], [1.5, 1000, 2500.25]),
        (["1.000", "", None], [1, np.nan, np.nan]),
        ([], []),
    ],
)
def test_numbers_are_read_as_people_type_them(cells, amounts):
    np.testing.assert_array_equal(amounts_in(pd.Series(cells)), amounts)


def test_a_note_says_how_they_were_read():
    assert note_on(pd.Series(["2", "$50", "1,000"])) == "Read 1,000 as 1000; $50 as 50."
    assert note_on(pd.Series(["2", "-0.5", ""])) == ""
    assert note_on(pd.Series(["$12,345.67"])) == "Read $12,345.67 as 12345.67."


@pytest.mark.parametrize(
    ("amount", "text"),
    [
        (1_666_666, "1,666,666"),
        (-5e7 / 3, "−16,666,666.67"),
        (1e10, "10,000,000,000"),
        (4 / 2145, "0.0018648"),
        (-0.0, "0"),
    ],
)
def test_an_amount_keeps_its_units_and_cents(amount, text):
    assert in_full(amount) == text


@pytest.mark.parametrize("text", ["lots", "1/0", "1/", "1/2/3", "inf", "1 1/2"])
def test_what_is_not_a_number_is_named(text):
    with pytest.raises(ShapleyError, match=f'"{text}" is not a number'):
        amounts_in(pd.Series(["1", text]))


@pytest.mark.parametrize(
    "players",
    [["Ana", "=Bo", "Cé d"], ["1", "2", "3"], ["NA", "null", "Total"], ["a", "A", "Source: x"]],
)
def test_a_downloaded_game_uploads_the_same(players):
    game = TableGame(players, np.array([7, 2, 4, 18.5, 13, 14, -9e-7, 24]))  # 13 = 7 + 2 + 4
    again = through_a_file(Description("", TYPED, sheet_of(game))).game()
    assert (again.players, list(again.worth)) == (players, list(game.worth))


@pytest.mark.parametrize("name", PRESETS | BLANKS)
def test_every_ready_made_game_survives_a_file_and_a_refresh(name):
    described = (PRESETS | BLANKS)[name]
    stored = Description.from_json(json.loads(json.dumps(described.to_json())))
    for again in (through_a_file(described), stored):
        assert (again.rule, again.quota) == (described.rule, described.quota)
        assert again.table.to_dict("list") == described.table.to_dict("list")


@pytest.mark.parametrize(
    ("votes", "quota", "needed"),
    [
        ("50 30 10", "2/3", 60),
        ("50 30 10", "67%", 60.3),
        ("50 30 10", "0.5", 45),
        ("50 30 10", "100 %", 90),
        ("50 30 10", "1", 1),
        ("50 30 10", "121/2", 60.5),
        ("50% 30% 10%", "51%", 51),
        ("1/2 1/4 1/8", "2/3", 2 / 3),
        ("0.5 0.25 0.125", "0.7", 0.7),
        ("49.5 30.5 10", "2/3", 60),
        ("49.5 30.5 10", "0.5", 45),
        ("50% 30% 10%", "2/3", 60),
        ("0.5 0.3 0.1", "1/2", 0.45),
    ],
)
def test_a_quota_may_be_a_share_of_the_votes(votes, quota, needed):
    lines = [f"{name},{count},{quota}" for name, count in zip("ABC", votes.split(), strict=True)]
    described = read_game(BytesIO("\n".join(["player,votes,quota", *lines]).encode()))
    a, b, c = described.votes()
    totals = [0, a, b, a + b, c, a + c, b + c, a + b + c]
    assert list(described.game().worth) == [total >= needed for total in totals]
    assert ("as a share: at least" in described.notes()) == (needed in (60, 60.3, 45, 0.45, 90))


@pytest.mark.parametrize(
    "content",
    [
        b"Party,Seats\nRed,45\nBlue,40\nGreen,15\n",
        b"Party,Seats\nRed + Pink,45\nBlue,40\nGreen,15\nTotal,100\n",
        b"Partei,Sitze\nRed,45\nBlue,40\nGreen,15\n",
    ],
)
def test_a_list_of_players_with_a_number_each_is_a_vote_by_majority(content):
    described = read_game(BytesIO(content))
    assert (described.quota, list(described.game().worth)) == ("51", [0, 0, 0, 1, 0, 1, 1, 1])
    assert "a majority is proposed" in described.story


@pytest.mark.parametrize("headings", ["", "Group,Profit\n", "coalition,value\n", "Towns,Cost\n"])
@pytest.mark.parametrize(
    ("players", "joint"),
    [
        ("A B C", ""),
        ("1 2 3", ""),
        ("a b d", " and "),
        ("Ann Anna Bob", " & "),
        ("Ann Bob Cy", " "),
        ("Ann Bob Cy", "/"),
    ],
)
def test_coalitions_need_no_plus_signs(headings, players, joint):
    a, b, c = players.split()
    groups = [[a], [b], [a, b], [c], [c, a], [b, c], [a, b, c]]
    lines = [f"{joint.join(group)},{value}" for value, group in enumerate(groups, 1)]
    described = read_game(BytesIO((headings + "\n".join(lines)).encode()))
    assert (described.game().players, list(described.game().worth)) == ([a, b, c], list(range(8)))
    assert f"{a}{joint}{b} is read as the coalition {a} + {b}." in described.notes()


@pytest.mark.parametrize("typed", ["A B AB C AC BC ABC", "A B AB C A+C B+C A+B+C"])
def test_typed_coalitions_need_no_plus_signs_either(typed):
    table = pd.DataFrame({"coalition": typed.split(), "value": list("1234567")}, dtype="str")
    described = replace(COLLEAGUES, table=table)
    assert (described.game().players, list(described.game().worth)) == ([*"ABC"], list(range(8)))
    assert described.notes() == "AB is read as the coalition A + B."
    assert described.with_players(["A", "B"]).table["value"].tolist() == ["1", "2", "3"]


def test_a_player_may_be_named_as_two_others_together():
    described = COLLEAGUES.with_players(["A", "B", "AB"])
    assert (described.game().players, described.notes()) == (["A", "B", "AB"], "")


@pytest.mark.parametrize(
    "voters",
    [
        list(map(str, range(1, 14))),
        ["North", "East", "South", "West", "North East"],
        ["Marks & Spencer", "Marks", "Boots"],
    ],
)
def test_a_voter_whose_name_holds_anothers_stays_a_voter(voters):
    content = "Member,Seats\n" + "".join(f"{name},3\n" for name in voters)
    assert read_game(BytesIO(content.encode())).game().players == voters


def test_a_blank_cell_or_quota_is_asked_for():
    assert not any(described.still_to_type() for described in PRESETS.values())
    more = COLLEAGUES.with_players(["Designer", "Engineer", "Seller", "New"])
    assert '"New", "Designer + New", "Engineer + New" and 5 more' in more.still_to_type()
    assert replace(more, table=more.table[:0]).still_to_type() == ""
    council = PRESETS["EEC Council, 1958"]
    assert replace(council, quota=" ").still_to_type() == "Type the quota."
    table = pd.DataFrame({"player": ["A", "B", None], "votes": ["1", None, None]}, dtype="str")
    assert replace(council, table=table).still_to_type() == "Fill in the 1 blank cell."


def test_a_list_of_costs_is_a_shared_cost():
    game = read_game(BytesIO(b"Plane,Runway cost\nSmall,8\nLarge,11\n")).game()
    assert list(game.worth) == [0, 8, 11, 11]


def test_voters_named_like_a_blank_or_a_sum_are_voters():
    game = read_game(BytesIO(b"Player;Votes;Quota\nNA;1;3\nB;1;\nTotal;2;\n")).game()
    assert (game.players, list(game.worth)) == (["NA", "B", "Total"], [0, 0, 0, 0, 0, 1, 1, 1])


@pytest.mark.parametrize(
    "content",
    [
        b"A,1\nB,2.5\nA + B,5\n",
        b'Our bonus,\n\nwho,worth\nA,$1\nB,5/2\n"{A, B}",5\n\nSource: a guess\n',
        "coalition;value\nA;1\nB;2,5\nA+B;5\n".encode("utf-16"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_game(content):
    assert list(read_game(BytesIO(content)).game().worth) == [0, 1, 2.5, 5]


def test_a_workbook_gives_the_same_game():
    COLLEAGUES.table.to_excel(file := BytesIO(), index=False, startcol=1)
    assert list(read_game(file).game().worth) == [0, 2, 4, 18, 5, 14, 9, 24]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a,b,c\n1,2,3\n", "two columns"),
        (b"A\nB\n", "two columns"),
        (b"", "two columns|empty"),
        (b"player,votes,quota\nA,1,1\nB,1,2\n", "several quotas"),
        (b"A,1\n" * 2_000, "up to 10 players"),
        (b"A,1\n" * 600_000, "up to 2 MB"),
    ],
    ids=range(6),
)
def test_a_file_that_is_no_game_says_why(content, message):
    with pytest.raises(ShapleyError, match=message):
        read_game(BytesIO(content))


def test_renaming_a_player_keeps_values_and_adding_one_leaves_blanks():
    renamed = COLLEAGUES.with_players(["Ana", "Engineer", "Seller"])
    assert list(renamed.table["value"]) == list(COLLEAGUES.table["value"])
    more = COLLEAGUES.with_players(["Designer", "Engineer", "Seller", "New"])
    assert list(more.table["value"]).count("") == 8


@pytest.mark.parametrize(
    "slips",
    [
        [["Designer", "Engineer Seller"]],
        [["x"]],
        [["Designer", "Enginer"], ["Designer", "Enginer", "Seller"]],
    ],
)
def test_values_come_back_after_a_slip_in_the_players(slips):
    described = COLLEAGUES
    for players in [*slips, ["Designer", "Engineer", "Seller"]]:
        described = Description.from_json(described.with_players(players).to_json())
    assert list(described.table["value"]) == list(COLLEAGUES.table["value"])


@pytest.mark.parametrize(
    ("coalitions", "message"),
    [
        (["X", "B", "C", "A+B", "A+C", "B+C", "A+B+C"], 'no player named "X"'),
        (["A", "B", "C", "A+X", "A+C", "B+C", "A+B+C"], 'no player named "X"'),
        (["A", "B", "A+B", "X"], 'no player named "X"'),
        (["A", "B", "A+X"], 'no player named "X"'),
        (["A", "B", "C"], "{A, B} is missing"),
    ],
)
def test_a_slip_in_a_typed_coalition_is_named(coalitions, message):
    table = pd.DataFrame({"coalition": coalitions, "value": "1"})
    with pytest.raises(ShapleyError, match=message):
        replace(COLLEAGUES, table=table).game()
