"""Which rows are listed, and in what order. The address holds the search and the sort."""

from collections.abc import Collection

import numpy as np
import streamlit as st

from pages.ui.shared import state
from pages.ui.shared.widgets import showing
from shapley_core.explanation import Explanation
from shapley_core.followups.replay import remembered
from shapley_core.presentation import rows_table as rows
from shapley_core.presentation.row_filter import RowFilter
from shapley_core.presentation.search import searched

SORT = "sort"  # Explore's key in the address

table_of = remembered(rows.rows_table)


def edit_search() -> None:
    st.text_input(
        "Search",
        placeholder="Find a row or value",
        icon=":material/search:",
        label_visibility="collapsed",
        **showing("search", state.kept("find"), lambda words: state.keep("find", words.strip())),
    )


def sort(
    result: Explanation, output: int, names: Collection[str], key: str = SORT
) -> tuple[str, bool]:
    """The column to sort by, if any, and whether its largest values come first."""
    asked, is_down = state.kept(key) or state.kept(f"{key}-down"), bool(state.kept(f"{key}-down"))
    if asked not in names and asked in map(rows.chance_of, result.output_names):
        asked = rows.chance_of(result.output_names[output])  # a table has one class's at a time
    return (asked, is_down) if asked in names else ("", False)


def sort_by(name: str, key: str, *, descending: bool) -> None:
    state.keep(key, "" if descending else name)
    state.keep(f"{key}-down", name if descending else "")
    st.session_state["just_sorted"] = key


def listed(result: Explanation, output: int, row_filter: RowFilter) -> np.ndarray:
    """The positions of the rows to list. The selection follows what the visitor has just asked.

    A new order starts at its top, and so does a filter or search that hides the selected row.
    """
    search, names = state.kept("find"), table_of(result, output).frame.columns
    order = _listed(result, output, row_filter, search, *sort(result, output, names))
    key, was_sorted = f"listed-{state.token()}", st.session_state.pop("just_sorted", "") == SORT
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
    result: Explanation,
    output: int,
    row_filter: RowFilter,
    search: str,
    name: str,
    descending: bool,
) -> np.ndarray:
    table, kept = table_of(result, output), row_filter.mask(result, output)
    if search:
        kept &= searched(table, search, result.request.shown)
    if not name:
        return np.flatnonzero(kept)
    order = rows.sorted_rows(table.frame[name], descending=descending)
    return order[kept[order]]
