"""Writes a result in the format that a file's name asks for."""

from collections.abc import Callable
from io import BytesIO
from os import PathLike
from pathlib import Path

from shapley_core.export.report import report
from shapley_core.export.run_file import write_run
from shapley_core.export.script import script
from shapley_core.export.spreadsheet import to_csv_file, values_table
from shapley_core.result import Choice, Result
from shapley_core.support.files import write_for_user


def _run_file(result: Result) -> bytes:
    write_run(result, buffer := BytesIO(), compressed=True)
    return buffer.getvalue()


# Each takes a result and the class that is being looked at.
FORMATS: dict[str, Callable[[Result, Choice], bytes]] = {
    ".csv": lambda result, _: to_csv_file(values_table(result)),
    ".html": lambda result, output: report(result, output).encode(),
    ".py": lambda result, _: script(result).encode(),
    ".zip": lambda result, _: _run_file(result),
}


def save(result: Result, path: str | PathLike[str], output: Choice = None) -> None:
    write = FORMATS.get(Path(path).suffix.lower(), FORMATS[".zip"])
    write_for_user(Path(path), write(result, output))
