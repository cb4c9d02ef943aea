"""A run's findings as slides: a finding in each title, over a chart that can be edited."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from pptx.chart.data import XyChartData
from pptx.enum.chart import XL_CHART_TYPE, XL_LABEL_POSITION, XL_LEGEND_POSITION, XL_MARKER_STYLE
from pptx.util import Pt

from shapley_core.explanation import Choice, Explanation
from shapley_core.export import deck
from shapley_core.export.deck import BESIDE_CHART, COVER, GREY, LIGHT, STRONG, TEXT, Deck
from shapley_core.export.sheets import Amounts
from shapley_core.export.summary import MOST_DRIVERS
from shapley_core.followups.summaries import Findings, findings_of
from shapley_core.plots.priorities import labels_of, ranges_of
from shapley_core.presentation import run
from shapley_core.presentation.drivers import Driver, headline_of
from shapley_core.presentation.model_quality import CheckedRows, has_quality, measures_of
from shapley_core.presentation.numbers import round_ticks
from shapley_core.presentation.priorities import Priorities
from shapley_core.presentation.ranking import SHARE
from shapley_core.presentation.sides import SAME_MAKE_UP, of_decomposition, rounded_split
from shapley_core.presentation.two_sides import Comparison
from shapley_core.presentation.units import Units
from shapley_core.support.arrays import fold_tail
from shapley_core.support.words import counted, shortened

MOST_BARS, LONGEST_NAME = 10, 48
PAGE_OF_TEXT, LONGEST_PARAGRAPH = 1_500, 600  # characters
PLOT = 620, 330  # pixels of the priority chart, for labels as large as Plotly's
SIDES = {
    "middle right": XL_LABEL_POSITION.RIGHT,
    "middle left": XL_LABEL_POSITION.LEFT,
    "top center": XL_LABEL_POSITION.ABOVE,
    "bottom center": XL_LABEL_POSITION.BELOW,
}


def slides(
    result: Explanation, output: Choice = None, comparisons: Sequence[Comparison] = ()
) -> bytes:
    found = findings_of(result, output, MOST_DRIVERS)
    about = run.about(result)
    show = Deck(found.title, f"{found.title} · {about}")
    main_finding = f"{found.observed.overall}, and {found.ranking.of_main_drivers}"
    show.slide(COVER, main_finding, [f"{about}.", run.how_held_out(result)])
    if count := len(result.warnings):
        _text(show, f"{counted(count, 'thing')} could make these findings mislead", result.warnings)
    if found.drivers:
        _ranking(show, found)
    if found.priorities:
        _priorities(show, found.priorities)
    for driver in found.drivers:
        _driver(show, found, driver)
    for comparison in comparisons:
        _comparison(show, result, comparison)
    if has_quality(result):
        _quality(show, found)
    _text(show, "These findings show associations, not causes", _method(result))
    return show.content()


def _method(result: Explanation) -> list[str]:
    settings = run.settings_of(result) | {"Model": result.request.settings.model}
    if len(settings["Features"]) > LONGEST_PARAGRAPH / 2:
        settings["Features"] = f"{len(result.feature_names)} in all"
    return [f"{name}: {value}" for name, value in settings.items()] + result.notes


def _text(show: Deck, title: str, paragraphs: list[str]) -> None:
    """As many slides as the paragraphs need."""
    pages: list[list[str]] = [[]]
    for paragraph in (shortened(text, LONGEST_PARAGRAPH) for text in paragraphs):
        if sum(len(text) + 60 for text in [*pages[-1], paragraph]) > PAGE_OF_TEXT:
            pages.append([])
        pages[-1].append(paragraph)
    for number, page in enumerate(pages):
        show.slide(TEXT, title + " (continued)" * bool(number), page)


def _ranking(show: Deck, found: Findings) -> None:
    ranking, shown = found.ranking, found.result.request.shown
    first, leaders = ranking.drivers[:MOST_BARS], ranking.drivers[:MOST_DRIVERS]
    rest = [f"{t.heading}: {ranking.written(t.names)}" for t in ranking.after(len(first))]
    words = ["The rest, to make 100%:", *rest] if rest else ["The shares add up to 100%."]
    title = ranking.headline(len(leaders))
    slide = show.slide(BESIDE_CHART, title, words, [ranking.meaning, ranking.of_markers])
    shares = np.array([ranking.percents[name] for name in first]) / 100
    deck.add_bars(
        slide,
        SHARE,
        [shortened(shown(name), LONGEST_NAME) for name in first],
        Amounts(shares, "0.0%" if ranking.decimals else "0%"),
        [STRONG if name in leaders else LIGHT for name in first],
    )


def _driver(show: Deck, found: Findings, driver: Driver) -> None:
    observed, shape, ranking = found.observed, driver.shape, found.ranking
    share = f"Its {SHARE} is {ranking.written([driver.feature])}."
    words = [driver.credit, driver.reversal, share]
    if not driver.is_pictured:
        show.slide(TEXT, headline_of(observed, driver), words)
        return
    if len(shape.quoted) > 2 or not driver.has_pattern:  # else the title has said it
        words.insert(0, driver.happened)
    slide = show.slide(BESIDE_CHART, headline_of(observed, driver), words, [driver.unpictured])
    bands = shape.pictured
    labels = [shortened(shape.labels[band], LONGEST_NAME) for band in bands]
    counts = [*shape.counts[bands].tolist(), observed.count]
    names = [f"{a} ({counted(n, 'row')})" for a, n in zip([*labels, "All"], counts, strict=True)]
    amounts = Amounts.of_levels(observed.units, np.append(shape.means[bands], observed.mean))
    deck.add_bars(
        slide,
        f"{observed.name}, by {shape.column}",
        names,
        amounts,
        [*(STRONG if band in shape.quoted else LIGHT for band in bands), GREY],
        float(Amounts.of_levels(observed.units, np.array([found.scale.origin])).values[0]),
    )


def _priorities(show: Deck, found: Priorities) -> None:
    words = [f"{item.name}: {found.written(item)}." for item in found.first[:3]]
    asides = [found.reason, found.of_others, found.of_alike]
    slide, data = show.slide(BESIDE_CHART, found.headline, words, asides), XyChartData()
    points = data.add_series("share")
    for item in found.items:
        points.add_data_point(item.rating, item.share)
    chart = deck.add_chart(
        slide,
        XL_CHART_TYPE.XY_SCATTER,
        data,
        "importance against rating; fix first what lies at the top left",
    )
    (left, right), (_, top) = ranges_of(found)
    ticks = round_ticks(left, right), round_ticks(0, top)
    axes = (chart.category_axis, found.axis, "General"), (chart.value_axis, SHARE, "0%")
    for (axis, name, code), own, middle in zip(axes, ticks, found.middle, strict=True):
        axis.minimum_scale, axis.maximum_scale, axis.crosses_at = own[0], own[-1], middle
        axis.major_unit = round(own[1] - own[0], 6)
        axis.tick_labels.number_format, axis.tick_labels.number_format_is_linked = code, False
        deck.write(axis.axis_title.text_frame, name, 13)
    labels = labels_of(found, np.array([(own[0], own[-1]) for own in ticks]), PLOT)
    (series,), chart.plots[0].vary_by_categories = chart.plots[0].series, False
    for item, point, (text, side) in zip(found.items, series.points, labels, strict=True):
        point.marker.style, point.marker.size = XL_MARKER_STYLE.CIRCLE, 12
        colour = deck.RAISES if item in found.first else STRONG if item.is_real else GREY
        deck.paint(point.marker.format, colour)
        point.marker.format.line.fill.background()
        point.data_label.text_frame.word_wrap = False
        deck.write(point.data_label.text_frame, text or str(item.place), 11)
        point.data_label.position = SIDES[side]


def _comparison(show: Deck, result: Explanation, comparison: Comparison) -> None:
    """The gap and its parts, then any subgroups, and then whatever else it has found."""
    sides, of_gap = comparison.sides, of_decomposition(comparison.parts)
    others = {heading: line for heading, line in comparison.lines.items() if heading not in of_gap}
    (kind, gap), *lines = of_gap.items()
    units, for_whom = Units.restored(*sides.units), others.pop("For whom", "")
    subgroups = pd.DataFrame() if comparison.subgroups is None else comparison.subgroups
    if for_whom and subgroups.empty:
        lines.append(("For whom", for_whom))
    title = units.name + f", {kind.lower()}" * (kind != "The gap") + f": {gap.removesuffix('.')}"
    words = [*comparison.warnings, *(f"{heading}: {line}" for heading, line in lines)]
    slide = show.slide(BESIDE_CHART, title, words)
    slide.notes_slide.notes_text_frame.text = deck.plain(comparison.method)
    _differences(slide, comparison.title, units, *_parts(comparison))
    if not subgroups.empty:
        second = sides.names[1]
        title = f"The gap {SAME_MAKE_UP} varies with {result.request.shown(subgroups.iat[0, 0])}"
        bars = [
            (f"{result.request.shown(name)}: {level} ({counted(rows, 'row')} of {second})", amount)
            for name, level, rows, amount, *_ in subgroups.head(MOST_BARS).itertuples(index=False)
        ]
        about = "{1} against {0}, {2}".format(*sides.names, SAME_MAKE_UP)
        _differences(show.slide(BESIDE_CHART, title, [for_whom]), about, units, bars)
    if others:
        (title, first), *lines = others.items()
        _text(show, title, [first, *(f"{heading}: {line}" for heading, line in lines)])


def _parts(comparison: Comparison) -> tuple[list[tuple[str, float]], float]:
    """The largest parts of the gap and the whole of it, rounded as its sentences have them."""
    parts, labels = comparison.parts["amount"], comparison.sides.labels
    rounding, *_, rest = rounded_split(comparison.parts)
    last = [(SAME_MAKE_UP, rest)] if parts.index[-1] == SAME_MAKE_UP else []
    parts, whole = parts.iloc[: len(parts) - len(last)], rounding.end - rounding.start
    largest, tail = fold_tail(parts.to_numpy(), MOST_BARS - 2)
    bars = [(labels.get(name, name), amount) for name, amount in parts.iloc[largest].items()]
    bars += [(f"{len(tail)} others", parts.iloc[tail].sum())] * bool(len(tail))
    amounts = rounding.parts(np.array([amount for _, amount in bars]), whole - rest)
    return [*zip((name for name, _ in bars), amounts.tolist(), strict=True), *last], whole


def _differences(
    slide: Any, title: str, units: Units, bars: list[tuple[str, float]], whole: float | None = None
) -> None:
    colours = [deck.RAISES if amount > 0 else deck.LOWERS for _, amount in bars]
    if whole is not None:
        bars, colours = [*bars, ("the whole gap", whole)], [*colours, GREY]
    amounts = Amounts.of_effects(units, np.array([amount for _, amount in bars]))
    deck.add_bars(slide, title, [shortened(name, 70) for name, _ in bars], amounts, colours)


def _quality(show: Deck, found: Findings) -> None:
    result, output, units = found.result, found.observed.output, found.observed.units
    measures = measures_of(result, output)
    lead = next(name for name in ("Lift", "Typical error", "Accuracy") if name in measures)
    title = measures.pop(lead).meaning.removesuffix(".")
    words = [f"{name}: {each.text}. {each.meaning}" for name, each in measures.items()]
    slide = show.slide(BESIDE_CHART, title, words, [run.how_held_out(result)])
    data = deck.Categories()
    both = Amounts.of_levels(units, CheckedRows.of(result).calibration(output)[:2])
    data.categories = [str(group + 1) for group in range(both.values.shape[1])]
    for name, values in zip(("predicted", "actual"), both.values.tolist(), strict=True):
        data.add_series(name, values)
    about = f"{found.observed.name}, in groups of rows from the lowest prediction up"
    chart = deck.add_chart(slide, XL_CHART_TYPE.COLUMN_CLUSTERED, data, about)
    chart.plots[0].gap_width, ticks = 70, chart.value_axis.tick_labels
    ticks.number_format = "0%" if result.has_classes else deck.plain(both.code)
    ticks.number_format_is_linked = False
    if result.has_classes and both.values.max() > 0.8:  # or the axis could run on to 120%
        chart.value_axis.maximum_scale = 1
    for series, colour in zip(chart.plots[0].series, (LIGHT, STRONG), strict=True):
        series.invert_if_negative = False
        deck.paint(series.format, colour)
    chart.has_legend = True
    chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.BOTTOM, False
    chart.legend.font.size = Pt(13)
