"""What a visitor waits for, in Chromium: a first start, and the first opening of each page."""

import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import sync_playwright

from benchmarks.cases import Line, seconds_of
from tests.browser.driver import Server, Visitor, launch_chromium

CHART_OF = {
    "Summary": "quality",
    "Importance": "performance",
    "Beeswarm": "beeswarm",
    "Dependence": "partial-dependence",
    "Coalitions": "contributions-by-size",
    "Compare": "compare-all",
    "Explore": "waterfall",
}


def measure(data: Path) -> Iterator[Line]:
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        home, browser = Path(folder), launch_chromium(playwright)
        server = Server(home, (str(Path(sys.executable).with_name("shapley")),))
        server.environment["NUMBA_CACHE_DIR"] = str(home / "numba")
        yield from _starts(browser, server, data / "boston.csv")
        with server:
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
            visitor.chart("waterfall").locator(".gtitle").wait_for()
            seconds = time.perf_counter() - began
            visitor.context.close()
        what = f"{start} start: open the page, upload boston.csv, see a waterfall"
        yield _line(what, f"{seconds:.1f} s", f"{began - launched:.1f} s for the server to start")


def _pages(visitor: Any, table: Path) -> Line:
    def open_page(title: str) -> None:
        visitor.link(title).click()
        chart = ".waterfall" if title == "Explore" else f".st-key-{CHART_OF[title]}"
        visitor.page.wait_for_function(
            "text => document.querySelector(text)", arg=f"{chart} .gtitle"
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
