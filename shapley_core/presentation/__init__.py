"""Numbers and findings in plain words, alike in pages, figures and reports."""

from shapley_core.presentation.numbers import decimals_for, duration, plain
from shapley_core.presentation.row_filter import Condition, RowFilter
from shapley_core.presentation.run import EVALUATIONS, NOT_CAUSAL, settings_of
from shapley_core.support.words import counted, left_to_right

__all__ = [
    "EVALUATIONS",
    "NOT_CAUSAL",
    "Condition",
    "RowFilter",
    "counted",
    "decimals_for",
    "duration",
    "left_to_right",
    "plain",
    "settings_of",
]
