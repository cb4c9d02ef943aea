"""What a table gets where nothing is said. The dashboard, the command and `explain` all ask here.

Each decision is a note, whose first remedy undoes it.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from shapley_core.data import wording
from shapley_core.data.calendar import date_of
from shapley_core.data.columns import level_name
from shapley_core.data.copies import COPY_OF, ORIGINAL
from shapley_core.data.inspection import Inspection
from shapley_core.data.suggest import code_label, weakest
from shapley_core.data.times import N_STRETCHES, ROW_ORDER, STRETCH
from shapley_core.errors import quoted
from shapley_core.limits import MAX_PLAYERS
from shapley_core.request import AUTO, Notice, Remedy
from shapley_core.support.words import counted

LEFT_OUT = "left out"  # the kind of note that a tick undoes
AT_RANDOM = Remedy("Hold out at random", {"hold_out_by": None})
UNWEIGHTED = Remedy("Count every row alike", {"weights": None})
MOST_LISTED = 4  # columns with the same reason, before they share one note


@dataclass(frozen=True)
class Decisions:
    settings: dict[str, Any]  # those that were stated, with each AUTO replaced
    proposed: list[str]  # the columns to use as features, unless others are named
    left_out: dict[str, str]  # why not each of the rest
    notes: list[Notice]


def decide(
    found: Inspection,
    stated: Mapping[str, Any],
    ticks: Mapping[str, bool],
    *,
    proposing: bool = True,
) -> Decisions:
    """Settle what is not `stated`, in which a role is a list of columns or AUTO.

    `ticks` are features named or dropped. Unless `proposing`, they are all the features, and no
    note speaks of any other column.
    """
    settings, notes = dict(stated), []
    assigned = {name for name, used in ticks.items() if used} | set(_role_columns(stated))
    for name, choose in (("hold_out_by", _hold_out), ("weights", _weights)):
        if settings[name] == AUTO:
            settings[name], note = choose(found, settings, assigned)
            notes += [note] if note else []
    is_quantity = settings["scale"] == "linear" and not settings["per"]
    if found.steps and settings["task"] == "auto" and is_quantity:
        settings["task"] = "regression"
        notes.append(_steps_note(found))
    left_out, leak_notes = _left_out(found, settings, assigned)
    columns = [name for name in found.table if name != found.target]
    offered = [
        name
        for column in columns
        for name in (column, *(part for part in found.calendar if date_of(part) == column))
    ]
    proposed = [name for name in offered if name not in left_out]
    used = [name for name in offered if ticks.get(name, proposing and name not in left_out)]
    if proposing:
        unsaid = {name: why for name, why in left_out.items() if name not in ticks and why}
        told = {name for note in [*notes, *leak_notes] for name in note.columns}
        added = [name for name in found.calendar if name not in ticks and name in used]
        notes += leak_notes + _calendar_notes(added)
        notes += _left_out_notes({name: why for name, why in unsaid.items() if name not in told})
    kept = [found.target, *used, *settings["hold_out_by"], *_role_columns(settings)]
    blanks = {name: codes for name, codes in found.blanks.items() if name in kept}
    if settings["blanks"] == AUTO and blanks:
        notes.append(_blanks_note(found, blanks))
    if settings["label"] == AUTO:
        label = code_label(found.table[[name for name in columns if name not in kept]])
        settings["label"] = [label] if label else []
    return Decisions(settings | {"blanks": blanks}, proposed, left_out, notes)


def _role_columns(settings: Mapping[str, Any]) -> list[str]:
    """The columns that a role keeps from being features. Parts of a compound group are not."""
    groups = [] if settings["hold_out_by"] == AUTO else settings["hold_out_by"]
    weights = [] if settings["weights"] == AUTO else settings["weights"]
    identity = groups if len(groups) == 1 else []
    return [*identity, *weights, *settings["time"], *settings["per"], *settings["controls"]]


def _hold_out(
    found: Inspection, settings: Mapping[str, Any], assigned: Collection[str]
) -> tuple[list[str], Notice | None]:
    """The columns to hold out by. A unit that is a feature or a control is known, so not one."""
    if settings["evaluation"] == "in-sample":
        return [], None
    if found.unit and not any(name in assigned for name in found.unit):
        unit = found.unit[0]
        text = wording.UNIT.format(name=unit, count=found.table[unit].nunique())
        control = Remedy("Make it a control", {"controls": [unit]})
        return [unit], Notice("unit", text, found.unit, [AT_RANDOM, control])
    if settings["time"]:
        return [], None
    if (time := found.series) and not (found.unit and time == ROW_ORDER):
        columns = [] if time == ROW_ORDER else [time]
        text = wording.SERIES.format(time=quoted(columns) or ROW_ORDER, count=N_STRETCHES)
        return [STRETCH + time], Notice("series", text, columns, [AT_RANDOM])
    if not found.unit and (count := int((found.first_copies < np.arange(len(found.table))).sum())):
        rows = counted(count, "row is a copy or a near copy", "rows are copies or near copies")
        return [COPY_OF], Notice("copies", wording.COPIES.format(rows_are=rows), [], [AT_RANDOM])
    return [], None


def _weights(
    found: Inspection, settings: Mapping[str, Any], assigned: Collection[str]
) -> tuple[list[str], Notice | None]:
    """The weights to apply. Of several, or one with gaps, only the user can say what is meant."""
    names, scored = found.survey_weights, ~np.isnan(found.outcome)
    if len(names) == 1 and names[0] not in assigned and found.table[names[0]][scored].notna().all():
        text = wording.SURVEY_WEIGHT.format(name=names[0])
        return names, Notice("weights", text, names, [UNWEIGHTED])
    if found.outputs.shape[1] > 1 and (count := int(found.mixtures.sum())):
        return [ORIGINAL], Notice(
            "mixtures", wording.MIXTURES.format(count=count), [], [UNWEIGHTED]
        )
    return [], None


def _left_out(
    found: Inspection, settings: Mapping[str, Any], assigned: Collection[str]
) -> tuple[dict[str, str], list[Notice]]:
    """The reasons by column, empty for one with a role; and the notes about leaks."""
    reasons = dict.fromkeys(found.survey_weights, "it looks like a survey weight")
    reasons |= dict.fromkeys(found.unit, "it names who or what a row is about") | found.unusable
    reasons |= dict.fromkeys(_role_columns(settings), "")
    notes = []

    def leaves_some(names: list[str]) -> bool:
        return any(name not in (*reasons, *names) for name in [*found.features, *found.calendar])

    for time in filter(None, map(found.stretched_by, settings["hold_out_by"])):
        if time in found.table and leaves_some([time]):
            reasons[time] = "it only tells the time"
    for leak in found.leaks:
        names = [name for name in leak.columns if name not in reasons]
        is_whole = leak.alone or len(names) == len(leak.columns)
        if names and is_whole and leaves_some(names):
            reasons |= dict.fromkeys(names, "it gives the target away")
            if names := [name for name in names if name not in assigned]:
                whom = "each" if len(names) > 1 else "it"
                why = f"{whom} gives the target away almost exactly" if leak.alone else leak.finding
                notes.append(_use_anyway("leak", names, quoted(names), why))
    usable = [name for name in found.features if name not in reasons]
    room = max(MAX_PLAYERS - len(found.calendar), MAX_PLAYERS // 2)
    too_many = f"it is not among the {room} columns closest to the target"
    reasons |= dict.fromkeys(weakest(found.table[usable], found.outcome, room), too_many)
    return reasons, notes


def _left_out_notes(reasons: dict[str, str]) -> Iterator[Notice]:
    for reason in dict.fromkeys(reasons.values()):
        alike = [name for name in reasons if reasons[name] == reason]
        for names in [alike] if len(alike) > MOST_LISTED else [[name] for name in alike]:
            yield _use_anyway(
                LEFT_OUT, names, "each of " * (len(names) > 1) + quoted(names), reason
            )


def _use_anyway(kind: str, names: list[str], listed: str, reason: str) -> Notice:
    remedy = Remedy("Use anyway", ticks=dict.fromkeys(names, True))
    return Notice(kind, wording.LEFT_OUT.format(names=listed, reason=reason), names, [remedy])


def _calendar_notes(names: list[str]) -> list[Notice]:
    remedy = Remedy("Leave out", ticks=dict.fromkeys(names, False))
    text = wording.CALENDAR.format(names=quoted(names))
    return [Notice("calendar", text, names, [remedy])] if names else []


def _steps_note(found: Inspection) -> Notice:
    steps, column = found.steps, found.table[found.target]
    text = wording.STEPS.format(name=found.target, low=steps[0], high=steps[-1], count=len(steps))
    if others := [name for name in map(level_name, column.dropna().unique()) if name not in steps]:
        text += wording.OFF_THE_SCALE.format(answers=quoted(others))
    remedy = Remedy("Explain as classes", {"task": "classification"})
    return Notice("steps", text, [found.target], [remedy])


def _blanks_note(found: Inspection, blanks: dict[str, list[float]]) -> Notice:
    codes = dict.fromkeys(code for own in blanks.values() for code in own)
    cells = sum(int(found.raw[name].isin(own).sum()) for name, own in blanks.items())
    listed = " and ".join(map(str, codes))
    text = wording.BLANKS.format(codes=listed, names=quoted(blanks), count=cells)
    return Notice("blanks", text, [], [Remedy("Keep as numbers", {"blanks": None})])
