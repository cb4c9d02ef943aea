"""Brings an older run file up to today's format."""

import re
from dataclasses import asdict, replace
from typing import Any

from shapley_core.errors import quoted
from shapley_core.explanation import SCORE, Explanation
from shapley_core.presentation.model_quality import CheckedRows
from shapley_core.presentation.warnings import without_score
from shapley_core.refit.job import Job
from shapley_core.refit.models.catalogue import QUICK_MODEL
from shapley_core.request import Notice, Remedy
from shapley_core.result_kinds import Shap, WhatIf
from shapley_core.theory.measures import varies

SCORE_WARNINGS = "The model does no better", "The model does hardly better", "There is no score"
ADVISES_LEAVING_OUT = re.compile(r"[Ll]eave (it|the column) out")
ONE_BY_ONE = 256  # past this many coalitions, version 1 took least squares in closed form


def migrated(manifest: dict[str, Any]) -> dict[str, Any]:
    if manifest["version"] == 1:
        manifest = _from_version_1(manifest)
    if manifest["version"] < 3:
        kind = "shap" if manifest.get("fixed_model") else "retrained"
        manifest = manifest | {"kind": kind, "of_kind": {}}
    return _from_version_3(manifest) if manifest["version"] < 4 else manifest


def corrected(result: Explanation, version: int) -> Explanation:
    """Mends versions 1 and 2, which marked no what-if and gave a score to rows that all agree."""
    request = result.request
    source = request.table if request.rows is None else request.rows
    if version > 2:
        return result
    if result.rows is None and len(result.data) < len(source):  # version 1 kept no positions
        result = _with_positions(result)
    if result.target in source and result.target not in result.data:  # a what-if drops it
        columns = tuple(request.settings.columns)
        return replace(result, kind=Shap(columns) if result.fixed_model else WhatIf(columns))
    if result.fixed_model:
        return replace(result, kind=Shap(of_subset=True))
    scores_these = result.rows is None and (request.rows is None or request.rows_scored)
    if scores_these and not varies(result.truth[CheckedRows.rows_of(result)]):
        return without_score(result)
    return result


def _with_positions(result: Explanation) -> Explanation:
    """Finds where a subset, or SHAP's sample, stands among the rows that the run explained."""
    shown = Job(result.request.with_model(*QUICK_MODEL)).shown
    is_whole = len(shown) == len(result.data)
    return (
        result if is_whole else replace(result, rows=shown.index.get_indexer_for(result.data.index))
    )


def _from_version_3(manifest: dict[str, Any]) -> dict[str, Any]:
    """Upgrades version 3, where warnings were sentences and a revision stood for defaults."""
    settings = dict(manifest["settings"])
    if settings.pop("revision") == 1 and settings["model"] == "forest":
        settings["model_options"] = {"damping": 0.0} | settings["model_options"]
    if "max_terms" in settings["model_options"]:  # smooth curves, which had no pairs
        settings["model_options"] = settings["model_options"] | {"pairs": False}
    notices = list(map(_with_remedy, manifest["notices"]))
    manifest = manifest | {"settings": settings, "notices": notices, "notes": []}
    manifest["has_repeats"] = False
    if "warnings" not in manifest:  # a run that has not finished
        return manifest
    columns = [name for group in settings["players"].values() for name in group]
    by_text = {notice["text"]: notice for notice in notices}
    return manifest | {
        "warnings": [by_text.get(text) or _notice(text, columns) for text in manifest["warnings"]],
        "arrays": [name for name in manifest["arrays"] if name != "noise_floor"],
        "libraries": manifest.get("libraries", {}),
        "plan": {"stages": []} | manifest["plan"],
    }


def _with_remedy(old: dict[str, Any]) -> dict[str, Any]:
    role, columns = old["role"], old["columns"]
    text = f"{old['finding']} {old['remedy']} (the setting {role})."
    return asdict(Notice(role, text, columns, [Remedy(old["remedy"], {role: columns})]))


def _notice(text: str, columns: list[str]) -> dict[str, Any]:
    if text.startswith(SCORE_WARNINGS):
        return asdict(Notice(SCORE, text))
    about = text.partition(" looks like ")[0]  # a key's warning goes on to name an innocent column
    named = [name for name in columns if f'"{name}"' in about]
    if not (ADVISES_LEAVING_OUT.search(text) and 0 < len(named) < len(columns)):
        return asdict(Notice("warning", text))
    remedy = Remedy(f"Leave out {quoted(named, 3)}", ticks=dict.fromkeys(named, False))
    return asdict(Notice("warning", text, named, [remedy]))


def _from_version_1(manifest: dict[str, Any]) -> dict[str, Any]:
    """Upgrades version 1, whose forest had no damping, and which scored no other rows."""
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
