"""Buttons that make a run's file only once they are pressed."""

from pathlib import PurePath

import streamlit as st

from pages.ui import state
from shapley_core.export import FORMATS
from shapley_core.followups.assessment import verdicts
from shapley_core.runs import Result


def file_name(result: Result, ending: str) -> str:
    return f"{PurePath((result.request.rows_source or result.request.source).name).stem}-{ending}"


def offer(result: Result, ending: str, label: str) -> None:
    queue, output = state.queue(), state.output(result)

    def content() -> bytes:
        if ending == ".html":  # a report lists no noise, and finding that out trains models
            with queue.turn(lambda _: None, quick=True):
                verdicts(result)
        return FORMATS[ending](result, output)

    name = file_name(result, f"shapley{ending}")
    st.download_button(label, content, name, on_click="ignore", icon=":material/download:")
