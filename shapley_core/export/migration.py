"""Brings the manifest of an older run file up to today's format."""

from typing import Any

ONE_BY_ONE = 256  # past this many coalitions, version 1 took least squares in closed form


def migrated(manifest: dict[str, Any]) -> dict[str, Any]:
    return _from_version_1(manifest) if manifest["version"] == 1 else manifest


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
