"""How often "Which work together?" invents a pair, and how often it finds a planted one."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.cases import Line
from shapley_core import explain
from shapley_core.followups.pairs import strongest_pairs
from shapley_core.support.arrays import Floats

ROWS, SEEDS = 800, range(1_000, 1_060)  # tuning used others
PLANTED = 0.35  # the product's standard deviation, beside noise of 1
Random = np.random.Generator
# From the columns, their summed effect and a generator: the target.
KINDS: dict[str, Callable[[Floats, Floats, Random], Floats]] = {
    "Independent columns": lambda x, mean, random: mean + random.normal(size=ROWS),
    "Correlated columns": lambda x, mean, random: mean + random.normal(size=ROWS),
    "Groups of 5": lambda x, mean, random: mean + _in_groups(random, 1)[:, 0],
    "Uneven noise": lambda x, mean, random: mean + np.exp(x[:, 0] / 2) * random.normal(size=ROWS),
    "A yes/no target": lambda x, mean, random: 1.0 * (random.random(ROWS) < expit(1.8 * mean)),
}


def measure(_: Path, seeds: range = SEEDS) -> Iterator[Line]:
    for kind in KINDS:
        invented = [bool(_found(kind, seed, 0)) for seed in seeds]
        found = [{"0", "1"} in _found(kind, seed, PLANTED) for seed in seeds]
        yield {
            "kind of table": kind,
            "a pair is invented": f"{np.mean(invented):.0%}",
            "a planted one is found": f"{np.mean(found):.0%}",
        }


def _found(kind: str, seed: int, planted: float) -> list[set[str]]:
    random = np.random.default_rng(seed)
    x = _in_groups(random, 6) if kind == "Groups of 5" else random.normal(size=(ROWS, 6))
    if kind == "Correlated columns":
        x = (x + random.normal(size=(ROWS, 1))) / np.sqrt(2)
    mean = 0.6 * x[:, 0] + np.tanh(x[:, 1]) + 0.3 * x[:, 2] ** 2 + planted * x[:, 0] * x[:, 1]
    table = pd.DataFrame(x).assign(y=KINDS[kind](x, mean - 0.3, random), group=np.arange(ROWS) // 5)
    by = "group" if kind == "Groups of 5" else None
    result = explain(table, "y", list("012345"), model="smooth", hold_out_by=by, cache=False)
    return [set(pair.columns) for pair in strongest_pairs(result, result.usual_class)]


def _in_groups(random: Random, width: int) -> Floats:
    shared = random.normal(size=(ROWS // 5, width)).repeat(5, axis=0)
    return (shared + random.normal(size=(ROWS, width))) / np.sqrt(2)
