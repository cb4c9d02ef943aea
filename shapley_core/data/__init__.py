"""A typed table -> the roles of its columns, suggestions and cautions."""

from shapley_core.data.association import overlapping
from shapley_core.data.calendar import calendar_columns, with_calendar, with_days
from shapley_core.data.columns import in_order, kind_of, level_name, levels_of
from shapley_core.data.examples import EXAMPLES
from shapley_core.data.inspection import ways_to_hold_out
from shapley_core.data.intake import grouped, make_request, read_new_rows, with_rows
from shapley_core.data.likely_units import likely_exposure, suggests_log

__all__ = [
    "EXAMPLES",
    "calendar_columns",
    "grouped",
    "in_order",
    "kind_of",
    "level_name",
    "levels_of",
    "likely_exposure",
    "make_request",
    "overlapping",
    "read_new_rows",
    "suggests_log",
    "ways_to_hold_out",
    "with_calendar",
    "with_days",
    "with_rows",
]
