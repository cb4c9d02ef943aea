import csv
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest
import shap

from shapley_core import explain, read_table
from tests.support import HOUSE_FEATURES, QUICK, houses, numbers

MARKUP = Path(__file__).parents[1] / "reading" / "inputs" / "other-markup.csv"


def test_each_line_of_the_csv_adds_up(tmp_path):
    result = explain(houses(), "band", HOUSE_FEATURES, model_options=QUICK)
    result.save(tmp_path / "values.csv")
    table = pd.read_csv(tmp_path / "values.csv")
    assert table[["row", "class"]][2:4].to_numpy().tolist() == [[1, "top"], [2, "low"]]
    total = table["base value"] + table.filter(like="shapley: ").sum(axis=1)
    np.testing.assert_allclose(total, result.predictions.ravel(), atol=1e-12)
    np.testing.assert_array_equal(table["value: area"][::3], houses()["area"])


def test_a_sampled_csv_has_standard_errors(tmp_path):
    result = explain(numbers(columns=9), "y", model="linear", budget=60)
    result.save(tmp_path / "values.csv")
    errors = pd.read_csv(tmp_path / "values.csv").filter(like="standard error: ")
    np.testing.assert_allclose(errors, result.standard_errors[:, :, 0])


def test_no_cell_of_the_csv_is_a_formula(tmp_path):
    table = read_table(MARKUP)
    table.iloc[2:5, 0] = ["@x", "-2+3", "\t=1"]
    explain(table, table.columns[-1], model="linear").save(tmp_path / "values.csv")
    with (tmp_path / "values.csv").open(encoding="utf-8-sig") as file:
        cells = {cell for line in csv.reader(file) for cell in line}
    assert {"'=SUM(A1:A9)", "'@x", "'-2+3", "'\t'=1", "value: =1+1", "</script><i>y</i>"} <= cells


@pytest.mark.parametrize(
    "settings",
    [
        {
            "features": {"it's": ["x0", "x1"], "x2": ["x2"]},
            "evaluation": "split",
            "test_fraction": 0.3,
        },
        {"budget": 400, "tolerance": 0.5, "seed": 5},
    ],
)
def test_the_script_repeats_the_run(tmp_path, monkeypatch, settings):
    monkeypatch.chdir(tmp_path)
    numbers(columns=9).round(3).pipe(lambda t: t.assign(x0=t["x0"].mask(t["x0"] > 1, -200))).to_csv(
        "my table.csv", sep=";", index=False
    )
    table = read_table("my table.csv", missing=[-200], types={"x2": "number"})
    result = explain(table, "y", model_options=QUICK, cache=False, **settings)
    exec(result.to_python(), repeated := {})
    np.testing.assert_array_equal(repeated["result"].values, result.values)


@pytest.mark.parametrize("target", ["price", "band"])
def test_shaps_own_plots_accept_a_result(target):
    matplotlib.use("agg")
    result = explain(houses(), target, HOUSE_FEATURES, model_options=QUICK)
    explanation = result.to_shap() if target == "price" else result.to_shap()[:, :, "top"]
    np.testing.assert_array_equal(explanation.values, result.values[:, :, -1])
    axes = shap.plots.waterfall(explanation[1], show=False)
    labels = " ".join(label.get_text() for ax in axes.figure.axes for label in ax.get_yticklabels())
    assert f"{houses()['district'][1]} = district" in labels
    for plot in (shap.plots.bar, shap.plots.beeswarm):
        matplotlib.pyplot.close("all")
        assert len(plot(explanation, show=False).get_yticklabels()) >= 4
