"""Time and memory as tables grow."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.cases import Line, Timing, made_up_table, public_table, timed


def measure(data: Path) -> Iterator[Line]:
    frame, target = public_table(data, "california_housing.csv")
    longer = frame.sample(10 * len(frame), replace=True, random_state=0, ignore_index=True)
    random = np.random.default_rng(0)
    for name in longer.select_dtypes("number"):
        longer[name] = longer[name] + random.normal(0, frame[name].std() / 100, len(longer))
    # The short run is timed between the long ones, so that all meet the same noise.
    before = timed(frame, target, 3, method="exact")
    tenfold = timed(longer, target, method="exact")
    between = timed(frame, target, 3, method="exact")
    same_trees = timed(longer, target, method="exact", model_options={"n_estimators": 100})
    once = replace(before, seconds=(before.seconds + between.seconds) / 2)
    yield _line("California, 20,640 × 9", once)
    for name, timing in (("ten times as long", tenfold), ("that, with all 100 trees", same_trees)):
        yield _line(f"{name} ({timing.seconds / once.seconds:.1f} × the time)", timing)
    yield _line("made up, 2,000 × 16", timed(*made_up_table(2_000, 16), method="exact"))


def _line(name: str, timing: Timing) -> Line:
    return {
        "exact forest on": name,
        "coalitions": f"{timing.n_coalitions:,}",
        "time": f"{timing.seconds:.1f} s",
        "score": f"{timing.score:.3f}",
        "peak memory": f"{timing.megabytes:,.0f} MB",
    }
