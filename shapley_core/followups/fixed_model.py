"""SHAP values: one model, trained on everything, with absent features averaged out."""

from dataclasses import replace
from typing import Any

import numpy as np

from shapley_core.followups import replay
from shapley_core.presentation.numbers import figure
from shapley_core.refit.models.base import Predictor
from shapley_core.refit.models.estimators import FittedEstimator
from shapley_core.refit.models.forest.fitted import FittedForest, FittedTree
from shapley_core.refit.models.forest.kernel import BLANK
from shapley_core.refit.models.linear.fit import GramFit
from shapley_core.refit.problem import Problem
from shapley_core.result import Result
from shapley_core.support.arrays import Floats, Ints, some_rows

TREE_STEPS = 500_000_000  # about half a second of TreeSHAP
FEWEST_ROWS, MOST_TREE_ROWS, KERNEL_ROWS = 20, 1_000, 30
BACKGROUND_ROWS = 20


def fixed_model_values(result: Result, row: int | None = None) -> Result:
    """The SHAP values of one row, or else of all rows or as many as take a second or two."""
    return _values(result, None if row is None else result.row_index(row))


def compared_rows(result: Result) -> Ints:
    model, n_rows = replay.full_model(result), len(result.data)
    if isinstance(model, GramFit):
        return np.arange(n_rows)
    if isinstance(model, FittedForest):
        steps = sum(len(tree.weights) * np.log2(len(tree.weights) + 1) ** 2 for tree in model.trees)
    elif forest := _sklearn_forest(model):
        steps = sum(tree.tree_.node_count * tree.get_depth() ** 2 for tree in forest) / 3
    else:
        return some_rows(n_rows, KERNEL_ROWS)
    return some_rows(n_rows, int(np.clip(TREE_STEPS / (steps + 1), FEWEST_ROWS, MOST_TREE_ROWS)))


def equation(result: Result) -> str | None:
    """The fitted line, if the model is least squares."""
    fit = replay.full_model(result)
    if not isinstance(fit, GramFit):
        return None
    encoders, coefficients = (
        list(replay.job_of(result).study.encoders.items()),
        fit.full_coefficients,
    )
    labels = []
    for position, terms in zip(fit.design.order, fit.design.terms, strict=True):
        name, encoder = encoders[position]
        if terms.categories is None:
            names = [f"{name} (days since 1970)" if encoder.kind == "date" else name]
        else:
            names = [f"[{name} is {encoder.level(int(code))}]" for code in terms.categories]
        labels += [(position, label) for label in [*names, f"[{name} is blank]"][: len(terms)]]
    parts = sorted(zip(labels, coefficients, strict=True), key=lambda part: part[0][0])
    sums = [f"{'−' if b < 0 else '+'} {figure(abs(b), 4)} × {name}" for (_, name), b in parts if b]
    return " ".join(
        [result.target, "=", figure(fit.intercept - coefficients @ fit.means, 4), *sums]
    )


@replay.remembered
def _values(result: Result, row: int | None) -> Result:
    rows = compared_rows(result) if row is None else np.array([row])
    problem, model = replay.job_of(result).study.problem, replay.full_model(result)
    table = problem.query_table(replay.query_rows(result, rows))
    if isinstance(model, GramFit):
        values = model.effects(table)[:, :, None]
    elif isinstance(model, FittedForest):
        values = _by_player(_of_our_trees(model, table), model.grower.players)
    elif isinstance(model, FittedEstimator) and _sklearn_forest(model):
        values = _by_player(
            _tree_shap(model.estimator, model.design.of_table(table).T), model.design.players
        )
    else:
        values = _kernel_shap(model, problem, table)
    predictions = model(table)
    return replace(
        result.of_rows(rows),
        values=values,
        standard_errors=np.broadcast_to(0.0, values.shape),
        base_values=predictions[0] - values[0].sum(axis=0),
        predictions=predictions,
        exact=True,
        noise_floor=None,
        fixed_model=True,
    )


def _sklearn_forest(model: Predictor) -> list[Any]:
    return getattr(model.estimator, "estimators_", []) if isinstance(model, FittedEstimator) else []


def _by_player(values: Floats, players: Ints) -> Floats:
    """(rows, terms, outputs) -> (rows, players, outputs)"""
    return np.eye(players.max() + 1)[players].T @ values


def _tree_shap(trees: Any, table: Floats) -> Floats:
    import shap  # slow to import, and only this page needs it

    values = shap.TreeExplainer(trees).shap_values(table, check_additivity=False)
    return np.reshape(values, (*table.shape, -1))


def _of_our_trees(forest: FittedForest, table: Floats) -> Floats:
    """Tree by tree, since each has its own order of categories."""
    bins, total = forest.grower.binned(table.T), np.zeros((*table.shape, 1))
    for number, tree in enumerate(forest.trees):
        seen = forest.grower.as_seen_by(number, bins).T
        total = total + _tree_shap(
            {"trees": [_for_shap(tree)]}, np.where(seen == BLANK, np.nan, seen)
        )
    return total / len(forest.trees)


def _for_shap(tree: FittedTree) -> dict[str, Any]:
    left, is_fork = tree.forks["left"], tree.forks["left"] > 0
    return {
        "children_left": np.where(is_fork, left, -1),
        "children_right": np.where(is_fork, left + 1, -1),
        "children_default": np.where(is_fork, left + 1 - tree.forks["blank_left"], -1),
        "features": np.where(is_fork, tree.forks["column"], -2),
        "thresholds": tree.forks["threshold"] + 0.5,
        "values": tree.means.copy(),
        "node_sample_weight": tree.weights,
    }


def _kernel_shap(model: Predictor, problem: Problem, table: Floats) -> Floats:
    """shap mixes row numbers rather than cells, so groups and blanks need no special care."""
    import shap

    pool = np.vstack([table, problem.training_sample(BACKGROUND_ROWS)])
    players = np.array([column.player for column in problem.columns])
    numbers = np.arange(len(pool))[:, None].repeat(problem.n_players, axis=1)

    def predict(mixed: Floats) -> Floats:
        return model(pool[mixed.astype(int)[:, players], np.arange(len(players))])

    explainer = shap.KernelExplainer(predict, numbers[len(table) :])
    samples = 2 * problem.n_players + 256
    values = explainer.shap_values(numbers[: len(table)], nsamples=samples, l1_reg=0, silent=True)
    return np.reshape(values, (len(table), problem.n_players, -1))
