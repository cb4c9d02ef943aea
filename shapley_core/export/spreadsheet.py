"""CSV that a spreadsheet can open without running anything."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from shapley_core.data.columns import kind_of
from shapley_core.data.outcome import target_in
from shapley_core.explanation import Explanation
from shapley_core.support.arrays import Floats

# A spreadsheet that splits at semicolons or tabs sees no quotation marks, so cells start there too.
FORMULA = re.compile(
    r"""(?:^|(?<=[;\t\r\n]))(?=[ "]*+[^\S\t\r\n]*+[=+\-@])(?![+-]?\d+(\.\d+)?$)|^(?=[\t\r])"""
)


@np.errstate(over="ignore")
def values_table(result: Explanation, outputs: Sequence[int] = ()) -> pd.DataFrame:
    """One line per row, or per row and class. Prefixes keep users' names apart from ours."""
    data, settings = result.data.reset_index(drop=True), result.request.settings
    parts = []
    for output in outputs or range(len(result.output_names)):
        columns = {
            "row": result.row_ids,
            "label": data.get(settings.label),
            "class": result.output_names[output] if result.has_classes else None,
            "actual": data.get(result.target),
            **_levels(result, data, output),
            **{f"value: {column}": data[column] for column in settings.columns},
            **{
                f"{kind}: {feature}": numbers[:, position]
                for kind, numbers in _effects(result, output).items()
                for position, feature in enumerate(result.feature_names)
            },
        }
        parts.append(pd.DataFrame({k: v for k, v in columns.items() if v is not None}))
    return _finite(pd.concat(parts).sort_index(kind="stable"))


def value_prefix(result: Explanation) -> str:
    return "shap" if result.is_fitted else "shapley"


def _levels(result: Explanation, data: pd.DataFrame, output: int) -> dict[str, Any]:
    """The levels in the target's units, then any logarithms, which the values add up to."""
    settings = result.request.settings
    levels = {"base value": result.base_values[output], "prediction": result.predictions[:, output]}
    columns: dict[str, Any] = {}
    if settings.steps and result.target in data:
        columns["actual (step)"] = result.actual(output)
    if settings.per:
        columns[f"exposure: {settings.per}"] = data.get(settings.per)
        if result.target in data:
            rates = target_in(data, replace(settings, scale="linear"), result.output_names)
            columns[_on_scale("actual", settings.per)] = rates[:, 0]
    if is_log := settings.scale == "log":
        columns |= {_on_scale(name, settings.per): np.exp(level) for name, level in levels.items()}
    return columns | {_on_scale(k, settings.per, is_log): level for k, level in levels.items()}


def _effects(result: Explanation, output: int) -> dict[str, Floats]:
    """Each kind of column, as (rows, features)."""
    settings, values = result.request.settings, result.values[:, :, output]
    is_log = settings.scale == "log"
    effects = {value_prefix(result): values}
    if not result.exact:
        effects["standard error"] = result.standard_errors[:, :, output]
    named = {_on_scale(kind, settings.per, is_log): numbers for kind, numbers in effects.items()}
    return named | ({"percent": 100 * np.expm1(values)} if is_log else {})


def _on_scale(name: str, per: str | None, is_log: bool = False) -> str:
    notes = [*(["log"] if is_log else []), *([f"per {per}"] if per else [])]
    return f"{name} ({', '.join(notes)})" if notes else name


def _finite(table: pd.DataFrame) -> pd.DataFrame:
    """The table with blanks for numbers too large to hold, such as a wild row's exponential."""
    return table.replace([np.inf, -np.inf], np.nan)


def to_csv(table: pd.DataFrame) -> str:
    """The table as CSV, with an apostrophe before any text that would pass for a formula."""
    texts = [name for name in table if kind_of(table[name]) == "category"]
    safe = {name: table[name].astype("str").str.replace(FORMULA, "'", regex=True) for name in texts}
    names = [FORMULA.sub("'", name) for name in table]
    # Only the characters of the line end get a cell quoted, and a bare \r would start a new row.
    text = _finite(table).assign(**safe).to_csv(index=False, header=names, lineterminator="\r\n")
    pieces = text.split('"')
    pieces[::2] = [unquoted.replace("\r\n", "\n") for unquoted in pieces[::2]]
    return '"'.join(pieces)


def to_csv_file(table: pd.DataFrame) -> bytes:
    return to_csv(table).encode("utf-8-sig")  # without the mark, Excel assumes a legacy encoding
