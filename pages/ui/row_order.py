"""Which rows Explore lists, and in what order. The address holds the search and the sort."""

import numpy as np
import streamlit as st

from pages.ui import state
from pages.ui.widgets import showing
from shapley_core.followups import remembered
from shapley_core.presentation import RowFilter
from shapley_core.presentation import rows_table as rows
from shapley_core.runs import Result

table_of = remembered(rows.rows_table)


def edit_search() -> None:
    st.text_input(
        "Search",
        placeholder="Find a row or value",
        icon=":material/search:",
        label_visibility="collapsed",
        **showing("search", state.kept("find"), lambda words: state.keep("find", words.strip())),
    )


def sort(result: Result, output: int) -> tuple[str, bool]:
    """The column, and whether its largest values come first. By default, the row numbers."""
    table, asked = table_of(result, output), state.kept("sort") or state.kept("sort-down")
    chances = [
        text for name in result.output_names for text in (rows.chance_of(name), f"P({name})")
    ]
    if result.has_classes and asked in chances and asked not in table.frame:
        asked = table.computed[0]  # the table has the probability of one class at a time
    return asked if asked in table.frame else "", bool(state.kept("sort-down"))


def sort_by(name: str, *, descending: bool) -> None:
    state.keep("sort", "" if descending else name)
    state.keep("sort-down", name if descending else "")
    st.session_state["just_sorted"] = True


def listed(result: Result, output: int, row_filter: RowFilter) -> np.ndarray:
    """The positions of the rows to list. The selection follows what the visitor has just asked.

    A new order starts at its top, and so does a filter or search that hides the selected row.
    """
    search = state.kept("find")
    order = _listed(result, output, row_filter, search, *sort(result, output))
    key, was_sorted = f"listed-{state.token()}", st.session_state.pop("just_sorted", False)
    old_filter, old_search = st.session_state.get(key, (row_filter, search))
    st.session_state[key] = row_filter, search
    is_narrowed = (old_filter, old_search) != (row_filter, search)
    if len(order) and (was_sorted or (is_narrowed and state.row(result) not in order)):
        state.select("row", order[0])
    if search != old_search:  # a row's own number comes before cells with the same number
        for row in order[result.row_ids[order].map(str) == search][:1]:
            state.select("row", row)
    return order


@remembered
def _listed(
    result: Result, output: int, row_filter: RowFilter, search: str, name: str, descending: bool
) -> np.ndarray:
    table, kept = table_of(result, output), row_filter.mask(result, output)
    if search:
        kept &= rows.searched(table, search)
    if not name:
        return np.flatnonzero(kept)
    order = rows.sorted_rows(table.frame[name], descending=descending)
    return order[kept[order]]
