"""Getting a table: the upload, the examples, and the ways to read it."""

from dataclasses import asdict, dataclass, field
from io import BytesIO
from typing import Any
from uuid import uuid4

import pandas as pd
import streamlit as st

from pages.ui import text
from pages.ui.row_picker import column_formats
from shapley_core import ShapleyError
from shapley_core.data import EXAMPLES, kind_of
from shapley_core.reading import COLUMN_TYPES, DATE_ORDERS, read_table, sheet_names
from shapley_core.runs import Request

AUTOMATIC = "Automatic"
PREVIEW_ROWS = 200
SEPARATORS = {",": "comma", ";": "semicolon", "tab": "tab", "|": "vertical bar", "space": "space"}
ENCODINGS = ["utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "gbk", "shift_jis"]


@dataclass(eq=False)
class Upload:
    """A copy of the file, since Streamlit drops an upload on a page switch."""

    name: str
    content: bytes  # empty for a table that a run kept
    settings: dict[str, Any] = field(default_factory=dict)  # to start from
    key: str = field(default_factory=lambda: uuid4().hex)
    options: dict[str, Any] | None = None  # of the last reading
    table: pd.DataFrame | None = None
    error: str = ""
    sheets: list[str] | None = None
    types: dict[str, str] = field(default_factory=dict)

    def file(self) -> BytesIO:
        file = BytesIO(self.content)
        file.name = self.name
        return file

    def read(self, options: dict[str, Any]) -> None:
        if options | {"types": self.types} == self.options:
            return
        try:
            if self.types:  # another separator or header may have renamed the columns
                names = list(read_table(self.file(), **options))
                self.types = {name: kind for name, kind in self.types.items() if name in names}
            self.table, self.error = read_table(self.file(), **options, types=self.types), ""
        except ShapleyError as error:
            self.table, self.error = None, str(error)
        self.options = options | {"types": dict(self.types)}


def reopen(request: Request) -> None:
    """A run's own columns, when its file is no longer at hand."""
    table = request.table.copy(deep=False)
    table.attrs = asdict(request.source)
    forget()
    st.session_state["upload"] = Upload(
        request.source.name, b"", asdict(request.settings), table=table
    )


def current() -> Upload | None:
    return st.session_state.get("upload")


def forget() -> None:
    for key in ("upload", "prepared"):
        st.session_state.pop(key, None)
    st.session_state["uploader"] = uuid4().hex


def choose_file() -> None:
    key = st.session_state.setdefault("uploader", "file")

    def on_change() -> None:
        if file := st.session_state[key]:
            forget()
            st.session_state["upload"] = Upload(file.name, file.getvalue())

    label = "A table as CSV, text, Excel or Parquet, or a saved run"
    st.file_uploader(label, key=key, on_change=on_change)


def choose_example() -> None:
    for place, name in zip(st.columns(len(EXAMPLES)), EXAMPLES, strict=True):
        with place:
            example_button(name, EXAMPLES[name].title)
            st.caption(EXAMPLES[name].about)


def example_button(name: str, label: str) -> bool:
    def load() -> None:
        forget()
        st.session_state["upload"] = Upload(name, EXAMPLES[name].csv(), EXAMPLES[name].settings)

    return st.button(label, on_click=load, width="stretch")


def reading_options(upload: Upload) -> dict[str, Any]:
    if upload.sheets is None:
        upload.sheets = []
        with text.errors_shown():
            upload.sheets = sheet_names(upload.file())

    def kept(name: str, placeholder: str = AUTOMATIC) -> dict[str, Any]:
        return {
            "key": f"{upload.key}-{name}",
            "persist_state": "session",
            "placeholder": placeholder,
        }

    options: dict[str, Any] = {}
    left, middle, right = st.columns(3)
    if upload.sheets:
        options["sheet"] = left.selectbox("Sheet", upload.sheets, None, **kept("sheet"))
    else:
        options["separator"] = left.selectbox(
            "Separator", SEPARATORS, None, SEPARATORS.__getitem__, **kept("separator")
        )
        options["encoding"] = left.selectbox(
            "Encoding", ENCODINGS, None, accept_new_options=True, **kept("encoding")
        )
    options["header_row"] = middle.number_input(
        "Header row", 0, value=None, help="From 1. Enter 0 if there is none.", **kept("header")
    )
    markers = middle.text_input(
        "Missing markers",
        help="Separate several with spaces.",
        **kept("missing", "such as -200"),
    )
    marks = {".": "point: 1.5", ",": "comma: 1,5"}
    options["decimal"] = right.selectbox(
        "Decimal mark", marks, None, marks.__getitem__, **kept("decimal")
    )
    options["date_order"] = right.selectbox("Date order", DATE_ORDERS, None, **kept("dates"))
    return options | {"missing": markers.split()}


def show_table(upload: Upload, table: pd.DataFrame) -> None:
    notes = [note for note in table.attrs["notes"] if note not in table.attrs["doubts"]]
    rows, columns = st.tabs(["Rows", "Column types"])
    with rows:
        head = table.head(PREVIEW_ROWS)
        head.attrs = {}
        formats = column_formats(head)
        st.dataframe(
            head,
            height=min(388, 38 + 35 * len(head)),
            hide_index=True,
            column_config=formats,
            placeholder="",
        )
    with columns:
        _edit_types(upload, table)
    if notes:
        with st.container(height=150 if len(notes) > 5 else "content", border=False, gap=None):
            for note in notes:
                text.caption(note)


def _edit_types(upload: Upload, table: pd.DataFrame) -> None:
    key = f"{upload.key}-types-{upload.options}"

    def on_change() -> None:
        for line, edit in st.session_state[key]["edited_rows"].items():
            upload.types[table.columns[int(line)]] = edit["type"]

    summary = {"column": table.columns, "type": [kind_of(table[name]) for name in table]}
    st.data_editor(
        pd.DataFrame(summary | {"missing": table.isna().sum().to_numpy()}),
        key=key,
        on_change=on_change,
        height=min(388, 38 + 35 * table.shape[1]),
        hide_index=True,
        disabled=["column", "missing"] if upload.content else True,
        column_config={
            "type": st.column_config.SelectboxColumn(options=COLUMN_TYPES, required=True)
        },
    )
    st.caption("Double-click a type to change it: make integer codes a category, say.")
