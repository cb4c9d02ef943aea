"""Checks a caller's table, target and features, and turns them into a request."""

from collections import Counter
from collections.abc import Iterable, Mapping, Set
from dataclasses import asdict, fields, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from shapley_core.data import wording
from shapley_core.data.calendar import date_of, derived_among, with_calendar
from shapley_core.data.cautions import table_warnings
from shapley_core.data.clocks import with_times_read
from shapley_core.data.columns import is_tidy, kind_of, steps_of, tidied
from shapley_core.data.defaults import Decisions, decide
from shapley_core.data.inspection import Inspection
from shapley_core.data.missing_codes import blanked
from shapley_core.data.naming import labels_of, units_of
from shapley_core.data.other_rows import repeated_rows, respelt
from shapley_core.data.outcome import learnt_target, target_in
from shapley_core.data.personal import names_people, pseudonyms, with_pseudonyms_of
from shapley_core.errors import ShapleyError, quoted, unknown
from shapley_core.limits import MAX_COLUMNS, MAX_PLAYERS, MAX_ROWS, MIN_ROWS
from shapley_core.reading.table import File, read_table
from shapley_core.request import AUTO, CONTROLS, Notice, Request, Settings, Source
from shapley_core.support.words import counted

Features = Iterable[Any] | Mapping[Any, Any]
Blanks = str | Mapping[Any, Any] | None
ROLES = ("hold_out_by", "time", "weights", "controls", "per", "label")
ONE_COLUMN = ("time", "weights", "per", "label")
UNSTATED = dict.fromkeys(("hold_out_by", "weights", "blanks", "label"), AUTO)


def make_request(
    frame: pd.DataFrame,
    target: object,
    features: Features | None = None,
    rows: pd.DataFrame | None = None,
    *,
    groups: Mapping[str, str] | None = None,
    **settings: Any,
) -> Request:
    """The checked request. `groups` puts features, named or proposed, in groups by column."""
    frame = with_times_read(frame, target)
    found = inspect(frame, target, settings.get("blanks", AUTO))
    players = None if features is None else _listed_players(features)
    named = [*(column for _, columns in players or [] for column in columns), *(groups or {})]
    decided = decisions(found, settings, dict.fromkeys(named, True), proposing=features is None)
    if players is None or groups:
        players = list(
            grouped(decided.proposed if players is None else named, groups or {}).items()
        )
    request = request_of(found, decided, players, settings.get("order"), source_of(frame))
    return request if rows is None else with_rows(request, rows)


def inspect(frame: pd.DataFrame, target: object, blanks: Blanks = AUTO) -> Inspection:
    several = isinstance(target, Iterable) and not isinstance(target, str)
    table, target = checked_table(frame, "The table"), str(target)
    if target not in table:
        if several:
            raise ShapleyError(
                "A run takes one target. Give a column's name, and run each in turn."
            )
        raise unknown("column", target, table)
    if table.shape[1] < 2:
        raise ShapleyError("The table has only one column. It needs a target and a feature.")
    return Inspection(table, target, _checked_blanks(blanks, table))


def decisions(
    found: Inspection, settings: Mapping[str, Any], ticks: Mapping[str, bool], *, proposing: bool
) -> Decisions:
    """The defaults for whatever `settings`, which are `explain`'s keywords, leave open."""
    stated = asdict(Settings(found.target, {})) | UNSTATED | dict(settings)
    return decide(found, stated | _checked_roles(stated, found), ticks, proposing=proposing)


def request_of(
    found: Inspection,
    decided: Decisions,
    players: list[tuple[str, list[str]]],
    order: Any,
    source: Source,
) -> Request:
    settings, target = decided.settings, found.table[found.target]
    if len(target) < MIN_ROWS:
        raise ShapleyError(
            f"The table has only {counted(len(target), 'row')}. At least {MIN_ROWS} are needed."
        )
    if not players and not decided.proposed:
        reasons = " ".join(note.text for note in decided.notes[:4])
        raise ShapleyError(f"No usable features; name the ones to use. {reasons}")
    features = _checked_players(players, found.table, found.target, settings["controls"])
    is_scale = settings["task"] == "regression" and kind_of(target) == "category"
    worked_out: dict[str, Any] = {
        "players": features,
        "order": _checked_order(order, features, settings["controls"]),
        "series": next(filter(None, map(found.stretched_by, settings["hold_out_by"])), None),
        "steps": steps_of(target) if is_scale else [],
    }
    worked_out |= {role: next(iter(settings[role]), None) for role in ONE_COLUMN}
    chosen = Settings(**settings | worked_out)
    table = found.with_derived([*chosen.columns, *chosen.role_columns])
    chosen = replace(chosen, calendar=derived_among(table, [*chosen.columns, *chosen.hold_out_by]))
    kept = [
        name for name in dict.fromkeys([*chosen.kept_columns, chosen.series or ""]) if name in table
    ]
    for note in decided.notes:
        unit = note.columns[0] if note.kind == "unit" else None
        if unit and unit != chosen.label and names_people(table[unit]):
            table[unit] = pseudonyms(table[unit])
    return Request(
        table[kept],
        chosen,
        source=source_for_run(source, chosen.blanks, kept),
        notices=table_warnings(found, chosen),
        notes=decided.notes,
    )


def with_rows(request: Request, rows: pd.DataFrame) -> Request:
    """The same training, with other rows to explain."""
    rows = with_times_read(rows, request.settings.target, request)
    table = with_calendar(checked_table(rows, "The table of new rows"), request.settings.calendar)
    if missing := [name for name in request.settings.columns if name not in table]:
        calendar = request.settings.calendar
        missing = [*dict.fromkeys(date_of(n) or n if n in calendar else n for n in missing)]
        raise ShapleyError(
            f"The new rows lack {counted(len(missing), 'column')}: {quoted(missing)}. "
            "Add them under the same names; their cells may be blank."
        )
    kept = table[[name for name in request.settings.kept_columns if name in table]]
    kept = with_pseudonyms_of(request.table, kept, request.settings.hold_out_by)
    kept = respelt(blanked(kept, request.settings.blanks), request.table)
    _, outputs = learnt_target(request.table, request.settings)
    try:
        truth = target_in(kept, request.settings, outputs)
    except ShapleyError as error:
        raise ShapleyError(f"In the new rows: {error}") from None
    repeated = repeated_rows(kept, request) & ~np.isnan(truth[:, 0])
    truth = truth[~np.isnan(truth[:, 0]) & ~repeated]
    scored = len(truth) >= MIN_ROWS and bool(np.ptp(truth, axis=0).any())
    notes = [note for note in request.notes if note.kind != "repeats"]
    if count := int(repeated.sum()):
        copies = counted(count, "of these rows is a copy", "of these rows are copies")
        notes.append(Notice("repeats", wording.REPEATS.format(rows_are=copies)))
    source = source_for_run(source_of(rows), request.settings.blanks, list(kept))
    of_rows = {"rows": kept, "rows_source": source, "rows_scored": scored}
    return replace(request, **of_rows, notes=notes, has_repeats=bool(count))


def read_new_rows(file: File, table: pd.DataFrame, source: Source) -> pd.DataFrame:
    """A second file, read as the table was. A run's table has no attrs, so they are put back."""
    like = table.copy(deep=False)
    like.attrs = asdict(source)
    return read_table(file, like=like)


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
    known = (field.name for field in fields(Source))
    source = Source(**{key: frame.attrs[key] for key in known if key in frame.attrs})
    return replace(source, units=units_of(frame), labels=labels_of(frame))


def source_for_run(source: Source, blanks: dict[str, list[float]], kept: list[str]) -> Source:
    """Without the names of other columns, or doubts about a code that the run has no cell of."""
    settled = [
        doubt
        for doubt, code, columns in source.doubted_codes
        if all(code in blanks.get(name, ()) for name in columns if name in kept)
    ]
    notes, doubts = (
        [n for n in each if n not in settled] for each in (source.notes, source.doubts)
    )
    codes = [each for each in source.doubted_codes if each[0] not in settled]
    units, labels = ({n: by[n] for n in kept if n in by} for by in (source.units, source.labels))
    decisions = {key: value for key, value in source.decisions.items() if key != "extent"}
    source = replace(source, units=units, labels=labels, decisions=decisions)
    return replace(source, notes=notes, doubts=doubts, doubted_codes=codes)


def checked_table(frame: pd.DataFrame, what: str) -> pd.DataFrame:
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


def _checked_blanks(blanks: Blanks, table: pd.DataFrame) -> dict[str, list[float]] | None:
    if isinstance(blanks, str) and blanks == AUTO:
        return None
    wrong = ShapleyError('blanks takes "auto", None, or numbers by column: {"age": [-999]}.')
    if not isinstance(blanks, Mapping | None):
        raise wrong
    checked = {str(name): np.ravel(codes).tolist() for name, codes in (blanks or {}).items()}
    for name, codes in checked.items():
        if name not in table:
            raise unknown("column", name, table)
        if not all(isinstance(code, Real) for code in codes):
            raise wrong
    return checked


def _checked_roles(settings: dict[str, Any], found: Inspection) -> dict[str, Any]:
    """The roles as lists of columns, unless left to the table. A column "auto" is ["auto"]."""
    is_auto = [r for r in UNSTATED if isinstance(settings[r], str) and settings[r] == AUTO]
    given = {role: None if role in is_auto else settings[role] for role in ROLES}
    named = {role: [] if columns is None else _names(columns) for role, columns in given.items()}
    for role, columns in named.items():
        if isinstance(given[role], pd.Series) or (role in ONE_COLUMN and len(columns) > 1):
            raise ShapleyError(f"{role} takes a column's name. Put its values in the table.")
        for column in columns:
            is_derived = role in ("hold_out_by", "weights") and found.has(column)
            is_calendar = role == "controls" and date_of(column) in found.table
            if not (column in found.table or is_derived or is_calendar):
                raise unknown("column", column, found.table)
            if column == found.target:
                raise ShapleyError(f'The target "{column}" cannot also be given as {role}.')
    if named["per"] and named["per"] == named["weights"]:
        raise ShapleyError(
            f'In a rate per "{named["per"][0]}", rows already count by that column. '
            "Do not give it as the weights too."
        )
    return {role: [*dict.fromkeys(names)] for role, names in named.items() if role not in is_auto}


def _listed_players(features: Features) -> list[tuple[str, list[str]]]:
    if isinstance(features, Mapping):
        return [(str(name), _names(columns)) for name, columns in features.items()]
    return [(name, [name]) for name in _names(features)]


def _checked_players(
    groups: list[tuple[str, list[str]]], table: pd.DataFrame, target: str, controls: list[str]
) -> dict[str, list[str]]:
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
    """The stages as lists. A lone name is a stage of one, and a set has no order."""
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
