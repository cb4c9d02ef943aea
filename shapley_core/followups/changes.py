"""What if one row were different."""

from collections.abc import Container, Mapping
from dataclasses import replace
from datetime import date, datetime
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_scalar

from shapley_core.data.calendar import date_of, with_calendar
from shapley_core.data.columns import Encoder, tidied
from shapley_core.data.other_rows import respelt
from shapley_core.errors import ShapleyError, unknown
from shapley_core.explanation import Explanation
from shapley_core.followups import replay
from shapley_core.followups.fixed_model import fixed_model_values
from shapley_core.followups.rows import resources_for_one_row
from shapley_core.refit.game import Resources
from shapley_core.refit.solvers import solve
from shapley_core.result_kinds import WhatIf

FIRST = np.array([0])


def what_if(
    result: Explanation, row: int, changes: Mapping[str, Any], *, resources: Resources | None = None
) -> Explanation:
    """One row with some columns changed, explained by the very models that explained it.

    Parameters
    ----------
    result : a finished run.
    row : a position from 0.
    changes : new values by column. None blanks a cell. A date takes its weekday, month and hour
        along, unless they are changed too. One that the table lacks has no effect.

    Returns
    -------
    A one-row result.

    Examples
    --------
    >>> moved = followups.what_if(result, 1, {"area": 200, "district": "harbour"})
    >>> bool(moved.predictions[0, 0] > result.predictions[1, 0])
    True
    """
    if not all(map(is_scalar, changes.values())):
        raise ShapleyError("Each change must be one value, such as a number or a category.")
    result = replay.up_to_date(result, resources=resources)
    named = tuple((str(name), value) for name, value in changes.items())
    return _what_if(result, result.row_index(row), named, resources=resources)


@replay.remembered
def _what_if(
    result: Explanation, row: int, changes: tuple[tuple[str, Any], ...], resources: Resources | None
) -> Explanation:
    before = result.of_rows(np.array([row]))
    cells = dict(changes)
    following = [name for name in calendar_of(result, cells) if name not in cells]
    changed = tuple(dict.fromkeys([*result.changed, *cells, *following]))
    after = replace(before, data=_edited(before, cells, following), kind=WhatIf(changed))
    if result.fixed_model:
        return fixed_model_values(after, 0)
    both = np.vstack([replay.encoded(version, FIRST) for version in (before, after)])
    like = replay.query_rows(before, FIRST).repeat(2)
    job = replay.job_of(result)
    model = replay.tuned_model(result).for_problem(job.problem.with_query(both, like))
    found = next(
        solve(job.values_only(result.plan, model), resources_for_one_row(result, model, resources))
    )
    # As a change from the known values, so that sampling error does not pose as an effect.
    shifts = np.diff(found.values, axis=0)
    return replace(
        after,
        values=before.values + shifts,
        standard_errors=before.standard_errors if found.errors is None else found.errors[1:],
        predictions=before.predictions if np.array_equal(*found.full) else found.full[1:],
    )


def calendar_of(result: Explanation, dates: Container[str]) -> list[str]:
    """The run's weekday, month and hour columns that come from these dates."""
    settings = result.request.settings
    return [n for n in settings.calendar if n in settings.columns and date_of(n) in dates]


def _edited(one_row: Explanation, changes: dict[str, Any], following: list[str]) -> pd.DataFrame:
    """The row with its changes, and the calendar columns in `following` worked out again."""
    edited = one_row.data.drop(columns=one_row.target, errors="ignore")
    table, settings = one_row.request.table, one_row.request.settings
    dates = {name: Encoder.of(table[name]) for name in settings.dates}
    encoders = dates | replay.job_of(one_row).encoders
    for name, value in changes.items():
        if name not in encoders:
            raise unknown("feature column", name, encoders)
        is_day = isinstance(value, date) and not isinstance(value, datetime)
        if is_day and f"{name}: hour" in following and name in edited and edited[name].count():
            value = datetime.combine(value, edited[name].iloc[0].time())  # a day keeps the hour
        edited[name] = tidied(pd.Series([value], edited.index))
        encoders[name](edited[name])  # refuses a category that the models never saw
    dated = with_calendar(edited.drop(columns=following, errors="ignore"), following)
    dated = dated.assign(**respelt(dated[[*changes, *following]], table))
    return dated[[name for name in settings.kept_columns if name in dated]]
