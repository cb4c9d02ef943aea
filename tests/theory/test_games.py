from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shapley_core import ShapleyError, TableGame, check_axioms, shapley_values
from shapley_core.games.presets import BLANKS, PRESETS
from shapley_core.theory.contributions import Contributions, orderings
from shapley_core.theory.rules import weighted_voting
from shapley_core.theory.table_game import shapley_fractions
from tests.support import by_permutations

PUBLISHED = {
    "v(S) = |S|": [1, 1, 1],
    "Gloves": [F(2, 3), F(1, 6), F(1, 6)],
    "Three colleagues": [F(19, 2), 8, F(13, 2)],
    "Shared taxi": [2, 5, 35],
    "Your own: shared cost": [500, 850, 1650],
    "EEC Council, 1958": [F(7, 30)] * 3 + [F(3, 20)] * 2 + [0],
    "UN Security Council": [F(421, 2145)] * 5 + [F(4, 2145)] * 10,
}
TWO = {"A": 1, "B": 2, ("A", "B"): 5}


@st.composite
def games(draw, n=None):
    n = n or draw(st.integers(1, 5))
    amounts = st.integers(-3, 3) | st.floats(-1e6, 1e6)
    return TableGame("ABCDE"[:n], np.array(draw(st.lists(amounts, min_size=2**n, max_size=2**n))))


def verdicts(game, *split, **other):
    return check_axioms(game, *split, **other)["holds"].to_dict()


@pytest.mark.parametrize("name", PUBLISHED)
def test_published_games(name):
    game = (PRESETS | BLANKS)[name].game()
    assert shapley_fractions(game) == PUBLISHED[name]
    assert list(shapley_values(game)) == list(map(float, PUBLISHED[name]))


def test_a_function_with_irrational_values_has_no_fractions():
    def value(coalition):
        return np.sqrt(sum(coalition))

    game = TableGame([1, 2, 3, 5], value)
    assert shapley_fractions(game) is None
    np.testing.assert_allclose(shapley_values(game), by_permutations([1, 2, 3, 5], value))


def test_20_players_are_exact():
    # The big voter is pivotal when it arrives after 6 to 14 of the 19 others.
    values = shapley_fractions(weighted_voting(range(20), [9] + [1] * 19, quota=15))
    assert values == [F(9, 20)] + [F(11, 20 * 19)] * 19


@given(games())
def test_both_formulas_agree(game):
    margin = 1e-9 * np.abs(game.worth).max()
    for player, value in shapley_values(game).items():
        assert orderings(game, player)["adds"].mean() == pytest.approx(value, abs=margin)
        terms = Contributions.of(game, player).table(most=3)
        assert terms["product"].sum() == pytest.approx(value, abs=margin)


@given(games(3), games(5))
def test_the_axioms_hold_where_twins_and_a_null_player_are_planted(small, other):
    def value(coalition):  # C and D count only together, and E never does
        bits = ["A" in coalition, "B" in coalition, {"C", "D"} <= coalition]
        return small.worth[np.dot(bits, [1, 2, 4])]

    assert all(verdicts(TableGame("ABCDE", value), other=other).values())


def test_an_axiom_without_a_case_is_not_ticked():
    assert list(verdicts(PRESETS["Three colleagues"].game()).values()) == [True, None, None, True]


@pytest.mark.parametrize(
    ("name", "split", "broken", "evidence"),
    [
        ("EEC Council, 1958", "equal", "null player", "Luxembourg adds nothing"),
        ("Three colleagues", "proportional", "additivity", "when they are split as one"),
        ("v(S) = |S|", {"A": 2, "B": 1, "C": 0}, "symmetry", "but get 2; 1; 0"),
        ("Shared taxi", {"Near": 6, "Middle": 12, "Far": 42}, "efficiency", "add up to 60, but"),
    ],
)
def test_each_axiom_can_fail(name, split, broken, evidence):
    checks = check_axioms(PRESETS[name].game(), split)
    assert [axiom for axiom, holds in checks["holds"].items() if holds is False] == [broken]
    assert evidence in checks["evidence"][broken]


@pytest.mark.parametrize(
    ("players", "value", "message"),
    [
        ("AB", {"A": 1, "B": 2}, "{A, B} is missing"),
        ("AB", TWO | {("B", "A"): 5}, "{B, A} is listed twice"),
        ("AB", TWO | {("A", "Z"): 5}, 'no player named "Z"'),
        ("AB", TWO | {"B": None}, "{B} has no value"),
        ("AB", lambda _: "lots", 'has the value "lots"'),
        ("AA", len, 'Several players are named "A"'),
        (range(40), len, "past the limit"),
    ],
)
def test_nothing_is_silently_taken_as_zero(players, value, message):
    with pytest.raises(ShapleyError, match=message):
        TableGame(players, value)
