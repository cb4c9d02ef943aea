"""Well-known games, and blank ones to start from."""

from collections.abc import Mapping, Sequence

import pandas as pd

from shapley_core.games.amounts import as_texts
from shapley_core.games.description import COLUMNS, COST, GLOVES, TYPED, VOTING, Description
from shapley_core.games.sheet import sheet_for


def _typed(story: str, players: list[str], values: list[float]) -> Description:
    return Description(story, TYPED, sheet_for(players).assign(value=as_texts(values)))


def _ruled(
    story: str, rule: str, players: Mapping[str, Sequence[float]], quota: str = ""
) -> Description:
    lines = [[name, *numbers] for name, numbers in players.items()]
    table = pd.DataFrame(lines, columns=["player", *COLUMNS[rule]]).astype("str")
    return Description(story, rule, table, quota)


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
        quota="12",
    ),
    "UN Security Council": _ruled(
        "A resolution needs all five permanent members and four of the ten elected ones. "
        "These votes and this quota say just that.",
        VOTING,
        {name: [7] for name in PERMANENT_MEMBERS} | {f"Elected {n}": [1] for n in range(1, 11)},
        quota="39",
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
        quota="51",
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
