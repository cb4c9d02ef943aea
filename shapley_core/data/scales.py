"""The natural order of answers: "Disagree" before "Agree", "Under 18" before "18-29"."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import lru_cache, partial

from shapley_core.data import scale_words as words

MOST_STEPS = 60
NUMBER = re.compile(
    r"(?P<minus>^[^\w-]*-)?[^\w-]?(?P<whole>[1-9]\d{0,2}([,.' ]\d{3})+(?!\d)|\d+)"
    r"([.,](?P<part>\d+))?"
)
BARE_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
INTERVAL = re.compile(r"[(\[](-?(?:inf|\d+\.?\d*(?:e[-+]?\d+)?)), ?\S+[)\]]")  # from pandas or R

Rank = tuple[float, ...]


def natural_order(levels: list[str]) -> list[str]:
    """A scale's steps and then its other answers. Plain names go "Item 2", "Item 10"."""
    if all(map(BARE_NUMBER.fullmatch, levels)):
        return sorted(levels, key=float)
    steps = scale_steps(tuple(levels))
    return [*steps, *sorted((level for level in levels if level not in steps), key=_by_name)]


@lru_cache(maxsize=1_000)
def scale_steps(levels: tuple[str, ...]) -> tuple[str, ...]:
    """The levels that form a scale, from least to most. Empty if they form none."""
    if len(levels) > MOST_STEPS or all(map(BARE_NUMBER.fullmatch, levels)):  # only codes
        return ()
    answers = {level: _plain(level) for level in sorted(levels, key=_by_name) if is_answer(level)}
    best: dict[str, Rank] = {}
    for ranker in _rankers():
        ranks = {level: rank for level, text in answers.items() if (rank := ranker(text))}
        if len(set(ranks.values())) > len(set(best.values())):
            best = ranks
    strangers, steps = len(answers) - len(best), len(set(best.values()))
    least = 3 if all(len(level) < 3 for level in best) else 2  # S and M may be single and married
    if steps < least or strangers > (steps >= 4) or steps * 3 < len(best) * 2:
        return ()
    return tuple(sorted(best, key=best.__getitem__))


def graded_steps(levels: list[str]) -> list[str]:
    """The steps, if all the answers lie on one scale of three or more, from less to more."""
    steps = scale_steps(tuple(levels))
    if len(steps) < 3 or any(is_answer(level) for level in levels if level not in steps):
        return []
    cycles = words.LADDERS[-words.N_CYCLES :]
    goes_round = any(all(_on_ladder(cycle, _plain(step)) for step in steps) for cycle in cycles)
    return [] if goes_round else list(steps)


def is_answer(level: str) -> bool:
    """Whether it answers the question, unlike "Don't know" or "Refused"."""
    return not re.fullmatch(words.NO_ANSWER, _plain(level))


def _rankers() -> Iterator[Callable[[str], Rank]]:
    """Functions that each give an answer's place on one scale, or nothing if it is not on it."""
    yield _in_bands
    yield from (partial(_between, low, high) for low, high in words.OPPOSITES)
    yield from (partial(_on_ladder, ladder) for ladder in words.LADDERS)


def _on_ladder(ladder: list[str], text: str) -> Rank:
    """An answer's place on a listed scale. A step that spells it out beats "very ..."."""
    lean = _has("or more|at least", text) - _has("or less", text)
    text = re.sub(words.HEDGE, "", text)
    fitting = [place for place, step in enumerate(ladder) if re.fullmatch(step, text)]
    spelled = [p for p in fitting if re.fullmatch(ladder[p].replace(r"\w+", "_"), text)]
    return ((spelled or fitting)[0], lean) if fitting else ()


def _between(low: str, high: str, text: str) -> Rank:
    side = _has(high, text) - _has(low, text)
    if not side or re.match(r"(neither|weder|ni|ne|nem|noch)\b", text):
        return (0,) if _has(words.MIDDLE, text) or _has(high, text) else ()
    degrees = {words.WEAKEST: 1, words.WEAK: 2, words.STRONGEST: 5, words.STRONG: 4}
    strength = next((degree for said, degree in degrees.items() if _has(said, text)), 3)
    return (side * strength * (-1 if _has(words.NOT, text) else 1),)


def _in_bands(text: str) -> Rank:
    """A band's place: by its first number, then by lying below, at, from or above that."""
    if interval := INTERVAL.fullmatch(text):
        return (float(interval[1]),)
    if BARE_NUMBER.fullmatch(text):
        return float(text), 1
    if re.fullmatch(words.NOTHING, text):
        return (-math.inf,)
    text = re.sub(r"^once\b|\bone\b|(?<=than )an?\b", "1", text.replace("twice", "2"))
    if not (number := NUMBER.search(text)):
        return ()
    before, after = text[: number.start()], text[number.end() :]
    is_range = bool(re.search(r"\d", after))
    below, above = (bool(re.search(side, text)) for side in (words.BELOW, words.ABOVE))
    if re.search(r"[a-z]", before) and not (below or above or (is_range and " " in text)):
        return ()  # a name, such as "Route 66"
    amount = float(re.sub(r"\D", "", number["whole"]) + "." + (number["part"] or "0"))
    if amount < 1_000:
        amount *= _first(words.MULTIPLES, after)
    period = _first(words.DAYS, after)
    amount *= (
        1 / period if _has("times|per|a (day|week|month|year)|mal|fois|veces", after) else period
    )
    place = 2 if is_range else 0 if below else 3 if above else 1
    return -amount if number["minus"] else amount, place


def _first(factors: dict[str, float], text: str) -> float:
    """The factor of the first of these words in the text."""
    said = re.findall(r"[a-z]+", text)
    found = (by for word in said for unit, by in factors.items() if re.fullmatch(unit, word))
    return next(found, 1)


def _has(choices: str, text: str) -> bool:
    return bool(re.search(rf"\b({choices})\b", text))


def _plain(level: str) -> str:
    letters = unicodedata.normalize("NFKD", level[:100].casefold())
    text = "".join(letter for letter in letters if not unicodedata.combining(letter))
    text = text.translate(str.maketrans("’–—−_", "'--- "))
    return " ".join(text.split()).removesuffix(".")


def _by_name(level: str) -> list[tuple[int, str]]:
    parts = re.split(r"([0-9]+)", level.casefold())
    digits = [part.lstrip("0") for part in parts]
    return [(len(digits[i]), digits[i]) if i % 2 else (0, part) for i, part in enumerate(parts)]
