"""The blend beside the forest: its time, its estimates, and what it gives to planted noise."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.cases import TARGETS, Line, made_up_table, public_table, seconds_of, timed
from shapley_core import Explanation, explain

MODELS = "forest", "blend"
PLANTED_IN = "titanic.csv", "boston.csv", "mpg.csv", "Concrete_Data.xls"


def measure(data: Path) -> Iterator[Line]:
    explain(*made_up_table(30, 9), model="blend", effort=2, cache=False)  # loads the kernels
    for name in TARGETS:
        yield from times(name, *public_table(data, name))
    yield from on_ames(data)
    for name in PLANTED_IN:
        yield planted(data, name)
    forest, blend = (timed(*made_up_table(100_000, 100), model=model) for model in MODELS)
    yield _line("100,000 × 100: seconds", forest.seconds, blend.seconds, ".0f")
    yield _line("100,000 × 100: peak MB", forest.megabytes, blend.megabytes, ",.0f")
    yield _line("100,000 × 100: score", forest.score, blend.score, ".3f")


def times(name: str, frame: pd.DataFrame, target: str) -> Iterator[Line]:
    """The quickest of up to five runs each, in turns, with no cache."""
    results: list[Explanation] = []
    seconds: list[float] = []
    while len(seconds) < 10 and sum(seconds) < 3:
        seconds += [
            seconds_of(lambda m=m: results.append(explain(frame, target, model=m, cache=False)))  # type: ignore[misc]
            for m in MODELS
        ]
    forest, blend = results[:2]
    kinds = " and ".join(dict.fromkeys("exact" if r.exact else "estimated" for r in results))
    yield _line(f"{name}, {kinds}: seconds", min(seconds[::2]), min(seconds[1::2]), ".2f")
    yield _line(f"{name}: score", forest.score, blend.score, ".3f")


def on_ames(data: Path) -> Iterator[Line]:
    """Against a run with six times the effort, less that run's own error."""
    frame, target = public_table(data, "AmesHousing.txt")
    frame["random"] = np.random.default_rng(0).normal(size=len(frame))
    figures = []
    for model in MODELS:
        run = explain(frame, target, model=model, cache=False)
        finer = explain(
            frame, target, model=model, effort=6 * (run.plan.effort or 0), budget=2, tolerance=0
        )
        missed, errors = run.values - finer.values, finer.standard_errors
        error = np.sqrt(np.square(missed).sum() - np.square(errors).sum())
        covered = np.abs(missed) <= 1.96 * np.hypot(run.standard_errors, errors)
        bars = run.to_frame().abs().mean()
        figures.append(
            [error / np.linalg.norm(finer.values), covered.mean(), bars["random"] / bars.max()]
        )
    names = "error", "95% intervals cover", "a random column over the top bar"
    for name, (forest, blend) in zip(names, np.transpose(figures), strict=True):
        yield _line(f"Ames: {name}", forest, blend, ".1%")


def planted(data: Path, name: str) -> Line:
    """The worst of three plantings."""
    frame, target = public_table(data, name)
    worst = np.zeros(2)
    for seed in range(100, 103):
        levels = np.random.default_rng(seed).integers(0, 50, len(frame))
        table = frame.assign(random=[f"level {level}" for level in levels])
        runs = (explain(table, target, model=model, cache=False) for model in MODELS)
        bars = [run.to_frame(0).abs().mean() for run in runs]
        worst = np.maximum(worst, [each["random"] / each.max() for each in bars])
    return _line(f"{name}: 50 random levels over the top bar", worst[0], worst[1], ".0%")


def _line(what: str, forest: float, blend: float, style: str) -> Line:
    figures = {"forest": f"{forest:{style}}", "blend": f"{blend:{style}}"}
    return {"what": what} | figures | {"ratio": f"{blend / forest:.2f}"}
