"""A calculator for cooperative games."""

import streamlit as st

from pages.ui import game_editor, game_views, shell, text
from shapley_core.games import MOST_TYPED_PLAYERS, TYPED, sheet_of


def show() -> None:
    with st.container(gap=None):
        st.header("Games", anchor=False)
        st.markdown(":gray[Split a bonus, a shared cost or voting power by what each player adds.]")
    left, right = st.columns([1, 3], gap="large")
    with left:
        described = game_editor.edit_game()
    table = described.table if described.rule == TYPED else None
    with right, text.errors_shown():
        game = described.game()
        if table is None and game.n_players <= MOST_TYPED_PLAYERS:
            table = sheet_of(game)
        names = ["Shares", "Both formulas", "The four axioms"]
        shares, formulas, axioms = st.tabs(names, key="game_tab", on_change="rerun")
        if formulas.open:
            with formulas:
                game_views.show_derivations(game)
        elif axioms.open:
            with axioms:
                game_views.show_axioms(game, described.table.dropna(how="all").get("votes"))
        else:
            with shares:
                game_views.show_payoffs(game)
    with left:
        game_editor.offer_files(table)


shell.serve(show)
