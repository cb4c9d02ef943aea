"""How often intervals cover the truth, and how often noise is called real, on made-up tables."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.cases import Line
from shapley_core import explain, followups

TABLES, VERDICT_TABLES = 200, 100
KINDS: dict[str, dict[str, Any]] = {
    "independent rows": {},
    "groups of 5": {"hold_out_by": "group"},
    "over time": {"time": "day"},
    "weighted": {"weights": "w"},
    "least squares": {"model": "linear"},
}
FEATURES = ["strong", "stand-in", "weak", "4% flag", "noise"]
NOISE = ["normal", "skewed", "yes/no", "50 levels"]


def measure(_: Path) -> Iterator[Line]:
    for kind, settings in KINDS.items():
        results = [
            explain(_for_intervals(seed, kind), "y", FEATURES, seed=seed, cache=False, **settings)
            for seed in range(TABLES)
        ]
        found = pd.concat(result.scores.interval_table(FEATURES) for result in results)
        truth = found["share"].groupby(level=0).transform("mean")
        covered = truth.between(found["low"], found["high"]).groupby(level=0, sort=False).mean()
        yield _line(f"intervals cover, {kind}", covered)
    for kind, settings in KINDS.items():
        features, real = ["strong", "R² of 0.04", *NOISE], []
        for seed in range(VERDICT_TABLES):
            table = _for_verdicts(seed, kind)
            result = explain(table, "y", features, seed=seed, cache=False, **settings)
            real.append(followups.intervals(result)["real"].to_numpy())
        yield _line(f"called real, {kind}", pd.Series(np.mean(real, axis=0), features)[1:])


def _line(what: str, rates: pd.Series) -> Line:
    return {"what": what, "rates": ", ".join(f"{name} {rate:.1%}" for name, rate in rates.items())}


def _normal(random: np.random.Generator, n: int, kind: str) -> np.ndarray:
    """Standard normal values, half of whose variance is shared in a group or over time."""
    own = random.normal(size=n)
    if kind == "groups of 5":
        return (own + random.normal(size=n // 5).repeat(5)) / np.sqrt(2)
    if kind == "over time":
        return (own + np.convolve(random.normal(size=n + 7), np.ones(8) / 8**0.5, "valid")) / 2**0.5
    return own


def _with_roles(table: dict[str, np.ndarray], random: np.random.Generator) -> pd.DataFrame:
    rows = np.arange(len(table["y"]))
    return pd.DataFrame(table).assign(group=rows // 5, day=rows, w=random.gamma(4, size=len(rows)))


def _for_intervals(seed: int, kind: str) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    strong, apart, weak, noise, error = (_normal(random, 400, kind) for _ in range(5))
    flag = (random.random(400) < 0.04) * 1.0
    columns = strong, 0.8 * strong + 0.6 * apart, weak, flag, noise
    target = strong + 0.3 * weak + 2 * flag + error
    return _with_roles({**dict(zip(FEATURES, columns, strict=True)), "y": target}, random)


def _for_verdicts(seed: int, kind: str) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    strong, weak, error, a, b, c, d = (_normal(random, 1_000, kind) for _ in range(7))
    levels = random.permutation(50)[pd.qcut(d, 50, labels=False)].astype(str)
    noise = dict(zip(NOISE, (a, np.exp(1.5 * b), c > 0.5, levels), strict=True))
    target = np.sqrt(0.3) * strong + np.sqrt(0.04) * weak + np.sqrt(0.66) * error
    return _with_roles({"strong": strong, "R² of 0.04": weak, **noise, "y": target}, random)
