"""The table and waterfall that the browser draws. A click needs no answer from here: the rows near
the view were sent with their waterfalls, and the page is told of the choice afterwards.
"""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import numpy as np
import streamlit as st

from pages.ui.exploring import row_order
from pages.ui.shared import browser, charts, shell, state
from shapley_core.explanation import Explanation
from shapley_core.export.row_browser import ROWS_SCRIPT, ROWS_STYLE, listed_rows, view_of
from shapley_core.plots.waterfall import MOST_BARS
from shapley_core.presentation.rows_table import RowsTable

BLOCK, MOST_BLOCKS = 32, 8  # rows that are sent together, and blocks in one answer
ROWS_AROUND = 15  # the selected one, which are sent unasked


@dataclass(frozen=True, eq=False)
class Listing:
    order: np.ndarray  # the positions of the rows, from first to last
    table_of: Callable[[np.ndarray], RowsTable]  # for any of those
    note: str
    sort: tuple[str, bool]  # as row_order.sort gives it
    sort_key: str = row_order.SORT
    opens_at_top: bool = False  # rather than on the selected row
    variant: str = ""  # whatever else decides the cells, as the browser keeps those that it has


def browse(result: Explanation, output: int, list_rows: Callable[[], Listing], key: str) -> None:
    charts.load_plotly()
    _browse(result, output, list_rows, key)


@st.fragment
@shell.guarded
def _browse(result: Explanation, output: int, list_rows: Callable[[], Listing], key: str) -> None:
    if st.session_state.pop("bar_clicked", False):
        st.switch_page(shell.page_named("dependence" if result.is_fitted else "coalitions"))
    listing, message = list_rows(), st.session_state.get(key, {}).get("message") or {}
    order, row, count = listing.order, state.row(result), len(result.feature_names)
    digest = zlib.crc32(order.tobytes() + listing.variant.encode())
    contents = f"{state.token()} {output} {listing.sort} {digest}"
    if listing.opens_at_top and st.session_state.get("picked") != (contents, row):
        row = int(order[0])
    unfolded = bool(state.kept("bars"))

    def described(rows: np.ndarray) -> list[dict[str, Any]]:
        most = count if unfolded else MOST_BARS
        return listed_rows(result, output, rows, listing.table_of(rows), most)

    table = listing.table_of(np.array([row]))
    names, (name, down) = list(table.frame), listing.sort
    view = view_of(result, output, table) | {
        "id": f"{contents} {unfolded}",
        "count": len(order),
        "block": BLOCK,
        "note": listing.note,
        "format": st.session_state.get("image_format", "PNG").lower(),
        "unfolded": unfolded,
        "names": names,
        "sort": {"column": names.index(name) if name else None, "down": down},
    }
    if count > MOST_BARS:
        view["unfold"] = "Show fewer" if unfolded else f"Show all {count} features"

    place = next(iter(np.flatnonzero(order == row).tolist()), None)
    if message.get("view") == view["id"]:
        blocks = message["blocks"][:MOST_BLOCKS]
    else:
        blocks = {max((place or 0) + side, 0) // BLOCK for side in (-ROWS_AROUND, ROWS_AROUND)}
    starts = [BLOCK * block for block in sorted(blocks) if 0 <= BLOCK * block < len(order)]
    data = {
        "view": view,
        "blocks": [(start, described(order[start : start + BLOCK])) for start in starts],
        "chosen": described(np.array([row]))[0] | {"place": place},
        "heard": message.get("id"),
        "session": st.session_state.setdefault("session", uuid4().hex),
    }
    browser.script("rows", ROWS_SCRIPT, ROWS_STYLE)(
        key=key, data=data, on_message_change=lambda: _on_message(key, contents, listing)
    )
    state.write_address()


def _on_message(key: str, contents: str, listing: Listing) -> None:
    message = st.session_state[key]["message"]
    if "sort" in message and tuple(message["sort"]) != listing.sort:
        name, descending = message["sort"]
        row_order.sort_by(name, listing.sort_key, descending=descending)
    if "unfolded" in message:
        state.keep("bars", "all" if message["unfolded"] else "")
    if "row" in message:
        state.select("row", message["row"])
        st.session_state["picked"] = contents, message["row"]
    if "feature" in message:
        state.select("feature", message["feature"])
        st.session_state["bar_clicked"] = True
