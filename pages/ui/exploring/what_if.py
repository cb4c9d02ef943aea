"""Changing the selected row, or bringing other rows."""

import json
from datetime import date
from typing import Any

import pandas as pd
import streamlit as st

from pages.ui.shared import charts, progress, results, state, text
from pages.ui.shared.widgets import edit_cell, showing
from shapley_core import followups, plots
from shapley_core.data.calendar import with_days
from shapley_core.data.columns import kind_of, level_name, levels_of
from shapley_core.data.source import read_new_rows
from shapley_core.explanation import Explanation
from shapley_core.followups.best_change import combinations_of
from shapley_core.intake import with_rows
from shapley_core.plots.waterfall import share_axis
from shapley_core.presentation import clock, findings
from shapley_core.presentation.proposals import of_clashes
from shapley_core.presentation.units import Units
from shapley_core.refit.job import Job
from shapley_core.request import Request
from shapley_core.support.words import counted, shortened

IN_SIGHT, INPUT_WIDTH = 6, 171  # two fit side by side on a phone
LONGEST_LABEL, USUAL_BARS = 60, 9


def is_open() -> bool:
    return state.kept("view") == "what-if"


def offer_what_if() -> None:
    switch = showing("what-if-switch", is_open(), lambda on: state.keep("view", "what-if" * on))
    st.toggle("What if", **switch)


def show_what_if(result: Explanation, row: int, output: int) -> None:
    dates = [name for name in result.request.settings.dates if name in result.data]
    names = list(dict.fromkeys([*result.ranked_columns(output), *dates]))
    changes = {
        name: _as_input(value, kind_of(result.request.table[name]))
        for name, value in _changes(row).items()
        if name in names
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        offer_what_if()
        st.button(
            "Reset",
            icon=":material/undo:",
            disabled=not changes,
            on_click=lambda: _keep_changes(row, {}),
        )
        if changes:
            text.caption(f"Changed: {', '.join(map(result.request.shown, changes))}")
    calendar = result.request.settings.calendar
    cells = with_days(result.data.iloc[[row]], changes, calendar)
    _show_inputs(result, row, cells[names[:IN_SIGHT]])
    if rest := names[IN_SIGHT:]:
        with st.expander(counted(len(rest), "more column"), type="compact"):
            _show_inputs(result, row, cells[rest])
    with st.container():  # always there, so that the charts keep their place in the page
        following = {name: cells[name].iloc[0] for name in calendar if name in cells}
        for warning in findings.of_unseen_values(result, following | changes):
            text.warn(warning)
        if changes and (warning := _of_combinations(result, cells, changes)):
            text.warn(warning)
    count = len(result.feature_names)
    most = count if state.kept("bars") else USUAL_BARS
    before = plots.waterfall(result, row, output, max_display=most)
    old, new = st.columns(2, gap="medium")
    with new, text.errors_shown(gently=True):
        if not changes:
            text.inform("Change a value above to see the new prediction here.")
        elif changed := progress.run_or_ask(
            "Ask every model again", lambda r: followups.what_if(result, row, changes, resources=r)
        ):
            after = plots.waterfall(changed, 0, output, max_display=most)
            share_axis([before, after], Units.of(result, output))
            charts.draw(after.update_layout(title_text="With your changes"), "what-if")
            text.say(findings.of_change(result, row, changed, output))
    with old:
        charts.draw(before, "waterfall-before")
        charts.offer_unfolding(count, USUAL_BARS)


def _of_combinations(result: Explanation, cells: pd.DataFrame, changes: dict[str, Any]) -> str:
    table = result.request.table
    new = {n: pd.Timestamp(v) if kind_of(table[n]) == "date" else v for n, v in changes.items()}
    clashes = combinations_of(result.request).clashes_in(cells.assign(**new), changes)
    return of_clashes(result.request, clashes)


def offer_new_rows(result: Explanation) -> None:
    with st.popover("Other rows", icon=":material/note_add:"), text.errors_shown():
        st.write("Explain a second file, with the same columns, by models trained on this table.")
        if file := st.file_uploader("Rows to explain", key=f"new-rows-{state.token()}", width=360):
            request = result.request
            request = with_rows(request, read_new_rows(file, request.table, request.source))
            Job(request)  # raises now if these rows cannot be explained
            if st.button("Explain these rows", type="primary"):
                results.start(request)


def _all_changes() -> dict[str, dict[str, Any]]:
    """The cells that were changed, by row. Dates are written as text."""
    try:
        return {row: dict(cells) for row, cells in json.loads(state.kept("changes")).items()}
    except (ValueError, TypeError, AttributeError):  # there are none, or the address is damaged
        return {}


def _changes(row: int) -> dict[str, Any]:
    return _all_changes().get(str(row + 1), {})


def _keep_changes(row: int, changes: dict[str, Any]) -> None:
    rows = {key: own for key, own in (_all_changes() | {str(row + 1): changes}).items() if own}
    state.keep("changes", json.dumps(rows, separators=(",", ":")) if rows else "")


def _show_inputs(result: Explanation, row: int, cells: pd.DataFrame) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for name, cell in cells.items():
            _show_input(result.request, str(name), cell.iloc[0], row)


def _show_input(request: Request, name: str, cell: Any, row: int) -> None:
    column, form, unit = request.table[name], request.clock_of(name), request.unit_of(name)
    kind = kind_of(column)
    was = now = _as_input(cell, kind)
    label = text.literal(shortened(request.shown(name), LONGEST_LABEL) + f" ({unit})" * bool(unit))
    if name in (changes := _changes(row)):
        now = _as_input(changes[name], kind)
        before = shortened(clock.cell(cell, form, unit), LONGEST_LABEL)
        label += f" :violet-badge[was {text.literal(before)}]"

    def on_change(value: Any) -> None:
        others = {other: kept for other, kept in _changes(row).items() if other != name}
        written = str(value) if isinstance(value, date) else value
        _keep_changes(row, others if value == was else others | {name: written})

    key = f"what-if-{state.token()}-{row}-{name}"
    if kind == "category":
        levels, blank = list(dict.fromkeys([*levels_of(column), was, now, None])), "(missing)"
        st.selectbox(
            label,
            levels,
            format_func=lambda level: blank if level is None else level,
            placeholder=blank,
            width=INPUT_WIDTH,
            **showing(key, now, on_change),
        )
    else:
        edit_cell(label, key, now, on_change, column=column, clock=form, width=INPUT_WIDTH)


def _as_input(cell: Any, kind: str) -> Any:
    """A cell as its widget holds it. What an address has damaged is shown as blank."""
    try:
        if pd.isna(cell):
            return None
        if kind == "category":
            return level_name(cell)
        return pd.Timestamp(cell).date() if kind == "date" else float(cell)
    except (ValueError, TypeError):
        return None
