"""The next questions about a finished run, answered by replaying its models.

The names in `__all__` are public. The others are for the dashboard.
"""

from shapley_core.followups.changes import what_if
from shapley_core.followups.decomposition import decompose
from shapley_core.followups.fixed_model import equation as equation
from shapley_core.followups.fixed_model import fixed_model_values
from shapley_core.followups.partial import partial_dependence
from shapley_core.followups.references import intervals
from shapley_core.followups.references import with_references as with_references
from shapley_core.followups.references import with_verdicts as with_verdicts
from shapley_core.followups.replay import OUTDATED as OUTDATED
from shapley_core.followups.replay import is_outdated as is_outdated
from shapley_core.followups.replay import remembered as remembered
from shapley_core.followups.replay import up_to_date as up_to_date
from shapley_core.followups.reversals import checked_drivers as checked_drivers
from shapley_core.followups.reversals import reversal_of as reversal_of
from shapley_core.followups.rows import can_list_all as can_list_all
from shapley_core.followups.rows import contributions, row_game
from shapley_core.followups.rows import drift_of as drift_of
from shapley_core.followups.segments import gap
from shapley_core.followups.summaries import drivers, quality, reasons
from shapley_core.followups.trends import level_markers as level_markers

__all__ = [
    "contributions",
    "decompose",
    "drivers",
    "fixed_model_values",
    "gap",
    "intervals",
    "partial_dependence",
    "quality",
    "reasons",
    "row_game",
    "what_if",
]
