import numpy as np
import pytest
from sklearn.metrics import r2_score

from shapley_core import explain, followups
from shapley_core.presentation.run import score_name
from tests.support import HOUSE_FEATURES, QUICK, houses


def run(target, rows, **settings):
    return explain(
        houses(), target, HOUSE_FEATURES, rows=rows, **{"model_options": QUICK, **settings}
    )


@pytest.mark.parametrize("settings", [{}, {"model": "linear", "model_options": None}])
def test_other_rows_with_a_target_get_their_own_score(settings):
    rows = houses(60, seed=1).assign(price=lambda t: t["price"] + 200_000)
    result = run("price", rows, **settings)
    assert result.score == pytest.approx(r2_score(rows["price"], result.predictions[:, 0]))
    assert result.score < 0
    assert result.performance.sum() == pytest.approx(result.score)
    assert score_name(result) == "new rows' R²"
    assert followups.intervals(result)["real"][:3].all()


def test_without_a_target_the_score_is_said_to_be_the_training_tables():
    result = run("price", houses(9, seed=1)[HOUSE_FEATURES])
    assert result.score == pytest.approx(run("price", None).score)
    assert score_name(result) == "training table's held-out R²"


def test_letter_case_makes_no_other_class_or_category():
    rows = houses(40, seed=1)
    shouted = rows.assign(band=rows["band"].str.upper(), district=rows["district"].str.title())
    plain, loud = run("band", rows), run("band", shouted)
    assert (loud.score, loud.warnings) == (plain.score, [])
    np.testing.assert_array_equal(loud.values, plain.values)
    np.testing.assert_array_equal(loud.actual(0), rows["band"] == "low")


def test_what_the_models_never_saw_is_named():
    rows = houses(40, seed=1)
    rows.loc[0, "band"], rows.loc[1, "district"], rows.loc[2:3, "area"] = "palace", "moon", 9_000
    result = run("band", rows)
    for words in ['class "palace"', '"moon" in "district"', '"area" in 2 rows']:
        assert words in " ".join(result.warnings)
    blanked = run("band", rows.assign(district=rows["district"].mask(rows.index == 1))[1:])
    np.testing.assert_array_equal(result.values[2:], blanked.values[1:])
    assert result.score == run("band", rows[1:]).score
