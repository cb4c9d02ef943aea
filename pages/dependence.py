"""How a feature's effect changes with its value."""

import streamlit as st

from pages.ui import charts, progress, results, segment, shell, state, text
from pages.ui.widgets import showing
from shapley_core import followups, plots
from shapley_core.presentation import Units, findings
from shapley_core.runs import Result


def show() -> None:
    result = results.finished_run("Dependence", row=True, feature=True)
    row, output, feature = state.row(result), state.output(result), state.feature(result)
    part = segment.chosen(result, output)
    left, right = st.columns(2, gap="large")
    with left, text.errors_shown(gently=True):
        show_dots(part, row, feature, output)
    with right, text.errors_shown(gently=True):
        show_curve(result, row, feature, output)


def show_dots(part: segment.Segment, row: int, feature: int, output: int) -> None:
    result = part.result
    name = result.feature_names[feature]
    colours = [n for at, n in enumerate(result.feature_names) if result.column_of(at) is not None]
    colour = state.kept("colour") if state.kept("colour") in colours else None
    figure = plots.dependence(result, feature, output, colour=colour, row=part.place_of(row))
    if reversal := progress.quickly(lambda: followups.reversal_of(result, feature, output)):
        figure.layout.title.subtitle.text += "; it reverses with other columns held equal"
    charts.draw(figure, "dependence", selects="row", zoom=True, rows=part.rows)
    text.say(
        f"Each dot is a row: its {name}, and what knowing that adds to its prediction, with "
        "whatever it stands in for. Click one to select it."
    )
    if reversal:
        text.warn(reversal)
    st.selectbox(
        "Colour by",
        colours,
        None,
        placeholder="The most telling feature",
        width=280,
        **showing("colour", colour, lambda chosen: state.keep("colour", chosen or "")),
    )


def show_curve(result: Result, row: int, feature: int, output: int) -> None:
    answer = progress.patiently(
        "Train the full model",
        lambda _: (
            followups.partial_dependence(result, feature),
            followups.fixed_model_values(result, row),
        ),
    )
    if answer is None:
        return
    name, (curve, fixed) = result.feature_names[feature], answer
    charts.draw(plots.partial_dependence(curve, fixed, output), "partial-dependence")
    text.say(f"The full model's average over the whole table, if every row had that {name}.")
    ours = Units.of(result, output).effect(result.values[row, feature, output])
    theirs = Units.of(result, output).effect(fixed.values[0, feature, output])
    if ours != theirs:
        text.say(
            f"{findings.row_name(result, row)} has two numbers, for two questions. Its dot, "
            f"{ours}, is what knowing {name} adds when models are retrained with and without it. "
            f"Its SHAP value here, {theirs}, is how much this one model relies on it."
        )
        st.page_link(shell.page_named("compare"), label="See why they differ")


shell.serve(show)
