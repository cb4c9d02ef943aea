"""Starts the dashboard from any folder."""

from collections.abc import Sequence
from pathlib import Path


def send_nothing_out() -> None:
    """Streamlit asks an outside service for this machine's address when a foreign page calls."""
    from streamlit import net_util

    net_util.get_external_ip = lambda: None  # type: ignore[assignment]


def launch(streamlit_flags: Sequence[str]) -> None:
    from streamlit.web import cli

    from shapley_core.runs.queue import server_queue

    send_nothing_out()
    server_queue()  # compiles, and takes up interrupted runs, without waiting for a visitor
    package = Path(__file__).parents[1]
    in_wheel = package / "_dashboard" / "app.py"
    app = in_wheel if in_wheel.exists() else package.parent / "app.py"
    cli.main(["run", str(app), *streamlit_flags], prog_name="shapley")
