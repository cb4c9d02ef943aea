"""How often ranges cover the truth, and how often a finding is false, on made-up tables."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.cases import FOREST, Line
from shapley_core import Explanation, explain, followups
from shapley_core.followups import assessment
from shapley_core.followups.reversals import checked_drivers

TABLES, FEWER_TABLES = 200, 100
KINDS: dict[str, dict[str, Any]] = {
    "independent rows": {},
    "groups of 5": {"hold_out_by": "group"},
    "over time": {"time": "day"},
    "weighted": {"weights": "w"},
    "least squares": {"model": "linear"},
}
FEATURES = ["strong", "stand-in", "weak", "4% flag", "noise"]
NOISE = ["normal", "skewed", "yes/no", "50 levels"]
NOISE_TABLES = {8: TABLES, 40: FEWER_TABLES}  # by width


def intervals(_: Path) -> Iterator[Line]:
    for kind, settings in KINDS.items():
        results = [
            explain(
                _for_intervals(seed, kind),
                "y",
                FEATURES,
                seed=seed,
                cache=False,
                **FOREST | settings,
            )
            for seed in range(TABLES)
        ]
        yield _line(f"intervals cover, {kind}", _coverage(results))


def verdicts(_: Path) -> Iterator[Line]:
    for kind, settings in KINDS.items():
        features, seeds = ["strong", "R² of 0.04", *NOISE], range(FEWER_TABLES)
        runs = (_rough_run(_for_verdicts(seed, kind), features, seed, settings) for seed in seeds)
        yield _line(f"called real, {kind}", _called_real(runs, features))
    for width, count in NOISE_TABLES.items():
        alarms = []
        for seed in range(count):
            table = pd.DataFrame(np.random.default_rng(seed).normal(size=(300, width + 1)))
            table = table.add_prefix("x").rename(columns={"x0": "y"})
            result = _rough_run(table, list(table)[1:], seed, {})
            alarms.append(len(followups.drivers(result)) > 0)
        yield _line(f"pure noise, 300 x {width}", pd.Series({"any driver": np.mean(alarms)}))


def of_the_blend(_: Path) -> Iterator[Line]:
    """Intervals and verdicts, on seeds and two kinds of table that no constant was fitted to."""
    kinds = {kind: settings for kind, settings in KINDS.items() if "model" not in settings}
    for kind in (*kinds, "yes/no", "skewed target"):
        for model in ("blend",) if kind in kinds else ("blend", "forest"):
            run = partial(_reshaped_run, kind, kinds.get(kind, {}) | {"model": model})
            seeds, features = range(1_000, 1_000 + TABLES), ["strong", "R² of 0.04", *NOISE]
            covered = _coverage([run(_for_intervals(s, kind), FEATURES, s) for s in seeds])
            yield _line(f"{model}: intervals cover, {kind}", covered)
            runs = (run(_for_verdicts(s, kind), features, s) for s in seeds[: FEWER_TABLES // 2])
            yield _line(f"{model}: called real, {kind}", _called_real(runs, features))


def _reshaped_run(
    kind: str, settings: dict[str, Any], table: pd.DataFrame, features: list[str], seed: int
) -> Explanation:
    targets = {"yes/no": table["y"] > 0.5, "skewed target": np.exp(table["y"] / 3)}
    table = table.assign(y=targets.get(kind, table["y"]))
    return explain(table, "y", features, seed=seed, cache=False, **settings)


def _coverage(results: list[Explanation]) -> pd.Series:
    found = pd.concat(result.scores.interval_table(FEATURES) for result in results)
    truth = found["share"].groupby(level=0).transform("mean")
    return truth.between(found["low"], found["high"]).groupby(level=0, sort=False).mean()


def _called_real(results: Iterable[Explanation], features: list[str]) -> pd.Series:
    found = pd.DataFrame([assessment.verdicts(r) for r in results], columns=features)
    rates = {"R² of 0.04": found["R² of 0.04"], "any noise": found[NOISE].any(axis=1)}
    return pd.DataFrame(rates).mean()


def reversals(_: Path) -> Iterator[Line]:
    """Without verdicts, so that even noise gets its chance to be flagged."""
    for case, (related, own) in {
        "independent columns": (0, 0.1),
        "a stand-in with no effect of its own": (0.8, 0),
        "a stand-in whose own effect is the reverse": (0.8, -0.3),
    }.items():
        flagged = []
        for seed in range(FEWER_TABLES):
            strong, apart, weak, noise, error = np.random.default_rng(seed).normal(size=(5, 600))
            other = related * strong + np.sqrt(1 - related**2) * apart
            table = pd.DataFrame({"strong": strong, "other": other, "weak": weak, "noise": noise})
            target = 1.5 * strong + own * other + 0.2 * weak + error
            result = _rough_run(table.assign(y=target), list(table), seed, {})
            flagged.append(any(driver.reversal for driver in checked_drivers(result, 0)))
        yield _line(case, pd.Series({"any reversal": np.mean(flagged)}))
    flagged = []
    for seed in range(FEWER_TABLES):
        random = np.random.default_rng(seed)
        level, (apart, error) = random.integers(0, 6, 600), random.normal(size=(2, 600))
        table = pd.DataFrame({"strong": apart + level / 2, "other": level.astype(str)})
        result = _rough_run(table.assign(y=1.5 * table["strong"] + error), list(table), seed, {})
        flagged.append(any(driver.reversal for driver in checked_drivers(result, 0)))
    yield _line("six levels that only stand in", pd.Series({"any reversal": np.mean(flagged)}))


def _rough_run(
    table: pd.DataFrame, features: list[str], seed: int, settings: dict[str, Any], trees: int = 20
) -> Explanation:
    """For follow-ups that train models of their own, and so hardly depend on the run's."""
    if "model" not in settings:
        settings = settings | {"model_options": {"n_estimators": trees}}
        if len(features) > 8:
            settings |= {"effort": 2, "budget": 10}
    return explain(table, "y", features, seed=seed, cache=False, n_jobs=1, **FOREST | settings)


def _line(what: str, rates: pd.Series) -> Line:
    return {"what": what, "rates": ", ".join(f"{name} {rate:.1%}" for name, rate in rates.items())}


def correlated_normal(random: np.random.Generator, n: int, kind: str) -> np.ndarray:
    """Standard normal values, half of whose variance is shared in a group or over time."""
    own = random.normal(size=n)
    if kind == "groups of 5":
        return (own + random.normal(size=n // 5).repeat(5)) / np.sqrt(2)
    if kind == "over time":
        return (own + np.convolve(random.normal(size=n + 7), np.ones(8) / 8**0.5, "valid")) / 2**0.5
    return own


def with_roles(table: dict[str, np.ndarray], random: np.random.Generator) -> pd.DataFrame:
    rows = np.arange(len(table["y"]))
    return pd.DataFrame(table).assign(group=rows // 5, day=rows, w=random.gamma(4, size=len(rows)))


def _for_intervals(seed: int, kind: str) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    strong, apart, weak, noise, error = (correlated_normal(random, 400, kind) for _ in range(5))
    flag = (random.random(400) < 0.04) * 1.0
    columns = strong, 0.8 * strong + 0.6 * apart, weak, flag, noise
    target = strong + 0.3 * weak + 2 * flag + error
    return with_roles({**dict(zip(FEATURES, columns, strict=True)), "y": target}, random)


def _for_verdicts(seed: int, kind: str) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    strong, weak, error, a, b, c, d = (correlated_normal(random, 1_000, kind) for _ in range(7))
    levels = random.permutation(50)[pd.qcut(d, 50, labels=False)].astype(str)
    noise = dict(zip(NOISE, (a, np.exp(1.5 * b), c > 0.5, levels), strict=True))
    target = np.sqrt(0.3) * strong + np.sqrt(0.04) * weak + np.sqrt(0.66) * error
    return with_roles({"strong": strong, "R² of 0.04": weak, **noise, "y": target}, random)
