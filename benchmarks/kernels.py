"""Each kernel beside the plain scikit-learn loop over the same coalitions, on the same cores."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, cpu_count, delayed
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score

from benchmarks.cases import (
    FOREST,
    Line,
    made_up_table,
    public_table,
    seconds_of,
    side_by_side,
    timed,
)
from shapley_core.intake import make_request
from shapley_core.refit.job import Job
from shapley_core.refit.models.forest.model import default_settings
from shapley_core.support.arrays import Floats, Mask
from shapley_core.theory.pairs import draw_pairs

EXACT = {"method": "exact"}
CASES: list[tuple[str, dict[str, Any], int]] = [
    ("boston.csv", EXACT, 300),
    ("winequality-red.csv", EXACT, 100),
    ("california_housing.csv", EXACT, 100),
    ("Telco-Customer-Churn.csv", {"budget": 512, "tolerance": 0}, 50),
    ("AmesHousing.txt", {"budget": 1_024, "tolerance": 0}, 20),
    ("made up", {**EXACT, "model": "linear", "evaluation": "in-sample"}, 30_000),
]
LOOP_COALITIONS = 24  # per core
REPEATS = 3


def measure(data: Path, against: Path | None = None) -> Iterator[Line]:
    """`against` is the Python of another installed release, to time side by side."""
    for name, settings, goal in CASES:
        frame, target = (
            made_up_table(100_000, 20) if name == "made up" else public_table(data, name)
        )
        ours = timed(frame, target, REPEATS, **settings)
        each, score, n_features = _loop(frame, target, settings)
        loop = each * ours.n_coalitions
        line = {
            "case": f"{settings.get('model', 'forest')}, {name}, {len(frame):,} × {n_features}",
            "coalitions": f"{ours.n_coalitions:,}",
            "time": f"{ours.seconds:.2f} s",
            "loop": f"{loop:,.0f} s",
            "ratio": f"{loop / ours.seconds:,.0f}",
            "goal": f"{goal:,}",
            "score": f"{ours.score:.3f}",
            "loop's score": f"{score:.3f}",
            "peak memory": f"{ours.megabytes:,.0f} MB",
        }
        if against:
            here, there = side_by_side(against, frame, target, settings, REPEATS)
            line |= {"other release": f"{there:.2f} s", "speed-up": f"{there / here:.2f}"}
        yield line


def _loop(frame: pd.DataFrame, target: str, settings: dict[str, Any]) -> tuple[float, float, int]:
    """Seconds per coalition, the full model's score, and the number of features.

    Categories are integer codes, the quickest form for scikit-learn's trees.
    """
    problem = Job(make_request(frame, target, **FOREST)).problem
    table, n = problem.training_table(np.arange(len(frame))), problem.n_players
    random, count = np.random.default_rng(0), LOOP_COALITIONS * cpu_count()
    if "budget" in settings:
        halves = random.permutation(draw_pairs(n, settings["budget"] // 2 - 1, 0))[: count // 2]
    else:
        drawn = random.random((count, n)) < 0.5
        halves = drawn[drawn.any(axis=1) & ~drawn.all(axis=1)][: count // 2]
    coalitions, fit = np.vstack([halves, ~halves]), _line if "model" in settings else _forest
    with Parallel(n_jobs=-1) as parallel:
        full, *_ = parallel(delayed(fit)(table, problem.target) for _ in range(cpu_count()))
        tasks = [delayed(_on_columns)(fit, table, c, problem.target) for c in coalitions]
        seconds = seconds_of(lambda: parallel(tasks))
    return seconds / len(coalitions), r2_score(problem.target[:, -1], full), n


def _on_columns(fit: Any, table: Floats, coalition: Mask, target: Floats) -> Floats:
    return fit(table[:, coalition], target)


def _line(table: Floats, target: Floats) -> Floats:
    return LinearRegression().fit(table, target[:, 0]).predict(table)


def _forest(table: Floats, target: Floats) -> Floats:
    same = {**asdict(default_settings(len(table))), "max_features": None, "oob_score": True}
    del same["damping"]
    if target.shape[1] == 1:
        return (
            RandomForestRegressor(random_state=0, **same).fit(table, target[:, 0]).oob_prediction_
        )
    forest = RandomForestClassifier(random_state=0, **same).fit(table, target.argmax(axis=1))
    return forest.oob_decision_function_[:, -1]
