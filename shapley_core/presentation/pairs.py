"""A pair of columns that work together: the actual outcome by both, and that in a sentence."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise, product

import numpy as np
import pandas as pd

from shapley_core.data.columns import DAY, EPOCH, in_order, kind_of, to_numbers
from shapley_core.explanation import Explanation
from shapley_core.presentation.clock import cell
from shapley_core.presentation.numbers import percent
from shapley_core.presentation.units import Chance, Units
from shapley_core.support.arrays import Floats, Ints
from shapley_core.support.words import left_to_right, shortened

FEW_ROWS, FEW_FRACTION = 5, 0.005  # a cell with less is not shown
ROWS_PER_BAND = 100
MOST_ALONG, MOST_LINES = 6, 3  # bands of a number; a category may have two more
MUCH = 0.4  # of a row's largest effect
LONGEST_NAME = 40


@dataclass(frozen=True, eq=False)
class Bands:
    """A column cut into a few bands of values, or its commonest levels."""

    column: str
    name: str  # for a sentence
    labels: list[str]
    codes: Ints  # of each row; -1 for the rest

    def named(self, band: int) -> str:
        return f"{self.name} is {self.labels[band]}"


@dataclass(frozen=True, eq=False)
class Pair:
    along: Bands
    lines: Bands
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
    """Tabulate and word a pair. None if the rows are too few to show it."""
    first, second = sorted(names, key=lambda name: _suits_the_axis(result.data[name]), reverse=True)
    most = int(np.clip(len(result.data) // ROWS_PER_BAND, 3, MOST_ALONG))
    along, lines = _bands(result, first, most), _bands(result, second, MOST_LINES)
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
    if not (corners := _telling_corners(means, of_effects / sizes, counts)):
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


def _bands(result: Explanation, name: str, most: int) -> Bands:
    column, clock = result.data[name], result.request.clock_of(name)
    if kind_of(column) == "category":
        levels = in_order(column).cat
        codes = levels.codes.to_numpy(np.int64)
        sizes = np.bincount(codes[codes >= 0], minlength=len(levels.categories))
        kept = np.sort(np.argsort(-sizes, kind="stable")[: min(most + 2, (sizes > 0).sum())])
        labels = [shortened(levels.categories[code], LONGEST_NAME) for code in kept]
        return Bands(name, _short_name(result, name), labels, pd.Index(kept).get_indexer(codes))
    values, is_date = to_numbers(column), kind_of(column) == "date"
    unit = result.request.unit_of(name)
    tops = distinct = np.unique(known := values[~np.isnan(values)])
    if len(distinct) > most + 1:
        below = np.sort(known).searchsorted(distinct[:-1], "right") / len(known)
        cuts = distinct[np.abs(below - np.linspace(0, 1, most + 1)[1:-1, None]).argmin(axis=1)]
        if not (is_date or clock):
            cuts = cuts.round(1 - int(np.floor(np.log10(known.std()))))
        inside = (distinct[0] <= cuts) & (cuts < distinct[-1])
        tops = np.union1d(cuts[inside] if inside.any() else distinct[-2], distinct[-1])

    def said(value: float) -> str:
        return cell((EPOCH + value * DAY).floor("D") if is_date else value, clock, unit)

    labels = []
    for low, high in pairwise([-np.inf, *tops.tolist()]):
        if len(held := distinct[(distinct > low) & (distinct <= high)]) == 1:
            labels.append(said(held[0]))
        elif high == tops[-1]:
            labels.append(f"{'after' if is_date else 'over'} {said(low)}")
        else:
            labels.append(
                f"up to {said(high)}" if low < distinct[0] else f"{said(low)} to {said(high)}"
            )
    return Bands(
        name,
        _short_name(result, name),
        labels,
        np.where(np.isnan(values), -1, tops.searchsorted(values)),
    )


def _telling_corners(means: Floats, effects: Floats, counts: np.ndarray) -> tuple[int, ...]:
    """Two lines and two places along them: where the pair's effect is largest, and shows."""
    best = 0.0
    corners: tuple[int, ...] = ()
    for rows, places in product(*(combinations(range(size), 2) for size in means.shape)):
        cells = np.ix_(rows, places)
        actual, fitted = (np.diff(np.diff(each[cells]), axis=0).item() for each in (means, effects))
        # Going by the actual outcome would pick out its noise. Thin cells are less sure.
        telling = min(2 * abs(actual), abs(fitted)) * counts[cells].min() ** 0.25
        if actual * fitted > 0 and telling > best:
            best, corners = telling, (*rows, *places)
    return corners


def _sentence(
    along: Bands, lines: Bands, means: Floats, corners: tuple[int, ...], units: Units
) -> str:
    start, end = corners[2:]
    steps = means[:, end] - means[:, start]
    strong, weak = sorted(corners[:2], key=lambda line: -abs(steps[line]))
    name, largest = along.name, abs(steps[strong])
    lead = f"{name} matters more where {lines.named(strong)}. There"
    if steps[strong] * steps[weak] < -(largest**2) / 4:
        other = lines.name
        lead = f"Which way {name} points depends on {other}. Where that is {lines.labels[strong]}"
    (a, b), (c, d) = (
        [outcome(means[line, at], units, largest) for at in (start, end)] for line in (strong, weak)
    )
    more, less = (units.effect(steps[line], largest) for line in (strong, weak))
    return left_to_right(
        f"{lead}, {outcome_name(units)} is {a} if {along.named(start)}, and {b} if it is "
        f"{along.labels[end]} ({more}). Where {lines.named(weak)}, they are {c} and {d} ({less})."
    )


def outcome(mean: float, units: Units, beside: float = 0) -> str:
    """Write an actual mean. A counted share, unlike a chance, can be all or none."""
    return percent(mean) if isinstance(units, Chance) else units.level(mean, beside)


def outcome_name(units: Units) -> str:
    if isinstance(units, Chance):
        return f"the share with {units.name}"
    return f"the {units.average.removesuffix(' value')} {units}"
