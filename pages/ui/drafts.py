"""The visitor's run in the making. Controls only show its choices and hand changes back."""

from collections.abc import Callable
from typing import Any
from uuid import uuid4

import streamlit as st

from pages.ui import text
from shapley_core.runs import Choices, Draft, Run


def current() -> Draft | None:
    return st.session_state.get("draft")


def begin(draft: Draft | None) -> None:
    """Fresh keys keep a control of the last draft from reporting to this one."""
    st.session_state.update(draft=draft, draft_key=uuid4().hex, choices_by_run={})


def key(name: str) -> str:
    return f"{name}-{st.session_state.get('draft_key', '')}"


def note_run(draft: Draft, run: Run) -> None:
    st.session_state["choices_by_run"][run.token] = draft.choices


def reopen(run: Run) -> None:
    """With the whole file if that is still at hand, or else with the columns that the run kept."""
    if (draft := current()) and run.token in st.session_state["choices_by_run"]:
        draft.choices = st.session_state["choices_by_run"][run.token]
        st.session_state["draft_key"] = uuid4().hex
    else:
        begin(Draft.of(run.request))


def control(
    draft: Draft, name: str, value: Any, change: Callable[[Choices, Any], Choices]
) -> dict[str, Any]:
    """The keywords that make a widget show `value`, and apply `change` to a new one."""
    widget = key(name)

    def on_change() -> None:
        draft.choices = change(draft.choices, st.session_state[widget])
        st.session_state[f"{widget}-reported"] = st.session_state[widget]

    # Sending a value straight back would undo an edit that the visitor has made since.
    if st.session_state.pop(f"{widget}-reported", ...) != value:
        st.session_state[widget] = value
    return {"key": widget, "on_change": on_change}


def offer(draft: Draft, label: str, change: Callable[[Choices], Choices]) -> None:
    """A suggestion that one click takes."""

    def take() -> None:
        draft.choices = change(draft.choices)

    st.button(text.literal(label), on_click=take, icon=":material/auto_fix_high:", wrap=True)
