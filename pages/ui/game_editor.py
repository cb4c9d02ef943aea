"""Describing a game: a preset, a rule, typed values or a file."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from pages.ui import text
from shapley_core.export import to_csv_file
from shapley_core.games import BLANKS, PRESETS, TYPED, VOTING, Description, sheet


def _games() -> dict[str, Description]:
    """The visitor's own copies, as last edited."""
    return st.session_state.setdefault("games", PRESETS | BLANKS)


def open_game(name: str, description: Description) -> None:
    _games()[name] = description
    st.session_state["game_name"] = name
    st.session_state["game_edition"] = st.session_state.get("game_edition", 0) + 1


def edit_game() -> Description:
    name = st.selectbox("Game", list(_games()), key="game_name", persist_state="session")
    key, described = f"{name}-{st.session_state.get('game_edition')}", _games()[name]
    text.caption(described.story)
    if f"table-{key}" not in st.session_state:  # the editor is new, so it starts from the last edit
        st.session_state["game_start"] = described
    start: Description = st.session_state["game_start"]
    if start.rule == TYPED:
        _name_players(name, key, start)
    table = st.data_editor(
        start.table,
        key=f"table-{key}",
        hide_index=True,
        height=min(73 + 35 * len(start.table), 423),
        num_rows="dynamic",
        column_config={
            column: st.column_config.NumberColumn(format="%g") for column in start.table.columns[1:]
        },
        placeholder="",
    )
    quota = start.quota
    if start.rule == VOTING:
        quota = st.number_input(
            "Quota", value=float(quota), step=1.0, format="%g", key=f"quota-{key}"
        )
    _games()[name] = replace(start, table=table.reset_index(drop=True), quota=quota)
    return _games()[name]


def _name_players(name: str, key: str, start: Description) -> None:
    def on_change() -> None:
        with text.errors_shown():
            players = sheet.names_in(st.session_state[f"players-{key}"])
            open_game(name, replace(start, table=sheet.sheet_for(players, _games()[name].table)))

    players = ", ".join(sheet.players_of(start.table))
    st.text_input(
        "Players, separated by commas", players, key=f"players-{key}", on_change=on_change
    )


def offer_files(table: pd.DataFrame | None) -> None:
    def on_upload() -> None:
        if file := st.session_state["game_file"]:
            with text.errors_shown():
                open_game("From a file", Description(file.name, TYPED, sheet.read_sheet(file)))

    with st.container(horizontal=True):
        with st.popover("Upload", icon=":material/upload:"):
            label = "Two columns: each coalition, as A + B, and its value"
            st.file_uploader(label, key="game_file", on_change=on_upload, width=340)
        if table is not None:
            st.download_button(
                "Download", to_csv_file(table), "game.csv", "text/csv", icon=":material/download:"
            )
