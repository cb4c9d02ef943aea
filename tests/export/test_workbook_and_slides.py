"""The workbook and the slides, read back with other libraries and checked against pandas."""

import re
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook
from pptx import Presentation

from shapley_core import ShapleyError, explain, explain_fitted, followups
from shapley_core.export import workbook as workbooks
from shapley_core.export.formats import FORMATS
from shapley_core.export.summary import drivers_html
from tests.pages.session import text_of
from tests.support import HOUSE_FEATURES, houses, numbers, policies, survey

LINEAR = {"model": "linear", "cache": False}
HOSTILE = ["=1+1", "{=SUM(A1)}", "http://example.org", "<r>a&b</r>", "@x\x07"]


def book_of(result, output=None):
    return load_workbook(BytesIO(FORMATS[".xlsx"](result, output, [])))


def slides_of(result, output=None):
    return list(Presentation(BytesIO(FORMATS[".pptx"](result, output, []))).slides)


def table_of(sheet, first=""):
    """The table whose first heading starts so."""
    rows = list(sheet.values)
    top = next(at for at, row in enumerate(rows) if str(row[0]).startswith(first))
    return pd.DataFrame(rows[top + 1 :], columns=rows[top])


def chart_of(slide):
    return next((shape.chart for shape in slide.shapes if shape.has_chart), None)


def bars_of(slide):
    plot = chart_of(slide).plots[0]
    return pd.Series(plot.series[0].values, list(plot.categories))


def titled(slides, words):
    return next(slide for slide in slides if words in slide.shapes.title.text)


@pytest.fixture(scope="module")
def prices():
    table = houses(300)
    table.attrs["units"] = {"price": "€", "area": "m²"}
    return explain(table, "price", HOUSE_FEATURES, **LINEAR)


def test_the_workbook_has_the_actual_means_the_shortlist_and_the_values(prices):
    book, data = book_of(prices), prices.data
    assert book.sheetnames == [
        "Summary",
        "Drivers",
        "Model",
        "Shortlist",
        "Values",
        "Settings and notes",
    ]
    assert table_of(book["Summary"], "column")["share"].sum() == pytest.approx(1)
    levels = table_of(book["Drivers"]).query("column == 'district'").set_index("level")
    groups = data["district"].fillna("missing")
    expected = {
        "rows": groups.value_counts(),
        "average price": data["price"].groupby(groups).mean(),
        "credited to the column": prices.to_frame()["district"].groupby(groups).mean(),
    }
    for name, column in expected.items():
        assert levels[name].to_dict() == pytest.approx(column.to_dict())
    assert book["Drivers"]["D2"].number_format == '"€"#,##0'
    listed = table_of(book["Shortlist"])
    assert listed["prediction"].tolist() == pytest.approx(np.sort(prices.predictions[:, 0])[::-1])
    values = table_of(book["Values"])
    np.testing.assert_allclose(values.filter(like="shapley: "), prices.to_frame())
    assert values["value: built"].tolist() == data["built"].tolist()
    assert values["value: garden"].tolist() == data["garden"].tolist()
    assert values["value: area"].isna().tolist() == data["area"].isna().tolist()
    error = table_of(book["Model"], "measure").set_index("measure")["value"]["Typical error"]
    assert error == pytest.approx((data["price"] - prices.predictions[:, 0]).abs().mean())


def test_each_slide_has_a_finding_over_a_chart_that_holds_its_own_numbers(prices):
    slides, data = slides_of(prices), prices.data
    assert slides[0].shapes.title.text.startswith(f"price averages €{data['price'].mean():,.0f} in")
    assert [chart_of(slide) is not None for slide in slides] == [False, *[True] * 6, False]
    assert bars_of(slides[1]).sum() == pytest.approx(1)
    slide, gardens = titled(slides, "garden is True"), data["price"][data["garden"]]
    assert f"€{gardens.mean():,.0f} where" in slide.shapes.title.text
    assert bars_of(slide)[f"True ({len(gardens)} rows)"] == pytest.approx(gardens.mean())
    own = load_workbook(BytesIO(chart_of(slide).part.chart_workbook.xlsx_part.blob)).active
    assert dict(list(own.values)[1:]) == pytest.approx(bars_of(slide).to_dict())
    for slide in slides:
        ids = [shape.shape_id for shape in slide.shapes]
        assert len(set(ids)) == len(ids)
        assert all(shape.text for shape in slide.placeholders)


def test_an_axis_of_rates_ends_at_all_rows():
    result = explain(numbers().assign(y=lambda t: t["x0"] > 0), "y", ["x0"], **LINEAR)
    assert chart_of(titled(slides_of(result), "highest chances")).value_axis.maximum_scale == 1


def test_a_class_has_its_rates_in_both_files():
    result = explain(houses(300), "band", HOUSE_FEATURES, **LINEAR)
    harbour = (result.data["band"] == "low")[result.data["district"] == "harbour"]
    levels = table_of(book_of(result, "low")["Drivers"]).set_index("level")
    assert levels.loc["harbour", "rate of band = low"] == pytest.approx(harbour.mean())
    bars = bars_of(titled(slides_of(result, "low"), "where district is"))
    assert bars[f"harbour ({len(harbour)} rows)"] == pytest.approx(harbour.mean())


def test_percentages_give_the_arithmetic_mean_beside_the_typical_value():
    result = explain(policies(), "cost", ["town"], scale="log", **LINEAR)
    levels, costs = table_of(book_of(result)["Drivers"]), result.data.groupby("town")["cost"]
    assert levels["arithmetic mean"].tolist() == pytest.approx(costs.mean().tolist())
    typical = costs.agg(lambda own: np.exp(np.log(own).mean()))
    assert levels["typical cost"].tolist() == pytest.approx(typical.tolist())


def test_a_survey_has_its_priorities_in_both_files():
    result = explain(table := survey(), "overall", **LINEAR)
    items = table_of(book_of(result)["Priorities"], "place").set_index("item")
    assert set(items.query("advice == 'fix first'").index) == {"speed", "price"}
    assert items["mean rating (1 to 5)"].tolist() == pytest.approx(
        table[items.index].mean().tolist()
    )
    (dots,) = chart_of(titled(slides_of(result), "Fix first: speed and price")).plots[0].series
    assert list(dots.values) == pytest.approx(items["share"].tolist())


def test_a_comparison_is_in_both_files(prices, tmp_path):
    garden, price = prices.data["garden"], prices.data["price"]
    sides = {"without": ["garden"], "names": ("bare", "green")}
    parts = followups.decompose(prices, ~garden, garden, **sides)
    for name in ("both.xlsx", "both.pptx"):
        prices.save(tmp_path / name, comparisons=[parts])
    table = table_of(load_workbook(tmp_path / "both.xlsx")["Comparison"], "part of")
    assert table["amount"].iloc[1:-1].tolist() == pytest.approx(parts["amount"].tolist())
    bars = bars_of(titled(Presentation(tmp_path / "both.pptx").slides, 'for "green" and'))
    gap = price[garden].mean() - price[~garden].mean()
    assert [bars.iloc[:-1].sum(), bars["the whole gap"]] == pytest.approx([gap, gap], abs=1)


def test_a_subgroup_and_a_new_file_get_slides_and_tables_of_their_own(tmp_path):
    table, late = houses(600), np.arange(600) % 2 == 0
    table["price"] += 60_000 * (late & (table["district"] == "harbour"))
    result = explain(table, "price", HOUSE_FEATURES, **LINEAR)
    rows = houses(200, seed=1).query("area > 90").drop(columns="price")
    later = explain(table, "price", HOUSE_FEATURES, rows=rows, **LINEAR)
    groups = followups.subgroups(result, ~late, late)
    frames = [followups.decompose(result, ~late, late), groups]
    frames += [followups.decompose(later), followups.drift(later)]
    for name in ("all.xlsx", "all.pptx"):
        result.save(tmp_path / name, comparisons=frames)
    slides, book = Presentation(tmp_path / "all.pptx").slides, load_workbook(tmp_path / "all.xlsx")
    bars = bars_of(titled(slides, "varies with district"))
    assert bars.tolist() == pytest.approx(groups["amount"].tolist())
    assert bars.index[0].endswith(f"({groups['rows'][0]} rows of B)")
    assert table_of(book["Comparison"], "feature")["rows of B"].tolist() == groups["rows"].tolist()
    assert bars_of(titled(slides, "average prediction")).index[0].startswith("area")
    assert "area rose on average" in str(list(book["Comparison 2"].values))


def test_users_text_is_never_a_formula_a_link_or_markup():
    table = pd.DataFrame({"=A1": HOSTILE * 20, "=id": [f"=B{row}" for row in range(100)]})
    table["+y"] = np.arange(100) % 5 + np.arange(100) % 3 / 9
    table.attrs["units"] = {"+y": '";<&'}
    result = explain(table, "+y", ["=A1"], label="=id", hold_out_by=None, **LINEAR)
    files = [FORMATS[".xlsx"](result, None, [])]
    deck = ZipFile(BytesIO(FORMATS[".pptx"](result, None, [])))
    files += [deck.read(name) for name in deck.namelist() if name.endswith(".xlsx")]
    assert len(files) == 4
    for file in files:
        cells = [cell for sheet in load_workbook(BytesIO(file)) for row in sheet for cell in row]
        assert [cell.value for cell in cells if cell.data_type == "f" or cell.hyperlink] == []
    assert table_of(book_of(result)["Values"])["value: =A1"][:4].tolist() == HOSTILE[:4]
    assert "<r>a&b</r> (20 rows)" in bars_of(titled(slides_of(result), "where =A1 is"))


def test_a_long_table_is_cut_where_the_sheets_name_says_so(prices, monkeypatch):
    monkeypatch.setattr(workbooks, "MOST_VALUES", 1_200)
    monkeypatch.setattr(workbooks, "MOST_LISTED", 50)
    book = book_of(prices)
    assert [book[name].max_row for name in ("Shortlist (top 50)", "Values (first 100 rows)")] == [
        51,
        101,
    ]
    assert "first 100 of 300 rows" in str(list(book["Settings and notes"].values))


def test_a_gap_has_neither_file(prices, tmp_path):
    gap = followups.gap(prices, prices.data["garden"], ~prices.data["garden"])
    for name in ("gap.xlsx", "gap.pptx"):
        with pytest.raises(ShapleyError, match="save the run that it came from"):
            gap.save(tmp_path / name)


TABLE = numbers(90).assign(day=range(90), w=np.arange(90) % 3)


def run(table=TABLE, features=("x0", "x1", "x2"), **settings):
    return explain(table, "y", features, **LINEAR | settings)


KINDS = {
    "claims per 100 holders comes to": lambda: explain(
        policies(), "claims", per="holders", **LINEAR
    ),
    "(fair)": lambda: run(
        TABLE.assign(y=pd.qcut(TABLE["y"], 3, ["poor", "fair", "good"]).astype(str))
    ),
    "y averages 5:": lambda: run(TABLE.assign(y=pd.to_timedelta(320 + TABLE["y"], "min"))),
    "weighted average": lambda: run(weights="w"),
    "the group pair": lambda: run(features={"pair": ["x0", "x1"], "x2": ["x2"]}),
    "1 control, credited first": lambda: run(controls=["x1"], order=["x2"]),
    "The predicted y": lambda: run(rows=TABLE.drop(columns="y").head(40)),
    "the 1 row": lambda: followups.what_if(run(), 0, {"x0": 1}),
    "SHAP values": lambda: followups.fixed_model_values(run()),
    "not used by the model": lambda: explain_fitted(lambda t: t["x0"] * 2, TABLE[["x0", "x1"]]),
    "all 10 rows": lambda: run().subset(TABLE["day"] < 10),
    "No column is shown": lambda: run(TABLE.assign(y=np.arange(90) * 37 % 11), hold_out_by=None),
    "predicted y averages": lambda: run(
        TABLE.assign(y=TABLE["y"].mask(TABLE["day"] > 60, 0.1)), time="day", evaluation="split"
    ),
}


@pytest.mark.parametrize("words", KINDS)
def test_every_kind_of_run_has_a_summary_a_workbook_and_slides(words):
    result = KINDS[words]()
    cells = [cell for sheet in book_of(result) for row in sheet.values for cell in row]
    shapes = [shape for slide in slides_of(result) for shape in slide.placeholders]
    texts = [
        text_of(drivers_html(result, 0)),
        " ".join(cell for cell in cells if isinstance(cell, str)),
        " ".join(shape.text for shape in shapes),
    ]
    assert words in texts[0]
    assert [text for text in texts if re.search(r"\b(nan|inf|None)\b", text)] == []
    overall = texts[0].partition(".\n")[0]
    assert [overall in text for text in texts] == [True] * 3
