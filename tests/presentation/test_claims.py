"""Each claim of cause, certainty or direction, on a table where it would be false."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from shapley_core import explain, followups, plots
from shapley_core.export.summary import drivers_html
from shapley_core.followups.assessment import assess, verdicts
from shapley_core.followups.permutations import COPIES, tail_p_value
from shapley_core.followups.reversals import checked_drivers, reversal_of
from shapley_core.followups.rows import drift_of
from shapley_core.presentation import coalitions, comparison, findings, numbers
from shapley_core.presentation.model_quality import headline
from shapley_core.presentation.ranked_rows import list_table, ranked
from tests.support import QUICK

LINEAR = {"model": "linear", "cache": False}
FOREST = {"model_options": QUICK, "cache": False}


def normal(rows, names="a b c e", seed=0):
    names = names.split()
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, len(names))), columns=names)


def run(table, formula, features, **settings):
    return explain(
        table.assign(y=table.eval(formula)), "y", features.split(), **(settings or LINEAR)
    )


def stones():
    """Large stones have a poor colour, which lowers the price of a stone of the same size."""
    table = normal(1_500)
    return table.assign(size=table["a"], poor=table["a"] + 0.7 * table["b"] > 0)


@pytest.fixture(scope="module")
def drifting():
    table = normal(300).assign(day=range(300), year=np.arange(300) // 150)
    return run(table, "a + 6 * year + day / 50 + 0.3 * e", "a b year", time="day", **LINEAR)


def working_of(result, row, name):
    terms = followups.contributions(result, row, name)
    return coalitions.of_contributions(result, row, 0, terms, drift_of(result, row, 0))


def comparison_of(result):
    return comparison.of_comparison(result, followups.fixed_model_values(result), 0)


@pytest.mark.slow
@pytest.mark.parametrize("settings", [LINEAR, FOREST])
def test_a_driver_that_stands_in_for_another_gives_both_directions(settings):
    result = run(stones(), "5 * size - poor + 0.5 * e", "c size poor", **settings)
    found = followups.drivers(result)
    assert found["reverses"].to_dict() == {"size": False, "poor": True}
    said, _, held = found.loc["poor", "sentence"].partition(" goes with about −")
    assert re.match(r"y averages [\d.]+ in the \d+ rows where poor is True", said)
    assert "above all size" in said
    assert float(held.removesuffix(" against poor = False.")) == pytest.approx(1, abs=0.15)
    assert "it is the reverse" in drivers_html(result, 0)


@pytest.mark.slow
@pytest.mark.parametrize("formula", ["a + 0.1 * c + e", "5 * size + e", "size ** 3 + poor + e"])
def test_independent_columns_and_plain_stand_ins_do_not_reverse(formula):
    drivers = checked_drivers(run(stones(), formula, "size poor c"), 0)
    assert [driver.reversal for driver in drivers] == [""] * 3


def test_a_level_that_only_looks_best_reverses_though_the_worst_is_worst():
    random = np.random.default_rng(0)
    grade = random.choice(["broken", "cloudy", "clear"], 1_500)
    size = random.normal(size=1_500) + 1.5 * (grade == "cloudy")
    own = pd.Series(grade).map({"broken": -6, "cloudy": -1, "clear": 0})
    table = pd.DataFrame({"size": size, "grade": grade, "own": own, "e": random.normal(size=1_500)})
    result = run(table, "4 * size + own + 0.5 * e", "size grade", **LINEAR)
    sentence = followups.drivers(result).loc["grade", "sentence"]
    assert re.match(r"y averages .* grade is cloudy, against −.* it is broken", sentence)
    held = re.search(
        r"reverse: grade = cloudy goes with about −(.*) against grade = clear", sentence
    )
    assert float(held[1]) == pytest.approx(1, abs=0.1)


def test_blank_rows_are_not_counted_as_a_value_that_is_not_shown():
    table = pd.DataFrame({"stars": [*[1, 2, 3, 4, 5] * 40, None, None]})
    table["y"] = table["stars"].fillna(3) + np.arange(202) % 7 / 7
    html = drivers_html(explain(table, "y", ["stars"], **LINEAR), 0)
    assert "<p>Not shown: 2 rows where it is missing.</p>" in html


def test_a_reversal_of_the_whole_table_is_not_claimed_for_a_segment_without_it():
    table = stones().assign(rough=lambda t: t["c"] > 0.8)
    result = run(table, "5 * size + poor * (3 * rough - 2) + 0.5 * e", "size poor rough", **FOREST)
    assert reversal_of(result, 1, 0)
    assert not reversal_of(result.subset(table["rough"]), 1, 0)


def test_bands_end_where_the_effect_does():
    table = normal(1_000).assign(age=np.random.default_rng(0).integers(1, 80, 1_000))
    result = run(table, "20 * (age <= 6) + a + e", "age a", **FOREST)
    young = result.data["y"][table["age"] <= 6]
    sentence = followups.drivers(result).loc["age", "sentence"]
    assert f"{young.mean():.1f} in the {len(young)} rows where age is up to 6, against" in sentence


def test_a_fast_wave_is_not_said_to_depend_on_other_columns_or_to_rise():
    table = pd.DataFrame({"x": np.arange(2_000) % 100, "e": normal(2_000)["e"]})
    found = followups.drivers(run(table, "3 * (x % 4 < 2) + 0.1 * e", "x", **FOREST)).loc["x"]
    assert found["direction"] == "mixed"
    assert "no simple pattern" in found["sentence"]


@pytest.mark.slow
def test_the_luckiest_of_many_columns_of_noise_is_no_driver():
    table, names = normal(200, "e", seed=1), [f"x{n}" for n in range(30)]
    table[names] = normal(200, " ".join(names))
    table["x0"] -= (table["x0"].corr(table["e"]) - 0.2) * table["e"] / table["e"].std()
    assert 0.002 < stats.pearsonr(table["x0"], table["e"]).pvalue < 0.01
    assert list(followups.drivers(run(table, "e", "x0 x1")).index) == ["x0"]
    assert followups.drivers(run(table, "e", " ".join(names), budget=200, **LINEAR)).empty


def test_a_fitted_tail_gives_chances_far_below_one_in_the_number_of_copies():
    random = np.random.default_rng(0)
    draws = (random.chisquare([[1], [5]], (2, 1 + COPIES)) for _ in range(6_000))
    assert 0.0003 < np.mean([tail_p_value(each) < 0.002 for each in draws]) < 0.004


def test_noise_does_not_become_real_by_following_a_trend():
    table = normal(2_000).assign(day=range(2_000))
    assert not verdicts(run(table, "day + e", "a b", time="day", **LINEAR)).any()


def test_where_nothing_predicts_no_set_will_do_and_nothing_leads_or_combines():
    assess(result := run(normal(200, "a b c d e"), "e", "a b c d", **FOREST))
    assert findings.of_subsets(result).startswith("No feature is shown to predict y")
    assert [trace.name for trace in plots.best_subsets(result).data] == [None]
    assert findings.of_leaders(result) == ""
    assert findings.of_overlap(result).startswith("No pair")
    assert "4 columns not shown to matter" in drivers_html(result, 0)
    assert result.score_warnings[0].startswith("The model does no better than guessing")


def test_a_small_but_certain_gain_is_not_called_no_better_than_guessing():
    (warning,) = run(normal(20_000), "0.1 * a + e", "a").score_warnings
    assert warning.startswith("The model does hardly better than guessing the mean (R² 0.01)")


def test_the_columns_to_drop_are_named_and_an_estimate_speaks_only_of_sets_it_tried():
    assert 'You can drop "c".' in findings.of_subsets(run(normal(200), "a + b + e", "a b c"))
    table = normal(300, "a b c d f g")
    sampled = run(table, "a + b + c + d + f + g", "a b c d f g", budget=30, **FOREST)
    assert "that was tried" in findings.of_subsets(sampled)


def test_the_leaders_never_include_noise():
    assess(result := run(normal(80, "a b c d e"), "0.55 * a + e", "a b c d"))
    assert result.real.tolist() == [True, False, False, False]
    assert (followups.intervals(result)["best_rank"] == 1).sum() > 1
    assert findings.of_leaders(result) == (
        '"a" adds most to the score in these rows, but might not in another sample.'
    )


def test_useless_controls_are_not_said_to_beat_noise():
    verdicts(result := run(normal(200), "a + e", "a", controls=["b"], **LINEAR))
    assert "Apart from the controls, every feature" in findings.of_importance(result, 0)


def test_only_related_columns_are_called_stand_ins():
    table = normal(400, seed=3).assign(near=lambda t: t["a"] + 0.3 * t["c"])
    assert "stand in" not in findings.of_overlap(run(table, "a + b", "a b", **FOREST))
    assert findings.of_overlap(run(table, "a + b + e", "a b near")).startswith("a and near stand")


def test_drift_does_not_make_partners():
    table = normal(600).assign(day=range(600))
    result = run(table, "a + b + e + day / 150", "a b", time="day", **LINEAR)
    assert result.scores.interactions[0, 1] > 0.1
    assert findings.of_overlap(result).startswith("No pair")


def test_a_step_that_is_drift_is_not_the_features_own(drifting):
    sentence = working_of(drifting, 0, "year")
    assert sentence.startswith("year itself adds next to nothing")
    drift = drifting.request.table["y"][:50].mean() - drifting.base_values[0]
    assert f"{numbers.signed(drift)} of that is drift" in sentence


def test_an_effect_that_another_column_switches_off_has_no_stand_in():
    table = normal(600).assign(on=lambda t: t["b"] > -0.5)
    result = run(table, "3 * a * on", "a on", **FOREST)
    sentence = working_of(result, int(table["a"].mask(table["on"]).argmax()), "a")
    assert sentence.endswith("little is left once the others are known.")


def test_a_comparison_over_time_names_the_base_values(drifting):
    sentence, whole = comparison_of(drifting), drifting.request.table["y"].mean()
    assert f"{drifting.base_values[0]:.2f} with retraining and {whole:.2f} with SHAP" in sentence
    assert "later ones too" in sentence


def test_a_comparison_blames_controls_or_stand_ins_only_where_credit_moves():
    table = normal(500).assign(near=lambda t: t["a"] + 0.4 * t["c"])
    assert "shares it between stand-ins" in comparison_of(run(table, "a + b", "a b near"))
    assert "controls are credited first" in comparison_of(
        run(table, "a + b", "a b", controls=["near"], **LINEAR)
    )
    unrelated = comparison_of(run(table, "a * b", "a b", evaluation="in-sample", **FOREST))
    assert unrelated.endswith("No one cause stands out.")


def test_a_split_speaks_of_its_training_rows_and_not_of_every_row():
    result = run(normal(200), "a + e", "a b", evaluation="split", **FOREST)
    assert "on average in the training rows" in findings.of_row(result, 0, 0)
    fixed = followups.fixed_model_values(result, 0)
    other = replace(fixed, predictions=fixed.predictions + 1)
    assert "learnt from" not in comparison.of_fixed_prediction(result, 0, other, 0)


def test_changes_that_cancel_are_not_said_to_go_unseen():
    result = run(normal(100), "a + b + e", "a b")
    assert findings.of_change(result, 0, result.of_rows(np.array([0])), 0) == (
        f"The same models still predict {numbers.figure(result.predictions[0, 0])}."
    )


def test_a_score_short_of_perfect_is_not_rounded_to_it():
    assert headline(run(normal(100), "a + 0.03 * e", "a"), 0) == ("held-out R²", "0.999")


@pytest.mark.parametrize(
    ("event", "other"), [("left", "stayed"), ("bad", "good"), ("fraud", "not fraud")]
)
@pytest.mark.parametrize("cut", [-0.1, 1])
def test_pages_open_on_the_event_also_where_it_is_not_the_rarer_class(event, other, cut):
    table = normal(300).assign(y=lambda t: np.where(t["a"] + t["e"] > cut, event, other))
    result = explain(table, "y", ["a"], **LINEAR)
    assert result.output_names[result.usual_class] == event


def test_one_of_several_classes_is_named_with_its_auc_and_a_wrong_row_with_its_prediction():
    table = normal(300).assign(
        y=lambda t: pd.cut(t["a"] + t["e"], [-9, -1, 1, 9], labels=list("xyz")).astype(str)
    )
    result = explain(table, "y", ["a"], **LINEAR)
    assert headline(result, 2)[0] == "held-out AUC for z"
    rows = ranked(result, 2, "wrong")
    listed = list_table(result, 2, rows)
    assert list(listed["predicted"]) == [
        list("xyz")[at] for at in result.predictions[rows].argmax(1)
    ]
    assert "% chance of z" in listed
