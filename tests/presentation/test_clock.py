"""Durations and times of day are shown as people write them."""

import io
import re

import numpy as np
import pandas as pd
import pytest

from shapley_core import explain, load, plots, read_table
from shapley_core.data.clocks import days_of
from shapley_core.presentation.clock import span, written
from shapley_core.presentation.drivers import driver_of
from shapley_core.presentation.findings import feature_labels
from shapley_core.presentation.row_filter import Condition, RowFilter
from shapley_core.presentation.rows_table import rows_table
from shapley_core.presentation.units import Units

DAY = 86_400


@pytest.mark.parametrize(
    ("seconds", "clock", "text"),
    [
        (310, "min:sec", "5:10"),
        (300, "min:sec", "5:00"),
        (82.417, "min:sec", "1:22.417"),
        (3_720, "min:sec", "1:02:00"),
        (-1.5, "min:sec", "−0:01.5"),
        (135_000, "hours:min", "37:30"),
        (3_735, "hours:min", "1:02:15"),
        (22_500, "time of day", "06:15"),
    ],
)
def test_a_time_is_written_and_read_back(seconds, clock, text):
    assert written(seconds / DAY, clock) == text
    assert days_of(clock, text) * DAY == pytest.approx(seconds)


def test_rounding_carries_into_the_minute_and_differences_have_a_unit():
    assert written(119.8 / DAY, "min:sec", 2 / DAY) == "2:00"
    assert [span(s / DAY) for s in (12.5, -150, 9_000)] == ["12.5 s", "−2 min 30 s", "2 h 30 min"]
    assert days_of("min:sec", "soon") is None


@pytest.fixture(scope="module")
def runs():
    random = np.random.default_rng(0)
    paces, starts = random.integers(240, 400, 120), random.integers(6 * 60, 20 * 60, 120)
    lines = [
        ",".join(f"{time // 60:02}:{time % 60:02}" for time in (pace, start, 5 * pace))
        for pace, start in [(310, 375), *zip(paces, starts, strict=True)]
    ]
    return read_table(io.BytesIO("\n".join(["pace,start,5k", *lines]).encode()))


@pytest.fixture(scope="module")
def result(runs, tmp_path_factory):
    path = tmp_path_factory.mktemp("runs") / "run.zip"
    explain(runs, "5k", ["pace", "start"], model="linear").save(path)
    return load(path)


def test_labels_and_the_rows_table_show_times(result):
    labels = [feature_labels(result, np.array([0]), feature)[0] for feature in (0, 1)]
    assert labels == ["pace = 5:10", "start = 06:15"]
    assert rows_table(result, 0).texts()[0][1:] == ("25:50", "25:50", "0:00", "5:10", "06:15")


def test_a_target_of_times_has_times_for_levels_and_spans_for_effects(result):
    units = Units.restored(*Units.of(result, 0).stored())
    assert units.level(result.predictions[0, 0]) == "25:50"
    assert units.effect(30 / DAY) == "+30 s"


def test_bands_axes_and_hover_texts_show_times(result):
    assert re.fullmatch(r"up to \d:\d\d", driver_of(result, 0, 0).shape.labels[0])
    figure = plots.dependence(result, "pace")
    ticks = dict(zip(figure.layout.xaxis.ticktext, figure.layout.xaxis.tickvals, strict=True))
    assert ticks["5:00"] == pytest.approx(300 / DAY)
    assert "pace = 5:10" in figure.data[0].hovertext[0]


def test_a_filter_names_its_ends_as_times():
    kept = RowFilter((Condition("pace", low=310 / DAY, clock="min:sec"),)).to_text()
    assert str(RowFilter.from_text(kept)) == "pace is 5:10 or more"


def test_a_frames_durations_are_times_and_converted_days_are_numbers(runs):
    frame = runs.assign(
        pace=runs["pace"] * DAY, start=pd.to_timedelta(runs["start"] * 1440, "min").dt.round("s")
    )
    result = explain(frame, "5k", ["pace", "start"], model="linear")
    labels = [feature_labels(result, np.array([0]), feature)[0] for feature in (0, 1)]
    assert labels == ["pace = 310", "start = 6:15"]
