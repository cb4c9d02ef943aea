"""The landing page: from a file to a run."""

from functools import partial

import streamlit as st

from pages.ui.setup import choices, column_list, run_list, upload
from pages.ui.shared import browser, charts, drafts, results, shell, state, text
from shapley_core import ShapleyError
from shapley_core.export.run_file import read_run
from shapley_core.presentation import run as words
from shapley_core.reading.formats.archives import is_run_file
from shapley_core.refit.pace import wall_seconds
from shapley_core.runs.choices import Choices
from shapley_core.runs.draft import Draft
from shapley_core.runs.draft_store import DRAFT_HOURS
from shapley_core.runs.run import Run
from shapley_core.support.files import KEEP_DAYS
from shapley_core.support.words import counted


def show() -> None:
    draft = drafts.current()
    with st.container():
        if state.token() and not state.current_run():
            text.warn(state.why_no_run())
        if drafts.is_lost():
            text.warn(
                "The file at this address is not open any more. An upload is held only for the "
                f"browser that sent it, for up to {DRAFT_HOURS} hours, and not through a restart "
                "of the server. Upload it again, or press Change settings on one of its runs."
            )
        if draft and draft.read_with is None and is_run_file(draft.content or b""):
            drafts.remove(draft)
            with text.errors_shown():
                open_new(state.queue().adopt(read_run(draft.file())))
    if draft := drafts.current():
        set_up(draft)
        run_list.show_files(but=draft)
        run_list.show_runs()
    else:
        welcome()


def open_new(run: Run) -> None:
    browser.remember_run(run.token)
    results.explore(run.token)


def welcome() -> None:
    with st.container(horizontal_alignment="center"), st.container(width=860):
        st.space("small")
        st.title("Why did this row get its prediction?", anchor=False)
        st.write(
            "Upload a table, and this retrains a model on every combination of its columns to show "
            "exactly how much each one adds to each row's prediction."
        )
        st.space("xsmall")
        upload.choose_file()
        st.write("Or try an example:")
        upload.choose_example()
        run_list.show_files()
        run_list.show_runs()
        st.caption(
            "An upload stays in this server's memory, for this browser only, for up to "
            f"{DRAFT_HOURS} hours after its last use. Once you press Explain, the columns that "
            f"the run uses are kept for {KEEP_DAYS} days, for anyone with the run's address. You "
            "can remove a file here, and delete a run on Export."
        )
    charts.load_plotly()  # while a file is being chosen


def set_up(draft: Draft) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        heading = st.container(gap=None, key="heading")
        heading.header(text.literal(draft.name), anchor=False)
        if draft.content is not None:
            with st.popover("Reading options", icon=":material/tune:"), st.container(width=520):
                upload.reading_options(draft)
        st.button("Another file", on_click=drafts.begin, args=(None,), icon=":material/swap_horiz:")
    size = heading.empty()
    with heading, st.spinner("Reading…"):
        table = draft.read().table
    drafts.renew(draft)
    if draft.error:
        text.fail(draft.error)
        return
    size.markdown(f":gray[{counted(len(table), 'row')}, {counted(table.shape[1], 'column')}]")
    left, right = st.container(key="halves").columns([2, 3], gap="large")
    decisions = right.container()
    with right:
        upload.show_table(draft)
    with left:
        # Nothing that changes its height stands above the button, so it never dodges a click.
        with st.container(horizontal=True, vertical_alignment="bottom", key="target-row"):
            choices.choose_target(draft)
            pressed = explain_button()
        # Containers, so that the settings below stay open when something above comes or goes.
        with st.container(gap=None):
            choices.offer_units(draft)
        with st.container(gap="xsmall"):
            column_list.show(draft)
        with (messages := st.container()):
            for marker in draft.idle_markers:
                text.warn(f'The missing marker "{marker}" matches no cell that has a value.')
        with decisions:
            choices.show_decisions(draft)
        choices.choose_label(draft)
        choices.ask_about_rows(draft)
        with st.container():
            choices.offer_groups(draft)
        choices.choose_settings(draft)
        with messages:
            try:
                job = draft.job(on_cluster=bool(state.queue().scheduler))
                if pressed:
                    open_new(draft.start(job, state.queue()))
            except ShapleyError as error:
                text.fail(str(error))
                if pressed:  # a long list can push the message out of sight
                    st.toast(text.literal(error), icon=":material/error:", duration="long")
                    del st.session_state[shell.EXPLAIN_PRESSED]
            else:
                for caution in job.cautions:
                    choices.warn(caution)
                for marker in table.attrs.get("suspect_markers", []):
                    if any(code == marker for _, code, _ in job.request.source.doubted_codes):
                        label = f"Read {marker:g} as a missing value"
                        drafts.offer(label, partial(Choices.with_marker, marker=marker))
                settings, outputs = job.request.settings, list(job.problem.output_names)
                seconds, fast = wall_seconds(job.plan.seconds), job.model.walker is not None
                left.caption(
                    words.of_plan(job.plan, settings, outputs, seconds, is_fast_model=fast)
                )


def explain_button() -> bool:
    """Whether Explain was pressed. A press lasts, as a late edit can end the script that saw it."""
    note = partial(st.session_state.update, {shell.EXPLAIN_PRESSED: drafts.key("")})
    st.button("Explain", key="explain", type="primary", width=130, on_click=note)
    return st.session_state.get(shell.EXPLAIN_PRESSED) == drafts.key("")


shell.serve(show)
