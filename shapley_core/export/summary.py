"""A run's findings as pieces of HTML, alike on the Summary page, in a report and in a notebook."""

from functools import partial
from typing import Any

from jinja2 import Environment, PackageLoader

from shapley_core.errors import ShapleyError
from shapley_core.explanation import Explanation, Position
from shapley_core.followups.summaries import Findings, findings_of
from shapley_core.plots import theme
from shapley_core.presentation import run, stages
from shapley_core.presentation.model_quality import headline, measures_of
from shapley_core.presentation.priorities import Priorities
from shapley_core.presentation.ranking import SHARE
from shapley_core.presentation.shapes import Shape
from shapley_core.presentation.units import Units
from shapley_core.support.words import counted, left_to_right, shortened

MOST_DRIVERS, NOTEBOOK_BARS = 5, 12
LONGEST_NAME = 80

TEMPLATES = Environment(
    loader=PackageLoader("shapley_core.export", "templates"),
    autoescape=True,
    finalize=lambda value: left_to_right(value) if type(value) is str else value,
)


def drivers_html(result: Explanation, output: int) -> str:
    found = findings_of(result, Position(output), MOST_DRIVERS)
    bands = {d: _bands(d.shape, found) if d.is_pictured else [] for d in found.drivers}
    return TEMPLATES.get_template("drivers.html").render(
        vars(found),
        bands=bands,
        share=SHARE,
        average=found.scale.place(found.observed.mean),
        widest=lambda key: max((len(b[key]) for own in bands.values() for b in own), default=0),
        name_of=lambda name: shortened(result.request.label_of(name), LONGEST_NAME),
        stage_of=partial(stages.named, result),
    )


def priorities_html(found: Priorities) -> str:
    return TEMPLATES.get_template("priorities.html").render(found=found)


def quality_html(result: Explanation, output: int) -> str:
    try:
        measures, missing = measures_of(result, output), ""
    except ShapleyError as error:
        measures, missing = {}, str(error)
    return TEMPLATES.get_template("quality.html").render(measures=measures, missing=missing)


def notebook_html(result: Explanation) -> str:
    """A result's preview in a notebook. It trains nothing and has no script, so it can be saved."""
    output = result.output_index(None)
    return TEMPLATES.get_template("notebook.html").render(
        result=result,
        units=Units.of(result, output),
        rows=counted(len(result.data), "row"),
        basis=run.basis_of(result),
        score=" ".join(headline(result, output)) if result.has_score else "no score",
        held_out=run.how_held_out(result),
        top=result.ranking(output)[:NOTEBOOK_BARS],
        names=[shortened(name, LONGEST_NAME) for name in result.shown_names],
        sizes=result.importances[:, output],
        colour=theme.ACCENT,
    )


def _bands(shape: Shape, found: Findings) -> list[dict[str, Any]]:
    """A driver's small bars."""
    observed, scale = found.observed, found.scale
    return [
        {
            "label": shape.labels[band].removeprefix("from " * shape.is_ordered),
            "text": observed.level(shape.means[band], shape.gap, short=True),
            "ends": sorted([scale.place(scale.origin), scale.place(shape.means[band])]),
            "is_quoted": band in shape.quoted,
            "rows": counted(int(shape.counts[band]), "row"),
            "credit": observed.units.effect(shape.effects[band]),
        }
        for band in shape.pictured
    ]
