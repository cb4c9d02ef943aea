"""How often a proposed change is real, on made-up tables whose rule is known."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.cases import Line
from shapley_core import explain, followups
from shapley_core.support.arrays import Floats

SEEDS, ROWS = range(1_000, 1_030), 1_500
KINDS: dict[str, dict[str, Any]] = {
    "a quantity": {},
    "yes/no": {},
    "groups of 5": {"hold_out_by": "group"},
    "weighted": {"weights": "w"},
    "percentages": {"scale": "log"},
    "a rate": {"per": "w"},
}
REAL, IDLE = ["plan", "price", "coaching"], ["stand-in", "tier", "noise"]
FEATURES = ["age", "online", *REAL, *IDLE]
PLANS = {"monthly": 0.0, "yearly": -0.5, "two years": -0.9}
LARGE = 0.5  # of the noise's standard deviation


def measure(_: Path, seeds: range = SEEDS) -> Iterator[Line]:
    for kind in KINDS:
        means = pd.DataFrame([_checked(kind, seed) for seed in seeds]).mean()
        yield {"kind of table": kind} | {str(name): f"{mean:.1%}" for name, mean in means.items()}


def _risk(table: pd.DataFrame) -> Floats:
    """Coaching helps only rows that are online. The stand-in and the tier merely go with age."""
    coached = table["online"] & table["coaching"].astype(bool)
    price = np.maximum(table["price"].astype(float), -0.5)
    return np.asarray(table["age"] + table["plan"].map(PLANS) + 0.3 * price - 0.8 * coached, float)


def made_up(kind: str, seed: int) -> pd.DataFrame:
    random, group = np.random.default_rng(seed), np.arange(ROWS) // 5

    def draw() -> Floats:
        own, shared = random.normal(size=(2, ROWS))
        return (own + shared[group]) / 2**0.5 if kind == "groups of 5" else own

    age = draw()
    table = pd.DataFrame({"age": age, "online": draw() > 0, "coaching": draw() > 0.3})
    table["plan"] = np.array(list(PLANS))[np.digitize(draw() + age / 2, [0, 0.8])]
    table["tier"] = np.array(list("abcd"))[np.digitize(draw() + age, [-1, 0, 1])]
    table = table.assign(price=draw(), noise=draw(), group=group, w=random.lognormal(0, 0.7, ROWS))
    table["stand-in"] = 0.8 * age + 0.6 * draw()
    expected = _expected(kind, table)
    if kind == "yes/no":
        return table.assign(y=random.random(ROWS) < expected)
    if kind == "a rate":
        return table.assign(y=random.poisson(expected * table["w"]))
    if kind == "percentages":
        return table.assign(y=expected * np.exp(draw() / 3))
    return table.assign(y=expected + draw())


def _expected(kind: str, table: pd.DataFrame) -> Floats:
    if kind == "yes/no":
        return expit(1.5 * _risk(table))
    return 10 * np.exp(_risk(table) / 3) if kind in ("percentages", "a rate") else _risk(table)


def _checked(kind: str, seed: int) -> dict[str, float]:
    table = made_up(kind, seed)
    settings: dict[str, Any] = {"hold_out_by": None, "weights": None, "cache": False, **KINDS[kind]}
    # Only the full model proposes changes, so the values may be rough.
    result = explain(table, "y", FEATURES, seed=seed, effort=1, budget=2, **settings)
    found = followups.actions(result, REAL + IDLE, "True" if kind == "yes/no" else None)
    changed = table.copy()
    for name, own in found.groupby("feature"):
        changed.loc[own.index, name] = own["to"].astype(table[name].dtype)
    proposed = found["feature"].notna()
    true = (_expected(kind, table) - _expected(kind, changed))[proposed]
    stated = (found["prediction"] - found["then"])[proposed].to_numpy()
    is_top = stated >= np.quantile(stated, 0.9)
    best = np.minimum(
        *(_risk(table.assign(**c)) for c in ({"plan": "two years"}, {"coaching": True}))
    )
    idle = followups.actions(result, IDLE, "True" if kind == "yes/no" else None)["feature"]
    return {
        "proposals that help": (true > 0).mean(),
        "true over stated gain": true.sum() / stated.sum(),
        "the same, in the top tenth": true[is_top].sum() / stated[is_top].sum(),
        "large gains found": proposed[_risk(table) - best >= LARGE].mean(),
        "idle columns with any proposal": idle.nunique() / len(IDLE),
    }
