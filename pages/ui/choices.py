"""Choosing what to explain."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from pages.ui import state, text
from pages.ui.drafts import control, offer
from shapley_core.data import kind_of
from shapley_core.presentation import findings
from shapley_core.presentation import run as words
from shapley_core.runs import EVALUATIONS, METHODS, MODELS, QUESTIONS, TASKS, Choices, Draft, Notice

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
    chosen = control(draft, "target", draft.target(table), Choices.with_target)
    st.selectbox("Target: what to predict", list(table), **chosen)


def offer_units(draft: Draft, table: pd.DataFrame) -> None:
    """In sight only where the table calls for them, or once chosen under Advanced settings."""
    is_skewed, likely_per = draft.likely_units(table)
    is_log, per = draft.choices.setting("scale") == "log", draft.choices.setting("per")

    def set_rate(choices: Choices, is_on: bool) -> Choices:
        return choices.with_settings(per=(per or likely_per) if is_on else None)

    def set_scale(choices: Choices, is_on: bool) -> Choices:
        return choices.with_settings(scale="log" if is_on else "linear")

    if per or likely_per:
        label = text.literal(f"Explain the rate: {draft.target(table)} per {per or likely_per}")
        st.toggle(label, help=RATE_HELP, **control(draft, "is-rate", bool(per), set_rate))
    if is_log or (is_skewed and not likely_per):
        label = "Show effects as percentages"
        st.toggle(label, help=SCALE_HELP, **control(draft, "is-log", is_log, set_scale))


def warn(draft: Draft, warning: str, notice: Notice | None) -> None:
    text.warn(warning)
    if notice:
        offer(draft, notice.remedy, partial(Choices.with_remedy, notice=notice), warning)


def ask_about_rows(draft: Draft, table: pd.DataFrame) -> None:
    """Three plain questions, and the answers that the table itself suggests."""
    notices = draft.notices(table, on_cluster=bool(state.queue().scheduler))
    kinds = {name: kind_of(table[name]) for name in table if name != draft.target(table)}
    answered = any(map(draft.choices.setting, QUESTIONS))
    with st.expander("About the rows", expanded=bool(notices or answered), type="compact"):
        with st.container():  # always there, so that the questions keep their place
            for notice in notices:
                warn(draft, notice.finding, notice)
        st.multiselect(
            QUESTIONS["hold_out_by"],
            placeholder="No. Or choose the column that names them",
            help="Such rows are then held out together, so the score is that for someone new.",
            **_answer(draft, "hold_out_by", list(kinds)),
        )
        st.selectbox(
            QUESTIONS["time"],
            index=None,
            placeholder="No. Or choose the column with the time",
            help="Each row is then predicted only from earlier ones. The earliest are left out.",
            **_answer(draft, "time", [name for name in kinds if kinds[name] != "category"]),
        )
        st.selectbox(
            QUESTIONS["weights"],
            index=None,
            placeholder="No. Or choose the column of weights",
            help="As in a survey, where a row stands for a number of people.",
            **_answer(draft, "weights", [name for name in kinds if kinds[name] == "number"]),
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
            **_setting(draft, "scale"),
        )
        right.selectbox(
            "Explain a rate, per",
            index=None,
            placeholder="No rate",
            help=RATE_HELP,
            **_answer(draft, "per", numbers),
        )
        _settings(draft)


def offer_groups(draft: Draft, table: pd.DataFrame) -> None:
    if not (groups := draft.overlaps(table)):
        return

    def change(choices: Choices) -> Choices:
        for name, columns in groups.items():
            choices = choices.with_group(name, columns)
        return choices

    text.caption(findings.of_overlaps(groups))
    offer(draft, "Group them", change)


def _answer(draft: Draft, role: str, columns: list[str]) -> dict[str, Any]:
    """A chosen column that no longer suits is still offered, so that it can be taken out."""
    chosen = draft.choices.setting(role)
    held = chosen or []
    if isinstance(held, str):
        held = [held]

    def change(choices: Choices, value: Any) -> Choices:
        return choices.with_settings(**{role: value})

    return {
        "options": list(dict.fromkeys([*columns, *held])),
        **control(draft, role, chosen, change),
    }


def _setting(draft: Draft, name: str) -> dict[str, Any]:
    def change(choices: Choices, value: Any) -> Choices:
        tidy = round(value, 4) if isinstance(value, float) else value
        return choices.with_settings(**{name: tidy})

    return control(draft, name, draft.choices.setting(name), change)


def _settings(draft: Draft) -> None:
    left, right = st.columns(2)
    meanings = " ".join(f"**{name}**: {text}." for name, text in words.EVALUATIONS.items())
    left.selectbox(
        "Model", list(MODELS), format_func=lambda m: MODELS[m].title, **_setting(draft, "model")
    )
    right.selectbox(
        "Task",
        TASKS,
        help="Whether the target is a quantity or a class.",
        **_setting(draft, "task"),
    )
    left.selectbox("Evaluation", EVALUATIONS, help=meanings, **_setting(draft, "evaluation"))
    right.selectbox("Method", METHODS, help=METHODS_HELP, **_setting(draft, "method"))
    left.number_input("Seed", 0, 2**32 - 1, **_setting(draft, "seed"))
    if draft.choices.setting("evaluation") == "split":
        left.number_input("Test fraction", 0.0, 1.0, step=0.05, **_setting(draft, "test_fraction"))
    if draft.choices.setting("method") != "exact":
        right.number_input(
            "Budget: most coalitions",
            0,
            value=None,
            placeholder="Automatic",
            **_setting(draft, "budget"),
        )
