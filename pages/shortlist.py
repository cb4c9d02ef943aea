"""The rows to act on, each with its reasons."""

import re

import numpy as np
import streamlit as st

from pages.ui import downloads, results, segment, shell, state, text
from pages.ui.rows import Listing, browse
from pages.ui.widgets import kept_choice, kept_switch
from shapley_core.export import to_csv_file
from shapley_core.presentation import (
    ORDERS,
    RowsTable,
    Units,
    counted,
    decimals_for,
    list_table,
    list_title,
    ranked,
    target_name,
)
from shapley_core.runs import Result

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
        st.download_button(
            f"Download {counted(len(rows), 'row')}",
            lambda: to_csv_file(list_table(result, output, rows)),
            downloads.file_name(result, f"{order}{_class_suffix(result, output)}.csv"),
            on_click="ignore",
            icon=":material/download:",
            disabled=not len(rows),
        )
    st.subheader(text.literal(list_title(result, output, order)), anchor=False)
    if len(rows):
        browse(whole, output, lambda: listing(whole, output, positions[rows]), "shortlist")
    else:
        text.inform(
            f'None of these rows has a value for "{target_name(result)}" to be wrong about.'
        )


def _class_suffix(result: Result, output: int) -> str:
    name = f" {result.target} {result.output_names[output]}" if result.has_classes else ""
    return re.sub(r"\W+", "-", name)[:LONGEST_SUFFIX]


def only_unknown(result: Result) -> np.ndarray | None:
    """Rows without a target are often the very ones to be scored."""
    blank = np.isnan(result.actual(0))
    if not blank.any() or blank.all():
        return None
    label = f"Only the {counted(int(blank.sum()), 'row')} without {target_name(result)}"
    return blank if kept_switch(text.literal(label), "unknown") else None


def listing(whole: Result, output: int, order: np.ndarray) -> Listing:
    decimals = (
        1 if whole.has_classes else decimals_for(Units.of(whole, 0).levels(whole.predictions))
    )

    def table_of(rows: np.ndarray) -> RowsTable:
        frame = list_table(whole, output, rows)
        amounts = frame.select_dtypes("number").columns.difference(["row", "ID"])
        return RowsTable(frame, list(amounts), decimals, ["row", "ID"])

    return Listing(order, table_of, "A reason is one of a row's largest effects.")


shell.serve(show)
