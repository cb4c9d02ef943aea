"""Writes a result in the format that a file's name asks for."""

from collections.abc import Callable
from io import BytesIO
from os import PathLike
from pathlib import Path

from shapley_core.export.report import report
from shapley_core.export.run_file import write_run
from shapley_core.export.script import script
from shapley_core.export.spreadsheet import to_csv_file, values_table
from shapley_core.result import Result
from shapley_core.support.files import write_for_user


def _run_file(result: Result) -> bytes:
    write_run(result, buffer := BytesIO())
    return buffer.getvalue()


FORMATS: dict[str, Callable[[Result], bytes]] = {
    ".csv": lambda result: to_csv_file(values_table(result)),
    ".html": lambda result: report(result).encode(),
    ".py": lambda result: script(result).encode(),
    ".zip": _run_file,
}


def save(result: Result, path: str | PathLike[str]) -> None:
    write_for_user(Path(path), FORMATS.get(Path(path).suffix.lower(), _run_file)(result))
