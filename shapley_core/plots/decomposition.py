"""From one side's actual mean to another's."""

import re

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from shapley_core.plots import theme
from shapley_core.plots.waterfall import FOLDED, MOST_BARS, Waterfall
from shapley_core.presentation.sides import SAME_MAKE_UP, Sides, margins_of, rounded_split
from shapley_core.presentation.two_sides import Comparison
from shapley_core.presentation.units import Ratio
from shapley_core.support.arrays import fold_tail

LONGEST_NAME = 28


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
    features, tail = fold_tail(amounts[:-1], max_display)
    labels = [theme.wrapped(sides.labels.get(name, name)) for name in frame.index[features]]
    effects, reach = amounts[features], margins[features]
    if len(tail):
        labels.append(f"{len(tail)} other features")
        effects, reach = np.append(effects, amounts[tail].sum()), np.append(reach, 0)

    rounding, make_up, rest = rounded_split(frame)
    shown = np.append(rounding.parts(effects, make_up), rest)
    texts = [rounding.effect(*pair, short=True) for pair in zip(shown, reach, strict=False)]
    texts.append(rounding.effect(rest, margins[-1], sides.gap_shift, short=True))
    title = "From {} to {}".format(*(theme.shortened(name, LONGEST_NAME) for name in sides.names))
    marks = "± or brackets give" if "(" in texts[-1] else "± is"
    subtitle = f"actual averages; {marks} the 95% range in another sample of rows"
    if isinstance(rounding.units, Ratio):
        subtitle = "actual geometric means; in brackets, the 95% range in another sample of rows"
    return Waterfall(
        title,
        subtitle,
        rounding.units,
        levels=(sides.means[0], sides.means[1]),
        names=(f"{sides.names[0]}:", f"{sides.names[1]}:"),
        amounts=(rounding.level(rounding.start), rounding.level(rounding.end)),
        labels=[*labels, f"<b>{SAME_MAKE_UP}</b>"],
        effects=np.append(effects, amounts[-1]),
        texts=list(map(_stacked, texts)),
        features=np.pad(features, (0, len(shown) - len(features)), constant_values=FOLDED),
    ).figure()


def figures_of(comparison: Comparison) -> dict[str, go.Figure]:
    """All of a comparison's figures, by name."""
    return {"decomposition": decomposition(comparison.parts)}


def _stacked(text: str) -> str:
    """Puts a range in brackets under its amount, as it is too long to stand beside it."""
    return re.sub(r" (\(.*\))$", r'<br><span style="font-size:10px">\1</span>', text)
