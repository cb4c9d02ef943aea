"""Counting in words."""


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Such as "1 row" and "2,500 rows". `plural` is for a noun that does not just add an s."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
