"""Held-out predictions of LightGBM and InterpretML's EBM, which `make bench` installs."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.model_selection import KFold

from shapley_core.refit.problem import Problem
from shapley_core.support.arrays import Floats

EBM_BAGS = 2  # its default of 14 would take hours

Peer = Callable[[Problem, Floats, Floats, Floats], Floats]


def held_out(problem: Problem, peer: Peer) -> Floats:
    """In the same five folds as the smooth model's."""
    predictions = np.zeros(problem.shape)
    for train, query in problem.evaluation.splits:
        known, asked = problem.training_table(train), problem.query_table(query)
        predictions[query] = peer(problem, known, problem.target[train], asked)
    return predictions


def lightgbm(problem: Problem, known: Floats, target: Floats, asked: Floats) -> Floats:
    """The mean of five models, each stopped early on another fifth of the training rows."""
    import lightgbm as lgb

    options: dict[str, Any] = {"learning_rate": 0.05, "verbose": -1, "num_threads": 1}
    if problem.has_classes:
        options |= {"objective": "multiclass", "num_class": target.shape[1]}
    labels = target.argmax(axis=1) if problem.has_classes else target[:, 0]
    categories = [at for at, column in enumerate(problem.columns) if column.levels > 2]
    found = []
    for folds in KFold(5, shuffle=True, random_state=0).split(known):
        fit, check = (
            lgb.Dataset(known[r], labels[r], categorical_feature=categories) for r in folds
        )
        stop = lgb.early_stopping(50, verbose=False)
        model = lgb.train(options, fit, 2_000, [check.set_reference(fit)], callbacks=[stop])
        found.append(np.reshape(model.predict(asked), (len(asked), -1)))
    return np.mean(found, axis=0)


def ebm(problem: Problem, known: Floats, target: Floats, asked: Floats) -> Floats:
    from interpret import glassbox

    kinds = ["nominal" if column.levels else "continuous" for column in problem.columns]
    options = {"feature_types": kinds, "outer_bags": EBM_BAGS, "n_jobs": 1}
    if not problem.has_classes:
        model = glassbox.ExplainableBoostingRegressor(**options)
        return model.fit(known, target[:, 0]).predict(asked)[:, None]
    model = glassbox.ExplainableBoostingClassifier(**options).fit(known, target.argmax(axis=1))
    return model.predict_proba(asked) @ np.eye(target.shape[1])[model.classes_]
