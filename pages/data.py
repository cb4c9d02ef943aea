"""The landing page: from a file to a run."""

import streamlit as st

from pages.ui import choices, results, shell, state, text, upload, visitor
from shapley_core.export import read_run
from shapley_core.presentation import counted
from shapley_core.presentation import run as words
from shapley_core.runs import KEEP_DAYS, Run, wall_seconds


def show() -> None:
    run, chosen = state.current_run(), upload.current()
    if state.token() and not run:
        text.warn(state.why_no_run())
    if chosen and chosen.name.lower().endswith(".zip"):
        upload.forget()
        with text.errors_shown():
            open_new(state.queue().adopt(read_run(chosen.file())))
        welcome(run)
    elif chosen:
        set_up(chosen, run)
    else:
        welcome(run)


def open_new(run: Run) -> None:
    visitor.remember(run.token)
    results.explore(run.token)


def welcome(run: Run | None) -> None:
    with st.container(horizontal_alignment="center"), st.container(width=860):
        st.space("medium")
        st.title("Why did this row get its prediction?", anchor=False)
        st.write(
            "Upload a table, and this retrains a model on every combination of its columns to show "
            "exactly how much each one adds to each row's prediction."
        )
        st.space("xsmall")
        upload.choose_file()
        st.write("Or try an example:")
        upload.choose_example()
        st.space("xsmall")
        show_last_run(run)
        if run:
            st.button("Change that run's settings", on_click=upload.reopen, args=(run.request,))
        st.caption(
            f"Once you press Explain, the chosen columns are kept on this server for {KEEP_DAYS} "
            "days, for anyone with the run's address. You can delete them sooner on Export."
        )


def set_up(chosen: upload.Upload, run: Run | None) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        heading = st.container(gap=None)
        heading.header(text.literal(chosen.name), anchor=False)
        if chosen.content or chosen.table is None:
            with st.popover("Reading options", icon=":material/tune:"), st.container(width=640):
                options = upload.reading_options(chosen)
            with heading, st.spinner("Reading…"):
                chosen.read(options)
        st.button("Another file", on_click=upload.forget, icon=":material/swap_horiz:")
    if (table := chosen.table) is None:
        text.fail(chosen.error)
        return
    heading.markdown(f":gray[{counted(len(table), 'row')}, {counted(table.shape[1], 'column')}]")
    left, right = st.columns([2, 3], gap="large")
    with right:
        upload.show_table(chosen, table)
    with left:
        with text.errors_shown():
            job = choices.choose(chosen, table)
            for caution in job.cautions:
                text.warn(caution)
            pressed = st.button("Explain", type="primary", width="stretch")
            settings, outputs = job.request.settings, job.study.output_names
            st.caption(words.of_plan(job.plan, settings, outputs, wall_seconds(job.plan.seconds)))
            if pressed:
                # A second click can arrive before the browser has left this page.
                again = run and run.is_active and run.request is job.request
                open_new(run if run and again else state.queue().submit(job.request))
        show_last_run(run)


def show_last_run(run: Run | None) -> None:
    if run:
        label = f"Back to your last run, on {run.request.source.name}"
        st.page_link(shell.page_named("explore"), label=text.literal(label))


shell.serve(show)
