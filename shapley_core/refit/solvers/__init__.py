"""The ways to carry out a plan. Each yields solutions that get better; the last is the answer."""

from collections.abc import Callable, Iterator

from shapley_core.refit.solvers import branches, closed_form, coalitions, stages
from shapley_core.refit.solvers.task import Solution, Task

SOLVERS: dict[str, Callable[[Task], Iterator[Solution]]] = {
    "exact": coalitions.exact,
    "closed-form": closed_form.solve,
    "sampled": coalitions.sampled,
    "branches": branches.solve,
}


def solve(task: Task) -> Iterator[Solution]:
    return stages.solve(task, solve) if task.plan.stages else SOLVERS[task.plan.method](task)
