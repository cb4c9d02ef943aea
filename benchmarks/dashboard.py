"""What a visitor waits for, in Chromium: a first start, a click on a row, and each page."""

import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import sync_playwright

from benchmarks.cases import Line, made_up_table, seconds_of
from tests.browser.driver import Server, Visitor, launch_chromium

CLICKS = 30
CHART_OF = {
    "Summary": "quality",
    "Importance": "performance",
    "Beeswarm": "beeswarm",
    "Dependence": "partial-dependence",
    "Coalitions": "contributions-by-size",
    "Compare": "compare-all",
    "Explore": "waterfall",
}
TITLED = """title => document.querySelector('.st-key-waterfall .gtitle')?.textContent === title"""


def measure(data: Path) -> Iterator[Line]:
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        home, browser = Path(folder), launch_chromium(playwright)
        server = Server(home, (str(Path(sys.executable).with_name("shapley")),))
        server.environment["NUMBA_CACHE_DIR"] = str(home / "numba")
        yield from _starts(browser, server, data / "boston.csv")
        with server:
            for rows in (500, 50_000):
                made_up_table(rows, 8)[0].round(4).to_csv(home / "table.csv", index=False)
                yield _clicks(browser, server.url, home, rows)
            for name in ("boston.csv", "diamonds.csv", "Telco-Customer-Churn.csv"):
                yield _pages(Visitor(browser, server.url), data / name)


def _line(what: str, seconds: str, baseline: str = "") -> Line:
    return {"what": what, "time": seconds, "beside": baseline}


def _starts(browser: Any, server: Any, table: Path) -> Iterator[Line]:
    for start in ("first", "later"):
        server.environment["SHAPLEY_HOME"] += start  # nothing cached but the compiled kernels
        launched = time.perf_counter()
        with server:
            visitor, began = Visitor(browser, server.url), time.perf_counter()
            page = visitor.page  # with none of the visitor's pauses
            page.goto(server.url)
            page.locator("input[type=file]").set_input_files(table)
            page.get_by_role("button", name="Explain", exact=True).click()
            visitor.chart("waterfall").wait_for()
            seconds = time.perf_counter() - began
            visitor.context.close()
        what = f"{start} start: open the page, upload boston.csv, see a waterfall"
        yield _line(what, f"{seconds:.1f} s", f"{began - launched:.1f} s for the server to start")


def _clicks(browser: Any, url: str, home: Path, rows: int) -> Line:
    page = Path(__file__).with_name("bare_page.py")
    bare = Server(home, (sys.executable, "-m", "streamlit", "run", str(page)))
    bare.environment["BARE_TABLE"] = str(home / "table.csv")
    with bare:
        visitors = Visitor(browser, url).explain(home / "table.csv"), Visitor(browser, bare.url)
        visitors[1].page.goto(bare.url)
        visitors[1].page.wait_for_function(TITLED, arg="Row 1")
        # In turns, so that both meet the same noise.
        times = [
            [_click(visitor, 1 + click % 12) for visitor in visitors] for click in range(CLICKS)
        ]
        for visitor in visitors:
            visitor.context.close()
    ours, theirs = map(median, zip(*times, strict=True))
    beside = f"{ours / theirs:.2f} × a bare page's {theirs:.2f} s"
    return _line(f"click to waterfall, {rows:,} rows", f"{ours:.2f} s", beside)


def _click(visitor: Any, row: int) -> float:
    visitor.settle()
    start = time.perf_counter()
    visitor.click_row(row)
    visitor.page.wait_for_function(TITLED, arg=f"Row {row + 1}")
    return time.perf_counter() - start


def _pages(visitor: Any, table: Path) -> Line:
    def open_page(title: str) -> None:
        visitor.link(title).click()
        visitor.page.wait_for_function(
            "chart => document.querySelector(`.st-key-${chart} .gtitle`)", arg=CHART_OF[title]
        )

    visitor.explain(table, "price" if table.name == "diamonds.csv" else None)
    times = {}
    for title in CHART_OF:
        visitor.settle()
        times[title] = seconds_of(lambda: open_page(title))  # noqa: B023
    visitor.context.close()
    listed = ", ".join(f"{title} {seconds:.1f}" for title, seconds in times.items())
    return _line(
        f"slowest first opening of a page, {table.name}", f"{max(times.values()):.1f} s", listed
    )
