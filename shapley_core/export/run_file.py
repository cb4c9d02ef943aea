"""Run files: a zip of JSON, NumPy arrays and Parquet. docs/architecture.md has the format."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields
from math import prod
from os import PathLike
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa

from shapley_core.data.other_rows import respelt
from shapley_core.errors import ShapleyError
from shapley_core.explanation import Assessment, Explanation
from shapley_core.export.migration import corrected, migrated
from shapley_core.limits import MAX_MANIFEST_BYTES, MAX_VALUES, MEGABYTE
from shapley_core.reading.formats.parquet import read_parquet
from shapley_core.reading.sizes import check_unpacked_bytes
from shapley_core.request import Notice, Plan, Remedy, Request, Settings, Source
from shapley_core.result_kinds import Fitted, Retrained, Shap, WhatIf
from shapley_core.support.version import VERSION as RELEASE
from shapley_core.theory.scores import CoalitionScores

FORMAT, VERSION = "shapley-dashboard run", 4
MANIFEST = "run.json"
FACTS = {
    "output_names": list,
    "n_left_out": int,
    "drift": float,
    "n_fitted": int,
    "score": float,
    "score_error": float,
    "libraries": dict,
}
RESULT_KINDS = {"retrained": Retrained, "what-if": WhatIf, "shap": Shap, "fitted": Fitted}
KINDS = {"best": "b", "real": "b", "rows": "i"}  # of the arrays that do not hold floats
HEADER_BYTES = 1_024

File = str | PathLike[str] | IO[bytes]


def read_run(source: File) -> Explanation:
    """Open what `write_run` wrote, from a path or a binary file."""
    with _opened(source) as (archive, manifest):
        request = _request(archive, manifest)
        if manifest["score"] is None and manifest["score_error"] is None:  # JSON has no NaN
            manifest |= {"score": np.nan, "score_error": np.nan}
        facts: dict[str, Any] = {name: kind(manifest[name]) for name, kind in FACTS.items()}
        facts["notices"] = _notices(manifest["warnings"])
        facts["kind"] = RESULT_KINDS[manifest["kind"]](**manifest["of_kind"])
        data = request.table if request.rows is None else request.rows
        if manifest["own_data"]:
            data = read_parquet(archive.read("data.parquet"))
        rows, n, outputs = len(data), len(request.settings.features), len(facts["output_names"])
        shapes = {
            "values": (rows, n, outputs),
            "standard_errors": (rows, n, outputs),
            "base_values": (outputs,),
            "predictions": (rows, outputs),
            "shares": (n,),
            "share_errors": (n,),
            "best": (n + 1, n),
            "best_scores": (n + 1,),
            "interactions": (n, n),
            "by_block": (n + 1, *manifest["blocks"]),
            "unlearnt": (n,),
            "real": (n,),
            "rows": (rows,),
        }
        arrays: dict[str, Any] = dict.fromkeys(["interactions", "by_block", "unlearnt"])
        stages = tuple(Plan(**own | {"stages": ()}) for own in manifest["plan"]["stages"])
        facts["plan"] = Plan(**manifest["plan"] | {"stages": stages})
        if facts["plan"].exact or manifest["kind"] in ("shap", "fitted"):
            arrays["standard_errors"] = np.broadcast_to(0.0, shapes["values"])
        arrays |= {name: _array(archive, name, shapes[name]) for name in manifest["arrays"]}
        arrays["rare_value_gains"] = arrays.pop("unlearnt")
        scores = CoalitionScores(
            **{field.name: arrays.pop(field.name) for field in fields(CoalitionScores)}
        )
        facts["assessment"] = Assessment(scores, arrays.pop("real", None))
        result = Explanation(**facts, **arrays, data=data, request=request, from_file=True)
        result = corrected(result, manifest["version"])
        _check(result)
        return result


def read_request(source: File) -> Request:
    with _opened(source) as (archive, manifest):
        return _request(archive, manifest)


def write_run(result: Explanation, file: IO[bytes], *, compressed: bool = False) -> None:
    if result.gap:
        raise ShapleyError("A gap has no run file. Save the run that it came from.")
    arrays: dict[str, Any] = {
        "values": result.values,
        "standard_errors": None if result.exact else result.standard_errors,
        "base_values": result.base_values,
        "predictions": result.predictions,
        "real": result.real,
        "rows": result.rows,
        **vars(result.scores),
    }
    arrays["unlearnt"] = arrays.pop("rare_value_gains")
    present = {name: array for name, array in arrays.items() if array is not None}
    own_data = result.data is not result.request.table and result.data is not result.request.rows
    facts = {name: getattr(result, name) for name in FACTS}
    facts |= {"plan": asdict(result.plan), "blocks": np.shape(arrays["by_block"])[1:]}
    kind = next(name for name, kind in RESULT_KINDS.items() if isinstance(result.kind, kind))
    facts["warnings"] = list(map(asdict, result.notices))
    facts |= {"kind": kind, "of_kind": asdict(result.kind)}
    if not result.has_score:
        facts |= {"score": None, "score_error": None}
    with ZipFile(file, "w", ZIP_DEFLATED if compressed else ZIP_STORED, compresslevel=1) as archive:
        _write_request(archive, result.request, **facts, own_data=own_data, arrays=list(present))
        if own_data:
            _write_table(archive, "data.parquet", result.data)
        for name, array in present.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.lib.format.write_array(member, np.ascontiguousarray(array), allow_pickle=False)


def write_request(request: Request, file: IO[bytes]) -> None:
    """Writes the part of a run file that is known before the run."""
    with ZipFile(file, "w") as archive:
        _write_request(archive, request)


def _write_request(archive: ZipFile, request: Request, **more: Any) -> None:
    manifest = {
        "format": FORMAT,
        "version": VERSION,
        "release": RELEASE,
        "settings": asdict(request.settings),
        "source": _without_path(request.source),
        "rows_source": request.rows_source and _without_path(request.rows_source),
        "rows_scored": request.rows_scored,
        "notices": list(map(asdict, request.notices)),
        "notes": list(map(asdict, request.notes)),
        "has_repeats": request.has_repeats,
        **more,
    }
    text = json.dumps(_plain(manifest), indent=1)
    _check_manifest_size(len(text))
    archive.writestr(MANIFEST, text)
    _write_table(archive, "table.parquet", request.table)
    if request.rows is not None:
        _write_table(archive, "rows.parquet", request.rows)


def _without_path(source: Source) -> dict[str, Any]:
    return {name: value for name, value in asdict(source).items() if name != "path"}


def _plain(value: object) -> object:
    """The value as JSON can hold it. Model options can be anything, and have any keys."""
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    return value if isinstance(value, str | int | float | None) else repr(value)


def _check_manifest_size(size: int) -> None:
    if size > MAX_MANIFEST_BYTES:
        raise ShapleyError(
            f"The run's names and notes come to {size // MEGABYTE:,} MB, past a run file's limit "
            f"of {MAX_MANIFEST_BYTES // MEGABYTE} MB."
        )


def _write_table(archive: ZipFile, name: str, table: pd.DataFrame) -> None:
    if table.index.dtype.kind == "O" and not isinstance(table.index, pd.MultiIndex):
        table = table.set_axis(table.index.astype("str"))  # Parquet takes no mixed or nested labels
    try:
        archive.writestr(name, table.to_parquet())
    except pa.ArrowException as error:
        raise ShapleyError(f"The table cannot be saved: {error.args[0]}") from error


@contextmanager
def _opened(source: File) -> Iterator[tuple[ZipFile, dict[str, Any]]]:
    try:
        with ZipFile(source) as archive:
            for member in archive.infolist():  # zipfile never gives more than a member states
                check_unpacked_bytes(member.file_size)
            _check_manifest_size(archive.getinfo(MANIFEST).file_size)
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format"] != FORMAT:
                raise ValueError("another format")
            if manifest["version"] > VERSION:
                raise ShapleyError(
                    f"The run file has format version {manifest['version']:d}, and this release "
                    f"reads up to {VERSION}. Upgrade to open it."
                )
            yield archive, migrated(manifest)
    except ShapleyError:
        raise
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise ShapleyError(f"Cannot read {error.filename}: {error.strerror}.") from None
    except Exception as error:  # damage surfaces as errors of zipfile, zlib, JSON or NumPy
        raise ShapleyError(
            "This is not a run file, or it is damaged. Save the run again."
        ) from error


def _request(archive: ZipFile, manifest: dict[str, Any]) -> Request:
    table, asked = read_parquet(archive.read("table.parquet")), manifest["rows_source"]
    settings = Settings(**manifest["settings"])
    if not set(settings.kept_columns) <= set(table):
        raise ValueError("missing columns")
    rows = read_parquet(archive.read("rows.parquet")) if asked else None
    rows = None if rows is None else respelt(rows, table)
    sources = Source(**manifest["source"]), asked and Source(**asked)
    notices, notes = (_notices(manifest[name]) for name in ("notices", "notes"))
    scored, has_repeats = bool(manifest["rows_scored"]), bool(manifest["has_repeats"])
    return Request(table, settings, rows, *sources, scored, notices, notes, has_repeats)


def _notices(stored: list[dict[str, Any]]) -> list[Notice]:
    return [
        Notice(n["kind"], n["text"], n["columns"], [Remedy(**each) for each in n["remedies"]])
        for n in stored
    ]


def _array(archive: ZipFile, name: str, shape: tuple[int, ...]) -> np.ndarray:
    cells = prod(shape)
    if cells > MAX_VALUES or archive.getinfo(f"{name}.npy").file_size > 8 * cells + HEADER_BYTES:
        raise ValueError(f"{name} is too large")
    with archive.open(f"{name}.npy") as member:
        array = np.lib.format.read_array(member, allow_pickle=False)
    if array.shape != shape or array.dtype.kind != KINDS.get(name, "f"):
        raise ValueError(f"{name} has the wrong shape or type")
    return array


def _check(result: Explanation) -> None:
    texts = [*result.output_names, *result.warnings, *result.notes, *result.libraries.values()]
    source = result.request.source
    texts += [result.request.settings.model, *source.units.values(), *source.labels.values()]
    plan, scores = result.plan, result.scores
    numbers: list[Any] = [result.values, result.standard_errors, result.base_values, result.drift]
    numbers += [result.predictions, plan.n_coalitions, plan.seconds, plan.effort or 0]
    if result.has_score:
        numbers += [result.score, result.score_error]
    if result.has_score and not result.is_fitted:
        numbers += [scores.shares, scores.share_errors]
    elif not np.isnan(scores.shares).all():
        raise ValueError("shares of no score")
    sound = result.values.size and all(np.isfinite(each).all() for each in numbers)
    known = {*result.request.settings.columns, *result.changed} <= set(result.data)
    if not (sound and known and all(isinstance(text, str) for text in texts)):
        raise ValueError("inconsistent contents")
