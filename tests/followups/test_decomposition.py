"""Why two sides differ, against Oaxaca-Blinder by scikit-learn and against planted truths."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from shapley_core import ShapleyError, explain, followups, plots
from shapley_core.presentation import Condition, RowFilter, sides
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
    assert float(re.search(r"± ([\d.]+)", lines["Actual"])[1]) > 2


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
    (second, first, gap), (make_up,), (rest,) = map(amounts_in, lines.values())
    assert (first, second, rest) == (start, end, last)
    assert [end - start, make_up + rest, sum(bars) + rest] == pytest.approx([gap] * 3)
    assert last == pytest.approx(
        frame["amount"].iloc[-1] * (100 if target == "rich" else 1), rel=0.02
    )


def test_the_models_error_compares_the_same_rows_and_its_bars_have_no_ranges():
    table = workers().assign(noise=numbers(400)["x0"])
    women = table["gender"] == "female"
    table["wage"] = table["wage"].mask(women & table["job"].isin(["c", "a"]) & (table.index > 40))
    result = followups.with_verdicts(explain(table, "wage", [*COLUMNS, "noise"], model="linear"))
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
