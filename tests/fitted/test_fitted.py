"""SHAP values of a caller's fitted model."""

import re
import zipfile
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

from shapley_core import ShapleyError, explain_fitted, followups, load, plots
from shapley_core.export.formats import FORMATS
from tests.support import assert_adds_up, by_permutations, houses, numbers

TABLE = numbers(60)
X = TABLE.drop(columns="y")
DEAR = TABLE.assign(y=np.where(TABLE["y"] > 1, "dear", "cheap"))


def pipeline():
    amounts = make_pipeline(SimpleImputer(), StandardScaler())
    encode = make_column_transformer((OneHotEncoder(), ["district"]), (amounts, ["area"]))
    return make_pipeline(encode, LogisticRegression())


@pytest.fixture(scope="module")
def fitted():
    people = [f"Ann Secret{n % 9}" for n in range(150)]
    table = houses().drop(columns="price").assign(owner=people, code=[f"H{n}" for n in range(150)])
    table["remarks"] = [f"A Secret about house {n % 30}" for n in range(150)]
    table["phone"] = 5_550_000 + np.arange(150) // 2
    model = pipeline().fit(table.drop(columns="band"), table["band"])
    return model, table, explain_fitted(model, table, "band", background=16)


def by_definition(function, table, row):
    def worth(held):
        return function(table.assign(**{name: table[name].iloc[row] for name in held})).mean()

    return by_permutations(list(table), worth)


def test_a_sum_of_terms_gets_its_exact_values():
    def card(rows):
        return 3 * rows["x0"] + np.where(rows["x1"] > 0, 20, 0) + rows["x2"] ** 2

    result = explain_fitted(card, X, background=8)
    assert result.exact
    for row in (0, 7):
        np.testing.assert_allclose(result.values[row, :, 0], by_definition(card, X, row), atol=1e-9)


def test_products_are_estimated_within_their_errors():
    def tangled(rows):
        return rows["x0"] * rows["x1"] * (rows["x2"] > 0) + 2 * rows["x0"]

    result = explain_fitted(tangled, X)
    truth = np.array([by_definition(tangled, X, row) for row in range(12)])
    missed = np.abs(result.values[:12, :, 0] - truth)
    assert not result.exact
    assert np.linalg.norm(missed) < 0.06 * np.linalg.norm(truth)
    assert (missed <= 1.96 * result.standard_errors[:12, :, 0] + 1e-12).mean() > 0.9
    assert not result.values[:, 3].any()
    assert_adds_up(result)


def test_a_pipeline_is_explained_by_the_tables_own_columns(fitted):
    model, table, result = fitted
    assert result.feature_names == ["area", "district", "garden", "built"]
    assert result.output_names == list(model.classes_)
    np.testing.assert_array_equal(result.predictions, model.predict_proba(table))
    np.testing.assert_allclose(result.base_values, result.predictions.mean(axis=0))
    assert result.values[:, :2].all()
    assert not result.values[:, 2:].any()
    assert_adds_up(result)
    truth = pd.get_dummies(table["band"]).to_numpy(float)
    brier = np.square(truth - result.predictions).sum() / np.square(truth - truth.mean(0)).sum()
    assert result.score == pytest.approx(1 - brier)
    assert list(followups.drivers(result, "top").index) == ["area", "district"]


@pytest.mark.parametrize("ending", FORMATS)
def test_every_file_says_shap_and_has_no_names_or_word_of_held_out_rows(fitted, ending, tmp_path):
    fitted[2].save(path := tmp_path / f"run{ending}")
    parts = {"": path.read_bytes()}
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            parts = {name: archive.read(name) for name in archive.namelist()}
    assert any(re.search(rb"SHAP values|shap: |fitted", content) for content in parts.values())
    for name, content in parts.items():
        if name.endswith(".parquet"):
            content = pd.read_parquet(BytesIO(content)).to_csv().encode()
        for words in (b"Ann Secret", b"A Secret", b"5550001", b"held-out", b"held out"):
            assert words not in content, name


def test_the_run_file_opens_whole(fitted, tmp_path):
    result = fitted[2]
    result.save(tmp_path / "run.zip")
    again = load(tmp_path / "run.zip")
    assert (again.is_fitted, again.score, again.notes) == (True, result.score, result.notes)
    np.testing.assert_array_equal(again.values, result.values)
    np.testing.assert_array_equal(again.standard_errors, result.standard_errors)
    assert again.data["code"].iloc[3] == "H3"
    assert "SHAP values" in plots.waterfall(again, 2).layout.title.subtitle.text
    for ask in (followups.intervals, followups.partial_dependence, plots.performance):
        with pytest.raises(ShapleyError, match="not the model itself"):
            ask(again)


def test_a_column_that_matters_for_one_row_counts_as_used():
    table = X.assign(flag=np.arange(60) == 5)
    result = explain_fitted(
        lambda rows: rows["x0"] + 9 * (rows["flag"] & (rows["x1"] == X["x1"].max())),
        table,
        background=8,
    )
    assert result.real.tolist() == [True, True, False, False, True]


def test_the_model_gets_the_tables_own_types_and_the_callers_seed_is_spared():
    table = pd.DataFrame({0: X["x0"], "n": pd.array([1, None, 3] * 20, "Int64")}).assign(
        kind=pd.Categorical([1, 2] * 30), at=pd.date_range("2024", periods=60, tz="Asia/Tokyo")
    )
    table.index = [f"r{n % 50}" for n in range(60)]

    def model(rows):
        assert rows.dtypes.equals(table.dtypes)
        return (rows[0] + rows["n"].fillna(9) + rows["at"].dt.day).sort_values()

    np.random.seed(4)
    result = explain_fitted(model, table, background=8)
    assert np.random.random() == np.random.RandomState(4).random()
    expected = table[0].to_numpy() + table["n"].fillna(9).to_numpy() + table["at"].dt.day.to_numpy()
    np.testing.assert_allclose(result.predictions[:, 0], expected.astype(float))


def chance(rows):
    return 1 / (1 + np.exp(rows["x0"]))


@pytest.mark.parametrize(
    ("make", "table", "target", "outputs", "has_score"),
    [
        (lambda: LinearRegression().fit(X.to_numpy(), TABLE["y"]), TABLE, "y", ["y"], True),
        (lambda: LogisticRegression().fit(X, DEAR["y"]), X, None, ["cheap", "dear"], False),
        (lambda: LogisticRegression().fit(X, 1 * (DEAR["y"] == "dear")), DEAR, "y", None, True),
        (lambda: LinearSVC().fit(X, DEAR["y"]).decision_function, DEAR, "y", ["score"], False),
        (lambda: LinearSVC().fit(X, DEAR["y"]).predict, DEAR, "y", None, True),
        (lambda: chance, DEAR, "y", None, True),
        (lambda: lambda rows: rows["x0"] > 0, X, None, ["False", "True"], False),
    ],
)
def test_each_kind_of_output_is_named_and_checked(make, table, target, outputs, has_score):
    result = explain_fitted(make(), table, target, background=8)
    assert result.output_names == (outputs or ["cheap", "dear"])
    assert result.has_score == has_score
    assert not has_score or result.score > 0.2
    assert_adds_up(result)
    assert "SHAP values" in result._repr_html_()


@pytest.mark.parametrize(
    ("model", "target", "words"),
    [
        ("model.pkl", None, "nothing is unpickled"),
        (LinearRegression(), None, "not fitted"),
        (LinearRegression().fit(X.assign(z=1), TABLE["y"]), "y", 'takes: "z"'),
        (LinearRegression().fit(X, TABLE["y"]), "x0", "as an input"),
        (LinearRegression().fit(X.to_numpy(), TABLE["y"]), None, "4 columns without names"),
        (LinearSVC().fit(X, DEAR["y"]), "y", "gives no chances"),
        (LogisticRegression().fit(X, DEAR["y"]), "y", "Give it the same classes"),
        (chance, "why", "no column named"),
        (lambda rows: rows["x0"].mean(), None, "one prediction for each row"),
        (lambda rows: rows["x0"].rank(), None, "changes with the rows beside it"),
        (lambda rows: rows["x0"].where(rows["x1"] > 0), None, "blank or infinite"),
        (lambda rows: rows[["x0", "x1"]], None, "not chances"),
        (lambda rows: np.ones(len(rows)), None, "the same for every row"),
    ],
)
def test_a_mistake_is_named(model, target, words):
    with pytest.raises(ShapleyError, match=words):
        explain_fitted(model, TABLE, target)
