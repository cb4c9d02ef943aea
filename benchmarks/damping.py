"""What damping does to held-out scores, to planted noise, and to values whose truth is known."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor

from benchmarks.cases import FOREST, TARGETS, Line, public_table
from shapley_core import explain
from shapley_core.intake import make_request
from shapley_core.refit.job import Job

STRENGTHS = 0, 0.5, 1, 2
SEEDS = range(3)


def measure(data: Path) -> Iterator[Line]:
    for name in TARGETS:
        yield _scores(data, name)
    planted = np.array([_planted(data, damping) for damping in STRENGTHS]).T
    for kind, bars in zip(("50-level category", "number"), planted, strict=True):
        yield _line(f"titanic.csv: a random {kind}'s bar over the top bar", bars, ".0%")
    for rows in (500, 3_000):
        errors = [_error(rows, damping) for damping in STRENGTHS]
        yield _line(f"error against a known truth, {rows:,} rows", errors, ".0%")


def _line(what: str, figures: Iterable[float], style: str) -> Line:
    pairs = zip(STRENGTHS, figures, strict=True)
    return {"what": what} | {f"damping {damping}": f"{x:{style}}" for damping, x in pairs}


def _scores(data: Path, name: str) -> Line:
    table, target = public_table(data, name)
    jobs = [
        Job(make_request(table, target, model_options={"damping": d}, **FOREST)) for d in STRENGTHS
    ]
    everyone = np.ones((1, jobs[0].problem.n_players), bool)
    ours = np.array([job.scorer.scores(job.model.predict(everyone))[0] for job in jobs])
    theirs = _sklearn_score(jobs[0])
    return _line(f"{name}: score less scikit-learn's {theirs:.3f}", ours - theirs, "+.3f")


def _sklearn_score(job: Job) -> float:
    """Out of bag, with the same trees, depth and leaf size. Categories are spread into columns."""
    problem = job.problem
    columns = [
        column.train[:, None] == np.arange(column.levels) if column.levels else column.train
        for column in problem.columns
    ]
    options = {name: value for name, value in job.model.options.items() if name != "damping"}
    forest = RandomForestRegressor(**options, oob_score=True, random_state=0, n_jobs=-1)
    forest.fit(np.column_stack(columns), problem.target.squeeze())
    errors = forest.oob_prediction_.reshape(problem.target.shape) - problem.target
    return float(job.scorer.score_of(np.square(errors).sum()))


def _planted(data: Path, damping: float) -> np.ndarray:
    """The worst of several plantings."""
    table, target = public_table(data, "titanic.csv")
    features = [*make_request(table, target).settings.players, "shop", "number"]
    bars = []
    for random in map(np.random.default_rng, SEEDS):
        table["shop"] = [f"shop {code}" for code in random.integers(50, size=len(table))]
        table["number"] = random.normal(size=len(table))
        result = explain(
            table, target, features, model_options={"damping": damping}, cache=False, **FOREST
        )
        bars.append(result.importances[-2:, -1] / result.importances.max())
    return np.max(bars, axis=0)


def _error(rows: int, damping: float) -> float:
    """Independent columns with separate effects, so each one's true value is its own effect."""
    errors = []
    for random in map(np.random.default_rng, SEEDS):
        x = random.normal(size=(rows, 5))
        truth = np.column_stack([x[:, 0], np.sin(2 * x[:, 1]), x[:, 2] > 1, np.zeros((rows, 3))])
        table = pd.DataFrame(x).add_prefix("x")
        table["shop"] = [f"shop {code}" for code in random.integers(20, size=rows)]
        table["y"] = truth.sum(axis=1) + random.normal(size=rows)
        values = explain(
            table, "y", model_options={"damping": damping}, cache=False, **FOREST
        ).values[..., 0]
        truth -= truth.mean(axis=0)
        errors.append(np.linalg.norm(values - truth) / np.linalg.norm(truth))
    return float(np.mean(errors))
