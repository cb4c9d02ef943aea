"""All coalitions at once, for a model that can. It forms no predictions, so it is cached whole."""

from collections.abc import Iterator

import numpy as np

from shapley_core.refit.cache import CacheFolder
from shapley_core.refit.keys import Keys, digest, target_key
from shapley_core.refit.solvers.task import Solution, Task
from shapley_core.theory.scores import CoalitionScores


def solve(task: Task) -> Iterator[Solution]:
    model, scorer, resources, total = (
        task.model,
        task.scorer,
        task.resources,
        task.plan.n_coalitions,
    )
    folder = stored = None
    n_rows, width = model.problem.shape[0], model.problem.n_players + 1
    if resources.cache:
        keys = Keys(model)
        scored = scorer.rows, scorer.truth, scorer.weights, scorer.guess
        whole = digest(keys.folder, keys.of_whole_game(), *scored)
        folder = CacheFolder(resources.cache, f"{target_key(model.problem)}-{whole}")
        stored = folder.get("all", n_rows * width + total)
    if stored is None:
        parts, scores = model.closed_form(
            scorer, lambda share: resources.report(int(share * total), total)
        )
        if folder:
            folder.put("all", np.append(parts, scores))
    else:
        parts, scores = stored[:-total].reshape(n_rows, width), stored[-total:]
    resources.report(total, total)
    yield Solution(
        values=parts[task.explained, 1:, None],
        errors=None,
        full=parts.sum(axis=1, keepdims=True),
        scores=CoalitionScores.of_all(scores),
        plan=task.plan,
        n_fitted=total if stored is None else 0,
        warnings=[folder.warning] if folder and folder.warning else [],
    )
