"""From one side's actual mean to another's."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from shapley_core.plots import theme
from shapley_core.plots.drift import drift
from shapley_core.plots.subgroups import subgroups
from shapley_core.plots.waterfall import FOLDED, MOST_BARS, Waterfall
from shapley_core.presentation.drift import listed_shifts
from shapley_core.presentation.sides import (
    COMBINED,
    N_ROWS,
    PREDICTIONS,
    SAME_MAKE_UP,
    TOTALS,
    Sides,
    margins_of,
    rounded_split,
)
from shapley_core.presentation.subgroups import Subgroups
from shapley_core.presentation.two_sides import Comparison
from shapley_core.presentation.units import Ratio
from shapley_core.support.arrays import fold_tail

LONGEST_NAME, FEWEST_BARS = 28, 6
TINY = 0.03  # of the largest bar


class Bar(NamedTuple):
    label: str
    amount: float
    margin: float
    feature: int = 0  # what a click reports, of which only FOLDED does anything


def decomposition(frame: pd.DataFrame, *, max_display: int = MOST_BARS) -> go.Figure:
    """A bar for each feature's different make-up, then one for what differs at the same make-up.

    Parameters
    ----------
    frame : from `followups.decompose`.
    max_display : the most bars of features. The smallest amounts are folded into the last.

    Examples
    --------
    >>> harbour = result.data["district"] == "harbour"
    >>> plots.decomposition(followups.decompose(result, ~harbour, harbour)).layout.title.text
    'From A to B'
    """
    sides, amounts, margins = Sides.of(frame), frame["amount"].to_numpy(), margins_of(frame)
    (rounding, rows, make_up, rest), own = rounded_split(frame), sides.of_features
    features, tail = fold_tail(amounts[own], max_display)
    bars = [
        Bar(theme.wrapped(sides.labels[name]), amounts[own][at], margins[own][at], at)
        for at, name in zip(features, frame.index[own][features], strict=True)
    ]
    if len(tail):
        bars.append(Bar(f"{len(tail)} other features", amounts[own][tail].sum(), 0, FOLDED))
    if COMBINED in frame.index[own.stop :]:
        bars.append(Bar(f"<i>{COMBINED}</i>", amounts[own.stop], margins[own.stop]))
    shown = rounding.parts(np.array([bar.amount for bar in bars]), make_up)
    texts = [
        rounding.effect(part, bar.margin, short=True) for part, bar in zip(shown, bars, strict=True)
    ]
    if sides.kind == TOTALS:
        bars.insert(0, Bar(f"<b>{theme.wrapped(sides.labels[N_ROWS])}</b>", amounts[0], 0))
        texts.insert(0, rounding.effect(rows, short=True))
    if sides.kind != PREDICTIONS:
        bars.append(Bar(f"<b>{SAME_MAKE_UP}</b>", amounts[-1], margins[-1]))
        texts.append(rounding.effect(rest, margins[-1], sides.gap_shift, short=True))

    title = "From {} to {}".format(*(theme.shortened(name, LONGEST_NAME) for name in sides.names))
    ends, marks = "averages", "± or brackets give" if "(" in texts[-1] else "± is"
    if isinstance(rounding.units, Ratio):
        ends, marks = "geometric means", "in brackets,"
    ends = {TOTALS: "actual totals", PREDICTIONS: f"predicted {ends}"}.get(
        sides.kind, f"actual {ends}"
    )
    return Waterfall(
        title,
        f"{ends}; {marks} the 95% range in another sample of rows",
        rounding.units,
        levels=(sides.means[0], sides.means[1]),
        names=(f"{sides.names[0]}:", f"{sides.names[1]}:"),
        amounts=(rounding.level(rounding.start), rounding.level(rounding.end)),
        labels=[bar.label for bar in bars],
        effects=np.array([bar.amount for bar in bars]),
        texts=list(map(_stacked, texts)),
        features=np.array([bar.feature for bar in bars]),
        axis_prefix="total" if sides.kind == TOTALS else "",
    ).figure()


def telling_bars(frame: pd.DataFrame) -> int:
    """How many bars of features to show at first, so that a tail of tiny ones is folded."""
    sizes = frame["amount"].abs().to_numpy()
    count = np.count_nonzero(sizes[Sides.of(frame).of_features] > TINY * sizes.max())
    return int(np.clip(count + 1, FEWEST_BARS, MOST_BARS))


def figures_of(comparison: Comparison) -> dict[str, go.Figure]:
    """All of a comparison's figures, by name."""
    figures = {
        "decomposition": decomposition(comparison.parts, max_display=telling_bars(comparison.parts))
    }
    if (found := comparison.subgroups) is not None:
        for at, profile in enumerate(Subgroups.of(found).profiles):
            figures[f"subgroups-{at}"] = subgroups(found, profile.column)
    if (shifts := comparison.drift) is not None:
        for at, name in enumerate(listed_shifts(shifts).index):
            figures[f"shift-{at}"] = drift(shifts, name)
    return figures


def _stacked(text: str) -> str:
    """Puts a range in brackets under its amount, as it is too long to stand beside it."""
    return re.sub(r" (\(.*\))$", r'<br><span style="font-size:10px">\1</span>', text)
