"""The visitor's run, row, class and feature. The address holds them too, to survive a refresh."""

import os
import time

import streamlit as st

from shapley_core.runs import Position, Result, Run, RunQueue, WarmUp, cache_folder, runs_folder

LAG_SECONDS = 0.5


@st.cache_resource(show_spinner=False)
def queue() -> RunQueue:
    scheduler = os.environ.get("SHAPLEY_SCHEDULER") or None
    return RunQueue(runs_folder(), cache_folder(), scheduler, WarmUp().is_ready)


def _place() -> dict[str, str]:
    return st.session_state.setdefault("place", {})


def read_address() -> None:
    """A page switch empties the address; anything else that changes it is the visitor's wish."""
    queue()
    asked = st.query_params.to_dict()
    # A quick second click can arrive with the address as it was before the first.
    written, before, when = st.session_state.get("addresses", ({}, {}, 0))
    lagging = asked == before and time.monotonic() - when < LAG_SECONDS
    if "run" in asked and asked != written and not lagging:
        st.session_state["place"] = asked


def write_address() -> None:
    if st.query_params.to_dict() != _place():
        st.query_params.from_dict(_place())
    if (written := st.session_state.get("addresses", ({},))[0]) != _place():
        st.session_state["addresses"] = dict(_place()), written, time.monotonic()


def token() -> str | None:
    return _place().get("run")


def current_run() -> Run | None:
    return queue().find(_place()["run"]) if token() else None


def open_run(run: Run | None, *, same_rows: bool = False) -> None:
    kept = {key: _place()[key] for key in ("row", "class") if same_rows and key in _place()}
    st.session_state["place"] = {"run": run.token, **kept} if run else {}
    write_address()


def kept(key: str) -> str:
    """A page's own choice about this run, such as its filter; empty if there is none."""
    return _place().get(key, "")


def keep(key: str, text: str) -> None:
    if text:
        _place()[key] = text
    else:
        _place().pop(key, None)


def select(kind: str, position: int) -> None:
    """A row, class or feature. They count from 1 in the address, and from 0 everywhere else."""
    _place()[kind] = str(position + 1)


def row(result: Result) -> int:
    chosen = _position("row", len(result.data), 0)
    select("row", chosen)
    return chosen


def output(result: Result) -> Position:
    """Of many classes, first the one that the first row is given."""
    count = len(result.output_names)
    return _position(
        "class", count, int(result.predictions[0].argmax()) if count > 2 else count - 1
    )


def feature(result: Result) -> Position:
    return _position("feature", len(result.feature_names), result.ranking(output(result))[0])


def _position(kind: str, count: int, default: int) -> Position:
    text = _place().get(kind, "")
    valid = text.isdecimal() and len(text) < 9 and 0 < int(text) <= count
    return Position(int(text) - 1 if valid else default)
