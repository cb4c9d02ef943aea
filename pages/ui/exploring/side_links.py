"""Summary's way to Segments, for features with two values."""

import streamlit as st

from pages.ui.exploring import side_picker
from pages.ui.shared import shell, state, text
from shapley_core.explanation import Explanation
from shapley_core.followups.comparing import clear_gaps
from shapley_core.presentation.two_valued import of_clear_gaps, two_valued

MOST_LINKS = 6


def offer(result: Explanation, output: int) -> None:
    """Draws the links. Features whose verdict seems at odds with Segments lead, with a reason."""
    gaps = clear_gaps(result, output)
    if not (names := list(dict.fromkeys([*gaps, *two_valued(result, output)]))):
        return
    if gaps:
        text.caption(of_clear_gaps(result, gaps))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Compare the two sides of", width="content")
        for name in names[:MOST_LINKS]:
            label = text.literal(result.request.shown(name))
            if st.button(
                label, key=f"compare-{name}", icon=":material/difference:", type="tertiary"
            ):
                side_picker.choose_column(name)
                for key in ("filter", "gap"):
                    state.keep(key, "")
                st.switch_page(shell.page_named("segments"))
