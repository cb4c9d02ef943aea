"""The terms behind a Shapley value, alike for a row of a run and for a textbook game."""

import streamlit as st

from pages.ui.shared import browser, charts
from pages.ui.shared.widgets import show_frame
from shapley_core import plots
from shapley_core.plots.lattice import MOST_PLAYERS
from shapley_core.presentation.numbers import decimals_for
from shapley_core.theory.contributions import Contributions
from shapley_core.theory.table_game import TableGame

MOST_LINES = 64
NUMBERS_WIDTH = 360


def draw_coalitions(terms: Contributions, game: TableGame | None, empty: str | None = None) -> None:
    """Draws the lattice, or dots if it is too large. `empty` names what every coalition has."""
    if game and game.n_players <= MOST_PLAYERS:
        enough = max(260 * (game.n_players + 1), 760)
        with st.container(width=enough):
            width = browser.width("lattice", enough)
            player = terms.players[terms.position]
            figure = plots.lattice(game, player, width=width, empty=empty or "empty")
            charts.draw(figure, "lattice", width=width)
    else:
        charts.draw(plots.by_size(terms), "contributions-by-size")


def show_terms(terms: Contributions, empty: str | None = None) -> None:
    table = terms.table(MOST_LINES)
    if empty:
        table["coalition"] = table["coalition"].replace("{}", f"({empty} only)")
    worths, products = table[["without", "with", "difference"]], table["product"].iloc[:MOST_LINES]
    whole = (worths.dropna() % 1 == 0).all(axis=None)
    decimals = dict.fromkeys(worths, 0 if whole else decimals_for(table["difference"], 4))
    decimals["product"] = decimals_for(products, 4)
    formats = {
        name: st.column_config.NumberColumn(format=f"%,.{d}f") for name, d in decimals.items()
    }
    formats["weight"] = st.column_config.TextColumn(alignment="right")
    if table["coalition"].str.len().max() > 20:  # or it would push the numbers out of sight
        room = browser.width("terms", NUMBERS_WIDTH + 520) - NUMBERS_WIDTH
        formats["coalition"] = st.column_config.TextColumn(width=max(room, 110))
    show_frame(table, column_config=formats)
