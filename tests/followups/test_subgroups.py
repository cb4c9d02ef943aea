"""For whom two sides differ, against planted subgroups and plain differences of means."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from shapley_core import ShapleyError, explain, followups, plots
from shapley_core.presentation.bands import Bands
from shapley_core.presentation.subgroups import of_subgroups, subgroups_table
from shapley_core.theory.intervals import p_value_of_zeros

FEATURES = ["plan", "months", "age", "branch"]


def trial(rows=1_500, seed=0):
    """The months go with the plan, and so could be taken for it."""
    random = np.random.default_rng(seed)
    plan, (age, error) = random.integers(0, 3, rows), random.normal(size=(2, rows))
    table = pd.DataFrame({"plan": np.array(["basic", "plus", "top"])[plan], "age": 40 + 10 * age})
    return table.assign(
        months=12 * plan + random.integers(0, 20, rows),
        branch=random.integers(0, 12, rows).astype(str),
        treated=random.random(rows) < 0.5,
        w=random.gamma(6, size=rows),
        y=10 + plan + age + error,
    )


def found_in(table, effect, **settings):
    table = table.assign(y=table["y"] + effect * table["treated"])
    if settings.get("scale"):
        table["y"] = np.exp(table["y"])
    result = explain(table, "y", FEATURES, **{"model": "smooth", "cache": False} | settings)
    return followups.subgroups(result, ~table["treated"], table["treated"], names=("no", "yes"))


@pytest.mark.parametrize(
    "settings", [{}, {"weights": "w"}, {"scale": "log"}, {"model": "linear"}], ids=str
)
def test_a_planted_level_is_named_and_what_goes_with_it_is_not(settings):
    table = trial()
    frame = found_in(table, 1.0 * (table["plan"] == "top"), **settings)
    assert list(frame) == ["feature", "level", "rows", "amount", "low", "high"]
    assert frame[["feature", "level"]].to_numpy().tolist() == [
        ["plan", "top"],
        ["plan", "basic or plus"],
    ]
    assert frame["rows"][0] == len(table.query("treated and plan == 'top'"))
    assert pd.Series([1, 0]).between(frame["low"], frame["high"]).all()
    assert frame["high"][0] - frame["amount"][0] == pytest.approx(1.96 * (4 / 500) ** 0.5, rel=0.25)
    assert "all of it lies where plan is top: +" in of_subgroups(frame)
    if "scale" in settings:
        percent = subgroups_table(frame)["amount, in percent"]
        assert list(percent) == pytest.approx(list(100 * np.expm1(frame["amount"])))
    untreated, treated = table.query("plan == 'top'").groupby("treated").size()
    figure = plots.subgroups(frame)
    assert figure.layout.title.subtitle.text == "yes against no"
    assert figure.layout.yaxis.ticktext[2].endswith(f"({treated} against {untreated} rows)")
    dots = figure.data[1]
    assert dots.x[2] == frame["amount"][0]
    assert dots.marker.color[0] == dots.marker.color[1] != dots.marker.color[2]


def test_ranges_and_sets_of_levels_are_found_and_so_is_a_second_column():
    table = trial(4_000)
    in_branch = table["branch"].isin(["2", "5", "7"])
    frame = found_in(table, 2.0 * (table["age"] > 44) + 1.0 * in_branch)
    assert list(frame["feature"]) == ["age", "age", "branch", "branch"]
    assert list(frame["level"][:3]) == ["over 44", "up to 44", "2, 5 or 7"]
    assert "all of it" not in of_subgroups(frame)
    assert "It also varies with branch" in of_subgroups(frame)
    assert plots.subgroups(frame, "branch").layout.title.text.endswith("by branch")


@pytest.mark.parametrize(
    ("others", "words"), [(-0.8, "It goes both ways"), (1, "It is largest where")]
)
def test_the_sentence_tells_what_happens_elsewhere(others, words):
    table = trial()
    assert of_subgroups(found_in(table, np.where(table["plan"] == "top", 2, others))).startswith(
        words
    )


@pytest.mark.slow
def test_an_even_effect_has_no_subgroups():
    frames = [found_in(trial(600, seed), 1.0) for seed in range(10)]
    assert sum(len(frame) > 0 for frame in frames) <= 1
    frame = next(frame for frame in frames if frame.empty)
    assert "alike everywhere" in of_subgroups(frame)
    assert "none clearly differs" in plots.subgroups(frame).layout.title.subtitle.text


def test_the_subgroups_add_up_to_the_remainder_where_the_sides_differ_in_make_up():
    table = trial(3_000).assign(age=lambda t: t["age"] + 10 * t["treated"])
    table["y"] += table["treated"] * (table["age"] / 10 - 3) * (1 + (table["plan"] == "top"))
    result, b = explain(table, "y", FEATURES, model="smooth"), table["treated"]
    frame, whole = followups.subgroups(result, ~b, b), followups.decompose(result, ~b, b)
    assert set(frame["feature"]) == {"age", "plan"}
    for _, own in frame.groupby("feature"):
        assert np.average(own["amount"], weights=own["rows"]) == pytest.approx(
            whole["amount"].iloc[-1], rel=0.02
        )


def test_copies_of_rows_in_a_group_do_not_narrow_a_band_without_events():
    once = trial(600).assign(id=range(600))
    once["y"] = (once["y"] > 12) & (once["plan"] != "basic")
    margins = []
    for table in (once, pd.concat([once] * 5, ignore_index=True)):
        result = explain(table, "y", ["plan"], model="smooth", hold_out_by="id")
        frame = followups.subgroups(result, ~table["treated"], table["treated"])
        margins.append(frame.attrs["profiles"][0]["margins"])
    np.testing.assert_allclose(*margins, rtol=0.05)


def test_too_few_rows_are_not_called_alike():
    frame = found_in(trial(30), 1.0)
    assert "too few rows" in of_subgroups(frame)
    with pytest.raises(ShapleyError, match="too few rows"):
        plots.subgroups(frame)
    with pytest.raises(ShapleyError, match="whole frame"):
        plots.subgroups(trial(30))


def test_one_estimate_gets_students_p_value_and_copies_of_it_count_once():
    values = np.random.default_rng(0).normal(0.4, size=30)
    refits = np.append(values.mean(), (values.sum() - values) / 29)[:, None]
    for copies in (1, 4):
        found = p_value_of_zeros(refits.repeat(copies, axis=1), np.zeros(copies), 29)
        assert found == pytest.approx(stats.ttest_1samp(values, 0).pvalue)


@pytest.mark.parametrize("seed", range(6))
def test_a_bands_label_says_which_rows_it_has(seed):
    random, request = (
        np.random.default_rng(seed),
        explain(trial(30), "y", ["age"], model="linear").request,
    )
    values = (random.lognormal(2, 1, 400) * (random.random(400) < 0.7)).round(seed % 3)
    column, sides = (
        pd.Series(values, name="x").mask(np.arange(400) < 10 * seed),
        random.random((2, 400)) < 0.6,
    )
    bands = Bands(request, column, sides, 10, 6)
    for band, label in enumerate(bands.labels):
        inside, ends = bands.codes == band, [float(w) for w in label.split() if w[0].isdigit()]
        assert (sides & inside).sum(axis=1).min() >= 10
        if label == "missing":
            expected = column.isna()
        elif label.startswith(("up to", "over")):
            expected = column <= ends[0] if label.startswith("up") else column > ends[0]
        else:
            is_open = len(ends) > 1 and seed % 3 > 0
            expected = column.between(ends[0], ends[-1], "right" if is_open else "both")
        assert list(inside) == list(expected)
