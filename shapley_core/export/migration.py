"""Brings an older run file up to today's format."""

from dataclasses import replace
from typing import Any

from shapley_core.presentation.model_quality import Known
from shapley_core.result import Result, Shap, WhatIf
from shapley_core.theory.measures import varies

ONE_BY_ONE = 256  # past this many coalitions, version 1 took least squares in closed form


def migrated(manifest: dict[str, Any]) -> dict[str, Any]:
    if manifest["version"] == 1:
        manifest = _from_version_1(manifest)
    if manifest["version"] < 3:
        kind = "shap" if manifest.get("fixed_model") else "retrained"
        manifest = manifest | {"kind": kind, "of_kind": {}}
    return manifest


def corrected(result: Result) -> Result:
    """Versions 1 and 2 did not mark a what-if, and gave a score to rows that all agree."""
    request = result.request
    source = request.table if request.rows is None else request.rows
    if result.target in source and result.target not in result.data:  # a what-if drops it
        columns = tuple(request.settings.columns)
        return replace(result, kind=Shap(columns) if result.fixed_model else WhatIf(columns))
    if result.fixed_model:
        return replace(result, kind=Shap(of_subset=True))
    scores_these = result.rows is None and (request.rows is None or request.rows_scored)
    if scores_these and not varies(result.truth[Known.rows_of(result)]):
        return result.without_score()
    return result


def _from_version_1(manifest: dict[str, Any]) -> dict[str, Any]:
    """Revision 1 of the models holds that version's defaults, and it scored no other rows."""
    settings = manifest["settings"] | {"revision": 1}
    manifest = manifest | {"settings": settings, "rows_scored": False, "notices": []}
    if "exact" not in manifest:  # a run that has not finished
        return manifest
    count = manifest["n_coalitions"]
    # SHAP values of a sampled run were marked exact too.
    method = "exact" if count == 2 ** len(manifest["settings"]["players"]) else "sampled"
    least_squares = manifest["settings"]["model"] == "linear" and len(manifest["output_names"]) == 1
    if method == "exact" and least_squares and count > ONE_BY_ONE:
        method = "closed-form"
    plan = {"method": method, "n_coalitions": count, "seconds": 0}
    return manifest | {"plan": plan, "blocks": [], "n_left_out": 0, "drift": 0}
