"""A real server and a real Chromium, driven as a visitor would."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import parse_qs, urlparse

import numpy as np
from playwright.sync_api import BrowserContext, Error, expect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from pages.ui.shared.shell import PAGES
from shapley_core import load
from tests.support import PATIENCE, ROOT, store_run

ROWS, ROW_HEIGHT = ".row-browser tbody", 35
BARS = """plot => [...plot.querySelectorAll('.waterfalllayer .point path')].map((bar, at) => {
    const sign = bar.style.fill === 'rgb(0, 139, 251)' ? -1 : 1;
    return [plot.data[0].customdata[at], sign * bar.getBBox().width];
})"""
MESSAGES = {
    "rerun": BackMsg.RERUN_SCRIPT_FIELD_NUMBER,
    "upload": BackMsg.FILE_URLS_REQUEST_FIELD_NUMBER,
    "started": ForwardMsg.NEW_SESSION_FIELD_NUMBER,
    "finished": ForwardMsg.SCRIPT_FINISHED_FIELD_NUMBER,
    "cutShort": ForwardMsg.FINISHED_EARLY_FOR_RERUN,
}
WATCH = f"({Path(__file__).with_name('unfinished.js').read_text()})({json.dumps(MESSAGES)})"

expect.set_options(timeout=1_000 * PATIENCE)


def launch_chromium(playwright):
    """The headless shell draws no window around the page, and so needs a third of the time."""
    names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
    found = filter(None, map(shutil.which, names))
    flags = ["--disable-background-networking", "--enable-unsafe-swiftshader", "--process-per-site"]
    # A tab lives for seconds, so optimising its scripts costs more than it saves.
    flags.append("--js-flags=--max-opt=1 --min-semi-space-size=64")
    return playwright.chromium.launch(executable_path=next(found, None), args=flags)


def launch_firefox(playwright):
    """The system's own, through WebDriver BiDi."""
    found = filter(None, map(shutil.which, ["firefox-esr", "firefox"]))
    return playwright.firefox.launch(channel="moz-firefox", executable_path=next(found))


class Server:
    def __init__(
        self, home, command=(sys.executable, "-m", "streamlit", "run", "app.py"), cwd=ROOT
    ):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.home = Path(home)
        self.url, self.log = f"http://127.0.0.1:{self.port}", Path(home, "server.log")
        self.command = [*command, "--server.port", str(self.port), "--server.headless", "true"]
        self.environment, self.cwd = os.environ | {"SHAPLEY_HOME": str(home)}, cwd

    def __enter__(self):
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                self.command, cwd=self.cwd, env=self.environment, stdout=log, stderr=log
            )
        while self.process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return self
            time.sleep(0.1)
        raise RuntimeError(self.log.read_text())

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()

    def store(self, result):
        return store_run(self.home, result)

    def result(self, token):
        return load(self.home / "runs" / token / "run.zip")

    def runs(self):
        return [folder.name for folder in self.home.glob("runs/*")]


class Visitor:
    def __init__(self, browser, url, width=1440, height=900, **context):
        """In a profile of their own, or in a new tab if `browser` is a profile already."""
        is_profile = isinstance(browser, BrowserContext)
        self.context = browser if is_profile else browser.new_context(**context)
        self.page, self.url, self.requests = self.context.new_page(), url, []
        self.resize(width, height)
        self.page.set_default_timeout(1_000 * PATIENCE)
        self.page.add_init_script(WATCH)
        self.page.on("request", lambda request: self.requests.append(request.url))

    def resize(self, width, height=900):
        self.page.set_viewport_size({"width": width, "height": height})
        return self

    def delay_messages(self, milliseconds):
        """From the server, as on a slow connection. Call it before opening a page."""
        self.page.add_init_script(f"window.messageDelay = {milliseconds}")
        return self

    def open(self, path=""):
        self.page.goto(f"{self.url}/{path}")
        expect(self.settle().page.get_by_role("heading").first).to_be_visible()
        return self

    def reload(self):
        self.page.reload()
        return self.settle()

    def settle(self):
        """Until the server has answered all that the page asked, and the page has drawn it."""
        try:
            self.page.wait_for_function("wait => isSettled(wait)", arg={"frames": 0}, polling=15)
        except Error as error:
            error.add_note(f"Still unfinished: {self.page.evaluate('unfinished()')}")
            raise
        return self

    def upload(self, path):
        self.page.locator("input[type=file]").set_input_files(path)
        return self.settle()

    def press(self, words):
        self.page.get_by_text(words, exact=True).filter(visible=True).last.click()
        return self.settle()

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=label)
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option).first.click()
        return self.settle()

    def ticked(self):
        """In the list of columns on Data."""
        return self.page.locator(".column-list li:has(input:checked) span").all_inner_texts()

    def untick(self, name):
        self.page.get_by_role("checkbox", name=name).uncheck()
        return self

    def put(self, column, menu, option):
        """In a "group" or a "stage"."""
        self.page.get_by_label(f"{menu} of {column}").select_option(label=option)
        return self

    def tab(self, name):
        self.page.get_by_role("tab", name=name).click()
        return self.settle()

    def explain(self, path=None, target=None):
        if path:
            self.open().upload(path)
        if target:
            self.choose("Target", target)
        self.page.get_by_role("button", name="Explain", exact=True).click()
        self.settle().page.wait_for_selector(".waterfall .gtitle")
        return self.settle()

    def go(self, title):
        self.link(title).click()
        return self.settle()

    def link(self, title):
        """To a page, once the menu that holds it is open."""
        menu = next(menu for menu, name, _ in PAGES.values() if name.startswith(title))
        if menu:
            self.page.get_by_test_id("stTopNavSection").filter(has_text=menu).first.click()
        kind = "stTopNavDropdownLink" if menu else "stTopNavLink"
        return self.page.get_by_test_id(kind).filter(has_text=title).first

    def row(self, place):
        """A line of the table on Explore, on Shortlist or in a report, counted from 0."""
        return self.page.locator(f"{ROWS} tr[aria-rowindex='{place + 2}']")

    def click_row(self, place):
        self.row(place).get_by_role("gridcell").first.click()

    def tap_row(self, place):
        self.row(place).get_by_role("gridcell").first.tap()

    def sort_by(self, name):
        self.page.get_by_role("columnheader").get_by_text(name, exact=True).click()
        return self.settle()

    def cells(self):
        """Those in the page: the rows in sight, and a few more."""
        return self.page.locator(f"{ROWS} td")

    def bars(self):
        """The waterfall as it is drawn: by feature, a bar's length in pixels, with its sign."""
        return dict(self.chart("waterfall").locator(".plot").evaluate(BARS))

    def assert_shows(self, result, row, output=0):
        """That row's waterfall, with every bar to scale within a pixel."""
        expect(self.chart("waterfall").locator(".gtitle")).to_have_text(f"Row {row + 1}")
        bars = self.bars()
        own = [feature for feature in bars if feature >= 0]
        values = result.values[row, :, output]
        effects = np.append(values[own], np.delete(values, own).sum())[: len(bars)]
        lengths = np.array(list(bars.values()))
        assert abs(lengths).max() > 20
        scale = abs(lengths).max() / abs(effects).max()
        np.testing.assert_allclose(lengths, effects * scale, atol=1.01)
        return self

    def click_grid(self, position, x):
        """A line of one of Streamlit's own tables."""
        box = self.page.locator("[data-testid=stDataFrame] canvas").first.bounding_box()
        self.page.mouse.click(box["x"] + x, box["y"] + ROW_HEIGHT * (position + 1.5))

    def type_in_last_column(self, table, position, words):
        box = table.locator("canvas").first.bounding_box()
        spot = box["x"] + box["width"] - 30, box["y"] + ROW_HEIGHT * (position + 1.5)
        self.page.mouse.click(*spot)
        self.settle().page.keyboard.press("Enter")
        editor = self.page.locator("#portal input, #portal textarea")
        editor.fill(words)
        editor.press("Enter")
        return self.settle()

    def click_at(self, name, x, y):
        """A point of a chart, in the chart's own units."""
        left, top = self.chart(name).evaluate(
            """(plot, [x, y]) => {
                const {xaxis, yaxis} = plot._fullLayout, box = plot.getBoundingClientRect();
                return [box.x + xaxis._offset + xaxis.l2p(x), box.y + yaxis._offset + yaxis.l2p(y)];
            }""",
            [x, y],
        )
        self.page.mouse.move(left, top)
        expect(self.chart(name).locator(".hovertext")).to_be_visible()
        self.page.mouse.click(left, top)
        return self.settle()

    def download(self, words):
        with self.page.expect_download() as started:
            self.press(words)
        return started.value.path()

    def chart(self, name):
        if name == "waterfall":
            return self.page.locator(".waterfall")
        return self.page.locator(f".st-key-{name} .js-plotly-plot").first  # briefly two

    def figure(self, name):
        return self.chart(name).evaluate("plot => ({data: plot.data, layout: plot.layout})")

    def address(self, key):
        return parse_qs(urlparse(self.page.url).query).get(key, [None])[0]

    def text(self):
        return self.page.get_by_test_id("stMain").inner_text()
