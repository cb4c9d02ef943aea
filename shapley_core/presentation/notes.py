"""Says what was decided for the user. A note's first remedy undoes its decision."""

from collections.abc import Iterator, Mapping
from typing import Any

from shapley_core.data.codes import Code
from shapley_core.data.columns import level_name
from shapley_core.data.copies import ORIGINAL
from shapley_core.data.defaults import left_open, left_out, room_for_columns
from shapley_core.data.inspection import Inspection
from shapley_core.data.leaks import Leak
from shapley_core.data.suggest import Reason
from shapley_core.data.times import N_STRETCHES, ROW_ORDER
from shapley_core.errors import quoted
from shapley_core.presentation.cautions import of_code, of_leak
from shapley_core.request import Notice, Remedy, Settings
from shapley_core.support.words import counted

LEFT_OUT = "left out"  # the kind of note that a tick undoes
AT_RANDOM = Remedy("Hold out at random", {"hold_out_by": None})
UNWEIGHTED = Remedy("Count every row alike", {"weights": None})
MOST_LISTED = 4  # columns with the same reason, before they share one note
REASONS = {
    "blank": "it is blank",
    "constant": "it is constant",
    "id": "it looks like an ID",
    "repeating id": "it looks like an ID that repeats",
    "free text": "it is free text, with too many different values to learn from",
    "survey weight": "it looks like a survey weight",
    "unit": "it names who or what a row is about",
    "time": "it only tells the time",
    "role": "",
}


def notes_of(
    found: Inspection, settings: Settings, stated: Mapping[str, Any], ticks: Mapping[str, bool]
) -> list[Notice]:
    """The notes on all in `settings` that was neither `stated` nor settled by a tick."""
    undecided, notes = left_open(stated), []
    if "hold_out_by" in undecided and settings.hold_out_by:
        notes.append(_hold_out(found, settings))
    if "weights" in undecided and settings.weights:
        notes.append(_weights(found, settings.weights))
    if "task" in undecided and settings.steps:
        notes.append(_steps(found, settings.steps))
    settled = {*ticks, *(name for note in notes for name in note.columns)}
    unsaid = {name: why for name, why in left_out(found, settings).items() if name not in settled}
    notes += _leaks(found, unsaid)
    if added := [name for name in found.calendar if name in settings.players and name not in ticks]:
        text = f"Added from the calendar: {quoted(added)}."
        remedy = Remedy("Leave out", ticks=dict.fromkeys(added, False))
        notes.append(Notice("calendar", text, added, [remedy]))
    notes += _others_left_out(found, unsaid)
    if "blanks" in undecided and settings.blanks:
        notes.append(_blanks(found, settings.blanks))
    return notes


def with_repeats_note(notes: list[Notice], count: int) -> list[Notice]:
    """The notes of a run on other rows, of which `count` are copies of training rows."""
    copies = counted(count, "of these rows is a copy", "of these rows are copies")
    own = [Notice("repeats", f"{copies} of training rows, and so not scored.")] if count else []
    return [note for note in notes if note.kind != "repeats"] + own


def column_notes(found: Inspection, settings: Settings) -> dict[str, str]:
    """For the list of columns: why one is not proposed as a feature, or what its role is."""
    roles = {
        settings.time: "puts the rows in order of time",
        settings.weights: "says how much each row counts",
        settings.per: "the target is a rate per this",
    }
    if len(settings.hold_out_by) == 1:
        roles[settings.hold_out_by[0]] = "its rows are held out together"
    reasons = left_out(found, settings)
    return {name: roles.get(name) or _reason(found, name, why) for name, why in reasons.items()}


def _hold_out(found: Inspection, settings: Settings) -> Notice:
    if time := settings.series:
        columns = [] if time == ROW_ORDER else [time]
        text = (
            f"Rows that are close in {found.source.quoted(*columns) or ROW_ORDER} have similar "
            f"targets, so they are taken as a series, and held out in {N_STRETCHES} stretches."
        )
        return Notice("series", text, columns, [AT_RANDOM])
    if not found.unit:
        rows = counted(
            found.n_copies, "row is a copy or a near copy", "rows are copies or near copies"
        )
        text = f"{rows} of others, so each is held out together with its original."
        return Notice("copies", text, [], [AT_RANDOM])
    unit = found.unit[0]
    text = (
        f"Rows with the same {found.source.quoted(unit)} ({found.table[unit].nunique():,} in all) "
        "are held out together, so the score is that for a new one."
    )
    control = Remedy("Make it a control", {"controls": [unit]})
    return Notice("unit", text, found.unit, [AT_RANDOM, control])


def _weights(found: Inspection, name: str) -> Notice:
    if name != ORIGINAL:
        text = f"{found.source.quoted(name)} is a survey weight, so rows count by it."
        return Notice("weights", text, [name], [UNWEIGHTED])
    text = (
        f"{found.mixtures.sum():,} rows lie exactly between two others, as made-up rows do. They "
        "are explained, but neither learnt from nor scored."
    )
    return Notice("mixtures", text, [], [UNWEIGHTED])


def _steps(found: Inspection, steps: list[str]) -> Notice:
    text = (
        f"{found.source.quoted(found.target)} is a scale, so it is explained in steps, from 1 for "
        f'"{steps[0]}" to {len(steps)} for "{steps[-1]}".'
    )
    answers = map(level_name, found.table[found.target].dropna().unique())
    if others := [answer for answer in answers if answer not in steps]:
        text += f" Nothing is learnt from {quoted(others)}."
    remedy = Remedy("Explain as classes", {"task": "classification"})
    return Notice("steps", text, [found.target], [remedy])


def _blanks(found: Inspection, blanks: dict[str, list[float]]) -> Notice:
    codes = dict.fromkeys(str(code) for own in blanks.values() for code in own)
    cells = sum(int(found.raw[name].isin(own).sum()) for name, own in blanks.items())
    text = (
        f"{' and '.join(codes)} can only stand for a missing value in "
        f"{found.source.quoted(*blanks)}, so {cells:,} cells are read as blank."
    )
    return Notice("blanks", text, [], [Remedy("Keep as numbers", {"blanks": None})])


def _leaks(found: Inspection, reasons: dict[str, Reason]) -> Iterator[Notice]:
    for leak in found.leaks:
        if names := [name for name, why in reasons.items() if why is leak]:
            alone = f"{'each' if len(names) > 1 else 'it'} gives the target away almost exactly"
            why = of_leak(leak, found.source) if leak.factors else alone
            yield _use_anyway("leak", names, f"Left out {found.source.quoted(*names)}: {why}.")


def _others_left_out(found: Inspection, reasons: dict[str, Reason]) -> Iterator[Notice]:
    names_by_reason: dict[str, list[str]] = {}
    for name, why in reasons.items():
        if why != "role" and not isinstance(why, Leak):
            names_by_reason.setdefault(_reason(found, name, why), []).append(name)
    for reason, alike in names_by_reason.items():
        for names in [alike] if len(alike) > MOST_LISTED else [[name] for name in alike]:
            listed = "each of " * (len(names) > 1) + found.source.quoted(*names)
            yield _use_anyway(LEFT_OUT, names, f"Left out {listed}: {reason}.")


def _use_anyway(kind: str, names: list[str], text: str) -> Notice:
    return Notice(kind, text, names, [Remedy("Use anyway", ticks=dict.fromkeys(names, True))])


def _reason(found: Inspection, name: str, why: Reason) -> str:
    if isinstance(why, Leak):
        return "it gives the target away"
    if isinstance(why, Code):
        repeats = found.table[name].nunique() <= found.table[name].count() / 2
        mend = "; to use it, set its type to category" if repeats else ""
        return f"it looks like {of_code(why, found.source)}{mend}"
    if why == "too many":
        return f"it is not among the {room_for_columns(found)} columns closest to the target"
    return REASONS[why]
