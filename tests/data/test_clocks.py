"""A table keeps its own clock, and a DataFrame's dates are found as a file's are."""

import io

import numpy as np
import pandas as pd
import pytest

from shapley_core import read_table
from shapley_core.intake import make_request, with_rows

LOS_ANGELES = "America/Los_Angeles"
FRIDAYS = pd.date_range("2025-01-03 19:00", periods=52, freq="7D")


def table(times):
    return pd.DataFrame({"when": times, "y": np.arange(len(times)) % 7 * 1.5})


def as_text(frame):
    return read_table(io.BytesIO(frame.to_csv(index=False).encode()))


def as_parquet(frame):
    return read_table(io.BytesIO(frame.to_parquet()))


def as_objects(frame):
    moments = [pd.Timestamp(time.isoformat()).to_pydatetime() for time in frame["when"]]
    return frame.assign(when=pd.Series(moments, dtype=object))


FORMS = [as_text, as_parquet, as_objects, pd.DataFrame.copy, lambda f: f.astype({"when": "str"})]


def request_of(frame):
    return make_request(frame, "y", ["when"])


@pytest.mark.parametrize("form", FORMS)
def test_friday_evening_stays_friday_evening_all_year(form):
    request = request_of(form(table(FRIDAYS.tz_localize(LOS_ANGELES))))
    assert request.table["when"].tolist() == list(FRIDAYS)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("zone", ["UTC", "Europe/Berlin", "Asia/Tokyo", LOS_ANGELES])
def test_other_rows_are_brought_to_the_clock_of_the_table(zone, form):
    times = FRIDAYS.tz_localize(LOS_ANGELES)
    request = with_rows(request_of(form(table(times))), form(table(times.tz_convert(zone))))
    assert request.rows["when"].tolist() == list(FRIDAYS)
    assert ("brought to" in "".join(request.rows_source.notes)) == (zone != LOS_ANGELES)


def test_summer_rows_keep_their_clock_beside_a_table_of_one_winter():
    times = FRIDAYS.tz_localize(LOS_ANGELES)
    request = with_rows(request_of(as_text(table(times[:8]))), as_text(table(times[26:30])))
    assert request.rows["when"].tolist() == list(FRIDAYS[26:30])


def test_rows_without_a_zone_are_taken_to_be_on_the_same_clock():
    request = with_rows(request_of(table(FRIDAYS.tz_localize(LOS_ANGELES))), table(FRIDAYS))
    assert request.rows["when"].tolist() == list(FRIDAYS)


MONTHS = pd.date_range("2003-01-01", periods=24, freq="MS")


@pytest.mark.parametrize(
    "cells",
    [MONTHS.strftime("%Y-%m"), MONTHS.strftime("%Y-%m-%d"), MONTHS.strftime("%Y%m%d").astype(int)],
)
def test_dates_in_a_frames_text_or_numbers_are_dates(cells):
    frame = table(cells)
    request = with_rows(request_of(frame), frame[3:4])
    assert request.table["when"].tolist() == list(MONTHS)
    assert request.rows["when"].tolist() == [MONTHS[3]]
    assert frame["when"].tolist() == list(cells)
    assert frame.attrs == {}


@pytest.mark.parametrize(
    "cells", [pd.Categorical(MONTHS.strftime("%Y-%m")), MONTHS[:12].strftime("%d/%m/%Y")]
)
def test_a_category_and_dates_of_unknown_order_stay_as_they_are(cells):
    assert request_of(table(cells)).table["when"].tolist() == list(cells)


def test_a_type_given_to_the_reader_is_obeyed():
    data = table(MONTHS.strftime("%Y%m%d")).to_csv(index=False).encode()
    frame = read_table(io.BytesIO(data), types={"when": "number"})
    assert request_of(frame).table["when"][0] == 20030101
