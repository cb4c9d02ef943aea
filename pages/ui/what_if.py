"""Changing the selected row, or bringing other rows."""

from typing import Any

import pandas as pd
import streamlit as st

from pages.ui import charts, progress, results, state, text
from shapley_core import followups, plots
from shapley_core.data import kind_of, level_name, levels_of, read_new_rows, with_rows
from shapley_core.presentation import counted, findings
from shapley_core.runs import Job, Result

IN_SIGHT = 6


def show_what_if(result: Result, row: int, output: int) -> None:
    names = [name for feature in result.ranking(output) for name in result.columns_of(feature)]
    changes = _inputs(result, row, names[:IN_SIGHT])
    if rest := names[IN_SIGHT:]:
        with st.expander(counted(len(rest), "more column"), type="compact"):
            changes |= _inputs(result, row, rest)
    before, (old, new) = (
        plots.waterfall(result, row, output, max_display=9),
        st.columns(2, gap="medium"),
    )
    with new, text.errors_shown(gently=True):
        if not changes:
            text.inform("Change a value above to see the new prediction here.")
        elif changed := progress.patiently(
            "Ask every model again", lambda r: followups.what_if(result, row, changes, resources=r)
        ):
            after = plots.waterfall(changed, 0, output, max_display=9)
            ends = [*before.layout.xaxis.range, *after.layout.xaxis.range]
            for figure in (before, after):
                figure.update_xaxes(range=[min(ends), max(ends)])
            charts.draw(after.update_layout(title_text="With your changes"), "what-if")
            text.say(findings.of_change(result, row, changed, output))
    with old:
        charts.draw(before, "waterfall-before")


def offer_new_rows(result: Result) -> None:
    with st.popover("Other rows", icon=":material/note_add:"), text.errors_shown():
        st.write("Explain a second file, with the same columns, by models trained on this table.")
        if file := st.file_uploader("Rows to explain", key=f"new-rows-{state.token()}", width=360):
            request = result.request
            request = with_rows(request, read_new_rows(file, request.table, request.source))
            Job(request)
            if st.button("Explain these rows", type="primary"):
                results.start(request)


def _inputs(result: Result, row: int, names: list[str]) -> dict[str, Any]:
    changes = {}
    for start in range(0, len(names), IN_SIGHT):
        for place, name in zip(st.columns(IN_SIGHT), names[start:], strict=False):
            with place:
                key = f"what-if-{state.token()}-{row}-{name}"
                was, now = _input(result.request.table[name], result.data[name].iloc[row], key)
            if now != was:
                changes[name] = now
    return changes


def _input(column: pd.Series, cell: Any, key: str) -> tuple[Any, Any]:
    """The cell as its widget holds it, and the widget's value now."""
    label, blank, kind = text.literal(column.name), pd.isna(cell), kind_of(column)
    kept: dict[str, Any] = {"key": key, "persist_state": "session"}
    if kind == "category":
        level = None if blank else level_name(cell)
        levels = list(dict.fromkeys([*levels_of(column), level, None]))
        shown = {None: "(missing)"}
        return level, st.selectbox(
            label, levels, levels.index(level), lambda v: shown.get(v, v), **kept
        )
    if kind == "date":
        day = None if blank else cell.date()
        return day, st.date_input(label, day, "1000-01-01", "2999-12-31", **kept)
    number = None if blank else float(cell)
    st.session_state.setdefault(key, number)  # only an input without a default can be blanked
    return number, st.number_input(label, value=None, step=_step(column), format="%g", **kept)


def _step(column: pd.Series) -> float:
    some = column.iloc[:1000].dropna().astype(float)
    step = 10.0 ** (int(f"{some.std(ddof=0) or 1:e}".partition("e")[2] or 0) - 1)
    return max(step, 1.0) if (some % 1 == 0).all() else step
