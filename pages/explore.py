"""The table, and the waterfall of its selected row."""

import streamlit as st

from pages.ui import charts, results, row_picker, shell, state, text, what_if
from shapley_core import Explanation, plots
from shapley_core.wording import findings

TABLE_HEIGHT, WARNING_HEIGHT = 598, 140


def show() -> None:
    imagining = st.session_state.get("imagining", False)
    result = results.finished_run("Explore", row=imagining)
    output = state.output(result)
    if imagining:
        st.toggle("What if", key="imagining", value=True)
        what_if.show_what_if(result, state.row(result), output)
        return
    show_rows(result, output)


@st.fragment
@shell.guarded
def show_rows(result: Explanation, output: int) -> None:
    """A click on a row runs only this again."""
    left, right = st.columns(2, gap="medium")
    with left:
        table = row_picker.table_of(result, output)
        results.show_warnings(result)
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.toggle("What if", key="imagining"):
                st.rerun()
            what_if.offer_new_rows(result)
            steps, name = row_picker.filter_controls(table.frame)
        frame = None
        with text.errors_shown(gently=True):
            frame = row_picker.filtered(result, table.frame, steps, name)
    with right:  # first, since a long table takes a while to send again
        row = state.row(result)
        if charts.draw(plots.waterfall(result, row, output), "waterfall", selects="feature"):
            st.switch_page(shell.page_named("coalitions"))
        text.say(findings.of_row(result, row, output))
        st.caption("Click a bar to see where its number comes from.")
    if frame is not None:
        with left:
            height = TABLE_HEIGHT - WARNING_HEIGHT * bool(result.warnings)
            row_picker.pick_row(result, table, frame, name, height)
    state.write_address()


shell.serve(show)
