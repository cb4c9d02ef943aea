"""What the Games page offers: ready-made games, and games as tables of text."""

from shapley_core.games.amounts import amounts_in, as_texts, note_on
from shapley_core.games.description import TYPED, VOTING, Description
from shapley_core.games.files import read_game, write_game
from shapley_core.games.presets import BLANKS, PRESETS
from shapley_core.games.sheet import MOST_TYPED_PLAYERS, sheet_of
from shapley_core.support.words import in_full
from shapley_core.theory.axioms import Split, additivity_table, payoffs_of
from shapley_core.theory.contributions import MOST_ORDERED_PLAYERS, Contributions, orderings
from shapley_core.theory.rules import team_bonus
from shapley_core.theory.table_game import TableGame, shapley_fractions

__all__ = [
    "BLANKS",
    "MOST_ORDERED_PLAYERS",
    "MOST_TYPED_PLAYERS",
    "PRESETS",
    "TYPED",
    "VOTING",
    "Contributions",
    "Description",
    "Split",
    "TableGame",
    "additivity_table",
    "amounts_in",
    "as_texts",
    "in_full",
    "note_on",
    "orderings",
    "payoffs_of",
    "read_game",
    "shapley_fractions",
    "sheet_of",
    "team_bonus",
    "write_game",
]
