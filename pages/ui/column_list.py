"""The one list in which columns get a tick, a group and a stage. scripts/columns.js draws it."""

from functools import partial
from itertools import count
from pathlib import Path

import pandas as pd
import streamlit as st

from pages.ui import browser, drafts, text
from shapley_core.runs import Choices, Draft

STYLE = Path(__file__).with_name("columns.css").read_text("utf-8")
CONTROL = "control"


def show(draft: Draft, table: pd.DataFrame) -> None:
    choices, key = draft.choices, drafts.key("columns")
    features, notes = draft.features(table), draft.notes(table)
    groups = list(dict.fromkeys(choices.groups[c] for c in features if c in choices.groups))
    taken = {*choices.groups.values(), *table}
    new_group = next(name for n in count(1) if (name := f"group {n}") not in taken)
    stages = {name: str(choices.stages[name]) for name in features if name in choices.stages}
    n_stages = max(map(int, stages.values()), default=0)
    options = {
        "group": [("", "No group"), *((name, name) for name in groups), (new_group, "New group")],
        "stage": [
            ("", "Last stage" if stages else "No stage"),
            (CONTROL, "Control"),
            *((str(n), f"Stage {n}") for n in range(1, n_stages + 3)),
        ],
    }
    stages |= dict.fromkeys(choices.setting("controls"), CONTROL)
    columns = [
        {
            "name": name,
            "note": notes.get(name, ""),
            "used": name in features or name in stages,
            "group": choices.groups.get(name, "") if name in features else "",
            "stage": stages.get(name, ""),
        }
        for name in draft.offered(table)
    ]
    data = {"columns": columns, "options": options, "heard": _heard(key)}
    browser.script("columns", style=STYLE)(
        key=key, data=data, on_edits_change=lambda: _hear(draft, key)
    )
    if groups:
        with st.expander("Rename the groups", type="compact"):
            for name in groups:  # by place, a late message could give a group its neighbour's name
                rename = partial(_renamed, name)
                st.text_input(
                    text.literal(f'Another name for "{name}"'),
                    **drafts.control(draft, f"name-of-{name}", name, rename),
                )


def _renamed(old: str, choices: Choices, new: str) -> Choices:
    return choices.with_group_renamed(old, new.strip() or old)


def _heard(key: str) -> int:
    """The serial number of the last edit that was applied."""
    return st.session_state.get(f"{key}-heard", 0)


def _hear(draft: Draft, key: str) -> None:
    for serial, name, field, value in st.session_state[key]["edits"]:
        if serial <= _heard(key):
            continue
        if field == "used":
            draft.choices = draft.choices.with_ticks([name], used=value)
        elif field == "group":
            draft.choices = draft.choices.with_group(value, [name])
        elif value == CONTROL:
            draft.choices = draft.choices.with_control(name)
        else:
            draft.choices = draft.choices.with_stage(name, int(value) if value else None)
        st.session_state[f"{key}-heard"] = serial
