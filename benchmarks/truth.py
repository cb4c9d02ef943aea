"""How far the values are from those of the true conditional expectation, on made-up tables."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr
from scipy.stats import qmc
from sklearn import ensemble

from benchmarks.cases import Line
from shapley_core import explain
from shapley_core.support.arrays import Floats
from shapley_core.theory.exact import signed_weights
from shapley_core.theory.game import all_coalitions

COLUMNS, ROWS, CHECKED_ROWS = 6, 500, 150
SEEDS = range(100, 105)  # tuning used others
SLOPES = np.array([1, 0.7, 0.5, 0.3, 0.15, 0])
FRIEDMAN = "Friedman's first function, 3,000 rows"  # with its usual noise of 1
# The mean of the target, and the correlation between columns.
KINDS: dict[str, tuple[Callable[[Floats], Floats], float]] = {
    "Straight lines, correlated": (lambda x: x @ SLOPES, 0.5),
    "Straight lines": (lambda x: x @ SLOPES, 0),
    "Curves": (
        lambda x: (
            np.sin(1.5 * x[..., 0]) + 0.4 * x[..., 1] ** 2 + np.tanh(x[..., 2]) + x[..., 3] / 3
        ),
        0,
    ),
    "Yes/no": (lambda x: expit(1.5 * x @ SLOPES), 0),
    "A product": (lambda x: x[..., 0] * x[..., 1] + 0.7 * x[..., 2] + 0.3 * x[..., 3], 0),
    "A slope that a flag switches on": (lambda x: (x[..., 0] > 0) * x[..., 1] + x[..., 2] / 2, 0),
    FRIEDMAN: (lambda x: _friedman(ndtr(x)), 0),
    "Steps": (lambda x: 2 * (x > [0, 0.5, -0.5, 1, 0, 0]) @ SLOPES, 0),
}


def measure(_: Path, seeds: range = SEEDS) -> Iterator[Line]:
    for kind in KINDS:
        forest, blend, tree_shap = np.mean([_errors(kind, seed) for seed in seeds], axis=0)
        independent = not KINDS[kind][1]  # otherwise SHAP has another aim
        yield {
            "truth": kind,
            "forest": f"{forest:.0%}",
            "TreeSHAP on boosting": f"{tree_shap:.0%}" if independent else "",
            "blend": f"{blend:.0%}",
            "over the forest's": f"{blend / forest:.2f}",
            "over TreeSHAP's": f"{blend / tree_shap:.2f}" if independent else "",
        }


def _friedman(x: Floats) -> Floats:
    a, b, c, d, e = np.moveaxis(x[..., :5], -1, 0)
    return 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e


def _errors(kind: str, seed: int) -> list[float]:
    """Root mean squares, over that of the true values."""
    (mean_of, correlation), random = KINDS[kind], np.random.default_rng(seed)
    covariance = np.full((COLUMNS, COLUMNS), correlation) + (1 - correlation) * np.eye(COLUMNS)
    n_rows = 3_000 if kind == FRIEDMAN else ROWS
    means = mean_of(table := random.multivariate_normal(np.zeros(COLUMNS), covariance, n_rows))
    target = means + (1 if kind == FRIEDMAN else 0.6 * means.std()) * random.normal(size=n_rows)
    if kind == "Yes/no":
        target = random.random(ROWS) < means
    frame = pd.DataFrame(ndtr(table) if kind == FRIEDMAN else table).assign(y=target)
    found = [explain(frame, "y", model=m, cache=False).values[..., -1] for m in ("forest", "blend")]
    found.append(_tree_shap(table, target))
    true = _true_values(mean_of, covariance, table[:CHECKED_ROWS])
    return [float(np.linalg.norm(f[:CHECKED_ROWS] - true) / np.linalg.norm(true)) for f in found]


def _true_values(mean_of: Callable[[Floats], Floats], covariance: Floats, rows: Floats) -> Floats:
    """Absent columns are integrated out, given the others, by quasi-Monte Carlo."""
    draws = qmc.MultivariateNormalQMC(np.zeros(COLUMNS), covariance, rng=0).random(512)
    coalitions, worth = all_coalitions(COLUMNS), []
    for held in coalitions:
        slopes = np.linalg.solve(covariance[held][:, held], covariance[held])
        worth.append(mean_of(draws + (rows[:, None, held] - draws[:, held]) @ slopes).mean(axis=1))
    return (signed_weights(coalitions) @ worth).T


def _tree_shap(table: Floats, target: Floats) -> Floats:
    import shap

    if target.dtype != bool:
        model = ensemble.HistGradientBoostingRegressor().fit(table, target)
        return shap.TreeExplainer(model).shap_values(table[:CHECKED_ROWS])
    model = ensemble.HistGradientBoostingClassifier().fit(table, target)
    explainer = shap.TreeExplainer(model, table[-100:], model_output="probability")
    return explainer.shap_values(table[:CHECKED_ROWS])
