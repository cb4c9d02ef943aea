"""The rows to act on, each with its reasons, and with its best change if asked."""

import re

import numpy as np
import streamlit as st

from pages.ui.exploring import changes, downloads, row_order, segment
from pages.ui.exploring.rows import Listing, browse
from pages.ui.shared import results, shell, state, text
from pages.ui.shared.widgets import kept_choice, kept_switch
from shapley_core.explanation import Explanation
from shapley_core.presentation.proposals import ASSOCIATIONS
from shapley_core.presentation.ranked_rows import (
    ORDERS,
    RANK,
    Shortlist,
    list_title,
    of_reasons,
    ranked,
)
from shapley_core.presentation.units import target_name
from shapley_core.support.words import counted, shortened

LONGEST_SUFFIX = 80
BY_GAIN = {"gain": "Most to gain"}


def show() -> None:
    whole = results.finished_run("Shortlist")
    output = state.output(whole)
    result, positions, _ = segment.chosen(whole, output)
    with (choices := st.container(horizontal=True)):
        orders = st.container(horizontal=True, width="content", key="orders")
        names = changes.choose_columns(whole, output)
    # Containers that are always there, so that the table keeps its place in the page.
    heading, about = st.container(), st.container()
    with about:
        proposals = changes.best_changes(whole, output, names)
        line = st.container(horizontal=True, vertical_alignment="center")
    with orders:
        order = end = kept_choice("Order", ORDERS | (BY_GAIN if proposals else {}), "list")
        wanted = only_unknown(result) if order != "wrong" else None
    worth = None
    if proposals:
        whole, result = proposals.result, proposals.result.matching(result)
        end = order if order in ORDERS else "highest" if proposals.lower else "lowest"
        with line:
            worth = changes.choose_goal_and_worth(whole)
    rows, title = ranked(result, output, end), list_title(result, output, end)
    rows = positions[rows if wanted is None else rows[wanted[rows]]]
    if proposals and order in BY_GAIN:
        rows, title = proposals.ranked(rows, worth), proposals.title(worth)
    listed = Shortlist(whole, output, rows, end, proposals, worth)
    with choices:
        st.space("stretch")
        offer_download(listed, order)
    heading.subheader(text.literal(title), anchor=False)
    if not len(rows):
        text.inform(
            f'None of these rows has a value for "{target_name(result)}" to be wrong about.'
        )
        return
    if proposals:
        line.caption(text.literal(f"{proposals.overview(rows)} {ASSOCIATIONS}"), width=840)
    browse(whole, output, lambda: listing(listed, order), "shortlist")


def offer_download(listed: Shortlist, order: str) -> None:
    downloads.offer_table(
        listed.result,
        order + _class_suffix(listed.result, listed.output),
        f"Download {counted(len(listed.rows), 'row')}",
        lambda: listed.frame(listed.rows).drop(columns=RANK),
        disabled=not len(listed.rows),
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
        of_reasons(listed.order),
        (name or RANK, descending),
        key,
        opens_at_top=True,
        variant=f"{listed.order} {listed.names} {changes.kept_choices()}",
    )


shell.serve(show)
