"""The tables, and one timed run of one in a process of its own."""

import resource
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib.externals.loky import ProcessPoolExecutor

from shapley_core import explain, read_table

Line = dict[str, str]

# For comparing models and kernels on the same rows, whatever a table would get by default.
AT_RANDOM: dict[str, Any] = {"hold_out_by": None, "weights": None}
FOREST: dict[str, Any] = AT_RANDOM | {"model": "forest"}
TARGETS = {
    "boston.csv": "y",
    "penguins.csv": "species",
    "winequality-red.csv": "quality",
    "titanic.csv": "survived",
    "california_housing.csv": "median_house_value",
    "diamonds.csv": "price",
    "Telco-Customer-Churn.csv": "Churn",
    "AmesHousing.txt": "SalePrice",
    "bike_day.csv": "cnt",
    "SeoulBikeData.csv": "Rented Bike Count",
    "mpg.csv": "mpg",
    "Concrete_Data.xls": None,  # the last column
    "API_NY.GDP.PCAP.CD_DS2_en_csv_v2.csv": "2015",
    "swiss.csv": "Fertility",
}


@dataclass(frozen=True)
class Timing:
    seconds: float
    score: float
    n_coalitions: int
    megabytes: float


def public_table(data: Path, name: str) -> tuple[pd.DataFrame, str]:
    frame = read_table(data / name)
    return frame, TARGETS[name] or frame.columns[-1]


def made_up_table(rows: int, columns: int) -> tuple[pd.DataFrame, str]:
    random = np.random.default_rng(0)
    table = random.normal(size=(rows, columns)) + 0.5 * random.normal(size=(rows, 1))
    target = table @ (1 / np.arange(1, columns + 1)) + random.normal(size=rows)
    return pd.DataFrame(table).add_prefix("x").assign(y=target), "y"


def timed(frame: pd.DataFrame, target: str, repeats: int = 1, **settings: Any) -> Timing:
    """The median of uncached runs, by default the forest's. Peak memory is the whole process's."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(_timed, frame, target, repeats, FOREST | settings).result()


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _timed(frame: pd.DataFrame, target: str, repeats: int, settings: dict[str, Any]) -> Timing:
    explain(*made_up_table(20, 9), model=settings["model"], cache=False)
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = explain(frame, target, cache=False, **settings)
        times.append(time.perf_counter() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    return Timing(float(np.median(times)), result.score, result.n_coalitions, megabytes)
