"""SHAP values and what-ifs never pass for the run's own values."""

import numpy as np
import pandas as pd
import pytest

from shapley_core import ShapleyError, explain, followups, plots, read_table
from shapley_core.export.report import report
from tests.support import HOUSE_FEATURES, QUICK, houses, reloaded

CHANGES = {"area": 180, "district": None, "built": pd.Timestamp("2001-02-03"), "garden": True}
PARTS = {
    "shap": followups.fixed_model_values,
    "one row's shap": lambda run: followups.fixed_model_values(run, 4),
    "a subset's shap": lambda run: followups.fixed_model_values(run.subset(run.data["area"] > 99)),
    "what-if": lambda run: followups.what_if(run.subset(run.data["area"] > 99), 3, CHANGES),
    "shap's what-if": lambda run: followups.what_if(followups.fixed_model_values(run), 3, CHANGES),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    houses(50).to_csv((folder := tmp_path_factory.mktemp("kinds")) / "houses.csv", index=False)
    return folder


@pytest.fixture(scope="module")
def run(folder):
    table = read_table(folder / "houses.csv")
    return explain(table, "price", HOUSE_FEATURES, model_options=QUICK, cache=False)


@pytest.mark.parametrize("name", PARTS)
def test_the_script_repeats_the_very_result_also_after_saving(name, run, folder, monkeypatch):
    monkeypatch.chdir(folder)
    exec(reloaded(part := PARTS[name](run)).to_python(), scope := {})
    np.testing.assert_allclose(scope["result"].values, part.values, atol=1e-6)


def test_shap_values_have_no_coalitions(run):
    shap = followups.fixed_model_values(run)
    for question in (followups.row_game, followups.contributions):
        with pytest.raises(ShapleyError, match="SHAP values"):
            question(shap, 0)
    assert "SHAP" not in plots.performance(shap).layout.title.subtitle.text


def test_a_report_says_what_kind_of_values_it_holds(run):
    of_shap = report(followups.fixed_model_values(run))
    assert "never saw it" not in of_shap
    assert "SHAP values of one model, which learnt from all rows" in of_shap
    assert "with &#34;area&#34; changed" in report(followups.what_if(run, 0, {"area": 50}))
