"""Checks what a caller gives: the table, its roles, its features and their order."""

from collections import Counter
from collections.abc import Iterable, Mapping, Set
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from shapley_core.data.calendar import date_of
from shapley_core.data.columns import is_tidy, tidied
from shapley_core.errors import ShapleyError, quoted, unknown
from shapley_core.limits import MAX_COLUMNS, MAX_PLAYERS, MAX_ROWS
from shapley_core.request import AUTO, CONTROLS

Features = Iterable[Any] | Mapping[Any, Any]
Blanks = str | Mapping[Any, Any] | None


def is_auto(value: object) -> bool:
    """Whether a setting is left to the table. A column named "auto" is given as ["auto"]."""
    return isinstance(value, str) and value == AUTO


def names_in(columns: Any) -> list[str]:
    """The names in a setting that takes None, one column or several."""
    if columns is None:
        return []
    single = isinstance(columns, str) or not isinstance(columns, Iterable)
    return [str(columns)] if single else [str(column) for column in columns]


def checked_table(frame: pd.DataFrame, what: str) -> pd.DataFrame:
    if not isinstance(frame, pd.DataFrame):
        raise ShapleyError(f"{what} must be a pandas DataFrame; read_table makes one from a file.")
    if len(frame) == 0:
        raise ShapleyError(f"{what} has no rows.")
    if len(frame) > MAX_ROWS or frame.shape[1] > MAX_COLUMNS:
        raise ShapleyError(
            f"{what} is past the limit of {MAX_ROWS:,} rows or {MAX_COLUMNS:,} columns. "
            "Use a part of it."
        )
    table = frame.set_axis([str(name) for name in frame.columns], axis=1)
    table.attrs = {}
    if repeated := _repeated(table.columns):
        raise ShapleyError(f"{what} has several columns named {quoted(repeated)}. Rename them.")
    for name, dtype in table.dtypes.items():
        if not is_tidy(dtype):
            table[name] = tidied(table[name])
    return table


def checked_target(target: object, table: pd.DataFrame) -> str:
    if str(target) not in table:
        if isinstance(target, Iterable) and not isinstance(target, str):
            raise ShapleyError(
                "A run takes one target. Give a column's name, and run each in turn."
            )
        raise unknown("column", target, table)
    if table.shape[1] < 2:
        raise ShapleyError("The table has only one column. It needs a target and a feature.")
    return str(target)


def checked_blanks(blanks: Blanks, table: pd.DataFrame) -> dict[str, list[float]]:
    wrong = ShapleyError('blanks takes "auto", None, or numbers by column: {"age": [-999]}.')
    if not isinstance(blanks, Mapping | None):
        raise wrong
    checked = {str(name): np.ravel(codes).tolist() for name, codes in (blanks or {}).items()}
    for name, codes in checked.items():
        if name not in table:
            raise unknown("column", name, table)
        if not all(isinstance(code, Real) for code in codes):
            raise wrong
    return checked


def players_in(features: Features) -> dict[str, list[str]]:
    """Each feature's columns. A name that repeats keeps its repeats, to be refused later."""
    if isinstance(features, Mapping):
        return {str(name): names_in(columns) for name, columns in features.items()}
    return {name: [name] * count for name, count in Counter(names_in(features)).items()}


def grouped(columns: Iterable[str], group_of: Mapping[str, str]) -> dict[str, list[str]]:
    """Features in the order of their first columns. A column outside any group is its own."""
    features: dict[str, list[str]] = {}
    for column in dict.fromkeys([*columns, *group_of]):
        if column in group_of.values() and column not in group_of:
            raise ShapleyError(
                f'The group "{column}" has the name of a column outside it. Rename it.'
            )
        features.setdefault(group_of.get(column, column), []).append(column)
    return features


def checked_players(
    players: dict[str, list[str]], table: pd.DataFrame, target: str, controls: list[str]
) -> dict[str, list[str]]:
    if empty := [name for name, group in players.items() if not group]:
        raise ShapleyError(f"The group {quoted(empty)} has no columns. Fill it or remove it.")
    if controls:  # every model has them anyway
        rests = {name: [c for c in group if c not in controls] for name, group in players.items()}
        players = {name: rest for name, rest in rests.items() if rest}
        if CONTROLS in players:
            raise ShapleyError(f'"{CONTROLS}" stands for the controls. Rename that feature.')
    if not players:
        raise ShapleyError("No features are chosen. Pick at least one column besides the target.")
    columns = [column for group in players.values() for column in group]
    for column in columns:
        if column not in table and date_of(column) not in table:
            raise unknown("column", column, table)
    if target in columns:
        raise ShapleyError(f'The target "{target}" is also among the features. Remove it there.')
    if repeated := _repeated(columns):
        raise ShapleyError(f"{quoted(repeated)} is chosen more than once. Use each column once.")
    if len(players) > MAX_PLAYERS:
        raise ShapleyError(
            f"{len(players):,} features are past the limit of {MAX_PLAYERS}. "
            "Drop some, or put related columns in a group, which counts as one."
        )
    return players


def checked_order(
    order: Any, players: dict[str, list[str]], controls: list[str]
) -> list[list[str]]:
    """The stages as lists. A lone name is a stage of one, and a set has no order."""
    if isinstance(order, Mapping | Set):
        raise ShapleyError('The stages must be a list, such as [["age"], ["job", "town"]].')
    is_one = isinstance(order, str) or not isinstance(order, Iterable)
    stages = [names_in(stage) for stage in ([order] if is_one else order)]
    group_of = {column: name for name, columns in players.items() for column in columns}
    for name in (name for stage in stages for name in stage if name not in players):
        if name in controls:
            raise ShapleyError(f'"{name}" is a control, which comes before every stage already.')
        if name in group_of:
            raise ShapleyError(
                f'"{name}" is in the group "{group_of[name]}", which enters as one. '
                "Give the group a stage instead."
            )
        raise unknown("feature", name, players)
    if repeated := _repeated(name for stage in stages for name in stage):
        raise ShapleyError(f"{quoted(repeated)} is in more than one stage. Give it one.")
    return [stage for stage in stages if stage]


def _repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]
