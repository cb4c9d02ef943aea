import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import KFold, cross_val_predict

from shapley_core import explain, followups, plots, read_table
from shapley_core.followups.assessment import assess
from shapley_core.presentation import findings
from shapley_core.theory.intervals import RETRAINING, margins
from tests.support import QUICK, by_permutations, numbers


def test_even_parts_get_students_interval_and_skewed_ones_a_longer_upper_side():
    parts = np.tile([-1.0, 1.0], 10)
    expected = stats.t.ppf(0.975, 19) * stats.sem(parts) * 20
    assert margins(parts[:, None]) == pytest.approx((expected, expected), rel=1e-5)
    skewed = np.array([9.0] * 10 + [-1.0] * 90)
    below, above = margins(skewed[None])
    assert above > 1.2 * below


def test_an_interval_comes_from_each_rows_own_share_of_the_loss():
    table, features = numbers(200, 3), ["x0", "x1", "x2"]
    y, folds = table["y"].to_numpy(), KFold(5, shuffle=True, random_state=0)
    spread = np.square(y - y.mean())

    def gain(coalition):
        if not coalition:
            return np.zeros(200)
        predicted = cross_val_predict(LinearRegression(), table[sorted(coalition)], y, cv=folds)
        return spread - np.square(y - predicted)

    by_row = by_permutations(features, gain) / spread.sum()
    influences = by_row - by_row.sum(axis=1, keepdims=True) * spread / spread.sum()
    below, above = margins(RETRAINING * influences[:, :, None])
    found = followups.intervals(explain(table, "y", model="linear"))
    assert list(found) == ["share", "low", "high", "best_rank", "worst_rank", "real"]
    np.testing.assert_allclose(found["low"], by_row.sum(axis=1) - below)
    np.testing.assert_allclose(found["high"], by_row.sum(axis=1) + above)


@pytest.mark.slow
def test_intervals_cover_the_share_that_other_samples_give():
    found = pd.concat(
        explain(numbers(300, 3, seed), "y", model="linear", cache=False).scores.interval_table(
            ["a", "b", "c"]
        )
        for seed in range(100)
    )
    truth = found["share"].groupby(level=0).transform("mean")
    assert 0.9 <= truth.between(found["low"], found["high"]).mean() <= 0.995


def test_copies_of_rows_in_a_group_do_not_narrow_an_interval():
    once = numbers(60).assign(id=range(60))
    runs = [once, pd.concat([once] * 9)]
    widths = [
        followups.intervals(explain(t, "y", hold_out_by="id", model="linear")).eval("high - low")
        for t in runs
    ]
    np.testing.assert_allclose(*widths, rtol=1e-6)


@pytest.mark.parametrize("settings", [{"budget": 120, "model_options": QUICK}, {"model": "linear"}])
def test_sampled_and_closed_form_runs_have_intervals_too(settings):
    found = followups.intervals(explain(numbers(300, 10), "y", **settings))
    assert (found["low"] < found["share"]).all()
    assert found.loc["x0", ["best_rank", "worst_rank", "real"]].tolist() == [1, 1, True]


def test_leaders_that_cannot_be_told_apart_are_said_to_be():
    table = numbers(200).assign(y=lambda t: t["x0"] + t["x1"] + numbers(200, seed=1)["x0"])
    result = explain(table, "y", model="linear")
    assert followups.intervals(result)["best_rank"].tolist() == [1, 1, 3, 3]
    assert "cannot tell the leaders apart" in findings.of_leaders(result)
    assert '"x0" adds most to the score, and' in findings.of_leaders(
        explain(numbers(400), "y", model="linear")
    )
    _, spans, labels = plots.performance(result).data
    assert "rank 1–2" in labels.text[0]
    assert "color" not in labels.text[0]  # the page's own is the one that suits its theme
    top = followups.intervals(result).sort_values("share").iloc[-1]
    assert spans.x[:2] == pytest.approx((top["low"], top["high"]))


def planted(seed):
    random = np.random.default_rng(seed)
    a, b, weak, error, normal = random.normal(size=(5, 1_000))
    flag = random.random(1_000) < 0.02
    real = {"a": np.sign(a), "b": np.sign(b), "weak": weak, "rare": flag}
    noise = {"normal": normal, "coin": random.random(1_000) < 0.5}
    noise["levels"] = random.integers(0, 50, 1_000).astype(str)
    return pd.DataFrame(real | noise).assign(y=np.sign(a * b) + 0.35 * weak + 3 * flag + error)


@pytest.mark.slow
def test_partners_weak_and_rare_features_are_real_and_noise_of_any_kind_is_not():
    verdicts = np.array(
        [
            followups.intervals(explain(planted(s), "y", model_options=QUICK))["real"]
            for s in range(5)
        ]
    )
    assert verdicts[:, :4].all()
    assert verdicts[:, 4:].sum() <= 1


def test_verdicts_need_no_estimator_and_grey_the_bars():
    table = numbers(300, 2).assign(noise=numbers(300, seed=5)["x0"])
    assess(result := explain(table, "y", model=Ridge(), n_jobs=1))
    assert result.real.tolist() == [True, True, False]
    assert len(set(plots.bar(result).data[0].marker.color)) == 2
    assert list(followups.drivers(result).index) == ["x0", "x1"]


def test_telcos_small_flags_are_real_and_gender_is_not(real_table):
    features = ["Contract", "tenure", "InternetService", "SeniorCitizen", "Dependents", "gender"]
    result = explain(read_table(real_table("Telco-Customer-Churn.csv")), "Churn", features)
    assert followups.intervals(result)["real"].tolist() == [True] * 5 + [False]


@pytest.mark.parametrize("model", ["forest", "linear"])
def test_a_feature_that_changes_nothing_but_rounding_is_not_real(model):
    table = numbers(200).assign(**{f"flat {n}": float(n) for n in range(3)})
    result = explain(table, "y", ["x0", "flat 0", "flat 1", "flat 2"], controls="x1", model=model)
    assert followups.intervals(result)["real"].tolist() == [True, True, False, False, False]
