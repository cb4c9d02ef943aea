"""The visitor's run in the making. Controls only show its choices and hand changes back."""

from collections.abc import Callable
from typing import Any
from uuid import uuid4

import streamlit as st

from pages.ui.shared import browser, text
from shapley_core.runs.choices import Choices
from shapley_core.runs.draft import Draft
from shapley_core.runs.draft_store import Drafts
from shapley_core.runs.run import Run

WAND = ":material/auto_fix_high:"


@st.cache_resource(show_spinner=False)
def on_server() -> Drafts:
    return Drafts()


def current() -> Draft | None:
    """The draft that the address names, if the server still has it."""
    draft = on_server().find(browser.owner(), st.session_state.get("draft_id") or "")
    if draft is not st.session_state.get("draft"):
        _put_in_session(draft)
    elif draft and draft.choices != (on_screen := st.session_state["choices"]):
        # Another tab has changed it, so this one goes on with a draft of its own.
        on_server().add(browser.owner(), draft := draft.with_choices(on_screen))
        st.session_state.update(draft=draft, draft_id=draft.id)
    return draft


def change(edit: Callable[[Choices], Choices]) -> None:
    if draft := current():
        draft.choices = st.session_state["choices"] = edit(draft.choices)


def is_lost() -> bool:
    return bool(st.session_state.get("draft_id")) and current() is None


def begin(draft: Draft | None) -> None:
    """Opens a draft. The last one stays on the server, for Back and for the list of files."""
    if draft:
        on_server().add(browser.owner(), draft)
    st.session_state["draft_id"] = draft.id if draft else None
    _put_in_session(draft)


def _put_in_session(draft: Draft | None) -> None:
    """Puts the draft in the session, with fresh keys so that no earlier widget reports to it."""
    st.session_state.update(draft=draft, draft_key=uuid4().hex, choices=draft and draft.choices)


def renew(draft: Draft) -> None:
    """Extends the draft's life, and takes up any choices that reading it has made."""
    st.session_state["choices"] = draft.choices
    on_server().renew(browser.owner(), draft)


def uploads() -> list[Draft]:
    return on_server().uploads(browser.owner())


def reopen(run: Run) -> None:
    begin(on_server().reopen(browser.owner(), run))


def remove(draft: Draft) -> None:
    on_server().remove(browser.owner(), draft)
    _close_if_removed()


def forget_run(run: Run) -> None:
    on_server().forget_run(run.token)
    _close_if_removed()


def _close_if_removed() -> None:
    if is_lost():
        begin(None)


def toggle(
    label: str, name: str, is_on: bool, setting: str, on: Any, off: Any, **look: Any
) -> None:
    """A switch between two values of a setting."""
    shown = control(name, is_on, lambda c, new: c.with_settings(**{setting: on if new else off}))
    st.toggle(label, **shown, **look)


def key(name: str) -> str:
    return f"{name}-{st.session_state.get('draft_key', '')}"


def control(name: str, value: Any, edit: Callable[[Choices, Any], Choices]) -> dict[str, Any]:
    """The keywords that make a widget show `value`, and apply `edit` to a new one."""
    widget = key(name)

    def on_change() -> None:
        change(lambda choices: edit(choices, st.session_state[widget]))
        st.session_state[f"{widget}-reported"] = st.session_state[widget]

    # Sending a value straight back would undo an edit that the visitor has made since.
    if st.session_state.pop(f"{widget}-reported", ...) != value:
        st.session_state[widget] = value
    return {"key": widget, "on_change": on_change}


def offer(
    label: str, edit: Callable[[Choices], Choices], about: str = "", icon: str | None = WAND
) -> None:
    """A suggestion that one click takes. `about` tells two with the same label apart."""
    name = key(f"{label} {about}")
    st.button(text.literal(label), name, on_click=change, args=(edit,), icon=icon, wrap=True)
