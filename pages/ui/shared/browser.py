"""Scripts for what only the visitor's browser can do or keep."""

import re
import secrets
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

import streamlit as st

from shapley_core.export.row_browser import ZOOM_SCRIPT
from shapley_core.support.files import KEEP_DAYS

RUNS_COOKIE, OWNER_COOKIE, MOST_RUNS = "shapley-runs", "shapley-owner", 30


@cache
def script(name: str, library: str = "", style: str | None = None) -> Callable[..., Any]:
    source = (Path(__file__).parents[1] / "scripts" / f"{name}.js").read_text("utf-8")
    return st.components.v2.component(name, js=library + source, css=style, isolate_styles=False)


def install() -> None:
    """Writes the cookies, tidies the history, and reruns the page after a lost connection."""
    data = {
        "runs": {"cookie": RUNS_COOKIE, "started": _started(), "most": MOST_RUNS},
        "owner": {"cookie": OWNER_COOKIE, "secret": owner()},
        "days": KEEP_DAYS,
    }
    script("visitor")(key="unseen-visitor", data=data, on_reconnected_change=lambda: None)


def owner() -> str:
    """A secret that only this browser has."""
    if "owner" not in st.session_state:
        known = str(st.context.cookies.get(OWNER_COOKIE, ""))
        is_valid = re.fullmatch("[0-9a-f]{32}", known)
        st.session_state["owner"] = known if is_valid else secrets.token_hex(16)
    return st.session_state["owner"]


def remember_run(token: str) -> None:
    st.session_state["started"] = [token, *_started()]


def own_runs() -> list[str]:
    """This browser's runs, newest first. The cookie is as it was when the page was loaded."""
    tokens = [*_started(), *st.context.cookies.get(RUNS_COOKIE, "").split(".")]
    return list(dict.fromkeys(filter(None, tokens)))[:MOST_RUNS]


def _started() -> list[str]:
    return st.session_state.get("started", [])


def width(name: str, enough: int) -> int:
    """The pixels that there are here, up to `enough`. The page runs again if they change."""
    key, widths = f"unseen-width-{name}", st.session_state.setdefault("widths", {})
    if found := st.session_state.get(key, {}).get("width"):
        widths[name] = found  # for the next visit to this page too
    drawn = min(widths.get(name, enough), enough)
    data = {"name": name, "drawn": drawn, "enough": enough}
    script("chart", ZOOM_SCRIPT)(key=key, data=data, on_width_change=lambda: None)
    return drawn


def recall(name: str) -> str | None:
    """What `store` left in this tab, even before a refresh. None until the browser answers."""
    answer = script("tab_storage")(
        key=f"unseen-recall-{name}", data={"name": name, "text": None}, on_found_change=lambda: None
    )
    return (answer.found["text"] or "") if answer.found else None


def store(name: str, text: str) -> None:
    script("tab_storage")(key=f"unseen-store-{name}", data={"name": name, "text": text})


def save_file(name: str, content: bytes) -> None:
    """Downloads a file. Unlike a download button's, it is made late enough for the last edit."""
    data = {"name": name, "text": content.decode(), "press": uuid4().hex}
    script("save_file")(key="unseen-file", data=data)
