"""The one list in which columns get a tick, a group and a stage. scripts/columns.js draws it."""

from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import streamlit as st

from pages.ui.shared import browser, drafts, text
from shapley_core.presentation.notes import column_notes
from shapley_core.runs.choices import Choices
from shapley_core.runs.draft import Draft

STYLE = Path(__file__).with_name("columns.css").read_text("utf-8")
CONTROL = "control"


def show(draft: Draft) -> None:
    choices, key = draft.choices, drafts.key("columns")
    found, features = draft.inspection, draft.settings.lone_columns
    notes = column_notes(found, draft.settings)
    group_of = choices.groups_of(features)
    groups = {choices.groups[column]: name for column, name in group_of.items()}
    taken = {*choices.groups.values(), *draft.table}
    new_group = next(name for n in count(1) if (name := f"group {n}") not in taken)
    stages = {name: str(choices.stages[name]) for name in features if name in choices.stages}
    n_stages = max(map(int, stages.values()), default=0)
    options = {
        "group": [("", "No group"), *groups.items(), (new_group, "New group")],
        "stage": [
            ("", "Last stage" if stages else "No stage"),
            (CONTROL, "Control"),
            *((str(n), f"Stage {n}") for n in range(1, n_stages + 3)),
        ],
    }
    stages |= dict.fromkeys(choices.controls, CONTROL)
    columns = [
        {
            "name": name,
            "title": draft.titled(name),
            "note": notes.get(name, ""),
            "used": name in features or name in stages,
            "group": choices.groups.get(name, "") if name in features else "",
            "stage": stages.get(name, ""),
        }
        for name in found.offered([*features, *choices.setting("controls")])
    ]
    data = {"columns": columns, "options": options, "heard": _last_applied(key)}
    browser.script("columns", style=STYLE)(
        key=key, data=data, on_edits_change=lambda: _apply_edits(key)
    )
    if groups:
        with st.expander("Rename the groups", type="compact"):
            # Keyed by name: by place, a late message could give a group its neighbour's name.
            for group, name in groups.items():
                rename = partial(_renamed, group)
                st.text_input(
                    text.literal(f'Another name for "{name}"'),
                    **drafts.control(f"name-of-{group}", name, rename),
                )


def _renamed(old: str, choices: Choices, new: str) -> Choices:
    return choices.with_group_renamed(old, new.strip() or old)


def _last_applied(key: str) -> int:
    """The serial number of the last edit that was applied."""
    return st.session_state.get(f"{key}-heard", 0)


def _apply_edits(key: str) -> None:
    for serial, *edit in st.session_state[key]["edits"]:
        if serial > _last_applied(key):
            drafts.change(partial(_edited, *edit))
            st.session_state[f"{key}-heard"] = serial


def _edited(name: str, field: str, value: Any, choices: Choices) -> Choices:
    if field == "used":
        return choices.with_ticks([name], used=value)
    if field == "group":
        return choices.with_group(value, [name])
    if value == CONTROL:
        return choices.with_control(name)
    return choices.with_stage(name, int(value) if value else None)
