"""Checks a caller's table, target and features, and turns them into a request."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from shapley_core.data.calendar import date_of, derived_among, with_calendar
from shapley_core.data.columns import is_tidy, tidied
from shapley_core.data.notices import notices
from shapley_core.data.other_rows import respelt
from shapley_core.data.outcome import learnt_target, target_in
from shapley_core.data.suggest import suggest_features, suggest_label
from shapley_core.errors import ShapleyError, quoted, unknown
from shapley_core.limits import MAX_COLUMNS, MAX_PLAYERS, MAX_ROWS, MIN_ROWS
from shapley_core.reading.table import File, read_table
from shapley_core.request import CONTROLS, REVISION, Request, Settings, Source
from shapley_core.support.words import counted

Features = Iterable[Any] | Mapping[Any, Any]
ROLES = ("hold_out_by", "time", "weights", "controls", "per")
ONE_COLUMN = ("time", "weights", "per")


def make_request(
    frame: pd.DataFrame,
    target: object,
    features: Features | None = None,
    rows: pd.DataFrame | None = None,
    **settings: Any,
) -> Request:
    several = isinstance(target, Iterable) and not isinstance(target, str)
    table, target, source = _checked_table(frame, "The table"), str(target), source_of(frame)
    if target not in table:
        if several:
            raise ShapleyError(
                "A run takes one target. Give a column's name, and run each in turn."
            )
        raise unknown("column", target, table)
    if table.shape[1] < 2:
        raise ShapleyError("The table has only one column. It needs a target and a feature.")
    roles = _checked_roles(settings, table, target)
    table = with_calendar(table, [*roles["hold_out_by"], *roles["controls"]])
    if features is None:
        free = table.drop(columns=columns_with_roles(**roles))
        features, left_out = suggest_features(free, target, settings.get("revision", REVISION))
        notes = [f'Left out "{name}": {reason}.' for name, reason in left_out.items()]
        if not features:
            raise ShapleyError(f"No usable features; name the ones to use. {' '.join(notes[:4])}")
        source = replace(source, notes=source.notes + notes)
    players = _checked_players(features, table, target, roles["controls"])
    settings["order"] = _checked_order(settings.get("order"), players, roles["controls"])
    chosen = Settings(target, players, **settings | roles)
    table = with_calendar(table, chosen.columns)
    chosen = replace(chosen, calendar=derived_among(table, [*chosen.columns, *chosen.hold_out_by]))
    chosen = replace(chosen, label=suggest_label(table, chosen.kept_columns))
    request = Request(
        table[chosen.kept_columns], chosen, source=source, notices=notices(table, chosen)
    )
    return request if rows is None else with_rows(request, rows)


def with_rows(request: Request, rows: pd.DataFrame) -> Request:
    """The same training, with other rows to explain."""
    table = with_calendar(_checked_table(rows, "The table of new rows"), request.settings.calendar)
    if missing := [name for name in request.settings.columns if name not in table]:
        calendar = request.settings.calendar
        missing = [*dict.fromkeys(date_of(n) or n if n in calendar else n for n in missing)]
        raise ShapleyError(
            f"The new rows lack {counted(len(missing), 'column')}: {quoted(missing)}. "
            "Add them under the same names; their cells may be blank."
        )
    kept = table[[name for name in request.settings.kept_columns if name in table]]
    kept = respelt(kept, request.table)
    _, outputs = learnt_target(request.table, request.settings)
    try:
        truth = target_in(kept, request.settings, outputs)
    except ShapleyError as error:
        raise ShapleyError(f"In the new rows: {error}") from None
    truth = truth[~np.isnan(truth[:, 0])]
    scored = len(truth) >= MIN_ROWS and bool(np.ptp(truth, axis=0).any())
    return replace(request, rows=kept, rows_source=source_of(rows), rows_scored=scored)


def read_new_rows(file: File, table: pd.DataFrame, source: Source) -> pd.DataFrame:
    """A second file, read as the table was. A run's table has no attrs, so they are put back."""
    like = table.copy(deep=False)
    like.attrs = asdict(source)
    return read_table(file, like=like)


def columns_with_roles(
    hold_out_by: Sequence[str],
    time: str | None,
    weights: str | None,
    controls: Sequence[str],
    per: str | None = None,
) -> list[str]:
    """Those not to propose as features. Several columns that mark copies of a row are no ID."""
    identity = hold_out_by if len(hold_out_by) == 1 else []
    return [name for name in dict.fromkeys([*identity, time, weights, per, *controls]) if name]


def grouped(columns: Iterable[str], group_of: Mapping[str, str]) -> dict[str, list[str]]:
    """Features in the order of their first columns. A column outside any group is its own."""
    features: dict[str, list[str]] = {}
    for column in dict.fromkeys([*columns, *group_of]):
        if column in group_of.values() and column not in group_of:
            raise ShapleyError(
                f'The group "{column}" has the name of a column outside it. Rename it.'
            )
        features.setdefault(group_of.get(column, column), []).append(column)
    return features


def source_of(frame: pd.DataFrame) -> Source:
    """What read_table left in the frame's attrs."""
    known = ("name", "options", "notes", "doubts", "decisions")
    return Source(**{key: frame.attrs[key] for key in known if key in frame.attrs})


def _checked_table(frame: pd.DataFrame, what: str) -> pd.DataFrame:
    if not isinstance(frame, pd.DataFrame):
        raise ShapleyError(f"{what} must be a pandas DataFrame; read_table makes one from a file.")
    if len(frame) == 0:
        raise ShapleyError(f"{what} has no rows.")
    if len(frame) > MAX_ROWS or frame.shape[1] > MAX_COLUMNS:
        raise ShapleyError(
            f"{what} is past the limit of {MAX_ROWS:,} rows or {MAX_COLUMNS:,} columns. "
            "Use a part of it."
        )
    table = frame.set_axis([str(name) for name in frame.columns], axis=1)
    table.attrs = {}
    if repeated := _repeated(table.columns):
        raise ShapleyError(f"{what} has several columns named {quoted(repeated)}. Rename them.")
    for name, dtype in table.dtypes.items():
        if not is_tidy(dtype):
            table[name] = tidied(table[name])
    return table


def _checked_roles(settings: dict[str, Any], table: pd.DataFrame, target: str) -> dict[str, Any]:
    given = {role: settings.get(role) for role in ROLES}
    named = {role: [] if columns is None else _names(columns) for role, columns in given.items()}
    for role, columns in named.items():
        if isinstance(given[role], pd.Series) or (role in ONE_COLUMN and len(columns) > 1):
            raise ShapleyError(f"{role} takes a column's name. Put its values in the table.")
        for column in columns:
            if column not in table and (role in ONE_COLUMN or date_of(column) not in table):
                raise unknown("column", column, table)
            if column == target:
                raise ShapleyError(f'The target "{target}" cannot also be given as {role}.')
    if named["per"] and named["per"] == named["weights"]:
        raise ShapleyError(
            f'In a rate per "{named["per"][0]}", rows already count by that column. '
            "Do not give it as the weights too."
        )
    return {
        role: next(iter(columns), None) if role in ONE_COLUMN else [*dict.fromkeys(columns)]
        for role, columns in named.items()
    }


def _checked_players(
    features: Features, table: pd.DataFrame, target: str, controls: list[str]
) -> dict[str, list[str]]:
    if isinstance(features, Mapping):
        groups = [(str(name), _names(columns)) for name, columns in features.items()]
    else:
        groups = [(name, [name]) for name in _names(features)]
    if controls:  # every model has them anyway
        kept = [(name, [c for c in group if c not in controls], group) for name, group in groups]
        groups = [(name, rest) for name, rest, group in kept if rest or not group]
        if CONTROLS in dict(groups):
            raise ShapleyError(f'"{CONTROLS}" stands for the controls. Rename that feature.')
    columns = [column for _, group in groups for column in group]
    if not groups:
        raise ShapleyError("No features are chosen. Pick at least one column besides the target.")
    if empty := [name for name, group in groups if not group]:
        raise ShapleyError(f"The group {quoted(empty)} has no columns. Fill it or remove it.")
    for column in columns:
        if column not in table and date_of(column) not in table:
            raise unknown("column", column, table)
    if target in columns:
        raise ShapleyError(f'The target "{target}" is also among the features. Remove it there.')
    if repeated := _repeated(columns):
        raise ShapleyError(f"{quoted(repeated)} is chosen more than once. Use each column once.")
    if len(groups) > MAX_PLAYERS:
        raise ShapleyError(
            f"{len(groups):,} features are past the limit of {MAX_PLAYERS}. "
            "Drop some, or put related columns in a group, which counts as one."
        )
    return dict(groups)


def _checked_order(
    order: Any, players: dict[str, list[str]], controls: list[str]
) -> list[list[str]]:
    """A lone name is a stage of one. A set has no order, so it could give any values."""
    if isinstance(order, Mapping | Set):
        raise ShapleyError('The stages must be a list, such as [["age"], ["job", "town"]].')
    is_one = isinstance(order, str) or not isinstance(order, Iterable)
    stages = [_names(stage) for stage in ([order] if is_one else order) if stage is not None]
    group_of = {column: name for name, columns in players.items() for column in columns}
    for name in (name for stage in stages for name in stage if name not in players):
        if name in controls:
            raise ShapleyError(f'"{name}" is a control, which comes before every stage already.')
        if name in group_of:
            raise ShapleyError(
                f'"{name}" is in the group "{group_of[name]}", which enters as one. '
                "Give the group a stage instead."
            )
        raise unknown("feature", name, players)
    if repeated := _repeated(name for stage in stages for name in stage):
        raise ShapleyError(f"{quoted(repeated)} is in more than one stage. Give it one.")
    return [stage for stage in stages if stage]


def _names(columns: Any) -> list[str]:
    single = isinstance(columns, str) or not isinstance(columns, Iterable)
    return [str(columns)] if single else [str(column) for column in columns]


def _repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]
