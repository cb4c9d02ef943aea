"""Spreads dots sideways so that thickness shows density, the same way every time."""

import numpy as np
import pandas as pd

from shapley_core.support.arrays import Floats

HALF_WIDTH = 0.4
STEP = 0.07  # between neighbours, until a crowd has to squeeze


def swarm_offsets(values: Floats, span: float, slots: int) -> Floats:
    """`span` is the length of the axis, which has room for `slots` dots side by side."""
    slot = np.round(values / (span or 1) * slots)
    # A fixed shuffle, so that a sorted table does not put its first rows along the centre.
    order = np.random.default_rng(0).permutation(len(values))
    crowds = pd.Series(slot[order]).groupby(slot[order])
    places = np.empty(len(values))
    places[order] = crowds.cumcount() - (crowds.transform("size") - 1) / 2
    return places * min(STEP, HALF_WIDTH / np.abs(places).max(initial=1))
