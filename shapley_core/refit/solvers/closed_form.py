"""All coalitions at once, for a model that can. It forms no predictions, so it is cached whole."""

from collections.abc import Iterator

import numpy as np

from shapley_core.refit.cache import folder_for_whole
from shapley_core.refit.game import Resources
from shapley_core.refit.job import Job
from shapley_core.refit.solvers.solution import Solution
from shapley_core.theory.scores import CoalitionScores


def solve(job: Job, resources: Resources) -> Iterator[Solution]:
    model, scorer = job.model, job.scorer
    total = job.plan.n_coalitions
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
    yield Solution(
        values=parts[job.explained, 1:, None],
        errors=None,
        full=parts.sum(axis=1, keepdims=True),
        scores=CoalitionScores.of_all(scores),
        plan=job.plan,
        n_fitted=total if stored is None else 0,
        warnings=[folder.warning] if folder and folder.warning else [],
    )
