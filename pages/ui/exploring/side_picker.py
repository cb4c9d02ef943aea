"""Setting two sides: by one column, or by a filter for each."""

from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.ui.exploring import filter_editor
from pages.ui.shared import state, text
from pages.ui.shared.widgets import kept_choice, showing
from shapley_core.data.columns import kind_of
from shapley_core.data.times import STRETCH
from shapley_core.explanation import Explanation
from shapley_core.followups.replay import remembered
from shapley_core.presentation import splits
from shapley_core.presentation.row_filter import RowFilter
from shapley_core.presentation.side_choice import NOT_KEPT, SideChoice

Places = list[DeltaGenerator]  # where the counts of the reference and of the other side will go


def choose_column(name: str | None) -> None:
    for key in ("these", "those", "period", "swap"):
        state.keep(key, "")
    state.keep("by", name or "")


def pick(result: Explanation, output: int, table: pd.DataFrame) -> tuple[SideChoice, Places]:
    """Draws the controls. The choice has no `these` until the sides are set."""
    names, name = _offered(result, table), state.kept("by")
    if name and name not in names:
        text.inform(NOT_KEPT.format(column=name))
    st.selectbox(
        "Compare by",
        names,
        None,
        format_func=result.request.shown,
        placeholder="A column, such as a group or a date",
        **showing(f"by-{state.token()}", name if name in names else None, choose_column),
    )
    if name in names:
        return _by_column(result, output, table[name])
    these, second = _by_filter(result, output, "Or why do these rows…", "filter", "Choose rows")
    those, first = _by_filter(result, output, "…differ from", "versus", "Choose others")
    if not those:
        first.markdown("the rest", width="content")
    return SideChoice(these, those, output, swapped=bool(state.kept("swap"))), [first, second]


def swap(choice: SideChoice) -> None:
    if choice.names:  # by column, so the two boxes change places
        these, those = state.kept("these"), state.kept("those")
        state.keep("these", those)
        state.keep("those", these)
    else:
        state.keep("swap", "" if choice.swapped else "yes")


def _by_column(result: Explanation, output: int, column: pd.Series) -> tuple[SideChoice, Places]:
    with st.container(border=True, gap="xsmall"):
        if kind_of(column) == "date":
            lengths = {length: length.capitalize() for length in splits.period_lengths(column)}
            split = splits.by_period(column, kept_choice("Period", lengths, "period"))
        else:
            split = splits.by_value(column, result.request.shown(column.name))
        labels = split.chosen(state.kept("those"), state.kept("these"))
        places: Places = []
        for key, title, label in zip(
            ("these", "those"), ("Why does", "differ from"), labels[::-1], strict=True
        ):
            state.keep(key, label)
            with (line := st.container(horizontal=True, vertical_alignment="bottom")):
                shown = showing(f"{key}-{state.token()}", label, partial(_choose_side, key))
                st.selectbox(title, list(split.conditions), **shown)
            places.insert(0, line)
        with st.container(horizontal=True, vertical_alignment="center"):
            among = filter_editor.edit_filter(result, output, label="Narrow both")
            filter_editor.show_conditions(among)
    if column.name not in result.data:
        text.caption(
            f'"{column.name}" is read from your upload, and is not stored with the run. To share '
            "this comparison, add it to the report."
        )
    those, these = (among.with_condition(split.conditions[label]) for label in labels)
    return SideChoice(these, those, output, tuple(split.prefix + label for label in labels)), places


def _choose_side(key: str, label: str) -> None:
    """Choosing what the other box holds swaps the two."""
    if label == state.kept(other := "those" if key == "these" else "these"):
        state.keep(other, state.kept(key))
    state.keep(key, label)


def _by_filter(
    result: Explanation, output: int, title: str, key: str, label: str
) -> tuple[RowFilter, DeltaGenerator]:
    with st.container(border=True, gap="xsmall"):
        st.markdown(f"**{title}**")
        with (line := st.container(horizontal=True, vertical_alignment="center")):
            row_filter = filter_editor.edit_filter(result, output, key, label)
            filter_editor.show_conditions(row_filter, key)
    return row_filter, line


def _offered(result: Explanation, table: pd.DataFrame) -> list[str]:
    """The columns that can set the sides. Each is looked at once."""
    known, settings = _known(result), result.request.settings
    hidden = settings.target, *settings.weight_columns, STRETCH + (settings.series or "")
    for name in table.columns.difference([*known, *hidden]):
        known[name] = splits.can_split(table[name])
    return sorted(filter(known.get, table), key=lambda name: result.request.shown(name).casefold())


@remembered
def _known(_: Explanation) -> dict[str, bool]:
    return {}
