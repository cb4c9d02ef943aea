"""The table on Explore. The page sorts it, so that J and K follow the order that is shown."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from pages.ui import browser, row_order, state
from pages.ui.widgets import showing
from shapley_core.data import kind_of
from shapley_core.presentation import counted, decimals_for, left_to_right
from shapley_core.runs import Result

PAGE_ROWS = 1_000  # what a click sends to the browser, however long the table is
WIDEST_NAME = 26


def pick_row(result: Result, output: int, order: np.ndarray, height: int) -> None:
    """Of the rows in `order`, the table shows the part that has the selected one."""
    found = np.flatnonzero(order == state.row(result))
    place = int(found[0]) if len(found) else None
    page = (place or 0) // PAGE_ROWS
    _show_table(result, output, order[page * PAGE_ROWS :][:PAGE_ROWS], height)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        _step("Previous", "K", order, -1 if place is None else place - 1)
        _step("Next", "J", order, 0 if place is None else place + 1)
        row_order.edit_sort(result, output)
        if len(order) > PAGE_ROWS:
            _turn_page(order, page)
        total = counted(len(result.data), "row")
        count = total if len(order) == len(result.data) else f"{len(order):,} of {total}"
        hint = ". Click one to explain it." if len(order) <= PAGE_ROWS else ""
        st.caption(
            count + (", without the selected one" if place is None else hint), width="content"
        )


def _step(label: str, shortcut: str, order: np.ndarray, place: int) -> None:
    exists = 0 <= place < len(order)
    st.button(
        label,
        shortcut=shortcut,
        disabled=not exists,
        on_click=lambda: state.select("row", order[place]) if exists else None,
    )


def _turn_page(order: np.ndarray, page: int) -> None:
    starts = range(0, len(order), PAGE_ROWS)
    st.selectbox(
        "Part of the table",
        starts,
        format_func=lambda start: f"{start + 1:,}–{min(start + PAGE_ROWS, len(order)):,}",
        label_visibility="collapsed",
        width=110 + 12 * len(str(len(order))),
        **showing(f"part-{len(order)}", starts[page], lambda at: state.select("row", order[at])),
    )


def _show_table(result: Result, output: int, listed: np.ndarray, height: int) -> None:
    table, (sorted_by, descending) = (
        row_order.table_of(result, output),
        row_order.sort(result, output),
    )
    frame, selected = table.frame.iloc[listed], state.row(result)
    ticked = np.flatnonzero(listed == selected).tolist()
    contents = state.token(), output, sorted_by, descending, listed.tobytes()
    key = _table_key(contents, selected)

    def on_select() -> None:
        """Streamlit selects rows only by checkbox, so a newly clicked cell stands for its row."""
        selection = st.session_state[key]["selection"]
        if selection["columns"]:
            name = selection["columns"][0]
            row_order.sort_by(name, descending=name == sorted_by and not descending)
            return
        chosen, cells = list(selection["rows"]), [list(cell) for cell in selection["cells"]]
        if cells and cells != st.session_state["last_cell"]:
            chosen = [cells[0][0]]
        else:
            cells = []
        st.session_state["last_cell"] = cells
        st.session_state[key] = {"selection": {"rows": chosen, "cells": cells}}
        for position in chosen:
            state.select("row", listed[position])
            st.session_state["table_shows"] = contents, listed[position]

    number = st.column_config.NumberColumn(format=f"%,.{table.decimals}f")
    formats = column_formats(frame) | dict.fromkeys(table.computed, number)
    if sorted_by in frame:
        label = left_to_right(f"{'↓' if descending else '↑'} {sorted_by}")
        formats[sorted_by] = formats.get(sorted_by, {}) | {"label": label}
    modes: Any = ["single-row-required" if ticked else "single-row", "single-cell", "single-column"]
    st.dataframe(
        frame,
        key=key,
        height=min(height, 35 * len(frame) + 38),
        hide_index=True,
        column_config=formats,
        on_select=on_select,
        selection_mode=modes,
        selection_default={"selection": {"rows": ticked}} if key not in st.session_state else None,
        placeholder="",
        alt="The explained rows",
    )
    browser.show_row(key, ticked[0] if ticked else 0, len(frame))


def _table_key(contents: object, selected: int) -> str:
    """A new one whenever anything but a click in the table has changed what it should show.

    A dataframe reports a click only if it differs from the last that it reported, so an old one
    would miss a click on the row that J or K has just left.
    """
    if st.session_state.get("table_shows") != (contents, selected):
        st.session_state["table_shows"] = contents, selected
        st.session_state["table_edition"] = st.session_state.get("table_edition", 0) + 1
        st.session_state["last_cell"] = []
    return f"rows-{st.session_state['table_edition']}"


def column_formats(frame: pd.DataFrame) -> dict[Any, Any]:
    """Dates without midnight, and small numbers without being rounded away. Long texts are cut."""
    formats: dict[Any, Any] = {}
    for name, column in frame.items():
        known = column.dropna()
        if kind_of(column) == "date" and (known == known.dt.normalize()).all():
            formats[name] = st.column_config.DateColumn(format="YYYY-MM-DD")
        elif column.dtype.kind == "f" and (decimals := decimals_for(known)) > 4:
            formats[name] = st.column_config.NumberColumn(format=f"%.{decimals}f")
        texts = [name, *known.astype("str")] if kind_of(column) == "category" else [name]
        if max(map(len, texts)) > WIDEST_NAME:
            formats[name] = formats.get(name, {}) | {"width": 180}
    return formats
