"""Which features matter overall, and which could go."""

import streamlit as st

from pages.ui.exploring import segment
from pages.ui.shared import charts, progress, results, shell, state, text
from pages.ui.shared.widgets import kept_switch, kept_tabs
from shapley_core import plots
from shapley_core.data.association import overlapping
from shapley_core.explanation import Explanation
from shapley_core.followups.assessment import assess
from shapley_core.followups.pairs import pairs_in_model, strongest_pairs
from shapley_core.followups.replay import remembered
from shapley_core.followups.trends import level_markers
from shapley_core.plots.pair import pair_lines
from shapley_core.presentation import findings, numbers, pairs, stages
from shapley_core.presentation.run import measure_name
from shapley_core.presentation.units import Units

USUAL_BARS = 20


def show() -> None:
    result = results.finished_run("Importance")
    if result.is_fitted:
        show_bars(result)
        st.caption("Shares of the score, best sets and pairs need retraining, so are not shown.")
        return
    names = ["What matters?", "Which columns can I drop?", "Which overlap?", "Which work together?"]
    overall, subsets, overlap, together = kept_tabs(names, "importance-tab")
    if together.open:
        with together:
            show_pairs(result)
        return
    if overlap.open:
        with overlap, st.container(width=980), text.errors_shown(gently=True):
            offer_groups(result, "pairs")
            charts.draw(plots.interactions(result), "interactions")
            text.say(findings.of_overlap(result))
            text.caption(stages.of_pairs(result))
        return
    with subsets if subsets.open else overall:
        main = st.container()
        with text.errors_shown(gently=True):
            work = "Train the models for the ranges and the best sets"
            progress.run_or_ask(work, lambda r: assess(result, resources=r))
        with main:
            (show_subsets if subsets.open else show_bars)(result)


def show_bars(result: Explanation) -> None:
    output, most = state.output(result), len(result.feature_names)
    part = segment.chosen(result, output)
    if most > USUAL_BARS and not kept_switch(f"Show all {most} features", "more"):
        most = USUAL_BARS
    is_alone = result.is_fitted and part.is_all  # with no shares of the score to stand beside
    left, right = st.container(key="halves").columns([2, 1] if is_alone else 2, gap="large")
    with left:
        charts.draw(plots.bar(part.result, output, max_display=most), "importance")
        markers = findings.of_markers(result, level_markers(result))
        text.say(f"{findings.of_importance(part.result, output)} {markers}")
    if is_alone:
        return
    with right:
        if part.is_all:
            charts.draw(plots.performance(result, max_display=most), "performance")
            text.say(f"{findings.of_performance(result)} {findings.of_leaders(result)}")
            text.caption(findings.of_measure(result))
        else:
            everyone = plots.bar(result, output, max_display=most)
            charts.draw(everyone.update_layout(title_text="All rows, to compare"), "all-rows")
    offer_groups(result, "bars")


def show_pairs(result: Explanation) -> None:
    output = state.output(result)
    with st.spinner("Looking for pairs…"):
        found = progress.run_quick(lambda: strongest_pairs(result, output))
    text.say(pairs.of_search(len(found), is_in_model=bool(pairs_in_model(result, output))))
    for number, pair in enumerate(found):
        if number % 2 == 0:
            places = st.container(key=f"halves-{number}").columns(2, gap="large")
        with places[number % 2]:
            charts.draw(pair_lines(pair, Units.of(result, output)), f"pair-{number}")
            text.say(pair.sentence)


def offer_groups(result: Explanation, place: str) -> None:
    if result.is_fitted or not (groups := _overlaps(result)):
        return
    with st.container(border=True):
        text.say(findings.of_overlaps(groups, result.request.shown))
        if st.button("Run again with these as groups", key=f"group-{place}"):
            results.start(result.request.grouping(groups), same_rows=True)


@remembered
def _overlaps(result: Explanation) -> dict[str, list[str]]:
    return overlapping(result.request.table, result.request.settings.lone_columns)


def show_subsets(result: Explanation) -> None:
    left, right = st.container(key="halves").columns([3, 2], gap="large")
    with left:
        charts.draw(plots.best_subsets(result), "best-subsets")
        text.say(findings.of_subsets(result))
        text.caption(findings.of_search_for_subsets(result))
        kept = findings.enough_features(result)
        if 0 < len(kept) < len(result.feature_names) and st.button("Run again with only these"):
            results.start(result.request.keeping(kept), same_rows=True)
    with right:
        table = result.scores.best_table(result.shown_names)
        shown = {
            "size": table["size"],
            measure_name(result): [numbers.rounded(score, 3) for score in table["score"]],
            "best set": table["best set"].map(text.literal),
        }
        st.table(shown, hide_index=True, height=480 if len(table) > 7 else "content")


shell.serve(show)
