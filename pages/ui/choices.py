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
from shapley_core.runs import EVALUATIONS, METHODS, MODELS, ROLES, TASKS, Choices, Draft, Group

MOST_REASONS = 4

METHODS_HELP = (
    "**auto** is exact where that is quick. Otherwise it estimates: the first three models from "
    "a sample of their **branches**, and others from **sampled** combinations of features."
)


def choose_target(draft: Draft, table: pd.DataFrame) -> None:
    chosen = control(draft, "target", draft.target(table), Choices.with_target)
    st.selectbox("Target: what to predict", list(table), **chosen)


def choose_features(draft: Draft, table: pd.DataFrame) -> None:
    target, (features, reasons) = draft.target(table), draft.features(table)

    def change(choices: Choices, after: list[str]) -> Choices:
        return choices.with_features(draft.features(table)[0], after)

    st.multiselect(
        "Features: what to predict it from",
        [name for name in table if name != target],
        wrap=True,
        **control(draft, "features", features, change),
    )
    _say_why_not(reasons)
    if names := [group.name for group in draft.choices.groups if group.name and group.columns]:
        text.caption(f"Grouped, under Advanced settings: {'; '.join(names)}.")


def ask_about_rows(draft: Draft, table: pd.DataFrame) -> None:
    """Four plain questions, and the answers that the table itself suggests."""
    notices = draft.notices(table, on_cluster=bool(state.queue().scheduler))
    kinds = {name: kind_of(table[name]) for name in table if name != draft.target(table)}
    answered = any(map(draft.choices.setting, ROLES))
    with st.expander("About the rows", expanded=bool(notices or answered), type="compact"):
        with st.container():  # always there, so that the questions keep their place
            for notice in notices:
                text.warn(notice.finding)
                offer(draft, notice.remedy, partial(Choices.with_remedy, notice=notice))
        st.multiselect(
            "Do several rows come from one person, shop or case?",
            placeholder="No. Or choose the column that names them",
            help="Such rows are then held out together, so the score is that for someone new.",
            **_answer(draft, "hold_out_by", list(kinds)),
        )
        st.selectbox(
            "Should the past predict the future?",
            index=None,
            placeholder="No. Or choose the column with the time",
            help="Each row is then predicted only from earlier ones. The earliest are left out.",
            **_answer(draft, "time", [name for name in kinds if kinds[name] != "category"]),
        )
        st.selectbox(
            "Do some rows count more than others?",
            index=None,
            placeholder="No. Or choose the column of weights",
            help="As in a survey, where a row stands for a number of people.",
            **_answer(draft, "weights", [name for name in kinds if kinds[name] == "number"]),
        )
        st.multiselect(
            "Is there anything to allow for first?",
            placeholder="No. Or choose columns, such as age",
            help="They get their credit first, as Controls. Features show what they add to that.",
            **_answer(draft, "controls", list(kinds)),
        )


def choose_settings(draft: Draft, table: pd.DataFrame) -> None:
    features, _ = draft.features(table)
    with st.expander("Advanced settings", type="compact"):
        _settings(draft)
        st.caption("A group is several columns that count as one feature.")
        for position in range(len(draft.choices.groups) + 1):
            _group(draft, features, position)


def offer_groups(draft: Draft, table: pd.DataFrame) -> None:
    if not (groups := draft.overlaps(table)):
        return

    def change(choices: Choices) -> Choices:
        for name, columns in groups.items():
            choices = choices.with_group(Group(name, tuple(columns)))
        return choices

    text.caption(findings.of_overlaps(groups))
    offer(draft, "Group them", change)


def _say_why_not(reasons: dict[str, str]) -> None:
    sentences = [f'Left out "{name}": {why}.' for name, why in reasons.items()]
    if len(sentences) > MOST_REASONS:
        with st.expander(f"Why {len(sentences):,} columns are left out", type="compact"):
            st.text("\n".join(sentences))
    elif sentences:
        text.caption(" ".join(sentences))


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
            "Most coalitions", 0, value=None, placeholder="Automatic", **_setting(draft, "budget")
        )


def _group(draft: Draft, features: list[str], position: int) -> None:
    """There is always an empty one at the end, and emptying one leaves the others in place."""
    group = draft.choices.group(position)
    taken = {name for other in draft.choices.groups for name in other.columns}
    free = [name for name in features if name in group.columns or name not in taken]
    shown = [name for name in group.columns if name in features]

    def fill(choices: Choices, columns: list[str]) -> Choices:
        return choices.with_group(Group(choices.group(position).name, tuple(columns)), position)

    def rename(choices: Choices, name: str) -> Choices:
        return choices.with_group(Group(name, choices.group(position).columns), position)

    left, right = st.columns([2, 1])
    number = position + 1
    left.multiselect(
        f"Group {number}", free, wrap=True, **control(draft, f"group-{number}", shown, fill)
    )
    if shown:
        named = control(draft, f"name-{number}", group.name, rename)
        right.text_input("Its name", placeholder=f"group {number}", **named)
