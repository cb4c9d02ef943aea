"""Two sides on the pages: by one column, by periods, and the first file against the next."""

import os
from io import BytesIO
from pathlib import Path
from urllib.parse import quote, urlencode
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

from shapley_core import explain, followups
from shapley_core.presentation import splits
from tests.pages.session import Session, text_of


def staff(rows=600, seed=0):
    random = np.random.default_rng(seed)
    years, grade = random.uniform(0, 30, rows).round(1), random.choice(["low", "high"], rows)
    gender = np.where(random.random(rows) < 0.4, "woman", "man")
    pay = 40 + years + 10 * (grade == "high") - 12 * ((gender == "woman") & (grade == "high"))
    columns = {"years": years, "grade": grade, "gender": gender}
    return pd.DataFrame(columns).assign(pay=(pay + random.normal(0, 5, rows)).round(2))


@pytest.mark.slow
def test_an_unticked_column_sets_the_sides_for_its_owner_and_is_never_stored(session, tmp_path):
    (table := staff()).to_csv(path := tmp_path / "staff.csv", index=False)
    session.open().upload(path).choose("Target", "pay").untick("gender").explain().go("Segments")
    assert "all of it lies where grade is high" in session.choose("Compare by", "gender").text()
    assert "is not stored with the run" in session.reload().text()
    women = table["gender"] == "woman"
    expected = followups.decompose(session.saved_run(), ~women, women)["amount"]
    assert sorted(session.figure("decomposition")["data"][0]["x"]) == pytest.approx(
        sorted(expected)
    )
    assert session.press("Swap the reference").title("decomposition").endswith("to gender = man")
    assert session.choose("Why does", "woman").title("decomposition").endswith("to gender = woman")
    assert session.press("As the model sees it").figure("gap")["data"][0]["x"]
    session.press("Why they differ").press("Add to the report")
    address = urlencode(session.app.query_params)
    report = text_of(session.go("Summary").download("Download the report").decode())
    assert 'Why "gender = woman" differs from "gender = man"' in report

    with ZipFile(
        Path(os.environ["SHAPLEY_HOME"], "runs", session.address("run"), "run.zip")
    ) as run:
        assert "gender" not in pd.read_parquet(BytesIO(run.read("table.parquet")))
    colleague = Session().open(f"segments?{address}")
    assert "only whoever uploaded the file" in colleague.text()
    assert colleague.widget("Compare by").options == ["grade"]
    assert "taken out of the report" in colleague.go("Export").text()


@pytest.mark.slow
def test_a_date_compares_the_last_two_whole_months_also_in_total(session, store):
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.sqrt(np.arange(900) * 11) // 1, "D")
    table = staff(900).assign(day=days)
    token = store(
        explain(table, "pay", ["day", "years", "grade"], model="smooth", hold_out_by=None)
    )
    session.open(f"segments?run={token}").choose("Compare by", "day")
    assert session.title("decomposition") == "From February 2024 to March 2024"
    assert session.widget("Why does").options[-1] == "April 2024 (to 2024-04-09)"
    sums = table.groupby(days.month)["pay"].sum()
    assert f"A total of {sums[3]:,.0f} for" in session.press("Totals").reload().text()
    assert "number of rows: " in session.labels("decomposition")
    assert "week of 2024-04-01" in session.press("Week").title("decomposition")


@pytest.mark.parametrize(
    ("values", "pair"),
    [
        (["yes"] * 9 + ["no"] * 3, ("no", "yes")),
        ([1] * 9 + [0] * 3, ("0", "1")),
        ([True] * 9 + [False] * 3, ("False", "True")),
        ([2021] * 9 + [2022] * 3 + [2023] * 4, ("2022", "2023")),
        (list("aaaaaabbbccccd"), ("a", "c")),
    ],
)
def test_the_sides_that_a_column_starts_with(values, pair):
    split = splits.by_value(column := pd.Series(values, name="x"), "x")
    assert (split.those, split.these) == pair == split.chosen("gone", pair[0])
    assert list(split.conditions[pair[1]].holds_in(column)) == [str(v) == pair[1] for v in values]


def test_dates_stamped_once_a_month_or_on_weekdays_fill_their_periods():
    for dates in (
        pd.date_range("2024-01", "2024-06", freq="MS"),
        pd.bdate_range("2024-01", "2024-06-30"),
    ):
        column = pd.Series(dates.repeat(30), name="day")
        assert splits.period_lengths(column)[0] == "month"
        assert splits.by_period(column, "month").these == "June 2024"


@pytest.mark.slow
def test_summary_and_segments_do_not_seem_to_disagree(session, store):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(300, 8))).add_prefix("x").assign(treat=[0, 1] * 150)
    noise = (
        pd.Series(random.normal(size=300)).groupby(table["treat"]).transform(lambda y: y - y.mean())
    )
    result = explain(table.assign(y=noise + 0.25 * table["treat"]), "y", model="linear")
    session.open(f"summary?run={store(result)}")
    assert "the average does differ by treat (1 against 0: +0.250 ± " in session.text()
    assert "a gap of +0.250 ± " in session.press("treat").text()
    assert 'has "treat" as not shown to matter. That is a stricter test' in session.text()


def test_sides_that_hardly_overlap_can_be_compared_without_the_column(session, store):
    table = staff().assign(years=lambda t: t["years"] + 27 * (t["gender"] == "woman"))
    session.open(f"segments?run={store(explain(table, 'pay', model='linear'))}&by=gender")
    assert "The sides hardly overlap" in session.text()
    assert "At the same make-up" not in session.text()
    assert 'Left out: "years", "gender"' in session.press("Leave out years").reload().text()


@pytest.mark.parametrize("damaged", ["[1]", '{"these":5}', '{"output":9}', "{", "{}"])
def test_a_damaged_comparison_is_taken_out_of_the_report(session, store, damaged):
    token = store(explain(staff(60), "pay", model="linear"))
    assert "taken out" in session.open(f"export?run={token}&report={quote(damaged)}").text()
    assert session.address("report") is None


@pytest.mark.slow
@pytest.mark.parametrize("has_target", [True, False])
def test_other_rows_open_with_what_changed(session, store, tmp_path, has_target):
    rows = staff(seed=1).assign(years=lambda t: t["years"] + 4, pay=lambda t: t["pay"] + 4)
    rows["pay"] += 15 * (rows["grade"] == "low")
    rows.iloc[:, : 3 + has_target].to_csv(path := tmp_path / "june.csv", index=False)
    session.open(f"explore?run={store(explain(staff(), 'pay', model='smooth'))}").upload(path)
    shown = session.press("Explain these rows").wait().reload().text()
    assert "1 of 3 columns shifted" in shown
    assert "years rose on average" in shown
    assert session.title("shift") == "years"
    assert session.title("decomposition") == "From table.csv to june.csv"
    assert ("does worse than before" in shown) == has_target
    assert ("all of it lies where grade is low" in shown) == has_target
    assert ("Average prediction" in shown) != has_target
    assert b"years rose on average" in session.press("Add to the report").download("the report")
    assert session.press("Row by row").reload().title("waterfall") == "Row 1"
    if has_target:
        assert f"pay averages {rows['pay'].mean():.1f}" in session.go("Summary").text()
