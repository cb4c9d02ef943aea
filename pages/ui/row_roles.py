"""Four plain questions about the rows, and the answers that the table itself suggests."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from pages.ui import state, text
from pages.ui.drafts import control, offer
from shapley_core.data import kind_of
from shapley_core.runs import ROLES, Choices, Draft


def ask(draft: Draft, table: pd.DataFrame) -> None:
    notices = draft.notices(table, on_cluster=bool(state.queue().scheduler))
    kinds = {name: kind_of(table[name]) for name in table if name != draft.target(table)}
    answered = any(map(draft.choices.setting, ROLES))
    with st.expander("About the rows", expanded=bool(notices or answered), type="compact"):
        with st.container():  # always there, so that the questions keep their place
            for notice in notices:
                text.warn(notice.finding)
                offer(draft, notice.remedy, partial(Choices.heeding, notice=notice))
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


def _answer(draft: Draft, role: str, columns: list[str]) -> dict[str, Any]:
    """A chosen column that no longer suits is still offered, so that it can be taken out."""
    chosen = draft.choices.setting(role)
    held = chosen if isinstance(chosen, list) else [chosen] * bool(chosen)

    def change(choices: Choices, value: Any) -> Choices:
        return choices.with_settings(**{role: value})

    return {
        "options": list(dict.fromkeys([*columns, *held])),
        **control(draft, role, chosen, change),
    }
