"""Numbers and findings in plain words, alike in pages, figures and reports."""

from shapley_core.presentation.model_quality import headline
from shapley_core.presentation.numbers import decimals_for, duration, plain
from shapley_core.presentation.ranked_rows import (
    ORDERS,
    RANK,
    Shortlist,
    list_table,
    list_title,
    ranked,
)
from shapley_core.presentation.row_filter import Condition, RowFilter
from shapley_core.presentation.rows_table import RowsTable
from shapley_core.presentation.run import (
    EVALUATIONS,
    NOT_CAUSAL,
    how_held_out,
    settings_of,
)
from shapley_core.presentation.search import searched
from shapley_core.presentation.units import Units, target_name
from shapley_core.support.words import counted, left_to_right, shortened

__all__ = [
    "EVALUATIONS",
    "NOT_CAUSAL",
    "ORDERS",
    "RANK",
    "Condition",
    "RowFilter",
    "RowsTable",
    "Shortlist",
    "Units",
    "counted",
    "decimals_for",
    "duration",
    "headline",
    "how_held_out",
    "left_to_right",
    "list_table",
    "list_title",
    "plain",
    "ranked",
    "searched",
    "settings_of",
    "shortened",
    "target_name",
]
