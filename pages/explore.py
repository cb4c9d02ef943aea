"""The table, and the waterfall of its selected row."""

import streamlit as st

from pages.ui.exploring import filter_editor, row_order, rows, what_changed, what_if
from pages.ui.shared import results, shell, state
from shapley_core.explanation import Explanation
from shapley_core.presentation.row_filter import RowFilter
from shapley_core.support.words import counted


def show() -> None:
    result = results.finished_run("Explore", row=what_if.is_open())
    output = state.output(result)
    if what_if.is_open():
        if today := results.by_todays_models(result):
            what_if.show_what_if(today, state.row(result), output)
        return
    with st.container():  # always there, so that the table keeps its place in the page
        results.show_warnings(result)
        if what_changed.is_chosen(result):
            what_changed.show(result, output)
            return
        left, right = st.columns(2, gap="medium", vertical_alignment="center")
    with left, st.container(horizontal=True, vertical_alignment="center"):
        if not result.is_fitted:  # both need the model
            what_if.offer_what_if()
            what_if.offer_new_rows(result)
        row_filter = filter_editor.edit_filter(result, output)
        row_order.edit_search()
    with right:
        filter_editor.show_conditions(row_filter)
    rows.browse(result, output, lambda: listing(result, output, row_filter), "rows")


def listing(result: Explanation, output: int, row_filter: RowFilter) -> rows.Listing:
    order, total = row_order.listed(result, output, row_filter), counted(len(result.data), "row")
    note = total if len(order) == len(result.data) else f"{len(order):,} of {total}"
    if not len(order):
        note = "No row matches. Remove a condition, or change the search."
    table = row_order.table_of(result, output)
    return rows.Listing(
        order, table.of_rows, note, row_order.sort(result, output, table.frame.columns)
    )


shell.serve(show)
