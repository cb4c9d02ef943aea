"""The dashboard without a browser, through Streamlit's AppTest. It answers to the names that the
browser's Visitor has, so a test reads alike in both.
"""

import base64
import html
import json
import os
import re
import secrets
import time
from pathlib import Path
from unittest.mock import patch
from urllib.parse import parse_qsl, urlencode

import numpy as np
import pandas as pd
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.proto.WidgetStates_pb2 import WidgetState, WidgetStates
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage
from streamlit.testing.v1 import AppTest

from pages.ui.shared import state
from pages.ui.shared.shell import PAGES
from shapley_core import load
from tests.support import PATIENCE, ROOT, patched


class Session:
    """One tab. `app` is the AppTest itself, for whatever is not offered here."""

    def __init__(self):
        self.storage = {}  # the tab's sessionStorage, which outlives a refresh
        self.owner = secrets.token_hex(16)  # the browser's cookie, which does too
        self.files = MemoryMediaFileStorage("/media")
        self.media = MediaFileManager(self.files)

    def open(self, path=""):
        """An address such as "explore?run=...", in a new Streamlit session."""
        page, _, query = path.partition("?")
        self.app = AppTest.from_file(ROOT / "app.py", default_timeout=PATIENCE)
        self.app._bidi_component_manager = BidiComponentManager()  # or it searches every package
        self.app.session_state["owner"] = self.owner
        self.app.query_params = dict(parse_qsl(query))
        self.app.switch_page(f"pages/{page or 'data'}.py")
        return self.run()

    def reload(self):
        return self.open(f"{self.page}?{urlencode(self.app.query_params)}")

    def go(self, title):
        page = next(page for page, (_, name, _) in PAGES.items() if name.startswith(title))
        self.app.switch_page(f"pages/{page}.py")
        return self.run()

    def run(self, *changes):
        """Runs the script with these WidgetStates, and fails if the page does."""
        states = {one.id: one for one in [*self.app._tree.get_widget_states().widgets, *changes]}
        with patch("streamlit.testing.v1.app_test.MediaFileManager", return_value=self.media):
            self.app._run(WidgetStates(widgets=states.values()))
        assert not self.app.exception, self.app.exception[0].stack_trace
        assert not [error for error in self.app.error if "went wrong" in error.value]
        shown = self.app._registered_pages[self.app._finished_page_script_hash]
        self.page = Path(shown["script_path"]).stem
        return self._answer_for_the_tab()

    def _answer_for_the_tab(self):
        """As scripts/tab_storage.js does."""
        for script in self.app.get("bidi_component"):
            if script.proto.component_name == "tab_storage":
                data = json.loads(script.proto.json)
                if data["text"] is not None:
                    self.storage[data["name"]] = data["text"]
                elif not script.value.get("found"):
                    found = {"found": {"text": self.storage.get(data["name"])}}
                    return self.send(script, json_value=json.dumps(found))
        return self

    def send(self, element, **value):
        """A widget's new value as the browser reports it, so that its callback runs too."""
        assert not getattr(element.proto, "disabled", False)
        return self.run(WidgetState(id=element.proto.id, **value))

    def widget(self, label, *kinds):
        """The last one with this label, or else the first whose label contains it."""
        found = {
            plain(node.label): node
            for node in self.app.main
            if hasattr(node, "label") and (node.type in kinds or not kinds)
        }
        matches = [text for text in found if label in text]
        assert matches, f"{label!r} is not among {list(found)}"
        return found[label if label in found else matches[0]]

    def upload(self, path, label=""):
        self.widget(label, "file_uploader").upload(Path(path).name, Path(path).read_bytes())
        return self.run()

    def press(self, words):
        """A button, a switch, or one option of a row. Popovers and expanders are always open."""
        for group in self.app.get("button_group"):
            if words in group.options:
                return self.send(group, string_array_value={"data": [words]})
        for radio in self.app.radio:
            if words in radio.options:
                return self.send(radio, string_value=words)
        widget = self.widget(words, "button", "checkbox", "toggle")
        if widget.type == "button":
            return self.send(widget, trigger_value=True)
        return self.send(widget, bool_value=not widget.value)

    def choose(self, label, option):
        box = self.widget(label, "selectbox")
        option = min((text for text in box.options if option in text), key=len)
        return self.send(box, string_value=option)

    def chosen(self, label):
        """In a box of several choices."""
        return list(self.widget(label, "multiselect").values)

    def add(self, label, option):
        box = self.widget(label, "multiselect")
        assert option in box.options or box.proto.accept_new_options
        return self.send(box, string_array_value={"data": [*box.values, option]})

    def remove(self, label, option):
        box = self.widget(label, "multiselect")
        left = list(box.values)
        left.remove(option)
        return self.send(box, string_array_value={"data": left})

    def columns(self, field="used"):
        """The list of columns on Data: by name, its "used", "group", "stage" or "note"."""
        sent = json.loads(self._script("columns").proto.json)
        return {column["name"]: column[field] for column in sent["columns"]}

    def ticked(self):
        return [name for name, used in self.columns().items() if used]

    def edit_columns(self, *edits):
        """A message from scripts/columns.js. An edit is a column, a field and its new value."""
        script = self._script("columns")
        first = json.loads(script.proto.json)["heard"] + 1
        numbered = [[serial, *edit] for serial, edit in enumerate(edits, first)]
        return self.send(script, json_value=json.dumps({"edits": numbered}))

    def untick(self, *names):
        return self.edit_columns(*((name, "used", False) for name in names))

    def enter(self, label, value):
        """A text, a number or a date. None empties the field."""
        self.widget(label, "text_input", "number_input", "date_input").set_value(value)
        return self.run()

    def tab(self, name):
        """Only tabs that the page follows need this. The others are all drawn at once."""
        for block in self.app.get("tab_container"):
            for tab in block.children.values():
                if name in tab.label:
                    return self.run(
                        WidgetState(id=block.proto.tab_container.id, string_value=tab.label)
                    )
        raise AssertionError(f"There is no tab {name!r}")

    def edit(self, editor, row, column, value):
        """One cell of an element of `app.data_editor`."""
        edits = {"edited_rows": {row: {column: value}}, "added_rows": [], "deleted_rows": []}
        return self.send(editor, string_value=json.dumps(edits))

    def rows(self):
        """The table on Explore or Shortlist: the rows that were last sent, by their places."""
        sent = self.rows_sent()
        rows = {start + at: row for start, rows in sent["blocks"] for at, row in enumerate(rows)}
        columns = sent["view"]["columns"]
        cells = [row["cells"] for row in rows.values()]
        table = pd.DataFrame(cells, list(rows), [column["name"] for column in columns])
        for name in (column["name"] for column in columns if column["isNumber"]):
            table[name] = pd.to_numeric(table[name].str.replace(",", "").str.replace("−", "-"))
        return table

    def _script(self, name):
        scripts = self.app.get("bidi_component")
        return next((one for one in scripts if one.proto.component_name == name), None)

    def rows_sent(self):
        return json.loads(self._script("rows").proto.json)

    def tell(self, **changes):
        """A message from scripts/rows.js, which asks for the first rows unless told otherwise."""
        message = {
            "id": secrets.token_hex(4),
            "view": self.rows_sent()["view"]["id"],
            "blocks": [0],
        }
        return self.send(
            self._script("rows"), json_value=json.dumps({"message": message | changes})
        )

    def click_row(self, place):
        block, at = divmod(place, self.rows_sent()["view"]["block"])
        ((_, rows),) = self.tell(blocks=[block]).rows_sent()["blocks"]
        return self.tell(blocks=[block], row=rows[at]["row"])

    def click_mark(self, name, x):
        """The mark of a chart that is nearest to this x."""
        traces = [trace for trace in self.figure(name)["data"] if "customdata" in trace]
        marks = [
            mark for trace in traces for mark in zip(trace["x"], trace["customdata"], strict=True)
        ]
        _, data = min(marks, key=lambda mark: abs(mark[0] - x))
        selection = {"points": [{"customdata": data}], "point_indices": [0], "box": [], "lasso": []}
        return self.send(
            self.app.get_by_key(name), string_value=json.dumps({"selection": selection})
        )

    def explain(self, path=None, target=None):
        if path:
            self.open().upload(path)
        if target:
            self.choose("Target", target)
        return self.press("Explain").wait()

    def wait(self):
        """For the run at this address to end, as the progress timer does."""
        run, deadline = state.queue().find(self.address("run")), time.monotonic() + PATIENCE
        while run.is_active:
            assert time.monotonic() < deadline
            time.sleep(0.01)
        return self.run()

    def saved_run(self):
        """The result at this address, from the server's disk."""
        return load(Path(os.environ["SHAPLEY_HOME"], "runs", self.address("run"), "run.zip"))

    def download(self, words):
        """The bytes behind a download button."""
        button = self.widget(words, "download_button").proto
        url = button.url or self.media.execute_deferred(button.deferred_file_id)
        return self.files.get_file(Path(url).name).content

    def figure(self, name):
        """A chart's `data` and `layout`, as Plotly gets them; the row's waterfall likewise."""
        if name == "waterfall":
            sent = self.rows_sent()
            return patched(sent["view"]["waterfall"], sent["chosen"]["waterfall"])
        return json.loads(self.app.get_by_key(name).proto.spec, object_hook=_unpacked)

    def title(self, name):
        return self.figure(name)["layout"]["title"]["text"]

    def labels(self, name):
        """A waterfall's, with each feature's value."""
        return "\n".join(self.figure(name)["layout"]["yaxis"]["ticktext"])

    def address(self, key):
        return self.app.query_params.get(key)

    def text(self):
        """The page's words, a line to an element, without those in charts and tables."""
        lines = []
        for node in [*self.app.main, *self.app.toast]:
            body = getattr(node.proto, "body", "")
            lines.append(plain(getattr(node, "label", "")))
            lines.append(text_of(body) if node.type == "html" else plain(body))
        if self._script("rows"):
            lines += [self.rows_sent()["view"]["note"], self.rows_sent()["chosen"]["sentence"]]
        return "\n".join(filter(None, lines))


def plain(markdown):
    """Without the emphasis, colours and escapes that the pages use."""
    bare = re.sub(r"\*\*|(?<!\\):[a-z-]+\[|(?<!\\)\]", "", markdown)
    return re.sub(r"\\(.)", r"\1", bare)


def text_of(markup):
    """Of HTML, with a line for each piece between two tags."""
    pieces = re.split(r"(?s)<script.*?</script>|<style.*?</style>|<.*?>", markup)
    return "\n".join(html.unescape(" ".join(piece.split())) for piece in pieces if piece.strip())


def _unpacked(part):
    """Plotly sends an array of numbers in base 64."""
    if "bdata" not in part:
        return part
    shape = json.loads(f"[{part.get('shape', -1)}]")
    return np.frombuffer(base64.b64decode(part["bdata"]), part["dtype"]).reshape(shape).tolist()
