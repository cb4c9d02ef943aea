"""Why one segment of the rows differs from another."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.ui.exploring import downloads, filter_editor, segment
from pages.ui.shared import charts, progress, results, shell, state, text
from pages.ui.shared.widgets import kept_among, kept_choice
from shapley_core import followups, plots
from shapley_core.explanation import Explanation
from shapley_core.followups.replay import remembered
from shapley_core.presentation import sides
from shapley_core.presentation.row_filter import RowFilter

FEWEST_ROWS = 3
VIEWS = {"why": "Why they differ", "model": "As the model sees it"}


def show() -> None:
    result = results.finished_run("Segments")
    output, view = state.output(result), kept_among(VIEWS, "gap")
    left, right = st.columns([2, 3], gap="large")
    with left:
        these, first = choose(result, output, "Why do these rows…", "filter", "Choose rows")
        those, second = choose(result, output, "…differ from", "versus", "Choose others")
        if not those:
            second.markdown("the rest", width="content")
        if not these:
            text.inform("Choose some rows, such as one kind of customer, to see why they differ.")
            return
    a, b = sides.masks_of(result, output, these, those, explained_only=view == "model")
    for place, mask in ((first, b), (second, a)):
        with place:
            segment.show_count(mask)
    with right:
        kept_choice("View", VIEWS, "gap")
    with left, text.errors_shown(gently=True):
        if min(a.sum(), b.sum()) < FEWEST_ROWS:
            text.inform(f"Each side needs at least {FEWEST_ROWS} rows. Widen the smaller one.")
        elif view == "why":
            show_decomposition(result, output, these, those, right)
        else:
            show_gap(result, output, a, b, sides.names_of(result, these, those), right)


def choose(
    result: Explanation, output: int, title: str, key: str, label: str
) -> tuple[RowFilter, DeltaGenerator]:
    """Draws one side's filter. Returns it with its line of the page, where its count will go."""
    with st.container(border=True, gap="xsmall"):
        st.markdown(f"**{title}**")
        with (line := st.container(horizontal=True, vertical_alignment="center")):
            row_filter = filter_editor.edit_filter(result, output, key, label)
            filter_editor.show_conditions(row_filter, key)
    return row_filter, line


def show_decomposition(
    result: Explanation, output: int, these: RowFilter, those: RowFilter, beside: DeltaGenerator
) -> None:
    swapped = bool(state.kept("swap"))
    with beside, st.spinner("Comparing the two sides…"):
        frame = progress.run_quick(lambda: _decomposition(result, output, these, those, swapped))
    segment.warn_if_few(*frame.attrs["counts"])
    for warning in frame.attrs["warnings"]:
        text.warn(warning)
    show_lines(sides.of_decomposition(frame))
    text.caption(sides.of_method(frame))
    with beside:
        charts.draw_folded(
            lambda most: plots.decomposition(frame, max_display=most),
            "decomposition",
            len(frame) - 1,
        )
        with st.container(horizontal=True):
            st.button(
                "Swap the reference",
                icon=":material/swap_horiz:",
                on_click=state.keep,
                args=("swap", "" if swapped else "yes"),
            )
            table = partial(sides.decomposition_table, frame)
            downloads.offer_table(result, "decomposition", "Download the table", table)


@remembered
def _decomposition(
    result: Explanation, output: int, these: RowFilter, those: RowFilter, swapped: bool
) -> pd.DataFrame:
    a, b = sides.masks_of(result, output, these, those)
    first, second = sides.names_of(result, these, those)
    if swapped:
        a, b, first, second = b, a, second, first
    without = sides.defining_columns(result, these, those)
    return followups.decompose(result, a, b, output, without=without, names=(first, second))


def show_gap(
    result: Explanation,
    output: int,
    a: np.ndarray,
    b: np.ndarray,
    names: tuple[str, str],
    beside: DeltaGenerator,
) -> None:
    segment.warn_if_few(int(a.sum()), int(b.sum()))
    results.find_verdicts(result)
    gap = followups.gap(result, a, b, names=names)
    show_lines(sides.of_gap(gap, output))
    st.caption(
        "Each bar is how much more a feature adds to the predictions on one side than the other. "
        "The column that defines the sides gets a bar too, so this shows what the model relies on, "
        "not why they differ."
    )
    with beside:
        charts.draw_folded(
            lambda most: plots.waterfall(gap, 0, output, max_display=most),
            "gap",
            len(gap.feature_names),
        )


def show_lines(lines: dict[str, str]) -> None:
    for name, words in lines.items():
        st.markdown(f"**{name}:** {text.literal(words)}")


shell.serve(show)
