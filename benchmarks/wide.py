"""Wide tables with default settings: sampled branches, beside sampled coalitions.

Errors are root mean squares over that of the values, against a walk with many times the effort.
That reference covers a sample of the rows, and its own error is taken back out.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib.externals.loky import ProcessPoolExecutor

from benchmarks.cases import FOREST, Line, made_up_table, peak_megabytes, public_table
from shapley_core import explain
from shapley_core.intake import make_request
from shapley_core.presentation.run import basis_of
from shapley_core.refit.game import Resources
from shapley_core.refit.job import Job
from shapley_core.refit.models.catalogue import make_model
from shapley_core.refit.running import carry_out
from shapley_core.refit.solvers import solve
from shapley_core.support.arrays import Floats, Ints, some_rows

Table = tuple[pd.DataFrame, str]


@dataclass(frozen=True)
class Run:
    seconds: float
    core_seconds: float
    first_chart: float
    megabytes: float
    basis: str
    stated: float  # over all rows
    values: Floats  # of the checked rows, as (rows, features)
    errors: Floats


def measure(data: Path) -> Iterator[Line]:
    yield from _case("Ames", public_table(data, "AmesHousing.txt"), 1_000, 8)
    yield from _case("Telco", public_table(data, "Telco-Customer-Churn.csv"), 1_000, 8)
    yield from _case("made up", made_up_table(2_000, 200), 200, 6)
    tenth, long = made_up_table(10_000, 100), made_up_table(100_000, 100)
    yield _line("made up, 10,000 × 100", _in_own_process(tenth, np.arange(1)))
    yield from _case("made up", long, 12, 6)


def _case(name: str, table: Table, n_rows: int, times: int) -> Iterator[Line]:
    """The reference walks `n_rows` rows with `times` the effort."""
    job = Job(make_request(*table, **FOREST))
    name = f"{name}, {len(table[0]):,} × {job.model.problem.n_players}"
    rows = some_rows(len(table[0]), n_rows)
    ours, reference = _in_own_process(table, rows), _reference(job, rows, times)
    sampled = _in_own_process(table, rows, method="sampled")
    for run in (sampled, ours):
        yield _line(name, run, reference, sampled.core_seconds)


def _line(
    name: str, run: Run, reference: tuple[Floats, Floats] | None = None, beside: float = 0
) -> Line:
    line = {
        "case": name,
        "values": run.basis,
        "time": f"{run.seconds:.1f} s",
        "core time": f"{run.core_seconds:.0f} s",
        "of sampled": f"{run.core_seconds / beside:.2f}" if beside else "",
        "first chart": f"{run.first_chart / run.seconds:.0%}",
        "memory": f"{run.megabytes:,.0f} MB",
        "stated error": f"{run.stated:.1%}",
    } | dict.fromkeys(["error", "stated / true", "95% covers", "worst bar"], "")
    if reference is None:
        return line
    truth, doubt = reference
    off = run.values - truth
    error = np.sqrt(np.square(off).sum() - np.square(doubt).sum() / 2)  # it overstates its error
    bars, true_bars = np.abs(run.values).mean(axis=0), np.abs(truth).mean(axis=0)
    return line | {
        "error": f"{error / np.linalg.norm(truth):.1%}",
        "stated / true": f"{np.linalg.norm(run.errors) / error:.2f}",
        "95% covers": f"{np.mean(np.abs(off) <= 1.96 * np.hypot(run.errors, doubt) + 1e-12):.1%}",
        "worst bar": f"{np.abs(bars - true_bars).max() / true_bars.max():.1%}",
    }


def _in_own_process(table: Table, rows: Ints, **settings: Any) -> Run:
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(_run, table, rows, settings).result()


def _run(table: Table, rows: Ints, settings: dict[str, Any]) -> Run:
    """As the dashboard runs it, with early estimates, but with no cache and after compilation."""
    explain(*made_up_table(20, 3), method="branches", cache=False, **FOREST)
    start, core_start, times = time.perf_counter(), time.process_time(), []
    job = Job(make_request(*table, **FOREST | settings))
    result = carry_out(job, Resources(), lambda _: times.append(time.perf_counter() - start))
    return Run(
        seconds=times[-1],
        core_seconds=time.process_time() - core_start,
        first_chart=times[0],
        megabytes=peak_megabytes(),
        basis=basis_of(result),
        stated=float(np.linalg.norm(result.standard_errors) / np.linalg.norm(result.values)),
        values=result.values[rows, :, -1],
        errors=result.standard_errors[rows, :, -1],
    )


def _reference(job: Job, rows: Ints, times: int) -> tuple[Floats, Floats]:
    problem = job.model.problem
    of_rows = problem.with_query(problem.query_table(rows), rows)
    model = make_model(of_rows, "forest", job.model.options)
    assert job.plan.effort
    plan = replace(job.plan, effort=times * job.plan.effort)
    found = next(solve(job.values_only(plan, model), Resources()))
    assert found.errors is not None
    return found.values[..., -1], found.errors[..., -1]
