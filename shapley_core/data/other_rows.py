"""A second table beside the one that models learn from: its spellings, and what is new in it."""

import numpy as np
import pandas as pd

from shapley_core.data import wording
from shapley_core.data.columns import UNSEEN, Encoder, kind_of, level_name, level_names, to_numbers
from shapley_core.data.copies import repeats
from shapley_core.errors import quoted
from shapley_core.request import Request
from shapley_core.support.arrays import Floats, Mask
from shapley_core.support.words import counted

FAR = 0.5  # of the training range's length, beyond either of its ends


def respelt(rows: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """The rows, with categories as the table spells them where only case or spaces differ."""
    rows = rows.copy(deep=False)
    for name, column in rows.items():
        if kind_of(column) == kind_of(table[name]) == "category":
            usual = {_folded(level): level for level in _levels(table[name])}
            changes = {
                level: usual[_folded(level)]
                for level in unknown_levels(column, table[name])
                if _folded(level) in usual
            }
            if changes:
                rows[name] = level_names(column).replace(changes)
    return rows


def unknown_levels(column: pd.Series, known: pd.Series) -> list[str]:
    seen = set(_levels(known))
    return [level for level in _levels(column) if level not in seen]


def without_unknown(column: pd.Series, known: pd.Series) -> pd.Series:
    """The column, with the levels that `known` lacks made blank."""
    unknown = unknown_levels(column, known)
    return column.mask(level_names(column).isin(unknown)) if unknown else column


def encoded_like(column: pd.Series, known: pd.Series, encoder: Encoder) -> Floats:
    """Encode a column as `known` was, with the levels that it lacks as UNSEEN."""
    if encoder.kind != "category":
        return encoder(column)
    codes = encoder(without_unknown(column, known))
    return np.where(np.isnan(codes) & column.notna().to_numpy(), UNSEEN, codes)


def novelty_warnings(request: Request, *, has_classes: bool) -> list[str]:
    """Warnings about what the other rows hold that the models never saw."""
    table, rows, settings = request.table, request.rows, request.settings
    if rows is None:
        return []
    found, new, far = [], [], []
    target = rows.get(settings.target) if has_classes else None
    if target is not None and (classes := unknown_levels(target, table[settings.target])):
        found.append(wording.NEW_CLASS.format(names=quoted(classes, 3)))
    if settings.per and settings.target in rows and settings.per not in rows:
        found.append(wording.NO_EXPOSURE.format(name=settings.per))
    for name in settings.columns:
        if kind_of(table[name]) != "category":
            if kind_of(rows[name]) == kind_of(table[name]) and (count := _far(rows, table, name)):
                far.append(f'"{name}" in {counted(count, "row")}')
        elif levels := unknown_levels(rows[name], table[name]):
            new.append(f'{quoted(levels, 3)} in "{name}"')
    if new:
        found.append(wording.NEW_LEVELS.format(levels=_listed(new)))
    if far:
        found.append(wording.FAR_VALUES.format(where=_listed(far)))
    return found


def repeated_rows(rows: pd.DataFrame, request: Request) -> Mask:
    """Which rows equal a training row in every feature and the target."""
    names = [*request.settings.columns, request.settings.target]
    if request.settings.target not in rows:
        return np.zeros(len(rows), bool)
    return repeats(rows, request.table[names])


def _far(rows: pd.DataFrame, table: pd.DataFrame, name: str) -> int:
    known, values = pd.Series(to_numbers(table[name])), to_numbers(rows[name])
    low, high = known.min(), known.max()
    return int(((values < low - FAR * (high - low)) | (values > high + FAR * (high - low))).sum())


def _listed(parts: list[str], most: int = 4) -> str:
    rest = len(parts) - most
    return "; ".join(parts[:most]) + (f"; and {counted(rest, 'more column')}" if rest > 0 else "")


def _levels(column: pd.Series) -> list[str]:
    return [level_name(level) for level in column.dropna().unique()]


def _folded(level: str) -> str:
    return " ".join(level.casefold().split()).removesuffix(".")
