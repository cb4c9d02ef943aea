"""Every row's values at once."""

import streamlit as st

from pages.ui.exploring import segment
from pages.ui.shared import charts, results, shell, state, text
from pages.ui.shared.widgets import kept_switch
from shapley_core import plots
from shapley_core.presentation import findings

USUAL_FEATURES, MOST_FEATURES = 12, 45


def show() -> None:
    result = results.finished_run("Beeswarm", row=True)
    row, output, most = state.row(result), state.output(result), USUAL_FEATURES
    part = segment.chosen(result, output)
    left, right = st.columns([3, 1], gap="medium")
    with right:
        st.caption("Each dot is a row. Further right, the feature raises it more. Click one.")
        st.subheader(text.literal(findings.row_name(result, row)), anchor=False)
        text.say(findings.of_row(result, row, output))
        if part.place_of(row) is None:
            st.caption("The filter leaves this row out.")
        st.page_link(shell.page_named("explore"), label="See its waterfall")
        if len(result.feature_names) > most and kept_switch("More features", "more"):
            most = MOST_FEATURES
    with left:
        figure = plots.beeswarm(part.result, output, row=part.place_of(row), max_display=most)
        charts.draw(figure, "beeswarm", rows=part.rows)


shell.serve(show)
