"""The few things that only the browser can do. Each is a script that draws nothing."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

import streamlit as st


@cache
def _script(name: str) -> Callable[..., Any]:
    source = Path(__file__).with_name("scripts").joinpath(f"{name}.js").read_text()
    return st.components.v2.component(name, js=source, isolate_styles=False)


def width(name: str, enough: int) -> int:
    """The pixels that there are here, up to `enough`. The page runs again if they change."""
    key, widths = f"unseen-width-{name}", st.session_state.setdefault("widths", {})
    if found := st.session_state.get(key, {}).get("width"):
        widths[name] = found  # for the next visit to this page too
    drawn = min(widths.get(name, enough), enough)
    _script("width")(key=key, data={"drawn": drawn, "enough": enough}, on_width_change=lambda: None)
    return drawn


def show_row(table: str, position: int, rows: int) -> None:
    """Brings a row into view in the dataframe whose key is `table`."""
    _script("show_row")(key="unseen-row", data={"table": table, "position": position, "rows": rows})


def recall(name: str) -> str | None:
    """What `store` left in this tab, even before a refresh. None until the browser answers."""
    answer = _script("tab_storage")(
        key=f"unseen-recall-{name}", data={"name": name, "text": None}, on_found_change=lambda: None
    )
    return (answer.found["text"] or "") if answer.found else None


def store(name: str, text: str) -> None:
    _script("tab_storage")(key=f"unseen-store-{name}", data={"name": name, "text": text})


def save_file(name: str, content: bytes) -> None:
    """Unlike a download button's, the content is made after the click, so it has the last edit."""
    data = {"name": name, "text": content.decode(), "press": uuid4().hex}
    _script("save_file")(key="unseen-file", data=data)
