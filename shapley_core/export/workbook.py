"""A run's findings as an Excel workbook."""

from collections.abc import Sequence
from io import BytesIO

import numpy as np
import pandas as pd

from shapley_core.explanation import Choice, Explanation
from shapley_core.export.sheets import PERCENT, Amounts, Book, Sheet, format_of
from shapley_core.export.spreadsheet import value_prefix, values_table
from shapley_core.followups.summaries import Findings, findings_of
from shapley_core.presentation import run
from shapley_core.presentation.model_quality import has_quality, measures_of
from shapley_core.presentation.observed import Observed
from shapley_core.presentation.priorities import Priorities
from shapley_core.presentation.proposals import ASSOCIATIONS, Proposals
from shapley_core.presentation.ranked_rows import Shortlist, ranked
from shapley_core.presentation.shapes import Shape
from shapley_core.presentation.two_sides import Comparison
from shapley_core.presentation.units import Ratio, Units
from shapley_core.presentation.warnings import OUTDATED
from shapley_core.request import Request
from shapley_core.support.version import VERSION
from shapley_core.support.words import counted

MOST_LISTED = 10_000  # rows
MOST_VALUES = 1_500_000  # cells, which take about fifteen seconds to write
MOST_ROWS = 1_000_000
COUNT = "#,##0"
MEASURES = {"R²": "0.00", "AUC": "0.00", "Accuracy": PERCENT, "Lift": '0.0"×"'}  # their formats


def workbook(
    result: Explanation,
    output: Choice = None,
    comparisons: Sequence[Comparison] = (),
    proposals: Proposals | None = None,
    worth: str | None = None,
) -> bytes:
    """The file's bytes. With `proposals`, the shortlist goes by their gain, times any `worth`."""
    found, file = findings_of(result, output), BytesIO()
    output = found.observed.output
    with Book(file) as book:
        book.set_properties({"title": found.title})
        _summary(Sheet(book, "Summary"), found)
        if found.drivers:
            _drivers(Sheet(book, "Drivers"), found)
        if found.priorities:
            _priorities(Sheet(book, "Priorities"), found.priorities)
        for number, comparison in enumerate(comparisons, 1):
            name = "Comparison" + f" {number}" * (number > 1)
            _comparison(Sheet(book, name), result.request, comparison)
        if has_quality(result):
            _quality(Sheet(book, "Model"), result, output)
        notes = {
            "Shortlist": _shortlist(book, result, output, proposals, worth),
            "Left out": [_values(book, result, output)],
        }
        _notes(Sheet(book, "Settings and notes"), found.observed, notes)
    return file.getvalue()


def _summary(sheet: Sheet, found: Findings) -> None:
    observed, ranking, result = found.observed, found.ranking, found.result
    sheet.set_widths([30, 14, 22, 100])
    sheet.say(found.title, "title")
    sheet.say(f"{run.about(result)}. {run.how_held_out(result)}", "quiet")
    for warning in result.warnings:
        sheet.say(warning, "warning")
    sheet.say(f"{observed.overall}. {ranking.meaning} {ranking.of_markers}".strip())
    sheet.skip()
    sentences = {driver.feature: driver.full_sentence for driver in found.drivers}
    lines = [
        (result.request.label_of(name), share, ranking.verdict(name), sentences.get(name))
        for name, share in ranking.shares.items()
    ]
    names = ["column", "share", "verdict", "what happened, and the part credited to the column"]
    sheet.table(pd.DataFrame(lines, columns=names), {"share": PERCENT})
    sheet.add_bars(1, len(lines))


def _quality(sheet: Sheet, result: Explanation, output: int) -> None:
    lines, codes = [], []
    for name, (value, _, meaning) in measures_of(result, output).items():
        if not (code := MEASURES.get(name)):  # an error, in the target's units
            error = Amounts.of_effects(Units.of(result, output), np.array([value]))
            value, code = error.values[0], error.code.rpartition(";")[2]
        lines.append((name, value, meaning))
        codes.append(code)
    sheet.set_widths([18, 14, 110])
    sheet.say("How good is the model?", "title")
    sheet.say(run.how_held_out(result), "quiet")
    sheet.skip()
    sheet.table(pd.DataFrame(lines, columns=["measure", "value", "meaning"]), {"value": codes})


def _drivers(sheet: Sheet, found: Findings) -> None:
    observed, units = found.observed, found.observed.units
    shapes = [driver.shape for driver in found.drivers]
    means, effects, counts = (
        np.concatenate([getattr(shape, part) for shape in shapes])
        for part in ("means", "effects", "counts")
    )
    amounts = {observed.name: Amounts.of_levels(units, means)}
    if isinstance(units, Ratio):  # what a reader's own check will give
        plain = np.concatenate([_plain_means(observed, shape) for shape in shapes])
        amounts["arithmetic mean"] = Amounts(plain, amounts[observed.name].code)
    amounts["against all rows"] = Amounts.of_effects(units, means - observed.mean)
    amounts["credited to the column"] = Amounts.of_effects(units, effects)
    columns = {
        "column": [shape.column for shape in shapes for _ in shape.labels],
        "level": [label for shape in shapes for label in shape.labels],
        "rows": counts,
    }
    frame = pd.DataFrame(columns | {name: each.values for name, each in amounts.items()})
    sheet.table(frame, {"rows": COUNT} | {name: each.code for name, each in amounts.items()})
    sheet.add_bars(3, len(frame))


def _plain_means(observed: Observed, shape: Shape) -> np.ndarray:
    rows = shape.bands >= 0
    bands, weights = shape.bands[rows], observed.weights[rows]
    levels = observed.units.levels(observed.values[rows])
    return np.bincount(bands, weights * levels) / np.bincount(bands, weights)


def _priorities(sheet: Sheet, found: Priorities) -> None:
    sheet.set_widths([8, 50, 14, 22, 12, 22, 14])
    sheet.say(found.headline, "title")
    sheet.say(f"{found.reason} {found.of_alike}")
    sheet.skip()
    lines = [
        (i.place, i.name, i.share, i.rating, i.count, found.advice(i), "yes" * i.is_reversed)
        for i in found.items
    ]
    names = ["place", "item", "share", found.axis, "answers", "advice", "turned round"]
    codes = {"share": PERCENT, found.axis: "0.00", "answers": COUNT}
    sheet.table(pd.DataFrame(lines, columns=names), codes)
    sheet.add_bars(2, len(lines))


def _comparison(sheet: Sheet, request: Request, comparison: Comparison) -> None:
    tables, units = comparison.tables, Units.restored(*comparison.sides.units)
    measure = "" if isinstance(units, Ratio) or units.measure == "%" else units.measure
    widths = [44, *[18] * max(5, *(table.shape[1] - 1 for table in tables.values()))]
    for table in tables.values():
        for at, name in enumerate(table):
            widths[at] = 70 if name == "sentence" else widths[at]
    sheet.set_widths(widths)
    sheet.say(comparison.title, "title")
    for warning in comparison.warnings:
        sheet.say(warning, "warning")
    for heading, line in comparison.lines.items():
        sheet.say(f"{heading}: {line}")
    sheet.say(comparison.method, "quiet")
    for kind, table in tables.items():
        sheet.skip()
        amounts, names = table.select_dtypes("float"), table.columns[0]
        codes = dict.fromkeys(amounts, "#,##0.00")  # each line of any other has its own units
        if kind in ("decomposition", "subgroups"):
            codes = dict.fromkeys(amounts, format_of(amounts.iloc[:, -1], measure))
        if str(units) in amounts:  # the two ends, among percentages
            codes[str(units)] = format_of(amounts[str(units)], units.measure, units.clock)
        sheet.table(table.assign(**{names: table[names].map(request.shown)}), codes)


def _shortlist(
    book: Book, result: Explanation, output: int, proposals: Proposals | None, worth: str | None
) -> list[str]:
    """Writes the sheet, and returns the notes on it."""
    order, notes = "lowest" if proposals and not proposals.lower else "highest", []
    source = proposals.result if proposals else result
    rows = ranked(source, output, order)
    if proposals:
        rows = proposals.ranked(rows, worth)
        notes = [f"{proposals.title(worth)}.", f"{proposals.overview(rows)} {ASSOCIATIONS}"]
        notes += [] if source is result else [OUTDATED]
    if is_cut := len(rows) > MOST_LISTED:
        first = "rows with most to gain" if proposals else "highest predictions"
        notes.append(f"The shortlist has the {MOST_LISTED:,} {first}.")
    listed = Shortlist(source, output, rows[:MOST_LISTED], order, proposals, worth)
    look, table = listed.look, listed.frame(listed.rows)
    codes = {
        name: format_of(table[name], look.units[name], look.clocks[name]) for name in look.decimals
    }
    Sheet(book, "Shortlist" + f" (top {MOST_LISTED:,})" * is_cut).table(table, codes)
    return notes


def _values(book: Book, result: Explanation, output: int) -> str:
    """Writes the sheet, and returns a sentence if it lacks rows."""
    width = values_table(result.of_rows(np.arange(1)), [output]).shape[1]
    count = min(len(result.data), MOST_VALUES // width, MOST_ROWS)
    table = values_table(result.of_rows(np.arange(count)), [output])
    is_cut = count < len(result.data)
    sheet = Sheet(book, "Values" + f" (first {count:,} rows)" * is_cut)
    sheet.table(table, {name: _format_of(result, name, table[name]) for name in table})
    rows = f"{count:,} of {counted(len(result.data), 'row')}"
    return f"The values are those of the first {rows}. The .csv file has them all." * is_cut


def _format_of(result: Explanation, name: str, column: pd.Series) -> str:
    """The number format of a column of `values_table`, whose name says what it holds."""
    request, (kind, _, own) = result.request, name.partition(": ")
    if column.dtype.kind not in "iuf" or kind in ("row", "label"):
        return ""
    if kind in ("value", "exposure") or (kind == "actual" and request.settings.per):
        unit, clock = request.unit_of(own or result.target), request.clock_of(own or result.target)
        return format_of(column, unit, clock) if unit or clock else ""
    if result.has_classes:
        return "" if kind == "actual" else "0.00%" if own else PERCENT
    if "log" in kind or kind == "percent":
        return '0.0"%"' if kind == "percent" else "0.0000"
    units = Units.of(result, 0)
    if own:
        return format_of(column, units.step_measure)
    return format_of(column, units.measure, units.clock)


def _notes(sheet: Sheet, observed: Observed, of_sheets: dict[str, list[str]]) -> None:
    result, request = observed.result, observed.result.request
    sheet.set_widths([24, 130])
    lines = [*run.settings_of(result).items(), ("Release", f"Shapley Dashboard {VERSION}")]
    if result.has_classes:
        lines.append(("Class", f"Every sheet is about {observed.units}."))
    adding = (
        f'On Values, "value:" is a row\'s own cell, and "{value_prefix(result)}:" its effect. The '
        "base value and the effects add up to the prediction"
    )
    notes = {
        "Warning": result.warnings,
        "Decided for you": result.notes,
        "Reading the file": [
            n for s in (request.source, request.rows_source) if s for n in s.notes
        ],
        **of_sheets,
        "Reading the sheets": [
            "A share is a column's mean absolute effect, over the sum of those of all columns.",
            "On Drivers, the amount credited to a column is its mean effect in the level's rows.",
            adding + (", in logarithms." if isinstance(observed.units, Ratio) else "."),
            run.NOT_CAUSAL,
        ],
    }
    lines += [(kind, text) for kind, texts in notes.items() for text in texts if text]
    sheet.table(pd.DataFrame(lines, columns=["what", "setting or note"]))
