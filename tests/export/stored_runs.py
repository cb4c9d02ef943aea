"""Runs of several kinds, and the questions put to them, through public names only.

The files in each version-N/ were written by running this with the release that had that format.
They are never rewritten. A new one gets its own folder: python -m tests.export.stored_runs DIR
"""

import sys
from pathlib import Path

import numpy as np

from shapley_core import explain, followups, load
from tests.support import HOUSE_FEATURES, customers, houses, numbers

HOUSES = {"frame": houses(60), "features": HOUSE_FEATURES}
TINY = numbers(40, 2).assign(y=lambda t: 1e9 + t["y"] / 1000)
SINCE_1 = {
    "forest": {**HOUSES, "target": "price"},
    "classes-split": {**HOUSES, "target": "band", "evaluation": "split", "seed": 3},
    "two-classes": {**HOUSES, "target": "garden", "features": ["price", "district", "band"]},
    "sampled": {"frame": numbers(40, 9), "target": "y", "budget": 60},
    "other-rows": {**HOUSES, "target": "price", "rows": houses(12, seed=1)},
    "closed-form": {"frame": numbers(40, 9), "target": "y", "model": "linear"},
    "logistic": {**HOUSES, "target": "band", "features": ["area", "district"], "model": "linear"},
    "boosting": {
        **HOUSES,
        "target": "price",
        "features": ["area", "district"],
        "model": "boosting",
        "model_options": {"max_iter": 3},
    },
    "sklearn-forest": {
        "frame": TINY,
        "target": "y",
        "model": "sklearn-forest",
        "model_options": {"n_estimators": 3},
        "evaluation": "in-sample",
    },
}
PRICES = {**HOUSES, "target": "price"}
SINCE_2 = {
    "branches": {"frame": numbers(40, 9), "target": "y", "method": "branches", "effort": 4},
    "branches-controls": {
        **HOUSES,
        "target": "garden",
        "features": ["price", "district", "band"],
        "controls": ["area"],
        "effort": 2,
    },
    "groups": {"frame": customers(), "target": "spend", "hold_out_by": "customer"},
    "time": {**PRICES, "features": ["area", "district"], "time": "built"},
    "weights-controls": {
        "frame": numbers(40, 10).assign(w=np.arange(40) % 4),
        "target": "y",
        "model": "linear",
        "weights": "w",
        "controls": ["x9"],
    },
}
NEW_IN_3 = {
    "blend": {
        "frame": numbers(60).assign(y=lambda t: t["y"].clip(0)),
        "target": "y",
        "model": "blend",
    },
    "blend-time": {**PRICES, "features": ["area", "district"], "time": "built", "model": "blend"},
    "smooth-classes": {**HOUSES, "target": "band", "model": "smooth"},
    "smooth-estimated": {"frame": numbers(40, 9), "target": "y", "model": "smooth", "effort": 3},
    "stages-log": {**PRICES, "order": ["district"], "scale": "log"},
    "rate-calendar": {
        "frame": houses(60).assign(months=1 + np.arange(60) % 5),
        "target": "price",
        "features": ["area", "built: month"],
        "per": "months",
    },
}
RUNS = {1: SINCE_1, 2: SINCE_1 | SINCE_2, 3: NEW_IN_3}  # by the format that stored them
PARTS = {
    "subset": lambda run: run.subset(run.data["garden"]),
    "what-if": lambda run: followups.what_if(run, 2, {"area": 99}),
    "shap": followups.fixed_model_values,
}


def answers(result):
    first = next(name for name in result.feature_names if name != "Controls")
    return {
        "values": result.values,
        "errors": result.standard_errors,
        "performance": result.performance.to_numpy(),
        "what if": followups.what_if(result, 2, {first: 1.5}).values,
        "contributions": followups.contributions(result, 2, first).differences,
        "noise floor": followups.with_noise_floor(result).noise_floor,
    }


if __name__ == "__main__":
    for name, arguments in RUNS[max(RUNS)].items():
        path = Path(sys.argv[1], f"{name}.zip")
        explain(**arguments, cache=False).save(path)
        np.savez_compressed(path.with_suffix(".npz"), **answers(load(path)))
    for name, part_of in PARTS.items():
        part_of(explain(**PRICES, cache=False)).save(Path(sys.argv[1], f"{name}.zip"))
