"""What the command does, with progress and notes on standard error."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from shapley_core import plots
from shapley_core.api import explain
from shapley_core.data.intake import columns_with_roles, grouped
from shapley_core.data.suggest import suggest_features
from shapley_core.errors import ShapleyError
from shapley_core.export.spreadsheet import to_csv, values_table
from shapley_core.followups.references import with_verdicts
from shapley_core.presentation import headline, numbers, usual_class
from shapley_core.presentation.run import basis_of, how_held_out, score_name
from shapley_core.reading import read_table
from shapley_core.reading.notes import one_line
from shapley_core.request import REVISION
from shapley_core.result import Result


def explain_file(
    file: Path,
    reading: dict[str, Any],
    *,
    target: str,
    features: Sequence[str],
    groups: Sequence[Sequence[str]],
    rows: Path | None,
    **options: Any,
) -> Result:
    frame = read_table(file, **reading)
    _tell("Note", frame.attrs["notes"])
    new_rows = None if rows is None else read_table(rows, like=frame)
    chosen: Any = list(features) or None
    if groups and target in frame:
        roles = (options[role] for role in ("hold_out_by", "time", "weights", "controls", "per"))
        free = frame.drop(columns=set(columns_with_roles(*roles)) - {target}, errors="ignore")
        columns = chosen or suggest_features(free, target, options["revision"] or REVISION)[0]
        chosen = grouped(columns, {column: name for name, column in groups})
    known = {*frame, *(name for name, _ in groups)}  # a name can hold a comma itself
    options["order"] = [
        [stage] if stage in known else [name.strip() for name in stage.split(",") if name.strip()]
        for stage in options["order"]
    ]
    with tqdm(bar_format="{l_bar}{bar}| {remaining} left", leave=False, disable=None) as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        result = explain(frame, target, chosen, rows=new_rows, progress=progress, **options)
    _tell("Note", result.request.source.notes[len(frame.attrs["notes"]) :])
    _tell("Note", [] if new_rows is None else new_rows.attrs["notes"])
    _tell("Warning", [w for w in result.warnings if w not in frame.attrs["notes"]])
    score = " ".join(headline(result, usual_class(result)))
    if score_name(result) not in score:
        score += f", {score_name(result)} {numbers.score(result.score)}"
    trained = f", {result.n_fitted:,} trained now" if options["cache"] else ""
    _tell("Note", [how_held_out(result)])
    _tell("Done", [f"{basis_of(result)}{trained}; {score}."])
    return result


def print_values(result: Result) -> None:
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


def write_chart(result: Result, path: Path, chart: str, row: int, output: str | None) -> None:
    from shapley_core.export.images import save_image  # slow to import

    if chart == "waterfall":
        if row not in result.row_ids:
            raise ShapleyError(f"Row {row:,} is not among the explained rows.")
        figure = plots.waterfall(result, int((result.row_ids == row).argmax()), output)
    elif chart in ("bar", "beeswarm", "dependence"):
        figure = getattr(plots, chart)(
            with_verdicts(result) if chart == "bar" else result, output=output
        )
    else:
        figure = getattr(plots, chart)(result)
    save_image(figure, path)


def _tell(kind: str, sentences: Iterable[str]) -> None:
    for sentence in sentences:
        click.echo(f"{kind}: {one_line(sentence)}", err=True)
