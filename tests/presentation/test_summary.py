"""What happened in each driver's levels, the one ranking, and the priorities of a survey."""

import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from shapley_core import ShapleyError, explain, followups, plots, read_table
from shapley_core.data.likely_units import likely_exposure
from shapley_core.data.ratings import ratings_in
from shapley_core.export.report import report
from shapley_core.export.summary import drivers_html
from shapley_core.followups.assessment import verdicts
from shapley_core.plots.narrow import narrowed
from shapley_core.presentation.priorities import Priorities
from tests.pages.session import text_of
from tests.support import HOUSE_FEATURES, houses, numbers, policies, survey

LINEAR = {"model": "linear", "cache": False}
WORDS = dict(enumerate(["Very poor", "Poor", "Fair", "Good", "Excellent"], 1))
ITEMS = ["speed", "staff", "price", "decor", "parking", "music"]


def sentence(result, feature):
    return followups.drivers(result).loc[feature, "sentence"]


def priorities(table, **settings):
    verdicts(result := explain(table, "overall", **LINEAR | settings))
    return Priorities.of(result, 0)


def test_telco_leads_with_the_actual_churn_of_each_contract(real_table):
    table = read_table(real_table("Telco-Customer-Churn.csv"))
    result = explain(table, "Churn", ["Contract", "OnlineSecurity"], model="smooth")
    assert sentence(result, "Contract").startswith(
        "Churn is Yes in 43% of the 3,875 rows where Contract is Month-to-month, against 2.8% of "
        "the 1,695 where it is Two year. That is a gap of +40 points, "
    )
    assert re.search(r"One year\s+11%\s+1,473 rows", text_of(drivers_html(result, 1)))


def test_percentages_lead_with_geometric_means_and_a_rate_with_its_totals():
    table = policies(400)
    city = table[(table["town"] == "city") & (table["holders"] > 0)]
    rate = 100 * city["claims"].sum() / city["holders"].sum()
    assert sentence(explain(table, "claims", ["town"], per="holders", **LINEAR), "town").startswith(
        f"claims per 100 holders comes to {rate:.2f} in the {len(city)} rows where town is city"
    )
    costs = table["cost"][table["town"] == "city"]
    result = explain(table, "cost", ["town", "age"], scale="log", **LINEAR)
    typical = np.exp(np.log(costs).mean())
    assert sentence(result, "town").startswith(
        f"cost is typically {typical:,.0f} in the {len(costs)}"
    )
    assert not re.search(r"% or −", text_of(report(result).partition("<script>")[0]))


def test_rows_without_a_target_are_not_counted_and_a_file_without_any_speaks_of_predictions():
    table = houses(300).assign(price=lambda t: t["price"].mask(t.index % 3 == 0))
    known = table[table["garden"]]["price"].dropna()
    result = explain(table, "price", HOUSE_FEATURES, **LINEAR)
    assert f"{known.mean():,.0f} in the {len(known)} rows where" in sentence(result, "garden")
    assert "in the 200 rows where it is known" in drivers_html(result, 0)
    rows = houses(90, seed=1)[HOUSE_FEATURES]
    result = explain(table, "price", HOUSE_FEATURES, rows=rows, **LINEAR)
    mean = result.predictions[rows["garden"], 0].mean()
    assert sentence(result, "garden").startswith(f"The predicted price averages {mean:,.0f} in the")


def test_a_gap_that_belongs_to_another_column_names_it():
    table = numbers(1_000, 2).assign(x1=lambda t: t["x0"] + t["x1"] > 0)
    table["y"] = 5 * table["x0"] - table["x1"]
    said = sentence(explain(table, "y", order=["x0"], **LINEAR), "x1")
    assert re.search(
        r"gap of \+.*above all x0, and this column is credited with the opposite: −", said
    )


def test_a_thin_level_is_quoted_only_where_it_is_far_out():
    random = np.random.default_rng(0)
    shop, noise = np.repeat(["low", "high", "tiny"], [300, 300, 6]), random.normal(0, 2, 606)
    for extra, quoted in ((0.5, "high"), (9, "tiny")):
        y = 2 * (shop != "low") + np.where(shop == "tiny", extra, noise)
        said = sentence(explain(pd.DataFrame({"shop": shop, "y": y}), "y", **LINEAR), "shop")
        assert f"where shop is {quoted}, against" in said


@pytest.mark.parametrize("settings", [{}, {"controls": ["x1"]}, {"features": ["x0", "x1"]}])
@pytest.mark.parametrize("columns", [9, 23])
def test_the_pages_shares_fall_and_add_up_to_a_hundred(columns, settings):
    result = explain(numbers(300, columns), "y", **LINEAR | settings)
    page = drivers_html(result, 0)
    closed = re.sub(r"<ul>.*?</ul>", "", page, flags=re.DOTALL)
    opened = re.sub(r"<summary>.*?</summary>", "", page, flags=re.DOTALL)
    for view in (closed, opened):
        shares = list(map(float, re.findall(r'class="share">([\d.]+)%', view)))
        assert sum(shares) == pytest.approx(100)
    drivers = 100 * followups.drivers(result)["share"][:5]
    assert shares[: len(drivers)] == pytest.approx(drivers.tolist(), abs=1)
    assert not re.search(r"and \d+ more|adds most", page)
    assert set(re.findall(r"\bx\d+", text_of(page))) == set(result.request.settings.columns)


@pytest.mark.parametrize("in_words", [False, True])
def test_the_items_to_fix_first_matter_and_are_rated_low(in_words):
    table = survey()
    asked = table.assign(**{name: table[name].map(WORDS) for name in ITEMS if in_words})
    found = priorities(asked)
    assert found.headline == "Fix first: speed and price"
    assert {item.feature: item.rating for item in found.items} == pytest.approx(
        table[ITEMS].mean().to_dict()
    )
    alike = (table[ITEMS].nunique(axis=1) == 1).sum()
    assert found.of_alike.startswith(f"{alike} of 400 people ({alike / 400:.1%}) gave one answer")
    assert ('"Excellent"' if in_words else "5") + " to be the best" in found.reason


def test_ratings_are_weighted_and_an_item_worded_the_other_way_is_turned_round():
    table = survey().assign(staff=lambda t: 6 - t["staff"], w=np.arange(400) % 3 + 1)
    found = priorities(table, weights="w")
    (turned,) = [item for item in found.items if item.is_reversed]
    assert turned.rating == pytest.approx(6 - np.average(table["staff"], weights=table["w"]))
    assert found.advice(turned) == "keep it up"
    assert "except for staff" in found.reason


def test_the_chart_has_the_rankings_shares_and_drops_its_labels_on_a_phone():
    table = survey().rename(columns={name: f"Rate us? - {name}" for name in ITEMS})
    result = explain(table, "overall", **LINEAR)
    shares = followups.drivers(result)["share"]
    dots, labels = (figure := plots.priorities(result)).data
    assert list(dots.y[: len(shares)]) == pytest.approx(shares.tolist())
    assert sorted(labels.text) == sorted(ITEMS)
    assert narrowed(figure, 360).data[1].visible is False
    assert "Fix first: speed and price" in report(result)


def test_counts_and_a_few_ratings_among_other_columns_make_no_survey():
    names = dict(zip(ITEMS, ["bedrooms", "floors", "n_cars", "region", "a", "b"], strict=True))
    assert ratings_in(survey().rename(columns=names)) is None
    answers = survey()[ITEMS].map(lambda answer: ["Yes", "No", "Maybe"][int(answer) % 3])
    assert ratings_in(answers.astype(pd.CategoricalDtype(["Yes", "No", "Maybe"], True))) is None
    table = survey().join(numbers(400, 7).drop(columns="y"))
    with pytest.raises(ShapleyError, match="at least half"):
        plots.priorities(explain(table, "overall", **LINEAR))


def test_no_rate_of_one_rating_per_another_is_offered():
    random = np.random.default_rng(0)
    mood = random.uniform(0.5, 5.5, (500, 1))
    table = pd.DataFrame(mood + random.normal(0, 0.3, (500, 3)), columns=list("abc"))
    table = table.round().clip(1, 5).assign(total=lambda t: t.sum(axis=1) * 7)
    for pair in combinations("abc", 2):
        assert likely_exposure(table[list(pair)], pair[0]) is None
    assert likely_exposure(table, "total") is None
    assert likely_exposure(table[["a", "total"]].set_axis(["years", "n"], axis=1), "n") == "years"
