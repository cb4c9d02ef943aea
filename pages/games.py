"""A calculator for cooperative games."""

from functools import partial

import streamlit as st

from pages.ui.games import game_editor, game_state, game_views
from pages.ui.shared import shell, text
from pages.ui.shared.widgets import showing
from shapley_core.games.description import Description

TABS = ["Payoffs", "Both formulas", "The four axioms"]


def show() -> None:
    with st.container(gap=None):
        st.header("Games", anchor=False)
        st.markdown(":gray[Split a bonus, a shared cost or voting power by what each player adds.]")
        is_restored = game_state.restore()
    if not is_restored:
        st.skeleton(400)
        return
    left, right = st.container(key="game-columns").columns([1, 3], gap="medium")
    with left:
        described = game_editor.edit_game()
    with right, text.errors_shown():
        if ask := described.still_to_type():
            text.inform(f"{ask} The payoffs will appear here.")
        else:
            show_results(described)
    game_state.store()


def show_results(described: Description) -> None:
    game, games = described.game(), game_state.games()
    game_state.follow_renames(game.players)
    payoffs, formulas, axioms = st.tabs(
        TABS, **showing("game_tab", games.tab or TABS[0], partial(setattr, games, "tab"))
    )
    if formulas.open:
        with formulas:
            game_views.show_derivations(game)
    elif axioms.open:
        with axioms:
            game_views.show_axioms(game, described.votes())
    else:
        with payoffs:
            game_views.show_payoffs(game)


shell.serve(show)
