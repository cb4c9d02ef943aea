"""Why two sides differ, against Oaxaca-Blinder by scikit-learn and against planted truths."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from shapley_core import ShapleyError, explain, followups, plots
from shapley_core.followups.assessment import verdicts
from shapley_core.presentation import findings, sides
from shapley_core.presentation.row_filter import Condition, RowFilter
from shapley_core.presentation.sides import SAME_MAKE_UP
from tests.support import by_permutations, numbers

TINY = {"model_options": {"n_estimators": 3}, "cache": False}
COLUMNS = ["gender", "job", "years", "age"]


def workers(rows=400, seed=0):
    """Women are in jobs that pay less, and earn 2 less in the same job."""
    random = np.random.default_rng(seed)
    female, years = random.random(rows) < 0.45, random.uniform(0, 30, rows)
    job = np.digitize(random.normal(size=rows) - 1.3 * female, [-1.5, -0.5, 0.5])
    table = pd.DataFrame(
        {"gender": np.where(female, "female", "male"), "job": np.array(list("cadb"))[job]}
    )
    return table.assign(
        years=years - 3 * female,
        age=20 + years + random.normal(0, 4, rows),
        w=random.gamma(3, size=rows),
        wage=8 + 2 * job + 0.1 * (years - 3 * female) - 2 * female + random.normal(size=rows),
    )


def by_gender(table, features=COLUMNS, target="wage", without=(), **settings):
    women = table["gender"] == "female"
    result = explain(table, target, features, **(settings or TINY))
    return followups.decompose(result, ~women, women, without=without, names=("men", "women"))


def worth(table, b, target, weights):
    """Oaxaca-Blinder's explained part, from these columns."""

    def explained(columns):
        if not columns:
            return 0.0
        terms = pd.get_dummies(table[sorted(columns)], dtype=float)
        fit = LinearRegression().fit(terms[~b], table[target][~b], weights[~b])
        first, second = (np.average(fit.predict(terms[s]), weights=weights[s]) for s in (~b, b))
        return second - first

    return explained


def amounts_in(text):
    return [
        float(number.replace("−", "-").replace(",", ""))
        for number in re.findall(r"(?<!± )(?<![\d.,])[+−]?\d[\d,]*(?:\.\d+)?", text)
    ]


@pytest.mark.parametrize("weights", [None, "w"])
def test_least_squares_gives_the_shapley_values_of_oaxaca_blinder(weights):
    table = workers()
    women, w = table["gender"] == "female", table["w"] if weights else np.ones(400)
    found = by_gender(table, model="linear", weights=weights)
    assert list(found) == ["amount", "low", "high"]
    assert list(found.index) == [*COLUMNS[1:], SAME_MAKE_UP]
    expected = by_permutations(COLUMNS[1:], worth(table, women, "wage", w))
    np.testing.assert_allclose(found["amount"].iloc[:-1], expected, rtol=1e-6)
    first, second = (np.average(table["wage"][s], weights=w[s]) for s in (~women, women))
    assert found["amount"].sum() == pytest.approx(second - first)


def test_controls_are_credited_first():
    table = workers()
    found = by_gender(table, ["job", "years"], model="linear", controls=["age"])
    explained = worth(table, table["gender"] == "female", "wage", np.ones(400))
    after = by_permutations(["job", "years"], lambda held: explained(held | {"age"}))
    np.testing.assert_allclose(found["amount"].iloc[:-1], [explained({"age"}), *after], rtol=1e-6)


def test_a_wide_table_has_exact_totals_and_bars_within_their_ranges():
    table = numbers(600, 16)
    b = numbers(600, seed=1)["x0"] + table["x0"] > 0.5
    found = followups.decompose(explain(table, "y", model="linear"), ~b, b)
    assert "estimates" in sides.of_method(found)
    explained = worth(table, b, "y", np.ones(600))(set(table) - {"y"})
    assert found["amount"].iloc[:-1].sum() == pytest.approx(explained)
    assert found["amount"].idxmax() == "x0"
    assert found.loc["x0", "low"] > found.loc["x15", "high"]


@pytest.mark.slow
def test_a_planted_penalty_is_found_without_bias_and_its_range_covers():
    rests = pd.DataFrame([by_gender(workers(seed=seed)).iloc[-1] for seed in range(12)])
    assert rests["amount"].mean() == pytest.approx(-2, abs=3 * rests["amount"].sem())
    assert 0.6 < (rests["high"] - rests["amount"]).mean() / (2 * rests["amount"].std()) < 1.7


def test_copies_of_rows_in_a_group_do_not_narrow_a_range():
    once = workers(150).assign(id=range(150))
    runs = [by_gender(t, model="linear", hold_out_by="id") for t in (once, pd.concat([once] * 5))]
    np.testing.assert_allclose(*runs, rtol=1e-5)


@pytest.mark.parametrize("settings", [{"time": "day"}, {"evaluation": "split"}])
def test_all_rows_with_a_target_count_also_those_that_are_not_explained(settings):
    table = workers().assign(day=range(400), wage=lambda t: t["wage"].mask(t.index % 7 == 0))
    result = explain(table, "wage", COLUMNS, **settings, **TINY)
    these = RowFilter((Condition("gender", ("female",)),))
    found = followups.decompose(result, *sides.masks_of(result, 0, these, RowFilter()))
    assert found.attrs["means"] == pytest.approx(
        table.groupby("gender")["wage"].mean()[::-1].tolist()
    )
    women = result.data["gender"] == "female"
    assert (
        sum(followups.decompose(result, ~women, women).attrs["counts"])
        == result.data["wage"].count()
    )


def test_columns_that_define_the_sides_are_left_out_and_named():
    table = workers().assign(title=lambda t: t["gender"].map({"female": "Ms", "male": "Mr"}))
    found = by_gender(
        table,
        {"who": ["gender", "years"], "title": ["title"], "age": ["age"], "job": ["job"]},
        without="age",
    )
    assert list(found.index) == ["who", "job", SAME_MAKE_UP]
    assert '"gender", "title", "age"' in sides.of_method(found)
    result, middle = explain(table, "wage", COLUMNS, **TINY), table["age"].between(30, 40)
    assert followups.decompose(result, ~middle, middle).attrs["left_out"] == ["age"]
    nothing = by_gender(table, ["gender"])
    assert list(nothing.index) == [SAME_MAKE_UP]
    assert len(plots.decomposition(nothing).data[0].x) == 1


def test_a_condition_that_both_sides_have_does_not_define_them():
    result, older = explain(workers(), "wage", COLUMNS, **TINY), Condition("age", low=30.0)
    these, those = (RowFilter((older, Condition("gender", (g,)))) for g in ("female", "male"))
    assert sides.defining_columns(result, these, those) == ["gender"]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({}, None),
        (
            {"years": lambda t: t["years"] + 24 * (t["gender"] == "female")},
            'a value of "years" beyond',
        ),
        (
            {"years": lambda t: t["age"] + 3 * (t["gender"] == "female") + t["w"] / 9},
            "hardly overlap",
        ),
        ({"wage": lambda t: t["wage"].where(t["gender"] == "female", 0)}, "The target itself"),
    ],
)
def test_sides_that_cannot_be_compared_are_warned_of(changes, words):
    warnings = by_gender(workers().assign(**changes)).attrs["warnings"]
    assert [words in warning for warning in warnings] == ([True] if words else [])


def test_a_side_at_zero_percent_still_has_a_range():
    table = workers(2_000).assign(left=lambda t: np.where(t.index % 70 == 0, "yes", "no"))
    few = (table.index % 70 > 0) & (table.index < 69)
    result = explain(table, "left", COLUMNS, model="linear")
    assert (
        "It may be chance"
        in sides.of_decomposition(followups.decompose(result, ~few, few))["At the same make-up"]
    )
    lines = sides.of_gap(followups.gap(result, ~few, few), 1)
    assert lines["The model's error"].endswith("That may be chance.")
    assert amounts_in(lines["Actual"])[0] == 0
    assert amounts_in(lines["Actual"])[-1] > 2


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("target", ["wage", "rich"])
def test_the_rounded_figures_add_up_in_the_chart_and_the_sentences(target, seed):
    table = workers(seed=seed).assign(rich=lambda t: t["wage"] > 12)
    frame = by_gender(table, target=target)
    figure, lines = plots.decomposition(frame, max_display=2), sides.of_decomposition(frame)
    assert figure.layout.title.text == "From men to women"
    start, end = (amounts_in(mark.text)[0] for mark in figure.layout.annotations)
    *bars, last = (amounts_in(text)[0] for text in figure.data[0].text)
    without_ranges = (re.sub(r"\(.*\)", "", line) for line in lines.values())
    (second, first, gap), (make_up,), (rest,) = map(amounts_in, without_ranges)
    assert (first, second, rest) == (start, end, last)
    assert [end - start, make_up + rest, sum(bars) + rest] == pytest.approx([gap] * 3)
    assert last == pytest.approx(
        frame["amount"].iloc[-1] * (100 if target == "rich" else 1), rel=0.02
    )


def test_the_models_error_compares_the_same_rows_and_its_bars_have_no_ranges():
    table = workers().assign(noise=numbers(400)["x0"])
    women = table["gender"] == "female"
    table["wage"] = table["wage"].mask(women & table["job"].isin(["c", "a"]) & (table.index > 40))
    verdicts(result := explain(table, "wage", [*COLUMNS, "noise"], model="linear"))
    gap, errors = followups.gap(result, ~women, women), table["wage"] - result.predictions[:, 0]
    lines = sides.of_gap(gap, 0)
    error = amounts_in(lines["The model's error"])[0]
    assert error == pytest.approx(errors[women].mean() - errors[~women].mean(), abs=0.02)
    *_, actual, predicted = amounts_in(lines["Actual"])
    assert actual - predicted == pytest.approx(error)
    figure = plots.waterfall(gap)
    assert sum(amounts_in(" ".join(figure.data[0].text))) == pytest.approx(
        amounts_in(lines["Predicted"])[2]
    )
    assert "±" not in str(figure.data[0].text)
    marked = [label for label in figure.layout.yaxis.ticktext if "may be noise" in label]
    assert [">noise: " in label for label in marked] == [True]


def test_mistakes_get_plain_errors():
    table = workers()
    result, women = explain(table, "wage", COLUMNS, **TINY), table["gender"] == "female"
    with pytest.raises(ShapleyError, match='Did you mean "gender"'):
        followups.decompose(result, ~women, women, without=["gendr"])
    with pytest.raises(ShapleyError, match=r'at least 3 rows .* "B" has 2'):
        followups.decompose(result, ~women, table.index < 2)
    with pytest.raises(ShapleyError, match="true or false"):
        followups.decompose(result, ~women, [True])
    with pytest.raises(ShapleyError, match="whole frame"):
        plots.decomposition(followups.decompose(result, ~women, women).iloc[1:])


def leavers(counts, events):
    """Two sides, in which the first rows have left."""
    left = np.concatenate([np.arange(n) < k for n, k in zip(counts, events, strict=True)])
    table = numbers(len(left), 1).assign(y=left)
    return explain(table, "y", ["x0"], model="smooth"), np.arange(len(left)) >= counts[0]


@pytest.mark.parametrize(("counts", "events"), [((1_000, 20), (110, 0)), ((300, 40), (30, 38))])
def test_a_gap_in_chances_has_agresti_and_caffos_range(counts, events):
    result, b = leavers(counts, events)
    sizes = np.array(counts) + 2
    chances = (np.array(events) + 1) / sizes
    ends = np.diff(chances) + np.array([-1.96, 1.96]) * np.sqrt(chances @ ((1 - chances) / sizes))
    frame = followups.decompose(result, ~b, b)
    lines = sides.of_decomposition(frame)
    for text in (
        lines["The gap"],
        lines["At the same make-up"],
        sides.of_gap(followups.gap(result, ~b, b), 1)["Actual"],
        plots.decomposition(frame).data[0].text[-1],
    ):
        assert amounts_in(re.search(r"\((.*)\)", text)[1]) == pytest.approx(100 * ends, abs=1)
    assert frame.iloc[-1, 1:].tolist() == pytest.approx(ends, abs=0.01)
    assert ("may be chance" in lines["The gap"]) == (ends[0] < 0 < ends[1])


@pytest.mark.parametrize("model", ["linear", "smooth"])
def test_a_category_is_named_by_the_level_behind_the_gap(model):
    teams = ["Engineering", "Sales", "Support", "Legal"]
    team = np.repeat(teams * 2, [80, 40, 40, 40, 10, 80, 55, 55])
    table = numbers(400, 1).assign(team=team, y=lambda t: t["x0"] + 30 * (team == "Engineering"))
    result, b = explain(table, "y", ["team", "x0"], model=model), table.index >= 200
    said = "team = Engineering: 40% → 5.0%"
    assert followups.decompose(result, ~b, b).attrs["labels"]["team"] == said
    assert findings.feature_label(followups.gap(result, ~b, b), 0, 0) == said


def test_each_class_names_its_own_level():
    team = np.repeat(list("abcabc"), [60, 30, 30, 20, 50, 50])
    result = explain(pd.DataFrame({"team": team, "y": team}), "y", ["team"], model="smooth")
    gap = followups.gap(result, np.arange(240) < 120, np.arange(240) >= 120)
    for level in "abc":
        assert f"team = {level}" in plots.waterfall(gap, 0, level).layout.yaxis.ticktext[0]


def test_a_swap_is_offered_only_where_it_helps():
    table = workers().assign(wage=lambda t: t["wage"].clip(lower=10))
    result = explain(table, "wage", COLUMNS, model="linear")
    for b, helps in ((table["wage"] > 12, False), (table["wage"] > 10, True)):
        (warning,) = followups.decompose(result, ~b, b).attrs["warnings"]
        swapped = " ".join(followups.decompose(result, b, ~b).attrs["warnings"])
        assert ("Swap" in warning) == ("target itself" not in swapped) == helps


def test_a_report_carries_a_comparison(tmp_path):
    table = workers()
    result, women = explain(table, "wage", COLUMNS, **TINY), table["gender"] == "female"
    frame = followups.decompose(result, ~women, women, names=("<men>", "women"))
    result.save(path := tmp_path / "report.html", comparisons=[frame])
    assert "Why &#34;women&#34; differs from &#34;&lt;men&gt;&#34;" in path.read_text()
    assert sides.of_decomposition(frame)["At the same make-up"] in path.read_text()
    with pytest.raises(ShapleyError, match="whole frame"):
        result.save(path, comparisons=[table])
