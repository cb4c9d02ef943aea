"""Pairs that work together, and each row's interaction index."""

import re
from itertools import combinations
from math import factorial

import numpy as np
import pytest

from shapley_core import ShapleyError, explain, followups
from shapley_core.followups.pairs import pairs_in_model, strongest_pairs
from shapley_core.plots.pair import pair_lines
from shapley_core.presentation import pairs
from shapley_core.presentation.units import Units
from tests.support import QUICK, numbers

FOREST = {"model": "forest", "model_options": QUICK, "cache": False}


def switched(rows=600):
    """x0 counts only where `on`, and x1 and its copy always."""
    table = numbers(rows, 4).assign(on=lambda t: np.where(t.index % 2, "yes", "no"))
    y = 3 * table["x0"] * (table["on"] == "yes") + table["x1"] + 0.3 * table["x3"]
    return table.assign(y=y, copy=table["x1"]).drop(columns="x3")


def test_the_index_is_the_weighted_sum_of_second_differences():
    table, others = numbers(60), ["x1", "x3"]
    result = explain(table, "y", **FOREST)

    def worth(*held):
        return (
            explain(table, "y", sorted(held), **FOREST).predictions if held else table["y"].mean()
        )

    expected = sum(
        factorial(len(s)) * factorial(2 - len(s)) / factorial(3)
        * (worth(*s, "x0", "x2") - worth(*s, "x0") - worth(*s, "x2") + worth(*s))
        for size in range(3)
        for s in combinations(others, size)
    )  # fmt: skip
    np.testing.assert_allclose(followups.interaction(result, "x2", 0), expected[:, 0], atol=1e-9)
    part = followups.interaction(result.subset(table["x0"] > 0), "x0", "x2")
    np.testing.assert_allclose(part, expected[table["x0"] > 0, 0], atol=1e-9)


def test_an_estimated_run_gets_an_estimate_with_its_error():
    table, settings = numbers(150, 12), {"model": "smooth", "cache": False}
    exact, rough = (
        followups.interaction(explain(table, "y", **settings, **more), "x0", "x1")
        for more in ({}, {"effort": 4})
    )
    missed = np.sqrt(np.square(rough - exact).mean())
    assert exact.attrs["standard_error"] == 0 < missed < 0.1 * exact.std()
    assert missed == pytest.approx(rough.attrs["standard_error"], rel=0.6)


@pytest.mark.parametrize("pair", [("x0", "x0"), ("x0", "x1"), ("Controls", "x2")])
def test_a_pair_is_two_features_of_one_stage(pair):
    result = explain(numbers(60), "y", order=["x0"], controls=["x3"], **FOREST)
    with pytest.raises(ShapleyError, match="two different features of one stage"):
        followups.interaction(result, *pair)


@pytest.mark.parametrize("settings", [{}, {"effort": 3}])
def test_a_pair_is_worded_and_drawn_by_what_actually_happened(settings):
    result = explain(table := switched(), "y", model_options=QUICK, cache=False, **settings)
    (pair,) = strongest_pairs(result, 0)  # and not x1 with its copy
    assert pair.sentence.startswith("x0 matters more where on is yes.")
    cut = float(re.search(r"if x0 is up to (\S+),", pair.sentence)[1].replace("−", "-"))
    actual = table["y"][(table["on"] == "yes") & (table["x0"] <= cut)].mean()
    assert f"the average y is {actual:.2f}".replace("-", "−") in pair.sentence
    line = next(t for t in pair_lines(pair, Units.of(result, 0)).data if t.name == "yes")
    assert line.y[0] == pytest.approx(actual)
    said = [
        pairs.of_row(result, table["x0"].idxmax(), 0, [pair]),
        pairs.of_row(result, table["x0"].abs().idxmin(), 0, [pair]),
    ]
    direction = "more" if table["on"][table["x0"].idxmax()] == "yes" else "less"
    assert (f"goes with {direction} than" in said[0], said[1]) == (True, "")


@pytest.mark.parametrize(
    ("means", "lead"),
    [
        ([[0, 4, 8], [0, 1, 2], [0, 1, 3]], "x matters more where z is a."),
        ([[0, 4, 8], [0, 1, 2], [0, 1, 20]], "How x matters depends on z."),  # c's line is steeper
        ([[0, 4, 8], [2, 0, -2], [0, 1, 3]], "Which way x points depends on z."),
        ([[0, 4, 8], [2, 0, 12], [0, 1, 3]], "How x matters depends on z."),  # b's only dips
    ],
)
def test_a_pairs_first_sentence_holds_for_its_whole_picture(means, lead):
    along, lines = (pairs.Axis(name, name, [*"abc"], np.zeros(0), True) for name in "xz")
    units = Units.of(explain(numbers(), "y", model="linear"), 0)
    assert pairs._sentence(along, lines, np.array(means, float), (0, 1, 0, 1), units).startswith(
        lead
    )


def test_a_level_without_enough_rows_has_no_place_in_the_picture():
    along, lines = (pairs.Axis(name, name, [*"abc"], np.zeros(0), False) for name in "xz")
    means = np.array([[np.nan, 1, 2]] * 3)
    pair = pairs.Pair(along, lines, means, np.full((3, 3), 9), np.zeros(0), "")
    chart = pair_lines(pair, Units.of(explain(numbers(), "y", model="linear"), 0))
    assert (chart.layout.xaxis.ticktext, list(chart.data[0].x)) == (("b", "c"), [0, 1])


def test_a_linear_model_is_not_said_to_see_the_tables_pairs():
    result = explain(switched(), "y", model="linear", cache=False)
    assert (len(strongest_pairs(result, 0)), pairs_in_model(result, 0)) == (1, [])


@pytest.mark.parametrize("time", [None, "day"])
def test_unrelated_random_walks_make_no_pairs(time):
    tables = (numbers(300, 4, seed).cumsum().assign(day=range(300)) for seed in range(6))
    settings = {"time": time, "model": "linear", "cache": False}
    walks = (t.assign(y=numbers(300, 1, 9 + at)["x0"].cumsum()) for at, t in enumerate(tables))
    found = [strongest_pairs(explain(t, "y", list(t)[:4], **settings), 0) for t in walks]
    assert sum(map(bool, found)) <= 1
