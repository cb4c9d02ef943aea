"""Page set-up and navigation, and the one place where errors become messages."""

import logging
from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from pathlib import Path
from typing import ParamSpec

import streamlit as st

from pages.ui.shared import browser, state
from pages.ui.shared.text import errors_shown

Arguments = ParamSpec("Arguments")

# Menu, title and icon. The main charts and the findings have no menu: they stand in the bar itself.
PAGES = {
    "data": ("", "Data", "upload_file"),
    "explore": ("", "Explore", "waterfall_chart"),
    "importance": ("", "Importance", "leaderboard"),
    "beeswarm": ("", "Beeswarm", "grain"),
    "summary": ("", "Summary", "summarize"),
    "segments": ("", "Segments", "difference"),
    "shortlist": ("", "Shortlist", "checklist"),
    "export": ("", "Export", "download"),
    "dependence": ("More", "Dependence", "show_chart"),
    "coalitions": ("More", "Coalitions", "hub"),
    "compare": ("More", "Compare with SHAP", "compare_arrows"),
    "games": ("More", "Games", "casino"),
}
EXPLAIN_PRESSED = "explain_pressed"
ICON = Path(__file__).with_name("icon.svg")

_navigating = ContextVar("navigating", default=False)


def page_named(name: str) -> st.Page:
    _, title, icon = PAGES[name]
    file = Path(__file__).parents[2] / f"{name}.py"
    return st.Page(file, title=title, icon=f":material/{icon}:", default=name == "data")


def run_app() -> None:
    st.set_page_config("Shapley Dashboard", ICON.read_text(), layout="wide")
    st.logo(ICON.read_text())
    st.html(ICON.with_name("style.css"))
    st.html(ICON.with_name("layout.css"))
    browser.install()
    menus: dict[str, list[st.Page]] = {}
    for name, (menu, *_) in PAGES.items():
        menus.setdefault(menu, []).append(page_named(name))
    current = st.navigation(menus, position="top")
    state.read_address(on_data=current.title == "Data")
    state.write_address()
    if current.title != "Data":
        st.session_state.pop(EXPLAIN_PRESSED, None)
    marker = _navigating.set(True)
    try:
        current.run()
    finally:
        _navigating.reset(marker)
    state.write_address()


def serve(show: Callable[[], None]) -> None:
    """Shows a page. On a cold server, Streamlit runs a linked page without app.py."""
    if _navigating.get():
        guarded(show)()
    else:
        run_app()


def guarded(show: Callable[Arguments, None]) -> Callable[Arguments, None]:
    @wraps(show)
    def attempt(*args: Arguments.args, **named: Arguments.kwargs) -> None:
        try:
            with errors_shown():
                show(*args, **named)
        except Exception:
            logging.getLogger(__name__).exception("A page failed")
            st.error("Something went wrong here. Your run is safe; the server's log says more.")

    return attempt
