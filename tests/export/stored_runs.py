"""Runs of several kinds, through public names only.

The files in each version-N/ were written by the release that had that format, and are never
rewritten. A new format gets its own folder: python -m tests.export.stored_runs DIR
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from shapley_core import explain
from tests.support import customers, houses, numbers

WALK = numbers(60).cumsum().assign(day=pd.date_range("2020", periods=60))
RUNS = {
    "unit": {"frame": customers(), "target": "spend"},
    "series": {"frame": WALK, "target": "y", "features": ["x0", "x3", "day: weekday"]},
    "steps-blanks-weights": {
        "frame": numbers(60, 2).assign(
            y=lambda t: pd.qcut(t["y"], 3, ["poor", "fair", "good"]).astype(str),
            age=np.where(np.arange(60) % 9, np.arange(60) % 41 + 20, -999),
            sample_weight=1 + np.arange(60) % 3,
        ),
        "target": "y",
    },
    "repeats-remedy": {
        "frame": houses(60).assign(same=1),
        "target": "price",
        "features": ["area", "district", "same"],
        "rows": pd.concat([houses(60).head(4), houses(12, seed=1)]).assign(same=1),
    },
}

if __name__ == "__main__":
    for name, arguments in RUNS.items():
        explain(**arguments, cache=False).save(Path(sys.argv[1], f"{name}.zip"))
