"""Columns' names without the question that several of them start with."""

import re
from collections import Counter
from functools import lru_cache

from shapley_core.request import Request

JOINT = re.compile(r" - |: |\? (?![-\[])| \[")
FEWEST_ITEMS, SHORTEST_STEM, SHORTEST_ITEM = 3, 8, 3


def brief(request: Request, name: object) -> str:
    """A feature's or a column's label, with "How do you rate us? - Speed" cut to "Speed"."""
    names = dict.fromkeys([*request.settings.features, *request.settings.columns])
    shown = request.shown(name)
    return _without_stems(tuple(map(request.shown, names))).get(shown, shown)


@lru_cache(maxsize=16)
def _without_stems(texts: tuple[str, ...]) -> dict[str, str]:
    stems = {text: [text[: joint.end()] for joint in JOINT.finditer(text)] for text in texts}
    uses = Counter(stem for own in stems.values() for stem in own if len(stem) >= SHORTEST_STEM)
    items = {}
    for text, own in stems.items():
        stem = max((stem for stem in own if uses[stem] >= FEWEST_ITEMS), key=len, default="")
        items[text] = text.removeprefix(stem).removesuffix("]" * stem.endswith("["))
    alike = Counter(items.values())
    return {t: item for t, item in items.items() if alike[item] == 1 and len(item) >= SHORTEST_ITEM}
