"""Choosing what to explain, and seeing what that will take."""

from collections.abc import Callable
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from pages.ui import state, text
from pages.ui.upload import Upload
from shapley_core.data import grouped, make_request, suggest_features
from shapley_core.presentation import run as words
from shapley_core.runs import EVALUATIONS, METHODS, MODELS, TASKS, Job

Answer = TypeVar("Answer")

MOST_REASONS = 4

METHODS_HELP = (
    "**auto** is exact where that is quick. Otherwise it estimates: the forest from a sample of "
    "its **branches**, and other models from **sampled** combinations of features."
)


def choose(upload: Upload, table: pd.DataFrame) -> Job:
    """The job that the controls describe. Raises ShapleyError once they are all drawn."""

    def kept(*names: object) -> dict[str, Any]:
        return {"key": f"{upload.key}-{names}", "persist_state": "session"}

    columns = list(table)
    target = st.selectbox(
        "Target: what to predict", columns, len(columns) - 1, **kept("target", columns)
    )
    usable, reasons = _prepared(
        "features", (upload.key, upload.options, target), lambda: suggest_features(table, target)
    )
    others = [name for name in columns if name != target]
    features = st.multiselect(
        "Features: what to predict it from", others, usable, wrap=True, **kept(target, usable)
    )
    _say_why_not({name: why for name, why in reasons.items() if name not in features})
    with st.expander("Advanced settings", type="compact"):
        settings = _settings(upload.settings, kept)
        players = grouped(features, _groups(features, kept))
    on_cluster = bool(state.queue().scheduler)
    return _prepared(
        "job",
        (upload.key, upload.options, target, players, settings),
        lambda: Job(make_request(table, target, players, **settings), on_cluster=on_cluster),
    )


def _prepared(name: str, inputs: object, make: Callable[[], Answer]) -> Answer:
    """Streamlit's own cache hashes only a sample of a long table, and is shared by all visitors."""
    known = st.session_state.setdefault("prepared", {})
    if name not in known or known[name][0] != inputs:
        known[name] = inputs, make()
    return known[name][1]


def _say_why_not(reasons: dict[str, str]) -> None:
    sentences = [f'Left out "{name}": {why}.' for name, why in reasons.items()]
    if len(sentences) > MOST_REASONS:
        with st.expander(f"Why {len(sentences):,} columns are left out", type="compact"):
            st.text("\n".join(sentences))
    elif sentences:
        text.caption(" ".join(sentences))


def _settings(suggested: dict[str, Any], kept: Callable[..., dict[str, Any]]) -> dict[str, Any]:
    def one_of(place: Any, name: str, options: list[str], **more: Any) -> str:
        start = options.index(suggested[name]) if suggested.get(name) in options else 0
        return place.selectbox(name.capitalize(), options, start, **kept(name), **more)

    left, right = st.columns(2)
    meanings = " ".join(f"**{name}**: {text}." for name, text in words.EVALUATIONS.items())
    settings: dict[str, Any] = {
        "model": one_of(left, "model", list(MODELS), format_func=lambda m: MODELS[m].title),
        "task": one_of(
            right, "task", list(TASKS), help="Whether the target is a quantity or a class."
        ),
        "evaluation": one_of(left, "evaluation", list(EVALUATIONS), help=meanings),
        "method": one_of(right, "method", list(METHODS), help=METHODS_HELP),
        "seed": left.number_input("Seed", 0, 2**32 - 1, suggested.get("seed", 0), **kept("seed")),
    }
    if settings["evaluation"] == "split":
        fraction = left.number_input("Test fraction", 0.01, 0.99, 0.2, 0.05, **kept("fraction"))
        settings["test_fraction"] = round(fraction, 4)
    if settings["method"] != "exact":
        budget = right.number_input(
            "Most coalitions", 4, value=None, placeholder="Automatic", **kept("budget")
        )
        settings["budget"] = budget
    return settings


def _groups(features: list[str], kept: Callable[..., dict[str, Any]]) -> dict[str, str]:
    """Each grouped column's group. Filling one group offers the next."""
    st.caption("A group is several columns that count as one feature.")
    group_of: dict[str, str] = {}
    for number in range(1, len(features) + 1):
        left, right = st.columns([2, 1])
        free = [name for name in features if name not in group_of]
        columns = left.multiselect(f"Group {number}", free, wrap=True, **kept("group", number))
        if not columns:
            break
        name = right.text_input("Its name", placeholder=f"group {number}", **kept("name", number))
        group_of |= dict.fromkeys(columns, name.strip() or f"group {number}")
    return group_of
