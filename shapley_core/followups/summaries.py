"""A run as findings: what drives the target, how good the model is, and whom to look at first."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral

import pandas as pd

from shapley_core.errors import ShapleyError, unknown
from shapley_core.explanation import Choice, Explanation
from shapley_core.followups import replay
from shapley_core.followups.assessment import verdicts
from shapley_core.followups.reversals import checked_drivers
from shapley_core.followups.trends import level_markers
from shapley_core.presentation.drivers import Driver
from shapley_core.presentation.model_quality import quality_of
from shapley_core.presentation.observed import Observed, Scale
from shapley_core.presentation.priorities import Priorities
from shapley_core.presentation.ranked_rows import ORDERS, ranked, reasons_of
from shapley_core.presentation.ranking import Ranking
from shapley_core.presentation.units import Units


@dataclass(frozen=True, eq=False)
class Findings:
    """What Summary, the report, the workbook and the slides all tell."""

    observed: Observed
    ranking: Ranking
    drivers: list[Driver]
    priorities: Priorities | None

    @property
    def result(self) -> Explanation:
        return self.observed.result

    @property
    def title(self) -> str:
        return f"What drives {self.observed.units}"

    @cached_property
    def scale(self) -> Scale:
        """The axis of the drivers' bars: one for all, so that a small gap looks small."""
        shapes = [driver.shape for driver in self.drivers if driver.is_pictured]
        return Scale.of(self.observed, [mean for s in shapes for mean in s.means[s.pictured]])


def findings_of(result: Explanation, output: Choice, most: int | None = None) -> Findings:
    """The findings about one class, with sentences for at `most` that many drivers."""
    if result.gap:
        raise ShapleyError(
            "A gap has no report, workbook or slides. Draw it with plots.waterfall, or save the "
            "run that it came from."
        )
    verdicts(result)
    output = result.output_index(output)
    return Findings(
        Observed.of(result, output),
        Ranking.of(result, output, level_markers(result)),
        checked_drivers(result, output, most),
        Priorities.of(result, output),
    )


def drivers(result: Explanation, output: Choice = None) -> pd.DataFrame:
    """The features that are more than noise, from the strongest down, each in a sentence.

    Parameters
    ----------
    result : a finished run, or a subset of one.
    output : the class; by default the event.

    Returns
    -------
    A frame by feature: `size`, the mean absolute value; `direction` of its effect, which is
    "rises", "falls", "mixed" or "by level"; `sentence`, with what happened in its levels and the
    part credited to it; `reverses`, which is true where that direction flips once the other columns
    are held equal; and `share`, its size over that of all features, noise and controls too.

    Examples
    --------
    >>> followups.drivers(result).loc[["area", "district"], "direction"].tolist()
    ['rises', 'by level']
    """
    replay.check_rows(result)
    verdicts(result)
    found = checked_drivers(result, result.output_index(output))
    lines = [(d.size, d.direction, d.full_sentence, bool(d.reversal), d.share) for d in found]
    columns = ["size", "direction", "sentence", "reverses", "share"]
    return pd.DataFrame(lines, [each.feature for each in found], columns).astype({"reverses": bool})


def quality(result: Explanation, output: Choice = None) -> pd.Series:
    """How good the predictions are, over the explained rows whose target is known.

    Parameters
    ----------
    result : a finished run, or a subset of one.
    output : the class that AUC, calibration and lift are about; by default the event.

    Returns
    -------
    For a quantity: "R²", "typical error" (the mean absolute error), "typical error of guessing" and
    "root mean squared error". For classes: "AUC", "accuracy", "accuracy of guessing",
    "calibration error", "share in the top tenth", "lift" and "Brier skill".

    Examples
    --------
    >>> measures = followups.quality(result)
    >>> bool(measures["typical error"] < measures["typical error of guessing"])
    True
    """
    return quality_of(result, result.output_index(output))


def reasons(
    result: Explanation, output: Choice = None, count: int = 3, *, order: str = "highest"
) -> pd.DataFrame:
    """The rows from one end of the predictions, each with what pushes it there, in words.

    Parameters
    ----------
    result : a finished run, or a subset of one.
    output : the class; by default the event.
    count : the most reasons for a row.
    order : "highest" or "lowest" first; or "wrong", for the rows with a target, by their errors.

    Returns
    -------
    A frame with the rows' own index: `prediction`, `reason 1`, `reason 2`... A row with fewer
    pushes has blanks. A rate or a logarithm is predicted in the units that the figures show.

    Examples
    --------
    >>> list(followups.reasons(result, count=2))
    ['prediction', 'reason 1', 'reason 2']
    """
    if not (isinstance(count, Integral) and count >= 1):
        raise ShapleyError(f"count must be a whole number from 1 up, not {count!r}.")
    if order not in ORDERS:
        raise unknown("order", order, ORDERS)
    rows = ranked(result, output := result.output_index(output), order)
    predicted = result.predictions[rows, output]
    if not result.has_classes:
        predicted = Units.of(result, output).levels(predicted)
    columns = {"prediction": predicted} | reasons_of(result, output, rows, count, order)
    return pd.DataFrame(columns, result.data.index[rows])
