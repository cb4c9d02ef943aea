"""The one error type for mistakes a user can mend."""

from collections.abc import Iterable
from difflib import get_close_matches


class ShapleyError(ValueError):
    """A mistake in the input or the settings. The message names the cause and the mend."""


def unknown(kind: str, name: object, known: Iterable[object]) -> ShapleyError:
    """An error for a name that does not exist, which suggests the nearest one that does."""
    names = {str(candidate).casefold(): str(candidate) for candidate in known}
    if nearest := get_close_matches(str(name).casefold(), names, n=1):
        hint = f'Did you mean "{names[nearest[0]]}"?'
    else:
        hint = f"Choose from {quoted(names.values())}."
    return ShapleyError(f'There is no {kind} named "{name}". {hint}')


def quoted(names: Iterable[object], most: int = 8) -> str:
    """Names for a message: quoted, and cut short when there are many."""
    listed = [f'"{name}"' for name in names]
    rest = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest
