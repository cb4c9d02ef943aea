"""CSV that a spreadsheet can open without running anything."""

import re

import pandas as pd

from shapley_core.data.columns import kind_of
from shapley_core.result import Result

# A spreadsheet that splits at semicolons or tabs sees no quotation marks, so cells start there too.
FORMULA = re.compile(
    r"""(?:^|(?<=[;\t\r\n]))(?=[ "]*+[^\S\t\r\n]*+[=+\-@])(?![+-]?\d+(\.\d+)?$)|^(?=[\t\r])"""
)


def values_table(result: Result) -> pd.DataFrame:
    """One line per row, or per row and class. Prefixes keep users' names apart from ours."""
    data, settings = result.data.reset_index(drop=True), result.request.settings
    parts = []
    for output, name in enumerate(result.output_names):
        numbers = {"shapley": result.values, "standard error": result.standard_errors}
        columns = {
            "row": result.row_ids,
            "label": data.get(settings.label),
            "class": name if result.has_classes else None,
            "actual": data.get(result.target),
            "base value": result.base_values[output],
            "prediction": result.predictions[:, output],
            **{f"value: {column}": data[column] for column in settings.columns},
            **{
                f"{kind}: {feature}": numbers[kind][:, position, output]
                for kind in (["shapley"] if result.exact else numbers)
                for position, feature in enumerate(result.feature_names)
            },
        }
        parts.append(pd.DataFrame({k: v for k, v in columns.items() if v is not None}))
    return pd.concat(parts).sort_index(kind="stable")


def to_csv(table: pd.DataFrame) -> str:
    """Text that would pass for a formula gets the apostrophe that marks it as text."""
    texts = [name for name in table if kind_of(table[name]) == "category"]
    safe = {name: table[name].astype("str").str.replace(FORMULA, "'", regex=True) for name in texts}
    # Only the characters of the line end get a cell quoted, and a bare \r would start a new row.
    names = [FORMULA.sub("'", name) for name in table]
    pieces = (
        table.assign(**safe).to_csv(index=False, header=names, lineterminator="\r\n").split('"')
    )
    pieces[::2] = [unquoted.replace("\r\n", "\n") for unquoted in pieces[::2]]
    return '"'.join(pieces)


def to_csv_file(table: pd.DataFrame) -> bytes:
    return to_csv(table).encode("utf-8-sig")  # without the mark, Excel assumes a legacy encoding
