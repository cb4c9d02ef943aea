"""What a run of other rows opens with: whether the model holds, what shifted, and why."""

import pandas as pd
import streamlit as st

from pages.ui.exploring import comparison
from pages.ui.shared import charts, progress, results, state, text
from pages.ui.shared.widgets import kept_choice, showing
from shapley_core import plots
from shapley_core.explanation import Explanation
from shapley_core.followups.comparing import shifts
from shapley_core.presentation.drift import FEWEST_ROWS, listed_shifts, of_shifts, verdict_of
from shapley_core.presentation.side_choice import SideChoice
from shapley_core.presentation.units import Units

VIEWS = {"changes": "What changed", "rows": "Row by row"}


def is_chosen(result: Explanation) -> bool:
    """Draws the choice, for other rows. An address with a row, or a few rows, opens on those."""
    if result.request.rows is None:
        return False
    if not state.kept("show"):
        wants_rows = state.kept("row") or len(result.data) < FEWEST_ROWS
        state.keep("show", "rows" if wants_rows else "changes")
    return kept_choice("View", VIEWS, "show") == "changes"


def show(result: Explanation, output: int) -> None:
    if not (today := results.by_todays_models(result)):
        return
    with st.spinner("Comparing the two files…"):
        frame = progress.run_quick(lambda: shifts(today, output))
    left, right = st.columns([2, 3], gap="large")
    with left:
        verdict, figures = verdict_of(frame)
        st.subheader(verdict, anchor=False)
        text.say(figures)
        _list_shifts(frame)
    with right:
        _draw_shift(result, frame)
    left, right = st.columns([2, 3], gap="large")
    with right, st.container(horizontal=True, vertical_alignment="center"):
        choice = SideChoice(output=output)
        choice = comparison.with_options(today, choice, totals=today.request.rows_scored)
    with left, text.errors_shown(gently=True):
        what = Units.of(result, output) if today.request.rows_scored else "the predictions"
        st.subheader(text.literal(f"What moved {what}"), anchor=False)
        comparison.show(today, choice, today.data, right)


def _list_shifts(frame: pd.DataFrame) -> None:
    listed, (count, rest) = listed_shifts(frame), of_shifts(frame)
    st.subheader(count, anchor=False)
    if len(listed):
        st.markdown("\n".join(f"- {text.literal(sentence)}" for sentence in listed))
    text.caption(rest)


def _draw_shift(result: Explanation, frame: pd.DataFrame) -> None:
    names = list(frame.index)
    name = state.kept("shift") if state.kept("shift") in names else names[0]
    st.selectbox(
        "Column",
        names,
        format_func=lambda each: (
            result.request.shown(each) + " (shifted)" * bool(frame["shifted"][each])
        ),
        width=300,
        label_visibility="collapsed",
        **showing(f"shift-{state.token()}", name, lambda new: state.keep("shift", new)),
    )
    charts.draw(plots.drift(frame, name), "shift")
