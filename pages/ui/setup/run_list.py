"""The ways back to the files that this browser uploaded, and the runs that it started."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from html import escape
from typing import Any

import streamlit as st

from pages.ui.shared import browser, drafts, progress, results, shell, state, text
from shapley_core.presentation import numbers
from shapley_core.runs.draft import Draft
from shapley_core.runs.run import State, Summary
from shapley_core.support.words import counted

IN_SIGHT, MOST_NAMED = 5, 6


def show_files(but: Draft | None = None) -> None:
    files = [draft for draft in drafts.uploads() if not but or draft.content != but.content]
    if files:
        st.subheader("Your other files" if but else "Your files", anchor=False)
    _show_list(files, "older file", _show_file)


def _show_list(items: list[Any], older_name: str, show: Callable[[Any], None]) -> None:
    for item in items[:IN_SIGHT]:
        show(item)
    if older := items[IN_SIGHT:]:
        with st.expander(counted(len(older), older_name), type="compact"):
            for item in older:
                show(item)


def _show_file(draft: Draft) -> None:
    with st.container(
        horizontal=True, vertical_alignment="center", border=True, key=f"upload-{draft.id}"
    ):
        st.markdown(
            f"**{text.literal(draft.name)}** :gray[· {_when(draft.created)}]", width="stretch"
        )
        st.button("Continue", key=f"continue-{draft.id}", on_click=drafts.begin, args=(draft,))
        remove = partial(drafts.remove, draft)
        st.button("Remove", key=f"remove-{draft.id}", type="tertiary", on_click=remove)


@st.fragment
@shell.guarded
def show_runs() -> None:
    summaries = ((token, state.queue().summary(token)) for token in browser.own_runs())
    own = {token: summary for token, summary in summaries if summary}
    listed = list(own.values())
    if (run := state.current_run()) and run.token not in own:
        listed.append(run.summary())
        st.subheader("The run at this address", anchor=False)
        _show_run(run.token, listed[-1], listed)
    if own:
        st.subheader("Your runs", anchor=False)
    _show_list(list(own), "older run", lambda token: _show_run(token, own[token], listed))
    if any(summary.is_active for summary in listed):
        browser.script("ticker")(key="unseen-ticker", on_tick_change=lambda: None)


def _show_run(token: str, run: Summary, listed: list[Summary]) -> None:
    file = f"{run.other_file}, trained on {run.file}" if run.other_file else run.file
    features = ", ".join(run.features[:MOST_NAMED])
    if len(run.features) > MOST_NAMED:
        features += ", …"
    details = f"{_when(run.created)} · {run.model} model · {counted(len(run.features), 'feature')}"
    with st.container(
        horizontal=True, vertical_alignment="center", border=True, key=f"run-{token}"
    ):
        with st.container(gap=None):
            st.markdown(
                f"**{text.literal(run.target)}** in {text.literal(file)} :gray[· {_outcome(run)}]"
            )
            text.caption(f"{details}: {features}")
            if marks := run.differences(listed):
                # Markdown's own badge ends at a "]" in a name, whatever escapes it.
                badges = "".join(f"<span>{escape(mark)}</span>" for mark in marks)
                st.html(f'<div class="run-badges">{badges}</div>')
            if active := state.queue().active(token):
                st.progress(active.pace.done if active.pace else 0.0, progress.status(active))
        if st.button("Open", key=f"open-{token}"):
            results.explore(token)
        if not run.is_fitted and st.button(
            "Change settings", key=f"change-{token}", type="tertiary"
        ):
            with text.errors_shown():
                if found := state.queue().find(token):
                    drafts.reopen(found)
                    note = "Change what you like, and press Explain for a new run."
                    if run.other_file:
                        note += " It will explain the first file's own rows."
                    st.toast(note)
                st.rerun()


def _outcome(run: Summary) -> str:
    if run.score is not None:
        return f"{text.literal(run.score_name)} {numbers.score(run.score)}"
    if run.state == State.DONE:
        return "no score"
    return run.state if run.state in (State.CANCELLED, State.FAILED) else "under way"


def _when(moment: float) -> str:
    """The moment, by the visitor's clock."""
    behind = timedelta(minutes=st.context.timezone_offset or 0)
    return f"{datetime.fromtimestamp(moment, UTC) - behind:%d %b, %H:%M}"
