"""The ways to carry out a plan. Each yields solutions that get better; the last is the answer."""

from collections.abc import Callable, Iterator

from shapley_core.refit.game import Resources
from shapley_core.refit.job import Job
from shapley_core.refit.solvers import branches, closed_form, coalitions, stages
from shapley_core.refit.solvers.solution import Solution

SOLVERS: dict[str, Callable[[Job, Resources], Iterator[Solution]]] = {
    "exact": coalitions.exact,
    "closed-form": closed_form.solve,
    "sampled": coalitions.sampled,
    "branches": branches.solve,
}


def solve(job: Job, resources: Resources) -> Iterator[Solution]:
    if job.plan.stages:
        return stages.solve(job, resources, solve)
    solutions = SOLVERS[job.plan.method](job, resources)
    return (found.for_all_features(job.problem, job.explained) for found in solutions)
