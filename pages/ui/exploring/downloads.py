"""Buttons that make a run's file only once they are pressed."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath
from typing import Any

import pandas as pd
import streamlit as st

from pages.ui.exploring import added
from pages.ui.shared import state
from shapley_core.explanation import Explanation
from shapley_core.export.formats import FORMATS
from shapley_core.export.spreadsheet import to_csv_file

WITH_FINDINGS = ".html", ".xlsx", ".pptx"


def offer_table(
    result: Explanation, name: str, label: str, table: Callable[[], pd.DataFrame], **look: Any
) -> None:
    _button(result, f"{name}.csv", label, lambda: to_csv_file(table()), **look)


def offer(result: Explanation, ending: str, label: str) -> None:
    write = partial(FORMATS[ending], result, state.output(result))
    additions = added.additions(result, ending) if ending in WITH_FINDINGS else dict
    _button(result, f"shapley{ending}", label, lambda: write(**additions()))


def _button(
    result: Explanation, ending: str, label: str, content: Callable[[], bytes], **look: Any
) -> None:
    name = f"{PurePath((result.request.rows_source or result.request.source).name).stem}-{ending}"
    st.download_button(label, content, name, on_click="ignore", icon=":material/download:", **look)
