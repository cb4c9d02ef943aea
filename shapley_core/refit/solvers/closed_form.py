"""All coalitions at once, for a model that can. It forms no predictions, so it is cached whole."""

from collections.abc import Iterator

import numpy as np

from shapley_core.refit.cache import folder_for_whole
from shapley_core.refit.solvers.task import Solution, Task
from shapley_core.theory.scores import CoalitionScores


def solve(task: Task) -> Iterator[Solution]:
    model, scorer, resources = task.model, task.scorer, task.resources
    total = task.plan.n_coalitions
    folder = stored = None
    n_rows, width = model.problem.shape[0], model.problem.n_players + 1
    if resources.cache:
        scored = scorer.rows, scorer.truth, scorer.weights, scorer.guess
        folder = folder_for_whole(resources.cache, model, *scored)
        stored = folder.get("all", n_rows * width + total)
    if stored is None:
        parts, scores = model.closed_form(
            scorer, lambda done: resources.report(int(done * total), total)
        )
        if folder:
            folder.put("all", np.append(parts, scores))
    else:
        parts, scores = stored[:-total].reshape(n_rows, width), stored[-total:]
    resources.report(total, total)
    yield task.solution(
        values=parts[task.explained, 1:, None],
        errors=None,
        full=parts.sum(axis=1, keepdims=True),
        scores=CoalitionScores.of_all(scores),
        plan=task.plan,
        n_fitted=total if stored is None else 0,
        warnings=[folder.warning] if folder and folder.warning else [],
    )
