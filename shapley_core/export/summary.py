"""A run's findings as pieces of HTML, alike on the Summary page, in a report and in a notebook."""

from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader

from shapley_core.errors import ShapleyError
from shapley_core.explanation import Explanation
from shapley_core.followups.assessment import verdicts
from shapley_core.followups.reversals import checked_drivers
from shapley_core.followups.trends import level_markers
from shapley_core.plots import theme
from shapley_core.presentation import findings, omissions, run, stages
from shapley_core.presentation.model_quality import headline, quality_lines
from shapley_core.presentation.shapes import Shape
from shapley_core.presentation.units import Units
from shapley_core.support.words import counted, left_to_right

MOST_DRIVERS, NOTEBOOK_BARS = 6, 12
LONGEST_NAME = 80

TEMPLATES = Environment(
    loader=PackageLoader("shapley_core.export", "templates"),
    autoescape=True,
    finalize=lambda value: left_to_right(value) if type(value) is str else value,
)


def drivers_html(result: Explanation, output: int) -> str:
    verdicts(result)
    units, drivers = Units.of(result, output), checked_drivers(result, output, MOST_DRIVERS)
    reach = max((np.abs(d.shape.effects[d.shape.pictured]).max() for d in drivers), default=0)
    lines = [
        {
            "name": theme.shortened(driver.feature, LONGEST_NAME),
            "stage": _stage_of(result, driver.feature),
            "swing": units.swing(driver.size),
            "sentence": driver.sentence,
            "reversal": driver.reversal,
            "bands": _bands(driver.shape, units, reach or 1) if driver.has_pattern else [],
            "unpictured": omissions.of_levels(driver.shape) if driver.has_pattern else "",
        }
        for driver in drivers
    ]
    average = units.level(result.base_values[output], result.importances[:, output].max())
    return TEMPLATES.get_template("drivers.html").render(
        drivers=lines,
        average=f"{units.average} of {average}",
        drifts=abs(result.drift) >= findings.VISIBLE_DRIFT and not result.fixed_model,
        has_stages=stages.are_shown(result),
        has_controls=result.lineup.has_controls,
        over_time=bool(result.request.settings.time) and not result.fixed_model,
        markers=findings.of_markers(level_markers(result)),
        rest=omissions.of_features(result, output, len(drivers), level_markers(result)),
    )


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
            theme.shortened(result.feature_names[f], LONGEST_NAME),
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
    return f"stage {stage + 1} · " if stages.are_shown(result) else ""


def _bands(shape: Shape, units: Units, reach: float) -> list[dict[str, Any]]:
    """A driver's small bars. All drivers share `reach`, so that a small effect looks small."""
    effects = shape.effects[shape.pictured]
    return [
        {
            "label": shape.labels[band].replace("up to ", "≤ ").removeprefix("from ")
            if shape.is_ordered
            else shape.labels[band],
            "text": units.effect(effect, reach).removesuffix(f" {units.unit}"),
            "height": abs(effect) / reach,
            "above": max(effects.max(), 0) / reach,
            "below": max(-effects.min(), 0) / reach,
            "rises": effect > 0,
            "colour": theme.by_sign(effect),
            "rows": counted(int(shape.counts[band]), "row"),
        }
        for band, effect in zip(shape.pictured, effects, strict=True)
    ]
