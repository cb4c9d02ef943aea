"""Getting a table: the upload, the examples, and the ways to read it."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from pages.ui.shared import drafts, text
from pages.ui.shared.widgets import column_formats, height_for, show_frame
from shapley_core import limits
from shapley_core.data.columns import kind_of
from shapley_core.data.examples import EXAMPLES
from shapley_core.presentation.clock import written
from shapley_core.reading.options import COLUMN_TYPES, DATE_ORDERS
from shapley_core.runs.choices import Choices
from shapley_core.runs.draft import Draft

PREVIEW_ROWS = 200
SEPARATORS = {",": "comma", ";": "semicolon", "tab": "tab", "|": "vertical bar", "space": "space"}
ENCODINGS = ["utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "gbk", "shift_jis"]
DECIMAL_MARKS = {".": "point: 1.5", ",": "comma: 1,5"}


def choose_file() -> None:
    key = drafts.key("file")

    def on_change() -> None:
        if file := st.session_state[key]:  # Streamlit drops an upload on a page switch
            drafts.begin(Draft(file.name, file.getvalue()))

    most = limits.MAX_FILE_BYTES // limits.MEGABYTE
    label = f"A table of up to {most} MB (CSV, Excel, Parquet and more), or a saved run"
    st.file_uploader(label, key=key, on_change=on_change)


def choose_example() -> None:
    for place, name in zip(st.columns(len(EXAMPLES)), EXAMPLES, strict=True):
        with place:
            example_button(name, EXAMPLES[name].title)
            st.caption(EXAMPLES[name].about)


def example_button(name: str, label: str) -> bool:
    def load() -> None:
        example = EXAMPLES[name]
        choices = Choices(target=example.table().columns[-1], settings=example.settings)
        drafts.begin(Draft(name, example.csv(), choices))

    return st.button(label, on_click=load, width="stretch")


def reading_options(draft: Draft) -> None:
    def option(name: str, usual: Any = None, placeholder: str = "Automatic") -> dict[str, Any]:
        def change(choices: Choices, value: Any) -> Choices:
            return choices.with_reading(**{name: value})

        value = draft.choices.reading.get(name, usual)
        return drafts.control(name, value, change) | {"placeholder": placeholder}

    left, right = st.columns(2)
    if sheets := draft.sheets:
        left.selectbox("Sheet", sheets, None, **option("sheet"))
    else:
        left.selectbox("Separator", SEPARATORS, None, SEPARATORS.__getitem__, **option("separator"))
        typed = draft.choices.reading.get("encoding")
        encodings = ENCODINGS if typed in (None, *ENCODINGS) else [*ENCODINGS, typed]
        left.selectbox("Encoding", encodings, None, accept_new_options=True, **option("encoding"))
    header_help = "From 1. Enter 0 if there is none."
    left.number_input("Header row", 0, value=None, help=header_help, **option("header_row"))
    left.number_input(
        "Last year of two digits",
        1100,
        9999,
        value=None,
        help="The latest year that two digits can mean. With 2030, 30 is 2030 and 31 is 1931.",
        **option("last_year"),
    )
    right.selectbox(
        "Decimal mark", DECIMAL_MARKS, None, DECIMAL_MARKS.__getitem__, **option("decimal")
    )
    right.selectbox("Date order", DATE_ORDERS, None, **option("date_order"))
    right.multiselect(
        "Missing markers",
        draft.choices.reading.get("missing", []),
        accept_new_options=True,
        wrap=True,
        help="Type one, such as -200 or not measured, and press Enter.",
        **option("missing", [], "Type one and press Enter"),
    )


def show_table(draft: Draft) -> None:
    table = draft.table
    notes = [note for note in table.attrs["notes"] if note not in table.attrs["doubts"]]
    rows, columns = st.tabs(["Rows", "Column types"])
    with rows:
        head = table.head(PREVIEW_ROWS)
        head.attrs = {}
        for name, form in _clocks(table).items():
            head[name] = head[name].map(partial(written, clock=form), na_action="ignore")
        show_frame(head, 388, column_config=column_formats(head))
    with columns:
        _edit_types(draft)
        for refusal in draft.refused_types:
            text.fail(refusal)
    if notes:
        with st.container(height=150 if len(notes) > 5 else "content", border=False, gap=None):
            for note in notes:
                text.caption(note)


def _clocks(table: pd.DataFrame) -> dict[str, str]:
    forms = table.attrs.get("decisions", {}).get("duration", {})
    return {
        name: form
        for name, form in forms.items()
        if name in table and kind_of(table[name]) == "number"
    }


def _edit_types(draft: Draft) -> None:
    """An editor of the columns' types, made anew after each edit to show how they came out."""
    table, edits = draft.table, st.session_state.get("type_edits", 0)
    key = drafts.key(f"types-{edits}")

    def on_change() -> None:
        for line, edit in st.session_state[key]["edited_rows"].items():
            column = table.columns[int(line)]
            drafts.change(partial(Choices.with_type, column=column, kind=edit["type"]))
        st.session_state["type_edits"] = edits + 1

    clocks = _clocks(table)
    kinds = [clocks.get(name) or kind_of(table[name]) for name in table]
    summary = {"column": table.columns.map(draft.titled), "type": kinds}
    st.data_editor(
        pd.DataFrame(summary | {"missing": table.isna().sum().to_numpy()}),
        key=key,
        on_change=on_change,
        height=height_for(table.shape[1], 388),
        hide_index=True,
        disabled=True if draft.content is None else ["column", "missing"],
        column_config={
            "type": st.column_config.SelectboxColumn(options=COLUMN_TYPES, required=True)
        },
    )
    if draft.content is None:
        st.caption("These are the run's own columns. For other types, upload the file again.")
    else:
        st.caption("Double-click a type to change it: make integer codes a category, say.")
