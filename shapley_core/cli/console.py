"""What the command does, with progress and notes on standard error."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from shapley_core import plots
from shapley_core.data.checks import names_in
from shapley_core.errors import ShapleyError
from shapley_core.explanation import Explanation
from shapley_core.export.spreadsheet import to_csv, values_table
from shapley_core.followups.assessment import verdicts
from shapley_core.intake import make_request
from shapley_core.presentation import numbers
from shapley_core.presentation.model_quality import headline
from shapley_core.presentation.run import basis_of, how_held_out, score_name
from shapley_core.reading.notes import one_line
from shapley_core.reading.table import read_table
from shapley_core.refit.game import Resources
from shapley_core.refit.job import Job
from shapley_core.refit.running import carry_out
from shapley_core.request import AUTO, Request
from shapley_core.support.files import cache_of


def request_for(
    file: Path,
    reading: dict[str, Any],
    *,
    target: str,
    features: Sequence[str],
    groups: Sequence[Sequence[str]],
    rows: Path | None,
    keep_codes: bool,
    **settings: Any,
) -> Request:
    frame = read_table(file, **reading)
    new_rows = None if rows is None else read_table(rows, like=frame)
    known = {*frame, *(name for name, _ in groups)}  # a name can hold a comma itself
    settings["order"] = [
        [stage] if stage in known else [name.strip() for name in stage.split(",") if name.strip()]
        for stage in settings["order"]
    ]
    for role in ("hold_out_by", "weights", "label"):
        names = names_in(settings[role])
        word = names[0].casefold() if len(names) == 1 and names[0] not in frame else ""
        settings[role] = {"none": None, AUTO: AUTO}.get(word, names or AUTO)
    settings |= {"blanks": None if keep_codes else AUTO, "groups": {c: name for name, c in groups}}
    try:
        return make_request(frame, target, list(features) or None, new_rows, **settings)
    except ShapleyError:
        _tell("Note", frame.attrs["notes"])  # how the file was read is often the cause
        raise


def explain(request: Request, *, n_jobs: int, cache: bool, scheduler: str | None) -> Explanation:
    for source in filter(None, (request.source, request.rows_source)):
        _tell("Note", [note for note in source.notes if note not in source.doubts])
    _tell("Note", [note.text for note in request.notes])
    job = Job(request, on_cluster=bool(scheduler))
    with tqdm(bar_format="{l_bar}{bar}| {remaining} left", leave=False, disable=None) as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        result = carry_out(job, Resources(n_jobs, cache_of(cache), scheduler, progress))
    _tell("Warning", result.warnings)
    score = " ".join(headline(result, result.usual_class))
    if score_name(result) not in score:
        score += f", {score_name(result)} {numbers.score(result.score)}"
    trained = f", {result.n_fitted:,} trained now" if cache else ""
    _tell("Note", [how_held_out(result)])
    _tell("Done", [f"{basis_of(result)}{trained}; {score}."])
    return result


def print_values(result: Explanation) -> None:
    # Past any buffer, which would fail again at exit. Such a write can be short without an error.
    out = getattr(sys.stdout.buffer, "raw", sys.stdout.buffer)
    left = memoryview(to_csv(values_table(result)).encode())
    try:
        while left:
            left = left[out.write(left) :]
    except BrokenPipeError:
        raise  # the reader has had enough, and click ends quietly
    except OSError as error:
        raise ShapleyError(f"Cannot write all of the values: {error.strerror}.") from None


def write_chart(result: Explanation, path: Path, chart: str, row: int, output: str | None) -> None:
    from shapley_core.export.images import save_image  # slow to import

    if chart == "waterfall":
        if row not in result.row_ids:
            raise ShapleyError(f"Row {row:,} is not among the explained rows.")
        figure = plots.waterfall(result, int((result.row_ids == row).argmax()), output)
    elif chart in ("bar", "beeswarm", "dependence", "priorities"):
        if chart in ("bar", "priorities"):
            verdicts(result)
        figure = getattr(plots, chart)(result, output=output)
    else:
        figure = getattr(plots, chart)(result)
    save_image(figure, path)


def _tell(kind: str, sentences: Iterable[str]) -> None:
    for sentence in sentences:
        click.echo(f"{kind}: {one_line(sentence)}", err=True)
