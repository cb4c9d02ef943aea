"""What the models see of any rows: the target as a rate or a logarithm, and the rows' weights."""

import numpy as np
import pandas as pd

from shapley_core.data.columns import checked_numbers, kind_of, to_numbers
from shapley_core.data.roles import filled
from shapley_core.data.target import as_steps, encode_like, encode_target
from shapley_core.errors import ShapleyError
from shapley_core.request import Settings
from shapley_core.support.arrays import Floats
from shapley_core.support.words import counted

EXPOSURE_UNITS = {1: 0.5, 100: 0.01, 1_000: 0.001, 100_000: 0.000_01}  # with the least rate of each


def learnt_target(table: pd.DataFrame, settings: Settings) -> tuple[Floats, list[str]]:
    """The training target as (rows, outputs), NaN where unknown, and the outputs' names."""
    column = table[settings.target]
    if not settings.transforms_target:
        return encode_target(column, settings.task, settings.steps)
    if settings.task == "classification" or (kind_of(column) != "number" and column.notna().any()):
        wish = f'A rate per "{settings.per}" needs' if settings.per else "Percentages need"
        held = "dates" if kind_of(column) == "date" else "classes"
        raise ShapleyError(
            f'{wish} a target that is a quantity, but "{settings.target}" is taken as {held}. '
            "Do without that setting, or predict a number."
        )
    seen = pd.Series(target_in(table, settings, [settings.target])[:, 0], name=settings.target)
    if settings.per and column.notna().any() and seen.nunique() < 2:
        raise ShapleyError(
            f'"{settings.target}" per "{settings.per}" is the same in every row that has one, so '
            "there is nothing to explain. Choose another column to divide by."
        )
    return encode_target(seen, "regression")


def target_in(rows: pd.DataFrame, settings: Settings, output_names: list[str]) -> Floats:
    """The target of any rows, as (rows, outputs). A rate needs an exposure above zero."""
    column = rows.get(settings.target)
    if settings.steps and column is not None:
        column = as_steps(column, settings.steps)
    target = encode_like(column, output_names, len(rows))
    if settings.per:
        exposure = _exposure(rows, settings.per)
        target = target / np.where(exposure > 0, exposure, np.nan)[:, None]
    if settings.scale == "log":
        if (wrong := target[:, 0] <= 0).any():
            raise ShapleyError(
                f'Percentages need "{settings.target}" to be above zero, but it is zero or '
                f"negative in {counted(int(wrong.sum()), 'row')}, the first being row "
                f"{wrong.argmax() + 1}. Explain it in its own units or, if those cells stand for "
                "missing values, make them blank."
            )
        target = np.log(target)
    return target


def weights_in(rows: pd.DataFrame, settings: Settings) -> Floats:
    """Each row's exposure times any other weight. A column that the rows lack counts as one."""
    weights = np.ones(len(rows))
    for name in settings.weight_columns:
        if name in rows:
            weights = weights * filled(to_numbers(rows[name]))
    return weights


def exposure_unit(table: pd.DataFrame, settings: Settings) -> int:
    """The amount of exposure, such as 100 or 1,000, for which a small rate is easy to read."""
    if not settings.per:
        return 1
    exposure, totals = _exposure(table, settings.per), np.abs(to_numbers(table[settings.target]))
    known = (exposure > 0) & ~np.isnan(totals)
    rate = totals[known].sum() / exposure[known].sum()
    return next((amount for amount, least in EXPOSURE_UNITS.items() if rate >= least), 1_000_000)


def _exposure(rows: pd.DataFrame, name: str) -> Floats:
    if name not in rows or rows[name].isna().all():
        return np.full(len(rows), np.nan)
    if kind_of(rows[name]) != "number":
        raise ShapleyError(
            f'A rate per "{name}" needs numbers in that column. Set its type to number, or choose '
            "another."
        )
    exposure = checked_numbers(rows[name])
    if (wrong := exposure < 0).any():
        raise ShapleyError(
            f'A rate per "{name}" needs amounts of zero or more, but it is negative in '
            f"{counted(int(wrong.sum()), 'row')}, the first being row {wrong.argmax() + 1}. "
            "Correct those cells, or make them blank."
        )
    return exposure
