"""The lines of Python that repeat a run."""

from typing import Any

import numpy as np
import pandas as pd

from shapley_core.explanation import Explanation
from shapley_core.refit.models.catalogue import MODELS
from shapley_core.request import AUTO, Source
from shapley_core.result_kinds import Shap


def script(result: Explanation) -> str:
    """The script. Users' text appears only through repr, so it cannot become code."""
    if result.is_fitted:
        return _of_fitted(result)
    request, settings, plan = result.request, result.request.settings, result.plan
    grouped = any(columns != [name] for name, columns in settings.players.items())
    options: dict[str, object] = {
        "features": settings.players if grouped else list(settings.players),
        "task": "classification" if result.has_classes else "regression",
        "model": settings.model,
        "model_options": settings.model_options or None,
        "evaluation": settings.evaluation,
        "test_fraction": settings.test_fraction if settings.evaluation == "split" else None,
        "time": settings.time,
        "scale": None if settings.scale == "linear" else settings.scale,
        "per": settings.per,
        "controls": settings.controls or None,
        "order": settings.stages[:-1] or None,
        "method": "exact" if plan.exact else plan.method,
        "budget": None if plan.exact else plan.n_coalitions,
        "effort": plan.effort,
        "tolerance": None if plan.exact else 0,
        "seed": int(settings.seed),
    }
    if plan.stages and not plan.exact:  # each stage found its own effort, so ask as the run did
        options |= {n: getattr(settings, n) for n in ("method", "budget", "effort", "tolerance")}
    arguments = {name: repr(value) for name, value in options.items() if value is not None}
    decided = {  # None is written out too, as it turns the default off
        "hold_out_by": _columns(*settings.hold_out_by),
        "weights": _columns(settings.weights),
        "blanks": settings.blanks or None,
        "label": _columns(settings.label),
    }
    arguments |= {name: repr(value) for name, value in decided.items()}
    lines = ["from shapley_core import explain, read_table", "", f"frame = {_read(request.source)}"]
    if settings.model not in MODELS:
        lines.append(f"estimator = ...  # {settings.model!r}")
        arguments["model"] = "estimator"
    if request.rows_source:
        like = ", like=frame" if request.rows_source.decisions.get("like") else ""
        arguments["rows"] = _read(request.rows_source, like)
    lines += ["result = explain(", "    frame,", f"    {settings.target!r},"]
    lines += [f"    {name}={value}," for name, value in arguments.items()]
    lines.append(")")
    if steps := _steps_after_run(result):
        lines[0] = lines[0].replace("explain,", "explain, followups,")
    return "\n".join([*lines, *steps, ""])


def _of_fitted(result: Explanation) -> str:
    settings = result.request.settings
    target = result.target if result.target in result.data else None
    options = f"label={settings.label!r}, background={settings.budget!r}, seed={int(settings.seed)}"
    return (
        "from shapley_core import explain_fitted, read_table\n\n"
        f"frame = {_read(result.request.source)}\n"
        f"model = ...  # {settings.model!r}\n"
        f"result = explain_fitted(model, frame, {target!r}, {options})\n"
    )


def _columns(*names: str | None) -> object:
    listed = list(filter(None, names))
    return listed[0] if len(listed) == 1 and listed != [AUTO] else listed or None


def _steps_after_run(result: Explanation) -> list[str]:
    """The lines that lead from a run to a what-if or to SHAP values. A subset has none."""
    kind, rows, steps = result.kind, [] if result.rows is None else result.rows.tolist(), []
    if result.changed:
        cells = {name: _literal(result.data[name].iloc[0]) for name in result.changed}
        if any(isinstance(cell, pd.Timestamp) for cell in cells.values()):
            steps.append("from pandas import Timestamp")
        steps.append(f"result = followups.what_if(result, {rows[0] if rows else 0}, {cells!r})")
    if isinstance(kind, Shap):
        row = f", {rows[0]}" if len(rows) == 1 and not kind.changed else ""
        if kind.of_subset and len(rows) > 1:
            steps.append(f"rows = set({rows})")
            steps.append("result = result.subset([at in rows for at in range(len(result.data))])")
        steps.append(f"result = followups.fixed_model_values(result{row})")
    return steps


def _literal(cell: Any) -> object:
    if pd.isna(cell):
        return None
    return cell if isinstance(cell, pd.Timestamp) else np.asarray(cell).item()


def _read(source: Source, like: str = "") -> str:
    options = "".join(f", {k}={v!r}" for k, v in source.options.items() if k.isidentifier())
    return f"read_table({source.name!r}{options}{like})"
