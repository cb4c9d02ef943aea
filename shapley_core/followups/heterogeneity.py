"""For whom two sides differ: the remainder of a decomposition, band by band of each column.

The column that accounts for most is taken first. The others are then tested on what it leaves, so
that one which only goes with it is not named. Tests weigh most the rows that both sides have, which
gives them most power. Amounts are at the second side's make-up, and so add up to the remainder.
"""

from collections.abc import Iterable
from dataclasses import asdict

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from shapley_core.explanation import Choice, Explanation
from shapley_core.followups.overlap import Overlap
from shapley_core.followups.reference import Reference
from shapley_core.followups.refits import ratio
from shapley_core.followups.remainders import Banded, Remainders
from shapley_core.followups.two_sides import TwoSides
from shapley_core.presentation.bands import Bands
from shapley_core.presentation.subgroups import COLUMNS, Subgroups
from shapley_core.presentation.units import Units
from shapley_core.support.arrays import Floats
from shapley_core.support.threads import one_thread

N_BANDS, FEWEST_ROWS = 6, 10  # the latter in a band, on each side
FAMILY_ERROR = 0.05
MOST_COLUMNS, LESSER = 3, 0.1  # a further one must account for this much of what the first does


def subgroups(
    result: Explanation,
    a: ArrayLike | None = None,
    b: ArrayLike | None = None,
    output: Choice = None,
    *,
    without: Iterable[str] = (),
    names: tuple[str, str] = ("A", "B"),
) -> pd.DataFrame:
    """Among which rows `b` differs from `a` at the same make-up, if that is not alike everywhere.

    Parameters
    ----------
    result, a, b, output, without, names : as for `decompose`.

    Returns
    -------
    Two lines for each column found, the strongest first: the `level` of the `feature` where the
    difference is largest, and then the others. `rows` counts those of `b`, and `amount` has the 95%
    interval `low` to `high`. The frame is empty if the difference is alike everywhere.

    Examples
    --------
    >>> harbour = result.data["district"] == "harbour"
    >>> list(followups.subgroups(result, ~harbour, harbour))
    ['feature', 'level', 'rows', 'amount', 'low', 'high']
    """
    sides = TwoSides.of(result, a, b, output, names).with_target()
    with one_thread("blas"):
        return subgroups_of(Reference(Overlap.checked(sides, without)))


def subgroups_of(reference: Reference) -> pd.DataFrame:
    sides, result = reference.sides, reference.sides.result
    testing, counts = reference.in_common, sides.masks & (reference.novelties == 0)
    columns = [
        Banded(testing, name, Bands(result.request, sides.data[name], counts, FEWEST_ROWS, N_BANDS))
        for name in reference.model.encoders
    ]
    columns = [column for column in columns if len(column.used) > 1]

    def measured(column: Banded) -> Remainders:
        balanced = Banded(reference.balanced, column.name, column.bands, column.used)
        return _remainders([balanced], reference.missed)[0]

    lines, profiles = [], []
    for tested in _varying(columns, reference.missed):
        own, inside = measured(tested.column), tested.split
        if own.contrast(inside) * tested.contrast(inside) > 0:
            inside = inside if abs(own.of(inside)[0]) > abs(own.of(~inside)[0]) else ~inside
            lines += [own.line(part, tested.selection_bias) for part in (inside, ~inside)]
            profiles.append(own.profile(inside))
    if columns and not profiles:
        usual = [name for f in result.ranking(sides.output) for name in result.columns_of(f)]
        first = min(columns, key=lambda column: usual.index(column.name))
        profiles.append(measured(first).profile(np.zeros(len(first.used), bool)))
    frame = pd.DataFrame(lines, columns=COLUMNS)
    frame = frame.astype(dict(zip(COLUMNS, ["str", "str", int, float, float, float], strict=True)))
    units = Units.of(result, sides.output).stored()
    frame.attrs = asdict(Subgroups(list(sides.names), units, len(columns), profiles))
    return frame


def _varying(columns: list[Banded], missed: Floats) -> list[Remainders]:
    """The columns that the remainder varies with, each on what those before it leave."""
    found: list[Remainders] = []
    left = columns
    while left and len(found) < MOST_COLUMNS:
        least = LESSER * found[0].explained if found else -np.inf
        tested = [each for each in _remainders(left, missed) if each.explained > least]
        if not (passing := [each for each in tested if each.varies(FAMILY_ERROR / len(columns))]):
            break
        found.append(best := max(passing, key=lambda each: each.explained))
        missed = missed - best.by_row * best.column.fit.sides.is_second
        left = [column for column in left if column is not best.column]
    return found


def _remainders(columns: list[Banded], missed: Floats) -> list[Remainders]:
    """The remainders of columns that share a fit, from one pass over the rows."""
    fit, cells, found = columns[0].fit, [column.cells for column in columns], []
    sums = [each.residual_sums(missed, fit.weights, cells) for each in fit.refits]
    for column, *own in zip(columns, *sums, strict=True):
        means, first = [ratio(*each) for each in own], 2 * column.used
        found.append(Remainders(column, [each[:, first + 1] - each[:, first] for each in means]))
    return found
