"""From a click or a key to the row's waterfall on the screen, and the opening of Explore."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import sync_playwright

from benchmarks.cases import Line, made_up_table
from tests.browser.driver import Server, Visitor, launch_chromium

TABLES = (500, 8), (200_000, 8), (3_000, 79)  # rows and features
CLICKS, OPENINGS, LATENCY = 7, 3, 200
HELD_KEYS, KEY_PAUSE = 100, 33  # a key repeats about 30 times a second
EXPLAIN = """import sys, pandas, shapley_core
table = pandas.read_parquet(sys.argv[1])
options = {"budget": 400} if table.shape[1] > 20 else {}
shapley_core.explain(table, "y", model="linear", cache=False, **options).save(sys.argv[2])"""
SHOWS = "title => document.querySelector('.gtitle')?.textContent === title"
# From the next press until the frame that first shows the title has been painted.
TIME_TO_PAINT = f"""title => {{
    let start;
    for (const kind of ['pointerdown', 'keydown']) {{
        addEventListener(kind, event => start = event.timeStamp, {{capture: true, once: true}});
    }}
    window.painted = new Promise(done => requestAnimationFrame(function look() {{
        if (({SHOWS})(title)) setTimeout(() => done(performance.now() - start));
        else requestAnimationFrame(look);
    }}));
}}"""


def measure(data: Path, against: Path | None = None) -> Iterator[Line]:
    """`against` is the Python of another installed release, to time in turns."""
    pythons = [Path(sys.executable), *([against] if against else [])]
    with TemporaryDirectory() as folder, sync_playwright() as playwright, ExitStack() as servers:
        home, browser = Path(folder), launch_chromium(playwright)
        tokens = [_stored_run(home, pythons[-1], *shape) for shape in TABLES]  # which both can open
        visitors = [
            Visitor(browser, servers.enter_context(Server(home, [python.with_name("shapley")])).url)
            for python in pythons
        ]
        for (rows, features), token in zip(TABLES, tokens, strict=True):
            for what, times in _timings(visitors, f"explore?run={token}"):
                shown = dict(
                    zip(("median", "against"), (f"{ms:,.0f} ms" for ms in times), strict=False)
                )
                yield {
                    "table": f"{rows:,} × {features}",
                    "what": what,
                    "median": "",
                    "against": "",
                } | shown


def _stored_run(home: Path, python: Path, rows: int, features: int) -> str:
    token = f"{rows:016x}{features:016x}"
    (folder := home / "runs" / token).mkdir(parents=True)
    made_up_table(rows, features)[0].round(4).to_parquet(home / "table.parquet")
    command = [python, "-c", EXPLAIN, home / "table.parquet", folder / "run.zip"]
    subprocess.run(list(map(str, command)), cwd=home, check=True)
    return token


def _timings(visitors: list[Any], address: str) -> Iterator[tuple[str, list[float]]]:
    def in_turns(act: Callable[[Any, int], float], repeats: int) -> list[float]:
        times = [[act(visitor, turn) for visitor in visitors] for turn in range(repeats)]
        return [median(own) for own in zip(*times, strict=True)]

    in_turns(lambda visitor, _: _open(visitor, address), 1)  # the server reads the run file
    yield "open Explore", in_turns(lambda visitor, _: _open(visitor, address), OPENINGS)
    yield "return to Explore from Export", in_turns(_return, OPENINGS)
    for latency in (0, LATENCY):
        for visitor in visitors:
            visitor.page.evaluate("delay => window.messageDelay = delay", latency)
        link = f", {latency} ms of latency" if latency else ""
        yield f"click to paint{link}", in_turns(_click, CLICKS)
    yield (
        f"arrow key to paint{link}",
        [median(_press(visitors[0], CLICKS + 1 + turn) for turn in range(CLICKS))],
    )
    yield f"last of {HELD_KEYS} held keys to paint{link}", [_skim(visitors[0], 2 * CLICKS)]


def _open(visitor: Any, address: str) -> float:
    start = time.perf_counter()
    visitor.page.goto(f"{visitor.url}/{address}")
    visitor.page.wait_for_function(SHOWS, arg="Row 1")
    seconds = time.perf_counter() - start
    visitor.settle()
    return 1_000 * seconds


def _return(visitor: Any, turn: int) -> float:
    return _until_painted(visitor.go("Export"), 0, visitor.link("Explore").click)


def _until_painted(visitor: Any, row: int, act: Callable[[], object]) -> float:
    visitor.page.evaluate(TIME_TO_PAINT, f"Row {row + 1}")
    act()
    milliseconds = visitor.page.evaluate("painted")
    visitor.settle()
    return milliseconds


def _click(visitor: Any, turn: int) -> float:
    """Earlier releases have a canvas for a table."""
    row, has_rows = turn + 1, visitor.cells().count()
    return _until_painted(
        visitor, row, lambda: visitor.click_row(row) if has_rows else visitor.click_grid(row, 200)
    )


def _press(visitor: Any, row: int) -> float:
    return _until_painted(visitor, row, lambda: visitor.page.keyboard.down("ArrowDown"))


def _skim(visitor: Any, start: int) -> float:
    for _ in range(HELD_KEYS - 1):
        visitor.page.keyboard.down("ArrowDown")
        time.sleep(KEY_PAUSE / 1_000)
    return _press(visitor, start + HELD_KEYS)
