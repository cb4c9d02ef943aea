"""Editing a row filter, which the address holds."""

from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from pages.ui.shared import state, text
from pages.ui.shared.widgets import edit_cell, showing
from shapley_core import ShapleyError
from shapley_core.data.columns import kind_of, levels_of
from shapley_core.explanation import Explanation
from shapley_core.presentation import rows_table as rows
from shapley_core.presentation.row_filter import Condition, RowFilter

MOST_LEVELS = 1_000


def edit_filter(
    result: Explanation, output: int, key: str = "filter", label: str = "Filter"
) -> RowFilter:
    """A button that opens the editor. Pages that give the same `key` share one filter."""
    row_filter = _checked(result, output, key)
    count, own = len(row_filter.conditions), f"{key}-{state.token()}"
    with st.popover(
        f"{label} ({count})" if count else label,
        icon=":material/filter_list:",
        type="primary" if count else "secondary",
        key=own,
    ):
        conditions = {condition.column: condition for condition in row_filter.conditions}
        table, shown = rows.rows_table(result, output), result.request.shown
        names = sorted(conditions | dict.fromkeys(table.frame), key=lambda n: shown(n).casefold())
        name = st.selectbox("Column", names, None, shown, key=f"{own}-column", width=300)
        if name is not None:
            column = rows.column_named(result, output, name)
            new = Condition(name, clock=table.clocks.get(name) or None)
            _edit(conditions.get(name, new), column, key, f"{own}-{name}")
        st.caption("Choose another column to add a condition.", width=300)
    return row_filter


def show_conditions(row_filter: RowFilter, key: str = "filter") -> None:
    """Each condition in words, as a button that removes it."""
    if not (row_filter and (run := state.current_run())):
        return
    with st.container(horizontal=True, gap="xsmall", width="content"):
        for condition in row_filter.conditions:
            st.button(
                text.literal(condition.in_words(run.request.shown)),
                key=f"{key}-remove-{condition.column}",
                icon=":material/close:",
                icon_position="right",
                wrap=True,
                on_click=_change,
                args=(key, Condition(condition.column)),
            )


def _checked(result: Explanation, output: int, key: str) -> RowFilter:
    """The address's filter, removed if it was cut short or comes from another table."""
    try:
        row_filter = RowFilter.from_text(state.kept(key))
        row_filter.mask(result, output)
    except ShapleyError as error:
        state.keep(key, "")
        st.toast(text.literal(f"The filter was removed. {error}"), duration="long")
        return RowFilter()
    return row_filter


def _change(key: str, condition: Condition) -> None:
    state.keep(key, RowFilter.from_text(state.kept(key)).with_condition(condition).to_text())


def _edit(condition: Condition, column: pd.Series, key: str, own: str) -> None:
    def change(field: str, value: Any) -> None:
        nonlocal condition  # two fields can change in one go
        value = tuple(value) if field == "levels" else value
        new: dict[str, Any] = {field: str(value) if isinstance(value, date) else value}
        condition = replace(condition, **new)
        _change(key, condition)

    if kind_of(column) == "category":
        levels = list(dict.fromkeys([*levels_of(column)[:MOST_LEVELS], *condition.levels]))
        chosen = showing(f"{own}-levels", list(condition.levels), partial(change, "levels"))
        st.multiselect("Is one of", levels, width=300, **chosen)
    else:
        for label, field, end in (("From", "low", condition.low), ("To", "high", condition.high)):
            value = date.fromisoformat(end) if isinstance(end, str) else end
            on_change, clock = partial(change, field), condition.clock
            edit_cell(label, f"{own}-{field}", value, on_change, column=column, clock=clock)
    if column.hasnans or condition.blank:
        label = "Or is blank" if replace(condition, blank=False) else "Is blank"
        st.checkbox(label, **showing(f"{own}-blank", condition.blank, partial(change, "blank")))
