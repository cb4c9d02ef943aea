"""The table, and the waterfall of its selected row."""

from collections.abc import Callable
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.ui import charts, results, row_picker, shell, state, text, what_if
from shapley_core import plots
from shapley_core.presentation import findings
from shapley_core.runs import Result

TABLE_HEIGHT, WARNING_HEIGHT = 598, 140


def show() -> None:
    imagining = st.session_state.get("imagining", False)
    result = results.finished_run("Explore", row=imagining)
    output = state.output(result)
    if imagining:
        st.toggle("What if", key="imagining", value=True)
        what_if.show_what_if(result, state.row(result), output)
        return
    left, right = st.columns(2, gap="medium")
    with left:
        pick_row = show_controls(result, output)
    with right:
        show_row(result, output, pick_row, left)
        st.caption("Click a bar to see where its number comes from.")


def show_controls(result: Result, output: int) -> Callable[[], None] | None:
    """Returns what draws the table, unless the filters leave no rows."""
    table = row_picker.table_of(result, output)
    results.show_warnings(result)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.toggle("What if", key="imagining")
        what_if.offer_new_rows(result)
        steps, name = row_picker.filter_controls(table.frame)
    with text.errors_shown(gently=True):
        frame = row_picker.filtered(result, table.frame, steps, name)
        height = TABLE_HEIGHT - WARNING_HEIGHT * bool(result.warnings)
        return partial(row_picker.pick_row, result, table, frame, name, height)
    return None


@st.fragment
@shell.guarded
def show_row(
    result: Result, output: int, pick_row: Callable[[], None] | None, beside: DeltaGenerator
) -> None:
    """A click on a row runs only this again. The chart goes first, as a long table is slow."""
    row = state.row(result)
    if charts.draw(plots.waterfall(result, row, output), "waterfall", selects="feature"):
        st.switch_page(shell.page_named("coalitions"))
    text.say(findings.of_row(result, row, output))
    if pick_row:
        with beside:
            pick_row()
    state.write_address()


shell.serve(show)
