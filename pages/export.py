"""Taking a run away, or deleting it."""

import streamlit as st

from pages.ui.exploring import downloads
from pages.ui.shared import drafts, results, shell, state, text
from shapley_core.data.examples import EXAMPLES
from shapley_core.explanation import Explanation
from shapley_core.export.script import script
from shapley_core.presentation.run import settings_of
from shapley_core.support.files import KEEP_DAYS

DOWNLOADS = {
    ".html": (
        "Report",
        "The summary and rows to click, in one file. It works offline, and prints.",
    ),
    ".pptx": ("Slides", "A finding on each slide, over a chart that you can edit in PowerPoint."),
    ".xlsx": ("Workbook", "The drivers with their actual rates, the shortlist and the values."),
    ".csv": ("Values", "Each row's features, prediction and Shapley values, for a spreadsheet."),
    ".zip": ("Run file", "Everything, with the table. Open it on Data to restore every page."),
}


def show() -> None:
    result = results.finished_run("Export")
    cards = st.container(key="cards")
    *places, images = (card for _ in range(2) for card in cards.columns(3, border=True))
    for place, (ending, (title, about)) in zip(places, DOWNLOADS.items(), strict=True):
        place.subheader(title, anchor=False)
        place.write(about)
        with place:
            downloads.offer(result, ending, f"Download {ending}")
    images.subheader("Charts", anchor=False)
    images.write("Point at any chart and press its camera to save it as:")
    images.segmented_control(
        "Format",
        ["PNG", "SVG"],
        default="PNG",
        required=True,
        key="image_format",
        persist_state="session",
        label_visibility="collapsed",
    )
    left, right = st.container(key="halves").columns(2, gap="large")
    with left:
        show_script(result)
    with right:
        show_run(result)


def show_script(result: Explanation) -> None:
    st.subheader("Repeat it in Python", anchor=False)
    st.code(script(result), wrap_lines=True)
    if (name := result.request.source.name) in EXAMPLES:
        st.download_button(
            "Download the example's table", EXAMPLES[name].csv, name, on_click="ignore"
        )


def show_run(result: Explanation) -> None:
    st.subheader("This run", anchor=False)
    lines = [f":gray[{name}:] {text.literal(value)}" for name, value in settings_of(result).items()]
    st.markdown("  \n".join(lines))
    st.caption(
        f"The server keeps this run and its table for {KEEP_DAYS} days. "
        "Anyone who has this page's address can open it."
    )
    with st.popover("Delete this run", icon=":material/delete:"):
        st.write(
            "This removes the table, the results and the cached predictions, for good. "
            "The uploaded file goes too, unless you made another run from it."
        )
        if st.button("Delete for good", type="primary") and (run := state.current_run()):
            state.queue().delete(run)
            state.open_run(None)
            drafts.forget_run(run)
            st.switch_page(shell.page_named("data"))


shell.serve(show)
