"""Which columns have shifted from the training table to new rows."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from shapley_core.data.columns import DAY, EPOCH, kind_of, to_numbers
from shapley_core.errors import ShapleyError
from shapley_core.explanation import Choice, Explanation
from shapley_core.followups.additive import in_blocks
from shapley_core.followups.refits import ratio, without_each
from shapley_core.followups.score_change import score_change
from shapley_core.followups.two_sides import TwoSides
from shapley_core.followups.verdicts import holm
from shapley_core.presentation.bands import Bands
from shapley_core.presentation.drift import Drift, Histogram, of_band, of_means
from shapley_core.presentation.numbers import MISSING
from shapley_core.presentation.units import Units
from shapley_core.support.arrays import Floats, Ints
from shapley_core.theory.intervals import p_value_of_zeros

N_BANDS, FEWEST_ROWS = 8, 5
FAMILY_ERROR = 0.05
NOTABLE = 0.02  # of the rows, that must have changed band
VISIBLE = 0.1  # of a number's deviation, for a move of its mean to tell the story


def drift(result: Explanation, output: Choice = None) -> pd.DataFrame:
    """What changed from the training table to the new rows: its columns, and the model's score.

    Parameters
    ----------
    result : a run with `rows=`.
    output : the class that the score is about; by default the event.

    Returns
    -------
    A frame by column, the largest shift first. `before` and `after` are a number's means, or the
    shares of the `level` that moved most. `shifted` is true where the column changed by more than
    chance, `size` is the part of the rows that would have to change band, and `sentence` says it.
    With a target, `attrs["score"]` has the score `before` and `after`, the 95% interval `low` to
    `high` of its change, and a `verdict`: "holds", "worse", "biased" or "unclear".

    Examples
    --------
    >>> larger = houses.assign(area=houses["area"] + 60)
    >>> later = explain(houses, "price", result.feature_names, rows=larger)
    >>> followups.drift(later).query("shifted").index.tolist()
    ['area']
    """
    if result.request.rows is None:
        raise ShapleyError("Drift compares the training table with new rows. Give explain rows=.")
    sides = TwoSides.of(result, output=output)
    shifts = [Shift(sides, name) for name in sides.settings.columns]
    is_clear = holm(np.array([shift.p_value() for shift in shifts]), FAMILY_ERROR)
    frame = pd.DataFrame([shift.line() for shift in shifts], sides.settings.columns)
    frame.insert(2, "shifted", is_clear & (frame["size"] >= NOTABLE))
    frame = frame.sort_values(["shifted", "size"], ascending=False, kind="stable")
    histograms = {shift.name: shift.histogram for shift in shifts}
    units, score = Units.of(result, sides.output).stored(), score_change(sides)
    frame.attrs = asdict(Drift(list(sides.names), sides.counts, units, histograms, score))
    return frame


class Shift:
    """One column in both tables."""

    def __init__(self, sides: TwoSides, name: str) -> None:
        self.sides, self.name, self.column = sides, name, sides.data[name]
        request, everyone = sides.result.request, np.ones((1, len(self.column)), bool)
        self.bands = bands = Bands(request, self.column, everyone, FEWEST_ROWS, N_BANDS)
        count = len(bands.labels)
        self.shares = np.array([np.bincount(bands.codes, w, count + 1)[:-1] for w in sides.shares])
        before, after = self.shares.tolist()
        self.histogram = Histogram(
            request.shown(name), bands.labels, before, after, bands.n_ordered > 0
        )

    def p_value(self) -> float:
        """Test for a change in the bands' shares and, for a number, also in its mean rank."""
        if not self.bands.labels:
            return 1.0
        inverse_sizes, n_ordered = np.square(self.sides.shares).sum(axis=1), self.bands.n_ordered
        pooled = inverse_sizes[::-1] @ self.shares / inverse_sizes.sum()
        ordered, found = pooled[:n_ordered], []
        ranks = ordered.cumsum() - ordered / 2 - ordered.sum() / 2
        for clusters in self.sides.clusters:
            if not (freedom := self.sides.freedom(blocks := in_blocks(clusters))):
                return 1.0
            tests = [(moves := self._moves(blocks), pooled * (1 - pooled))]
            if n_ordered > 2:
                tests.append((moves[:, :n_ordered] @ ranks[:, None], ordered @ np.square(ranks)))
            each = [p_value_of_zeros(own, v * inverse_sizes.sum(), freedom) for own, v in tests]
            found.append(min(each) * len(each))
        return max(found)

    def _moves(self, blocks: Ints) -> Floats:
        """Each band's change of share, from all rows and then without each block."""
        n_codes = len(self.bands.labels) + 1
        cells, size = blocks * n_codes + self.bands.codes, (blocks.max() + 1) * n_codes
        sums = (np.bincount(cells, own, size).reshape(-1, n_codes) for own in self.sides.shares)
        before, after = (ratio(s, s.sum(axis=1, keepdims=True)) for s in map(without_each, sums))
        return (after - before)[:, :-1]

    def line(self) -> dict[str, object]:
        """The column's line of the frame."""
        moves = self.shares[1] - self.shares[0]
        before, after, level, sentence = np.nan, np.nan, None, ""
        if len(moves):
            band = (np.abs(moves) + 1e-9 * np.sign(moves)).argmax()  # of two, the one that rose
            (before, after), level = self.shares[:, band], self.bands.labels[band]
            sentence = of_band(self.histogram.shown, level, before, after)
        if kind_of(self.column) != "category":
            values = to_numbers(self.column)
            weights = self.sides.shares * ~np.isnan(values)
            with np.errstate(invalid="ignore"):
                before, after = weights @ np.nan_to_num(values) / weights.sum(axis=1)
            if abs(after - before) > VISIBLE * pd.Series(values).std():
                moved = of_means(self.sides.result.request, self.column, weights, before, after)
                sentence = f"{sentence} {moved}" if level == MISSING else moved
            if kind_of(self.column) == "date":
                before, after = EPOCH + pd.Series([before, after]).round() * DAY
            level = None
        size = np.abs(moves).sum() / 2
        return {
            "before": before,
            "after": after,
            "level": level,
            "size": size,
            "sentence": sentence,
        }
