"""The visitor's games, and their choices about each. The browser's tab keeps them for a refresh."""

import json
from collections.abc import Container, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from pages.ui.shared import browser
from pages.ui.shared.widgets import showing
from shapley_core.games import sheet
from shapley_core.games.description import Description
from shapley_core.games.presets import BLANKS, PRESETS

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
    """Takes back the games that the tab kept. False until the browser has answered."""
    own = games()
    if not own.is_restored and (stored := browser.recall(STORAGE_NAME)) is not None:
        own.is_restored = True
        with suppress(ValueError, TypeError, KeyError):  # nothing kept, or not by this version
            saved = json.loads(stored)
            edited = {name: Description.from_json(one) for name, one in saved["edited"].items()}
            from_other_pages = own.edited
            own.edited, own.choices = edited, saved["choices"]
            own.name, own.tab = saved["name"], saved["tab"]
            for title, described in from_other_pages.items():
                add(title, described)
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


def keep_edit(described: Description) -> None:
    if described.to_json() != current().to_json():
        games().edited[name()] = described


def replace_game(described: Description) -> None:
    """Replaces the open game, and starts its editor anew."""
    games().edited[name()] = described
    games().edition += 1


def add(title: str, described: Description) -> None:
    """Opens a further game. If a different one has its title, it gets a number."""
    taken, free, number = READY_MADE | games().edited, title, 1
    while free in taken and taken[free].to_json() != described.to_json():
        number += 1
        free = f"{title} ({number})"
    games().name, games().edited[free] = free, described
    games().edition += 1


def follow_renames(players: Sequence[str]) -> None:
    """Moves what was chosen or typed for a player over to their new name."""
    before = choice("players", list(players))
    choose("players", list(players))
    if before == list(players):
        return
    names = sheet.renames(before, players)

    def renamed(player: str) -> str:
        return names.get(player, player)

    choices = games().choices[name()]
    if "player" in choices:
        choices["player"] = renamed(choices["player"])
    if "team" in choices:
        choices["team"] = list(map(renamed, choices["team"]))
    if amounts := choices.get("own split"):
        choices["own split"] = amounts | {renamed(p): amounts[p] for p in before if p in amounts}
    if values := choices.get("second game"):
        choices["second game"] = values | sheet.relabelled(values, names, players)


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
