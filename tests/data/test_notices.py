import numpy as np
import pandas as pd
import pytest

from shapley_core import explain, load, read_table
from shapley_core.data.association import overlapping
from shapley_core.intake import make_request
from shapley_core.refit.job import Job
from tests.data.test_defaults import example
from tests.support import QUICK, houses, numbers, policies


def noticed(table, target, features=None, **settings):
    request = make_request(table, target, features, **settings)
    return {notice.kind: notice for notice in request.notices}


def test_a_wild_target_is_named_and_its_remedy_restores_the_score():
    frame = read_table(example("wild_target_pianos"))
    notice = noticed(frame, "price")["wild target"]
    assert "1,016,000 in row 57" in notice.text
    mended = explain(frame, "price", **notice.remedies[0].settings)
    assert (mended.warnings, mended.score) == ([], pytest.approx(0.81, abs=0.04))


def test_a_long_tail_is_no_wild_target():
    tails = (numbers(500, seed=seed).assign(y=lambda t: np.exp(t["x0"])) for seed in range(20))
    assert [table for table in tails if noticed(table, "y")] == []


def test_a_duration_beside_a_status_is_unfinished():
    frame = read_table(example("censored_lockers"))
    assert noticed(frame, "months_kept")["unfinished duration"].columns[1] == "cancelled"
    assert noticed(frame, "fee") == noticed(frame.drop(columns="cancelled"), "months_kept") == {}


def test_counts_without_any_exposure_are_added_up():
    table = policies()
    assert noticed(table, "claims", per="holders") == {}
    table.loc[[7, 47], "claims"] = 3, 4
    text = noticed(table, "claims", per="holders")["lost counts"].text
    assert f"row 8. So no rate includes 7 of the {table['claims'].sum():,} in all" in text


def test_a_table_of_frequencies_is_told_and_its_remedy_gives_the_cases_own_base_value():
    cases = houses(300)[["district", "garden", "band"]].dropna()
    table = cases.value_counts().rename("Freq").reset_index()
    assert "frequencies" in noticed(table, "Freq")
    remedy = noticed(table, "garden")["frequencies"].remedies[0]
    mended = explain(table, "garden", **remedy.settings)
    assert mended.base_values[1] == pytest.approx(cases["garden"].mean())
    assert noticed(cases.assign(count=range(len(cases))), "garden") == {}


def test_drift_is_noticed_until_the_time_is_a_control():
    table = numbers(300).assign(when=pd.date_range("2020", periods=300))
    table["y"] = table["y"].cumsum()
    assert noticed(table, "y", time="when")["drift"].remedies[0].settings == {"controls": ["when"]}
    assert noticed(table, "y", time="when", controls="when") == {}


def test_between_several_survey_weights_the_user_chooses():
    table = numbers().assign(dweight=np.linspace(1, 2, 120), pspwght=np.linspace(3, 1, 120))
    assert make_request(table, "y").settings.weights is None
    remedies = noticed(table, "y")["weights"].remedies
    assert [remedy.settings["weights"] for remedy in remedies] == ["dweight", "pspwght"]


def test_any_score_below_zero_is_warned_of_even_if_the_rows_are_well_ranked():
    table = numbers(400).assign(y=lambda t: t["y"] > 0)
    others = numbers(400, seed=1).assign(y=lambda t: t["y"] > 6)
    result = explain(table, "y", rows=others, model_options=QUICK)
    assert result.score < 0 and "useful order" in result.score_warnings[0]


def test_a_remedy_drops_only_the_column_at_fault_and_is_stored_with_the_run(tmp_path):
    store = np.arange(90) % 30 + 100
    table = numbers(90, 2).assign(store=store, sku=1_000 * (np.arange(90) % 17 + 1) + store, same=1)
    table["copy"] = 2 * table["y"]
    features = list(table.drop(columns="y"))
    dropped = [
        [*r.ticks] for n in Job(make_request(table, "y", features)).cautions for r in n.remedies
    ]
    assert sorted(dropped) == [["copy"], ["same"], ["sku"]]
    (result := explain(table, "y", features, model_options=QUICK)).save(tmp_path / "run.zip")
    assert load(tmp_path / "run.zip").notices == result.notices


def test_columns_that_stand_in_for_each_other_are_grouped():
    table = houses().assign(
        feet=lambda t: t["area"] * 10.76, coast=lambda t: t["district"] == "harbour"
    )
    groups = overlapping(table, ["area", "district", "garden", "built", "feet", "coast"])
    assert groups == {"area + feet": ["area", "feet"], "district + coast": ["district", "coast"]}
    request = make_request(table, "price", ["garden", "area", "built", "feet"])
    grouped = request.grouping({"size": ["area", "feet"]}).settings.players
    assert grouped == {"garden": ["garden"], "size": ["area", "feet"], "built": ["built"]}


@pytest.mark.parametrize(
    ("target", "scale", "beside", "is_warned"),
    [
        ("credit_score", 800, "x", True),
        ("predictedChurn", 1, "x", True),
        ("score", 1, "x", True),
        ("points", 800, "decision", True),
        ("math score", 100, "x", False),
        ("risk", 100, "x", False),
        ("credit", 800, "decision", False),
    ],
)
def test_a_target_that_looks_like_a_models_score_is_warned_of(target, scale, beside, is_warned):
    own, other = np.random.default_rng(0).random((2, 60))
    request = make_request(pd.DataFrame({beside: other, target: scale * own}), target)
    assert any("explain_fitted" in notice.text for notice in request.notices) == is_warned
