import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shapley_core import ShapleyError, TableGame, explain, followups, plots
from shapley_core.plots.dots import HALF_WIDTH, swarm_offsets
from shapley_core.plots.narrow import narrowed
from shapley_core.plots.value_axis import is_skewed
from shapley_core.presentation import findings
from shapley_core.presentation.numbers import cell, figure
from shapley_core.support.arrays import fold_tail
from tests.support import HOUSE_FEATURES, QUICK, houses, numbers


@pytest.fixture(scope="module")
def result():
    return explain(houses(), "price", HOUSE_FEATURES, model_options=QUICK, cache=False)


@pytest.fixture(scope="module")
def wide():
    return explain(numbers(700, 16), "y", model="linear", budget=100, cache=False)


def test_the_waterfall_runs_from_base_to_prediction_largest_first(result):
    chart = plots.waterfall(result, 17)
    bars = chart.data[0]
    assert bars.base + sum(bars.x) == pytest.approx(result.predictions[17, 0])
    assert list(bars.x) == sorted(result.values[17, :, 0], key=abs, reverse=True)
    assert (bars.increasing.marker.color, bars.decreasing.marker.color) == ("#fb0655", "#008bfb")
    assert "area = missing" in chart.layout.yaxis.ticktext
    marked = [bars.base, result.predictions[17, 0]]
    assert [note.x for note in chart.layout.annotations[:2]] == marked


def test_the_actual_value_is_marked_only_where_a_row_has_one_and_never_flattens_the_bars():
    table = numbers(60)
    table.loc[[0, 1], "y"] = np.nan, 900
    result = explain(table, "y", model="linear")
    blank, far = (plots.waterfall(result, row).layout for row in (0, 1))
    assert "actual" not in str(blank.annotations)
    assert [note.text for note in far.annotations[2:]] == ["▶", "actual <b>900.00</b>"]
    assert far.annotations[2].x == far.xaxis.range[1] < 100
    near = np.nanargmin(abs(result.predictions[:, 0] - table["y"]))
    assert plots.waterfall(result, near).layout.annotations[2].x == table["y"][near]
    changed = followups.what_if(result, 2, {"x0": 1})
    assert "actual" not in str(plots.waterfall(changed).layout.annotations)


def test_a_sampled_waterfall_folds_its_tail_and_shows_its_errors(wide):
    chart = plots.waterfall(wide, 0, max_display=5)
    bars, intervals, _ = chart.data
    assert chart.layout.yaxis.ticktext[-1] == "12 other features"
    assert sum(bars.x) == pytest.approx(wide.values[0].sum())
    errors = wide.standard_errors[0, list(bars.customdata[:4]), 0]
    np.testing.assert_allclose(intervals.error_x.array, 1.96 * errors)
    said = re.match(r"estimated, within about (\d+)%", chart.layout.title.subtitle.text)[1]
    typical = np.sqrt(np.mean(wide.standard_errors**2) / np.mean(wide.values**2))
    assert int(said) == pytest.approx(196 * typical, abs=0.5)


def test_no_whisker_of_a_mean_absolute_value_crosses_zero(wide):
    bars, whiskers = plots.bar(replace(wide, standard_errors=9 * wide.standard_errors)).data
    assert (np.array(whiskers.error_x.array) > bars.x).any()
    np.testing.assert_allclose(
        whiskers.error_x.arrayminus, np.minimum(whiskers.error_x.array, bars.x)
    )


def test_an_outlier_starts_out_of_view_unless_it_is_the_marked_row():
    table = numbers()
    table.loc[7, "x0"] = 5_000
    result = explain(table, "y", model="linear")
    curve, fixed = (
        followups.partial_dependence(result, "x0"),
        followups.fixed_model_values(result, 0),
    )
    usual = table["x0"].drop(7)
    for chart in (plots.dependence(result, "x0", row=0), plots.partial_dependence(curve, fixed)):
        low, high = chart.layout.xaxis.range
        assert -9 < low < usual.min() < usual.max() < high < 9
        assert "out of view" in chart.layout.title.subtitle.text
    assert "out of view" not in plots.dependence(result, "x0", row=7).layout.title.subtitle.text


@pytest.mark.parametrize(("count", "step"), [(24, 1), (40, 0.5), (2, 1)])
def test_equally_common_values_get_an_even_histogram(count, step):
    result = explain(numbers(120).assign(x0=np.arange(120) % count * step), "y", model="linear")
    curve = followups.partial_dependence(result, "x0")
    bars = plots.partial_dependence(curve, followups.fixed_model_values(result, 0)).data[0]
    assert (len(set(bars.y)), sum(bars.y)) == (1, 120)


def test_a_log_axis_puts_each_value_at_its_logarithm_and_keeps_the_zeros():
    table = numbers().assign(x0=lambda t: 10 ** t["x0"].clip(-2, 2))
    table.loc[:4, "x0"] = 0
    result = explain(table, "y", model="linear")
    assert [is_skewed(column) for column in (table["x0"], table["x1"] + 9)] == [True, False]
    chart = plots.dependence(result, "x0", log=True)
    ticks = dict(zip(chart.layout.xaxis.ticktext, chart.layout.xaxis.tickvals, strict=True))
    assert [ticks["0.1"], ticks["1"], ticks["10"]] == pytest.approx([-1, 0, 1])
    np.testing.assert_allclose(chart.data[0].x, [ticks["0"]] * 5 + list(np.log10(table["x0"][5:])))
    curve, fixed = (
        followups.partial_dependence(result, "x0"),
        followups.fixed_model_values(result, 9),
    )
    marked = plots.partial_dependence(curve, fixed, log=True).data[-1]
    assert marked.x[0] == pytest.approx(np.log10(table["x0"][9]))
    with pytest.raises(ShapleyError, match="not negative"):
        plots.dependence(result, "x1", log=True)


def test_bars_show_mean_absolute_values_and_shares_of_the_score(result, wide):
    assert list(plots.bar(result).data[0].x) == pytest.approx(
        sorted(result.to_frame().abs().mean(), reverse=True)
    )
    assert sum(plots.performance(wide, max_display=4).data[0].x) == pytest.approx(wide.score)


def test_the_beeswarm_keeps_blanks_and_categories_off_the_scale(result):
    blanks, numeric, categories, selected = plots.beeswarm(result, row=3).data
    n_blank = houses()[HOUSE_FEATURES].isna().sum()
    assert len(blanks.x) == n_blank.sum()
    assert len(numeric.x) == 300 - n_blank["area"]
    assert len(categories.x) == 300 - n_blank["district"]
    assert sorted(selected.x) == sorted(result.values[3, :, 0])
    features = np.array(result.ranking(0))[np.rint(numeric.y).astype(int)]
    np.testing.assert_array_equal(
        numeric.x, result.values[numeric.customdata.astype(int), features, 0]
    )


def test_a_long_beeswarm_states_its_sample_and_repeats(wide):
    assert "of 700 rows" in plots.beeswarm(wide).layout.title.subtitle.text
    assert plots.beeswarm(wide).to_json() == plots.beeswarm(wide).to_json()


def test_a_swarm_is_thickest_where_values_crowd():
    offsets = np.abs(swarm_offsets(np.repeat([0.0, 1, 2], [1, 101, 51]), span=2, slots=100))
    thickness = [offsets[0], offsets[1:102].max(), offsets[102:].max()]
    assert thickness == pytest.approx([0, HALF_WIDTH, HALF_WIDTH / 2])


def test_dependence_is_coloured_by_the_feature_that_it_interacts_with():
    table = numbers(600, 5).assign(y=lambda t: t["x0"] * (1 + 2 * np.sign(t["x3"])) + 4 * t["x1"])
    chart = plots.dependence(explain(table, "y"), "x0")
    assert chart.data[0].marker.colorbar.title.text == "x3"


@pytest.mark.parametrize("feature", HOUSE_FEATURES)
def test_dependence_and_partial_dependence_take_every_kind_of_column(result, feature):
    chart = plots.dependence(result, feature, row=5)
    assert sum(len(dots.x) for dots in chart.data if dots.customdata is not None) == 150
    fixed = followups.fixed_model_values(result, 1)
    effect = plots.partial_dependence(followups.partial_dependence(result, feature), fixed).data[-1]
    assert effect.y[1] - effect.y[0] == pytest.approx(fixed.to_frame()[feature].iloc[0])


def test_the_lattice_labels_each_contribution_with_its_weight():
    game = TableGame("ABC", np.array([0, 2, 4, 18, 5, 14, 9, 24]))
    texts = [note.text for note in plots.lattice(game, "A").layout.annotations]
    assert texts[:4] == ["+2 × 1/3", "+14 × 1/6", "+9 × 1/6", "+15 × 1/3"]
    assert texts[-1] == "A, B, C<br><b>24</b>"


@given(st.lists(st.floats(-9, 9), min_size=1, max_size=9), st.integers(2, 9))
def test_a_folded_tail_holds_the_smallest_and_is_never_just_one(amounts, most):
    shown, tail = fold_tail(np.array(amounts), most)
    assert [amounts[at] for at in (*shown, *tail)] == sorted(amounts, key=abs, reverse=True)
    assert len(shown) + bool(len(tail)) == min(len(amounts), most)
    assert len(tail) != 1


@pytest.mark.parametrize("kind", [plots.waterfall, plots.bar, plots.beeswarm, plots.performance])
def test_a_narrow_figure_keeps_its_numbers_and_puts_each_label_over_its_own_row(kind):
    result = explain(
        numbers(40).add_prefix("a long name for "), "a long name for y", model="linear"
    )
    usual, narrow = kind(result), narrowed(kind(result), 340)
    for before, after in zip(usual.data, narrow.data, strict=True):
        np.testing.assert_array_equal(before.x, after.x)
        np.testing.assert_array_equal(*(np.array(t.y, float).round() for t in (before, after)))
    assert narrow.layout.yaxis.ticktext == usual.layout.yaxis.ticktext
    assert narrow.layout.yaxis.ticklabelshift > 0


def test_pairs_need_an_exact_run(wide):
    with pytest.raises(ShapleyError, match="only sampled"):
        plots.interactions(wide)


def test_a_number_picks_the_class_of_that_name():
    result = explain(numbers().assign(y=np.tile([1, 2, 3], 40)), "y", task="classification")
    assert "chance of y = 1" in plots.bar(result, 1).layout.xaxis.title.text
    assert "chance of y = 3" in findings.of_row(result, 0, 2)


@pytest.mark.parametrize(
    ("value", "beside", "text"),
    [
        (0.00123456, 0, "0.00123"),
        (-1_234_567_890, 0, "−1.23B"),
        (22_532.81, 0, "22,533"),
        (999_999.7, 0, "1.00M"),
        (1e9 + 12.345, 5, "1,000,000,012.35"),
        (2.5e-9, 0, "2.50e−09"),
    ],
)
def test_numbers_keep_their_significant_digits(value, beside, text):
    assert figure(value, beside=beside) == text


def test_cells_are_said_as_people_would():
    cells = [2007, 12.50, 125_000.0, True, None, pd.Timestamp("2020-03-04")]
    assert list(map(cell, cells)) == ["2007", "12.5", "125,000", "True", "missing", "2020-03-04"]
