"""What changed from the training table to new rows, in words."""

from dataclasses import dataclass
from math import isfinite

import numpy as np
import pandas as pd

from shapley_core.data.columns import kind_of
from shapley_core.data.times import is_time
from shapley_core.errors import ShapleyError, quoted
from shapley_core.presentation import numbers
from shapley_core.presentation.sides import averages_of
from shapley_core.presentation.units import Units
from shapley_core.request import Request
from shapley_core.support.arrays import Floats
from shapley_core.support.words import counted

FEWEST_ROWS = 30  # below which new rows are a few cases to predict, and hardly a sample
MOST_LISTED = 6  # shifts, that each get a sentence
# The verdicts on a model.
HOLDS, WORSE, BIASED, UNCLEAR = "holds", "worse", "biased", "unclear"


@dataclass(frozen=True)
class ScoreChange:
    """A model's score on held-out training rows and on new rows. Ranges are 95% intervals."""

    measure: str
    before: float
    after: float
    low: float  # of the change
    high: float
    predicted: float  # the new rows' mean
    actual: float
    bias_margin: float  # of the difference between those two
    errs_more: bool  # whether the squared error has clearly grown
    verdict: str


@dataclass(frozen=True)
class Histogram:
    """How one column's rows spread over its bands, in each table."""

    shown: str  # the column, as people call it
    labels: list[str]
    before: list[float]
    after: list[float]
    is_ordered: bool


@dataclass(frozen=True)
class Drift:
    """What the frame of shifts holds in its `attrs`, as plain data."""

    names: list[str]
    counts: list[int]
    units: list[str]
    histograms: dict[str, Histogram]
    score: ScoreChange | None

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Drift":
        if "histograms" not in (attrs := getattr(frame, "attrs", {})):
            raise ShapleyError("This needs the frame that followups.drift gave.")
        histograms = {name: Histogram(**own) for name, own in attrs["histograms"].items()}
        score = ScoreChange(**attrs["score"]) if attrs["score"] else None
        return cls(attrs["names"], attrs["counts"], attrs["units"], histograms, score)


def verdict_of(frame: pd.DataFrame) -> tuple[str, str]:
    """Whether the model still holds, in a few words and then with its figures."""
    about = Drift.of(frame)
    if not (score := about.score):
        why = "That needs new rows whose target is known, with enough of each outcome."
        return "The model cannot be checked yet", why
    units, (first, second) = Units.restored(*about.units), about.names
    before, after = numbers.score(score.before), numbers.score(score.after)
    words = (
        f'Its {score.measure} was {before} on held-out rows of "{first}", and is {after} on '
        f'"{second}".'
    )
    if isfinite(score.low):
        decimals = 2 if score.high - score.low > 0.02 else 3
        low, high = (_signed(end, decimals) for end in (score.low, score.high))
        words += f" The 95% range of that change is {low} to {high}."
    gap = score.actual - score.predicted
    if abs(gap) > score.bias_margin and score.verdict != HOLDS:
        predicted, actual = (
            units.level(mean, units.visible_step(abs(gap)))
            for mean in (score.predicted, score.actual)
        )
        words += (
            f" For the new rows it predicts {units.on_average(predicted)}, against an actual "
            f"{actual}."
        )
    if score.verdict == WORSE and score.measure == "R²" and not score.errs_more:
        why = "Its errors are not clearly larger, so the new rows may just vary less."
        return "The model explains less of the new rows", f"{words} {why}"
    if score.verdict == HOLDS:
        return "The model still holds", words
    if score.verdict == UNCLEAR:
        return "These rows cannot tell whether the model still holds", words
    title = "The model does worse than before"
    if score.verdict == BIASED:
        title = f"The model now predicts too {'low' if gap > 0 else 'high'}"
    return title, f"{words} Train it again with the new rows before you rely on it."


def listed_shifts(frame: pd.DataFrame) -> pd.Series:
    """The sentences about the largest shifts, by column."""
    return frame["sentence"][frame["shifted"]].iloc[:MOST_LISTED]


def of_shifts(frame: pd.DataFrame) -> tuple[str, str]:
    """How many columns shifted, and what to add after the listed ones."""
    about, shifted = Drift.of(frame), frame.index[frame["shifted"]]
    if not len(shifted):
        few = f" With only {counted(min(about.counts), 'row')}, a shift would have to be large."
        alike = "All lie within what another sample of the same rows could give."
        return "No column has clearly shifted", alike + few * (min(about.counts) < 10 * FEWEST_ROWS)
    title = f"{len(shifted):,} of {counted(len(frame), 'column')} shifted"
    smaller = [about.histograms[name].shown for name in shifted[MOST_LISTED:]]
    sentences = [f"Smaller shifts: {quoted(smaller, 12)}."] if smaller else []
    if rest := len(frame) - len(shifted):
        sentences.append(
            f"{'The other' if rest == 1 else f'The other {rest:,}'} did not clearly move."
        )
    return title, " ".join(sentences)


def of_band(shown: str, level: str, before: float, after: float) -> str:
    first, second = (numbers.percent(round(share, 9)) for share in (before, after))
    return f"{shown} is {level} in {second} of the rows, against {first} before."


def of_means(
    request: Request, column: pd.Series, weights: Floats, before: float, after: float
) -> str:
    """How a number's mean moved. Only an amount, unlike a year or a share, grows in percent."""
    clock, unit = request.clock_of(column.name), request.unit_of(column.name)
    means, verb = averages_of(column, weights, np.zeros(0), clock, unit), "moved"
    if kind_of(column) == "number":
        verb = "rose" if after > before else "fell"
        is_plain = not (clock or is_time(column) or unit[:1] in ("%", "°"))
        if is_plain and column.min() >= 0 and before > 0 and column.max() > 1:
            means += f" ({numbers.signed(100 * (after / before - 1), 2)}%)"
    return f"{request.shown(column.name)} {verb} on average{means}."


def _signed(change: float, decimals: int) -> str:
    return "+" * (round(change, decimals) > 0) + numbers.rounded(change, decimals)
