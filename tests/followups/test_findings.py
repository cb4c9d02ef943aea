"""Drivers, measures of quality, reasons and gaps, each against the values that they come from."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.calibration import calibration_curve

from shapley_core import ShapleyError, explain, followups, plots
from shapley_core.presentation import sides
from shapley_core.presentation.ranked_rows import list_table, ranked
from tests.support import HOUSE_FEATURES, assert_adds_up, houses, numbers

CLAUSE = r"(-?[\d.]+) in the ([\d,]+)(?: rows)? where \w+ is (.+?)(?=, against| and |\. )"


@pytest.fixture(scope="module")
def shapes():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.uniform(0, 10, (2_000, 4)), columns=["up", "down", "hump", "noise"])
    table["kind"] = random.choice(["a", "b", "c"], 2_000)
    table.loc[::10, "up"] = np.nan
    effects = table["up"].fillna(-8) - 0.8 * table["down"] - 0.3 * (table["hump"] - 5) ** 2
    table["y"] = effects + table["kind"].map({"a": 0, "b": 3, "c": -2}) + random.normal(size=2_000)
    return explain(table, "y", cache=False)


@pytest.fixture(scope="module")
def bands():
    table = houses(400).assign(w=np.random.default_rng(0).gamma(3, size=400))
    return explain(table, "band", HOUSE_FEATURES, weights="w", cache=False)


def rows_named(words, column):
    if found := re.search(r"from ([\d.]+) to ([\d.]+)", words):
        return column.between(*map(float, found.groups()), "right")
    if found := re.search(r"(up to|over) ([\d.]+)", words):
        return (column.le if found[1] == "up to" else column.gt)(float(found[2]))
    return column.isna() if "missing" in words else column == words.split()[-1]


def test_drivers_have_directions_and_leave_noise_out(shapes):
    found = followups.drivers(shapes)
    expected = {"up": "rises", "down": "falls", "hump": "mixed", "kind": "by level"}
    assert found["direction"].to_dict() == expected
    np.testing.assert_allclose(found["size"], shapes.to_frame().abs().mean().nlargest(4))
    np.testing.assert_allclose(found["share"], found["size"] / shapes.importances.sum())
    assert "where it is missing" in found.loc["up", "sentence"]
    assert found.loc["hump", "sentence"].count(" where ") == 3


def test_every_number_in_a_drivers_sentence_is_the_mean_of_the_rows_that_it_names(shapes):
    for name, sentence in followups.drivers(shapes)["sentence"].items():
        clauses = re.findall(CLAUSE, sentence.replace("−", "-"))
        named = [rows_named(words, shapes.data[name]) for *_, words in clauses]
        for (mean, count, _), rows in zip(clauses, named, strict=True):
            assert float(mean) == pytest.approx(shapes.data["y"][rows].mean(), rel=0.006)
            assert count == f"{rows.sum():,}"
        columns = shapes.data["y"], shapes.to_frame()[name]
        gaps = [column[named[0]].mean() - column[named[1]].mean() for column in columns]
        said = list(map(float, re.findall(r"\+(\d+\.\d+)", sentence)))
        assert [said[0], said[-1]] == pytest.approx(gaps, rel=0.006)


def test_a_class_leads_with_its_weighted_rate(bands):
    harbour = bands.data["district"] == "harbour"
    rate = np.average((bands.data["band"] == "top")[harbour], weights=bands.data["w"][harbour])
    start = f"band is top in a weighted {rate:.0%} of the {harbour.sum()} rows where district is h"
    assert followups.drivers(bands, "top").loc["district", "sentence"].startswith(start)


def test_a_feature_that_works_only_with_another_is_not_given_a_direction():
    table = numbers(1_500, 2).assign(x1=lambda t: np.sign(numbers(1_500, seed=1)["x0"]))
    found = followups.drivers(
        explain(table.assign(y=np.sign(table["x0"]) * table["x1"]), "y", task="regression")
    )
    assert found["sentence"].str.endswith("depend on other columns.").all()


@pytest.mark.parametrize(
    "column",
    [
        np.r_[np.zeros(180), np.arange(1, 21)],
        np.r_[np.arange(20), np.full(180, 99)],
        np.arange(200) * 1e-9,
        1e9 + np.arange(200) / 8,
        pd.date_range("2020", periods=200, freq="h"),
        pd.date_range("1990", periods=200, freq="30D"),
    ],
)
def test_any_rising_column_rises(column):
    table = pd.DataFrame({"x": column}).assign(
        y=lambda t: t["x"].rank(method="dense") + t.index % 2
    )
    assert followups.drivers(explain(table, "y", ["x"], hold_out_by=None))[
        "direction"
    ].tolist() == ["rises"]


def test_the_measures_of_a_quantity_are_scikit_learns(shapes):
    found, pair = followups.quality(shapes), (shapes.data["y"], shapes.predictions[:, 0])
    assert found["R²"] == pytest.approx(metrics.r2_score(*pair))
    assert found["typical error"] == pytest.approx(metrics.mean_absolute_error(*pair))
    assert found["root mean squared error"] == pytest.approx(metrics.root_mean_squared_error(*pair))
    dots = plots.quality(shapes).data[0]
    assert set(zip(dots.y, dots.x, strict=True)) <= set(zip(*pair, strict=True))


def test_the_measures_of_classes_are_scikit_learns(bands):
    found, truth, weights = (
        followups.quality(bands, "middling"),
        bands.data["band"],
        bands.data["w"],
    )
    chances, said = (
        bands.predictions[:, 1],
        np.array(bands.output_names)[bands.predictions.argmax(1)],
    )
    assert found["AUC"] == pytest.approx(
        metrics.roc_auc_score(truth == "middling", chances, sample_weight=weights)
    )
    assert found["accuracy"] == pytest.approx(
        metrics.accuracy_score(truth, said, sample_weight=weights)
    )
    assert found["accuracy of guessing"] == pytest.approx(
        weights.groupby(truth).sum().max() / weights.sum()
    )


def test_calibration_and_lift_are_those_of_counting():
    result = explain(
        numbers(600).assign(y=lambda t: t["y"] + 3 * numbers(600, seed=1)["x0"] > 3), "y"
    )
    truth, chances = result.data["y"].to_numpy(), result.predictions[:, 1]
    seen, said = calibration_curve(truth, chances, n_bins=10, strategy="quantile")
    line = plots.quality(result).data[0]
    np.testing.assert_allclose([line.x, line.y], [said, seen])
    top = truth[np.argsort(-chances)[:60]].sum() / truth.sum()
    assert followups.quality(result)[["share in the top tenth", "lift"]].tolist() == pytest.approx(
        [top, 10 * top]
    )


def test_a_rare_class_that_is_ranked_well_is_not_called_a_guess():
    random = np.random.default_rng(0)
    x = random.normal(size=5_000)
    rare = pd.DataFrame({"x": x, "y": random.random(5_000) < 0.006 * np.exp(0.9 * x)})
    result = explain(rare, "y", model="linear")
    assert result.score < 0.02 < 0.7 < followups.quality(result)["AUC"]
    assert result.warnings == []
    assert "guessing" in explain(rare.assign(x=x[::-1]), "y", model="linear").warnings[0]


@pytest.mark.parametrize("order", ["highest", "lowest", "wrong"])
def test_reasons_push_towards_the_end_that_is_listed(bands, order):
    found, values = followups.reasons(bands, "top", 2, order=order), bands.to_frame("top")
    errors = found["prediction"] - (bands.data["band"] == "top")[found.index]
    keys = {"highest": found["prediction"], "lowest": -found["prediction"], "wrong": errors.abs()}
    assert keys[order].is_monotonic_decreasing
    for row in found.index[::5]:
        sign = {"highest": 1, "lowest": -1, "wrong": np.sign(errors[row])}[order]
        pushes = (sign * values.loc[row]).nlargest(2)
        pushes, reasons = pushes[pushes > 0], found.loc[row].iloc[1:].dropna()
        for (name, push), reason in zip(pushes.items(), reasons, strict=True):
            points = re.fullmatch(rf"{name} = .* \((.+) points\)", reason)[1]
            assert float(points.replace("−", "-")) == pytest.approx(100 * sign * push, abs=0.5)


def test_the_most_wrong_rows_have_a_target_and_a_list_names_its_rows():
    table = houses().assign(
        price=lambda t: t["price"].mask(t.index < 9), code=[f"h{n}" for n in range(150)]
    )
    result = explain(table, "price", HOUSE_FEATURES, model="linear")
    listed = list_table(result, 0, ranked(result, 0, "wrong"))
    misses = (table["price"] - result.predictions[:, 0]).abs().dropna().sort_values(ascending=False)
    assert list(listed["ID"]) == list(table["code"][misses.index])


def test_a_gap_is_the_difference_of_the_segments_means(shapes):
    a, b = (shapes.data["kind"] == level for level in "cb")
    gap, values = followups.gap(shapes, a, b), shapes.to_frame()
    np.testing.assert_allclose(gap.values[0, :, 0], values[b].mean() - values[a].mean())
    assert gap.base_values[0] == pytest.approx(shapes.predictions[a].mean())
    assert_adds_up(gap)
    actual = stats.ttest_ind(shapes.data["y"][b], shapes.data["y"][a], equal_var=False)
    low, high = actual.confidence_interval()
    assert gap.gap.actual_margin[0] == pytest.approx((high - low) / 2, rel=0.01)
    said = re.search(r"a gap of \+([\d.]+) ± ([\d.]+)\.", sides.of_gap(gap, 0)["Actual"]).groups()
    assert list(map(float, said)) == pytest.approx([(low + high) / 2, (high - low) / 2], abs=0.011)
    assert plots.waterfall(gap).layout.yaxis.ticktext[0] == "kind = b: 0% → 100%"


def test_every_figure_takes_a_subset(bands):
    part = bands.subset(bands.data["garden"] & (bands.data["area"] > 100))
    expected = np.average(bands.to_frame("top").loc[part.data.index].abs(), 0, part.data["w"])
    assert plots.bar(part, "top").data[0].x == pytest.approx(sorted(expected, reverse=True))
    assert plots.waterfall(part, 0).layout.title.text == f"Row {part.data.index[0] + 1}"
    names = ["beeswarm", "dependence", "performance", "best_subsets", "interactions", "quality"]
    assert all(getattr(plots, name)(part).data for name in names)
    assert (
        plots.comparison(part, followups.fixed_model_values(part, 2)).layout.title.text
        == f"Row {part.data.index[2] + 1}"
    )


@pytest.mark.parametrize(
    ("mask", "message"),
    [
        (np.zeros(400, bool), "No row is in"),
        ([True], "each of the 400"),
        (range(400), "true or false"),
    ],
)
def test_an_empty_or_misshapen_segment_is_a_plain_error(bands, mask, message):
    with pytest.raises(ShapleyError, match=message):
        followups.gap(bands, mask, np.ones(400, bool))


def test_a_feature_that_is_the_same_in_a_subset_just_has_its_amount(shapes):
    part = shapes.subset(shapes.data["kind"] == "b")
    expected = f"In these rows, kind is credited with {part.to_frame()['kind'].mean():+.2f} in y."
    assert followups.drivers(part).loc["kind", "sentence"] == expected


def test_a_mask_in_another_order_is_aligned_or_refused():
    table = numbers()
    result = explain(table, "y", model="linear")
    assert result.subset(table.sort_values("x1")["x0"] > 0).data["x0"].min() > 0
    table.index = np.arange(120) // 2
    with pytest.raises(ShapleyError, match="index does not match"):
        explain(table, "y", model="linear").subset(table.sort_values("x1")["x0"] > 0)
