"""The rows to act on, each with its reasons."""

import re

import numpy as np
import streamlit as st

from pages.ui import downloads, results, segment, shell, state, text
from pages.ui.widgets import showing
from shapley_core.export import to_csv_file
from shapley_core.presentation import ORDERS, counted, decimals_for, list_table, list_title, ranked
from shapley_core.runs import Result

SHOWN_ROWS = 200
LONGEST_SUFFIX = 80


def show() -> None:
    whole = results.finished_run("Shortlist")
    output = state.output(whole)
    result, positions, _ = segment.chosen(whole, output)
    with st.container(horizontal=True, vertical_alignment="center"):
        order = state.kept("list") if state.kept("list") in ORDERS else "highest"
        st.segmented_control(
            "Order",
            list(ORDERS),
            format_func=ORDERS.__getitem__,
            required=True,
            label_visibility="collapsed",
            **showing("list-order", order, lambda chosen: state.keep("list", chosen)),
        )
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
        show_list(result, output, rows, positions)
    else:
        text.inform(f'None of these rows has a value for "{result.target}" to be wrong about.')


def _class_suffix(result: Result, output: int) -> str:
    name = f" {result.target} {result.output_names[output]}" if result.has_classes else ""
    return re.sub(r"\W+", "-", name)[:LONGEST_SUFFIX]


def only_unknown(result: Result) -> np.ndarray | None:
    """Rows without a target are often the very ones to be scored."""
    blank, on = np.isnan(result.actual(0)), bool(state.kept("unknown"))
    if not blank.any() or blank.all():
        return None
    st.toggle(
        text.literal(f"Only the {counted(int(blank.sum()), 'row')} without {result.target}"),
        **showing("only-unknown", on, lambda on: state.keep("unknown", "yes" if on else "")),
    )
    return blank if on else None


def show_list(result: Result, output: int, rows: np.ndarray, positions: np.ndarray) -> None:
    table = list_table(result, output, rows[:SHOWN_ROWS])
    decimals = 1 if result.has_classes else decimals_for(result.predictions)
    number = st.column_config.NumberColumn(format=f"%,.{decimals}f")
    numeric = table.select_dtypes("number").columns.difference(["row", "ID"])
    chosen = st.dataframe(
        table,
        key=f"list-{hash((state.token(), output, table.index.to_numpy().tobytes()))}",
        hide_index=True,
        height=min(38 + 35 * len(table), 563),
        column_config=dict.fromkeys(numeric, number),
        placeholder="",
        on_select="rerun",
        selection_mode="single-cell",
        alt="The rows in order, with their reasons",
    )
    first = f"The first {SHOWN_ROWS} rows. " if len(rows) > SHOWN_ROWS else ""
    st.caption(f"{first}A reason is one of a row's largest effects. Click a row for its waterfall.")
    for place, _ in chosen.selection.cells:
        state.select("row", positions[rows[place]])
        st.switch_page(shell.page_named("explore"))


shell.serve(show)
