"""What would mislead a reader of the results, found from the table alone."""

import numpy as np
import pandas as pd

from shapley_core.data import wording
from shapley_core.data.codes import find_codes
from shapley_core.data.columns import kind_of
from shapley_core.data.leaks import leak_in
from shapley_core.errors import quoted
from shapley_core.limits import MAX_LEVELS
from shapley_core.request import Notice, Remedy, Settings, as_notices
from shapley_core.support.arrays import Floats, Ints
from shapley_core.support.words import counted

FEW_ROWS = 50
ROWS_PER_FEATURE = 5
RARE_ROWS = 5
SAMPLE_ROWS = 3_000
FEW_GROUPS = 5


def cautions(features: pd.DataFrame, target: Floats, output_names: list[str]) -> list[Notice]:
    """Warnings about the training rows. `target` is (rows, outputs), one-hot for classes."""
    return [
        *_leaks(features, target),
        *as_notices("few rows", [*_few_rows(features), *_rare_classes(target, output_names)]),
        *as_notices("pooled levels", _pooled_levels(features)),
        *_constants(features),
        *_codes(features),
    ]


def _codes(features: pd.DataFrame) -> list[Notice]:
    return [
        _leave_out("code", wording.CODE.format(name=name, what=what), [name], features)
        for name, what in find_codes(features).items()
    ]


def dominance_warnings(
    settings: Settings, scored_groups: Ints | None, *weights: Floats
) -> list[str]:
    """Warnings that a few groups or one row decide all. `weights` are of each set of rows."""
    found = []
    if scored_groups is not None and (count := len(np.unique(scored_groups))) < FEW_GROUPS:
        groups, names = counted(count, "group"), quoted(settings.hold_out_by)
        ranges = wording.NO_RANGE if count == 1 else wording.WIDE_RANGES
        mend = wording.TEST_EVERY_GROUP if settings.evaluation == "split" else ""
        found.append(wording.FEW_GROUPS.format(groups=groups, names=names) + ranges + mend)
    heaviest = max((each.max() / each.sum() for each in weights if len(each) > 2), default=0)
    if heaviest > 0.5:
        found.append(wording.HEAVY_ROW.format(names=quoted(settings.weight_columns)))
    return found


def _few_rows(features: pd.DataFrame) -> list[str]:
    n_rows, n_columns = features.shape
    if n_rows >= max(FEW_ROWS, ROWS_PER_FEATURE * n_columns):
        return []
    return [wording.FEW_ROWS.format(count=n_rows, columns=counted(n_columns, "feature column"))]


def _rare_classes(target: Floats, names: list[str]) -> list[str]:
    rare = [
        name for name, count in zip(names, target.sum(axis=0), strict=True) if count < RARE_ROWS
    ]
    if len(names) == 1 or not rare:
        return []
    return [wording.RARE_CLASS.format(least=RARE_ROWS, names=quoted(rare))]


def _constants(features: pd.DataFrame) -> list[Notice]:
    def varies(rows: pd.DataFrame) -> pd.Series:
        return rows.nunique(dropna=False) > 1

    suspects = features.loc[:, ~varies(features.head(SAMPLE_ROWS))]
    if not (names := list(suspects.columns[~varies(suspects)])):
        return []
    return [_leave_out("constant", wording.CONSTANT.format(names=quoted(names)), names, features)]


def _pooled_levels(features: pd.DataFrame) -> list[str]:
    return [
        wording.POOLED.format(name=name, count=count, kept=MAX_LEVELS - 1)
        for name, column in features.items()
        if kind_of(column) == "category" and (count := column.nunique()) > MAX_LEVELS
    ]


def _leaks(features: pd.DataFrame, target: Floats) -> list[Notice]:
    if not (leak := leak_in(features, target)):
        return []
    text = wording.LEAK.format(finding=leak.finding[0].upper() + leak.finding[1:])
    return [_leave_out("leak", text, leak.columns, features)]


def _leave_out(kind: str, text: str, names: list[str], features: pd.DataFrame) -> Notice:
    remedy = Remedy(f"Leave out {quoted(names, 3)}", ticks=dict.fromkeys(names, False))
    return Notice(kind, text, names, [remedy] if len(names) < features.shape[1] else [])
