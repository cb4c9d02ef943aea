"""The next questions about a finished run, answered by replaying its models."""

from shapley_core.followups.fixed_model import fixed_model_values
from shapley_core.followups.noise import with_noise_floor
from shapley_core.followups.partial import partial_dependence
from shapley_core.followups.rows import contributions, row_game, what_if

__all__ = [
    "contributions",
    "fixed_model_values",
    "partial_dependence",
    "row_game",
    "what_if",
    "with_noise_floor",
]
