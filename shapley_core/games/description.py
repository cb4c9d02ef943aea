"""A game as it was typed, which need not be a whole game yet."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import pandas as pd

from shapley_core.errors import ShapleyError
from shapley_core.games import sheet
from shapley_core.games.amounts import amounts_in, note_on
from shapley_core.presentation.numbers import plain
from shapley_core.theory import rules
from shapley_core.theory.table_game import TableGame

TYPED, VOTING, COST, GLOVES = "Type each value", "Weighted voting", "Shared cost", "Gloves"
COLUMNS = {VOTING: ["votes"], COST: ["need"], GLOVES: ["left gloves", "right gloves"]}


@dataclass(frozen=True, eq=False)
class Description:
    """`table` holds text. It lists coalitions if the rule is TYPED, and players otherwise."""

    story: str
    rule: str
    table: pd.DataFrame
    quota: str = ""
    # Every value that was in the table when its players changed, in case they come back.
    earlier_values: sheet.Values = field(default_factory=dict)

    def game(self) -> TableGame:
        if self.rule == TYPED:
            return sheet.game_of(sheet.players_of(self.table), self.table)
        table = sheet.filled_lines(self.table)
        players = table["player"].fillna("").str.strip().tolist()
        if "" in players:
            raise ShapleyError(f"Player {players.index('') + 1} has no name. Give each one a name.")
        numbers = [amounts_in(table[column]).tolist() for column in COLUMNS[self.rule]]
        if self.rule == VOTING:
            return rules.weighted_voting(players, numbers[0], self.votes_needed())
        return (rules.gloves if self.rule == GLOVES else rules.shared_cost)(players, *numbers)

    def votes(self) -> list[float] | None:
        if self.rule != VOTING:
            return None
        return amounts_in(sheet.filled_lines(self.table)["votes"]).tolist()

    def quota_fraction(self) -> float | None:
        """Of all votes, for a quota such as 2/3, 67% or 0.6, unless the votes are like that too."""
        votes, amount = self.table["votes"], float(amounts_in(pd.Series([self.quota]))[0])
        if "%" in self.quota:
            return None if votes.str.contains("%").any() else amount / 100
        are_counts = all(count % 1 == 0 for count in self.votes() or [])
        return (
            amount if are_counts and (amount < 1 or ("/" in self.quota and amount == 1)) else None
        )

    def votes_needed(self) -> float:
        if (fraction := self.quota_fraction()) is None:
            return amounts_in(pd.Series([self.quota]))[0]
        return fraction * sum(self.votes() or [])

    def notes(self) -> str:
        """How any number that is not a plain one was read."""
        columns = [self.table[name] for name in self.table.columns[1:]]
        notes = list(map(note_on, columns))
        if (votes := self.votes()) and self.quota_fraction():
            needed, total = plain(self.votes_needed(), 4), plain(sum(votes))
            notes.append(f"Read {self.quota} as a share: at least {needed} of the {total} votes.")
        else:
            notes.append(note_on(pd.Series([self.quota])))
        return " ".join(filter(None, notes))

    def with_players(self, players: list[str]) -> Self:
        """A typed game's coalitions for other players. Renamed ones keep their values."""
        current = sheet.values_in(self.table)
        names = sheet.renames(sheet.players_of(self.table), players)
        renamed = {
            frozenset(names.get(name, name) for name in group): value
            for group, value in current.items()
            if value
        }
        values = self.earlier_values | current | renamed
        return replace(self, table=sheet.sheet_for(players, values), earlier_values=values)

    def to_json(self) -> dict[str, Any]:
        earlier = [[sorted(group), value] for group, value in self.earlier_values.items() if value]
        table = self.table.fillna("").to_dict("list")
        return vars(self) | {"table": table, "earlier_values": earlier}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        earlier = {frozenset(group): value for group, value in saved["earlier_values"]}
        table = pd.DataFrame(saved["table"], dtype="str")
        return cls(saved["story"], saved["rule"], table, saved["quota"], earlier)
