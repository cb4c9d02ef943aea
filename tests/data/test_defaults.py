from dataclasses import asdict
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from benchmarks.cases import TARGETS
from shapley_core import ShapleyError, explain, followups, load, plots, read_table
from shapley_core.cli.commands import shapley
from shapley_core.intake import make_request
from shapley_core.presentation import findings
from shapley_core.runs.choices import Choices
from shapley_core.runs.draft import Draft
from tests.support import QUICK, customers, houses, numbers

EXAMPLES = {
    "panel_vineyards": ("crates", "unit"),
    "period_museum": ("visitor_index", "series"),
    "row_order_kiln": ("shrinkage", "series"),
    "compact_date_pond": ("water_temp", "series"),
    "synthetic_rows_tiles": ("cracked", "mixtures"),
    "ordinal_canteen": ("verdict", "steps"),
}
SCALE = ["Very dissatisfied", "Dissatisfied", "Neutral", "Satisfied", "Very satisfied"]


def example(name):
    return Path(__file__).with_name("examples") / f"{name}.csv"


def kinds(table, target, features=None, **settings):
    notes = make_request(table, target, features, **settings).notes
    return {note.kind: note.columns for note in notes}


def survey():
    """A table that needs most decisions at once."""
    random = np.random.default_rng(0)
    table = (
        houses(200)
        .drop(columns="band")
        .assign(
            age=np.where(np.arange(200) % 20, random.integers(18, 80, 200), -999),
            sample_weight=random.uniform(1, 5, 200).round(2),
            zip=random.integers(10_000, 99_999, 200),
            code=[f"H-{n}" for n in range(200)],
        )
    )
    return table.assign(cents=100 * table["price"])


@pytest.fixture(params=[*EXAMPLES, "survey"])
def case(request, tmp_path):
    if request.param in EXAMPLES:
        return example(request.param), EXAMPLES[request.param][0]
    survey().to_csv(tmp_path / "survey.csv", index=False)
    return tmp_path / "survey.csv", "price"


def test_the_three_ways_in_and_the_script_give_the_same_run(case, tmp_path, monkeypatch):
    file, target = case
    by_api = explain(read_table(file), target)
    flags = ["explain", str(file), "--target", target, "--out", str(tmp_path / "run.zip")]
    said = CliRunner().invoke(shapley, flags).stderr
    draft = Draft(file.name, file.read_bytes(), Choices(target=target))
    on_page = draft.read().job().request
    for request in (load(tmp_path / "run.zip").request, on_page):
        assert asdict(request.settings) == asdict(by_api.request.settings)
        assert (request.notes, request.notices) == (by_api.request.notes, by_api.request.notices)
        pd.testing.assert_frame_equal(request.table, by_api.request.table, check_dtype=False)
    assert by_api.notes and all(f"Note: {note}" in said for note in by_api.notes)

    monkeypatch.chdir(file.parent)
    exec(by_api.to_python(), scope := {})
    assert scope["result"].notes == []  # as nothing was left to decide
    np.testing.assert_array_equal(scope["result"].values, by_api.values)
    kept = Draft.of(by_api.request)
    assert kept.read().job().request.settings == by_api.request.settings


def test_each_note_is_undone_by_its_first_remedy_and_no_other_is(case):
    file, target = case
    draft = Draft(file.name, file.read_bytes(), Choices(target=target))
    for note in (notes := draft.read().notes):
        draft.choices = Choices(target=target).with_remedy(note.remedies[0])
        left = draft.job().request.notes
        assert note not in left
        assert {other.kind for other in notes if other.kind != note.kind} <= {n.kind for n in left}


@pytest.mark.parametrize("name", [name for name in EXAMPLES if name != "ordinal_canteen"])
def test_columns_that_mean_nothing_are_no_drivers(name):
    target, kind = EXAMPLES[name]
    result = explain(read_table(example(name)), target)
    assert result.request.notes[0].kind == kind
    assert followups.drivers(result).empty
    assert result.score < 0 or kind == "series"


def test_a_survey_gets_its_weights_blanks_calendar_and_label_and_loses_its_leak_and_code():
    settings = (request := make_request(survey(), "price")).settings
    calendar = ["built: weekday", "built: month"]
    assert list(settings.players) == ["area", "district", "garden", "built", *calendar, "age"]
    assert (settings.weights, settings.label) == ("sample_weight", "code")
    assert (request.table["age"].min(), request.table["age"].isna().sum()) == (18, 10)


def test_what_is_stated_is_obeyed():
    off = dict.fromkeys(["hold_out_by", "weights", "blanks", "label"])
    request = make_request(survey(), "price", ["cents", "zip", "age"], **off)
    assert request.notes == []
    assert list(request.table) == ["cents", "zip", "age", "price"]
    assert request.table["age"].min() == -999
    assert make_request(survey(), "price", ["sample_weight"]).settings.weights is None
    assert (
        make_request(survey().rename(columns={"age": "auto"}), "price").settings.weights != "auto"
    )


@pytest.mark.parametrize("name", ["customer", "PatientID", "Kunde", "x"])
@pytest.mark.parametrize("as_number", [False, True])
def test_a_repeated_unit_is_held_out_whatever_its_name(name, as_number):
    table = customers().rename(columns={"customer": name}).sample(frac=1, random_state=0)
    if as_number:
        table[name] = pd.factorize(table[name])[0] * 7 + 500
    settings = make_request(table, "spend").settings
    assert (settings.hold_out_by, list(settings.players)) == ([name], ["height", "age", "visit"])
    assert make_request(table, "spend", ["age"]).settings.hold_out_by == [name]
    for known in ({"features": [name, "age"]}, {"controls": name}, {"evaluation": "in-sample"}):
        assert make_request(table, "spend", **known).settings.hold_out_by == []


def test_a_unit_is_found_by_its_periods_even_where_growth_hides_it():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"pen": np.arange(300) // 10, "week": np.arange(300) % 10})
    table["mass"] = 5 * table["week"] + random.normal(size=30).repeat(10) + random.normal(size=300)
    assert kinds(table, "mass") == {"unit": ["pen"]}
    assert kinds(table.assign(mass=random.normal(size=300)), "mass") == {}


def test_a_code_that_fixes_only_its_title_or_its_bands_is_no_unit():
    random = np.random.default_rng(0)
    job, age = random.integers(0, 25, 400), random.integers(20, 60, 400)
    table = pd.DataFrame({"job_no": job * 7 % 25, "old": age, "born": 2020 - age})
    table = table.assign(title=[f"job {n}" for n in job], decade=[f"{n // 10}0s" for n in age])
    assert kinds(table.assign(pay=job + age + 9 * random.normal(size=400)), "pay") == {}


def test_a_series_is_told_from_a_table_that_is_merely_sorted():
    table = numbers(300).assign(when=pd.date_range("2020", periods=300))
    wandering = table.assign(y=table["y"].cumsum()).sample(frac=1, random_state=0)
    assert "series" not in kinds(table.sort_values("y"), "y")
    assert kinds(wandering, "y")["series"] == ["when"]
    assert "series" in kinds(wandering.assign(y=wandering["y"] > wandering["y"].median()), "y")
    assert "series" not in kinds(wandering, "y", time="when")
    in_order = make_request(wandering, "y").table.sort_values("when")["stretch of when"]
    assert in_order.is_monotonic_increasing and set(in_order.value_counts()) == {18, 19}
    close = numbers(300).assign(
        x1=lambda t: t["y"] + t["x1"] / 2, x2=lambda t: t["y"] + t["x2"] / 2
    )
    for column in ("y", "x1"):
        assert "series" not in kinds(close[["x1", "x2", "y"]].sort_values(column), "y")


@pytest.mark.parametrize("noise", [0, 0.02])
def test_copies_and_near_copies_are_held_out_together(noise):
    once = numbers(100).assign(y=numbers(100, seed=1)["y"])
    table = pd.concat([once] * 3, ignore_index=True)
    table += np.random.default_rng(0).normal(0, noise, table.shape)
    inflated, honest = (explain(table, "y", hold_out_by=by) for by in (None, "auto"))
    assert (honest.data["copy of row"] == 1 + np.arange(300) % 100).mean() > 0.97
    assert honest.score < 0.05 < 0.15 < inflated.score


def test_exactly_the_mixtures_count_for_nothing_in_any_order():
    table = read_table(example("synthetic_rows_tiles")).sample(frac=1, random_state=0)
    assert make_request(table, "cracked").table["original row"].eq(table.index < 450).all()


def test_rows_that_agree_or_line_up_by_chance_are_neither_copies_nor_mixtures():
    random = np.random.default_rng(0)
    assert kinds(pd.DataFrame(random.integers(0, 3, (500, 4))), "3") == {}
    steps, other = random.integers(0, 9_000, (2, 300))
    flat = pd.DataFrame(
        {"a": steps, "b": (steps * 0.0004).round(2), "c": other, "d": steps + other}
    )
    assert kinds(flat.assign(y=random.random(300) < 0.5), "y") == {}


@pytest.mark.parametrize(
    ("name", "applied"),
    [*((n, True) for n in ("Survey Weight", "fnlwgt", "PERWT")), ("weight", False), ("wgt", False)],
)
def test_only_an_unmistakable_survey_weight_is_applied(name, applied):
    settings = make_request(numbers().assign(**{name: np.linspace(1, 9, 120)}), "y").settings
    assert (settings.weights == name, name in settings.players) == (applied, not applied)


@pytest.mark.parametrize(
    ("values", "code", "count", "is_blank"),
    [
        (range(18, 80), -999, 5, True),
        (range(18, 80), 999, 5, True),
        (range(-20, 30), -200, 5, True),
        (range(1, 6), 99, 5, True),
        (range(18, 80), -999, 1, False),
        (range(18, 80), 99, 5, False),
        (range(1, 6), 9, 5, False),
        (range(60), -1, 9, False),
        (range(0, 41_000, 700), 99_999, 5, False),
    ],
)
def test_only_an_unmistakable_code_is_a_blank(values, code, count, is_blank, tmp_path):
    cells = np.resize(values, 120)
    cells[:count] = code
    numbers().assign(n=cells).to_csv(tmp_path / "t.csv", index=False)
    frame = read_table(tmp_path / "t.csv")
    request = make_request(frame, "y", rows=frame.head(20).assign(x0=0))
    assert request.table["n"].isna().sum() == request.rows["n"].isna().sum() == count * is_blank
    assert request.source.doubts == ([] if is_blank else frame.attrs["doubts"])


def test_a_leak_is_left_out_and_worded_with_its_signs():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(100, 999, (80, 3)), columns=["COGS", "Sales", "staff"])
    result = explain(table.assign(profit=table["Sales"] - table["COGS"]), "profit")
    assert result.feature_names == ["staff"]
    assert result.notes == ['Left out "Sales", "COGS": "Sales" − "COGS" gives the target away.']


def test_a_logarithm_of_the_target_is_a_leak():
    assert kinds(numbers().assign(wage=lambda t: np.exp(t["y"])), "wage") == {"leak": ["y"]}


def test_no_leak_is_left_out_for_a_giant_row_a_shared_trend_mere_strength_or_being_all():
    giant = numbers()
    giant.loc[0, ["x0", "y"]] = 1e5
    walks = np.random.default_rng(0).normal(1, 1, (3, 200)).cumsum(axis=1)
    trends = pd.DataFrame({"year": np.arange(1800, 2000), "a": walks[0], "b": walks[1] % 7})
    only = numbers()[["y"]].assign(x=lambda t: 2 * t["y"])
    strong = numbers().assign(y=lambda t: t["x0"] + t["x1"] / 8)
    for table in (giant, trends.assign(y=walks[2]), only, strong):
        assert "leak" not in kinds(table, "y")


def test_a_scale_is_explained_in_steps_and_shown_with_its_answers():
    frame = read_table(example("ordinal_canteen"))
    result = explain(frame, "verdict")
    places = frame["verdict"].astype(str).map({step: at for at, step in enumerate(SCALE, 1)})
    np.testing.assert_allclose(
        result.values, explain(frame.assign(verdict=places), "verdict").values
    )
    assert result.score == pytest.approx(0.63, abs=0.04)
    nearest = SCALE[round(result.predictions[0, 0]) - 1]
    assert f"({nearest}), against" in findings.of_row(result, 0, 0)
    assert "4 Satisfied" in plots.waterfall(result, 0).layout.xaxis.ticktext
    assert len(explain(frame, "verdict", task="classification").output_names) == 5


@pytest.mark.parametrize(
    ("answers", "n_steps"),
    [
        (["Poor", "Fair", "Good", "Excellent", "Don't know"], 4),
        (["Poor", "Fair", "Good", "Excellent", "Blue"], 0),
        (["Monday", "Tuesday", "Wednesday"], 0),
        (["spring", "summer", "autumn", "winter"], 0),
        (["low", "high"], 0),
    ],
)
def test_only_answers_that_run_from_less_to_more_are_steps(answers, n_steps):
    table = numbers().assign(y=np.resize(answers, 120))
    assert len(make_request(table, "y").settings.steps) == n_steps


@pytest.mark.parametrize(
    ("cells", "name", "is_label"),
    [
        ("{}-VHVEG", "customerID", True),
        ("Mr. John Smith the {}", "who", False),
        ("user{}@example.org", "contact", False),
        ("jsmith{}", "username", False),
        ("555-01{}", "phone", False),
    ],
)
def test_only_a_code_labels_the_rows_and_no_other_unused_column_is_kept(cells, name, is_label):
    table = numbers().assign(**{name: [cells.format(n) for n in range(120)]})
    assert (name in make_request(table, "y").table) == is_label
    assert make_request(table, "y", label=name).settings.label == name


@pytest.mark.parametrize(("name", "cells"), [("patient", "Ann{}"), ("x", "Ann Lee{}")])
def test_a_unit_of_names_is_held_out_under_pseudonyms_that_other_rows_share(name, cells):
    names = [cells.format(chr(97 + row // 4)) for row in range(80)]
    table = customers().drop(columns="customer").assign(**{name: names})
    rows = table.head(20).assign(visit=0.5)
    found, stated = (explain(table, "spend", rows=rows, hold_out_by=by) for by in ("auto", name))
    assert "Ann" not in found.request.table.to_csv() + found.request.rows.to_csv()
    np.testing.assert_array_equal(found.values, stated.values)
    assert list(make_request(table, "spend", label=name).table[name]) == names
    assert Draft("t.csv", table.to_csv(index=False).encode()).as_read_for(
        make_request(read_table(BytesIO(table.to_csv(index=False).encode())), "spend")
    )


def test_other_rows_that_copy_training_rows_are_not_scored():
    table, new = numbers().assign(n=range(120), m=np.arange(120) % 7), numbers(30, seed=1)
    new = new.assign(n=0.5, m=1.0)
    features = ["x0", "x1", "m"]
    alone, mixed = (
        explain(table, "y", features, rows=rows, model_options=QUICK)
        for rows in (new, pd.concat([table.head(40), new], ignore_index=True))
    )
    assert mixed.score == pytest.approx(alone.score)
    assert followups.quality(mixed)["R²"] == pytest.approx(alone.score)
    assert mixed.notes == ["40 of these rows are copies of training rows, and so not scored."]
    assert len(mixed.data) == 70


def test_the_event_is_the_class_of_every_view_whichever_row_is_first():
    table = numbers(200).assign(y=lambda t: np.where(t["y"] > 2, "Churned", "Stayed"))
    result = explain(table, "y", model_options=QUICK)
    assert followups.reasons(result)["prediction"].iloc[0] == result.predictions[:, 0].max()
    three = numbers(90).assign(y=lambda t: pd.cut(t["y"], [-99, -2, 2, 99], labels=list("abc")))
    for ascending in (True, False):
        result = explain(three.sort_values("x0", ascending=ascending), "y", model_options=QUICK)
        assert result.output_names[result.output_index(None)] == three["y"].mode()[0]


def test_a_table_of_one_row_is_told_so():
    with pytest.raises(ShapleyError, match="only 1 row"):
        explain(numbers(1), "y")


@pytest.mark.slow
def test_of_the_public_tables_only_two_series_and_two_with_copies_are_not_held_out_at_random(
    real_table,
):
    found = {}
    for name, target in TARGETS.items():
        table = read_table(real_table(name))
        settings = make_request(table, target or table.columns[-1]).settings
        found |= dict.fromkeys([name][: len(settings.role_columns)], settings.role_columns)
    assert found == {
        "winequality-red.csv": ["copy of row"],
        "Concrete_Data.xls": ["copy of row"],  # it lists many mixes twice, once rounded
        "bike_day.csv": ["stretch of dteday"],
        "SeoulBikeData.csv": ["stretch of Date"],
    }


def test_of_too_many_columns_those_least_like_the_target_are_left_out():
    table = numbers(100, 205).assign(y=lambda t: t["x204"] + t["y"])
    request = make_request(table, "y")
    weakest = table.corr("spearman")["y"].abs().nsmallest(5).index
    assert set(table) - set(request.table) == set(weakest)
    assert "not among the 200 columns closest to the target" in request.notes[0].text
