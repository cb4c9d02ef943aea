"""A file's currency signs, units and variable labels, from the reader to figures and sentences."""

import json
from io import BytesIO

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from openpyxl import Workbook

from shapley_core import ShapleyError, explain, followups, plots, read_table
from shapley_core.presentation import findings, numbers
from shapley_core.presentation.rows_table import rows_table
from shapley_core.presentation.units import Units
from shapley_core.reading.measures import unit_in_format
from shapley_core.support.words import without_question
from tests.support import reloaded

LABELS = {"q1": "Floor area", "q2": "Monthly fee", "q3": "Part of town", "y": "Sale price"}


def flats(rows=80):
    random = np.random.default_rng(0)
    area, fee = random.integers(30, 120, rows), random.uniform(20, 90, rows).round(1)
    town = random.choice(["east", "west"], rows)
    price = 900 * area - 300 * fee + 20_000 * (town == "west") + random.normal(0, 900, rows)
    return pd.DataFrame({"q1": area, "q2": fee, "q3": town, "y": price.round()})


def read(text):
    return read_table(BytesIO(text.encode()))


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    path = tmp_path_factory.mktemp("spss") / "flats.sav"
    formats = {"q2": "DOLLAR8.2", "y": "DOLLAR10.0"}
    pyreadstat.write_sav(flats(), path, column_labels=LABELS, variable_format=formats)
    return reloaded(explain(read_table(path), "y", model="linear", cache=False))


@pytest.mark.parametrize(
    ("text", "units"),
    [
        ('a,b,c\n"$1,200",12%,x\n$900,7.5%,y', {"a": "$", "b": "%"}),
        ("a;b\n1.250,50 €;3\n980,00 €;4", {"a": "€"}),
        ("a,b\n$12,3\n€9,4", {}),
        ("mass,speed,count\n(kg),[m/s],(-)\n1,2,3\n4,5,6\n7,8,9", {"mass": "kg", "speed": "m/s"}),
        ("mass,heat\nkg,°C\n1,2\n4,5\n7,8", {"mass": "kg", "heat": "°C"}),
        ("a,b,c\nfloat,int,m\n1,2,3\n4,5,6\n7,8,9", {}),
    ],
)
def test_the_reader_keeps_a_unit_that_is_beyond_doubt(text, units):
    assert read(text).attrs["units"] == units


@pytest.mark.parametrize(
    ("code", "unit"),
    [
        ('"$"#,##0.00', "$"),
        ('_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', "$"),
        ("#,##0.00\\ [$€-407]", "€"),
        ("[$CHF-807] #,##0", "CHF"),
        ("[$-409]0.00", ""),
        ("#,##0 _€", ""),
        ('0.0 "kg"', "kg"),
        ('"£"0.0,,"m"', ""),
        ("0.0%", ""),
    ],
)
def test_a_number_format_gives_the_unit_of_the_stored_number(code, unit):
    assert unit_in_format(code) == unit


def test_a_workbooks_currency_formats_follow_their_columns():
    book = Workbook()
    book.active.title, sheet = "Read me", book.create_sheet("Sales")
    for row, cells in enumerate([("n", "price", "mixed"), *[(n, 9.5 * n, n) for n in range(9)]], 3):
        formats = "General", "#,##0.00\\ [$€-407]", '"$"0' if row % 2 else '"£"0'
        for column, (cell, code) in enumerate(zip(cells, formats, strict=True), 2):
            sheet.cell(row, column, cell).number_format = code
    book.save(file := BytesIO())
    assert read_table(file).attrs["units"] == {"price": "€"}


def test_sentences_have_the_labels_and_units_after_a_run_file(labelled):
    row = labelled.data.iloc[0]
    said = findings.of_row(labelled, 0, 0)
    assert said.startswith(f"The predicted Sale price is ${labelled.predictions[0, 0]:,.0f}, ")
    assert findings.feature_label(labelled, 1, 1) == f"Monthly fee = ${labelled.data['q2'][1]:.2f}"
    assert f"${row['y']:,.0f}" in rows_table(labelled, 0).texts()[0]
    assert followups.drivers(labelled).index[0] == "q1"
    assert "where Floor area is" in followups.drivers(labelled)["sentence"].iloc[0]


def test_no_figure_shows_a_code_that_has_a_label(labelled):
    west, fixed = labelled.data["q3"] == "west", followups.fixed_model_values(labelled, 0)
    names = "waterfall bar beeswarm dependence performance best_subsets interactions quality"
    figures = [getattr(plots, name)(labelled) for name in names.split()]
    figures += [
        plots.dependence(labelled, "q3"),
        plots.comparison(labelled, fixed),
        plots.partial_dependence(followups.partial_dependence(labelled, "q2"), fixed),
        plots.waterfall(followups.gap(labelled, ~west, west)),
    ]
    for figure in figures:
        texts = json.dumps(json.loads(figure.to_json(), object_hook=lambda o: o | {"bdata": 0}))
        assert [code for code in ("q1", "q2", "q3") if code in texts] == []
    assert figures[1].data[0].text[0] == f"${labelled.importances[0, 0]:,.0f}"
    assert figures[1].layout.xaxis.title.text.endswith("Sale price, in $")
    assert plots.dependence(labelled, "q2").layout.xaxis.title.text == "Monthly fee, in $"


@pytest.mark.parametrize(
    ("unit", "level", "effect"),
    [("$", "$12.34", "−$2,500"), ("%", "12.3%", "−2,500 points"), ("kg", "12.3 kg", "−2,500 kg")],
)
def test_levels_and_differences_take_the_unit(unit, level, effect):
    units = Units.restored(*Units("y", measure=unit).stored())
    assert (units.level(12.34), units.effect(-2_500)) == (level, effect)


def test_an_amount_of_money_keeps_its_cents():
    said = [numbers.cell(value, "£") for value in (70.7, 3_300, 12_345.67, -0.125, 2.5e6, np.nan)]
    assert said == ["£70.70", "£3,300", "£12,345.67", "−£0.125", "£2,500,000", "missing"]


def test_a_column_that_was_rescaled_after_reading_loses_its_unit():
    frame = read(flats().assign(y=lambda t: "$" + t["y"].astype(str)).to_csv(index=False))
    tables = frame.head(40), frame.assign(y=np.log(frame["y"])), frame.assign(y=frame["y"] / 1_000)
    found = [explain(table, "y", model="linear").request.unit_of("y") for table in tables]
    assert found == ["$", "", ""]


def test_a_caller_can_give_labels_and_units_and_like_labels_stay_apart():
    frame = flats()
    frame.attrs = {"units": {"y": "€", "q3": "kg"}, "labels": {"q1": "Size", "q2": "Size"}}
    result = explain(frame, "y", model="linear")
    assert result.shown_names == ["Size (q1)", "Size (q2)", "q3"]
    assert result.request.source.units == {"y": "€"}
    frame.attrs["units"] = "€"
    with pytest.raises(ShapleyError, match="must map columns"):
        explain(frame, "y", model="linear")


def test_a_long_question_is_cut_before_the_items_that_share_it():
    frame, question = (
        flats(),
        "Thinking of your last stay with us, how would you rate each of these?",
    )
    frame.attrs["labels"] = {"q1": f"{question} - The room", "q2": f"{question} - The fee"}
    labels = plots.waterfall(explain(frame, "y", model="linear")).layout.yaxis.ticktext
    said = " ".join(labels).replace("<br>", " ")
    assert "Thinking of your last stay wi… - The room = " in said
    assert "… - The fee = " in said


@pytest.mark.parametrize(
    ("labels", "items"),
    [
        (["Rate us? - Speed", "Rate us? - Price", "Rate us? - Staff", "Age"], "Speed Price Staff"),
        (
            ["Do you agree? [Fast]", "Do you agree? [Fair]", "Do you agree? [Kind]"],
            "Fast Fair Kind",
        ),
        (["Income: wages", "Income: rents", "Income: gifts"], ""),
        ([f"What did you earn? - {year}" for year in (2019, 2020, 2021)], ""),
        ([f"{q}? - {item}" for q in ("Needed", "Liked") for item in ("Gym", "Bar", "Spa")], ""),
    ],
)
def test_a_question_is_dropped_only_where_its_items_are_clear_without_it(labels, items):
    assert list(without_question(labels).values()) == items.split()
