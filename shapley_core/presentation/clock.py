"""Durations and times of day, which are held as days, as people write them.

A column's `clock` is "min:sec", "hours:min" or "time of day", and blank for any other column.
"""

from collections.abc import Callable
from functools import partial
from math import isfinite

from shapley_core.presentation import numbers
from shapley_core.request import Request

DAY = 86_400
SPANS = {"days": DAY, "h": 3_600, "min": 60, "s": 1}
STEPS = (60, 1, 0.1, 0.01, 0.001)  # in seconds, to which a time can be rounded
LONGEST = 4  # days, beyond which nobody counts hours


def written(days: float, clock: str, finest: float = 0) -> str:
    """Write a time as "5:10". A difference of `finest` days stays visible; by default, any."""
    if not isfinite(days) or abs(days) > LONGEST:
        return f"{numbers.figure(days, 4, beside=finest)} days"
    steps = STEPS[clock == "min:sec" :]
    step = next((step for step in steps if step <= abs(finest) * DAY), STEPS[-1])
    minutes, millis = divmod(round(round(abs(days) * DAY / step) * step * 1_000), 60_000)
    seconds = f":{millis / 1_000:06.3f}".rstrip("0").removesuffix(".")
    sign = numbers.MINUS if days < 0 and (minutes or millis) else ""
    if clock == "min:sec" and minutes < 60:
        return f"{sign}{minutes}{seconds}"
    hours = f"{minutes // 60:0{2 if clock == 'time of day' else 1}}"
    return f"{sign}{hours}:{minutes % 60:02}{seconds if millis or clock == 'min:sec' else ''}"


def cell(value: object, clock: str = "", unit: str = "") -> str:
    """A feature's own value, whether or not its column is one of times."""
    is_time = clock and isinstance(value, int | float) and isfinite(value)
    return written(value, clock) if is_time else numbers.cell(value, unit)  # type: ignore[arg-type]


def cells_of(request: Request, column: object) -> Callable[[object], str]:
    """How a column's values are written: on its clock, or with its unit."""
    return partial(cell, clock=request.clock_of(column), unit=request.unit_of(column))


def span(days: float, digits: int = 3) -> str:
    """A difference, such as "12.5 s" or "1 h 30 min". Minutes and hours get no decimals."""
    unit = "h" if 1 <= abs(days) <= LONGEST else _unit(days, 1)
    if unit in ("days", "s") or not isfinite(days):
        return f"{numbers.plain(days * DAY / SPANS[unit], digits)} {unit}" if days else "0"
    smaller = "min" if unit == "h" else "s"
    whole, rest = divmod(round(abs(days) * DAY / SPANS[smaller]), 60)
    return f"{numbers.MINUS if days < 0 else ''}{whole} {unit}" + f" {rest} {smaller}" * bool(rest)


def ticks(low: float, high: float, clock: str, *, effects: bool = False) -> dict[float, str]:
    unit = _unit(high - low, 2)
    per_day = DAY / SPANS[unit]
    places = numbers.round_ticks(low * per_day, high * per_day)
    if effects:
        return {at / per_day: f"{numbers.plain(at)} {unit}" if at else "0" for at in places}
    return {at / per_day: written(at / per_day, clock) for at in places}


def _unit(days: float, least: float) -> str:
    return next((unit for unit, size in SPANS.items() if abs(days) * DAY >= least * size), "s")
