"""How a feature's effect changes with its value."""

import streamlit as st

from pages.ui.exploring import segment
from pages.ui.shared import charts, progress, results, shell, state, text
from pages.ui.shared.widgets import kept_among, kept_option, showing
from shapley_core import followups, plots
from shapley_core.explanation import Explanation
from shapley_core.followups.pairs import pairs_in_model
from shapley_core.followups.replay import is_outdated
from shapley_core.followups.reversals import reversal_of
from shapley_core.plots.value_axis import can_be_logarithmic, is_skewed
from shapley_core.presentation import dependence, pairs
from shapley_core.presentation.units import Units
from shapley_core.presentation.warnings import OUTDATED


def show() -> None:
    result = results.finished_run("Dependence", row=True, feature=True)
    row, output, feature = state.row(result), state.output(result), state.feature(result)
    part = segment.chosen(result, output)
    column, log = choose_axis(result, feature)
    left, right = st.columns([2, 1] if result.is_fitted else 2, gap="large")
    with left, text.errors_shown(gently=True):
        show_dots(result, part, row, column, output, log=log)
    with right, text.errors_shown(gently=True):
        show_curve(result, row, column, output, log=log, has_dot=part.place_of(row) is not None)


def choose_axis(result: Explanation, feature: int) -> tuple[str, bool]:
    """The column to draw, and whether on a log axis, which is the default for a skewed one."""
    columns, shown, log = result.columns_of(feature), result.request.shown, False
    name = kept_among(columns, "column")
    column = result.request.table[name]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(columns) > 1:
            kept_option("Column of the group", columns, "column", format_func=shown, width=280)
        if can_be_logarithmic(column):
            log = state.kept("log") == name or (state.kept("linear") != name and is_skewed(column))

            def on_change(on: bool) -> None:
                state.keep("log", name if on else "")
                state.keep("linear", "" if on else name)

            st.toggle("Log axis", **showing("log-axis", log, on_change))
    return name, log


def _subject(result: Explanation, column: str) -> str | int:
    """The selected feature, or the chosen column if that feature is a group."""
    feature = state.feature(result)
    return column if result.column_of(feature) is None else feature


def show_dots(
    whole: Explanation, part: segment.Segment, row: int, column: str, output: int, *, log: bool
) -> None:
    result, feature = part.result, state.feature(part.result)
    colours = [n for at, n in enumerate(result.feature_names) if result.column_of(at) is not None]
    colour = state.kept("colour") if state.kept("colour") in colours else None
    found = progress.run_quick(lambda: pairs_in_model(whole, output))
    pair = next((pair for pair in found if column in pair.columns), None)
    partner = (
        next((n for n in pair.columns if n != column and n in colours), None) if pair else None
    )
    figure = plots.dependence(
        result,
        _subject(result, column),
        output,
        colour=colour or partner,
        row=part.place_of(row),
        log=log and can_be_logarithmic(result.data[column]),
    )
    if reversal := progress.run_quick(lambda: reversal_of(result, feature, output)):
        figure.layout.title.subtitle.text += "; it reverses with other columns held equal"
    charts.draw(figure, "dependence", rows=part.rows)
    text.say(f"{dependence.of_dots(result, feature, column)} Click one to select it.")
    if pair and partner and not colour:
        text.say(pairs.of_colours(pair, result.request.shown(partner)))
    if reversal:
        text.warn(reversal)
    look = {"placeholder": "The most telling feature", "width": 280}
    kept_option("Colour by", colours, "colour", format_func=result.request.shown, **look)


def show_curve(
    result: Explanation, row: int, column: str, output: int, *, log: bool, has_dot: bool
) -> None:
    if result.is_fitted:
        st.caption("There is no partial dependence, as that needs the model itself.")
        return
    feature, subject = state.feature(result), _subject(result, column)
    answer = progress.run_or_ask(
        "Train the full model",
        lambda _: (
            followups.partial_dependence(result, subject),
            followups.fixed_model_values(result, row),
        ),
    )
    if answer is None:
        return
    curve, fixed = answer
    charts.draw(plots.partial_dependence(curve, fixed, output, log=log), "partial-dependence")
    text.say(dependence.of_curve(curve, Units.of(result, output), result.request.shown(column)))
    if is_outdated(result):
        text.inform(OUTDATED)
    elif why := dependence.of_two_values(result, fixed, row, feature, output, has_dot=has_dot):
        text.say(why)
        st.page_link(shell.page_named("compare"), label="See why they differ")


shell.serve(show)
