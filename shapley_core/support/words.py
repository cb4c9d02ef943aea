"""Counting in words, and users' words beside numbers."""

import re
from collections import Counter

LONGEST_TEXT = 300  # of a name or a cell that is repeated for every row
JOINT = re.compile(r" - |: |\? (?![-\[])| \[")  # between a question and one of its items
FEWEST_ITEMS, LONG_STEM = 3, 24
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


def without_question(labels: list[str]) -> dict[str, str]:
    """Maps "How do you rate us? - Speed" to "Speed", if that is the only question with items."""
    stems = {label: [label[: joint.end()] for joint in JOINT.finditer(label)] for label in labels}
    uses = Counter(stem for own in stems.values() for stem in own)
    shared = {s for s, n in uses.items() if n >= FEWEST_ITEMS and ("?" in s or len(s) >= LONG_STEM)}
    longest = {
        label: max(found, key=len) for label in labels if (found := shared & {*stems[label]})
    }
    items = {
        label: label.removeprefix(stem).removesuffix("]" * stem.endswith("["))
        for label, stem in longest.items()
    }
    are_clear = all(re.search(r"[^\W\d]{2}", item) and item not in stems for item in items.values())
    return items if are_clear and len(set(longest.values())) == 1 else {}
