"""The table, and the waterfall of its selected row."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.ui import (
    charts,
    filter_editor,
    results,
    row_order,
    row_picker,
    shell,
    state,
    text,
    what_if,
)
from shapley_core import plots
from shapley_core.presentation import RowFilter, findings
from shapley_core.runs import Result

TABLE_HEIGHT, WARNING_HEIGHT, CONDITIONS_HEIGHT = 528, 140, 70


def show() -> None:
    result = results.finished_run("Explore", row=what_if.is_open())
    output = state.output(result)
    if what_if.is_open():
        what_if.show_what_if(result, state.row(result), output)
        return
    left, right = st.columns(2, gap="medium")
    with left:
        results.show_warnings(result)
        with st.container(horizontal=True, vertical_alignment="center"):
            what_if.offer_what_if()
            what_if.offer_new_rows(result)
            row_filter = filter_editor.edit_filter(result, output)
            row_order.edit_search()
        with st.container():  # always there, so that the table keeps its place in the page
            filter_editor.show_conditions(row_filter)
    with right:
        show_row(result, output, row_filter, left)


@st.fragment
@shell.guarded
def show_row(result: Result, output: int, row_filter: RowFilter, beside: DeltaGenerator) -> None:
    """A click on a row runs only this again. The chart goes first, as it is what is waited for."""
    order = row_order.listed(result, output, row_filter)
    show_waterfall(result, state.row(result), output)
    height = TABLE_HEIGHT - WARNING_HEIGHT * bool(result.warnings)
    with beside, st.container():
        if len(order):
            row_picker.pick_row(
                result, output, order, height - CONDITIONS_HEIGHT * bool(row_filter)
            )
        else:
            text.inform("No row matches. Remove a condition, or change the search.")
    state.write_address()


def show_waterfall(result: Result, row: int, output: int) -> None:
    count, unfolded = len(result.feature_names), bool(state.kept("bars"))
    figure = plots.waterfall(
        result, row, output, max_display=count if unfolded else plots.MOST_BARS
    )
    clicked = charts.draw(figure, "waterfall", selects="feature")
    if clicked == plots.FOLDED:
        state.keep("bars", "all")
        st.rerun()
    if clicked is not None:
        st.switch_page(shell.page_named("coalitions"))
    text.say(findings.of_row(result, row, output))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Click a bar to see where its number comes from.", width="content")
        if count > plots.MOST_BARS:
            st.button(
                "Show fewer" if unfolded else f"Show all {count} features",
                key="unfold",
                type="tertiary",
                on_click=state.keep,
                args=("bars", "" if unfolded else "all"),
            )


shell.serve(show)
