"""The next questions about a finished run, answered by replaying its models."""

from shapley_core.followups.assessment import intervals
from shapley_core.followups.best_change import actions
from shapley_core.followups.changes import what_if
from shapley_core.followups.decomposition import decompose
from shapley_core.followups.fixed_model import fixed_model_values
from shapley_core.followups.heterogeneity import subgroups
from shapley_core.followups.interactions import interaction
from shapley_core.followups.partial import partial_dependence
from shapley_core.followups.rows import contributions, row_game
from shapley_core.followups.segments import gap
from shapley_core.followups.shifts import drift
from shapley_core.followups.summaries import drivers, quality, reasons

__all__ = [
    "actions",
    "contributions",
    "decompose",
    "drift",
    "drivers",
    "fixed_model_values",
    "gap",
    "interaction",
    "intervals",
    "partial_dependence",
    "quality",
    "reasons",
    "row_game",
    "subgroups",
    "what_if",
]
