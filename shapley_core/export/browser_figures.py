"""Figures for a browser to draw at any width, and patches that keep many similar ones small.

`templates/figures.js` applies the patches.
"""

from typing import Any

from shapley_core.plots.narrow import FULL_WIDTH, changes_for_width
from shapley_core.plots.theme import Spec

PHONE_WIDTH = 340


def at_both_widths(figure: Spec) -> Spec:
    wide, narrow = (changes_for_width(figure, width) for width in (FULL_WIDTH, PHONE_WIDTH))
    return figure | {"wide": wide, "narrow": narrow, "fullWidth": FULL_WIDTH}


def patch(old: Any, new: Any) -> Any:
    """A JSON merge patch from `old` to `new`, which also patches lists of dicts by position."""
    are_lists = isinstance(old, list) and isinstance(new, list) and len(old) == len(new)
    if are_lists and all(isinstance(item, dict) for item in new):
        old, new = dict(enumerate(old)), dict(enumerate(new))
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    changed = {key: patch(old.get(key), item) for key, item in new.items() if item != old.get(key)}
    return dict.fromkeys(old.keys() - new.keys()) | changed
