"""Choosing what to explain."""

from functools import partial
from typing import Any

import streamlit as st

from pages.ui.shared import text
from pages.ui.shared.drafts import control, offer, toggle
from shapley_core.data.checks import names_in
from shapley_core.data.columns import kind_of
from shapley_core.data.defaults import ROLES
from shapley_core.data.inspection import ways_to_hold_out
from shapley_core.presentation import findings
from shapley_core.presentation import run as words
from shapley_core.presentation.notes import LEFT_OUT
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


def choose_target(draft: Draft) -> None:
    chosen = control("target", draft.target, Choices.with_target)
    st.selectbox("Target: what to predict", list(draft.table), format_func=draft.titled, **chosen)


def offer_units(draft: Draft) -> None:
    """Switches for a rate and for percentages, where the table calls for them or they are on."""
    found = draft.inspection
    is_log, per = draft.setting("scale") == "log", draft.setting("per")

    if exposure := per or found.exposure:
        rate = " per ".join(map(draft.titled, [draft.target, exposure]))
        label = text.literal(f"Explain the rate: {rate}")
        toggle(label, "is-rate", bool(per), "per", exposure, None, help=RATE_HELP)
    if is_log or (found.suggests_log and not found.exposure):
        label = "Show effects as percentages"
        toggle(label, "is-log", is_log, "scale", "log", "linear", help=SCALE_HELP)


def show_decisions(draft: Draft) -> None:
    """Lists the defaults that were chosen. The list of columns says why any is left out."""
    if not (notes := [note for note in draft.notes if note.kind != LEFT_OUT]):
        return
    with st.container(border=True, gap="xsmall", key="decisions"):
        st.markdown("**Decided for you**")
        for note in notes:
            with st.container(horizontal=True, vertical_alignment="center", gap="small"):
                st.caption(text.literal(note.text), width="stretch")
                _offer_remedies(note, icon=None)


def warn(notice: Notice) -> None:
    text.warn(notice.text)
    _offer_remedies(notice)


def _offer_remedies(notice: Notice, **look: Any) -> None:
    for remedy in notice.remedies:
        offer(remedy.label, partial(Choices.with_remedy, remedy=remedy), notice.text, **look)


def ask_about_rows(draft: Draft) -> None:
    """Plain questions, with the answers that were given or that the table itself gives."""
    others = draft.inspection.raw.drop(columns=draft.target)
    answered = any(draft.choices.setting(role) not in (AUTO, None, []) for role in QUESTIONS)
    with st.expander("About the rows", expanded=answered, type="compact"):
        st.multiselect(
            QUESTIONS["hold_out_by"],
            placeholder="No. Or choose the column that names them",
            help="Such rows are then held out together, so the score is that for someone new. "
            "For a series, choose a stretch of its time.",
            **_answer(draft, "hold_out_by", ways_to_hold_out(others)),
        )
        st.selectbox(
            QUESTIONS["time"],
            index=None,
            placeholder="No. Or choose the column with the time",
            help="Each row is then predicted only from earlier ones. The earliest are left out.",
            **_answer(draft, "time", _of_kind(draft, "number", "date")),
        )
        st.selectbox(
            QUESTIONS["weights"],
            index=None,
            placeholder="No. Or choose the column of weights",
            help="As in a survey, where a row stands for a number of people.",
            **_answer(draft, "weights", _of_kind(draft, "number")),
        )


def choose_label(draft: Draft) -> None:
    st.selectbox(
        "Label rows with",
        format_func=lambda name: "nothing" if name == NOTHING else draft.titled(name),
        help="This column is kept with the run, and shown to anyone who has the run's address.",
        options=[NOTHING, *draft.table.columns.drop(draft.target)],
        **control(
            "label",
            draft.setting("label") or NOTHING,
            lambda choices, name: choices.with_settings(label=None if name == NOTHING else [name]),
        ),
    )


def choose_settings(draft: Draft) -> None:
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
            **_answer(draft, "per", _of_kind(draft, "number")),
        )
        _model_settings(draft)
        reads_codes = bool(draft.choices.setting("blanks"))
        toggle("Read codes such as -999 as blanks", "blanks", reads_codes, "blanks", AUTO, None)


def offer_groups(draft: Draft) -> None:
    if not (groups := draft.overlaps()):
        return
    titles = {name: list(map(draft.titled, columns)) for name, columns in groups.items()}
    text.caption(findings.of_overlaps(titles))
    offer("Group them", partial(Choices.with_suggested_groups, groups=groups))


def _answer(draft: Draft, role: str, columns: list[str]) -> dict[str, Any]:
    """The keywords of a box that picks columns. One that no longer suits stays, to be removed."""
    options = list(dict.fromkeys([*columns, *names_in(draft.setting(role))]))
    return {"options": options, "format_func": draft.titled, **_setting(draft, role)}


def _of_kind(draft: Draft, *kinds: str) -> list[str]:
    others = draft.inspection.raw.drop(columns=draft.target)
    return [name for name, column in others.items() if kind_of(column) in kinds]


def _setting(draft: Draft, name: str) -> dict[str, Any]:
    def edit(choices: Choices, value: Any) -> Choices:
        if isinstance(value, float):
            value = round(value, 4)
        elif name in ROLES:  # as a list, since a column can be named "auto"
            value = names_in(value)
        return choices.with_settings(**{name: value})

    return control(name, draft.setting(name), edit)


def _model_settings(draft: Draft) -> None:
    setting = partial(_setting, draft)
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
