"""A typed table -> the roles of its columns, suggestions and cautions."""

from shapley_core.data.columns import in_order, kind_of, level_name, levels_of
from shapley_core.data.examples import EXAMPLES
from shapley_core.data.intake import grouped, make_request, read_new_rows, with_rows
from shapley_core.data.overlaps import overlapping
from shapley_core.data.suggest import suggest_features

__all__ = [
    "EXAMPLES",
    "grouped",
    "in_order",
    "kind_of",
    "level_name",
    "levels_of",
    "make_request",
    "overlapping",
    "read_new_rows",
    "suggest_features",
    "with_rows",
]
