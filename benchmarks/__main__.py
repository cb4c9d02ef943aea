import os
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import click
from joblib import cpu_count

from benchmarks import (
    accuracy,
    actions,
    blend,
    damping,
    dashboard,
    decisions,
    first_views,
    fitted,
    honesty,
    kernels,
    pairs,
    scaling,
    sides,
    truth,
    waits,
    wide,
)
from benchmarks.cases import Line

PARTS: dict[str, Callable[[Path], Iterable[Line]]] = {
    "kernels": kernels.measure,
    "scaling": scaling.measure,
    "wide": wide.measure,
    "waits": waits.measure,
    "stages": waits.stages,
    "panels": decisions.panels,
    "random-walks": decisions.random_walks,
    "rare-flags": decisions.rare_flags,
    "deciding": decisions.time_to_decide,
    "accuracy": accuracy.measure,
    "accuracy-by-unit": accuracy.by_unit,
    "blend": blend.measure,
    "truth": truth.measure,
    "pairs": pairs.measure,
    "damping": damping.measure,
    "intervals": honesty.intervals,
    "verdicts": honesty.verdicts,
    "blend-honesty": honesty.of_the_blend,
    "reversals": honesty.reversals,
    "few-events": sides.few_events,
    "decomposition": sides.decomposition,
    "other-ranges": sides.other_ranges,
    "invented-subgroups": sides.invented_subgroups,
    "planted-subgroups": sides.planted_subgroups,
    "drift": sides.drift,
    "score-change": sides.score_change,
    "sides-time": sides.times,
    "actions": actions.measure,
    "fitted": fitted.measure,
    "dashboard": dashboard.measure,
    "first-views": first_views.measure,
}

SIDE_BY_SIDE = "kernels", "waits", "dashboard"


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default="../shared/data",
    help="The folder of public tables that docs/performance.md lists.",
)
@click.option(
    "--against",
    type=click.Path(exists=True, path_type=Path),
    help="Another release's Python, or its checkout with a .venv, to time side by side.",
)
def main(parts: tuple[str, ...], data: Path, against: Path | None) -> None:
    if against and against.is_dir():
        against /= ".venv/bin/python"
    print(f"{cpu_count()} cores")
    with tempfile.TemporaryDirectory() as home:
        os.environ["SHAPLEY_HOME"] = home
        for name in parts or PARTS:
            print(f"\n## {name}\n")
            options = {"against": against.absolute()} if against and name in SIDE_BY_SIDE else {}
            for number, line in enumerate(PARTS[name](data.resolve(), **options)):
                if number == 0:
                    print("| " + " | ".join(line) + " |\n" + "|---" * len(line) + "|")
                print("| " + " | ".join(line.values()) + " |", flush=True)


if __name__ == "__main__":
    main()
