"""What changed in a second file, against scikit-learn's scores and planted changes."""

from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.metrics import r2_score, roc_auc_score

from shapley_core import ShapleyError, explain, followups, load, plots
from shapley_core.presentation import sides
from shapley_core.presentation.drift import of_shifts, verdict_of

FEATURES = ["price", "months", "plan"]


def month(seed, rows=1_000):
    random = np.random.default_rng(seed)
    price, months = random.uniform(20, 100, rows), random.integers(0, 60, rows)
    table = pd.DataFrame({"price": price, "months": months, "w": random.gamma(5, size=rows)})
    table["plan"] = random.choice(["basic", "plus", "top"], rows)
    table["y"] = (
        50 + price / 2 - months / 3 + 9 * (table["plan"] == "top") + random.normal(0, 8, rows)
    )
    return table.assign(left=np.where(table["y"] > 80, "yes", "no"))


def later(rows, target="y", **settings):
    return explain(month(0), target, FEATURES, rows=rows, **{"model": "smooth"} | settings)


@pytest.mark.parametrize(
    "settings", [{}, {"weights": "w"}, {"scale": "log"}, {"per": "w"}], ids=str
)
def test_the_same_kind_of_rows_raise_no_alarm(settings):
    frame = followups.drift(later(month(1), **settings))
    assert not frame["shifted"].any()
    assert frame.attrs["score"]["verdict"] in ("holds", "unclear" if "per" in settings else "")
    assert of_shifts(frame)[0] == "No column has clearly shifted"
    weights = month(1)["w"] ** ("w" in settings.values())
    assert frame.loc["price", "after"] == pytest.approx(
        np.average(month(1)["price"], weights=weights)
    )


@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        ("price", lambda column: 1.25 * column, "price rose on average: 61 → 75 (+2"),
        ("price", lambda column: 60 + (column - 60) / 3, "price is "),
        (
            "months",
            lambda column: column.mask(column.index < 300),
            "months is missing in 30% of the rows, against 0%",
        ),
        ("months", lambda column: column * np.nan, "months is missing in 100%"),
        (
            "plan",
            lambda column: column.mask(column.index < 200, "new"),
            "plan is new in 20% of the rows, against 0%",
        ),
    ],
)
def test_a_shifted_column_is_named_alone_with_its_size(name, change, words):
    rows = month(1)
    frame = followups.drift(later(rows.assign(**{name: change(rows[name])})))
    assert list(frame.index[frame["shifted"]]) == [name] == [frame.index[0]]
    assert frame["sentence"][name].startswith(words)
    before, after = (np.array(bars.x) for bars in plots.drift(frame).data)
    assert (before.sum(), after.sum()) == pytest.approx((1, 1))
    assert np.abs(after - before).sum() / 2 == pytest.approx(frame["size"][name])


@pytest.mark.parametrize(
    "settings", [{}, {"weights": "w"}, {"evaluation": "split"}, {"time": "months"}], ids=str
)
@pytest.mark.parametrize("target", ["y", "left"])
def test_the_scores_are_those_that_the_two_runs_show(target, settings):
    rows = month(1).assign(months=lambda t: t["months"] + 60 * ("time" in settings))
    second = later(rows, target, **settings)
    score, first = followups.drift(second).attrs["score"], later(None, target, **settings)
    measure = r2_score if target == "y" else roc_auc_score
    after = measure(second.truth[:, -1], second.predictions[:, -1], sample_weight=second.weights)
    assert score["after"] == pytest.approx(after)
    assert score["before"] == pytest.approx(followups.quality(first)[score["measure"]])
    assert score["low"] < score["after"] - score["before"] < score["high"]


@pytest.mark.parametrize(
    ("change", "title"),
    [
        (lambda t: t, "The model still holds"),
        (lambda t: t.assign(price=t["price"].to_numpy()[::-1]), "The model does worse than before"),
        (lambda t: t.assign(y=t["y"] + 1.6), "The model now predicts too low"),
        (lambda t: t[t["price"].between(50, 70)], "errors are not clearly larger"),
        (lambda t: t[:25], "These rows cannot tell"),
        (lambda t: t.drop(columns="y"), "cannot be checked yet"),
    ],
)
def test_the_verdict_on_the_model(change, title):
    assert title in " ".join(verdict_of(followups.drift(later(change(month(1))))))


def test_without_a_target_the_mean_prediction_is_explained(tmp_path):
    rows = month(1).assign(price=lambda t: 1.25 * t["price"])[FEATURES]
    later(rows, model="linear").save(tmp_path / "run.zip")
    frame = followups.decompose(result := load(tmp_path / "run.zip"))
    terms = pd.get_dummies(month(0)[FEATURES], dtype=float)
    slopes = np.linalg.lstsq(terms, month(0)["y"])[0]
    moves = rows[["price", "months"]].mean() - terms[["price", "months"]].mean()
    np.testing.assert_allclose(frame["amount"][:2], moves * slopes[:2], rtol=1e-2)
    assert frame.attrs["means"] == pytest.approx([month(0)["y"].mean(), result.predictions.mean()])
    assert sides.of_decomposition(frame)["Why"].startswith("The largest part is from price")
    assert "predicted averages" in plots.decomposition(frame).layout.title.subtitle.text
    with pytest.raises(ShapleyError, match='with a value for "y"'):
        followups.subgroups(result)


def test_a_column_that_only_says_when_is_left_out():
    before = month(0).assign(year=np.repeat([2022, 2023, 2024], [500, 480, 20]))
    rows = month(1).assign(year=np.repeat([2024, 2025], [100, 900]))
    frame = followups.decompose(
        explain(before, "y", [*FEATURES, "year"], rows=rows, model="smooth")
    )
    assert frame.attrs["left_out"] == ["year"]
    np.testing.assert_allclose(frame, followups.decompose(later(month(1))))


def test_a_report_says_all_that_changed(tmp_path):
    rows = month(1).assign(price=lambda t: 1.25 * t["price"])
    rows["y"] += rows["price"] / 10 + 20 * (rows["plan"] == "plus")
    result = later(rows)
    frames = followups.decompose(result), followups.subgroups(result), followups.drift(result)
    result.save(path := tmp_path / "report.html", comparisons=frames)
    for words in ("where plan is plus: +", "price rose on", "does worse than before"):
        assert words in path.read_text()
    for ending in ("xlsx", "pptx"):
        result.save(path := tmp_path / f"findings.{ending}", comparisons=frames)
        with ZipFile(path) as archive:
            assert any(b"price rose on" in archive.read(name) for name in archive.namelist())


def test_drift_needs_new_rows_but_no_built_in_model():
    with pytest.raises(ShapleyError, match="rows="):
        followups.drift(later(None))
    own = ExtraTreesRegressor(2, max_depth=2)
    frame = followups.drift(
        explain(month(0), "y", ["price"], model=own, rows=month(1).assign(price=5.0))
    )
    assert frame["shifted"].all()
    assert frame.attrs["score"] is None
