"""The visitor's games, and their choices about each. The browser's tab keeps them for a refresh."""

import json
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from pages.ui import browser
from pages.ui.widgets import showing
from shapley_core.games import BLANKS, PRESETS, Description

READY_MADE = PRESETS | BLANKS
STORAGE_NAME = "shapley-games"


@dataclass
class Games:
    name: str = ""  # of the open one
    tab: str = ""
    edited: dict[str, Description] = field(default_factory=dict)
    choices: dict[str, dict[str, Any]] = field(default_factory=dict)  # by game
    edition: int = 0  # goes up when a table is replaced, since its editor must then start anew
    is_restored: bool = False


def games() -> Games:
    return st.session_state.setdefault("games", Games())


def restore() -> bool:
    """False while the browser has yet to say what it kept. Newer games win over those."""
    own = games()
    if not own.is_restored and (stored := browser.recall(STORAGE_NAME)) is not None:
        own.is_restored = True
        with suppress(ValueError, TypeError, KeyError):  # nothing kept, or not by this version
            saved = json.loads(stored)
            edited = {name: Description.from_json(one) for name, one in saved["edited"].items()}
            own.edited, own.choices = edited | own.edited, saved["choices"] | own.choices
            own.name, own.tab = own.name or saved["name"], saved["tab"]
    return own.is_restored


def store() -> None:
    own = games()
    edited = {name: described.to_json() for name, described in own.edited.items()}
    saved = {"name": own.name, "tab": own.tab, "edited": edited, "choices": own.choices}
    browser.store(STORAGE_NAME, json.dumps(saved))


def names() -> list[str]:
    return list(READY_MADE | games().edited)


def name() -> str:
    return games().name if games().name in names() else names()[0]


def switch_to(name: str) -> None:
    games().name = name


def current() -> Description:
    return (READY_MADE | games().edited)[name()]


def keep(described: Description) -> None:
    if described.to_json() != current().to_json():
        games().edited[name()] = described


def open_game(name: str, described: Description) -> None:
    own = games()
    own.name, own.edited[name], own.edition = name, described, own.edition + 1


def is_changed_preset() -> bool:
    return name() in PRESETS and current().to_json() != PRESETS[name()].to_json()


def key(widget: str) -> str:
    return f"game-{widget}-{name()}-{games().edition}"


def choice(what: str, default: Any) -> Any:
    return games().choices.get(name(), {}).get(what, default)


def choose(what: str, value: Any) -> None:
    games().choices.setdefault(name(), {})[what] = value


def chosen(what: str, default: Any, among: Container[Any] | None = None) -> dict[str, Any]:
    """The keywords for a widget that shows a choice about the open game."""
    value = choice(what, default)
    return showing_choice(what, value if among is None or value in among else default)


def showing_choice(what: str, value: Any) -> dict[str, Any]:
    return showing(key(what), value, lambda new: choose(what, new))
