"""Numbers and findings in plain words, alike in pages, figures and reports."""

from shapley_core.presentation.numbers import decimals_for, duration, plain
from shapley_core.presentation.run import EVALUATIONS, NOT_CAUSAL, settings_of
from shapley_core.support.words import counted

__all__ = [
    "EVALUATIONS",
    "NOT_CAUSAL",
    "counted",
    "decimals_for",
    "duration",
    "plain",
    "settings_of",
]
