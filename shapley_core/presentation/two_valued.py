"""Why a feature that is not shown to matter can still have two sides that differ."""

from collections.abc import Sequence

from shapley_core.errors import quoted
from shapley_core.explanation import Explanation
from shapley_core.presentation.two_sides import Comparison

TRUST = "Trust such a gap if you meant to look at it beforehand, as in a trial."


def two_valued(result: Explanation, output: int) -> list[str]:
    """The columns that are a feature by themselves and have two values, the strongest first."""
    lone, ranked = result.request.settings.lone_columns, result.ranked_columns(output)
    return [name for name in ranked if name in lone and result.data[name].nunique() == 2]


def unproven(result: Explanation, columns: Sequence[str]) -> list[str]:
    """Those of the columns whose feature is not shown to matter."""
    noise = [c for f in result.is_noise.nonzero()[0].tolist() for c in result.columns_of(f)]
    return [name for name in columns if name in noise]


def of_clear_gaps(result: Explanation, gaps: dict[str, str]) -> str:
    """Summary's note on unproven columns whose two averages clearly differ, by these `gaps`."""
    listed = " and by ".join(f"{result.request.shown(name)} ({gap})" for name, gap in gaps.items())
    return (
        "Not shown to matter is a strict test, as it searches all the columns. Asked one at a "
        f"time, the average does differ by {listed}. {TRUST}"
    )


def beside_verdict(result: Explanation, columns: Sequence[str], comparison: Comparison) -> str:
    """A note on sides that differ, though Summary passes over the `columns` that set them."""
    sides, rest = comparison.sides, comparison.parts.iloc[-1]
    gap = sides.means[1] - sides.means[0] + sides.gap_shift
    differ = abs(gap) > sides.gap_margin or rest["low"] * rest["high"] > 0
    if not (differ and columns and unproven(result, columns) == list(columns)):
        return ""
    return (
        f"The summary has {quoted(map(result.request.shown, columns))} as not shown to matter. "
        f"That is a stricter test, as it searches all the columns. This is one question. {TRUST}"
    )
