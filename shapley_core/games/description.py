"""A game as it was typed, which need not be a whole game yet."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import pandas as pd

from shapley_core.errors import ShapleyError, quoted
from shapley_core.games import sheet
from shapley_core.games.amounts import amounts_in, note_on
from shapley_core.support.words import counted, in_full
from shapley_core.theory import rules
from shapley_core.theory.table_game import TableGame

TYPED, VOTING, COST, GLOVES = "Type each value", "Weighted voting", "Shared cost", "Gloves"
COLUMNS = {VOTING: ["votes"], COST: ["need"], GLOVES: ["left gloves", "right gloves"]}


@dataclass(frozen=True, eq=False)
class Description:
    """A game's rule and its table of text, which lists coalitions if TYPED, or else players."""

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

    def still_to_type(self) -> str:
        """What to ask for while cells are blank, which is no mistake; empty if none is."""
        lines = sheet.filled_lines(self.table).fillna("")
        is_blank = lines.map(str.strip).eq("")
        if self.rule == TYPED:
            unvalued = lines["coalition"][is_blank["value"]].tolist()
            return f"Type a value, even 0, for {quoted(unvalued, 3)}." if unvalued else ""
        if lacking := int(is_blank.sum(axis=None)):
            return f"Fill in the {counted(lacking, 'blank cell')}."
        return "Type the quota." if self.rule == VOTING and not self.quota.strip() else ""

    def votes(self) -> list[float] | None:
        if self.rule != VOTING:
            return None
        return amounts_in(sheet.filled_lines(self.table)["votes"]).tolist()

    def quota_fraction(self) -> float | None:
        """The share of all votes in a quota such as 2/3 or 67%, unless the votes look like that."""
        votes, amount = self.table["votes"], float(amounts_in(pd.Series([self.quota]))[0])
        if "%" in self.quota:
            return None if votes.str.contains("%").any() else amount / 100
        are_below_one = all(count < 1 for count in self.votes() or [])
        if "/" in self.quota:
            are_fractions = are_below_one and votes.str.contains("/").any()
            return amount if amount <= 1 and not are_fractions else None
        return amount if amount < 1 and not are_below_one else None

    def votes_needed(self) -> float:
        if (fraction := self.quota_fraction()) is None:
            return amounts_in(pd.Series([self.quota]))[0]
        return fraction * sum(self.votes() or [])

    def notes(self) -> str:
        """How any number or coalition that is not a plain one was read."""
        columns = [self.table[name] for name in self.table.columns[1:]]
        notes = list(map(note_on, columns))
        if self.rule == TYPED:
            notes.append(sheet.note_on_coalitions(self.table["coalition"]))
        if (votes := self.votes()) and self.quota_fraction():
            needed, total = in_full(self.votes_needed()), in_full(sum(votes))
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
