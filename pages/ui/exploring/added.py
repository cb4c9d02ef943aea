"""The comparisons that the visitor has added to the report. The address holds them."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from pages.ui.shared import browser, drafts, state, text
from shapley_core import ShapleyError
from shapley_core.explanation import Explanation
from shapley_core.followups.comparing import compare, with_drift
from shapley_core.presentation.side_choice import SideChoice, table_behind
from shapley_core.presentation.two_sides import Comparison

KEY = "report"


def has(choice: SideChoice) -> bool:
    return choice.to_text() in state.kept(KEY).splitlines()


def switch(choice: SideChoice) -> None:
    """Adds the comparison, or takes it out."""
    others = [line for line in state.kept(KEY).splitlines() if line != choice.to_text()]
    state.keep(KEY, "\n".join(others if has(choice) else [*others, choice.to_text()]))


def comparisons(result: Explanation) -> Callable[[], list[Comparison]]:
    """A function that works them out, and needs no session. Any that cannot be are taken out."""
    if not (lines := state.kept(KEY).splitlines()):
        return list
    table, queue, choices = table_for_sides(result), state.queue(), []
    for line in lines:
        try:
            choices.append(SideChoice.from_text(line).checked(result, table))
        except ShapleyError as error:
            st.toast(
                text.literal(f"A comparison was taken out of the report. {error}"), duration="long"
            )
    state.keep(KEY, "\n".join(choice.to_text() for choice in choices))

    def work() -> list[Comparison]:
        with queue.turn(lambda _: None, quick=True):
            return [with_drift(result, each, compare(result, each, table)) for each in choices]

    return work


def table_for_sides(result: Explanation) -> pd.DataFrame:
    """The run's rows and, for the visitor who uploaded them, the columns that the run did not keep.

    Those are read from the draft in memory each time. They never reach the run, or anyone else.
    """
    table, run = table_behind(result), state.current_run()
    if not run or table is not result.request.table:
        return table
    draft = drafts.on_server().reopen(browser.owner(), run)
    upload = None if draft.content is None else draft.read().table
    if upload is None or not upload.index.equals(table.index):
        return table
    return pd.concat([table, upload.drop(columns=table.columns, errors="ignore")], axis=1)
