"""The visitor's run, row, class and feature. The address holds them too, to survive a refresh."""

import re
from contextlib import suppress
from urllib.parse import parse_qsl, urlencode

import pandas as pd
import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from shapley_core import ShapleyError
from shapley_core.explanation import Explanation, Position
from shapley_core.runs.queue import server_queue
from shapley_core.runs.run import Run
from shapley_core.support.files import KEEP_DAYS

queue = server_queue


def _address() -> dict[str, str]:
    return st.session_state.setdefault("place", {})


def read_address(*, on_data: bool) -> None:
    """Reads the address on arrival and after Back or Forward; a click's can be out of date."""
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
    """Puts the choices in the address. Only Data's names the open draft."""
    address = dict(_address())
    if st.session_state.get("on_data") and (draft := st.session_state.get("draft_id")):
        address["draft"] = draft
    if st.query_params.to_dict() != address:
        st.query_params.from_dict(address)


def token() -> str | None:
    return _address().get("run")


def current_run() -> Run | None:
    with suppress(ShapleyError):
        return queue().find(token() or "")
    return None


def why_no_run() -> str:
    """The reason that the address's run cannot be shown."""
    try:
        queue().find(token() or "")
    except ShapleyError as error:
        return f"The run at this address cannot be opened. {error}"
    return (
        "There is no run at this address. It may be mistyped, or the run was deleted, "
        f"as all runs are after {KEEP_DAYS} days."
    )


def open_run(token: str | None, *, same_rows: bool = False) -> None:
    """Makes it the open run. For the same rows the choices stay, and the feature by its name."""
    choices = _address() if same_rows else {}
    feature = {number: name for name, number in _feature_numbers().items()}.get(kept("feature"))
    st.session_state["place"] = choices | {"run": token} if token else {}
    if kept("feature"):
        keep("feature", _feature_numbers().get(feature or "", ""))
    write_address()


def _feature_numbers() -> dict[str, str]:
    names = run.request.settings.features if (run := current_run()) else {}
    return {name: str(number) for number, name in enumerate(names, 1)}


def open_other_rows(token: str, output: int) -> None:
    """Opens a run of other rows, with this class and feature, and remembers the way back."""
    place = _address()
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
    return _address().get(key, "")


def keep(key: str, text: str) -> None:
    if text:
        _address()[key] = text
    else:
        _address().pop(key, None)


def select(kind: str, position: int) -> None:
    """Selects a row, class or feature. The address holds its number as the pages show it."""
    if kind == "row" and (run := current_run()) and run.result:
        _address()[kind] = str(_row_numbers(run.result)[position])
    else:
        _address()[kind] = str(position + 1)


def row(result: Explanation) -> int:
    """The selected row's position. For a number that is not explained, the nearest that is."""
    numbers, asked = _row_numbers(result), _address().get("row", "")
    position = 0
    if re.fullmatch(r"-?[0-9]{1,18}", asked):
        position = int(abs(numbers.to_numpy("int64") - int(asked)).argmin())
    if asked and asked != str(numbers[position]):
        named = f"Row {asked}" if asked.isdecimal() else "That row"
        st.toast(
            f"{named} is not among the explained rows, so this is row {numbers[position]}.",
            duration="long",
        )
    _address()["row"] = str(numbers[position])
    return position


def _row_numbers(result: Explanation) -> pd.Index:
    """The rows' numbers: their names if those are distinct whole numbers, or else from 1."""
    ids = result.row_ids
    return ids if ids.dtype.kind in "iu" and ids.is_unique else pd.RangeIndex(1, len(ids) + 1)


def output(result: Explanation) -> Position:
    return _position("class", len(result.output_names), result.usual_class)


def feature(result: Explanation) -> Position:
    """The selected feature: at first the strongest, other than the controls."""
    players = (
        at for at in result.ranking(output(result)) if at >= result.lineup.player_slice.start
    )
    chosen = _position("feature", len(result.feature_names), next(players))
    select("feature", chosen)  # or it would change with the class
    return chosen


def _position(kind: str, count: int, default: int) -> Position:
    text = _address().get(kind, "")
    valid = text.isdecimal() and len(text) < 9 and 0 < int(text) <= count
    return Position(int(text) - 1 if valid else default)
