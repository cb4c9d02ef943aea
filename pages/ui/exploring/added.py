"""What the visitor has added to the downloads: comparisons and changes. The address holds them."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from pages.ui.shared import browser, drafts, state, text
from pages.ui.shared.widgets import kept_names
from shapley_core import ShapleyError
from shapley_core.explanation import Explanation
from shapley_core.followups.assessment import verdicts
from shapley_core.followups.best_change import changeable, proposals
from shapley_core.followups.comparing import compare, with_drift
from shapley_core.followups.replay import up_to_date
from shapley_core.presentation.proposals import worth_columns
from shapley_core.presentation.side_choice import SideChoice, table_behind

KEY = "report"


def has(choice: SideChoice) -> bool:
    return choice.to_text() in state.kept(KEY).splitlines()


def switch(choice: SideChoice) -> None:
    """Adds the comparison, or takes it out."""
    others = [line for line in state.kept(KEY).splitlines() if line != choice.to_text()]
    state.keep(KEY, "\n".join(others if has(choice) else [*others, choice.to_text()]))


def additions(result: Explanation, ending: str) -> Callable[[], dict[str, Any]]:
    """A function that works out the keywords for that kind of file, and needs no session."""
    queue, output, (choices, table) = state.queue(), state.output(result), _checked_choices(result)
    names = kept_names(result.request.settings.columns, "change")
    lower, worth = state.kept("goal") != "raise", state.kept("worth")

    def work() -> dict[str, Any]:
        with queue.turn(lambda _: None, quick=True):
            verdicts(result)  # the files list no noise, and finding that out trains models
            compared = [with_drift(result, each, compare(result, each, table)) for each in choices]
            found: dict[str, Any] = {"comparisons": compared}
            if names and ending == ".xlsx" and not result.is_fitted:
                today = up_to_date(result)
                found["proposals"] = proposals(today, changeable(today, names), output, lower=lower)
                found["worth"] = worth if worth in worth_columns(result) else None
        return found

    return work


def _checked_choices(result: Explanation) -> tuple[list[SideChoice], pd.DataFrame]:
    """The comparisons, and the table of their sides. Any that cannot be made are taken out."""
    lines, choices = state.kept(KEY).splitlines(), []
    table = table_for_sides(result) if lines else result.data
    for line in lines:
        try:
            choices.append(SideChoice.from_text(line).checked(result, table))
        except ShapleyError as error:
            message = f"A comparison was taken out of the report. {error}"
            st.toast(text.literal(message), duration="long")
    state.keep(KEY, "\n".join(choice.to_text() for choice in choices))
    return choices, table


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
