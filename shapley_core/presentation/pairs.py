"""A pair of columns that work together: the actual outcome by both, and that in a sentence."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

import numpy as np
import pandas as pd

from shapley_core.data.columns import kind_of
from shapley_core.explanation import Explanation
from shapley_core.presentation.bands import OTHERS, Bands
from shapley_core.presentation.numbers import MISSING, percent
from shapley_core.presentation.shapes import FEW_FRACTION, FEW_ROWS
from shapley_core.presentation.units import Chance, Units
from shapley_core.support.arrays import Floats, Ints, correlation
from shapley_core.support.words import left_to_right, shortened

ROWS_PER_BAND = 100
MOST_ALONG, MOST_LINES = 6, 3  # bands of a number; a category may have two more
MUCH = 0.4  # of a row's largest effect
CLEARLY_MORE = 1.1  # times as much
LONGEST_NAME = 40


@dataclass(frozen=True, eq=False)
class Axis:
    """One column of a pair, in a few ranges or its commonest levels."""

    column: str
    name: str  # for a sentence
    labels: list[str]
    codes: Ints  # of each row; -1 for the rest
    is_ordered: bool

    def named(self, band: int) -> str:
        return f"{self.name} is {self.labels[band]}"


@dataclass(frozen=True, eq=False)
class Pair:
    along: Axis
    lines: Axis
    means: Floats  # (lines, along): the actual outcome; NaN where there are too few rows
    counts: Ints  # likewise
    effects: Floats  # by row: what the two add together, beyond their separate effects
    sentence: str

    @cached_property
    def usual_reach(self) -> float:
        """The size that four in five rows' effects stay within."""
        return float(np.quantile(np.abs(self.effects), 0.8)) * (1 - 1e-9)

    @property
    def title(self) -> str:
        return f"{self.along.name} and {self.lines.name}"

    @property
    def columns(self) -> tuple[str, str]:
        return self.along.column, self.lines.column


def pair_of(
    result: Explanation, output: int, names: tuple[str, str], effects: Floats
) -> Pair | None:
    """Tabulate and word a pair. None if these rows do not show it."""
    first, second = sorted(names, key=lambda name: _suits_the_axis(result.data[name]), reverse=True)
    most = int(np.clip(len(result.data) // ROWS_PER_BAND, 3, MOST_ALONG))
    along, lines = _axis(result, first, most), _axis(result, second, MOST_LINES)
    actual, shape = result.actual(output), (len(lines.labels), len(along.labels))
    weights = result.weights_or_ones
    known = (along.codes >= 0) & (lines.codes >= 0) & ~np.isnan(actual) & (weights > 0)
    cells = (lines.codes * shape[1] + along.codes)[known]
    counts, sizes, of_actual, of_effects = (
        np.bincount(cells, each[known], shape[0] * shape[1]).reshape(shape)
        for each in (1.0 * known, weights, weights * actual, weights * effects)
    )
    sizes = np.where(counts >= max(FEW_ROWS, FEW_FRACTION * len(cells)), sizes, np.nan)
    means = of_actual / sizes
    noise = pd.Series(actual[known] - means.ravel()[cells]).std()  # of a row, within its cell
    if not (corners := _telling_corners(means, of_effects / sizes, counts, noise)):
        return None
    sentence = _sentence(along, lines, means, corners, Units.of(result, output))
    return Pair(along, lines, means, counts.astype(int), effects, sentence)


def of_search(count: int, *, is_in_model: bool) -> str:
    if not count:
        return (
            "These rows show no pair of columns that clearly works together: as far as they can "
            "tell, each column's effect is the same whatever the others are."
        )
    start = "Two columns work together if the effect of one depends on the other."
    found = "One pair does" if count == 1 else f"These {count} pairs, from the strongest down, do"
    caveat = "" if is_in_model else " That is in the table: this run's model may not see it."
    return f"{start} {found} so clearly, also on rows that were held out.{caveat}"


def of_colours(pair: Pair, partner: str) -> str:
    """Why a feature's dots have the colours of its `partner`."""
    return f"The colours show {partner}, which it works together with. {pair.sentence}"


def of_row(result: Explanation, row: int, output: int, pairs: list[Pair]) -> str:
    """Name a pair that matters much for this row, and more than for most, if there is one."""
    bars = np.abs(result.values[row, :, output])
    for pair in sorted(pairs, key=lambda pair: -abs(pair.effects[row])):
        effect, own = pair.effects[row], [result.column_index(name)[0] for name in pair.columns]
        if (
            min(abs(effect), bars[own].sum()) >= MUCH * bars.max()
            and abs(effect) > pair.usual_reach
        ):
            return left_to_right(
                f"{pair.title} work together here: this combination goes with "
                f"{'more' if effect > 0 else 'less'} than their separate effects would give."
            )
    return ""


def _short_name(result: Explanation, name: str) -> str:
    """A long name without its brackets, if no other column's starts alike."""
    shown = map(result.request.shown, result.request.settings.columns)
    name = result.request.shown(name)
    start = name.partition("(")[0].strip()
    is_own = sum(other.startswith(start) for other in shown) == 1
    return shortened(start if len(name) > LONGEST_NAME / 2 and is_own else name, LONGEST_NAME)


def _suits_the_axis(column: pd.Series) -> tuple[bool, int]:
    return kind_of(column) != "category" and column.nunique() > 2, column.nunique()


def _axis(result: Explanation, name: str, count: int) -> Axis:
    everyone = np.ones((1, len(result.data)), bool)
    bands = Bands(result.request, result.data[name], everyone, FEW_ROWS, count)
    sizes = np.bincount(bands.codes, minlength=len(bands.labels))
    own = [at for at, label in enumerate(bands.labels) if label not in (OTHERS, MISSING)]
    kept = sorted(sorted(own, key=lambda band: -sizes[band])[: count + 2])
    labels = [shortened(bands.labels[band], LONGEST_NAME) for band in kept]
    codes = pd.Index(kept).get_indexer(bands.codes)
    return Axis(name, _short_name(result, name), labels, codes, bands.n_ordered > 0)


def _telling_corners(
    means: Floats, effects: Floats, counts: np.ndarray, noise: float
) -> tuple[int, ...]:
    """Two lines and two places along them: where the pair's effect is largest, and shows by more
    than its standard error.
    """
    best = 0.0
    corners: tuple[int, ...] = ()
    for rows, places in product(*(combinations(range(size), 2) for size in means.shape)):
        cells = np.ix_(rows, places)
        actual, fitted = (np.diff(np.diff(each[cells]), axis=0).item() for each in (means, effects))
        # Going by the actual outcome would pick out its noise. Thin cells are less sure.
        telling = min(2 * abs(actual), abs(fitted)) * counts[cells].min() ** 0.25
        shows = actual * fitted > 0 and abs(actual) > noise * (1 / counts[cells]).sum() ** 0.5
        if shows and telling > best:
            best, corners = telling, (*rows, *places)
    return corners


def _sentence(
    along: Axis, lines: Axis, means: Floats, corners: tuple[int, ...], units: Units
) -> str:
    start, end = corners[2:]
    steps = means[:, end] - means[:, start]
    strong, weak = sorted(corners[:2], key=lambda line: -abs(steps[line]))
    name, largest = along.name, abs(steps[strong])
    depends = f"depends on {lines.name}. Where that is {lines.labels[strong]}"
    # The lead speaks for the whole picture, so more than the four cells must bear it out.
    if steps[strong] * steps[weak] < -(largest**2) / 4 and _are_opposed(means[[strong, weak]]):
        lead = f"Which way {name} points {depends}"
    elif _varies_most(means, strong):
        lead = f"{name} matters more where {lines.named(strong)}. There"
    else:
        lead = f"How {name} matters {depends}"
    (a, b), (c, d) = (
        [outcome(means[line, at], units, largest) for at in (start, end)] for line in (strong, weak)
    )
    more, less = (units.effect(steps[line], largest) for line in (strong, weak))
    others = f"both are {c}" if c == d else f"they are {c} and {d} ({less})"
    return left_to_right(
        f"{lead}, {outcome_name(units)} is {a} if {along.named(start)}, and {b} if it is "
        f"{along.labels[end]} ({more}). Where {lines.named(weak)}, {others}."
    )


def _are_opposed(two_lines: Floats) -> bool:
    """Whether one line is high where the other is low."""
    return correlation(*_where_both(two_lines)) < 0


def _varies_most(means: Floats, line: int) -> bool:
    """Whether a line spans clearly more than each other one."""
    both = (_where_both(means[[line, other]]) for other in range(len(means)) if other != line)
    spans = (np.ptp(each, axis=1) for each in both if each.shape[1] > 1)
    return all(own > CLEARLY_MORE * other for own, other in spans)


def _where_both(two_lines: Floats) -> Floats:
    return two_lines[:, ~np.isnan(two_lines).any(axis=0)]


def outcome(mean: float, units: Units, beside: float = 0) -> str:
    """Write an actual mean. A counted share, unlike a chance, can be all or none."""
    return percent(mean) if isinstance(units, Chance) else units.level(mean, beside)


def outcome_name(units: Units) -> str:
    if isinstance(units, Chance):
        return f"the share with {units.name}"
    return f"the {units.average.removesuffix(' value')} {units}"
