"""The warnings that can be given before any model is trained."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd

from shapley_core.data import pitfalls
from shapley_core.data.codes import Code, find_codes
from shapley_core.data.columns import kind_of, to_numbers
from shapley_core.data.inspection import Inspection
from shapley_core.data.leaks import Leak, leak_in
from shapley_core.data.other_rows import n_far_outside, unknown_levels
from shapley_core.data.outcome import learnt_target
from shapley_core.errors import quoted
from shapley_core.limits import MAX_LEVELS
from shapley_core.request import Notice, Remedy, Request, Settings, Source
from shapley_core.support.arrays import Floats, Ints
from shapley_core.support.words import counted

FEW_ROWS, ROWS_PER_FEATURE, RARE_ROWS, FEW_GROUPS = 50, 5, 5, 5


def table_warnings(found: Inspection, settings: Settings) -> list[Notice]:
    """The warnings about the whole table that the settings have not already heeded."""
    notices = list(_of_target(found, settings))
    if not settings.weights:
        notices += islice(_of_unused_weights(found, settings), 1)
    return notices


def _of_target(found: Inspection, settings: Settings) -> Iterator[Notice]:
    table, name, named = found.table, found.target, found.source.quoted
    target = found.outcome
    if settings.transforms_target:
        target = learnt_target(table, settings)[0][:, 0]
    is_quantity = found.outputs.shape[1] == 1 and not settings.steps
    if is_quantity and (rows := pitfalls.wild_rows(target)):
        yield _of_wild_target(found, settings, rows)
    if is_quantity and (status := pitfalls.censoring_column(table, name)):
        text = (
            f"{named(status)} suggests that {named(name)} is unfinished in some rows: it had not "
            "ended when the table was made. Those rows count as if it had, so recent ones look "
            "short, and whatever marks the start only seems to matter. Explain instead whether it "
            "ended within a fixed time that all rows have had."
        )
        yield Notice("unfinished duration", text, [name, status])
    if pitfalls.is_model_output(table, name):
        text = (
            f"{named(name)} looks like a model's output. Retraining explains the data, and not "
            "that model: it can credit a column that the model never reads. For the model's own "
            "reasons, call explain_fitted in Python, and open its run file here."
        )
        yield Notice("model's score", text, [name])
    if (per := settings.per) and (lost := pitfalls.without_exposure(table[name], table[per])).any():
        counts = np.nan_to_num(to_numbers(table[name]))
        text = (
            f"{counted(int(lost.sum()), 'row has', 'rows have')} some {named(name)} but no "
            f"{named(per)}, the first being row {lost.argmax() + 1}. So no rate includes "
            f"{counts[lost].sum():,.10g} of the {counts.sum():,.10g} in all. Check those rows."
        )
        yield Notice("lost counts", text, [name, per])
    if (time := settings.time) and not settings.controls and pitfalls.drifts(target, table[time]):
        text = (
            f"The level of {named(name)} changes with {named(time)}. No feature stands for that, "
            f"so it is spread equally over all of them, unless {named(time)} is a control."
        )
        remedy = Remedy(f"Allow for {named(time)} first", {"controls": [time]})
        yield Notice("drift", text, [time], [remedy])


def _of_wild_target(found: Inspection, settings: Settings, rows: list[int]) -> Notice:
    table, name = found.table, found.target
    ids = table.index + 1 if table.index.equals(pd.RangeIndex(len(table))) else table.index
    cells = to_numbers(table[name])
    where = " and ".join(f"{cells[row]:,.10g} in row {ids[row]}" for row in rows)
    text = (
        f"{found.source.quoted(name)} is {where}, far beyond all other rows. That outweighs the "
        "rest in the score and in every value. If it is a slip, correct it or make it blank."
    )
    blanks = settings.blanks | {name: [*settings.blanks.get(name, []), *cells[rows].tolist()]}
    remedies = [] if settings.per else [Remedy("Make it blank", {"blanks": blanks})]
    return Notice("wild target", text, [name], remedies)


def _of_unused_weights(found: Inspection, settings: Settings) -> Iterator[Notice]:
    named = found.source.quoted
    for name, others in pitfalls.frequency_columns(found.table):
        text = (
            "This looks like a table of frequencies: a row is a combination of "
            f"{named(*others, most=4)}, and {named(name)} counts its cases. "
        )
        if name == settings.target:
            text += "To explain one of those columns, make it the target and weight rows by "
            yield Notice("frequencies", f"{text}{named(name)}.", [name])
        elif name != settings.per:
            text += "As it is, each row counts once. Weight the rows by it, and evaluate in-sample."
            # A row that is held out takes all its cases along, and leaves only their rivals.
            mend = {"weights": name, "evaluation": "in-sample", "hold_out_by": None}
            yield Notice("frequencies", text, [name], [Remedy("Count the cases", mend)])
    if names := pitfalls.doubtful_weights(found):
        text = (
            f"{named(*names, most=4)} may hold survey weights. Unless one is given as the weights, "
            "every row counts alike, and the results describe the sample, not the population."
        )
        remedies = [Remedy(f"Weight the rows by {named(n)}", {"weights": n}) for n in names[:3]]
        yield Notice("weights", text, names, remedies)


def training_warnings(
    request: Request, trained: Ints, target: Floats, output_names: tuple[str, ...]
) -> Iterator[Notice]:
    """Warnings about the `trained` rows. `target` is (rows, outputs), one-hot for classes."""
    features, source = request.table[request.settings.columns].iloc[trained], request.source
    if leak := leak_in(features, target):
        finding = of_leak(leak, source)
        text = (
            f"{finding[0].upper()}{finding[1:]}. If that is not known before the target is, leave "
            "it out: it hides all else."
        )
        yield to_leave_out(request, "leak", text, leak.columns)
    if len(features) < max(FEW_ROWS, ROWS_PER_FEATURE * features.shape[1]):
        yield Notice(
            "few rows",
            f"Too few rows for firm conclusions: {len(features):,} to learn from, with "
            f"{counted(features.shape[1], 'feature column')}. Another sample of rows could give "
            "quite different values.",
        )
    rare = [output_names[at] for at in np.flatnonzero(target.sum(axis=0) < RARE_ROWS)]
    if rare and len(output_names) > 1:
        yield Notice(
            "few rows",
            f"Too rare to hold out, with fewer than {RARE_ROWS} rows: class {quoted(rare)}. The "
            "models can barely learn it; consider merging it with another.",
        )
    for name, column in features.items():
        if kind_of(column) == "category" and (count := column.nunique()) > MAX_LEVELS:
            yield Notice(
                "pooled levels",
                f"{source.quoted(name)} has {count:,} categories. All but the {MAX_LEVELS - 1} "
                "most common are treated as one.",
            )
    if names := pitfalls.constant_columns(features):
        text = (
            f"Nothing can be learnt from {source.quoted(*names)}: constant or blank. Any small "
            "value shown for it comes from which rows were held out. Leave it out."
        )
        yield to_leave_out(request, "constant", text, names)
    for name, code in find_codes(features).items():
        text = (
            f"{source.quoted(name)} looks like {of_code(code, source)}, but is used as a quantity. "
            "Leave it out, or set its type to category."
        )
        yield to_leave_out(request, "code", text, [name])


def dominance_warnings(
    request: Request, scored_groups: Ints | None, *weights: Floats
) -> Iterator[str]:
    """Warnings that a few groups or one row decide all. `weights` are of each set of rows."""
    settings, named = request.settings, request.source.quoted
    if scored_groups is not None and (count := len(np.unique(scored_groups))) < FEW_GROUPS:
        ranges = "No range can be given for it." if count == 1 else "Its ranges are very wide."
        mend = " The held-out evaluation tests every group." * (settings.evaluation == "split")
        yield (
            f"The score rests on only {counted(count, 'group')} of {named(*settings.hold_out_by)}, "
            f"so other groups could give quite another. {ranges}{mend}"
        )
    if any(each.max() > each.sum() / 2 for each in weights if len(each) > 2):
        yield (
            f"One row's weight in {named(*settings.weight_columns)} outweighs all the others "
            "together, so the score and every average describe little else. Check its largest "
            "values."
        )


def novelty_warnings(request: Request, *, has_classes: bool) -> Iterator[str]:
    """Warnings about what any other rows hold that the models never saw."""
    table, rows, settings = request.table, request.rows, request.settings
    if rows is None:
        return
    target, named = rows.get(settings.target), request.source.quoted
    if has_classes and target is not None and (new := unknown_levels(target, table[target.name])):
        yield (
            f"The models never saw the class {quoted(new, 3)}, so they cannot predict it. Its rows "
            "are explained, but not scored."
        )
    if settings.per and target is not None and settings.per not in rows:
        yield (
            f"These rows lack the column {named(settings.per)}, so their rates are not known. They "
            "are explained, but not scored."
        )
    unseen, far = [], []
    for name in settings.columns:
        if kind_of(table[name]) != "category":
            if count := n_far_outside(rows[name], table[name]):
                far.append(f"{named(name)} in {counted(count, 'row')}")
        elif levels := unknown_levels(rows[name], table[name]):
            unseen.append(f"{quoted(levels, 3)} in {named(name)}")
    if unseen:
        yield f"The models never saw {_by_column(unseen)}, and give these no effect of their own."
    if far:
        yield (
            f"Some values lie far outside those that the models learnt from: {_by_column(far)}. "
            "Check their units; the predictions for those rows are guesses."
        )


def to_leave_out(request: Request, kind: str, text: str, names: list[str]) -> Notice:
    """A warning whose remedy drops these columns, unless they are all that the run has."""
    label = f"Leave out {request.source.quoted(*names, most=3)}"
    remedies = [Remedy(label, ticks=dict.fromkeys(names, False))]
    return Notice(kind, text, names, remedies if len(names) < len(request.settings.columns) else [])


def of_leak(leak: Leak, source: Source) -> str:
    """A clause such as '"Sales" − "COGS" gives the target away'."""
    if not leak.factors:
        each = "each of " if len(leak.columns) > 1 else ""
        return f"{each}{source.quoted(*leak.columns)} alone gives the target away almost exactly"
    if leak.is_formula:
        return f"a weighted sum of {source.quoted(*leak.columns)} gives the target exactly"
    terms = zip(leak.columns, leak.factors, strict=True)
    added = " ".join(f"{'+' if factor > 0 else '−'} {source.quoted(n)}" for n, factor in terms)
    return f"{added.removeprefix('+ ')} gives the target away"


def of_code(code: Code, source: Source) -> str:
    if code.built_from is not None:
        return f"a key built from {source.quoted(code.built_from)}"
    return "a postal code" if code.is_postal else "a code"


def _by_column(parts: list[str], most: int = 4) -> str:
    rest = len(parts) - most
    return "; ".join(parts[:most]) + (f"; and {counted(rest, 'more column')}" if rest > 0 else "")
