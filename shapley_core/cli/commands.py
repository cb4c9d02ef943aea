"""The `shapley` command. Heavy imports wait until they are needed, so that --help is instant."""

import sys
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from shapley_core.cli.launcher import launch
from shapley_core.errors import ShapleyError
from shapley_core.reading.options import ReadingOptions
from shapley_core.refit.models.catalogue import MODELS
from shapley_core.support.files import check_spares_inputs
from shapley_core.support.version import VERSION

if TYPE_CHECKING:
    from shapley_core.explanation import Explanation

IMAGES = (".png", ".svg")
ENDINGS = (".csv", ".html", ".xlsx", ".pptx", ".zip", ".py", *IMAGES)
CHARTS = (
    "bar",
    "waterfall",
    "beeswarm",
    "dependence",
    "performance",
    "best_subsets",
    "interactions",
    "priorities",
)
Command = Callable[..., None]


def _pairs(_: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[list[str]]:
    for pair in given:
        if "=" not in pair:
            raise click.BadParameter(f'"{pair}" is not of the form {option.metavar}.')
    at_last = option.name == "types"  # a column's name may hold the sign; a type never does
    return [pair.rsplit("=", 1) if at_last else pair.split("=", 1) for pair in given]


def _writable(_: click.Context, __: click.Parameter, paths: tuple[Path, ...]) -> tuple[Path, ...]:
    """Checks the output paths before the run rather than after it."""
    for path in paths:
        if path.suffix.lower() not in ENDINGS:
            raise click.BadParameter(f"{path} must end in one of {', '.join(ENDINGS)}.")
        if not path.parent.is_dir():
            raise click.BadParameter(f"The folder {path.parent} does not exist.")
    return paths


def _output_options(command: Command) -> Command:
    options = [
        click.option(
            "--out",
            multiple=True,
            type=click.Path(dir_okay=False, path_type=Path),
            callback=_writable,
            help=f"Write a file ({' '.join(ENDINGS)}) instead of printing CSV. May be repeated.",
        ),
        click.option("--chart", type=click.Choice(CHARTS), default="bar", help="For an image."),
        click.option("--row", type=click.IntRange(1), default=1, help="Of a waterfall, from 1."),
        click.option(
            "--class", "output", help="The class that a chart, report, workbook or slide shows."
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION)
def shapley() -> None:
    """True Shapley values for a table, from a model retrained on every coalition of features.

    Without a command, opens the dashboard. Further flags, such as --server.port 8600, go to
    Streamlit.
    """


@shapley.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--target", required=True, help="The column to predict.")
@click.option("--feature", "features", multiple=True, help="Repeat it. Default: every usable one.")
@click.option(
    "--group",
    "groups",
    multiple=True,
    metavar="NAME=COLUMN",
    callback=_pairs,
    help="Repeat it to make several columns one feature.",
)
@click.option("--task", default="auto", help="auto, regression or classification.")
@click.option("--model", default=next(iter(MODELS)), help=f"One of {', '.join(MODELS)}.")
@click.option("--evaluation", default="held-out", help="held-out, in-sample or split.")
@click.option("--test-fraction", default=0.2, help="The fraction of rows that a split explains.")
@click.option("--rows", type=click.Path(path_type=Path), help="A file of other rows to explain.")
@click.option(
    "--hold-out-by",
    multiple=True,
    help="Rows that share it are held out together. Default: as the table shows; or none.",
)
@click.option("--time", help="A row is predicted only from earlier values of this column.")
@click.option("--weights", help="How much each row counts. Default: any survey weight; or none.")
@click.option("--keep-codes", is_flag=True, help="Do not read codes such as -999 as blanks.")
@click.option("--label", help="A column that names the rows. Default: any code; or none.")
@click.option("--scale", default="linear", help="linear, or log for effects in percent.")
@click.option("--per", help="Explain the target as a rate, per this column.")
@click.option("--control", "controls", multiple=True, help="A column that every model has.")
@click.option("--stage", "order", multiple=True, metavar="A,B", help="Features to credit first.")
@click.option("--method", default="auto", help="auto, exact, branches or sampled.")
@click.option("--budget", type=int, help="The most coalitions to sample.")
@click.option("--effort", type=float, help="How many branches to sample, such as 30.")
@click.option("--seed", default=0, help="Of the folds, the models and the sample.")
@click.option("--jobs", "n_jobs", default=-1, help="Cores to use. Default: all.")
@click.option("--cache/--no-cache", default=True, help="Keep trained predictions on disk.")
@click.option("--scheduler", help="The address of a Dask scheduler.")
@click.option("--sheet", help="A workbook's sheet: its name, or its position from 0.")
@click.option("--encoding", help="Such as cp1251.")
@click.option("--separator", help="One character, tab or space.")
@click.option("--header-row", type=int, help="From 1; 0 if there is none.")
@click.option("--decimal", help="The decimal mark: . or ,")
@click.option("--date-order", help="day-first or month-first.")
@click.option("--last-year", type=int, help="The latest year that two digits can mean.")
@click.option("--missing", multiple=True, help="A further marker of missing values, such as -200.")
@click.option(
    "--type",
    "types",
    multiple=True,
    metavar="COLUMN=TYPE",
    callback=_pairs,
    help="number, category, date, min:sec, hours:min or 'time of day'.",
)
@_output_options
def explain(
    file: Path, out: tuple[Path, ...], chart: str, row: int, output: str | None, **options: Any
) -> None:
    """Explain every row of FILE."""
    from shapley_core.cli import console

    check_spares_inputs(out, file, options["rows"])
    options["types"] = dict(options["types"])
    reading = {field.name: options.pop(field.name) for field in fields(ReadingOptions)}
    resources = {name: options.pop(name) for name in ("n_jobs", "cache", "scheduler")}
    result = console.explain(console.request_for(file, reading, **options), **resources)
    _deliver(result, out, chart, row, output)


@shapley.command()
@click.argument("run_file", type=click.Path(path_type=Path))
@_output_options
def export(run_file: Path, out: tuple[Path, ...], chart: str, row: int, output: str | None) -> None:
    """Turn a saved RUN_FILE into values, a report, a workbook, slides or a chart."""
    from shapley_core.export.run_file import read_run

    check_spares_inputs(out, run_file)
    _deliver(read_run(run_file), out, chart, row, output)


def _deliver(
    result: "Explanation", out: tuple[Path, ...], chart: str, row: int, output: str | None
) -> None:
    from shapley_core.cli import console
    from shapley_core.export.formats import save

    if not out:
        console.print_values(result)
    for path in sorted(out, key=lambda path: path.suffix.lower() in IMAGES):  # these can fail
        if path.suffix.lower() in IMAGES:
            console.write_chart(result, path, chart, row, output)
        else:
            save(result, path, output)


def main() -> None:
    first = sys.argv[1] if len(sys.argv) > 1 else "--"
    if first.startswith("--") and first not in ("--help", "--version"):
        launch(sys.argv[1:])
    cached = "explain" in sys.argv[1:2] and "--no-cache" not in sys.argv
    try:
        # On Windows, click would turn --missing "*" into the names of files.
        shapley.main(prog_name="shapley", standalone_mode=False, windows_expand_args=False)
    except (ShapleyError, click.ClickException) as error:
        message = error.format_message() if isinstance(error, click.ClickException) else str(error)
        click.echo(f"Error: {' '.join(message.split())}", err=True)
        sys.exit(2)
    except click.Abort:
        click.echo(
            "Stopped."
            + (" What was trained is cached, so the same command resumes." if cached else ""),
            err=True,
        )
        sys.exit(130)
