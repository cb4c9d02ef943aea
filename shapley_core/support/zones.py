"""Time zones. A table keeps the time on its own clock, and remembers which clock that is."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pandas as pd

Reading = tuple[datetime, timedelta]  # a time on the clock, and how far that is ahead of UTC


def on_the_clock(moment: object) -> object:
    return moment.replace(tzinfo=None) if isinstance(moment, datetime) else moment


def zone_of(clock: np.ndarray, offsets: np.ndarray) -> str:
    """A zone that has these offsets, such as "-08:00" or "Z", at these times; blank if none."""
    times = pd.DataFrame({"clock": clock, "offset": offsets, "month": clock.astype("M8[M]")})
    ends = times.groupby(["offset", "month"])["clock"].agg(["min", "max"]).stack()
    readings = [(time, _offset(key[0])) for key, time in ends.items()]
    first, *others = {offset for _, offset in readings}
    if not others:
        return str(timezone(first)) if abs(first) < timedelta(days=1) else ""
    return zone_with(readings)


def zone_with(readings: Iterable[Reading]) -> str:
    """A zone whose clock gives them all, or else a blank."""
    plain = [(pd.Timestamp(time).to_pydatetime(warn=False), offset) for time, offset in readings]
    for name in sorted(available_timezones()):
        zone = ZoneInfo(name)
        # The hour that comes twice in autumn has either offset.
        if all(
            offset in (zone.utcoffset(time), zone.utcoffset(time.replace(fold=1)))
            for time, offset in plain
        ):
            return name
    return ""


def _offset(written: str) -> timedelta:
    if not (found := re.search(r"([-+])(\d\d):?(\d\d)?", written)):
        return timedelta(0)
    size = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
    return -size if found[1] == "-" else size
