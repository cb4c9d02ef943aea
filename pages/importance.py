"""Which features matter overall, and which could go."""

import streamlit as st

from pages.ui import charts, progress, results, shell, state, text
from shapley_core import plots
from shapley_core.followups import with_references
from shapley_core.presentation import NOT_CAUSAL, findings
from shapley_core.runs import Result

USUAL_BARS = 20


def show() -> None:
    result = results.finished_run("Importance")
    results.show_warnings(result)
    names = ["What matters?", "Which columns can I drop?", "Which pairs overlap?"]
    overall, subsets, pairs = st.tabs(names, key="importance_tab", on_change="rerun")
    if pairs.open:
        with pairs, st.container(width=980), text.errors_shown(gently=True):
            charts.draw(plots.interactions(result), "interactions")
            text.say(findings.of_interactions(result))
        return
    with subsets if subsets.open else overall:
        main = st.container()
        with text.errors_shown(gently=True):
            work = "Measure what noise would score"
            result = (
                progress.patiently(work, lambda r: with_references(result, resources=r)) or result
            )
        with main:
            (show_subsets if subsets.open else show_bars)(result)


def show_bars(result: Result) -> None:
    output, most = state.output(result), len(result.feature_names)
    if most > USUAL_BARS and not st.toggle(f"Show all {most} features"):
        most = USUAL_BARS
    left, right = st.container(key="halves").columns(2, gap="large")
    with left:
        charts.draw(plots.bar(result, output, max_display=most), "importance")
        text.say(findings.of_importance(result, output))
    with right:
        charts.draw(plots.performance(result, max_display=most), "performance")
        text.say(findings.of_performance(result))
    st.caption(f"A grey feature with a share of the score is small, but can be real. {NOT_CAUSAL}")


def show_subsets(result: Result) -> None:
    left, right = st.container(key="halves").columns([3, 2], gap="large")
    with left:
        charts.draw(plots.best_subsets(result), "best-subsets")
        text.say(findings.of_subsets(result))
        st.caption(
            "Picking the best of many sets flatters its score. Expect a little less on new data."
        )
        kept = findings.enough_features(result)
        if len(kept) < len(result.feature_names) and st.button("Run again with only these"):
            results.start(result.request.keeping(kept), same_rows=True)
    with right:
        number = st.column_config.NumberColumn(format="%.3f")
        table = result.scores.best_table(result.feature_names)
        st.dataframe(table, hide_index=True, column_config={"score": number})


shell.serve(show)
