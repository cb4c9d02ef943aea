"""A range's name says which rows it has, alike for drivers, pairs and subgroups."""

import numpy as np
import pandas as pd
import pytest

from shapley_core import explain
from shapley_core.presentation.bands import Ranges
from shapley_core.presentation.pairs import pair_of
from tests.support import numbers

LINEAR = {"model": "linear", "cache": False}
NOON = pd.Timestamp("2024-01-01 12:00")


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ([10, 2000, 3500, 5000, 7000, 9000], ["up to 2000", "from 2001 to 5000", "over 5000"]),
        ([0.5, 1.5, 2, 2.5, 3, 3.5], ["up to 1.5", "from 1.5 to 2.5", "over 2.5"]),
        (
            pd.date_range(NOON, periods=6),
            ["up to 2024-01-02", "from 2024-01-03 to 2024-01-04", "after 2024-01-04"],
        ),
        (
            pd.date_range(NOON, periods=6, freq="h"),
            [
                "up to 2024-01-01 13:00:00",
                "from 2024-01-01 13:00:00 to 2024-01-01 15:00:00",
                "after 2024-01-01 15:00:00",
            ],
        ),
    ],
)
def test_ranges_are_named_by_their_ends(values, labels):
    ranges = Ranges(explain(numbers(30), "y", **LINEAR).request, pd.Series(values, name="new"))
    cuts = ranges.distinct[[1, 3]]
    assert (ranges.labels(cuts), list(ranges.codes(cuts))) == (labels, [0, 0, 1, 1, 2, 2])


@pytest.mark.parametrize(("together", "is_told"), [(0.05, False), (2, True)])
def test_a_pair_is_told_only_by_a_gap_beyond_its_noise(together, is_told):
    table = pd.DataFrame(np.indices((2, 2, 20)).reshape(3, -1).T, columns=["a", "b", "row"])
    effects = together * (table["a"] - 0.5) * (table["b"] - 0.5)
    result = explain(table.assign(y=effects + table["row"] % 2), "y", ["a", "b"], **LINEAR)
    assert bool(pair_of(result, 0, ("a", "b"), effects.to_numpy())) == is_told
