"""What drives the target and how good the model is, for someone who reads nothing else."""

import streamlit as st

from pages.ui.exploring import downloads
from pages.ui.shared import charts, results, shell, state, text
from shapley_core.explanation import Explanation
from shapley_core.export.summary import MOST_DRIVERS, drivers_html, quality_html
from shapley_core.followups.reversals import checked_drivers
from shapley_core.plots.quality import quality_charts
from shapley_core.presentation.run import NOT_CAUSAL
from shapley_core.presentation.units import Units


def show() -> None:
    result = results.finished_run("Summary")
    output = state.output(result)
    with st.container(width=1_100):
        for warning in results.other_warnings(result):
            results.warn(result, warning)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.subheader(text.literal(f"What drives {Units.of(result, output)}"), anchor=False)
            downloads.offer(result, ".html", "Download the report")
        results.find_verdicts(result)
        st.html(drivers_html(result, output))
        offer_stages(result, output)
        st.subheader("How good is the model?", anchor=False)
        measures, figures = st.container(), quality_charts(result, output)
        places = list(st.columns(2, gap="large"))
        (places.pop(0) if len(figures) == 1 else measures).html(quality_html(result, output))
        for place, name in zip(places, figures, strict=False):
            with place:
                charts.draw(figures[name], name)
        if result.notes:
            with st.expander("Decided for you", type="compact"):
                for note in result.notes:
                    text.caption(note)
        st.caption(NOT_CAUSAL)


def offer_stages(result: Explanation, output: int) -> None:
    """Offers to credit a feature first, where a driver only stands in for it."""
    behind = dict.fromkeys(d.put_first for d in checked_drivers(result, output, MOST_DRIVERS))
    with st.container(horizontal=True):
        for name in filter(None, behind):
            if st.button(text.literal(f"Run again with {name} credited first")):
                results.start(result.request.with_first(name), same_rows=True)


shell.serve(show)
