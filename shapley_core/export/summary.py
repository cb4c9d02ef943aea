"""A run's findings as pieces of HTML, alike on the Summary page, in a report and in a notebook."""

from typing import Any

from jinja2 import Environment, PackageLoader

from shapley_core.errors import ShapleyError
from shapley_core.explanation import Explanation
from shapley_core.followups.summaries import findings_of
from shapley_core.plots import theme
from shapley_core.presentation import run, stages
from shapley_core.presentation.drivers import of_unpictured
from shapley_core.presentation.model_quality import headline, quality_lines
from shapley_core.presentation.observed import Observed, Scale
from shapley_core.presentation.priorities import Priorities
from shapley_core.presentation.ranking import SHARE
from shapley_core.presentation.shapes import Shape
from shapley_core.presentation.units import Units
from shapley_core.support.words import counted, left_to_right

MOST_DRIVERS, NOTEBOOK_BARS = 5, 12
LONGEST_NAME = 80

TEMPLATES = Environment(
    loader=PackageLoader("shapley_core.export", "templates"),
    autoescape=True,
    finalize=lambda value: left_to_right(value) if type(value) is str else value,
)


def drivers_html(result: Explanation, output: int) -> str:
    found = findings_of(result, output, MOST_DRIVERS)
    observed, scale = found.observed, found.scale
    bands = [_bands(d.shape, observed, scale) if d.is_pictured else [] for d in found.drivers]
    lines = [
        {
            "name": theme.shortened(result.request.label_of(driver.feature), LONGEST_NAME),
            "stage": _stage_of(result, driver.feature),
            "share": found.ranking.written([driver.feature]),
            "happened": driver.happened,
            "credit": driver.credit,
            "reversal": driver.reversal,
            "bands": own,
            "unpictured": of_unpictured(driver.shape) if driver.is_pictured else "",
        }
        for driver, own in zip(found.drivers, bands, strict=True)
    ]
    return TEMPLATES.get_template("drivers.html").render(
        drivers=lines,
        observed=observed,
        share=SHARE,
        average=scale.place(observed.mean),
        widest=lambda key: max((len(b[key]) for each in bands for b in each), default=0),
        ranking=found.ranking,
        rest=found.ranking.after(len(lines)),
    )


def priorities_html(found: Priorities) -> str:
    return TEMPLATES.get_template("priorities.html").render(found=found)


def quality_html(result: Explanation, output: int) -> str:
    try:
        lines, missing = quality_lines(result, output), ""
    except ShapleyError as error:
        lines, missing = [], str(error)
    return TEMPLATES.get_template("quality.html").render(lines=lines, missing=missing)


def notebook_html(result: Explanation) -> str:
    """A result's preview in a notebook. It trains nothing and has no script, so it can be saved."""
    output = result.output_index(None)
    units, top = Units.of(result, output), result.ranking(output)[:NOTEBOOK_BARS]
    sizes = result.importances[top, output]
    bars = [
        (
            theme.shortened(result.shown_names[f], LONGEST_NAME),
            size / (sizes[0] or 1),
            units.size(size),
        )
        for f, size in zip(top, sizes, strict=True)
    ]
    return TEMPLATES.get_template("notebook.html").render(
        result=result,
        units=str(units),
        rows=counted(len(result.data), "row"),
        basis=run.basis_of(result),
        score=" ".join(headline(result, output)) if result.has_score else "no score",
        held_out=run.how_held_out(result),
        bars=bars,
        colour=theme.ACCENT,
    )


def _stage_of(result: Explanation, name: str) -> str:
    stage = result.lineup.stage_of(result.feature_index(name))
    return f"stage {stage + 1}" if stages.are_shown(result) else ""


def _bands(shape: Shape, observed: Observed, scale: Scale) -> list[dict[str, Any]]:
    """A driver's small bars."""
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
