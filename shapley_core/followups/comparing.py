"""The whole answer about two chosen sides, for a page or a report."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from shapley_core.errors import ShapleyError
from shapley_core.explanation import Explanation, Position
from shapley_core.followups import decomposition
from shapley_core.followups.heterogeneity import subgroups_of
from shapley_core.followups.overlap import Overlap
from shapley_core.followups.reference import Reference
from shapley_core.followups.replay import remembered
from shapley_core.followups.shifts import drift
from shapley_core.followups.two_sides import TwoSides
from shapley_core.presentation import splits
from shapley_core.presentation.side_choice import SideChoice, table_behind
from shapley_core.presentation.sides import Rounding
from shapley_core.presentation.two_sides import Comparison
from shapley_core.presentation.two_valued import beside_verdict, two_valued, unproven
from shapley_core.presentation.units import Units
from shapley_core.support.threads import one_thread

MOST_GAPS = 4


def compare(result: Explanation, choice: SideChoice, table: pd.DataFrame) -> Comparison:
    """Compare the chosen sides. `table` has the columns that set them, which the run may lack."""
    if not choice.these:
        return _compare(result, choice, None, ("A", "B"))
    masks = tuple(mask.tobytes() for mask in choice.masks(result, table))
    found = _compare(result, choice, masks, choice.side_names(table, result.request))
    notes = [f"Only where {choice.shared.in_words(result.request.shown)}."] if choice.shared else []
    notes.append(beside_verdict(result, choice.defining_columns(result), found))
    return replace(found, notes=tuple(filter(None, notes)))


@remembered
def _compare(
    result: Explanation, choice: SideChoice, masks: tuple[bytes, ...] | None, names: tuple[str, str]
) -> Comparison:
    a, b = (np.frombuffer(mask, bool) for mask in masks) if masks else (None, None)
    without = [*choice.defining_columns(result), *choice.without]
    run = decomposition.for_totals(result) if choice.total else result
    sides = TwoSides.of(run, a, b, Position(choice.output), names)
    with one_thread("blas"):
        if not (masks or choice.total) and decomposition.lacks_target(sides):
            return Comparison(decomposition.of_predictions(sides, without))
        reference = Reference(Overlap.checked(sides.with_target(), without))
        parts = decomposition.of_target(reference, total=choice.total)
        return Comparison(parts, subgroups_of(reference))


def with_drift(result: Explanation, choice: SideChoice, comparison: Comparison) -> Comparison:
    """The comparison with all else that changed, if its sides are the two files."""
    return comparison if choice.these else replace(comparison, drift=shifts(result, choice.output))


@remembered
def shifts(result: Explanation, output: int) -> pd.DataFrame:
    return drift(result, Position(output))


@remembered
def clear_gaps(result: Explanation, output: int) -> dict[str, str]:
    """The gap in words, for two-valued features that are not shown to matter and yet have one.

    It needs the run's verdicts. Each is the gap that Segments opens with for that column.
    """
    table, units, found = table_behind(result), Units.of(result, output), []
    for name in unproven(result, two_valued(result, output)):
        if not splits.can_split(table[name]):
            continue
        split = splits.by_value(table[name], "")
        a, b = (split.conditions[side].holds_in(table[name]) for side in (split.those, split.these))
        with suppress(ShapleyError):  # too few rows have a target
            sides = TwoSides.of(result, a, b, Position(output)).with_target()
            (first, second), (margin, shift) = sides.shares @ sides.truth, sides.gap_range()
            if abs(second - first + shift) > margin:
                rounding = Rounding(units, first, np.array([second - first]))
                gap = rounding.effect(rounding.end - rounding.start, margin, shift)
                words = f"{split.these} against {split.those}: {gap}"
                found.append((margin / abs(second - first + shift), name, words))
    return {name: words for _, name, words in sorted(found)[:MOST_GAPS]}
