"""Describing a game: a preset, a rule, typed values or a file."""

from contextlib import suppress
from dataclasses import replace

import streamlit as st

from pages.ui.games import game_state
from pages.ui.shared import browser, text
from pages.ui.shared.widgets import edit_table, showing
from shapley_core import ShapleyError
from shapley_core.games import sheet
from shapley_core.games.description import TYPED, VOTING, Description
from shapley_core.games.files import read_game, write_game
from shapley_core.games.presets import PRESETS
from shapley_core.games.sheet import MOST_TYPED_PLAYERS, sheet_of


def edit_game() -> Description:
    name = st.selectbox(
        "Game", game_state.names(), **showing("game_name", game_state.name(), game_state.switch_to)
    )
    described = game_state.current()
    text.caption(described.story)
    if described.rule == TYPED:
        _name_players(described)
    if described.rule == VOTING:
        st.text_input(
            "Quota, in votes or as a share such as 2/3",
            **showing(game_state.key("quota"), described.quota, _set_quota),
        )
    first, *numbers = described.table.columns
    number = st.column_config.TextColumn(width=100, alignment="right")
    table = edit_table(
        game_state.key("table"),
        described.table,
        num_rows="dynamic",
        column_config={first: {"width": 300 - 100 * len(numbers)}} | dict.fromkeys(numbers, number),
    )
    game_state.keep_edit(described := replace(described, table=table))
    with st.container(), suppress(ShapleyError):  # which is shown in place of the results
        text.caption(described.notes())
    with st.container(horizontal=True):
        _offer_files(described)
        if game_state.is_changed_preset():
            st.button(
                "Reset", type="tertiary", on_click=game_state.replace_game, args=(PRESETS[name],)
            )
    return described


def _set_quota(typed: str) -> None:
    game_state.keep_edit(replace(game_state.current(), quota=typed))


def _name_players(described: Description) -> None:
    """A box for the players. A list that cannot be used stays in it, with the reason."""
    key, players = game_state.key("players"), sheet.players_of(described.table)

    def on_change(typed: str) -> None:
        try:
            game_state.replace_game(game_state.current().with_players(sheet.names_in(typed)))
        except ShapleyError as error:
            st.session_state[f"{key}-mistake"] = typed, str(error)

    typed, error = st.session_state.get(f"{key}-mistake", (", ".join(players), ""))
    st.text_input("Players, separated by commas", **showing(key, typed, on_change))
    with st.container():
        if error:
            text.fail(error)


def _offer_files(described: Description) -> None:
    with st.popover("Upload", icon=":material/upload:"), text.errors_shown():
        label = "A downloaded game, or two columns: each coalition, as A + B, and its value"
        if file := st.file_uploader(label, key=game_state.key("file"), width=320):
            game_state.add(f"{file.name} (uploaded)", read_game(file, f"From {file.name}."))
            st.rerun()
    if st.button("Download", icon=":material/download:"):
        browser.save_file("game.csv", write_game(described))
    is_small_rule = described.rule != TYPED and len(described.table) <= MOST_TYPED_PLAYERS
    if is_small_rule and st.button("Download every coalition", type="tertiary"):
        with text.errors_shown():
            listed = Description("", TYPED, sheet_of(described.game()))
            browser.save_file("coalitions.csv", write_game(listed))
