"""The rows that the shared filter keeps, always in sight above the charts that show only them."""

from typing import NamedTuple

import numpy as np
import streamlit as st

from pages.ui.exploring import filter_editor
from pages.ui.shared import text
from shapley_core import ShapleyError
from shapley_core.explanation import Explanation
from shapley_core.followups.replay import remembered
from shapley_core.presentation.row_filter import RowFilter
from shapley_core.support.words import counted

FEW_ROWS = 30


class Segment(NamedTuple):
    result: Explanation  # of these rows alone
    rows: np.ndarray  # their positions in the whole result
    is_all: bool

    def place_of(self, row: int) -> int | None:
        place = int(np.searchsorted(self.rows, row))
        return place if row in self.rows[place : place + 1] else None


def chosen(result: Explanation, output: int) -> Segment:
    """Draws the filter with its count. With no row left, it says so and the page stops here."""
    with st.container(horizontal=True, vertical_alignment="center"):
        row_filter = filter_editor.edit_filter(result, output)
        filter_editor.show_conditions(row_filter)
        mask = row_filter.mask(result, output)
        show_count(mask)
    if mask.all():
        return Segment(result, np.arange(len(mask)), True)
    try:
        part = _subset(result, row_filter, output)
    except ShapleyError as error:
        text.inform(str(error))
        st.stop()
    warn_if_few(int(mask.sum()))
    return Segment(part, np.flatnonzero(mask), False)


def show_count(mask: np.ndarray) -> None:
    total = counted(len(mask), "row")
    st.caption(f"All {total}" if mask.all() else f"{mask.sum():,} of {total}", width="content")


def warn_if_few(*counts: int) -> None:
    if (fewest := min(counts)) < FEW_ROWS:
        text.warn(f"A segment of only {counted(fewest, 'row')} says little about others like them.")


@remembered
def _subset(result: Explanation, row_filter: RowFilter, output: int) -> Explanation:
    return result.subset(row_filter.mask(result, output))
