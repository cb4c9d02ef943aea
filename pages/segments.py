"""Why one segment of the rows differs from another."""

import numpy as np
import streamlit as st

from pages.ui import charts, filter_editor, results, segment, shell, state, text
from shapley_core import followups, plots
from shapley_core.presentation import RowFilter, sides
from shapley_core.runs import Result

FEWEST_ROWS = 3


def show() -> None:
    result = results.finished_run("Segments")
    output = state.output(result)
    left, right = st.columns([2, 3], gap="large")
    with left:
        these, b = choose(result, output, "Why do these rows…", "filter", "Choose rows")
        those, a = choose(result, output, "…differ from", "versus", "Choose others", rest=~b)
        if not these:
            text.inform("Choose some rows, such as one kind of customer, to see why they differ.")
            return
        if min(a.sum(), b.sum()) < FEWEST_ROWS:
            text.inform(f"Each side needs at least {FEWEST_ROWS} rows. Widen the smaller one.")
            return
        segment.warn_if_few(a, b)
        names = "those rows" if those else "the rest", "these rows"
        gap = followups.gap(result, a, b, names=names)
        for name, words in sides.of_gap(gap, output).items():
            st.markdown(f"**{name}:** {text.literal(words)}")
        st.caption(
            "Each bar is how much more a feature adds for these rows than for the others, and its "
            "label compares the two sides. It is what the model relies on, which may be no cause."
        )
    with right:
        charts.draw(plots.waterfall(gap, 0, output), "gap")


def choose(
    result: Result, output: int, title: str, key: str, label: str, rest: np.ndarray | None = None
) -> tuple[RowFilter, np.ndarray]:
    with st.container(border=True, gap="xsmall"):
        st.markdown(f"**{title}**")
        with st.container(horizontal=True, vertical_alignment="center"):
            row_filter = filter_editor.edit_filter(result, output, key, label)
            filter_editor.show_conditions(row_filter, key)
            mask = row_filter.mask(result, output)
            if rest is not None and not row_filter:
                st.markdown("the rest", width="content")
                mask = rest
            if row_filter or (rest is not None and rest.any()):
                segment.show_count(mask)
    return row_filter, mask


shell.serve(show)
