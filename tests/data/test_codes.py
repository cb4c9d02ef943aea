"""Codes that pass for quantities, and the predictions that they or a wild cell can cause."""

import numpy as np
import pandas as pd
import pytest

from shapley_core import ShapleyError, explain
from shapley_core.presentation.notes import column_notes
from shapley_core.runs.choices import Choices
from shapley_core.runs.draft import Draft

RANDOM = np.random.default_rng(0)
ESTATE, STRIP = np.r_[31, RANDOM.integers(1, 7, 99)], RANDOM.integers(1_000, 9_999, 100)
RAIN = RANDOM.integers(100, 900, 100)
PLOTS = pd.DataFrame({"strip": STRIP, "rain": RAIN, "yield": RAIN / 20 + RANDOM.normal(size=100)})
KEY = ESTATE * 1_000_000 + STRIP


def proposed(table):
    draft = Draft("plots.csv", table.to_csv(index=False).encode(), Choices(target="yield"))
    return draft.read().settings.lone_columns, column_notes(draft.inspection, draft.settings)


@pytest.mark.parametrize(
    ("name", "cells", "what"),
    [
        ("Postal Code", RANDOM.integers(10_000, 99_999, 100), "a postal code"),
        ("zipcode", RANDOM.integers(98_001, 98_030, 100), "a postal code"),
        ("plot", KEY, 'a key built from "strip"'),
        ("crop_code", RANDOM.integers(100, 130, 100), "a code"),
    ],
)
def test_a_code_is_left_out_or_if_chosen_warned_of(name, cells, what):
    table = PLOTS.assign(**{name: cells})
    features, reasons = proposed(table)
    assert features == ["strip", "rain"]
    assert what in reasons[name]
    result = explain(table, "yield", ["strip", name], model="linear")
    assert f'"{name}" looks like {what}' in " ".join(result.warnings)


def test_quantities_are_no_codes():
    table = PLOTS.assign(
        zipper_length=STRIP, later=RAIN + 1_000, grade_code=RAIN % 5, cents=RAIN * 100
    )
    assert proposed(table)[1] == {}
    assert "far outside" not in " ".join(explain(table, "yield", model="linear").warnings)


@pytest.mark.parametrize(
    ("table", "row", "name"),
    [
        (PLOTS.assign(rain=PLOTS["rain"].mask(PLOTS.index == 17, 2_150_000)), 18, "rain"),
        (PLOTS.assign(estate=[f"E{number}" for number in ESTATE], plot=KEY), 1, "plot"),
    ],
    ids=["a wild cell", "a key"],
)
def test_predictions_far_outside_the_range_name_their_row_and_column(table, row, name):
    result = explain(table, "yield", table.columns.drop("yield"), model="linear")
    assert np.abs(result.values).max() > 3 * np.ptp(table["yield"])
    assert f'row {row}; look at its "{name}"' in result.warnings[0]


def test_a_run_takes_one_target():
    with pytest.raises(ShapleyError, match="takes one target"):
        explain(PLOTS, ["yield", "rain"])
