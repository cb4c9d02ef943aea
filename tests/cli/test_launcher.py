"""The dashboard sends nothing out."""

from streamlit import net_util
from streamlit.web import cli
from streamlit.web.server.server_util import is_url_from_allowed_origins

from shapley_core.cli.launcher import launch
from shapley_core.runs import queue


def test_a_foreign_origin_makes_the_server_ask_nobody_for_its_address(monkeypatch):
    asked = []
    monkeypatch.setattr(net_util, "get_external_ip", lambda: asked.append("outside"))
    monkeypatch.setattr(net_util, "get_internal_ip", lambda: None)
    monkeypatch.setattr(queue, "server_queue", lambda: None)
    monkeypatch.setattr(cli, "main", lambda *_, **__: None)
    assert not is_url_from_allowed_origins("https://foreign.example")
    assert asked == ["outside"]  # as Streamlit comes
    launch([])
    assert not is_url_from_allowed_origins("https://foreign.example")
    assert asked == ["outside"]
