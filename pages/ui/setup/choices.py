"""Choosing what to explain."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from pages.ui.shared import text
from pages.ui.shared.drafts import change, control, key, offer, toggle
from shapley_core.data.columns import kind_of
from shapley_core.data.defaults import LEFT_OUT
from shapley_core.data.inspection import ways_to_hold_out
from shapley_core.presentation import findings
from shapley_core.presentation import run as words
from shapley_core.refit.models.catalogue import MODELS
from shapley_core.request import AUTO, EVALUATIONS, METHODS, TASKS, Notice
from shapley_core.runs.choices import QUESTIONS, Choices
from shapley_core.runs.draft import Draft

NOTHING = ""  # no column has this name
SCALES = {"linear": "amounts", "log": "percentages"}
SCALE_HELP = (
    "For prices, wages and the like, where a feature multiplies the target: it then adds 19%, "
    "rather than the same amount to cheap and dear alike. The target must be above zero."
)
RATE_HELP = (
    "For a count or a total that grows with size or time, such as claims per policy. Otherwise, "
    "size is the main driver, and hides who has the higher rate."
)
METHODS_HELP = (
    "**auto** is exact where that is quick. Otherwise it estimates: the first three models from "
    "a sample of their **branches**, and others from **sampled** combinations of features."
)


def choose_target(draft: Draft, table: pd.DataFrame) -> None:
    chosen = control("target", draft.target(table), Choices.with_target)
    st.selectbox("Target: what to predict", list(table), **chosen)


def offer_units(draft: Draft, table: pd.DataFrame) -> None:
    """Switches for a rate and for percentages, where the table calls for them or they are on."""
    is_skewed, likely_per = draft.likely_units(table)
    is_log, per = draft.setting(table, "scale") == "log", draft.setting(table, "per")

    if per or likely_per:
        label = text.literal(f"Explain the rate: {draft.target(table)} per {per or likely_per}")
        toggle(label, "is-rate", bool(per), "per", per or likely_per, None, help=RATE_HELP)
    if is_log or (is_skewed and not likely_per):
        label = "Show effects as percentages"
        toggle(label, "is-log", is_log, "scale", "log", "linear", help=SCALE_HELP)


def show_decisions(draft: Draft, table: pd.DataFrame) -> None:
    """Lists the defaults that were chosen. The list of columns says why any is left out."""
    if not (notes := [note for note in draft.decisions(table).notes if note.kind != LEFT_OUT]):
        return
    with st.container(border=True, gap="xsmall", key="decisions"):
        st.markdown("**Decided for you**")
        for note in notes:
            with st.container(horizontal=True, vertical_alignment="center", gap="small"):
                st.caption(text.literal(note.text), width="stretch")
                for remedy in note.remedies:
                    st.button(
                        text.literal(remedy.label),
                        key=key(f"{remedy.label} {note.text}"),
                        on_click=change,
                        args=(partial(Choices.with_remedy, remedy=remedy),),
                    )


def warn(notice: Notice) -> None:
    text.warn(notice.text)
    for remedy in notice.remedies:
        offer(remedy.label, partial(Choices.with_remedy, remedy=remedy), notice.text)


def ask_about_rows(draft: Draft, table: pd.DataFrame) -> None:
    """Plain questions, with the answers that were given or that the table itself gives."""
    kinds = {name: kind_of(table[name]) for name in table if name != draft.target(table)}
    answered = any(draft.choices.setting(role) not in (AUTO, None, []) for role in QUESTIONS)
    with st.expander("About the rows", expanded=answered, type="compact"):
        st.multiselect(
            QUESTIONS["hold_out_by"],
            placeholder="No. Or choose the column that names them",
            help="Such rows are then held out together, so the score is that for someone new. "
            "For a series, choose a stretch of its time.",
            **_answer(draft, table, "hold_out_by", ways_to_hold_out(table[list(kinds)])),
        )
        st.selectbox(
            QUESTIONS["time"],
            index=None,
            placeholder="No. Or choose the column with the time",
            help="Each row is then predicted only from earlier ones. The earliest are left out.",
            **_answer(draft, table, "time", [name for name in kinds if kinds[name] != "category"]),
        )
        st.selectbox(
            QUESTIONS["weights"],
            index=None,
            placeholder="No. Or choose the column of weights",
            help="As in a survey, where a row stands for a number of people.",
            **_answer(draft, table, "weights", [name for name in kinds if kinds[name] == "number"]),
        )


def choose_label(draft: Draft, table: pd.DataFrame) -> None:
    st.selectbox(
        "Label rows with",
        format_func=lambda name: "nothing" if name == NOTHING else name,
        help="This column is kept with the run, and shown to anyone who has the run's address.",
        options=[NOTHING, *table.columns.drop(draft.target(table))],
        **control(
            "label",
            draft.setting(table, "label") or NOTHING,
            lambda choices, name: choices.with_settings(label=None if name == NOTHING else [name]),
        ),
    )


def choose_settings(draft: Draft, table: pd.DataFrame) -> None:
    numbers = [c for c in table if c != draft.target(table) and kind_of(table[c]) == "number"]
    with st.expander("Advanced settings", type="compact"):
        left, right = st.columns(2)
        left.selectbox(
            "Show effects as",
            SCALES,
            format_func=SCALES.__getitem__,
            help=SCALE_HELP,
            **_setting(draft, table, "scale"),
        )
        right.selectbox(
            "Explain a rate, per",
            index=None,
            placeholder="No rate",
            help=RATE_HELP,
            **_answer(draft, table, "per", numbers),
        )
        _model_settings(draft, table)
        reads_codes = bool(draft.choices.setting("blanks"))
        toggle("Read codes such as -999 as blanks", "blanks", reads_codes, "blanks", AUTO, None)


def offer_groups(draft: Draft, table: pd.DataFrame) -> None:
    if not (groups := draft.overlaps(table)):
        return
    text.caption(findings.of_overlaps(groups))
    offer("Group them", partial(Choices.with_suggested_groups, groups=groups))


def _answer(draft: Draft, table: pd.DataFrame, role: str, columns: list[str]) -> dict[str, Any]:
    """The keywords of a box that picks columns. One that no longer suits stays, to be removed."""
    chosen = draft.setting(table, role)
    held = [chosen] if isinstance(chosen, str) else chosen or []

    def edit(choices: Choices, value: Any) -> Choices:
        return choices.with_settings(**{role: [value] if value == AUTO else value})

    return {"options": list(dict.fromkeys([*columns, *held])), **control(role, chosen, edit)}


def _setting(draft: Draft, table: pd.DataFrame, name: str) -> dict[str, Any]:
    def edit(choices: Choices, value: Any) -> Choices:
        tidy = round(value, 4) if isinstance(value, float) else value
        return choices.with_settings(**{name: tidy})

    return control(name, draft.setting(table, name), edit)


def _model_settings(draft: Draft, table: pd.DataFrame) -> None:
    setting = partial(_setting, draft, table)
    left, right = st.columns(2)
    meanings = " ".join(f"**{name}**: {text}." for name, text in words.EVALUATIONS.items())
    left.selectbox("Model", list(MODELS), format_func=lambda m: MODELS[m].title, **setting("model"))
    task_help = "Whether the target is a quantity or a class."
    right.selectbox("Task", TASKS, help=task_help, **setting("task"))
    left.selectbox("Evaluation", EVALUATIONS, help=meanings, **setting("evaluation"))
    right.selectbox("Method", METHODS, help=METHODS_HELP, **setting("method"))
    left.number_input("Seed", 0, 2**32 - 1, **setting("seed"))
    if draft.choices.setting("evaluation") == "split":
        left.number_input("Test fraction", 0.0, 1.0, step=0.05, **setting("test_fraction"))
    if draft.choices.setting("method") != "exact":
        right.number_input(
            "Budget: most coalitions", 0, value=None, placeholder="Automatic", **setting("budget")
        )
