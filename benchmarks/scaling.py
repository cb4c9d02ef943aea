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
    # The short run is timed before and after the long one, so that both meet the same noise.
    before, tenfold, after = (
        timed(table, target, repeats, method="exact")
        for table, repeats in ((frame, 5), (longer, 1), (frame, 5))
    )
    once = replace(before, seconds=(before.seconds + after.seconds) / 2)
    ratio = tenfold.seconds / once.seconds
    yield _line("California, 20,640 × 9", once)
    yield _line(f"the same, ten times as long ({ratio:.1f} × the time)", tenfold)
    yield _line("made up, 2,000 × 16", timed(*made_up_table(2_000, 16), method="exact"))


def _line(name: str, timing: Timing) -> Line:
    return {
        "exact forest on": name,
        "coalitions": f"{timing.n_coalitions:,}",
        "time": f"{timing.seconds:.1f} s",
        "peak memory": f"{timing.megabytes:,.0f} MB",
    }
