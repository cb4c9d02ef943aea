"""Counting in words, and users' words beside numbers."""

import re

LONGEST_TEXT = 300  # of a name or a cell that is repeated for every row
DIRECTION_CONTROLS = re.compile(r"[\u202a-\u202e\u2066-\u2069]")
RIGHT_TO_LEFT = r"[\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefc]"
END_OF_RIGHT_TO_LEFT = re.compile(rf"{RIGHT_TO_LEFT}(?![\s_]*{RIGHT_TO_LEFT}|\u200e)")


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Write "1 row" or "2,500 rows". `plural` is for a noun that does not just add an s."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def in_full(amount: float) -> str:
    """Six significant digits, or as many more as keep the cents."""
    digits = min(max(6, len(f"{abs(amount):.0f}") + 2), 15)
    return re.sub("^-", "−", f"{amount:z,.{digits}g}")


def words_in(name: str) -> list[str]:
    """Split a name into lower-case words, alike for "SalePrice" and "sale_price"."""
    return re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def shortened(text: str, longest: int = LONGEST_TEXT) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def left_to_right(text: str) -> str:
    """The same to the eye, but no name in it can turn the number after it around.

    Invisible direction controls are dropped. Hebrew and Arabic words get a left-to-right mark
    behind them, without which -0.5 would be drawn as 0.5-.
    """
    return END_OF_RIGHT_TO_LEFT.sub("\\g<0>\u200e", DIRECTION_CONTROLS.sub("", text))


def in_sentence(name: str, longest: int = 90) -> str:
    """A name among other words. A question or a long phrase needs quotation marks there."""
    is_phrase = len(name.split()) > 4 or name.endswith(("?", ".", ":"))
    return f'"{shortened(name, longest)}"' if is_phrase else shortened(name, longest)


def listed(names: list[str]) -> str:
    """Write "a, b and c"."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
