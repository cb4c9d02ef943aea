"""Numbers that keep their significant digits, whether a target is near 0.001 or 1e9."""

import re
from math import ceil, floor, isfinite, isnan, log10

import numpy as np
import pandas as pd

from shapley_core.data.columns import level_name
from shapley_core.support.arrays import Floats
from shapley_core.support.words import counted, shortened

MINUS = "−"
MISSING = "missing"
SUFFIXES = {12: "T", 9: "B", 6: "M"}
LAST_POWER = 290  # a figure beyond it is an exponential that was cut short
MOST_TICKS = 7
ROUND_FACTORS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8), (1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3)
CURRENCY_SIGN = re.compile(r"[A-Z]{0,2}[$£¥\u20a0-\u20c0]")
IDLE_ZEROS = re.compile(r"(?:\.|(\.\d*[1-9]))0+(?=[MBT]?$)")


def figure(value: float, digits: int = 3, *, beside: float = 0) -> str:
    """Write `digits` significant digits or more, so that a difference of `beside` shows."""
    if not isfinite(value):
        return "–"
    if value == 0:
        return "0"
    if value > 0 and abs(log10(value)) > LAST_POWER:
        return f">1e+{LAST_POWER}" if value > 1 else f"<1e{MINUS}{LAST_POWER}"
    magnitude = floor(log10(abs(float(f"{value:.{digits - 1}e}"))))
    if beside and isfinite(beside):
        digits = min(max(digits, digits + magnitude - floor(log10(abs(beside)))), 15)
    if not -6 < magnitude < 15:
        text = f"{value:.{digits - 1}e}"
    elif magnitude >= 6 and digits <= 5:
        power = magnitude // 3 * 3
        text = f"{value / 10**power:.{max(digits - 1 - magnitude + power, 0)}f}{SUFFIXES[power]}"
    else:
        text = f"{value:,.{max(digits - 1 - magnitude, 0)}f}"
    return text.replace("-", MINUS)


def signed(value: float, digits: int = 3) -> str:
    return ("+" if value > 0 else "") + figure(value, digits)


def effect(value: float, largest: float) -> str:
    """Write one of a row's effects. Beside the `largest`, a small one needs fewer digits."""
    if abs(value) <= largest * 1e-9:
        return "0"
    return signed(value, 3 if abs(value) >= largest / 10 else 2)


def rounded(value: float, decimals: int) -> str:
    """Write fixed decimals, for numbers that are compared with each other."""
    return f"{value:z,.{decimals}f}".replace("-", MINUS)


def score(value: float) -> str:
    """R² or AUC, never rounded up to perfect."""
    if isnan(value):
        return "undefined"
    return rounded(min(value, 0.999), 3) if 0.995 <= value < 1 - 1e-9 else rounded(value, 2)


def apportioned(parts: Floats, total: float, decimals: int) -> Floats:
    """Round parts so that they add up to `total`, by the method of largest remainders."""
    exact = parts * 10.0**decimals
    whole = exact.round()
    lacking = round(total * 10.0**decimals - whole.sum())
    nearest = np.argsort(np.sign(lacking) * (whole - exact), kind="stable")
    whole[nearest[: abs(lacking)]] += np.sign(lacking)
    return whole / 10.0**decimals


def plain(value: float, digits: int = 6) -> str:
    """Significant digits, without zeros that say nothing."""
    return IDLE_ZEROS.sub(r"\1", figure(value, digits))


def decimals_for(values: object, digits: int = 3) -> int:
    """How many decimals a table column needs to show how its values differ."""
    known = pd.Series(np.ravel(values)).dropna()  # type: ignore[call-overload]
    with np.errstate(over="ignore"):
        spread = known.std(ddof=0) or known.abs().max()
    bulk = known.quantile(0.99, "lower") - known.quantile(0.01, "higher")
    spread = min(spread, bulk) if bulk > 0 else spread  # a wild value must not blunt the others
    return int(np.clip(digits - 1 - np.floor(log10(spread)), 0, 14)) if spread > 0 else 0


def cell(value: object, unit: str = "") -> str:
    """A feature's own value, as it would be said."""
    if pd.isna(value):
        return MISSING
    if isinstance(value, pd.Timestamp):
        return str(value.date() if value == value.normalize() else value.floor("s"))
    if isinstance(value, bool | np.bool_) or not isinstance(value, int | float | np.number):
        return shortened(level_name(value))
    number = float(value)
    if unit:
        is_small = abs(number) < 1e6 and round(number, 2) == number  # so no cent is rounded away
        return in_unit(plain(number, 8 if is_small else 6), unit, number)
    return f"{number:.0f}" if number.is_integer() and 0 <= number < 10_000 else plain(number)


def in_unit(text: str, unit: str, value: float | None = None) -> str:
    """A written number with its unit: "−$5", "12%" or "3 kg". Its `value` fills in the cents."""
    if not unit or not text[-1].isalnum():
        return text
    if not CURRENCY_SIGN.fullmatch(unit):
        return text + unit if unit in ("%", "°") else f"{text} {unit}"
    digits = text.lstrip(f"+{MINUS}<>")
    sign = text.removesuffix(digits)
    if value is not None and digits[-2:-1] == "." and digits[-1].isdigit():
        digits = f"{abs(value):,.2f}"
    return sign + unit + digits


def duration(seconds: float) -> str:
    """A rough time, such as "about 20 seconds"."""
    if seconds < 1.5:
        return "about a second"
    for unit, length in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if seconds >= 1.5 * length:
            return f"about {counted(round(seconds / length), unit)}"
    return f"about {round(seconds) if seconds < 12 else 5 * round(seconds / 5)} seconds"


def chance(probability: float, *, precise: bool = False) -> str:
    """Write a probability in percent, never rounded to certainty."""
    if not 0.001 <= probability <= 0.999:
        return "less than 0.1%" if probability < 0.5 else "more than 99.9%"
    return f"{probability:.{int(precise or not 0.0995 <= probability < 0.99)}%}"


def in_percent(probabilities: Floats) -> Floats:
    """Turn probabilities into percent, so that none looks certain with one decimal."""
    return 100 * np.clip(probabilities, 0.00051, 0.99949)


def percent(fraction: float) -> str:
    """Write a counted share in percent. Unlike a chance, it can be all or none."""
    return f"{fraction:.0%}" if fraction in (0, 1) else chance(fraction)


def with_article(amount: str) -> str:
    return f"{'an' if re.match(r'8|1[18](?![0-9])', amount) else 'a'} {amount}"


def round_ticks(low: float, high: float) -> list[float]:
    rough = (high - low) / 6 or 0.01
    step = next(s for m in (1, 2, 5, 10) if (s := m * 10 ** np.floor(np.log10(rough))) >= rough)
    ticks = np.arange(np.floor(low / step), np.ceil(high / step) + 1) * step
    return ticks.round(2 - floor(log10(step))).tolist()


def log_ticks(low: float, high: float) -> list[float]:
    """Round numbers, as many as a logarithmic axis has room for, and some beyond its ends."""
    if high < 2.2 * low:
        return [tick for tick in round_ticks(low, high) if tick > 0]
    powers = range(floor(log10(low)), ceil(log10(high)) + 1)
    for factors in ROUND_FACTORS:
        ticks = [factor * 10.0**power for power in powers for factor in factors]
        if sum(low <= tick <= high for tick in ticks) <= MOST_TICKS:
            return ticks
    return [10.0**power for power in powers if power % ceil(len(powers) / MOST_TICKS) == 0]
