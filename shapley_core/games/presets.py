"""Ways to describe a game, and well-known games described in them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from shapley_core.errors import ShapleyError
from shapley_core.games.sheet import game_of, players_of, sheet_for
from shapley_core.theory import rules
from shapley_core.theory.table_game import TableGame

TYPED, VOTING, COST, GLOVES = "Type each value", "Weighted voting", "Shared cost", "Gloves"
COLUMNS = {VOTING: ["votes"], COST: ["need"], GLOVES: ["left gloves", "right gloves"]}


@dataclass(frozen=True, eq=False)
class Description:
    """`table` lists coalitions if the rule is TYPED, and players otherwise."""

    story: str
    rule: str
    table: pd.DataFrame
    quota: float = 0

    def game(self) -> TableGame:
        if self.rule == TYPED:
            return game_of(players_of(self.table), self.table)
        table = self.table.dropna(how="all")
        players = table["player"].fillna("").str.strip().tolist()
        if "" in players:
            raise ShapleyError(f"Player {players.index('') + 1} has no name. Give each one a name.")
        numbers = [table[column].astype(float).tolist() for column in COLUMNS[self.rule]]
        if self.rule == VOTING:
            return rules.weighted_voting(players, numbers[0], self.quota)
        return (rules.gloves if self.rule == GLOVES else rules.shared_cost)(players, *numbers)


def _typed(story: str, players: list[str], values: list[float]) -> Description:
    return Description(story, TYPED, sheet_for(players).assign(value=list(map(float, values))))


def _ruled(
    story: str, rule: str, players: Mapping[str, Sequence[float]], quota: float = 0
) -> Description:
    table = pd.DataFrame(list(players.values()), columns=COLUMNS[rule], dtype=float)
    return Description(story, rule, table.assign(player=list(players))[["player", *table]], quota)


PERMANENT_MEMBERS = ["China", "France", "Russia", "United Kingdom", "United States"]
PRESETS = {
    "Three colleagues": _typed(
        "Three colleagues know what each group of them could earn on a project, in thousands. "
        "How should they share what they earn together?",
        ["Designer", "Engineer", "Seller"],
        [2, 4, 5, 18, 14, 9, 24],
    ),
    "v(S) = |S|": _typed(
        "A coalition is worth its number of players, so everyone always adds exactly one.",
        ["A", "B", "C"],
        [1, 1, 1, 2, 2, 2, 3],
    ),
    "Gloves": _ruled(
        "A coalition is worth the pairs of gloves that it can make. The scarce side gets more.",
        GLOVES,
        {"Left": [1, 0], "Right 1": [0, 1], "Right 2": [0, 1]},
    ),
    "Shared taxi": _ruled(
        "Three passengers live along one road. A coalition pays the largest of its fares.",
        COST,
        {"Near": [6], "Middle": [12], "Far": [42]},
    ),
    "EEC Council, 1958": _ruled(
        "A coalition wins if its votes reach the quota. Luxembourg had a vote but no power.",
        VOTING,
        {
            "France": [4],
            "Germany": [4],
            "Italy": [4],
            "Belgium": [2],
            "Netherlands": [2],
            "Luxembourg": [1],
        },
        quota=12,
    ),
    "UN Security Council": _ruled(
        "A resolution needs all five permanent members and four of the ten elected ones. "
        "These votes and this quota say just that.",
        VOTING,
        {name: [7] for name in PERMANENT_MEMBERS} | {f"Elected {n}": [1] for n in range(1, 11)},
        quota=39,
    ),
}
BLANKS = {
    "Your own: type each value": Description(
        "Name the players, then give every coalition its value.", TYPED, sheet_for(["A", "B", "C"])
    ),
    "Your own: weighted voting": _ruled(
        "A coalition wins if its votes reach the quota.",
        VOTING,
        {"A": [50], "B": [49], "C": [1]},
        51,
    ),
    "Your own: shared cost": _ruled(
        "A coalition pays for its largest need, as for the length of a runway.",
        COST,
        {"A": [1500], "B": [2200], "C": [3000]},
    ),
    "Your own: gloves": _ruled(
        "A coalition is worth the pairs that it can make.",
        GLOVES,
        {"A": [2, 0], "B": [0, 1], "C": [1, 2]},
    ),
}
