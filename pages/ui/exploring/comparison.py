"""A comparison of two sides: its sentences, its figures, and what can be done with it."""

import json
from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.ui.exploring import added, downloads, segment
from pages.ui.shared import charts, progress, state, text
from pages.ui.shared.widgets import kept_names, kept_switch, showing
from shapley_core import plots
from shapley_core.explanation import Explanation
from shapley_core.followups.comparing import compare
from shapley_core.followups.overlap import NoOverlap
from shapley_core.plots.decomposition import telling_bars
from shapley_core.presentation.side_choice import SideChoice, has_totals
from shapley_core.presentation.subgroups import Subgroups
from shapley_core.presentation.two_sides import Comparison


def with_options(result: Explanation, choice: SideChoice, *, totals: bool = True) -> SideChoice:
    """Draws the switch for totals and the columns to leave out, and adds what they say."""
    total = totals and has_totals(result) and kept_switch("Totals", "total")
    columns = result.request.settings.columns
    without = kept_names(columns, "without")
    with st.popover(
        f"Leave out ({len(without)})" if without else "Leave out", type="tertiary", key="leave-out"
    ):
        st.multiselect(
            "Columns not to hold equal",
            columns,
            format_func=result.request.shown,
            width=300,
            help="Such as one that itself follows from the side, as a job's grade may from gender.",
            **showing(f"without-{state.token()}", without, _leave_out),
        )
    return replace(choice, total=total, without=tuple(without))


def show(
    result: Explanation, choice: SideChoice, table: pd.DataFrame, beside: DeltaGenerator
) -> None:
    """Writes the findings here, and draws the figures `beside` them."""
    try:
        with beside, st.spinner("Comparing the two sides…"):
            comparison = progress.run_quick(lambda: compare(result, choice, table))
    except NoOverlap as error:
        text.inform(str(error))
        label = text.literal(f"Leave out {error.column}")
        st.button(label, on_click=_leave_out, args=([*choice.without, error.column],), wrap=True)
        return
    segment.warn_if_few(*comparison.sides.counts)
    show_lines(comparison.lines)
    for warning in comparison.warnings:
        text.warn(warning)
    text.caption(comparison.method)
    _offer_downloads(result, choice, comparison)
    with beside:
        charts.draw_folded(
            lambda most: plots.decomposition(comparison.parts, max_display=most),
            "decomposition",
            len(comparison.sides.features),
            telling_bars(comparison.parts),
        )
        if (found := comparison.subgroups) is not None:
            for at, profile in enumerate(Subgroups.of(found).profiles):
                charts.draw(plots.subgroups(found, profile.column), f"subgroups-{at}")


def show_lines(lines: dict[str, str]) -> None:
    for name, words in lines.items():
        st.markdown(f"**{text.literal(name)}:** {text.literal(words)}")


def _offer_downloads(result: Explanation, choice: SideChoice, comparison: Comparison) -> None:
    with st.container(horizontal=True):
        is_added = added.has(choice)
        st.button(
            "Take out of the report" if is_added else "Add to the report",
            icon=f":material/{'remove' if is_added else 'post_add'}:",
            on_click=added.switch,
            args=(choice,),
        )
        if is_added:
            downloads.offer(result, ".html", "Download the report")
        for name, table in comparison.tables.items():
            label = "Download the table" if name == "decomposition" else f"Download the {name}"
            downloads.offer_table(result, name, label, partial(pd.DataFrame, table))


def _leave_out(names: list[str]) -> None:
    state.keep("without", json.dumps(names, ensure_ascii=False) if names else "")
