"""Every public table with default settings, beside the promised time."""

import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.cases import TARGETS, Line, made_up_table, public_table
from shapley_core import explain
from shapley_core.data.intake import make_request
from shapley_core.presentation.run import basis_of
from shapley_core.refit.job import Job
from shapley_core.refit.pace import wall_seconds
from shapley_core.runs.queue import RunQueue


def measure(data: Path) -> Iterator[Line]:
    explain(*made_up_table(20, 2), model="blend", effort=1, cache=False)
    for name in TARGETS:
        request = make_request(*public_table(data, name))
        with TemporaryDirectory() as home:
            queue, start = RunQueue(Path(home, "runs"), Path(home, "cache")), time.perf_counter()
            run = queue.submit(request)
            while run.is_active:
                time.sleep(0.01)
            seconds = time.perf_counter() - start
        assert run.result, run.error
        yield {
            "table": name,
            "rows × features": f"{len(request.table):,} × {len(request.settings.players)}",
            "values": basis_of(run.result),
            "time": f"{seconds:.1f} s",
            "promised": f"{wall_seconds(Job(request).plan.seconds):.1f} s",
        }
