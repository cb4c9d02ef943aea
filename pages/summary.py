"""What drives the target and how good the model is, for someone who reads nothing else."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.ui.exploring import downloads, side_links
from pages.ui.shared import charts, results, shell, state, text
from shapley_core import plots
from shapley_core.explanation import Explanation
from shapley_core.export.summary import (
    LONGEST_NAME,
    MOST_DRIVERS,
    drivers_html,
    priorities_html,
    quality_html,
)
from shapley_core.followups.reversals import checked_drivers
from shapley_core.plots.quality import quality_charts
from shapley_core.presentation.priorities import Priorities
from shapley_core.presentation.run import NOT_CAUSAL
from shapley_core.presentation.units import Units
from shapley_core.support.words import shortened


def show() -> None:
    result = results.finished_run("Summary")
    output = state.output(result)
    with st.container(width=1_280):
        for warning in results.other_warnings(result):
            results.warn(result, warning)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.subheader(text.literal(f"What drives {Units.of(result, output)}"), anchor=False)
            downloads.offer(result, ".html", "Download the report")
        results.find_verdicts(result)
        drivers = show_priorities(result, output)
        with drivers, st.container(gap="xsmall"):
            st.html(drivers_html(result, output))
            offer_stages(result, output)
            side_links.offer(result, output)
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


def show_priorities(result: Explanation, output: int) -> DeltaGenerator:
    """Shows what to fix first, if the features are ratings. Returns the place for the drivers."""
    if not (found := Priorities.of(result, output)):
        return st.container()
    first, drivers = st.tabs(["What to fix first", "The drivers"])
    with first:
        chart, words = st.container(key="halves").columns([5, 3], gap="large")
    with chart:
        charts.draw(plots.priorities(result, output), "priorities")
    words.html(priorities_html(found))
    return drivers


def offer_stages(result: Explanation, output: int) -> None:
    """Offers to credit a feature first, where a driver only stands in for it."""
    behind = dict.fromkeys(d.put_first for d in checked_drivers(result, output, MOST_DRIVERS))
    if not any(behind):
        return
    with st.container(horizontal=True):
        for name in filter(None, behind):
            shown = shortened(result.request.shown(name), LONGEST_NAME)
            if st.button(text.literal(f"Run again with {shown} credited first"), f"first-{name}"):
                results.start(result.request.with_first(name), same_rows=True)


shell.serve(show)
