"""Which columns can be changed, to what end, and what a row is worth. The address holds them."""

import json
from functools import partial

import streamlit as st

from pages.ui.shared import progress, results, state, text
from pages.ui.shared.widgets import kept_among, kept_choice, kept_names, showing
from shapley_core.explanation import Explanation
from shapley_core.followups.best_change import changeable, proposals
from shapley_core.presentation.proposals import Proposals, worth_columns

GOALS = {"lower": "Lower it", "raise": "Raise it"}


def choose_columns(result: Explanation, output: int) -> list[str]:
    if result.is_fitted:
        return []
    columns = result.ranked_columns(output)
    names = kept_names(columns, "change")
    st.multiselect(
        "What can you change?",
        columns,
        format_func=result.request.shown,
        placeholder="What can you change? Choose columns",
        label_visibility="collapsed",
        wrap=True,
        width=560,
        **showing("changeable", names, partial(_keep_columns, is_first=not names)),
    )
    return names


def best_changes(result: Explanation, output: int, names: list[str]) -> Proposals | None:
    """Each row's best change towards the kept goal. None if there is none to show yet."""
    lower = kept_among(GOALS, "goal") == "lower"
    with text.errors_shown(gently=True):
        if names and (today := results.by_todays_models(result)):
            work = partial(proposals, today, changeable(today, names), output, lower=lower)
            with st.spinner("Trying changes…"):
                return progress.run_or_ask("Try the changes", lambda r: work(resources=r))
    return None


def choose_goal_and_worth(result: Explanation) -> str | None:
    """Draws both. Returns the column of worth, if one is chosen."""
    kept_choice("Goal", GOALS, "goal")
    if not (amounts := worth_columns(result)):
        return None
    worth = state.kept("worth") if state.kept("worth") in amounts else None
    st.selectbox(
        "Multiply the gain by",
        amounts,
        None,
        format_func=lambda name: f"× {result.request.shown(name)}",
        placeholder="Multiply the gain by…",
        label_visibility="collapsed",
        width=220,
        **showing("worth", worth, _keep_worth),
    )
    return worth


def kept_choices() -> list[str]:
    return [state.kept(key) for key in ("change", "goal", "worth")]


def _keep_worth(name: str | None) -> None:
    state.keep("worth", name or "")
    if name:
        state.keep("list", "gain")


def _keep_columns(names: list[str], *, is_first: bool) -> None:
    if is_first:  # the goal leads away from the end that was listed
        state.keep("goal", "raise" if state.kept("list") == "lowest" else "")
        state.keep("list", "gain")
    state.keep("change", json.dumps(names, separators=(",", ":")) if names else "")
