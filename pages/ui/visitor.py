"""What the visitor's browser keeps: its history, and the tokens of the runs that it started."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from shapley_core.runs import KEEP_DAYS

COOKIE, MOST_RUNS = "shapley-runs", 30


@cache
def _script() -> Callable[..., Any]:
    source = Path(__file__).with_name("scripts").joinpath("visitor.js").read_text()
    return st.components.v2.component("visitor", js=source, isolate_styles=False)


def install() -> None:
    data = {"cookie": COOKIE, "started": _started(), "most": MOST_RUNS, "days": KEEP_DAYS}
    _script()(key="unseen-visitor", data=data)


def remember(token: str) -> None:
    st.session_state["started"] = [token, *_started()]


def own_runs() -> list[str]:
    """The newest first. The cookie is as it was when the page was loaded."""
    tokens = [*_started(), *st.context.cookies.get(COOKIE, "").split(".")]
    return list(dict.fromkeys(filter(None, tokens)))[:MOST_RUNS]


def _started() -> list[str]:
    return st.session_state.get("started", [])
