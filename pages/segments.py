"""Why one segment of the rows differs from another."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.ui.exploring import added, comparison, segment, side_picker
from pages.ui.shared import charts, results, shell, state, text
from pages.ui.shared.widgets import kept_among, kept_choice
from shapley_core import followups, plots
from shapley_core.explanation import Explanation
from shapley_core.followups.two_sides import FEWEST_ROWS
from shapley_core.presentation import sides
from shapley_core.presentation.side_choice import SideChoice

VIEWS = {"why": "Why they differ", "model": "As the model sees it"}


def show() -> None:
    result = results.finished_run("Segments")
    has_outcomes = not result.is_fitted or result.target in result.data
    views = VIEWS if has_outcomes else {"model": VIEWS["model"]}
    view, table = kept_among(views, "gap"), added.table_for_sides(result)
    left, right = st.columns([2, 3], gap="large")
    with left:
        choice, places = side_picker.pick(result, state.output(result), table)
    if not choice.these:
        with right:
            text.inform(
                "Choose a column to compare by, such as treated or not, or a date for this month "
                "against last. Or choose any rows, such as one kind of customer."
            )
        return
    masks = choice.masks(result, table, explained_only=view == "model")
    for place, mask in zip(places, masks[::-1] if choice.swapped else masks, strict=True):
        with place:
            segment.show_count(mask)
    with right, st.container(horizontal=True, vertical_alignment="center"):
        kept_choice("View", views, "gap")
        if view == "why":
            choice = comparison.with_options(result, choice)
        icon = ":material/swap_horiz:"
        st.button(
            "Swap the reference",
            icon=icon,
            type="tertiary",
            on_click=side_picker.swap,
            args=(choice,),
        )
    with left, text.errors_shown(gently=True):
        if min(mask.sum() for mask in masks) < FEWEST_ROWS:
            text.inform(f"Each side needs at least {FEWEST_ROWS} rows. Widen the smaller one.")
        elif view == "model":
            show_gap(result, choice, table, right)
        else:
            if choice.defining_columns(result):  # for a note, should Summary seem to disagree
                results.find_verdicts(result)
            comparison.show(result, choice, table, right)
            if result.is_fitted:
                st.caption("This view is of the actual outcomes, and does not use your model.")


def show_gap(
    result: Explanation, choice: SideChoice, table: pd.DataFrame, beside: DeltaGenerator
) -> None:
    a, b = choice.masks(result, table, explained_only=True)
    segment.warn_if_few(int(a.sum()), int(b.sum()))
    results.find_verdicts(result)
    gap = followups.gap(result, a, b, names=choice.side_names(table, result.request))
    comparison.show_lines(sides.of_gap(gap, choice.output))
    st.caption(
        "Each bar is how much more a feature adds to the predictions on one side than the other. "
        "A feature that defines the sides gets a bar too, so this shows what the model relies on, "
        "not why they differ."
    )
    with beside:
        charts.draw_folded(
            lambda most: plots.waterfall(gap, 0, state.output(result), max_display=most),
            "gap",
            len(gap.feature_names),
        )


shell.serve(show)
