"""What would mislead a reader of the results, found from the table alone."""

import re

import numpy as np
import pandas as pd

from shapley_core.data.codes import find_codes
from shapley_core.data.columns import Encoder, kind_of
from shapley_core.errors import quoted
from shapley_core.limits import MAX_LEVELS
from shapley_core.request import Notice, Request, Settings
from shapley_core.support.arrays import Floats, Ints
from shapley_core.support.words import counted

FEW_ROWS = 50
ROWS_PER_FEATURE = 5
RARE_ROWS = 5
SAMPLE_ROWS = 3_000
GIVEAWAY = 0.975  # the fraction of the target's variance that one column may explain unremarked
MOST_TERMS = 300
FEW_GROUPS = 5
LEAVE_OUT = "leave out"  # a remedy's role, where it is no setting
ADVISES_LEAVING_OUT = re.compile(r"[Ll]eave (it|the column) out")


def cautions(features: pd.DataFrame, target: Floats, output_names: list[str]) -> list[str]:
    """Of the rows that models learn from. `target` is (rows, outputs), one-hot for classes."""
    return [
        *_leaks(features, target),
        *_few_rows(features),
        *_rare_classes(target, output_names),
        *_pooled_levels(features),
        *_constants(features),
        *_codes(features),
    ]


def notice_behind(warning: str, request: Request) -> Notice | None:
    """The remedy for a warning, if it has one. Stored runs hold warnings as sentences alone."""
    for notice in request.notices:
        if str(notice) == warning:
            return notice
    used = request.settings.columns
    named = [name for name in used if f'"{name}"' in warning]
    if ADVISES_LEAVING_OUT.search(warning) and 0 < len(named) < len(used):
        return Notice(warning, f"Leave out {quoted(named, 3)}", LEAVE_OUT, named)
    return None


def _codes(features: pd.DataFrame) -> list[str]:
    return [
        f'"{name}" looks like {what}, but is used as a quantity. Leave it out, or set its type to '
        "category."
        for name, what in find_codes(features).items()
    ]


def lopsided(settings: Settings, scored_groups: Ints | None, *weights: Floats) -> list[str]:
    """Where a few groups or one row decide everything. `weights` are of each set of rows."""
    found = []
    if scored_groups is not None and (count := len(np.unique(scored_groups))) < FEW_GROUPS:
        ranges = "No range can be given for it" if count == 1 else "Its ranges are very wide"
        mend = (
            " The held-out evaluation tests every group." if settings.evaluation == "split" else ""
        )
        found.append(
            f"The score rests on only {counted(count, 'group')} of {quoted(settings.hold_out_by)}, "
            f"so other groups could give quite another. {ranges}.{mend}"
        )
    heaviest = max((each.max() / each.sum() for each in weights if len(each) > 2), default=0)
    if heaviest > 0.5:
        found.append(
            f"One row's weight in {quoted(settings.weight_columns)} outweighs all the others "
            "together, so the score and every average describe little else. Check its largest "
            "values."
        )
    return found


def _few_rows(features: pd.DataFrame) -> list[str]:
    n_rows, n_columns = features.shape
    if n_rows >= max(FEW_ROWS, ROWS_PER_FEATURE * n_columns):
        return []
    return [
        f"Too few rows for firm conclusions: {n_rows:,} to learn from, with "
        f"{counted(n_columns, 'feature column')}. Another sample of rows could give quite "
        "different values."
    ]


def _rare_classes(target: Floats, names: list[str]) -> list[str]:
    rare = [
        name for name, count in zip(names, target.sum(axis=0), strict=True) if count < RARE_ROWS
    ]
    if len(names) == 1 or not rare:
        return []
    return [
        f"Too rare to hold out, with fewer than {RARE_ROWS} rows: class {quoted(rare)}. "
        "The models can barely learn it; consider merging it with another."
    ]


def _constants(features: pd.DataFrame) -> list[str]:
    def varies(rows: pd.DataFrame) -> pd.Series:
        return rows.nunique(dropna=False) > 1

    suspects = features.loc[:, ~varies(features.head(SAMPLE_ROWS))]
    if not (names := list(suspects.columns[~varies(suspects)])):
        return []
    advice = "Any small value shown for it comes from which rows were held out. Leave it out."
    return [f"Nothing can be learnt from {quoted(names)}: constant or blank. {advice}"]


def _pooled_levels(features: pd.DataFrame) -> list[str]:
    return [
        f'"{name}" has {count:,} categories. All but the {MAX_LEVELS - 1} most common are treated '
        "as one."
        for name, column in features.items()
        if kind_of(column) == "category" and (count := column.nunique()) > MAX_LEVELS
    ]


def _leaks(features: pd.DataFrame, target: Floats) -> list[str]:
    # Shuffled, or else a table that is sorted by its target would make tied rows look alike.
    rows = np.random.default_rng(0).permutation(len(target))[:SAMPLE_ROWS]
    columns, names = [column for _, column in features.iloc[rows].items()], features.columns
    table, target = np.column_stack([Encoder.of(c)(c) for c in columns]), target[rows]
    if not target.var(axis=0).any():
        return []
    advice = "If that is not known before the target is, leave it out: it hides all else."
    if alone := list(names[[_explains(column, target) > GIVEAWAY for column in table.T]]):
        each = "Each of " if len(alone) > 1 else ""
        return [f"{each}{quoted(alone)} alone gives the target away almost exactly. {advice}"]
    numeric = np.array([kind_of(column) != "category" for column in columns])
    if target.shape[1] == 1 and (terms := _adds_up(table[:, numeric], target[:, 0])):
        added = " + ".join(f'"{name}"' for name in names[numeric][terms])
        return [f"A sum of features, {added}, gives the target away. {advice}"]
    return []


def _explains(column: Floats, target: Floats) -> float:
    """The fraction of variance that any function of the column explains.

    Rows that are neighbours by the column differ in the target only by what it cannot explain.
    """
    steps = np.diff(target[np.argsort(column, kind="stable")], axis=0)
    by_neighbours = 1 - np.square(steps).mean(axis=0).sum() / (2 * target.var(axis=0).sum())
    # A straight line shows sooner than that in few rows, or in a long tail.
    present = ~np.isnan(column)
    if target.shape[1] > 2 or present.mean() < 0.9 or not column[present].std():
        return float(by_neighbours)
    with np.errstate(all="ignore"):
        return float(np.fmax(by_neighbours, np.corrcoef(column, target[:, 0])[0, 1] ** 2))


def _adds_up(table: Floats, target: Floats) -> list[int]:
    """The columns of which the target is an exact weighted sum, or a rounded plain one."""
    usable = np.flatnonzero(np.isnan(table).mean(axis=0) < 0.1)[:MOST_TERMS]
    complete = ~np.isnan(table[:, usable]).any(axis=1)
    table, target = table[complete][:, usable], target[complete]
    if len(target) < len(usable) + 10 or not len(usable) or not target.std():
        return []
    spread = np.where(table.std(axis=0) > 0, table.std(axis=0), 1)
    standard, goal = (table - table.mean(axis=0)) / spread, (target - target.mean()) / target.std()
    effects = np.linalg.lstsq(standard, goal)[0]
    left = np.square(goal - standard @ effects).mean()
    terms = np.abs(effects) > 0.01
    plain = np.allclose(np.abs(effects / spread * target.std())[terms], 1, atol=0.01)
    return usable[terms].tolist() if left < (1e-4 if plain else 1e-10) else []
