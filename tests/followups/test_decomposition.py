"""Why two sides differ, against Oaxaca-Blinder by scikit-learn and against planted truths."""

import re
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from shapley_core import ShapleyError, explain, followups, plots
from shapley_core.followups.assessment import verdicts
from shapley_core.presentation import findings, sides
from shapley_core.presentation.row_filter import Condition, RowFilter
from shapley_core.presentation.side_choice import SideChoice
from shapley_core.presentation.sides import COMBINED, SAME_MAKE_UP
from tests.support import numbers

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


def oaxaca_blinder(table, b, columns, weights):
    """The detailed decomposition: by column, the move of its terms times their slopes."""
    terms = pd.concat(
        {name: pd.get_dummies(table[[name]], dtype=float) for name in columns}, axis=1
    )
    fit = LinearRegression().fit(terms[~b].to_numpy(), table["wage"][~b], weights[~b])
    first, second = (np.average(terms[s], axis=0, weights=weights[s]) for s in (~b, b))
    return pd.Series((second - first) * fit.coef_, terms.columns).groupby(level=0, sort=False).sum()


def one_rule(kind, rows=3_000, seed=1):
    """Both sides follow the same rule, which is no sum. The second has other sizes and ages."""
    random, second = np.random.default_rng(seed), np.arange(rows) % 2 == 1
    size, age, idle, error = random.normal(size=(4, rows)) + np.outer([0.8, 0.6, 0, 0], second)
    store = np.clip(np.round(120 + 45 * (size - 0.4)), 0, 239).astype(int)
    targets = {
        "multiplies": np.exp(0.7 * size + 0.5 * age + 0.1 * error),
        "product": 2 * size * age + error / 2,
        "yes/no": 2 * (size + age) + error > 3,
        "stores": store / 45 + np.random.default_rng(0).normal(size=240)[store] + error / 2,
    }
    size = store.astype(str) if kind == "stores" else size
    return pd.DataFrame({"size": size, "age": age, "idle": idle, "y": targets[kind]}), second


def amounts_in(text):
    return [
        float(number.replace("−", "-").replace(",", ""))
        for number in re.findall(r"(?<!± )(?<![\d.,])[+−]?\d[\d,]*(?:\.\d+)?", text)
    ]


@pytest.mark.parametrize("weights", [None, "w"])
def test_least_squares_gives_the_detailed_oaxaca_blinder_decomposition(weights):
    table = workers()
    women, w = table["gender"] == "female", table["w"] if weights else np.ones(400)
    found = by_gender(table, model="linear", weights=weights)
    assert list(found) == ["amount", "low", "high"]
    assert list(found.index) == [*COLUMNS[1:], SAME_MAKE_UP]
    expected = oaxaca_blinder(table, women, COLUMNS[1:], w)
    np.testing.assert_allclose(found["amount"].iloc[:-1], expected, rtol=1e-6)
    first, second = (np.average(table["wage"][s], weights=w[s]) for s in (~women, women))
    assert found["amount"].sum() == pytest.approx(second - first)


def test_controls_and_groups_get_the_sum_of_their_columns():
    table = workers()
    found = by_gender(table, {"work": ["job", "years"]}, model="linear", controls=["age"])
    job, years, age = oaxaca_blinder(table, table["gender"] == "female", COLUMNS[1:], np.ones(400))
    np.testing.assert_allclose(found["amount"].iloc[:-1], [age, job + years], rtol=1e-6)


def test_a_column_that_did_not_move_gets_no_credit():
    before = workers().assign(price=lambda t: t["years"] / 10 + numbers(400)["x0"])
    before["wage"] += 2 * before["price"]
    after = before.assign(price=before["price"] + 0.5, wage=before["wage"] + 1)
    found = followups.decompose(explain(before, "wage", ["years", "price"], rows=after, **TINY))
    assert found.loc["years", "amount"] == pytest.approx(0, abs=1e-9)
    assert found.loc["price", "low"] < 1 < found.loc["price", "high"]
    assert "largest part is from price" in sides.of_decomposition(found)["Different make-up"]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["multiplies", "product", "yes/no", "stores"])
def test_one_rule_on_both_sides_leaves_no_remainder(kind):
    table, second = one_rule(kind)
    found = followups.decompose(explain(table, "y", list(table)[:3], **TINY), ~second, second)
    (rest, low, high), gap = found.iloc[-1], found["amount"].sum()
    assert list(found.index[-2:]) == [COMBINED, SAME_MAKE_UP]
    assert low < 0 < high
    assert abs(rest) < abs(gap) / 8


def test_rows_of_a_new_level_are_put_down_to_its_column():
    before = workers()
    opened = workers(100, seed=1).assign(job="new", wage=lambda t: t["wage"] + 20)
    result = explain(before, "wage", COLUMNS, rows=pd.concat([before, opened]), **TINY)
    amounts = followups.decompose(result)["amount"]
    assert amounts[SAME_MAKE_UP] == pytest.approx(0, abs=0.02)
    assert amounts["job"] == pytest.approx(amounts.sum(), rel=0.05)


@pytest.mark.parametrize(
    "settings", [{}, {"scale": "log"}, {"weights": "w"}, {"per": "w"}], ids=str
)
def test_totals_split_into_the_number_of_rows_their_make_up_and_the_rest(settings):
    table = workers(600).query("gender == 'female' or index < 300")
    women, result = table["gender"] == "female", explain(table, "wage", COLUMNS, **settings, **TINY)
    found = followups.decompose(result, ~women, women, total=True)
    sums = (table["wage"] * (table["w"] if "weights" in settings else 1)).groupby(women).sum()
    sizes = (table["w"] ** ("w" in settings.values())).groupby(women).sum()
    assert found.attrs["means"] == pytest.approx(list(sums))
    assert found.index[0] == "number of rows"
    assert found["amount"].iloc[0] == pytest.approx(sums[False] * (sizes[True] / sizes[False] - 1))
    assert found["amount"].sum() == pytest.approx(sums[True] - sums[False])
    if "scale" not in settings:
        averages = followups.decompose(result, ~women, women)
        np.testing.assert_allclose(found.iloc[1:], sizes[True] * averages)
    lines, bars = sides.of_decomposition(found), plots.decomposition(found).data[0].text
    second, first, gap, growth = amounts_in(lines.pop("The gap"))
    assert (first, second) == pytest.approx(list(sums), abs=0.5)
    assert growth == pytest.approx(100 * gap / first, rel=0.05)
    for texts in (lines.values(), bars):
        assert sum(amounts_in(text)[0] for text in texts) == pytest.approx(gap)


def test_a_fall_in_the_mean_says_so_if_the_total_rose():
    before, after = workers(), workers(600, seed=1).assign(wage=lambda t: t["wage"] - 2)
    result = explain(before, "wage", COLUMNS, rows=after, model="linear")
    (warning,) = followups.decompose(result).attrs["warnings"]
    assert f"other way, by {after['wage'].sum() / before['wage'].sum() - 1:+.0%}" in warning
    assert not followups.decompose(result, total=True).attrs["warnings"]


def test_totals_are_refused_where_nothing_adds_up():
    table = workers()
    with pytest.raises(ShapleyError, match="Totals need a quantity"):
        followups.decompose(
            explain(table, "job", ["age"], **TINY), table.age < 30, table.age > 30, total=True
        )
    later = explain(table, "wage", ["age"], weights="w", rows=table.drop(columns="w"), **TINY)
    with pytest.raises(ShapleyError, match="in both files"):
        followups.decompose(later, total=True)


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
    found = followups.decompose(result, *SideChoice(these).masks(result, table))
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
    assert list(found.index) == ["who", "job", COMBINED, SAME_MAKE_UP]
    assert '"gender", "title", "age"' in sides.of_method(found)
    result, middle = explain(table, "wage", COLUMNS, **TINY), table["age"].between(30, 40)
    assert followups.decompose(result, ~middle, middle).attrs["left_out"] == ["age"]
    nothing = by_gender(table, ["gender"])
    assert list(nothing.index) == [SAME_MAKE_UP]
    assert len(plots.decomposition(nothing).data[0].x) == 1


def test_a_condition_that_both_sides_have_does_not_define_them():
    result, older = explain(workers(), "wage", COLUMNS, **TINY), Condition("age", low=30.0)
    these, those = (RowFilter((older, Condition("gender", (g,)))) for g in ("female", "male"))
    assert SideChoice(these, those).defining_columns(result) == ["gender"]


def women_get(column, more):
    return {column: lambda t: t[column] + more * (t["gender"] == "female")}


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({}, None),
        (women_get("age", -16), "The sides overlap poorly"),
        ({"job": lambda t: (t.index % 330).astype(str)}, "commonest of the 330 values"),
    ],
)
def test_doubtful_comparisons_are_warned_of(changes, words):
    warnings = by_gender(workers(1_200).assign(**changes), ["job", "age"]).attrs["warnings"]
    assert any(words in warning for warning in warnings) if words else not warnings


def test_sides_that_hardly_overlap_get_a_message_and_no_number():
    with pytest.raises(ShapleyError, match=r'hardly overlap: \d+% of "women" .* "years" beyond'):
        by_gender(workers().assign(**women_get("years", 28)), ["job", "years"])
    table = numbers(600, 9)
    table.iloc[300:, :9] += 2.8
    with pytest.raises(ShapleyError, match="next to no rows like them"):
        followups.decompose(
            explain(table, "y", model="linear"), table.index < 300, table.index >= 300
        )


def test_a_new_price_list_is_left_out_with_its_reason():
    table = workers().assign(fee=lambda t: t["age"] + t["w"] / 9).assign(**women_get("fee", 8))
    found = by_gender(table, [*COLUMNS, "fee"])
    assert found.attrs["left_out"] == ["gender", "fee"]
    assert found.attrs["warnings"][0].startswith('"fee" moved, but has no bar')
    np.testing.assert_allclose(found, by_gender(table))


def test_two_periods_have_ranges_even_if_each_is_one_moment():
    table = workers(600).assign(day=np.arange(600), month=np.arange(600) // 100)
    for time in ("day", "month"):
        result = explain(table, "wage", COLUMNS, time=time, **TINY)
        frame = followups.decompose(result, table["month"] == 4, table["month"] == 5)
        assert (frame["low"] < frame["high"]).all()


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
    (second, first, gap), (make_up, *_), (rest,) = map(amounts_in, without_ranges)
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
    with pytest.raises(ShapleyError, match="Give both sides"):
        followups.decompose(result)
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
        with pytest.raises(ShapleyError, match="The target itself") as error:
            followups.decompose(result, ~b, b)
        assert ("Swap" in str(error.value)) == helps
    assert followups.decompose(result, b, ~b)["amount"].sum() < 0


def test_a_report_carries_a_comparison(tmp_path):
    table = workers()
    result, women = explain(table, "wage", COLUMNS, **TINY), table["gender"] == "female"
    frame = followups.decompose(result, ~women, women, names=("<men>", "women"))
    result.save(
        path := tmp_path / "report.html",
        comparisons=[frame, followups.subgroups(result, ~women, women)],
    )
    assert "Why &#34;women&#34; differs from &#34;&lt;men&gt;&#34;" in path.read_text()
    assert sides.of_decomposition(frame)["At the same make-up"] in path.read_text()
    assert "It is alike everywhere" in path.read_text()
    with pytest.raises(ShapleyError, match="whole frame"):
        result.save(path, comparisons=[table])


def accounts(rows=2_000):
    """The second side has stayed longer, and so has paid more in all."""
    random, second = np.random.default_rng(0), np.arange(rows) % 2 == 1
    table = pd.DataFrame(random.normal(size=(rows, 5)) + 0.5 * second[:, None], columns=[*"abcde"])
    return table.assign(y=random.normal(size=rows)), second, random.normal(0, 0.2, (3, rows))


@pytest.mark.parametrize("model", ["linear", "smooth"])
def test_parts_that_offset_each_other_are_taken_as_one(model, tmp_path):
    table, b, noise = accounts()
    table["paid"] = table["a"] + noise[0]
    table["y"] += 3 * table["a"] - 5 * table["paid"] + table["b"]
    result = explain(table, "y", ["a", "b", "paid"], model=model)
    frame = followups.decompose(result, ~b, b)
    (joint,) = frame.attrs["joint_parts"]
    assert joint["amount"] == pytest.approx(frame["amount"][["a", "paid"]].sum())
    assert abs(joint["amount"] + 1) < joint["margin"]
    grouped = explain(table, "y", {"both": ["a", "paid"], "b": ["b"]}, model=model)
    amount, _, high = followups.decompose(grouped, ~b, b).loc["both"]
    assert joint["margin"] == pytest.approx(high - amount)
    words = sides.of_decomposition(frame)["Different make-up"]
    assert "The largest part is from paid and a, taken as one: −" in words
    assert "offset each other" in words
    assert frame.attrs["labels"]["a"].endswith("(read\xa0with\xa0paid)")
    assert "(read" not in frame.attrs["labels"]["b"]
    totals = followups.decompose(result, ~b, b, total=True).attrs["joint_parts"]
    assert totals[0]["margin"] == pytest.approx(b.sum() * joint["margin"])
    for ending in ("xlsx", "pptx") if model == "linear" else ():
        result.save(path := tmp_path / f"findings.{ending}", comparisons=frame)
        with ZipFile(path) as archive:
            assert any(b"offset each other" in archive.read(name) for name in archive.namelist())


@pytest.mark.parametrize("kind", ["a total", "near copies", "unrelated"])
def test_a_total_goes_with_its_terms_and_a_column_with_its_copies(kind):
    table, b, noise = accounts()
    if kind == "a total":
        table["a"] = table[[*"bcd"]].sum(axis=1) + noise[0]
    if kind == "near copies":
        table[[*"bcd"]] = table[["a"]].to_numpy() + noise.T
    table["y"] += table[[*"abcde"]].sum(axis=1)
    frame = followups.decompose(explain(table, "y", model="linear"), ~b, b)
    found = [sorted(part["features"]) for part in frame.attrs["joint_parts"]]
    assert found == ([] if kind == "unrelated" else [[*"abcd"]])
    assert "offset" not in sides.of_decomposition(frame)["Different make-up"]


def test_a_largest_part_that_goes_against_the_make_up_says_so():
    table, b, _ = accounts()
    table["y"] += 2 * table[[*"bcde"]].sum(axis=1) - 3 * table["a"]
    frame = followups.decompose(explain(table, "y", model="linear"), ~b, b)
    assert (
        "goes the other way, and is from a:" in sides.of_decomposition(frame)["Different make-up"]
    )


@pytest.mark.parametrize("shares_fate", [True, False])
def test_a_side_without_events_counts_its_groups_if_those_share_their_fate(shares_fate):
    rows = np.arange(1_050)
    group, b = rows // 5, rows >= 1_000
    table = numbers(len(rows), 1).assign(
        y=((group if shares_fate else rows) % 9 == 0) & ~b, id=group
    )
    result = explain(table, "y", ["x0"], model="smooth", hold_out_by="id")
    frame, gap = followups.decompose(result, ~b, b), followups.gap(result, ~b, b)
    counts = np.array([1_000, 50]) / (5 if shares_fate else 1)
    chances = (table.groupby(b)["y"].mean().to_numpy() * counts + 1) / (counts + 2)
    high = np.diff(chances)[0] + 1.96 * np.sqrt(chances @ ((1 - chances) / (counts + 2)))
    about = frame.attrs
    ends = frame["high"].iloc[-1], frame["amount"].sum() + about["gap_shift"] + about["gap_margin"]
    assert ends == pytest.approx([high] * 2, abs=0.01)
    lines = sides.of_gap(gap, 1)
    assert amounts_in(lines["Actual"])[-1] == pytest.approx(100 * high, abs=1)
    assert ("misjudges" in lines["The model's error"]) != shares_fate
