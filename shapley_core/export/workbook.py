"""A run's findings as an Excel workbook."""

from collections.abc import Sequence
from io import BytesIO

import numpy as np
import pandas as pd

from shapley_core.errors import ShapleyError
from shapley_core.explanation import Choice, Explanation
from shapley_core.export.sheets import PERCENT, Amounts, Book, Sheet, format_of
from shapley_core.export.spreadsheet import value_prefix, values_table
from shapley_core.followups.summaries import Findings, findings_of
from shapley_core.presentation import run
from shapley_core.presentation.model_quality import has_quality, quality_lines, quality_of
from shapley_core.presentation.observed import Observed
from shapley_core.presentation.priorities import Priorities
from shapley_core.presentation.ranked_rows import IDENTITIES, list_table, ranked
from shapley_core.presentation.shapes import Shape
from shapley_core.presentation.two_sides import Comparison
from shapley_core.presentation.units import Ratio, Units
from shapley_core.request import Request
from shapley_core.support.version import VERSION
from shapley_core.support.words import counted

MOST_LISTED = 10_000  # rows
MOST_VALUES = 1_500_000  # cells, which take about fifteen seconds to write
MOST_ROWS = 1_000_000
COUNT = "#,##0"


def workbook(
    result: Explanation, output: Choice = None, comparisons: Sequence[Comparison] = ()
) -> bytes:
    if result.gap:
        raise ShapleyError("A gap has no workbook. Save the run that it came from.")
    output, file = result.output_index(output), BytesIO()
    found = findings_of(result, output)
    with Book(file) as book:
        book.set_properties({"title": f"What drives {found.observed.units}"})
        _summary(Sheet(book, "Summary"), found)
        if found.drivers:
            _drivers(Sheet(book, "Drivers"), found)
        if priorities := Priorities.of(result, output):
            _priorities(Sheet(book, "Priorities"), priorities)
        for number, comparison in enumerate(comparisons, 1):
            _comparison(
                Sheet(book, "Comparison" + f" {number}" * (number > 1)), result.request, comparison
            )
        if has_quality(result):
            _quality(Sheet(book, "Model"), result, output)
        cuts = [_shortlist(book, result, output), _values(book, result, output)]
        _notes(Sheet(book, "Settings and notes"), found.observed, cuts)
    return file.getvalue()


def _summary(sheet: Sheet, found: Findings) -> None:
    observed, ranking, result = found.observed, found.ranking, found.observed.result
    sheet.set_widths([30, 14, 22, 100])
    sheet.say(f"What drives {observed.units}", "title")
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
    measures, units = quality_of(result, output), Units.of(result, output)
    error = Amounts.of_effects(units, np.array([measures.get("typical error", np.nan)]))
    cells = {
        "R²": (measures.get("R²"), "0.00"),
        "Typical error": (error.values[0], error.code.rpartition(";")[2]),
        "AUC": (measures.get("AUC"), "0.00"),
        "Accuracy": (measures.get("accuracy"), PERCENT),
        "Lift": (measures.get("lift"), '0.0"×"'),
        "Calibration": (100 * measures.get("calibration error", np.nan), '0.0 "points"'),
    }
    lines = quality_lines(result, output)
    frame = pd.DataFrame(
        [(name, cells[name][0], meaning) for name, _, meaning in lines],
        columns=["measure", "value", "meaning"],
    )
    sheet.set_widths([18, 14, 110])
    sheet.say("How good is the model?", "title")
    sheet.say(run.how_held_out(result), "quiet")
    sheet.skip()
    sheet.table(frame, {"value": [cells[name][1] for name, *_ in lines]})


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


def _shortlist(book: Book, result: Explanation, output: int) -> str:
    """Writes the sheet, and returns a sentence if it lacks rows."""
    units, rows = Units.of(result, output), ranked(result, output, "highest")[:MOST_LISTED]
    table = list_table(result, output, rows)
    table.insert(0, "rank", np.arange(1, len(rows) + 1))
    code = "0.0" if result.has_classes else Amounts.of_levels(units, result.predictions[:, 0]).code
    amounts = table.select_dtypes("number").columns.difference(IDENTITIES)
    is_cut = len(rows) < len(result.data)
    sheet = Sheet(book, "Shortlist" + f" (top {len(rows):,})" * is_cut)
    sheet.table(table, dict.fromkeys(amounts, code))
    return f"The shortlist has the {len(rows):,} highest predictions." * is_cut


def _values(book: Book, result: Explanation, output: int) -> str:
    """Likewise."""
    width = values_table(result.of_rows(np.arange(1)), [output]).shape[1]
    count = min(len(result.data), MOST_VALUES // width, MOST_ROWS)
    table = values_table(result.of_rows(np.arange(count)), [output])
    is_cut = count < len(result.data)
    sheet = Sheet(book, "Values" + f" (first {count:,} rows)" * is_cut)
    sheet.table(table, {name: _format_of(result, name, table[name]) for name in table})
    rows = f"{count:,} of {counted(len(result.data), 'row')}"
    return f"The values are those of the first {rows}. The .csv file has them all." * is_cut


def _format_of(result: Explanation, name: str, column: pd.Series) -> str:
    """For a column of `values_table`, whose names say what they hold."""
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


def _notes(sheet: Sheet, observed: Observed, cuts: list[str]) -> None:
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
        "Left out": cuts,
        "Reading the sheets": [
            "A share is a column's mean absolute effect, over the sum of those of all columns.",
            "On Drivers, the amount credited to a column is its mean effect in the level's rows.",
            adding + (", in logarithms." if isinstance(observed.units, Ratio) else "."),
            run.NOT_CAUSAL,
        ],
    }
    lines += [(kind, text) for kind, texts in notes.items() for text in texts if text]
    sheet.table(pd.DataFrame(lines, columns=["what", "setting or note"]))
