"""From a table to a request: `data/` inspects it and decides, and `presentation/` says so."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from shapley_core.data import checks
from shapley_core.data.calendar import date_of, derived_among, with_calendar
from shapley_core.data.clocks import with_times_read
from shapley_core.data.defaults import decide, left_out
from shapley_core.data.inspection import Inspection
from shapley_core.data.missing_codes import blanked
from shapley_core.data.other_rows import repeated_rows, respelt
from shapley_core.data.outcome import learnt_target, target_in
from shapley_core.data.personal import names_people, pseudonyms, with_pseudonyms_of
from shapley_core.data.source import source_for_run, source_of
from shapley_core.errors import ShapleyError, quoted
from shapley_core.limits import MIN_ROWS
from shapley_core.presentation.cautions import table_warnings
from shapley_core.presentation.notes import notes_of, with_repeats_note
from shapley_core.request import AUTO, Notice, Request, Settings
from shapley_core.support.words import counted


def make_request(
    frame: pd.DataFrame,
    target: object,
    features: checks.Features | None = None,
    rows: pd.DataFrame | None = None,
    *,
    groups: Mapping[str, str] | None = None,
    order: Any = None,
    **stated: Any,
) -> Request:
    """The checked request. `groups` puts features, named or proposed, in groups by column."""
    found = Inspection(with_times_read(frame, target), target, stated.get("blanks", AUTO))
    players = {} if features is None else checks.players_in(features)
    named = [*(column for columns in players.values() for column in columns), *(groups or {})]
    ticks = {} if features is None else dict.fromkeys(found.offered(), False)
    ticks |= dict.fromkeys(named, True)
    settings = decide(found, stated, ticks)
    if features is None or groups:
        players = checks.grouped(settings.lone_columns if features is None else named, groups or {})
    request = request_of(found, settings, players, order, notes_of(found, settings, stated, ticks))
    return request if rows is None else with_rows(request, rows)


def request_of(
    found: Inspection,
    decided: Settings,
    players: dict[str, list[str]],
    order: Any,
    notes: list[Notice],
) -> Request:
    """The request for these players and stages, with only the columns that its run needs."""
    if (count := len(found.table)) < MIN_ROWS:
        raise ShapleyError(
            f"The table has only {counted(count, 'row')}. At least {MIN_ROWS} are needed."
        )
    if not players and set(found.offered()) <= set(left_out(found, decided)):
        reasons = " ".join(note.text for note in notes[:4])
        raise ShapleyError(f"No usable features; name the ones to use. {reasons}")
    players = checks.checked_players(players, found.table, found.target, decided.controls)
    order = checks.checked_order(order, players, decided.controls)
    settings = replace(decided, players=players, order=order)
    table = found.with_derived([*settings.columns, *settings.role_columns])
    calendar = derived_among(table, [*settings.columns, *settings.hold_out_by])
    settings = replace(settings, calendar=calendar)
    needed = dict.fromkeys([*settings.kept_columns, settings.series or ""])
    table = table[[name for name in needed if name in table]]
    for unit in (note.columns[0] for note in notes if note.kind == "unit"):  # nobody chose it
        if unit != settings.label and names_people(table[unit]):
            table[unit] = pseudonyms(table[unit])
    source = source_for_run(found.source, settings.blanks, list(table))
    warnings = table_warnings(found, settings)
    return Request(table, settings, source=source, notices=warnings, notes=notes)


def with_rows(request: Request, rows: pd.DataFrame) -> Request:
    """The same training, with other rows to explain."""
    rows = with_times_read(rows, request.settings.target, request)
    table = with_calendar(
        checks.checked_table(rows, "The table of new rows"), request.settings.calendar
    )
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
    notes = with_repeats_note(request.notes, int(repeated.sum()))
    source = source_for_run(source_of(rows), request.settings.blanks, list(kept))
    of_rows = {"rows": kept, "rows_source": source, "rows_scored": scored}
    return replace(request, **of_rows, notes=notes, has_repeats=bool(repeated.any()))
