"""Editing a row filter, which the address holds."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from pages.ui.shared import state, text
from pages.ui.shared.widgets import showing
from shapley_core import ShapleyError
from shapley_core.data.clocks import days_of
from shapley_core.data.columns import kind_of, levels_of
from shapley_core.explanation import Explanation
from shapley_core.presentation import rows_table as rows
from shapley_core.presentation.clock import cell
from shapley_core.presentation.row_filter import Condition, RowFilter

MOST_LEVELS = 1_000
FIRST_DAY, LAST_DAY = "1000-01-01", "2999-12-31"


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
        names = list(
            dict.fromkeys([*conditions, *(table := rows.rows_table(result, output)).frame])
        )
        shown = result.request.shown
        names.sort(key=lambda name: shown(name).casefold())
        name = st.selectbox("Column", names, None, shown, key=f"{own}-column", width=300)
        if name is not None:
            column = rows.column_named(result, output, name)
            new = Condition(name, clock=table.clocks.get(name) or None)
            _edit(conditions.get(name, new), column, key, f"{own}-{name}")
        st.caption("Choose another column to add a condition.", width=300)
    return row_filter


def show_conditions(row_filter: RowFilter, key: str = "filter") -> None:
    """Each condition in words, as a button that removes it."""
    if not row_filter:
        return
    with st.container(horizontal=True, gap="xsmall", width="content"):
        for condition in row_filter.conditions:
            st.button(
                text.literal(condition),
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
    def field(name: str, shown: Any, stored: Callable[[Any], Any]) -> dict[str, Any]:
        def on_change(value: Any) -> None:
            nonlocal condition  # two fields can change in one go
            new: dict[str, Any] = {name: None if value is None else stored(value)}
            condition = replace(condition, **new)
            _change(key, condition)

        return showing(f"{own}-{name}", shown, on_change)

    if (kind := kind_of(column)) == "category":
        levels = list(dict.fromkeys([*levels_of(column)[:MOST_LEVELS], *condition.levels]))
        st.multiselect(
            "Is one of", levels, width=300, **field("levels", list(condition.levels), tuple)
        )
    elif clock := condition.clock:
        for label, name, end in (("From", "low", condition.low), ("To", "high", condition.high)):
            typed = "" if end is None else cell(end, clock)
            st.text_input(label, placeholder=clock, **field(name, typed, partial(days_of, clock)))
    else:
        ask: Any = partial(st.number_input, format="%.10g")
        if kind == "date":
            ask = partial(st.date_input, min_value=FIRST_DAY, max_value=LAST_DAY)
        for label, name, end in (("From", "low", condition.low), ("To", "high", condition.high)):
            shown = date.fromisoformat(end) if isinstance(end, str) else end
            ask(label, value=None, **field(name, shown, str if kind == "date" else float))
    if column.hasnans or condition.blank:
        others = replace(condition, blank=False)
        st.checkbox(
            "Or is blank" if others else "Is blank", **field("blank", condition.blank, bool)
        )
