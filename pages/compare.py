"""The refit values beside the SHAP values of one fixed model."""

import streamlit as st

from pages.ui.setup import upload
from pages.ui.shared import charts, progress, results, shell, state, text
from pages.ui.shared.widgets import kept_tabs
from shapley_core import plots
from shapley_core.explanation import Explanation
from shapley_core.followups import fixed_model_values
from shapley_core.followups.fixed_model import equation
from shapley_core.presentation import comparison

CASES = {"example-linear.csv": "agree", "example-stand-in.csv": "disagree"}


def show() -> None:
    result = results.finished_run("Compare with SHAP", row=True)
    st.write(
        "SHAP keeps **one model** and averages absent features out: it tells what that model uses. "
        "This dashboard **retrains** without them: it tells what the data offer. Neither is wrong."
    )
    with text.errors_shown(gently=True):
        if today := results.by_todays_models(result):
            show_both(today)
    with st.container(horizontal=True, width=660):
        for name, verb in CASES.items():
            if upload.example_button(name, f"Try a case where the two {verb}"):
                st.switch_page(shell.page_named("data"))


def show_both(result: Explanation) -> None:
    row, output = state.row(result), state.output(result)
    with st.spinner("Working out SHAP values…"):
        one, many, line = progress.run_quick(
            lambda: (fixed_model_values(result, row), fixed_model_values(result), equation(result))
        )
    text.inform(comparison.of_comparison(result, many, output))
    beside, alone = kept_tabs(["Side by side", "SHAP's own charts"], "compare-tab")
    if alone.open:
        with alone:
            left, right = st.container(key="halves").columns(2, gap="large")
            with left:
                charts.draw_folded(
                    lambda most: plots.waterfall(one, 0, output, max_display=most),
                    "shap-waterfall",
                    len(one.feature_names),
                )
            with right:
                charts.draw(plots.bar(many, output, max_display=12), "shap-importance")
            charts.draw(plots.beeswarm(many, output, max_display=12), "shap-beeswarm")
    else:
        left, right = beside.container(key="halves").columns(2, gap="large")
        with left:
            charts.draw(plots.comparison(result, one, output, max_display=10), "compare-row")
        with right:
            charts.draw(plots.comparison(result, many, output, max_display=10), "compare-all")
    text.caption(comparison.of_fixed_prediction(result, row, one, output))
    if line:
        st.caption("For this model, a SHAP value is the coefficient × (value − training mean).")
        st.code(line, language=None, wrap_lines=True)


shell.serve(show)
