"""Widgets whose values the page owns, since Streamlit forgets a widget that leaves the page."""

import json
from collections.abc import Callable, Collection, Sequence
from datetime import date
from typing import Any

import pandas as pd
import streamlit as st

from pages.ui.shared import state
from shapley_core.data.clocks import days_of
from shapley_core.data.columns import kind_of
from shapley_core.presentation.clock import cell
from shapley_core.presentation.numbers import decimals_for

MOST_LINES_IN_SIGHT = 20
WIDEST_NAME = 26
FIRST_DAY, LAST_DAY = "1000-01-01", "2999-12-31"


def showing(key: str, value: Any, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """The keywords that make a widget show `value`, and hand a new one to `on_change`."""
    # On every run: a browser that missed it once would show the default, and send that back.
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: on_change(st.session_state[key])}


def kept_tabs(names: list[str], key: str) -> Sequence[Any]:
    """Tabs whose open one the address holds under `key`. Only that one need be drawn."""
    numbers = {name: str(at + 1) if at else "" for at, name in enumerate(names)}
    shown = next((name for name in names if numbers[name] == state.kept(key)), names[0])
    return st.tabs(names, **showing(key, shown, lambda name: state.keep(key, numbers[name])))


def kept_choice(label: str, titles: dict[str, str], key: str) -> str:
    """A row of buttons, whose choice the address holds under `key`."""
    chosen = kept_among(titles, key)
    st.segmented_control(
        label,
        list(titles),
        format_func=titles.__getitem__,
        required=True,
        label_visibility="collapsed",
        **showing(f"choice-{key}", chosen, lambda new: state.keep(key, new)),
    )
    return chosen


def kept_among(options: Collection[str], key: str) -> str:
    return state.kept(key) if state.kept(key) in options else next(iter(options))


def kept_option(label: str, options: list[str], key: str, **look: Any) -> str | None:
    """A menu whose choice the address holds. With a `placeholder`, it starts with none."""
    first = None if "placeholder" in look else 0
    usual = None if first is None else options[first]
    chosen = state.kept(key) if state.kept(key) in options else usual
    st.selectbox(
        label, options, first, **look, **showing(key, chosen, lambda new: state.keep(key, new))
    )
    return chosen


def kept_names(options: Collection[str], key: str) -> list[str]:
    """The options that the address lists under `key`, as JSON."""
    try:
        return [name for name in dict.fromkeys(json.loads(state.kept(key))) if name in options]
    except (ValueError, TypeError):  # there are none, or the address is damaged
        return []


def kept_switch(label: str, key: str) -> bool:
    """A switch that the address holds under `key`."""
    on = bool(state.kept(key))
    st.toggle(label, **showing(key, on, lambda on: state.keep(key, "yes" if on else "")))
    return on


def edit_cell(
    label: str,
    key: str,
    value: float | date | None,
    on_change: Callable[[Any], object],
    *,
    column: pd.Series,
    clock: str | None,
    **look: Any,
) -> None:
    """A box for one of a column's numbers, days or times."""
    if clock:
        typed = "" if value is None else cell(value, clock)
        own = showing(key, typed, lambda new: on_change(days_of(clock, new)))
        st.text_input(label, placeholder=clock, **own, **look)
    elif kind_of(column) == "date":
        st.date_input(label, None, FIRST_DAY, LAST_DAY, **showing(key, value, on_change), **look)
    else:
        own = showing(key, value, on_change)
        st.number_input(label, value=None, step=_step(column), format="%.10g", **own, **look)


def _step(column: pd.Series) -> float:
    some = column.iloc[:1000].dropna().astype(float)
    step = 10.0 ** (int(f"{some.std(ddof=0) or 1:e}".partition("e")[2] or 0) - 1)
    return max(step, 1.0) if (some % 1 == 0).all() else step


def edit_table(key: str, table: pd.DataFrame, **options: Any) -> pd.DataFrame:
    """The table after the visitor's edits, for the caller to keep and pass in next time.

    An editor holds only the changes to the table that it began with, so that one is kept for it.
    It also starts anew if any option changes, so none may depend on the edits.
    """
    if key not in st.session_state:
        st.session_state[f"{key}-start"] = table
    start = st.session_state[f"{key}-start"]
    height: Any = "content" if len(start) <= MOST_LINES_IN_SIGHT else 73 + 35 * MOST_LINES_IN_SIGHT
    edited = st.data_editor(
        start, key=key, height=height, hide_index=True, placeholder="", **options
    )
    return edited.reset_index(drop=True)


def show_frame(frame: pd.DataFrame, tallest: int = 318, **options: Any) -> None:
    height = height_for(len(frame), tallest)
    st.dataframe(frame, height=height, hide_index=True, placeholder="", **options)


def height_for(lines: int, tallest: int) -> int:
    return min(38 + 35 * lines, tallest)


def column_formats(frame: pd.DataFrame) -> dict[Any, Any]:
    """Formats that drop a date's midnight, keep a small number's digits and cut long texts."""
    formats: dict[Any, Any] = {}
    for name, column in frame.items():
        known = column.dropna()
        if kind_of(column) == "date" and (known == known.dt.normalize()).all():
            formats[name] = st.column_config.DateColumn(format="YYYY-MM-DD")
        elif column.dtype.kind == "f" and (decimals := decimals_for(known)) > 4:
            formats[name] = st.column_config.NumberColumn(format=f"%.{decimals}f")
        texts = [name, *known.astype("str")] if kind_of(column) == "category" else [name]
        if max(map(len, texts)) > WIDEST_NAME:
            formats[name] = formats.get(name, {}) | {"width": 180}
    return formats
