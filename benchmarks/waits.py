"""What a person waits for with the default settings: a first waterfall, the run, and follow-ups."""

import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.cases import TARGETS, Line, made_up_table, public_table, seconds_of, side_by_side
from shapley_core import Explanation, explain, followups
from shapley_core.intake import make_request
from shapley_core.refit.job import Job
from shapley_core.refit.pace import wall_seconds
from shapley_core.request import Request
from shapley_core.runs.queue import RunQueue
from shapley_core.runs.warm_up import load_kernels

STAGES = 25, 50, 100, 200


def measure(data: Path, against: Path | None = None) -> Iterator[Line]:
    """`against` is the Python of another installed release, whose blend is timed side by side."""
    load_kernels()
    followups.drivers(explain(*made_up_table(60, 3), cache=False))
    pairs_of_times = []
    tables = {name: public_table(data, name) for name in TARGETS}
    for name, table in (tables | {"five columns of 250 levels": _many_levels()}).items():
        request = make_request(*table)
        with TemporaryDirectory() as home:
            result, first, seconds = _on_a_server(request, Path(home))
            drivers = seconds_of(lambda r=result: followups.drivers(r))  # type: ignore[misc]
            what_if = np.median([_what_if_seconds(result, row) for row in range(6)][1:])
        line = {
            "table": name,
            "rows × features": f"{len(request.table):,} × {len(request.settings.players)}",
            "values": "exact" if result.exact else "estimated",
            "first waterfall": f"{first:.1f} s",
            "time": f"{seconds:.1f} s",
            "announced": f"{wall_seconds(Job(request).plan.seconds):.1f} s",
            "drivers over run": f"{drivers / seconds:.2f}",
            "what-if over run": f"{what_if / seconds:.2f}",
        }
        if against:
            here, there = side_by_side(against, *_plain(request), repeats=3)
            line["over the other release"] = f"{here / there:.2f} ({here:.2f} s, {there:.2f} s)"
            pairs_of_times += [(here, there)] if name in tables else []
        yield line
    if pairs_of_times:
        ours, theirs = np.transpose(pairs_of_times)
        ratios = f"{ours.sum() / theirs.sum():.2f} in all, {(ours / theirs).mean():.2f} on average"
        yield dict.fromkeys(line, "") | {"table": "public tables", "over the other release": ratios}


def stages(_: Path) -> Iterator[Line]:
    """Each of a table's columns is a stage of its own."""
    load_kernels()
    explain(*made_up_table(60, 3), cache=False)
    for count in STAGES:
        table, target = made_up_table(1_000, count)
        start = time.perf_counter()
        explain(table, target, order=list(table)[:-1], cache=False)
        seconds = time.perf_counter() - start
        yield {"stages": str(count), "time": f"{seconds:.1f} s", "each": f"{seconds / count:.3f} s"}


def _on_a_server(request: Request, home: Path) -> tuple[Explanation, float, float]:
    """The result, and the seconds until there was something to draw and until the end."""
    queue, start, first = RunQueue(home / "runs", home / "cache"), time.perf_counter(), 0.0
    run = queue.submit(request)
    while run.is_active:
        first = first or bool(run.preview) * (time.perf_counter() - start)
        time.sleep(0.01)
    seconds = time.perf_counter() - start
    assert run.result, run.error
    return run.result, first or seconds, seconds


def _what_if_seconds(result: Explanation, row: int) -> float:
    column = result.data[result.columns_of(result.feature_index(None))[0]]
    return seconds_of(lambda: followups.what_if(result, row, {str(column.name): column.iloc[20]}))


def _many_levels() -> tuple[pd.DataFrame, str]:
    random = np.random.default_rng(0)
    codes = random.integers(0, 250, (10_000, 5))
    y = random.normal(size=250)[codes] @ [1, 0.7, 0.4, 0.2, 0] + random.normal(size=len(codes))
    return pd.DataFrame(np.char.add("level ", codes.astype(str)), columns=[*"abcde"]).assign(
        y=y
    ), "y"


def _plain(request: Request) -> tuple[pd.DataFrame, str, dict[str, object]]:
    """The request's columns under names that mean nothing, so that any release runs the same."""
    names, settings = {name: f"c{at}" for at, name in enumerate(request.table)}, request.settings
    table = request.table.rename(columns=names)
    table.attrs = {}
    stated = {
        "model": "blend",
        "features": [names[name] for name in settings.columns],
        "hold_out_by": [names[name] for name in settings.hold_out_by] or None,
    }
    return table, names[settings.target], dict(stated)
