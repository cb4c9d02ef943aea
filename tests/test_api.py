import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from shapley_core import ShapleyError, explain, read_table
from tests.support import (
    HOUSE_FEATURES,
    MODELS,
    QUICK,
    assert_adds_up,
    by_permutations,
    explain_plainly,
    houses,
    numbers,
)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("target", "outputs"), [("price", 1), ("band", 3), ("garden", 2)])
def test_every_model_takes_every_kind_of_column_and_target(model, target, outputs):
    features = ["area", "district", "built"]
    result = explain(houses(), target, features, model=model, model_options=MODELS[model])
    assert result.values.shape == result.standard_errors.shape == (150, 3, outputs)
    assert (result.exact, result.n_coalitions, result.feature_names) == (True, 8, features)
    assert result.performance.sum() == pytest.approx(result.score)
    assert_adds_up(result)
    if outputs > 1:
        frequencies = houses()[target].value_counts(normalize=True).sort_index()
        np.testing.assert_allclose(result.base_values, frequencies)
        np.testing.assert_allclose(result.predictions.sum(axis=1), 1)


def test_values_are_the_average_over_orderings_of_separate_runs():
    table = houses()

    def predict(coalition):
        if not coalition:
            return table["price"].mean()
        alone = explain_plainly(table, "price", sorted(coalition), model_options=QUICK, cache=False)
        return alone.predictions[:, 0]

    result = explain_plainly(table, "price", HOUSE_FEATURES, model_options=QUICK)
    expected = by_permutations(HOUSE_FEATURES, predict).T
    np.testing.assert_allclose(result.to_frame(), expected, atol=1e-6)


@pytest.mark.parametrize("model", ["forest", "linear"])
def test_blank_targets_are_explained_like_new_rows_and_not_trained_on(model):
    table = houses()
    blanked = table.assign(price=table["price"].mask(table.index >= 140))
    within = explain(blanked, "price", HOUSE_FEATURES, model=model)
    apart = explain(
        table[:140], "price", HOUSE_FEATURES, model=model, rows=table[140:][HOUSE_FEATURES]
    )
    np.testing.assert_allclose(within.values[140:], apart.values)
    assert apart.score == pytest.approx(within.score)
    assert list(apart.to_frame().index) == list(range(140, 150))


def test_a_split_explains_only_rows_that_were_not_trained_on():
    table = numbers()
    result = explain(table, "y", model="linear", evaluation="split", test_fraction=0.25)
    test = table.loc[result.data.index]
    train = table.drop(test.index)
    fitted = LinearRegression().fit(train.drop(columns="y"), train["y"])
    assert len(test) == 30
    np.testing.assert_allclose(result.predictions[:, 0], fitted.predict(test.drop(columns="y")))


def test_ids_constants_and_free_text_are_left_out_with_a_reason():
    table = numbers().assign(id=range(120), flag=1, remark=[f"note {n % 100}" for n in range(120)])
    result = explain(table, "y", model="linear")
    assert result.feature_names == ["x0", "x1", "x2", "x3"]
    notes = " ".join(result.notes)
    assert all(words in notes for words in ['"id": it looks like an ID', "constant", "free text"])


def test_a_result_is_frozen_and_leaves_the_table_alone():
    table = houses()
    result = explain(table, "price", HOUSE_FEATURES, model="linear")
    pd.testing.assert_frame_equal(table, houses())
    with pytest.raises(ValueError, match="read-only"):
        result.values[0] = 0


def test_progress_rises_to_the_total():
    heard = []
    explain(numbers(columns=6), "y", model_options=QUICK, progress=lambda *now: heard.append(now))
    assert heard == sorted(heard)
    assert heard[-1] == (64, 64)


NEW_ROW = houses()[:1]
MISTAKES = {
    "only one column": {"frame": houses()[["price"]], "features": None},
    "has no rows": {"frame": houses()[:0]},
    "is constant": {"frame": houses().assign(price=3)},
    "blank in every row": {"frame": houses().assign(price=np.nan)},
    "also among the features": {"features": ["area", "price"]},
    "No features are chosen": {"features": []},
    'Did you mean "price"': {"target": "Prise"},
    'Did you mean "area"': {"features": ["aera"]},
    "more than once": {"features": {"a": ["area"], "b": ["area", "built"]}},
    '"area" has 150 infinite': {"frame": houses().assign(area=np.inf)},
    "150 classes": {"frame": houses().assign(price=[f"p{n}" for n in range(150)])},
    "Regression needs numbers": {"target": "band", "task": "regression"},
    'lack 1 column: "built"': {"rows": NEW_ROW.drop(columns="built")},
    "same type in both": {"rows": NEW_ROW.assign(area="large")},
    'Did you mean "held-out"': {"evaluation": "heldout"},
    "between 0 and 1": {"evaluation": "split", "test_fraction": 20},
    "seed must be": {"seed": -1},
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_is_one_line_that_names_its_cause(message):
    arguments = {"frame": houses(), "target": "price", "features": HOUSE_FEATURES}
    with pytest.raises(ShapleyError, match=message) as raised:
        explain(**{**arguments, **MISTAKES[message]})
    assert "\n" not in str(raised.value)


MISLEADING = {
    '"copy" alone gives the target away': numbers().assign(copy=lambda t: t["y"] * 1000),
    '"x0" + "x2" gives the target away': numbers().assign(y=lambda t: t["x0"] + t["x2"]),
    "no better than guessing the mean": numbers().assign(y=numbers(seed=1)["y"]),
    "Too few rows": numbers(20),
    'class "rare"': numbers().assign(y=lambda t: ["rare", *np.where(t["y"][1:] > 0, "a", "b")]),
}


@pytest.mark.parametrize("words", MISLEADING)
def test_what_would_mislead_is_said(words):
    table = MISLEADING[words]
    assert words in " ".join(
        explain(table, "y", table.columns.drop("y"), model_options=QUICK).warnings
    )


def test_a_constant_chosen_by_hand_is_pointed_out():
    result = explain(
        numbers().assign(one=1, none=np.nan), "y", ["x0", "one", "none"], model="linear"
    )
    assert 'learnt from "one", "none"' in result.warnings[0]


def test_an_ordinary_table_raises_no_alarm():
    assert explain(houses(), "price", HOUSE_FEATURES).warnings == []


def test_the_bike_table_is_known_to_leak(real_table):
    result = explain(read_table(real_table("bike_day.csv")), "cnt", model="linear")
    assert '"casual" + "registered"' in result.notes[1]
