"""Mean absolute values."""

import numpy as np
import plotly.graph_objects as go

from shapley_core.explanation import Choice, Explanation
from shapley_core.plots import theme
from shapley_core.plots.ranked_bars import ranked_bars, top_note
from shapley_core.presentation import stages
from shapley_core.presentation.run import basis_of
from shapley_core.presentation.units import Units

ROUNDING = 1e-9  # of the longest bar


def bar(result: Explanation, output: Choice = None, *, max_display: int = 20) -> go.Figure:
    """Mean absolute values. Features that the result marks as noise are grey.

    An estimate shows the typical interval of one row's value, which bounds the bar's own error.

    Parameters
    ----------
    result : a finished run.
    output : a class, by name or position; by default the event.
    max_display : the most features to show.

    Examples
    --------
    >>> plots.bar(result, max_display=2).layout.yaxis.ticktext
    ('area', 'district')
    """
    output = result.output_index(output)
    top, units = result.ranking(output)[: max(max_display, 1)], Units.of(result, output)
    top = stages.in_stages(result, np.array(top)).tolist()
    sizes = result.importances[top, output]
    said = np.where(sizes > ROUNDING * sizes.max(), sizes, 0)
    return ranked_bars(
        "How far each feature moves predictions",
        basis_of(result)
        + stages.key_to_marks(result)
        + top_note(len(top), len(result.feature_names)),
        "mean absolute effect on",
        names=[stages.marked(result, feature, result.shown_names[feature]) for feature in top],
        lengths=sizes,
        texts=[units.size(size, short=True) for size in said],
        colours=[theme.FAINT if weak else theme.ACCENT for weak in result.is_noise[top]],
        errors=None if result.exact else result.average(result.standard_errors[:, top, output]),
        units=units,
        floor=0,
    )
