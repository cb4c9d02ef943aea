"""The visitor's run, row, class and feature. The address holds them too, to survive a refresh."""

import re
from contextlib import suppress
from urllib.parse import parse_qsl, urlencode

import pandas as pd
import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from shapley_core import ShapleyError
from shapley_core.explanation import Explanation, Position
from shapley_core.runs.queue import RunQueue, server_queue
from shapley_core.runs.run import Run
from shapley_core.support.files import KEEP_DAYS


def queue() -> RunQueue:
    return server_queue()


def _place() -> dict[str, str]:
    return st.session_state.setdefault("place", {})


def read_address(*, on_data: bool) -> None:
    """On arrival, and after Back or Forward. A click can carry an address that is out of date."""
    queue()
    # The field is private. Without it, only Back and Forward stop restoring the selection.
    went_back = getattr(get_script_run_ctx(), "is_history_navigation", False)
    if "place" not in st.session_state or went_back:
        address = st.query_params.to_dict()
        draft = address.pop("draft", None)
        if on_data:
            st.session_state["draft_id"] = draft
        if "run" in address:
            st.session_state["place"] = address
    st.session_state["on_data"] = on_data


def write_address() -> None:
    """Only Data's address names the open draft."""
    address = dict(_place())
    if st.session_state.get("on_data") and (draft := st.session_state.get("draft_id")):
        address["draft"] = draft
    if st.query_params.to_dict() != address:
        st.query_params.from_dict(address)


def token() -> str | None:
    return _place().get("run")


def current_run() -> Run | None:
    with suppress(ShapleyError):
        return queue().find(token() or "")
    return None


def why_no_run() -> str:
    """For an address whose run cannot be shown."""
    try:
        queue().find(token() or "")
    except ShapleyError as error:
        return f"The run at this address cannot be opened. {error}"
    return (
        "There is no run at this address. It may be mistyped, or the run was deleted, "
        f"as all runs are after {KEEP_DAYS} days."
    )


def open_run(token: str | None, *, same_rows: bool = False) -> None:
    """For the same rows the choices stay. The feature stays by name, as its place can change."""
    choices = _place() if same_rows else {}
    feature = {number: name for name, number in _feature_numbers().items()}.get(kept("feature"))
    st.session_state["place"] = choices | {"run": token} if token else {}
    if kept("feature"):
        keep("feature", _feature_numbers().get(feature or "", ""))
    write_address()


def _feature_numbers() -> dict[str, str]:
    names = run.request.settings.features if (run := current_run()) else {}
    return {name: str(number) for number, name in enumerate(names, 1)}


def open_other_rows(token: str, output: int) -> None:
    """With the same class and feature. The address remembers the choices about the first run."""
    place = _place()
    choices = {key: place[key] for key in place if key not in ("run", "class", "first")}
    first = place.get("first", urlencode(choices))
    open_run(token)
    select("class", output)
    keep("feature", place.get("feature", ""))
    keep("first", first)
    write_address()


def return_to_first(token: str, output: int) -> None:
    st.session_state["place"] = dict(parse_qsl(kept("first"))) | {"run": token}
    select("class", output)


def kept(key: str) -> str:
    """A page's own choice about this run, such as its filter; empty if there is none."""
    return _place().get(key, "")


def keep(key: str, text: str) -> None:
    if text:
        _place()[key] = text
    else:
        _place().pop(key, None)


def select(kind: str, position: int) -> None:
    """The address holds a row's number as the pages show it. Classes and features count from 1."""
    if kind == "row" and (run := current_run()) and run.result:
        _place()[kind] = str(_row_numbers(run.result)[position])
    else:
        _place()[kind] = str(position + 1)


def row(result: Explanation) -> int:
    """The selected row's position. For a number that is not explained, the nearest that is."""
    numbers, asked = _row_numbers(result), _place().get("row", "")
    position = 0
    if re.fullmatch(r"-?[0-9]{1,18}", asked):
        position = int(abs(numbers.to_numpy("int64") - int(asked)).argmin())
    if asked and asked != str(numbers[position]):
        named = f"Row {asked}" if asked.isdecimal() else "That row"
        st.toast(
            f"{named} is not among the explained rows, so this is row {numbers[position]}.",
            duration="long",
        )
    _place()["row"] = str(numbers[position])
    return position


def _row_numbers(result: Explanation) -> pd.Index:
    """Rows whose names are not distinct whole numbers are counted from 1."""
    ids = result.row_ids
    return ids if ids.dtype.kind in "iu" and ids.is_unique else pd.RangeIndex(1, len(ids) + 1)


def output(result: Explanation) -> Position:
    return _position("class", len(result.output_names), result.usual_class)


def feature(result: Explanation) -> Position:
    """At first the strongest, other than the controls."""
    players = (
        at for at in result.ranking(output(result)) if at >= result.lineup.player_slice.start
    )
    chosen = _position("feature", len(result.feature_names), next(players))
    select("feature", chosen)  # or it would change with the class
    return chosen


def _position(kind: str, count: int, default: int) -> Position:
    text = _place().get(kind, "")
    valid = text.isdecimal() and len(text) < 9 and 0 < int(text) <= count
    return Position(int(text) - 1 if valid else default)
