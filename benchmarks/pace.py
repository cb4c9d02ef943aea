"""Fits the wait that the page announces. Copy the lines into FITS in shapley_core/refit/pace.py."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.cases import Line, made_up_table, public_table
from shapley_core import explain
from shapley_core.data.intake import make_request
from shapley_core.refit.game import Resources
from shapley_core.refit.job import Job
from shapley_core.refit.pace import size_terms, slowness
from shapley_core.refit.running import carry_out

Case = str | tuple[int, int]
WIDE: list[Case] = ["AmesHousing.txt", "Telco-Customer-Churn.csv", (500, 30), (2_000, 200)]
CASES: dict[str, list[Case]] = {
    "exact": [
        *("boston.csv", "winequality-red.csv", "bike_day.csv", "california_housing.csv"),
        *("diamonds.csv", "SeoulBikeData.csv", (2_000, 12), (200_000, 6)),
        *("mpg.csv", "titanic.csv", (20_000, 3), (500, 15)),
    ],
    "branches": [*WIDE, "API_NY.GDP.PCAP.CD_DS2_en_csv_v2.csv", (10_000, 60), (50_000, 25)],
    "sampled": [*WIDE, (20_000, 25)],
}


def measure(data: Path) -> Iterator[Line]:
    explain(*made_up_table(20, 3), method="branches", cache=False)
    for method, cases in CASES.items():
        terms, ratios = map(np.array, zip(*(_timed(data, method, c) for c in cases), strict=True))
        fit = np.linalg.lstsq(terms, np.log(ratios))[0]
        missed = np.exp(terms @ fit) / ratios
        yield {
            "FITS": f'("forest", "{method}"): {tuple(fit.round(2).tolist())},',
            "announced over real": f"{missed.min():.2f} to {missed.max():.2f}",
        }


def _timed(data: Path, method: str, case: Case) -> tuple[np.ndarray, float]:
    """The size terms, and the reference core's seconds over the nominal ones."""
    table = public_table(data, case) if isinstance(case, str) else made_up_table(*case)
    job = Job(make_request(*table, method=method))
    slowness.cache_clear()
    start = time.process_time()
    carry_out(job, Resources())
    return size_terms(job), (time.process_time() - start) / slowness() / job.plan.seconds
