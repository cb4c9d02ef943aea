import numpy as np
import pandas as pd
import pytest

from shapley_core import explain, followups, read_table
from shapley_core.export.summary import drivers_html
from shapley_core.followups.assessment import verdicts
from shapley_core.followups.verdicts import holm


def walks(seed, real):
    """Of a to d, the first two drive the target if `real`. Its own noise is a walk too."""
    steps = np.random.default_rng(seed).normal(size=(150, 5)).cumsum(axis=0)
    table = pd.DataFrame(steps, columns=list("abcdy"))
    table["y"] += real * 0.7 * (table["a"] - table["b"])
    return table.assign(day=pd.date_range("2020", periods=150))


@pytest.mark.slow
@pytest.mark.parametrize("time", [None, "day"])
def test_verdicts_survive_random_walks(time):
    def judged(real):
        tables = (walks(seed, real) for seed in range(20))
        runs = (explain(t, "y", list("abcd"), time=time, model="linear") for t in tables)
        return np.array([verdicts(run) for run in runs])

    unrelated, driven = judged(False), judged(True)
    assert unrelated.any(axis=1).sum() + driven[:, 2:].any(axis=1).sum() <= 4
    assert driven[:, :2].mean() >= 0.9


def test_walks_under_a_noisy_target_are_a_series_without_a_date():
    table, noise = walks(1, False)[[*"abcd"]], np.random.default_rng(0).normal(size=150)
    result = explain(
        table.assign(y=table["a"] / table["a"].std() + noise * 0.8), "y", model="linear"
    )
    assert list(followups.drivers(result).index) == ["a"]


def test_a_year_only_marks_when_the_level_moved():
    table = walks(0, True).assign(year=np.arange(150) // 75)
    result = explain(table.assign(y=table["y"] + 40 * table["year"]), "y", [*"ab", "year"])
    assert "year" not in followups.drivers(result).index
    assert "marks when the level moved" in drivers_html(result, 0)


def test_a_rare_closure_that_keeps_returning_is_a_driver():
    random = np.random.default_rng(0)
    closed, idle = (np.isin(range(400), random.choice(400, 14)).repeat(2) * 1 for _ in range(2))
    y = random.normal(size=800).cumsum() - 8 * closed
    table = pd.DataFrame({"closed": closed, "idle": idle, "y": y})
    dated = table.assign(day=pd.date_range("2020", periods=800))
    result = explain(dated, "y", ["closed", "idle"], time="day", model="linear")
    assert verdicts(result).tolist() == [True, False]


@pytest.mark.slow
def test_seouls_weather_and_closures_drive_its_bikes(real_table):
    table = read_table(real_table("SeoulBikeData.csv"))
    result = explain(table, "Rented Bike Count", model="linear")
    real = pd.Series(verdicts(result), result.feature_names)
    assert real[["Temperature(°C)", "Functioning Day", "Seasons"]].tolist() == [True, True, False]


def test_holms_correction_goes_from_the_smallest_chance_up():
    # Sorted, they face 0.0125, 0.0167, 0.025 and 0.05: the third fails, and so the fourth.
    chances = np.array([0.04, 0.015, 0.03, 0.01])
    assert holm(chances, 0.05).tolist() == [False, True, False, True]
    assert holm(chances[::-1], 0.05).tolist() == [True, False, True, False]
