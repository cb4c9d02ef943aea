"""The rows to act on, each with its reasons."""

import re
from functools import partial

import numpy as np
import streamlit as st

from pages.ui.exploring import downloads, row_order, segment
from pages.ui.exploring.rows import Listing, browse
from pages.ui.shared import results, shell, state, text
from pages.ui.shared.widgets import kept_choice, kept_switch
from shapley_core.explanation import Explanation
from shapley_core.presentation.ranked_rows import (
    ORDERS,
    RANK,
    Shortlist,
    list_table,
    list_title,
    ranked,
)
from shapley_core.presentation.units import target_name
from shapley_core.support.words import counted, shortened

LONGEST_SUFFIX = 80


def show() -> None:
    whole = results.finished_run("Shortlist")
    output = state.output(whole)
    result, positions, _ = segment.chosen(whole, output)
    with st.container(horizontal=True, vertical_alignment="center"):
        order = kept_choice("Order", ORDERS, "list")
        wanted = only_unknown(result) if order != "wrong" else None
        rows = ranked(result, output, order)
        rows = rows if wanted is None else rows[wanted[rows]]
        st.space("stretch")
        name, label = order + _class_suffix(result, output), f"Download {counted(len(rows), 'row')}"
        table = partial(list_table, result, output, rows)
        downloads.offer_table(result, name, label, table, disabled=not len(rows))
    st.subheader(text.literal(list_title(result, output, order)), anchor=False)
    if len(rows):
        listed = Shortlist(whole, output, positions[rows])
        browse(whole, output, lambda: listing(listed, order), "shortlist")
    else:
        text.inform(
            f'None of these rows has a value for "{target_name(result)}" to be wrong about.'
        )


def _class_suffix(result: Explanation, output: int) -> str:
    name = f" {result.target} {result.output_names[output]}" if result.has_classes else ""
    return re.sub(r"\W+", "-", name)[:LONGEST_SUFFIX]


def only_unknown(result: Explanation) -> np.ndarray | None:
    """A switch for the rows whose target is blank. Returns their mask while it is on."""
    if result.target not in result.data:
        return None
    blank = result.data[result.target].isna().to_numpy()
    if not blank.any() or blank.all():
        return None
    label = f"Only the {counted(int(blank.sum()), 'row')} where {shortened(result.target)} is blank"
    return blank if kept_switch(text.literal(label), "unknown") else None


def listing(listed: Shortlist, order: str) -> Listing:
    """The rows as sorted. Each order has its own sort, so that a new order opens at its top."""
    key = f"{order}-sort"
    name, descending = row_order.sort(listed.result, listed.output, listed.names, key)
    return Listing(
        listed.sorted_by(name or RANK, descending=descending),
        listed.table_of,
        "A reason is one of a row's largest effects.",
        (name or RANK, descending),
        key,
        opens_at_top=True,
    )


shell.serve(show)
