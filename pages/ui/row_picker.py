"""The table on Explore: sortable, filterable, and clickable anywhere in a row."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from pages.ui import state
from shapley_core.data import kind_of, levels_of
from shapley_core.followups import remembered
from shapley_core.presentation import decimals_for
from shapley_core.presentation import rows_table as rows
from shapley_core.runs import Result

MOST_ROWS = 150_000  # Streamlit cannot sort more
MOST_LEVELS = 1_000
WIDEST_NAME = 26

table_of = remembered(rows.rows_table)


def filter_controls(table: pd.DataFrame) -> tuple[list[Any], str]:
    """The steps that narrow the table, and a name for what they ask."""
    kept: dict[str, Any] = {"persist_state": "session"}
    key = f"filter-{state.token()}"
    steps: list[Any] = []
    with st.popover("Filter", icon=":material/filter_list:"):
        name = st.selectbox("Column", table.columns, None, key=f"{key}-column", width=320, **kept)
        if name is not None and (kind := kind_of(table[name])) == "category":
            levels = levels_of(table[name])[:MOST_LEVELS]
            chosen = st.multiselect("Is one of", levels, key=f"{key}-{name}", **kept)
            steps.append(partial(rows.among, name=name, levels=chosen))
        elif name is not None:
            ask: Any = partial(st.number_input, format="%g")
            if kind == "date":
                ask = partial(
                    st.date_input, min_value=table[name].min(), max_value=table[name].max()
                )
            low, high = (
                ask(end, value=None, key=f"{key}-{name}-{end}", **kept) for end in ("From", "To")
            )
            steps.append(partial(rows.between, name=name, low=low, high=high))
    search = st.text_input(
        "Search",
        key=key,
        placeholder="Find a row number or some text",
        icon=":material/search:",
        label_visibility="collapsed",
        **kept,
    ).strip()
    steps += [partial(rows.containing, text=search)] if search else []
    return steps, repr([step.keywords for step in steps])


def filtered(result: Result, frame: pd.DataFrame, steps: list[Any], name: str) -> pd.DataFrame:
    """When a new filter hides the selected row, the first one left is selected instead."""
    for step in steps:
        frame = step(frame)
    if name != st.session_state.get("last_filter", name) and state.row(result) not in frame.index:
        state.select("row", frame.index[0])
    st.session_state["last_filter"] = name
    return frame


def pick_row(
    result: Result, table: rows.RowsTable, frame: pd.DataFrame, name: str, height: int
) -> None:
    matching, frame = len(frame), frame.iloc[:MOST_ROWS]
    key, selected = f"rows-{state.token()}-{state.output(result)}-{name}", state.row(result)
    ticked = [frame.index.get_loc(selected)] if selected in frame.index else []
    if key not in st.session_state or list(st.session_state[key]["selection"]["rows"]) != ticked:
        st.session_state[key] = {"selection": {"rows": ticked, "cells": []}}
        st.session_state["last_cell"] = []

    def on_select() -> None:
        """Streamlit selects rows only by checkbox, so a newly clicked cell stands for its row."""
        selection = st.session_state[key]["selection"]
        chosen, cells = list(selection["rows"]), [list(cell) for cell in selection["cells"]]
        if cells and cells != st.session_state.get("last_cell"):
            chosen = [cells[0][0]]
        else:
            cells = []
        st.session_state["last_cell"] = cells
        st.session_state[key] = {"selection": {"rows": chosen, "cells": cells}}
        for position in chosen:
            state.select("row", frame.index[position])

    number = st.column_config.NumberColumn(format=f"%,.{table.decimals}f")
    st.dataframe(
        frame,
        key=key,
        height=min(height, 35 * len(frame) + 38),
        hide_index=True,
        column_config=column_formats(frame.iloc[:1000]) | dict.fromkeys(table.computed, number),
        on_select=on_select,
        selection_mode=["single-row-required" if ticked else "single-row", "single-cell"],
        placeholder="",
        alt="The explained rows",
    )
    shown = f"The first {len(frame):,} of " * (matching > len(frame))
    match = f" of {len(table.frame):,}" * (matching < len(table.frame))
    hint = (
        "Click one to explain it, or a heading to sort."
        if ticked
        else "The selected one is hidden."
    )
    st.caption(f"{shown}{matching:,}{match} rows. {hint}")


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
