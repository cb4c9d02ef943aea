"""A calculator for cooperative games."""

import streamlit as st

from pages.ui import game_editor, game_views, shell, text
from shapley_core.games.presets import TYPED
from shapley_core.games.sheet import MOST_TYPED_PLAYERS, sheet_of

VIEWS = {
    "Shares": game_views.show_payoffs,
    "Both formulas": game_views.show_derivations,
    "The four axioms": game_views.show_axioms,
}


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
        tabs = st.tabs(list(VIEWS), key="game_tab", on_change="rerun")
        for tab, view in zip(tabs, VIEWS.values(), strict=True):
            if tab.open:
                with tab:
                    view(game)
    with left:
        game_editor.offer_files(table)


shell.serve(show)
