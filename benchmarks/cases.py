"""The tables, and one timed run of one in a process of its own."""

import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib.externals.loky import ProcessPoolExecutor

from shapley_core import explain, read_table
from shapley_core.support.arrays import Floats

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
# It uses public names alone, so that any release can run it.
ONE_RUN = """
import json, sys, time
import pandas as pd
from shapley_core import explain

frame, (target, settings) = pd.read_parquet(sys.argv[1]), json.loads(sys.argv[2])
settings = {"model": "forest", "hold_out_by": None} | settings
explain(frame, target, cache=False, **settings)  # compiles, and loads what it needs
start = time.perf_counter()
explain(frame, target, cache=False, **settings)
print(time.perf_counter() - start)
"""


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


def side_by_side(
    other: Path, frame: pd.DataFrame, target: str, settings: dict[str, Any], repeats: int
) -> Floats:
    """Our median seconds and the other's. They take turns, so a busy spell slows both alike."""
    with tempfile.TemporaryDirectory() as folder:
        frame.to_parquet(Path(folder) / "table.parquet")
        arguments = ["-c", ONE_RUN, "table.parquet", json.dumps([target, settings])]

        def seconds(python: Path | str) -> float:
            return float(subprocess.check_output([python, *arguments], cwd=folder))

        return np.median([[seconds(sys.executable), seconds(other)] for _ in range(repeats)], 0)


def peak_megabytes() -> float:
    """This process's peak memory. On Linux, getrusage would give its parent's, if that is more."""
    if (status := Path("/proc/self/status")).exists():
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) / 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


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
    return Timing(float(np.median(times)), result.score, result.n_coalitions, peak_megabytes())
