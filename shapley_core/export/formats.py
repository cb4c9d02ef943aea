"""Writes a result in the format that a file's name asks for."""

from collections.abc import Callable, Sequence
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any

from shapley_core.errors import ShapleyError
from shapley_core.explanation import Choice, Explanation
from shapley_core.export.report import report
from shapley_core.export.run_file import write_run
from shapley_core.export.script import script
from shapley_core.export.spreadsheet import to_csv_file, values_table
from shapley_core.presentation.two_sides import Comparison
from shapley_core.result_kinds import Shap
from shapley_core.support.files import check_spares_inputs, write_for_user
from shapley_core.support.words import counted


def _run_file(result: Explanation) -> bytes:
    write_run(result, buffer := BytesIO(), compressed=True)
    return buffer.getvalue()


def _workbook(*findings: Any, **additions: Any) -> bytes:
    from shapley_core.export.workbook import workbook  # the two libraries are slow to import

    return workbook(*findings, **additions)


def _slides(*findings: Any, **additions: Any) -> bytes:
    from shapley_core.export.slides import slides

    return slides(*findings, **additions)


# Each takes a result, the class that is being looked at, and any comparisons of two sides.
FORMATS: dict[str, Callable[..., bytes]] = {
    ".csv": lambda result, *_: to_csv_file(values_table(result)),
    ".html": lambda *findings, **additions: report(*findings, **additions).encode(),
    ".xlsx": _workbook,
    ".pptx": _slides,
    ".py": lambda result, *_: script(result).encode(),
    ".zip": lambda result, *_: _run_file(result),
}


def save(
    result: Explanation,
    path: str | PathLike[str],
    output: Choice = None,
    comparisons: Sequence[Comparison] = (),
) -> None:
    request, write = result.request, FORMATS.get(Path(path).suffix.lower(), FORMATS[".zip"])
    sources = filter(None, (request.source, request.rows_source))
    check_spares_inputs([Path(path)], *(Path(source.path) for source in sources if source.path))
    if write is FORMATS[".zip"] and _is_part(result):
        raise ShapleyError(
            "A run file holds the whole table, to train on again, and this result is only "
            f"{counted(len(result.data), 'row')} of it. Save those as .csv or .html, or save the "
            "run that they came from."
        )
    write_for_user(Path(path), write(result, output, comparisons))


def _is_part(result: Explanation) -> bool:
    """Whether it is some chosen rows of a run. SHAP's own sample of a whole run is not."""
    is_sample = isinstance(result.kind, Shap) and not result.kind.of_subset and len(result.data) > 1
    return result.rows is not None and not is_sample
