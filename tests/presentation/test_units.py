"""What people see of a run on a logarithm or a rate, against arithmetic on its arrays."""

import numpy as np
import pytest

from shapley_core import explain, followups, plots
from shapley_core.export.spreadsheet import values_table
from shapley_core.presentation import findings, sides
from shapley_core.presentation.ranked_rows import list_table
from shapley_core.presentation.rows_table import rows_table
from shapley_core.presentation.run import how_held_out
from shapley_core.presentation.units import Ratio, Units
from tests.support import policies

FEATURES = ["age", "town", "power"]


@pytest.fixture(scope="module")
def logged():
    return explain(policies(), "cost", FEATURES, scale="log", model="linear", cache=False)


@pytest.fixture(scope="module")
def rated():
    return explain(policies(), "claims", FEATURES, per="holders", model="linear", cache=False)


def number(text):
    return float(text.replace("−", "-").replace(",", "").removesuffix("%"))


@pytest.mark.parametrize(
    ("factor", "words"),
    [(1.19, "+19%"), (1 / 1.19, "−16%"), (1.004, "+0.40%"), (5, "+400%"), (0.001, "÷1,000")],
)
def test_an_effect_is_a_percentage(factor, words):
    assert Ratio("price").effect(np.log(factor)) == words


def test_a_size_is_one_figure_and_a_range_has_two_sides():
    assert Ratio("price").size(np.log(1.25)) == "25%"
    assert Ratio("price").size(np.log(1.25), short=True) == "25%"
    assert Ratio("price").margin(np.log(2), np.log(1.25)) == " (+60% to +150%)"


@pytest.mark.parametrize("ends", [(-0.01, 0.02), (-0.5, 0.4), (-2, 2.2), (11, 13)])
def test_ticks_stand_where_they_say(ends):
    levels = Ratio("price", 100).ticks(*ends, effects=False)
    inside = {at: text for at, text in levels.items() if ends[0] <= at <= ends[1]}
    assert 3 <= len(inside) <= 7
    for at, text in inside.items():
        assert number(text.replace("M", "e6")) == pytest.approx(100 * np.exp(at))
    for at, text in Ratio("price").ticks(*ends, effects=True).items():
        assert text[0] in "×÷" or number(text) == pytest.approx(100 * np.expm1(at), abs=1e-6)


def test_the_waterfall_multiplies_from_the_typical_level(logged):
    figure, typical = plots.waterfall(logged, 3), np.exp(np.log(policies()["cost"]).mean())
    start, end = (note.text for note in figure.layout.annotations[:2])
    predicted = np.exp(logged.predictions[3, 0])
    assert (start, end) == (f"typical <b>{typical:,.0f}</b>", f"prediction <b>{predicted:,.0f}</b>")
    factors = [1 + number(text) / 100 for text in figure.data[0].text]
    assert typical * np.prod(factors) == pytest.approx(predicted, rel=0.015)
    assert f"against a typical {typical:,.0f}:" in findings.of_row(logged, 3, 0)


def test_tables_are_in_the_targets_own_units(logged):
    cost, predicted = policies()["cost"], np.exp(logged.predictions[:, 0])
    table, saved = rows_table(logged, 0).frame, values_table(logged)
    assert list(table["actual"]) == list(saved["actual"]) == list(cost)
    np.testing.assert_allclose(table["% error"], 100 * (predicted / cost - 1))
    listed = list_table(logged, 0, np.arange(len(cost)))["prediction"]
    multiplied = saved["base value"] * (1 + saved.filter(like="percent: ") / 100).prod(axis=1)
    added = saved["base value (log)"] + saved.filter(like="shapley (log): ").sum(axis=1)
    reasons = followups.reasons(logged)["prediction"].sort_index()
    for each in (
        table["predicted"],
        saved["prediction"],
        listed,
        multiplied,
        np.exp(added),
        reasons,
    ):
        np.testing.assert_allclose(each, predicted)


def test_sides_are_compared_by_their_geometric_means(logged):
    table = policies()
    city = table["town"] == "city"
    others, ours = np.exp(np.log(table["cost"]).groupby(city).mean())
    frame = followups.decompose(logged, ~city, city)
    line = sides.of_decomposition(frame)["The gap"]
    assert line.lower().startswith(f'a typical {ours:,.0f} for "b" and a typical {others:,.0f}')
    assert f"a gap of +{ours / others - 1:.0%} (" in line
    saved = sides.decomposition_table(frame)
    assert list(saved["cost"].iloc[[0, -1]]) == pytest.approx([others, ours])
    assert (1 + saved["percent"] / 100).prod() == pytest.approx(ours / others)


def test_a_small_rate_is_shown_per_hundred_everywhere(rated):
    table = policies()
    overall = 100 * table["claims"].sum() / table["holders"].sum()
    assert f"claims per 100 holders is {100 * rated.predictions[0, 0]:.2f}" in (
        sentence := findings.of_row(rated, 0, 0)
    )
    assert f"against {overall:.2f} on average" in sentence
    assert 'the 3 rows where "holders" is 0 or blank' in how_held_out(rated)
    shown, saved = rows_table(rated, 0).frame, values_table(rated)
    np.testing.assert_allclose(shown["actual"], 100 * table["claims"] / table["holders"])
    np.testing.assert_allclose(shown["predicted"], 100 * saved["prediction (per holders)"])
    for axis in (plots.bar(rated).layout.xaxis, plots.quality(rated).layout.yaxis):
        assert list(map(number, axis.ticktext)) == pytest.approx(100 * np.array(axis.tickvals))
    city = table["town"] == "city"
    sums = table[city][["claims", "holders"]].sum()
    line = sides.of_decomposition(followups.decompose(rated, ~city, city))["The gap"]
    assert line.startswith(f"{100 * sums['claims'] / sums['holders']:.2f} for")
    assert Units.of(followups.gap(rated, ~city, city), 0) == Units.of(rated, 0)
