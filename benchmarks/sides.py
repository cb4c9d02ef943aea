"""Two sides, on made-up tables: how often ranges cover, and subgroups and shifts are invented."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.cases import Line
from benchmarks.honesty import KINDS, correlated_normal, with_roles
from shapley_core import Explanation, explain, followups, read_table
from shapley_core.followups.comparing import compare
from shapley_core.presentation.row_filter import Condition, RowFilter
from shapley_core.presentation.side_choice import SideChoice
from shapley_core.presentation.sides import COMBINED
from shapley_core.presentation.subgroups import Subgroups

FIRST_SEED, TABLES = 5_000, 100  # no constant was fitted to these seeds
POPULATION, PENALTY = 100_000, -1.0
COLUMNS = ["occupation", "experience", "age", "hours", "commute", "noise"]
SETTINGS: dict[str, dict[str, Any]] = KINDS | {
    "percentages": {"scale": "log"},
    "a rate": {"per": "w"},
    "yes/no in groups": KINDS["groups of 5"],
}
# Kinds in which both sides follow one rule, so that the true remainder is zero.
ONE_RULE = [
    "a price that multiplies",
    "yes/no",
    "a product",
    "240 stores",
    "a rate",
    "a slope by occupation",
]
AT_RANDOM = "assigned at random"
ALL_KINDS = [AT_RANDOM, *KINDS, "percentages", *ONE_RULE]


def staff(seed: int, n: int, kind: str) -> pd.DataFrame:
    """Two sides in different occupations. Age stands in for experience; commute only differs."""
    random = np.random.default_rng(seed)
    job, experience, apart, hours, commute, noise, error = (
        correlated_normal(random, n, kind) for _ in range(7)
    )
    second = np.arange(n) >= n // 2
    side = second * (kind != AT_RANDOM)
    job = job + 1.2 * (0.5 - side)
    occupation = np.digitize(job, np.linspace(-1.5, 1.5, 7))
    level = np.array([0, 1, 0.5, 2, 1.5, 3, 4, 3.5])[occupation]
    if kind == "240 stores":
        occupation = np.clip(np.round(120 + 45 * job), 0, 239).astype(int)
        level = (occupation - 120) / 45 + np.random.default_rng(0).normal(size=240)[occupation]
    experience = experience - 0.5 * side
    if kind == "a slope by occupation":  # and only there do the sides differ in hours
        hours = hours + second * (occupation < 4)
    columns = (occupation.astype(str), experience, 0.8 * experience + 0.6 * apart, hours)
    table = dict(zip(COLUMNS, (*columns, commute + 0.5 * side, noise), strict=True))
    pay = level + hours + experience - 0.25 * experience**2
    table = with_roles(table | {"y": pay + PENALTY * second + 1.5 * error}, random)
    targets: dict[str, Callable[[], Any]] = {
        "percentages": lambda: np.exp(table["y"] / 4),
        "a price that multiplies": lambda: np.exp(pay / 3 + 0.15 * error),
        "yes/no": lambda: random.random(n) < expit(1.5 * (pay - 3)),
        "yes/no in groups": lambda: pay > 3,
        "a product": lambda: pay + level * experience + error,
        "240 stores": lambda: pay + error,
        "a rate": lambda: random.poisson(table["w"] * np.exp(pay / 4) / 2),
        "a slope by occupation": lambda: pay + 2 * hours * (occupation < 4) + error,
    }
    return table.assign(y=targets.get(kind, lambda: table["y"])(), second=second)


def decomposition(_: Path) -> Iterator[Line]:
    """The truth is the planted remainder, and for the other bars what a very long table gives."""
    for kind in ALL_KINDS:
        truth = _decomposed(staff(0, POPULATION, kind), kind)["amount"]
        if kind != "least squares":  # which cannot fit the planted curve
            planted = 0 if kind in ONE_RULE else PENALTY / (4 if kind == "percentages" else 1)
            truth.iloc[-2:] = truth.iloc[-2:].sum() - planted, planted
        n = 2_000 if kind == "240 stores" else 500
        found = [_decomposed(staff(seed, n, kind), kind) for seed in _seeds(2 * TABLES)]
        covered = pd.concat([truth.between(f["low"], f["high"]) for f in found], axis=1).mean(
            axis=1
        )
        make_up = truth.iloc[:-1].sum()
        in_all = [
            abs(f["amount"].iloc[:-1].sum() - make_up) <= f.attrs["make_up_margin"] for f in found
        ]
        joint = [
            abs(part["amount"] - truth[part["features"]].sum()) <= part["margin"]
            for frame in found
            for part in frame.attrs["joint_parts"]
        ]
        rests = pd.Series([frame["amount"].iloc[-1] for frame in found])
        yield {
            "table": kind,
            "columns": f"{covered[COLUMNS].min():.1%} to {covered[COLUMNS].max():.1%}",
            "in combination": f"{covered[COMBINED]:.1%}" if COMBINED in covered else "",
            "taken as one": f"{sum(joint)} of {len(joint)}",
            "make-up": f"{np.mean(in_all):.1%}",
            "remainder": f"{covered.iloc[-1]:.1%}",
            "its mean": f"{rests.mean():.3f} ± {1.96 * rests.sem():.3f}, of {truth.iloc[-1]:.3f}",
        }


def few_events(_: Path) -> Iterator[Line]:
    """A small side against 1,000 rows at 11%. The one column is noise. A group shares its fate."""
    alone = [(20, 0.11), (20, 0.02), (20, 0.5), (50, 0.03), (200, 0.11)]
    cases = [(*case, 1) for case in alone] + [(50, 0.11, 5), (100, 0.11, 5), (200, 0.03, 5)]
    for size, chance, alike in cases:
        rows, covered = np.arange(1_000 + size), []
        second, kind = rows >= 1_000, "yes/no" if alike == 1 else "yes/no in groups"
        for seed in _seeds(TABLES):
            noise, luck = np.random.default_rng(seed).random((2, len(second)))
            events = luck[rows // alike] < np.where(second, chance, 0.11)
            table = pd.DataFrame({"noise": noise, "y": events, "group": rows // alike})
            frame = followups.decompose(_run(table, ["noise"], kind), ~second, second, "True")
            about, (low, high) = frame.attrs, frame.iloc[-1, 1:]
            missed = abs(frame["amount"].sum() + about["gap_shift"] - (chance - 0.11))
            covered.append([missed <= about["gap_margin"], low <= chance - 0.11 <= high])
        name = f"{size} rows at {chance:.0%}" + f", in groups of {alike}" * (alike > 1)
        yield _rates(name, covered, ["the gap", "remainder"])


def invented_subgroups(_: Path) -> Iterator[Line]:
    """The remainder is alike everywhere, so each subgroup is false."""
    for kind in ALL_KINDS:
        found = [_subgroups(staff(seed, 1_500, kind), COLUMNS, kind) for seed in _seeds(TABLES)]
        yield _rates(kind, [[len(frame) > 0] for frame in found], ["any subgroup"])


def planted_subgroups(_: Path) -> Iterator[Line]:
    """A third of 1,500 rows get 0.8 of the noise's deviation on top, if on the second side."""
    plants: dict[str, tuple[str, Callable[[pd.Series], pd.Series]]] = {
        "one level of 3": ("region", lambda column: column == "0"),
        "4 levels of 12": ("branch", lambda column: column.isin(["1", "4", "6", "9"])),
        "the top third of a number": ("experience", lambda column: column.rank(pct=True) > 2 / 3),
        "the middle third": ("hours", lambda column: column.rank(pct=True).between(1 / 3, 2 / 3)),
    }
    cases = [(plant, kind) for kind in (AT_RANDOM, "independent rows") for plant in plants]
    cases += [("one level of 3", kind) for kind in ("groups of 5", "over time", "weighted")]
    for plant, kind in cases:
        (name, choose), lines = plants[plant], []
        for seed in _seeds(TABLES):
            table, random = staff(seed, 1_500, kind), np.random.default_rng(seed + POPULATION)
            table["region"], table["branch"] = (
                random.integers(0, n, 1_500).astype(str) for n in (3, 12)
            )
            table["planted"] = 0.8 * 1.5 * choose(table[name]) * table["second"]
            table["y"] += table["planted"]
            frame = _subgroups(table, [*COLUMNS, "region", "branch"], kind)
            covered = [np.nan] * 2
            if is_found := list(frame["feature"][:1]) == [name]:
                covered = _covered(frame, table[table["second"]], kind == "weighted")
            lines.append([is_found, (frame["feature"] != name).any(), *covered])
        names = ["found first", "another named", "its ranges cover", "the picture's cover"]
        yield _rates(f"{plant}, {kind}", lines, names)


def drift(_: Path) -> Iterator[Line]:
    """The first side's rows twice over: unchanged, and with one column moved."""
    cases = [(kind, 1_000) for kind in (*list(KINDS)[:4], "240 stores")] + [
        ("independent rows", 50)
    ]
    for kind, n_new in cases:
        lines = []
        for seed in _seeds(TABLES):
            table, rows = _two_files(seed, kind, n_new)
            run = _run(table, COLUMNS, kind)
            same, moved = (
                followups.drift(replace(run, data=new, request=replace(run.request, rows=new)))[
                    "shifted"
                ]
                for new in (rows, rows.assign(hours=rows["hours"] + 0.25))
            )
            lines.append([same.any(), moved["hours"]])
        names = ["any false alarm", "a shift of 0.25 deviations found"]
        yield _rates(f"{kind}, {n_new:,} new rows", lines, names)


def score_change(_: Path) -> Iterator[Line]:
    """Both files follow one rule, but in the last case, where the new target ignores the hours."""
    kinds = ["independent rows", "groups of 5", "over time", "yes/no", "a price that multiplies"]
    cases = [(kind, 1_000) for kind in kinds] + [("independent rows", 50), ("a new rule", 1_000)]
    for kind, n_new in cases:
        lines = []
        for seed in _seeds(TABLES):
            table, rows = _two_files(seed, kind, n_new)
            if kind == "a new rule":
                rows = rows.assign(hours=rows["hours"].to_numpy()[::-1])
            score = followups.drift(_explain(table, COLUMNS, kind, rows=rows)).attrs["score"]
            verdicts = score["verdict"] == "holds", score["verdict"] in ("worse", "biased")
            lines.append([score["low"] <= 0 <= score["high"], *verdicts])
        yield _rates(f"{kind}, {n_new:,} new rows", lines, ["range covers 0", "holds", "alarm"])


def other_ranges(_: Path) -> Iterator[Line]:
    """Those of totals, and of why a line's mean prediction moved, which its slopes tell."""
    covered, truth = [], None
    for seed, n in [(0, POPULATION), *((seed, 750) for seed in _seeds(2 * TABLES))]:
        table = staff(seed, n, "independent rows").iloc[n // 5 :]
        frame = _decomposed(table, "independent rows", total=True) / n
        truth = frame["amount"] if truth is None else truth
        covered.append(truth.between(frame["low"], frame["high"]))
    rates = pd.concat(covered[1:], axis=1).mean(axis=1)
    yield {"of": "totals", "ranges cover": f"{rates.min():.1%} to {rates.max():.1%}"}
    covered, shifts = [], pd.Series({"experience": -0.5, "age": -0.4, "hours": 0, "commute": 0.5})
    for seed in _seeds(2 * TABLES):
        first, second = (rows for _, rows in staff(seed, 500, "least squares").groupby("second"))
        names = list(shifts.index)
        frame = followups.decompose(_explain(first, names, "least squares", rows=second[names]))
        truth = shifts * np.linalg.lstsq(first[names].assign(one=1), first["y"])[0][:-1]
        covered.append(truth.between(frame["low"][names], frame["high"][names]))
    rates = pd.concat(covered, axis=1).mean(axis=1)
    yield {"of": "predictions", "ranges cover": f"{rates.min():.1%} to {rates.max():.1%}"}


def times(data: Path) -> Iterator[Line]:
    """Processor time for a decomposition and its subgroups, beside that for the default run."""
    stores, long = (staff(0, n, k) for n, k in ((2_000, "240 stores"), (200_000, "a product")))
    cases = [
        ("Penguins", read_table(data / "penguins.csv"), "body_mass_g", None, "sex"),
        ("Titanic", read_table(data / "titanic.csv"), "survived", None, "sex"),
        ("Telco", read_table(data / "Telco-Customer-Churn.csv"), "Churn", None, "Partner"),
        ("240 stores", stores, "y", COLUMNS, "second"),
        ("200,000 rows", long, "y", COLUMNS, "second"),
    ]
    explain(stores[:50], "y", COLUMNS, cache=False)  # loads the kernels
    for name, table, target, features, column in cases:
        start = process_time()
        result, middle = explain(table, target, features, cache=False), process_time()
        these = RowFilter((Condition(column, (str(table[column].iloc[-1]),)),))
        compare(result, SideChoice(these, output=result.usual_class), table)
        run, ours = middle - start, process_time() - middle
        yield {
            "table": name,
            "run": f"{run:.2f} s",
            "comparison": f"{ours:.2f} s",
            "ratio": f"{ours / run:.2f}",
        }


def _seeds(count: int) -> range:
    return range(FIRST_SEED, FIRST_SEED + count)


def _explain(table: pd.DataFrame, features: list[str], kind: str, **more: Any) -> Explanation:
    settings: dict[str, Any] = {"model": "smooth", "hold_out_by": None, "weights": None}
    settings |= SETTINGS.get(kind, {})
    return explain(table, "y", features, cache=False, n_jobs=1, **settings | more)


@cache
def _template(features: tuple[str, ...], kind: str) -> Explanation:
    return _explain(
        staff(0, 500, kind).assign(region=["a", "b"] * 250, branch=["a"] * 9 + ["b"] * 491),
        list(features),
        kind,
    )


def _run(table: pd.DataFrame, features: list[str], kind: str) -> Explanation:
    """A run's settings with this table. These follow-ups never look at the run's values."""
    template = _template(tuple(features), kind)
    return replace(template, request=replace(template.request, table=table))


def _decomposed(table: pd.DataFrame, kind: str, *, total: bool = False) -> pd.DataFrame:
    second = table["second"]
    return followups.decompose(
        _run(table, COLUMNS, kind), ~second, second, _event(kind), total=total
    )


def _subgroups(table: pd.DataFrame, features: list[str], kind: str) -> pd.DataFrame:
    second = table["second"]
    return followups.subgroups(_run(table, features, kind), ~second, second, _event(kind))


def _event(kind: str) -> str | None:
    return "True" if kind == "yes/no" else None


def _covered(frame: pd.DataFrame, second: pd.DataFrame, is_weighted: bool) -> list[Any]:
    """The part of the first column's two ranges that cover the truth, and that of its bands'."""
    profile = Subgroups.of(frame).profiles[0]
    column, weights = second[profile.column], second["w"] ** is_weighted
    if column.dtype.kind == "f":
        ends = np.cumsum(profile.rows, axis=0)[:, 1]
        bands = ends.searchsorted(column.rank()).clip(max=len(ends) - 1)
    else:
        bands = pd.Index(profile.labels).get_indexer(column)
    each = [bands == band for band in range(len(profile.labels))]
    inside = np.array(profile.stands_out)[bands]
    truth = [
        PENALTY + np.average(second["planted"], weights=weights * own)
        for own in (inside, ~inside, *each)
    ]
    in_frame = pd.Series(truth[:2]).between(frame["low"][:2], frame["high"][:2])
    return [
        in_frame.mean(),
        np.mean(np.abs(np.subtract(truth[2:], profile.amounts)) <= profile.margins),
    ]


def _two_files(seed: int, kind: str, n_new: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    table = staff(seed, 4_000, kind)
    return table.iloc[:1_000], table.iloc[1_000 : 1_000 + n_new]


def _rates(table: str, lines: list[list[Any]], names: list[str]) -> Line:
    rates = pd.DataFrame(lines, columns=names).astype(float).mean()
    return {"table": table} | {name: f"{rate:.1%}" for name, rate in rates.items()}
