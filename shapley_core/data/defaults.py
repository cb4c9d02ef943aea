"""The settings that a table gets where nothing is said, on the page and in the API alike."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from shapley_core.data.calendar import date_of
from shapley_core.data.checks import is_auto, names_in
from shapley_core.data.columns import kind_of, steps_of
from shapley_core.data.copies import COPY_OF, ORIGINAL
from shapley_core.data.inspection import Inspection
from shapley_core.data.suggest import Reason, code_label
from shapley_core.data.times import ROW_ORDER, STRETCH
from shapley_core.errors import ShapleyError, unknown
from shapley_core.limits import MAX_PLAYERS
from shapley_core.request import AUTO, Settings

ROLES = ("hold_out_by", "time", "weights", "controls", "per", "label")
ONE_COLUMN = ("time", "weights", "per", "label")
UNSTATED = dict.fromkeys(("hold_out_by", "weights", "blanks", "label", "task"), AUTO)


def left_open(stated: Mapping[str, Any]) -> list[str]:
    """The settings that the table decides, given these keywords of `explain`."""
    return [name for name in UNSTATED if is_auto(stated.get(name, AUTO))]


def decide(found: Inspection, stated: Mapping[str, Any], ticks: Mapping[str, bool]) -> Settings:
    """Settle what is not `stated`. `ticks` are the columns that were named or dropped as features.

    Each column that is used is a player of its own.
    """
    undecided = left_open(stated)
    given = {name: value for name, value in stated.items() if name not in undecided}
    settings = Settings(found.target, {}, **given | _checked_roles(given, found))
    ticked = [name for name, used in ticks.items() if used]
    assigned = {*ticked, *_with_roles(settings)}
    if "hold_out_by" in undecided:
        settings = replace(settings, hold_out_by=_hold_out(found, settings, assigned))
    if "weights" in undecided:
        settings = replace(settings, weights=_weights(found, assigned))
    if "task" in undecided and found.steps and not settings.transforms_target:
        settings = replace(settings, task="regression")
    series = next(filter(None, map(found.stretched_by, settings.hold_out_by)), None)
    target = found.table[found.target]
    is_scale = settings.task == "regression" and kind_of(target) == "category"
    settings = replace(settings, series=series, steps=steps_of(target) if is_scale else [])

    unwanted = left_out(found, settings)
    offered = (name for name in found.offered(ticked) if name not in settings.controls)
    players = {name: [name] for name in offered if ticks.get(name, name not in unwanted)}
    kept = {found.target, *players, *settings.controls, *settings.role_columns}
    if "label" in undecided:
        unused = found.table[[name for name in found.table if name not in kept]]
        settings = replace(settings, label=code_label(unused))
    blanks = {name: codes for name, codes in found.blanks.items() if name in kept}
    return replace(settings, players=players, blanks=blanks)


def left_out(found: Inspection, settings: Settings) -> dict[str, Reason]:
    """The columns that are not proposed as features, and why."""
    reasons: dict[str, Reason] = dict.fromkeys(found.survey_weights, "survey weight")
    reasons |= dict.fromkeys(found.unit, "unit")
    reasons |= found.unusable
    reasons |= dict.fromkeys(_with_roles(settings), "role")

    def leaves_some(names: list[str]) -> bool:
        return any(name not in (*reasons, *names) for name in [*found.features, *found.calendar])

    for time in filter(None, map(found.stretched_by, settings.hold_out_by)):
        if time in found.table and leaves_some([time]):
            reasons[time] = "time"
    for leak in found.leaks:
        names = [name for name in leak.columns if name not in reasons]
        is_whole = not leak.factors or names == leak.columns
        if is_whole and leaves_some(names):
            reasons |= dict.fromkeys(names, leak)
    if len(set(found.features) - set(reasons)) > (room := room_for_columns(found)):
        usable = [name for name in found.closest_first if name not in reasons]
        reasons |= dict.fromkeys(usable[room:], "too many")
    return reasons


def room_for_columns(found: Inspection) -> int:
    return max(MAX_PLAYERS - len(found.calendar), MAX_PLAYERS // 2)


def _with_roles(settings: Settings) -> list[str]:
    """The columns that a role keeps from being features. Parts of a compound group are not."""
    group = settings.hold_out_by if len(settings.hold_out_by) == 1 else []
    return [*group, *settings.weight_columns, *names_in(settings.time), *settings.controls]


def _hold_out(found: Inspection, settings: Settings, assigned: Collection[str]) -> list[str]:
    """The columns to hold out by. A unit that is a feature or a control is known, so not one."""
    if settings.evaluation == "in-sample":
        return []
    if found.unit and not any(name in assigned for name in found.unit):
        return found.unit[:1]
    if settings.time:
        return []
    if found.series and not (found.unit and found.series == ROW_ORDER):
        return [STRETCH + found.series]
    return [COPY_OF] if not found.unit and found.n_copies else []


def _weights(found: Inspection, assigned: Collection[str]) -> str | None:
    """The weights to apply. Of several, or one with gaps, only the user can say what is meant."""
    names, scored = found.survey_weights, ~np.isnan(found.outcome)
    if len(names) == 1 and names[0] not in assigned and found.table[names[0]][scored].notna().all():
        return names[0]
    return ORIGINAL if found.outputs.shape[1] > 1 and found.mixtures.any() else None


def _checked_roles(given: Mapping[str, Any], found: Inspection) -> dict[str, Any]:
    """The roles as `Settings` holds them."""
    roles = {role: names_in(given.get(role)) for role in ROLES}
    for role, columns in roles.items():
        if isinstance(given.get(role), pd.Series) or (role in ONE_COLUMN and len(columns) > 1):
            raise ShapleyError(f"{role} takes a column's name. Put its values in the table.")
        for column in columns:
            is_derived = role in ("hold_out_by", "weights") and found.has(column)
            is_calendar = role == "controls" and date_of(column) in found.table
            if not (column in found.table or is_derived or is_calendar):
                raise unknown("column", column, found.table)
            if column == found.target:
                raise ShapleyError(f'The target "{column}" cannot also be given as {role}.')
    if roles["per"] and roles["per"] == roles["weights"]:
        raise ShapleyError(
            f'In a rate per "{roles["per"][0]}", rows already count by that column. '
            "Do not give it as the weights too."
        )
    return {role: as_setting(role, names) for role, names in roles.items()}


def as_setting(role: str, names: list[str]) -> str | list[str] | None:
    """A role's columns as `Settings` holds them: one or None, or else a list."""
    return next(iter(names), None) if role in ONE_COLUMN else [*dict.fromkeys(names)]
