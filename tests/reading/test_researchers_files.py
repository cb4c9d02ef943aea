"""Made-up surveys, official statistics and files of other programs, with their right results."""

import json
from pathlib import Path

import pandas as pd
import pytest

from shapley_core import explain, read_table
from shapley_core.data.columns import levels_of, steps_of

FOLDER = Path(__file__).parent / "more"
EXPECTED = json.loads((FOLDER / "expect.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_the_file_gives_its_table(name):
    right = EXPECTED[name]
    table = read_table(FOLDER / name, **right.get("options", {}))

    def columns(check):
        for key, value in right.get(check, {}).items():
            yield table.iloc[:, int(key)] if key.isdigit() else table[key], value

    assert table.shape == (right["rows"], right["columns"])
    for column, total in columns("numeric"):
        assert column.sum() == pytest.approx(total, abs=1e-6, rel=1e-6)
    for column, blanks in columns("missing"):
        assert column.isna().sum() == blanks
    for column, words in columns("name_contains"):
        assert all(word in column.name for word in words)
    for column, levels in columns("ordered"):
        assert levels_of(column) == levels
    for column, first in columns("dates"):
        assert column.min() == pd.Timestamp(first)
    assert not any(steps_of(table[column]) for column in right.get("not_ordered", []))
    assert right.get("note_mentions", "") in " ".join(table.attrs["notes"])
    assert table.attrs["suspect_markers"] == []
    if "doubt_mentions" in right:
        untold = read_table(FOLDER / name).attrs
        assert right["doubt_mentions"] in untold["doubts"][0]
        assert untold["suspect_markers"] == right.get("options", {}).get("missing", [])
    if "target" in right:
        result = explain(table, right["target"], model="linear")
        assert not result.has_classes
        left_out = {table.columns[int(key)] for key in right.get("not_feature", [])}
        assert not left_out & set(result.feature_names)
