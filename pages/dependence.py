"""How a feature's effect changes with its value."""

import streamlit as st

from pages.ui import charts, results, shell, state, text
from shapley_core import followups, plots


def show() -> None:
    result = results.finished_run("Dependence", row=True, feature=True)
    row, output, feature = state.row(result), state.output(result), state.feature(result)
    name = result.feature_names[feature]
    left, right = st.columns(2, gap="large")
    with left, text.errors_shown(gently=True):
        chart = st.container()
        colours = [
            n for at, n in enumerate(result.feature_names) if result.column_of(at) is not None
        ]
        colour = st.selectbox(
            "Colour by", colours, None, placeholder="The most telling feature", width=280
        )
        with chart:
            figure = plots.dependence(result, name, output, colour=colour, row=row)
            charts.draw(figure, "dependence", selects="row", zoom=True)
            text.say(f"Each dot is a row: its {name}, and what that added. Click one to select it.")
    with right, text.errors_shown(gently=True):
        with st.spinner("Training the full model…"):
            curve = followups.partial_dependence(result, name)
            fixed = followups.fixed_model_values(result, row)
        charts.draw(plots.partial_dependence(curve, fixed, output), "partial-dependence")
        text.say(f"The full model's average prediction if every row had that {name}.")


shell.serve(show)
