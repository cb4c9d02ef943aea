"""Buttons that make a run's file only once they are pressed."""

from pathlib import PurePath

import streamlit as st

from pages.ui.shared import state
from shapley_core.explanation import Explanation
from shapley_core.export.formats import FORMATS
from shapley_core.followups.assessment import verdicts


def file_name(result: Explanation, ending: str) -> str:
    return f"{PurePath((result.request.rows_source or result.request.source).name).stem}-{ending}"


def offer(result: Explanation, ending: str, label: str) -> None:
    queue, output = state.queue(), state.output(result)

    def content() -> bytes:
        if ending == ".html":  # a report lists no noise, and finding that out trains models
            with queue.turn(lambda _: None, quick=True):
                verdicts(result)
        return FORMATS[ending](result, output)

    name = file_name(result, f"shapley{ending}")
    st.download_button(label, content, name, on_click="ignore", icon=":material/download:")
